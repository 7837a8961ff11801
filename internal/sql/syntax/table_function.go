package syntax

import "strings"

// tableOf reads TABLE(f(x)), TABLE('name') or TABLE(name).
func (p *parser) tableOf() Table {
	start := p.at.Start
	if p.queryAt(1) {
		p.next()
		return p.tableGroup()
	}
	outer := p.enter()
	p.advance(2)
	var t Table
	switch {
	case p.tok.kind == tString && p.peek(1) == ")":
		t = p.tableName(start, p.constantName())
	case isName(p.tok):
		t = p.tablePrimary()
	default:
		args := p.exprList()
		t = &Dynamic{Span: p.from(start), What: "a table that is named at run time", Args: args, IsName: true}
	}
	p.expect(")")
	p.leave(outer)
	return t
}

func (p *parser) rowsFrom() Table {
	start := p.at.Start
	p.advance(3)
	f := &TableFunc{}
	for ok := true; ok; ok = p.more() {
		at := p.at.Start
		f.Calls = append(f.Calls, p.call(at, p.name(), nil))
		if p.accept("as") {
			f.Columns = append(f.Columns, p.typedNames()...)
		}
	}
	p.expect(")")
	f.Span = p.from(start)
	return f
}

func (p *parser) tableFunction(start int32, name Name, first token) Table {
	f := &TableFunc{}
	call := &Call{Name: name}
	key := name.Last().Key
	builtin := "" // only a name without a schema has a syntax of its own
	if len(name) == 1 {
		builtin = key
	}
	switch {
	case (builtin == "json_table" || builtin == "xmltable"):
		p.next()
		p.keywordArguments(call, key)
		p.documentColumns(f, call)
		p.phrases(nil, "plan [default] <options>", "error|empty [array] on error")
		p.finishCall(start, call)
	case builtin == "openrowset" && first.class != 0 && p.has[tableHints]:
		p.next()
		for ok := true; ok; ok = p.accept(",") {
			call.Args = append(call.Args, p.rowsetArgument())
		}
		p.finishCall(start, call)
	case p.has[tableHints] && among(builtin, "changetable containstable freetexttable semantickeyphrasetable semanticsimilaritytable"):
		p.expect("(")
		p.noise("changes|version")
		t := p.namedTable()
		call.Args = []Expr{&Subquery{Span: t.Span, Query: p.selectAll(t.Span, t)}} // any column that it names is among these
		p.phrases(&call.Args, ", language <expr>", ", <word>", ", *", ", <options>", ", <expr>")
		p.finishCall(start, call)
	case builtin == "predict" && p.has[tableHints] && p.peek(2) == "=":
		return p.prediction(start, call)
	case builtin == "vector_search" && p.has[tableHints]:
		return p.vectorSearch(start, call)
	case builtin == "ai_generate_chunks" && p.has[tableHints]:
		p.expect("(")
		p.phrases(&call.Args, "chunk_type = <word>", "<word> = <expr>", ",")
		p.finishCall(start, call)
	case p.has[histogramTables] && among(builtin, "histogram histogram_values"):
		return p.histogram(start)
	case among(builtin, "semantic_view graph_table"):
		p.options()
		return &Dynamic{Span: p.from(start), What: "a query of a semantic view or a graph"}
	case builtin != "" && first.class&functionWord != 0:
		call = p.keywordCall(start, name)
	case p.has[describesData] && (strings.HasPrefix(key, "read_") || strings.HasSuffix(key, "_scan") || strings.HasPrefix(key, "st_read") || key == "sniff_csv"):
		outer := p.readerDepth
		p.readerDepth = p.depth
		call = p.call(start, name, nil)
		p.readerDepth = outer
	default:
		call = p.call(start, name, nil)
	}
	for p.has[tableHints] && p.accept(".") { // a table on the server that the function reaches
		if p.key != "." {
			p.label()
		}
	}
	f.Span = p.from(start)
	f.Calls = []*Call{call}
	return f
}

