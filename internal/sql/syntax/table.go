package syntax

import "strings"

func (p *parser) tableList() []Table {
	mark := p.tables.mark()
	for ok := true; ok; ok = p.more() {
		p.tables.push(p.table())
		p.link()
	}
	return p.tables.take(mark)
}

// table reads one item of FROM with its joins.
func (p *parser) table() Table {
	outer := p.enter()
	start := p.at.Start
	t := p.joins(start, p.tableFactor())
	p.leave(outer)
	return t
}

// tableFactor reads a table with its alias and the clauses that reshape it.
func (p *parser) tableFactor() Table {
	start := p.at.Start
	var prefix Ident
	if p.has[prefixAliases] && p.peek(1) == ":" {
		prefix = p.aliasName()
		p.next()
	}
	t := p.tablePrimary()
	if prefix.Key != "" {
		t = p.aliased(t, Alias{Name: prefix})
	}
	if p.tok.kind == tWord || p.tok.kind == tQuoted || p.tok.kind == tString || p.key == "(" {
		t = p.tableTail(t)
	}
	for p.atReshape() {
		t = p.reshape(start, t)
	}
	return t
}

// tableTail reads the alias of a table and the options on either side of it.
func (p *parser) tableTail(t Table) Table {
	p.tableOptions(t)
	if alias := p.tableAlias(); alias.Name.Span != (Span{}) || alias.Columns != nil {
		t = p.aliased(t, alias)
		if p.atBareHint() {
			p.options()
		}
		p.tableOptions(t)
	}
	return t
}

func (p *parser) tableAlias() (alias Alias) {
	switch {
	case p.key == "as" && (!p.queryAt(1) || among(p.peek(2), "on ) , where group order limit qualify cross left inner join union")):
		p.next()
		if p.key != "(" {
			alias.Name = p.aliasName()
		}
	case p.has[softKeywords] && p.key == "in" && among(p.peek(1), "on ) where join left inner"),
		p.atBareAlias() && p.peek(1) != "by",
		p.tok.kind == tString && p.has[prefixAliases]:
		alias.Name = p.aliasName()
	case p.key == "(" && p.has[bareColumnLists]:
	default:
		return alias
	}
	if p.key == "(" && !p.queryAt(0) && !p.atBareHint() {
		alias.Columns = p.typedNames()
	}
	return alias
}

// typedNames reads (a, b) or (a int, b text).
func (p *parser) typedNames() (names []Ident) {
	p.expect("(")
	for ok := true; ok; ok = p.more() {
		names = append(names, p.aliasName())
		if p.key != "," && p.key != ")" {
			p.dataType()
			p.phrases(nil, "collate <name>", "<string>", "as json")
			if p.tok.kind == tString || p.tok.kind == tNumber { // a path or an ordinal
				p.next()
				p.acceptPair("as", "json")
			}
		}
	}
	p.expect(")")
	return names
}

// aliased gives t an alias. A join, or a table that has one, becomes a subquery.
func (p *parser) aliased(t Table, alias Alias) Table {
	var slot *Alias
	switch t := t.(type) {
	case *TableName:
		slot = &t.Alias
	case *Derived:
		slot = &t.Alias
	case *TableFunc:
		slot = &t.Alias
	case *Report:
		slot = &t.Alias
	case *File:
		slot = &t.Alias
	case *Dynamic:
		slot = &t.Alias
	}
	if slot != nil && slot.Name.Key == "" {
		*slot = alias
		return t
	}
	p.wrap()
	at := t.Pos()
	s := &Select{Span: at, Items: []SelectItem{starItem(&Star{Span: at, Implied: true})}, From: []Table{t}}
	return &Derived{Span: at, Query: &Query{Span: at, Body: s}, Alias: alias}
}

func (p *parser) tablePrimary() Table {
	start := p.at.Start
	switch {
	case p.key == "(":
		return p.tableGroup()
	case p.tok.kind == tStage, p.tok.kind == tString && p.has[stringTables]:
		return p.file()
	case p.atSubstitution():
		return p.substitution()
	case p.key == ":" || p.key == "?" || p.tok.kind == tParameter:
		return p.parameterTable()
	case p.has[tableHints] && p.accept("::"):
		first := p.tok
		return p.tableFunction(start, p.name(), first)
	case p.key == "{" && p.has[odbcEscapes] && p.peek(1) == "oj":
		p.advance(2)
		t := p.table()
		p.expect("}")
		return t
	case p.tok.kind == tWord && (p.tok.class != 0 || p.ahead(1).kind == tWord || p.ahead(1).kind == tQuoted || p.peek(1) == "("):
		if t := p.keywordTable(); t != nil {
			return t
		}
	}
	first := p.tok
	name := p.instanceMethod(p.objectName())
	switch {
	case p.key == "(" && !p.atBareHint():
		return p.tableFunction(start, name, first)
	case p.has[formatTables] && len(name) == 2 && name[1].Quoted && among(name[0].Key, fileFormats) && strings.ContainsAny(name[1].Name, "/.:"):
		return &File{Span: p.from(start), Location: name[1].Name}
	}
	return p.tableName(start, name)
}

