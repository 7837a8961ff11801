package syntax

import "strings"

// createModifiers may stand between CREATE and the kind of object.
const createModifiers = "or replace alter refresh temp temporary local global unlogged volatile transient secure recursive materialized " +
	"dynamic external foreign iceberg hybrid event streaming live private snapshot unique clustered nonclustered columnstore fulltext " +
	"spatial aggregate constraint default trusted procedural persistent interactive incremental scoped versioned protected"

// externalEngines keep a table's rows in other tables, in files or on other servers.
const externalEngines = "merge mrg_myisam federated federatedx connect spider s3 lakehouse"

func (p *parser) create() Stmt {
	start := p.at.Start
	p.next()
	x := &Create{}
	global := false
	for p.createModifier(x) {
		global = global || p.peek(-1) == "global"
	}
	switch {
	case p.key == "table" && p.peek(1) != "function", p.key == "view":
		x.View = x.View || p.key == "view"
		p.next()
		p.noise("if not exists")
		x.Name = p.aliasOrObjectName()
		if global && p.has[formatTables] && len(x.Name) == 1 {
			x.Name = append(syntheticName(x.Name[0].Span, "global_temp"), x.Name[0])
		}
		return p.relation(start, x)
	}
	return p.createOther(start, x)
}

func (p *parser) createModifier(x *Create) bool {
	switch {
	case p.noise("algorithm = <word>", "sql security <word>", "multi dialect", "json [relational] duality"):
		return true
	case p.acceptPair("definer", "="):
		p.inert()
		for p.tok.kind == tVariable || p.key == "(" || p.key == ")" {
			p.next()
		}
		return true
	case !among(p.key, createModifiers),
		p.key == "event" && p.peek(1) != "table",
		p.key == "aggregate" && p.peek(1) != "function",
		p.key == "default" && p.peek(1) != "conversion",
		p.key == "snapshot" && p.peek(1) != "table",
		p.key == "external" && !among(p.peek(1), "table function view protected"),
		p.key == "foreign" && p.peek(1) != "table":
		return false
	}
	switch p.key {
	case "temp", "temporary", "volatile":
		x.Temporary = true
	case "recursive":
		x.Recursive = true
	case "dynamic":
		x.View = true
	case "external", "foreign":
		x.External = true
	}
	p.next()
	return true
}

// relation reads a table or a view after its name.
func (p *parser) relation(start int32, x *Create) *Create {
	x.Temporary = x.Temporary || isTemporary(x.Name)
	p.script.subject = x.Name
	listed := false
	for !p.endsDefinition() && x.Query == nil {
		switch {
		case p.key == "(" && !p.queryAt(0) && !listed && p.toks[p.i-1].kind != tSymbol && p.listsColumns(x):
			listed = true
			p.columnList(x)
		case p.atAsQuery():
			p.next()
			x.Query = p.query()
		case p.noise("language yaml [comment] [<string>]") && x.View:
			p.skipHarmlessRest()
			x.Query = p.selectAll(p.from(start), &Dynamic{Span: p.from(start), What: "a view that is defined in YAML"})
		case p.key == "as" && p.peek(1) == "execute":
			p.next()
			p.also(p.execute())
			x.Open = true
		case p.noise("from archive of"):
			x.Query = p.archivedRows()
		case p.noise("refresh using ("):
			x.Query = p.refreshStatement()
		case p.noise("flow auto cdc", "flow apply changes"):
			x.Query = p.changeFeed()
		case p.atBareQuery():
			x.Query = p.query()
		default:
			p.relationOption(x)
		}
	}
	p.phrases(nil, "with [no] data", "with [cascaded|local] check option", "with no schema binding", "with read only")
	x.Open = x.Query == nil && x.Clone == nil && len(x.Like)+len(x.Parents) == 0 && (!listed || x.Open)
	if x.View && x.Query == nil && x.Clone == nil && !x.Temporary {
		p.expected("AS and a query")
	}
	x.External = x.External || (x.View && x.Query == nil)
	x.Span = p.from(start)
	return x
}

