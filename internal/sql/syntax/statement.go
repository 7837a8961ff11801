package syntax

import (
	"slices"
	"strings"
)

// harmlessKinds start statements that show no rows, whatever follows.
const harmlessKinds = "commit rollback abort savepoint save release start xa lock unlock vacuum analyze analyse reindex cluster checkpoint " +
	"discard listen unlisten notify deallocate close unset refresh reassign security flush optimize repair msck fsck uncache clear " +
	"undrop list ls remove rm put install force checksum waitfor reconfigure revert goto help kill restore reorg detach " +
	"check stop purge uninstall restart shutdown change setuser lineno cancel convert generate repack wait"

// harmlessChecks are the commands of DBCC that print no values.
const harmlessChecks = "checkalloc checkcatalog checkdb checkfilegroup checkident checktable cleantable dbreindex dropcleanbuffers freeproccache " +
	"freesessioncache freesystemcache indexdefrag loginfo opentran showcontig shrinkdatabase shrinkfile sqlperf traceoff traceon tracestatus updateusage useroptions"

func (p *parser) statement() Stmt {
	outer := p.enter()
	start := p.at.Start
	aside := len(p.script.aside)
	s := p.dataStatement()
	if s == nil && (p.inBlock || p.has[scriptBlocks]) {
		s = p.procedural()
	}
	if s == nil {
		s = p.definition()
	}
	if s == nil {
		s = p.command()
	}
	if len(p.script.aside) > aside {
		s = &Block{Span: p.from(start), Body: append(slices.Clone(p.script.aside[aside:]), s)}
		p.script.aside = p.script.aside[:aside]
		p.wrap()
	}
	if p.key == "->>" && p.has[stages] {
		s = p.flow(s)
	}
	p.leave(outer)
	return s
}

// also adds s to the work of the current statement. It runs first, outside any query's scope.
func (p *parser) also(s Stmt) { p.script.aside = append(p.script.aside, s) }

// dataStatement reads a query or a modification. It gives nil for anything else.
func (p *parser) dataStatement() Stmt {
	switch p.key {
	case "select", "values", "table", "(":
		return p.query()
	case "with":
		if p.has[stages] && p.peek(2) == "as" && p.peek(3) == "procedure" {
			return p.anonymousProcedure()
		}
		return p.query()
	case "from":
		if !p.insertFollows() {
			return p.query()
		}
		block := &Block{Span: p.at}
		for _, x := range p.insertsFrom() {
			block.Body = append(block.Body, x)
		}
		block.End = p.prevEnd
		return block
	case "apply", "auto":
		if p.has[formatTables] && among(p.peek(1), "changes cdc") {
			return p.applyChanges()
		}
	case "using":
		if p.peek(1) == "external" {
			return p.externalFunctions()
		}
	case "pivot", "unpivot", "pivot_wider", "pivot_longer":
		return p.query()
	case "insert", "update", "delete", "merge", "replace":
		if p.has[multiInsert] && p.key == "insert" && (among(p.peek(1), "all first") || (p.peek(1) == "overwrite" && among(p.peek(2), "all first"))) {
			return p.multiInsert()
		}
		if p.peek(1) == "bulk" && p.has[tableHints] {
			return p.transfer()
		}
		if (p.peek(1) == "statistics" && p.has[tableHints]) || (p.phraseAt(0, "update extensions") && (p.peek(2) == "(" || p.endsItem(2))) {
			return p.harmless()
		}
		if p.key == "replace" && p.peek(1) == "table" {
			return p.create()
		}
		s, _ := p.modification().(Stmt)
		return s
	}
	return nil
}

// definition reads DDL. It gives nil for anything else.
func (p *parser) definition() Stmt {
	if among(p.key, "alter drop attach detach unset security") {
		if s := p.control(); s != nil {
			return s
		}
	}
	switch p.key {
	case "create":
		return p.create()
	case "alter":
		return p.alter()
	case "drop", "truncate":
		return p.drop()
	case "rename":
		return p.renameTables()
	case "comment":
		return p.commentOn()
	case "grant", "revoke", "deny":
		return p.grant()
	}
	return nil
}

// command reads the statements that remain. One of no known kind is an error.
func (p *parser) command() Stmt {
	if s := p.transfer(); s != nil {
		return s
	}
	start := p.at.Start
	switch p.key {
	case "explain", "describe", "desc":
		return p.explain()
	case "set":
		return p.set()
	case "reset":
		if among(p.peek(1), "search_path all") {
			p.advance(2)
			return &Use{Span: p.from(start)}
		}
		return p.harmless()
	case "use":
		return p.use()
	case "prepare":
		return p.prepare()
	case "execute", "exec":
		return p.execute()
	case "call":
		return p.procedureCall()
	case "do":
		return p.do()
	case "declare":
		p.next()
		return p.declaration(start)
	case "fetch", "move":
		return p.fetch()
	case "begin", "end", "enable", "disable":
		return p.harmless()
	case "show":
		return p.show()
	}
	return p.utility()
}