const fileFormats = "csv json parquet delta orc avro text binaryfile xml iceberg"

func (p *parser) tableName(start int32, name Name) *TableName {
	t := p.names.alloc()
	t.Span = p.from(start)
	t.Name = name
	switch {
	case p.tok.kind != tSymbol:
	case p.key == "*" && p.has[onlyTables]:
		p.next()
	case p.key == "@" && (p.has[formatTables] || p.has[tableBranches]):
		p.noise("@ <word>", "@ <const>")
	case p.key == "@" && p.has[hashNames] && len(name) == 1 && p.touches(0): // database@namespace.schema.table
		p.next()
		p.label()
		p.expect(".")
		t.Name = append(t.Name, p.name()...)
		t.Span = p.from(start)
	case p.atBareHint():
		p.options()
	case (p.key == "[" && p.has[dashedNames]) || (p.key == "[" && p.has[hashNames]): // an element of an array column
		for p.key == "[" {
			t.With = append(t.With, p.subscript()...)
			for p.accept(".") {
				t.Name = append(t.Name, p.label())
			}
		}
	}
	return t
}

func (p *parser) atBareHint() bool {
	return p.has[tableHints] && p.key == "(" && among(p.peek(1), "nolock readuncommitted readcommitted repeatableread serializable "+
		"holdlock updlock xlock rowlock paglock tablock tablockx readpast nowait noexpand snapshot index forceseek forcescan")
}

func (p *parser) tableGroup() Table {
	start := p.at.Start
	if p.queryAt(0) || (p.has[outputClause] && among(p.peek(1), "insert update delete merge")) {
		q := p.queryGroup()
		return &Derived{Span: p.from(start), Query: q}
	}
	if p.has[fromFirst] && among(p.peek(1), "describe desc show summarize") && !among(p.peek(2), ") . , as join") {
		p.next()
		report := p.report()
		p.expect(")")
		return report
	}
	p.next()
	tables := p.tableList()
	p.expect(")")
	if len(tables) == 1 {
		return tables[0]
	}
	return p.crossJoin(start, tables)
}

// atReport reports whether DESCRIBE, SHOW or SUMMARIZE stands for a query n places on.
func (p *parser) atReport(n int) bool {
	return p.has[describesData] && among(p.peek(n), "describe show summarize") && !among(p.peek(n+1), ") . , as join")
}

// report reads a statement that stands as a table: DESCRIBE HISTORY t, SUMMARIZE t.
func (p *parser) report() Table {
	outer := p.enter()
	defer p.leave(outer)
	start := p.at.Start
	x := &Report{Summary: p.key == "summarize"}
	p.next()
	p.accept("query")
	switch {
	case p.queryAt(0) && p.key != "table":
		x.Of = p.query()
	case p.has[formatTables] && !p.queryAt(2) && p.noise("[table] extended|formatted"):
		if column, ok := p.describeTable(start, "describe").(*Wrapped); ok {
			x.Of, _ = column.Stmt.(*Query)
			x.Summary = true
		}
	case x.Summary:
		p.accept("table")
		t := p.table()
		x.Of = p.selectAll(t.Pos(), t)
	default:
		for p.key != ")" && !p.atEnd() {
			p.inert()
		}
	}
	x.Span = p.from(start)
	return x
}

func (p *parser) crossJoin(start int32, tables []Table) Table {
	p.wrap()
	joined := &Joined{Span: p.from(start), First: tables[0]}
	for _, t := range tables[1:] {
		joined.Joins = append(joined.Joins, Join{Span: t.Pos(), Table: t})
	}
	return joined
}

// file reads a stage or a file's name, with its options.
func (p *parser) file() *File {
	start := p.at.Start
	f := &File{Location: p.src[p.tok.start:p.tok.end]}
	if p.tok.kind == tString {
		f.Location = p.stringValue()
	} else {
		p.next()
	}
	if p.key == "(" && p.peek(2) == "=>" {
		p.options()
	}
	f.Span = p.from(start)
	return f
}