func (p *parser) atAsQuery() bool {
	return p.key == "as" && (p.queryAt(1) || p.atReport(1) || (p.peek(1) == "(" && (p.peek(2) == "(" || p.atReport(2))))
}

// archivedRows reads the table and the filter after FROM ARCHIVE OF.
func (p *parser) archivedRows() *Query {
	start := p.at.Start
	table := p.tableTail(p.namedTable())
	s := &Select{Items: []SelectItem{starItem(&Star{Span: table.Pos()})}, From: []Table{table}, Where: p.clause("where")}
	s.Span = p.from(start)
	return &Query{Span: s.Span, Body: s}
}

// refreshStatement reads the INSERT that fills a dynamic table, and gives the rows that it takes.
func (p *parser) refreshStatement() *Query {
	p.expect("insert")
	p.expect("into")
	p.expect("self")
	rows := p.query()
	p.expect(")")
	return rows
}

// atBareQuery tells a query with no AS before it from an option that starts with the same word.
func (p *parser) atBareQuery() bool {
	switch p.key {
	case "with":
		return p.atCTE()
	case "table":
		return p.has[indexHints]
	case "values", "from":
		return false
	}
	return p.queryAt(0)
}

// listsColumns reports whether the parenthesis holds the columns, rather than an option's value.
func (p *parser) listsColumns(x *Create) bool {
	last := p.toks[p.i-1]
	return p.prevEnd == x.Name.Last().End || last.kind == tString || among(p.text(last), "grants iceberg") || x.Open
}

func (p *parser) atCTE() bool {
	return p.peek(1) == "recursive" || (p.peek(2) == "as" && p.queryAt(3) && p.peek(3) == "(" && !p.has[optionalSemicolons])
}

// atOutsideRows reports whether the option here says that the table's rows are kept elsewhere.
func (p *parser) atOutsideRows() bool {
	switch p.key {
	case "location", "from", "union", "connection":
		return true
	case "engine":
		return among(p.peek(1), externalEngines) ||
			(p.peek(1) == "=" && (p.ahead(2).kind != tWord || among(p.peek(2), externalEngines)))
	case "options":
		return p.has[formatTables]
	}
	return false
}

func (p *parser) relationOption(x *Create) {
	x.External = x.External || p.atOutsideRows()
	switch {
	case p.noise("backfill from"):
		start := p.at.Start
		table := p.objectName()
		p.expose(Exposure{Span: p.from(start), Kind: Copied, Name: table})
	case p.accept("like"):
		x.Like = append(x.Like, p.objectName())
	case p.accept("clone"), p.has[copyClones] && p.accept("copy"), p.noise("as replica|clone of"):
		x.Clone = p.objectName()
		var moment []Expr
		p.tableOption(&TableName{}, &moment)
		p.refuseQueries(moment, "the time of a clone")
	case p.has[optionalSemicolons] && p.noise("on <word>"): // a filegroup
	case p.noise("on commit drop"):
		x.Fleeting = true
	case p.acceptPair("partition", "of"):
		x.Parents = append(x.Parents, p.objectName())
	case p.accept("inherits"):
		p.oneOrList(func() { x.Parents = append(x.Parents, p.objectName()) })
	case p.key == "of" && p.prevEnd == x.Name.Last().End:
		p.next()
		p.name()
	case p.noise("comment [=] <string>"):
		x.Comment = p.decode(p.quotation(p.toks[p.i-1]), nil)
	case p.key == "options" && p.peek(1) == "(":
		p.next()
		from := p.i
		x.Comment = p.description(x.Comment)
		p.noteUnread(from)
	case p.key == "partitioned" && p.peek(2) == "(" && isName(p.ahead(3)) && p.ahead(4).kind == tWord:
		p.advance(2)
		p.columnList(x) // these columns are declared nowhere else
	case p.noise("with partition columns"):
		if p.key == "(" && !p.atQueryGroup() {
			p.columnList(x)
		}
	case p.acceptPair("using", "template"):
		if p.key == "(" {
			p.skip()
		} else {
			p.also(p.query())
		}
	case p.key == "from" && p.has[fromFirst],
		p.key == "as" && p.has[fromFirst] && p.peek(1) != "of" && !among(p.peek(-1), "stored defined"):
		p.expected("a query")
	default:
		p.skip()
	}
}