// utility reads the statements that are mostly just harmless or opaque.
func (p *parser) utility() Stmt {
	switch p.key {
	case "analyze", "analyse":
		if p.has[logicalSymbols] && ((p.queryAt(1) && p.peek(1) != "table") || among(p.peek(1), "format update delete")) {
			return p.explain()
		}
	case "attach":
		if p.peek(2) == "policy" {
			return p.harmless()
		}
		return p.opaque("a database that is attached under a name of its own")
	case "pragma":
		setting := p.peek(2) != "(" && !among(p.peek(1), "storage_info copy_database import_database")
		if setting || among(p.peek(1), "table_info show threads memory_limit") {
			return p.harmless()
		}
		return p.opaque("the PRAGMA statement")
	case "add":
		if among(p.peek(1), "jar jars file files archive archives sensitivity signature counter") {
			return p.harmless()
		}
	case "import", "sync":
		if p.peek(1) == "database" {
			return p.opaque("the script of an exported database")
		}
		start := p.at.Start
		kind := p.key
		p.next()
		p.rest()
		return &Harmless{Span: p.from(start), Kind: kind}
	case "waitfor":
		if p.peek(1) == "(" {
			return p.opaque("a message that is taken from a queue")
		}
	case "dbcc":
		if among(p.peek(1), harmlessChecks) {
			return p.harmless()
		}
		return p.opaque("the DBCC statement")
	case "send", "receive", "binlog", "clone", "handler", "backup", "readtext", "writetext", "updatetext", "get", "source":
		return p.opaque("the " + strings.ToUpper(p.key) + " statement")
	case ":":
		if p.has[metaCommands] {
			return p.opaque("a statement held in a client's variable")
		}
	}
	if p.has[goBatches] && p.atBatchProcedure() {
		return p.batchExecute(p.at.Start)
	}
	if !among(p.key, harmlessKinds) {
		p.expected("a statement")
	}
	return p.harmless()
}

// harmless reads a statement of a kind that reads no data.
func (p *parser) harmless() Stmt {
	start := p.at.Start
	kind := p.key
	p.next()
	return p.harmlessRest(start, kind)
}

func (p *parser) harmlessRest(start int32, kind string) Stmt {
	p.skipHarmlessRest()
	return &Harmless{Span: p.from(start), Kind: kind}
}

// opaque reads a statement that hides what it reads.
func (p *parser) opaque(what string) Stmt {
	start := p.at.Start
	p.next()
	p.skipHarmlessRest() // it is reported whatever it names
	return &Opaque{Span: p.from(start), What: what}
}

func (p *parser) show() Stmt {
	if p.has[describesData] && p.queryAt(1) {
		return p.explain()
	}
	if (p.peek(1) == "stats" && p.peek(2) == "for") || among(p.peek(1), "binlog relaylog") || p.phraseAt(1, "engine innodb status") {
		start := p.at.Start
		p.advance(3)
		if p.queryAt(0) {
			return p.wrapped(start, "show", p.queryGroup())
		}
		p.skipHarmlessRest()
		return &Opaque{Span: p.from(start), What: "a report that holds values from the data"}
	}
	return p.harmless()
}

func (p *parser) wrapped(start int32, kind string, s Stmt) *Wrapped {
	p.wrap()
	return &Wrapped{Span: p.from(start), Kind: kind, Stmt: s}
}

func (p *parser) explain() Stmt {
	start := p.at.Start
	kind := p.key
	p.next()
	if kind != "explain" && p.has[formatTables] && !p.queryAt(2) && p.noise("[table] extended|formatted") {
		return p.describeTable(start, kind)
	}
	p.phrases(nil, "<options>", "analyze|analyse|verbose|extended|formatted|codegen|cost|partitions|query|with_recommendations",
		"format = <word>", "using <word>", "into <const>", "for schema|database <word>")
	query := p.queryAt(0) && (kind == "explain" || p.key != "table")
	other := kind == "explain" && !p.endsItem(1) && among(p.key, "alter drop grant call set summarize export unload attach pragma cache")
	if !query && !other && !among(p.key, "insert update delete merge replace create execute declare prepare refresh copy") {
		return p.harmlessRest(start, kind)
	}
	s := p.statement()
	if q, ok := s.(*Query); ok && kind != "explain" && p.has[describesQueries] {
		return p.selectAll(p.from(start), &Report{Span: p.from(start), Of: q})
	}
	return p.wrapped(start, kind, s)
}

// describeTable reads what follows DESCRIBE EXTENDED. Given a column, it shows its least and greatest values.
func (p *parser) describeTable(start int32, kind string) Stmt {
	table := p.tableName(p.at.Start, p.objectName())
	p.noise("partition <options>")
	if !isName(p.tok) {
		return p.harmlessRest(start, kind)
	}
	at := p.at.Start
	column := &ColumnRef{Name: p.name()}
	column.Span = p.from(at)
	s := &Select{Span: p.from(start), Items: []SelectItem{{Span: column.Span, Expr: column}}, From: []Table{table}}
	p.skipHarmlessRest()
	return p.wrapped(start, kind, &Query{Span: s.Span, Body: s})
}

