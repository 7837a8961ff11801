package syntax

// harmlessObjects are kinds of object that show no rows of the tables that their definitions name.
const harmlessObjects = "index sequence sequences type domain extension login aggregate operator cast collation conversion language tablespace " +
	"statistics text access transform event warehouse file api notification security network resource tag secret partition xml default system session " +
	"account integration search vector reservation capacity assignment bloomfilter certificate master symmetric asymmetric logfile undo instance " +
	"authorization password authentication privileges owned routine column cryptographic fulltext stoplist workload primary selective json identity " +
	"spatial bi_capacity branch trigger rule stream"

// inertObjects are the other kinds whose definitions hold no statement. A table that one names may be exposed by it.
const inertObjects = "server foreign stage storage external connection catalog volume credential location application database large library " +
	"service queue assembly broker route message endpoint remote contract git image compute managed streamlit notebook package packages privacy " +
	"organization namespace recipient provider template snapshot backup project reference dbt data_policy alert contact gateway postgres experiment"

// createOther reads CREATE of anything but a table or a view.
func (p *parser) createOther(start int32, x *Create) Stmt {
	p.noise("data metric", "row access|level", "masking|aggregation|projection|join|rls")
	if p.peek(1) == "function" {
		p.accept("table")
	}
	if p.atSharing() {
		return p.share(start, "create")
	}
	switch p.key {
	case "role", "user", "group":
		return p.role(start, "create")
	case "function", "procedure", "proc", "macro":
		return p.routine(start, x.Temporary)
	case "aggregate", "domain": // both can be called, and a domain gives its argument back
		p.next()
		name := p.objectName()
		p.skipHarmlessRest()
		return p.borrowedName(start, name)
	case "trigger":
		return p.trigger(start)
	case "rule":
		return p.rule(start)
	case "policy":
		return p.policy(start, "create")
	case "schema", "database", "namespace":
		return p.container(start)
	case "stream":
		return p.stream(start, x)
	case "synonym":
		p.next()
		x.Name = p.objectName()
		x.View = true
		x.Synonym = true
		p.expect("for")
		target := p.namedTable()
		x.Span, x.Query = p.from(start), p.selectAll(target.Span, target)
		return x
	case "external":
		if p.acceptPair("external", "model") {
			return p.model(start)
		}
	case "model":
		p.next()
		return p.model(start)
	case "task", "pipe", "alert", "cortex", "dataset", "flow":
		return p.scheduled(start, "as then")
	case "widget": // a notebook's input, which shows the rows of its query
		return p.scheduled(start, "choices")
	case "event":
		if p.has[delimiterCommand] {
			return p.scheduled(start, "do")
		}
	case "semantic", "agent", "snowflake", "property", "mcp":
		return p.opaque("an object that reads tables in a way of its own")
	}
	return p.otherObject(start, "create")
}

// otherObject reads CREATE or ALTER of an object that holds no statement, from its kind.
func (p *parser) otherObject(start int32, kind string) Stmt {
	switch {
	case p.phraseAt(0, "server audit|role"), among(p.key, harmlessObjects):
		return p.inertRest(start, kind, p.skipHarmless)
	case !among(p.key, inertObjects):
		p.expected("a kind of object, such as TABLE or VIEW")
	}
	p.next()
	p.skipOwnName()
	return p.inertRest(start, kind, p.skip)
}

// skipOwnName passes over the name of the object that a statement is about, which may be a table's too.
func (p *parser) skipOwnName() {
	p.noise("if [not] exists")
	if isName(p.tok) && !p.endsDefinition() {
		_, size := p.nameAt(0)
		p.advance(size)
	}
}

// inertRest passes over DDL that reads no data, by one of the ways to skip. Its own SET and DROP start no statement.
func (p *parser) inertRest(start int32, kind string, skip func()) Stmt {
	for !p.endsInertRest() {
		p.skipInert(skip)
	}
	return &Harmless{Span: p.from(start), Kind: kind}
}

func (p *parser) endsInertRest() bool { return p.endsRest() && !p.atAlterAction() }

func (p *parser) skipInert(skip func()) {
	if p.atAlterAction() {
		p.next()
	} else {
		skip()
	}
}