// description reads OPTIONS (...), and gives its description or else the one given.
func (p *parser) description(text string) string {
	for n, end := 1, p.pastGroup(0); n < end; n++ {
		if p.peek(n) == "description" && p.peek(n+1) == "=" && p.ahead(n+2).kind == tString {
			text = p.decode(p.quotation(p.ahead(n+2)), nil)
		}
	}
	p.options()
	return text
}

func (p *parser) columnList(x *Create) {
	p.expect("(")
	for p.key != ")" {
		switch {
		case p.accept("like"):
			x.Like = append(x.Like, p.objectName())
			p.restOfElement()
		case p.atConstraint():
			p.restOfElement()
		default:
			x.Columns = append(x.Columns, p.columnDef())
		}
		if !p.accept(",") {
			break
		}
	}
	p.expect(")")
}

// atConstraint tells a constraint or an index from a column that has such a name.
func (p *parser) atConstraint() bool {
	next := p.peek(1)
	switch p.key {
	case "constraint":
		return next != "," && next != ")"
	case "primary", "foreign":
		return next == "key"
	case "unique", "check":
		return next == "(" || p.has[indexHints] || p.has[tableHints] || next == "nulls" || next == "using"
	case "exclude":
		return next == "(" || next == "using"
	case "key", "fulltext", "spatial":
		return p.has[indexHints]
	case "index":
		return p.has[indexHints] || p.has[tableHints] || (p.has[stages] && p.peek(2) == "(" && isName(p.ahead(3)))
	case "period":
		return next == "for"
	case "not":
		return next == "null"
	}
	return false
}

func (p *parser) columnDef() ColumnDef {
	if p.has[emptySelect] && !isName(p.tok) {
		p.expected("a column's name")
	}
	c := ColumnDef{Name: p.aliasName()}
	for p.accept(".") { // a field of a struct
		p.label()
	}
	if isName(p.tok) && !p.atColumnOption() {
		c.Type = p.dataType()
	}
	for !p.endsElement() {
		if inputs, found := p.maskInputs(c.Name); found {
			c.MaskInputs = inputs
			continue
		}
		switch {
		case p.acceptPair("not", "null"), p.acceptPair("primary", "key"):
			c.NotNull = true
		case p.noise("comment [=] <string>"):
			c.Comment = p.decode(p.quotation(p.toks[p.i-1]), nil)
		case p.key == "options" && p.peek(1) == "(":
			p.next()
			c.Comment = p.description(c.Comment)
		case p.noise("as identity", "as row|transaction_id|sequence_number|suser_sid|suser_sname start|end"):
		case p.key == "as" && c.Value == nil:
			c.Value = p.clause("as")
		case p.key == "default" && p.peek(1) != "as" && !p.endsItem(1):
			p.next()
			p.defaultValue(&c)
		default:
			p.skipHarmless()
		}
	}
	return c
}

// defaultValue keeps a default only if it reads something.
func (p *parser) defaultValue(c *ColumnDef) {
	value := p.binary(precOther)
	Walk(value, func(n Node) bool {
		switch n := n.(type) {
		case *Subquery, *Dynamic:
			c.Value = value
		case *ColumnRef:
			if key := n.Name.Last().Key; key != "nextval" && key != "sysdate" && !strings.HasPrefix(key, "current_") {
				c.Value = value
			}
		}
		return true
	})
}

func (p *parser) atColumnOption() bool {
	return among(p.key, "comment options not null default constraint primary unique references check generated masking mask tag projection collate encode")
}