func (p *parser) use() Stmt {
	start := p.at.Start
	p.next()
	kind := ""
	if p.ahead(1).kind > tSemicolon && p.peek(1) != "." && !p.has[optionalSemicolons] {
		if among(p.key, "role warehouse secondary") {
			return p.harmlessRest(start, "use")
		}
		if among(p.key, "database catalog schema namespace") {
			kind = p.key
			p.next()
		}
	}
	u := &Use{Either: p.has[usesEither], PicksDatabase: kind == "catalog" || (p.has[usesDatabase] && kind != "schema")}
	switch {
	case p.tok.kind == tString:
		u.Pick(p.constantName())
	case p.has[dollarVariables] && p.key == "identifier" && p.peek(1) == "(" && p.ahead(2).kind == tVariable:
		_, u.Computed = p.nameFunction()
	default:
		u.Pick(p.objectName())
	}
	u.Span = p.from(start)
	return u
}

func (p *parser) set() Stmt {
	start := p.at.Start
	p.next()
	if p.peek(1) != "=" && !p.has[logicalSymbols] {
		p.acceptAny("session local global")
	}
	switch {
	case p.noise("search_path to|=", "schema [=|to]"):
		return p.searchPath(start)
	case p.key == "catalog" && p.has[formatTables]:
		p.next()
		database := p.aliasName()
		return &Use{Span: p.from(start), Database: database}
	case p.key == "statement" && p.has[logicalSymbols]:
		for !p.accept("for") {
			p.inert()
		}
		return p.statement()
	case p.changesLexing():
		p.skipHarmlessRest()
		return &Opaque{Span: p.from(start), What: "a setting that changes how later SQL is read"}
	case p.peek(1) != "=" && p.acceptAny("var variable"), p.atAssignment():
		return p.setVariables(start)
	}
	return p.harmlessRest(start, "set")
}

// atAssignment tells SET of a variable from SET of an option.
func (p *parser) atAssignment() bool {
	switch {
	case p.tok.kind == tVariable:
		return true
	case (!p.has[scriptBlocks] && !p.has[intoVariables]) || p.has[optionalSemicolons]:
		return false
	case p.has[formatTables] || !p.has[scriptBlocks]:
		return p.inBlock
	}
	n := 1
	if p.has[logicalSymbols] && among(p.key, "global session local persist persist_only") {
		n++
	}
	return p.key == "(" || isAssignment(p.peek(n)) || p.peek(n) == "."
}

func (p *parser) searchPath(start int32) Stmt {
	u := &Use{}
	for ok := !p.accept("default"); ok; ok = p.accept(",") {
		switch {
		case p.tok.kind == tString && p.has[usesEither]:
			p.inside(func(inner *parser) {
				for more := !inner.atEnd(); more; more = inner.accept(",") {
					u.Schemas = append(u.Schemas, inner.name().Last())
				}
			})
		case p.tok.kind == tParameter: // $user
			p.next()
		case p.key == ":" || p.peek(1) == "(":
			value := p.exprList()
			return &Opaque{Span: p.from(start), What: "a search path that is given at run time", Args: value}
		default:
			u.Schemas = append(u.Schemas, p.aliasName())
		}
	}
	u.Span = p.from(start)
	return u
}

func (p *parser) setVariables(start int32) Stmt {
	var list []Stmt
	for ok := true; ok; ok = p.accept(",") {
		at := p.at.Start
		if p.has[logicalSymbols] && p.noise("names <word> [collate] [<word>]", "names <string>") {
			continue
		}
		if isName(p.ahead(1)) {
			p.acceptAny("global session local persist persist_only")
		}
		option := (!p.inBlock && p.has[logicalSymbols] && p.tok.kind != tVariable) || strings.HasPrefix(p.low[p.tok.start:], "@@")
		a := &Assign{}
		if !p.has[optionalSemicolons] && (p.tok.kind == tVariable || p.has[dollarVariables]) {
			a.Scope = SessionVariable
		}
		p.oneOrList(func() {
			a.Partial = a.Partial || p.peek(1) == "."
			a.Names = append(a.Names, p.assignedVariable())
		})
		switch {
		case p.key == "(": // @x.modify(...)
			a.Value = p.call(at, syntheticName(p.at, "modify"), &Variable{Span: a.Names[0].Span, Key: a.Names[0].Key})
		case p.peek(1) == "cursor" && p.has[optionalSemicolons]:
			p.next()
			return p.cursor(start, a.Names[0])
		case (option || p.peek(1) == "on") && p.ahead(1).kind == tWord && p.endsItem(2):
			p.advance(2)
		default:
			a.Value = p.assignedValue(&Variable{Span: a.Names[0].Span, Key: a.Names[0].Key})
		}
		a.Span = p.from(at)
		list = append(list, a)
	}
	return p.sequence(start, list)
}

// assignedVariable reads a variable that is written, whole or in part.
func (p *parser) assignedVariable() Ident {
	name := p.variableName()
	for p.accept(".") {
		p.label()
	}
	return name
}

// sequence makes one statement of several.
func (p *parser) sequence(start int32, list []Stmt) Stmt {
	if len(list) == 1 {
		return list[0]
	}
	return &Block{Span: p.from(start), Body: list}
}