func (p *parser) parameterTable() Table {
	start := p.at.Start
	x := p.primary()
	if ref, ok := x.(*ColumnRef); ok && p.key != "." {
		return p.tableName(start, ref.Name)
	}
	if back, ok := x.(*Position); ok && p.earlierResult(back.N) != nil {
		return p.tableName(start, p.earlierResult(back.N))
	}
	for p.accept(".") {
		if p.key == ":" {
			p.primary()
		} else {
			p.label()
		}
	}
	return &Dynamic{Span: p.from(start), What: "a table that is named at run time"}
}

// keywordTable reads a table that starts with a keyword. It gives nil if the word is only a name.
func (p *parser) keywordTable() Table {
	start, next := p.at.Start, p.peek(1)
	switch {
	case p.key == "lateral" && next != ".":
		outer := p.enter()
		p.next()
		t := p.tablePrimary()
		if derived, ok := t.(*Derived); ok {
			derived.Lateral = true
		}
		p.leave(outer)
		return t
	case p.key == "values" && p.startsQuery(p.i):
		values := p.values()
		return &Derived{Span: values.Span, Query: &Query{Span: values.Span, Body: values}}
	case p.key == "only" && p.has[onlyTables],
		p.key == "stream" && p.has[formatTables] && (next == "(" || (isName(p.ahead(1)) && p.ahead(1).class&clauseWord == 0)):
		outer := p.enter()
		p.next()
		t := p.tablePrimary()
		p.leave(outer)
		return t
	case p.key == "table" && next == "(":
		return p.tableOf()
	case p.key == "identifier" && next == "(" && p.has[nameFunction]:
		name, dynamic := p.nameFunction()
		if dynamic != nil {
			return dynamic
		}
		return p.tableName(start, name)
	case p.key == "directory" && next == "(" && p.ahead(2).kind == tStage: // a listing of the stage's files
		p.advance(2)
		f := p.file()
		p.expect(")")
		return f
	case p.key == "rows" && next == "from" && p.peek(2) == "(":
		return p.rowsFrom()
	case p.key == "unpivot" && p.has[hashNames] && isName(p.ahead(1)): // the attributes of an object, as rows
		name := Name{p.label()}
		object := p.operand()
		return &TableFunc{Span: p.from(start), Calls: []*Call{{Span: p.from(start), Name: name, Args: []Expr{object}}}}
	}
	return nil
}

// objectName reads the name of a table or another object.
func (p *parser) objectName() Name {
	switch {
	case p.has[dashedNames]:
		return p.dashedName()
	case p.tok.kind == tVariable && p.has[outputClause]:
		name := Name{{Span: p.at, Name: p.src[p.tok.start:p.tok.end], Key: strings.ToLower(p.src[p.tok.start:p.tok.end])}}
		p.next()
		for p.accept(".") {
			name = append(name, p.label())
		}
		return name
	case p.key == "identifier" && p.peek(1) == "(" && p.has[nameFunction]:
		name, dynamic := p.nameFunction()
		if dynamic != nil {
			return p.unknownName(dynamic)
		}
		return name
	case p.atSubstitution():
		return p.unknownName(p.substitution())
	case p.key == ":" && p.touches(1):
		t := p.parameterTable()
		if named, ok := t.(*TableName); ok {
			return named.Name
		}
		return p.unknownName(&Dynamic{Span: t.Pos(), What: "a name that is given at run time"})
	case p.key == "." && p.has[bracketNames]: // the leading parts are left out
		for p.accept(".") {
			continue
		}
	case !isName(p.tok):
		p.expected("a table's name")
	}
	return p.name()
}

// dashedName reads my-project.dataset.table_*, in which touching tokens make one part.
func (p *parser) dashedName() Name {
	if !isName(p.tok) {
		p.expected("a table's name")
	}
	mark := p.idents.mark()
	dotted := false
	for ok := true; ok; ok = p.accept(".") {
		if p.tok.kind == tQuoted {
			p.idents.push(p.label())
			dotted = true
			continue
		}
		start := p.at.Start
		from := p.tok.start
		if p.tok.kind != tWord && p.tok.kind != tNumber && p.key != "*" {
			p.expected("a name")
		}
		p.next()
		for p.touches(0) && (p.tok.kind == tWord || p.tok.kind == tNumber || p.key == "*" || (p.key == "-" && p.touches(1))) {
			p.next()
		}
		text := p.src[from:p.toks[p.i-1].end]
		p.idents.push(Ident{Span: p.from(start), Name: text, Key: strings.ToLower(text)})
	}
	if dotted {
		return splitDots(p.idents.take(mark))
	}
	return p.idents.take(mark)
}