// rowsetArgument reads an argument of OPENROWSET, in which a bare name is a setting or a remote table.
func (p *parser) rowsetArgument() Expr {
	start := p.at.Start
	if p.noise("order <options> [unique]") {
		return p.literal(start, Word, "order")
	}
	p.noise("bulk", "<word> =")
	if isName(p.tok) {
		return p.literal(start, Word, p.name().Last().Key)
	}
	x := p.expr()
	for p.tok.kind == tSemicolon && p.byteAt(int(p.tok.end)) != '\n' { // 'source';'user';'password'
		p.next()
		p.stringValue()
	}
	return x
}

// documentColumns reads the COLUMNS clause of JSON_TABLE or XMLTABLE.
func (p *parser) documentColumns(f *TableFunc, call *Call) {
	outer := p.enter()
	p.expect("columns")
	grouped := p.accept("(")
	for ok := true; ok; ok = p.more() {
		if p.noise("nested [path] <string>") {
			p.noise("as <word>")
			p.documentColumns(f, call)
			continue
		}
		f.Columns = append(f.Columns, p.label())
		if p.acceptPair("for", "ordinality") {
			continue
		}
		p.dataType()
		phrases := []string{"exists", "path <operand>", "default <operand>", "on empty|error", "not null", "collate <name>"}
		p.phrases(&call.Args, append(append(phrases, argumentPhrases("json")...), "null")...)
	}
	if grouped {
		p.expect(")")
	}
	p.leave(outer)
}

// prediction reads PREDICT(MODEL = m, DATA = t AS d) with its alias. The rows of t stand beside the predicted columns.
func (p *parser) prediction(start int32, call *Call) Table {
	outer := p.enter()
	p.expect("(")
	p.phrase(&call.Args, "model = <expr> ,")
	p.expect("data")
	p.expect("=")
	data := p.tableTail(p.namedTable())
	p.noise(", runtime = <word>")
	call.Args = append(call.Args, &Subquery{Span: data.Pos(), Query: p.selectAll(data.Pos(), data)})
	p.finishCall(start, call)
	p.leave(outer)
	return p.crossJoin(start, []Table{data, p.tableTail(&TableFunc{Span: p.from(start), Calls: []*Call{call}})})
}

// histogram reads the arguments of histogram(t, column) as a query that groups t by that column.
func (p *parser) histogram(start int32) Table {
	outer := p.enter()
	p.expect("(")
	var name Name
	at := p.at.Start
	if p.tok.kind == tString {
		name = p.constantName()
	} else {
		name = p.name()
		if p.key == ":=" || p.key == "=>" {
			p.refuse(p.from(at), "naming the table argument of histogram is not supported")
		}
	}
	table := p.tableName(name[0].Start, name)
	p.expect(",")
	bin := p.argument(false)
	if text, ok := bin.(*Literal); ok && text.Kind == String {
		bin = &ColumnRef{Span: text.Span, Name: NameInText(text)}
	}
	q := &Query{}
	for p.accept(",") {
		q.Limit = append(q.Limit, p.argument(false))
	}
	p.expect(")")
	p.wrap()
	p.leave(outer)
	q.Span = p.from(start)
	s := &Select{Span: q.Span, From: []Table{table}, GroupBy: []Expr{bin}, GroupsInput: true}
	s.Items = []SelectItem{{Span: bin.Pos(), Expr: bin, Alias: syntheticName(q.Span, "bin")[0]}}
	for _, column := range []string{"count", "bar"} {
		s.Items = append(s.Items, SelectItem{
			Span:  q.Span,
			Expr:  p.literal(start, Number, "0"),
			Alias: syntheticName(q.Span, column)[0],
		})
	}
	q.Body = s
	return &Derived{Span: q.Span, Query: q}
}

// vectorSearch reads VECTOR_SEARCH(TABLE = t AS a, COLUMN = c, ...) with its alias. The rows of t stand beside their distances.
func (p *parser) vectorSearch(start int32, call *Call) Table {
	outer := p.enter()
	p.expect("(")
	p.expect("table")
	p.expect("=")
	rows := p.tableTail(p.namedTable())
	p.phrases(&call.Args, ", <word> = <expr>")
	p.finishCall(start, call)
	p.leave(outer)
	call.Name = syntheticName(call.Name[0].Span, "vector_distances")
	return p.crossJoin(start, []Table{rows, p.tableTail(&TableFunc{Span: p.from(start), Calls: []*Call{call}})})
}
