package syntax

// inertObjects are kinds of object whose definitions hold no statement and copy no rows.
const inertObjects = "index sequence type domain extension role user group login aggregate operator cast collation conversion language " +
	"server foreign tablespace statistics text access transform event warehouse stage file storage api notification security network " +
	"resource tag secret external connection catalog volume credential location partition xml application database default system session " +
	"account integration large search vector reservation capacity assignment bloomfilter library certificate master symmetric asymmetric " +
	"logfile undo instance authorization password authentication sequences privileges owned routine service queue assembly " +
	"availability broker route column message cryptographic endpoint fulltext stoplist remote workload contract primary selective json " +
	"git image compute failover replication managed streamlit notebook package packages privacy organization namespace recipient provider " +
	"identity template snapshot backup project reference spatial bi_capacity dbt"

// createOther reads CREATE of anything but a table or a view.
func (p *parser) createOther(start int32, x *Create) Stmt {
	p.noise("data metric", "row access|level", "masking|aggregation|projection|join|rls")
	if p.peek(1) == "function" {
		p.accept("table")
	}
	switch p.key {
	case "function", "procedure", "proc", "macro":
		return p.routine(start)
	case "aggregate", "domain": // both can be called, and a domain gives its argument back
		p.next()
		name := p.objectName()
		p.rest()
		return &Routine{Span: p.from(start), Name: name, Borrowed: true, Body: &Block{Span: p.from(start)}}
	case "trigger":
		return p.trigger(start)
	case "rule":
		return p.rule(start)
	case "policy":
		return p.policy(start)
	case "schema", "database", "namespace":
		return p.container(start)
	case "stream":
		return p.stream(start, x)
	case "synonym":
		p.next()
		x.Name, x.View, x.Synonym = p.objectName(), true, true
		p.expect("for")
		target := p.namedTable()
		x.Span, x.Query = p.from(start), p.selectAll(target.Span, target)
		return x
	case "model":
		return p.model(start)
	case "task", "pipe", "alert", "cortex", "dataset", "flow":
		return p.scheduled(start, "as then")
	case "widget": // a notebook's input, which shows the rows of its query
		return p.scheduled(start, "choices")
	case "event":
		if p.peek(1) != "trigger" && p.peek(1) != "session" {
			return p.scheduled(start, "do")
		}
	case "semantic", "agent", "snowflake", "property", "listing", "mcp":
		return p.opaque("an object that reads tables in a way of its own")
	case "publication", "subscription", "share", "datashare":
		p.rest()
		return &Opaque{Span: p.from(start), What: "replication or sharing of tables"}
	}
	if !among(p.key, inertObjects) {
		p.expected("a kind of object, such as TABLE or VIEW")
	}
	return p.inertRest(start, "create")
}

// container reads CREATE SCHEMA or DATABASE, which may clone another.
func (p *parser) container(start int32) Stmt {
	database := p.key == "database"
	p.next()
	p.noise("if not exists")
	for !p.endsDefinition() {
		switch {
		case p.accept("clone"), database && p.has[metaCommands] && p.noise("template [=]") && !among(p.key, "template0 template1 default"):
			name := p.objectName()
			p.rest()
			return &Relocate{Span: p.from(start), Name: name, Database: database}
		case p.key == "create":
			p.unsupported("a statement inside CREATE SCHEMA")
		default:
			p.skip()
		}
	}
	return &Harmless{Span: p.from(start), Kind: "create"}
}

func (p *parser) stream(start int32, x *Create) Stmt {
	p.next()
	p.noise("if not exists")
	x.Name = p.objectName()
	for !p.endsDefinition() {
		if p.noise("clone", "on [external|dynamic|event] table|view") {
			x.Clone = p.objectName()
		} else {
			p.skip()
		}
	}
	x.Span, x.Open = p.from(start), x.Clone == nil
	return x
}

// scheduled reads an object that runs the statement after one of the given words.
func (p *parser) scheduled(start int32, before string) Stmt {
	var args []Expr
	for p.next(); !p.atEnd(); {
		switch {
		case p.noise("execute as user <word>", "if [not] exists"), p.anyPhrase(&args, "if ( <expr> )", "when <expr>"):
		case p.acceptAny(before):
			var s Stmt
			if p.tok.kind == tString {
				s = p.stringBlock()
			} else {
				s = p.statement()
			}
			w := p.wrapped(start, "create", s)
			w.Args = args
			return w
		default:
			p.skip()
		}
	}
	if args != nil {
		return &Block{Span: p.from(start), Conds: args}
	}
	return &Harmless{Span: p.from(start), Kind: "create"}
}

// model reads CREATE MODEL, which reads all that it is trained on.
func (p *parser) model(start int32) Stmt {
	b := &Block{}
	for !p.atEnd() {
		switch {
		case p.key == "from" && isName(p.ahead(1)) && p.has[hashNames]:
			p.next()
			t := p.namedTable()
			b.Body = append(b.Body, p.selectAll(t.Span, t))
		case p.key == "as" && p.queryAt(1):
			p.next()
			b.Body = append(b.Body, p.query())
		case p.peek(3) == "as" && p.acceptPair("as", "("): // several named queries
			for _, cte := range p.ctes(&With{}).CTEs {
				b.Body = append(b.Body, cte.Query)
			}
			p.expect(")")
		default:
			p.skip()
		}
	}
	b.Span = p.from(start)
	return p.wrapped(start, "create", b)
}

const relationKinds = "[temporary|materialized|foreign|external|dynamic|iceberg|streaming|snapshot|hybrid|event|online|ignore] table|tables|view"

func (p *parser) drop() Stmt {
	start := p.at.Start
	x := &Drop{Truncate: p.key == "truncate"}
	p.next()
	if p.peek(1) == "function" || !p.noise(relationKinds) && !x.Truncate {
		for n := 1; n < 4; n++ { // IF starts a statement where semicolons are optional
			if p.peek(n) == "if" && p.peek(n+1) == "exists" && p.peek(n+2) != "(" {
				p.advance(n + 2)
				break
			}
		}
		return p.harmlessRest(start, "drop")
	}
	p.acceptPair("if", "exists")
	for ok := true; ok; ok = p.accept(",") {
		x.Names = append(x.Names, p.targetName())
	}
	p.rest()
	x.Span = p.from(start)
	return x
}

func (p *parser) renameTables() Stmt {
	start := p.at.Start
	if !p.noise("rename table|tables|object [::]") {
		p.next()
		p.element(nil, "user")
		return p.harmlessRest(start, "rename")
	}
	p.acceptPair("if", "exists")
	var list []Stmt
	for ok := true; ok; ok = p.accept(",") {
		at := p.at.Start
		name := p.objectName()
		p.noise("nowait", "wait <const>")
		p.expect("to")
		to := p.objectName()
		list = append(list, &Alter{Span: p.from(start), Name: name, Actions: []Alteration{{Span: p.from(at), Kind: RenameTable, To: to}}})
	}
	return p.sequence(start, list)
}

func (p *parser) commentOn() Stmt {
	start := p.at.Start
	p.next()
	p.acceptPair("if", "exists")
	p.expect("on")
	x := &Comment{Column: p.accept("column")}
	if !x.Column && !p.noise(relationKinds) {
		return p.harmlessRest(start, "comment")
	}
	x.Name = p.objectName()
	p.expect("is")
	if !p.accept("null") {
		x.Text = p.stringValue()
	}
	x.Span = p.from(start)
	return x
}

// namedTable reads a table's name.
func (p *parser) namedTable() *TableName {
	start := p.at.Start // among the arguments below, Go may read it after the name
	return p.tableName(start, p.objectName())
}