// atAlterAction reports whether a word that could start a statement of a batch is part of the one at hand.
func (p *parser) atAlterAction() bool {
	if !p.has[optionalSemicolons] {
		return false
	}
	switch p.key {
	case "set":
		return p.ahead(1).kind != tVariable
	case "rollback":
		return true
	case "merge":
		return p.phraseAt(1, "range (")
	case "drop", "alter":
		return among(p.peek(1), "member column constraint filter block file value all event target (")
	case "insert", "update", "delete": // of a block predicate, or a full-text index
		ends := (p.endsItem(1) && p.peek(1) != "from") || p.ahead(1).class&starterWord != 0 || among(p.peek(1), "with not end else")
		return (among(p.peek(-1), "after before") && ends) || (p.phraseAt(-1, "start update population") && p.peek(2) != "set")
	}
	return false
}

// container reads CREATE SCHEMA or DATABASE, which may copy another.
func (p *parser) container(start int32) Stmt {
	database := p.key == "database"
	if p.noise("database audit specification") {
		return p.auditSpecification(start, "create")
	}
	if p.phraseAt(0, "database role|scoped|encryption <word>") {
		return p.inertRest(start, "create", p.skipHarmless)
	}
	p.next()
	p.skipOwnName()
	from := p.i
	for !p.endsRest() {
		switch {
		case p.noise("clone", "as copy|snapshot of"),
			database && p.has[metaCommands] && p.noise("template [=]") && !among(p.key, "template0 template1 default"):
			name := p.aliasOrObjectName()
			p.skipHarmlessRest()
			return &Relocate{Span: p.from(start), Name: name, Database: database}
		case p.key == "create" || p.key == "grant":
			p.unsupported("a statement inside CREATE SCHEMA")
		default:
			p.skip()
		}
	}
	return p.containerEnd(start, "create", from)
}

// auditSpecification reads a list of the actions to log, in which SELECT is only the name of one.
func (p *parser) auditSpecification(start int32, kind string) Stmt {
	for !p.endsInertRest() {
		if !p.noise("add|drop (") {
			p.skipInert(p.skipHarmless)
			continue
		}
		for !p.accept(")") {
			if !p.noise("select ,|on") {
				p.inertOption()
			}
		}
	}
	return &Harmless{Span: p.from(start), Kind: kind}
}

// aliasOrObjectName reads a name that may be written as a string.
func (p *parser) aliasOrObjectName() Name {
	if p.tok.kind == tString {
		return Name{p.stringLabel()}
	}
	return p.objectName()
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
	x.Span = p.from(start)
	x.Open = x.Clone == nil
	return x
}

// scheduled reads an object that runs the statement after one of the given words.
func (p *parser) scheduled(start int32, before string) Stmt {
	var args []Expr
	p.next()
	p.noise("search service")
	p.skipOwnName()
	for !p.atEnd() {
		switch {
		case p.noise("execute as user <word>"), p.anyPhrase(&args, "if ( <expr> )", "when <expr>"):
		case p.acceptAny(before):
			w := p.wrapped(start, "create", p.scheduledStatement())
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

func (p *parser) scheduledStatement() Stmt {
	if p.tok.kind == tString {
		return p.stringBlock()
	}
	if !p.phraseAt(0, "( copy") {
		return p.statement()
	}
	p.next()
	s := p.statement()
	p.expect(")")
	return s
}

// model reads what follows CREATE MODEL, which reads all that it is trained on.
func (p *parser) model(start int32) Stmt {
	b := &Block{}
	p.accept("monitor")
	p.skipOwnName()
	for !p.endsRest() {
		p.refuseOtherStatement()
		switch {
		case p.key == "function" && isName(p.ahead(1)) && p.has[hashNames]: // the name that calls the model
			p.next()
			b.Body = append(b.Body, p.borrowedName(start, p.objectName()))
		case p.noise("target <word>", "transform|input|output <options>"):
		case p.key == "from" && isName(p.ahead(1)) && p.has[hashNames]:
			p.next()
			t := p.namedTable()
			b.Body = append(b.Body, p.selectAll(t.Span, t))
		case p.key == "as" && p.queryAt(1):
			p.next()
			b.Body = append(b.Body, p.query())
			p.endStatement()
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
	if p.peek(1) == "function" || (!p.noise(relationKinds) && !x.Truncate) {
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
	p.skipHarmlessRest()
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
		list = append(list, &Alter{
			Span:    p.from(start),
			Name:    name,
			Actions: []Alteration{{Span: p.from(at), Kind: RenameTable, To: to}},
		})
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
