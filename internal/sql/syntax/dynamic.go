package syntax

import "strings"

// atConstantSQL reports whether the expression here is only strings joined together.
func (p *parser) atConstantSQL() bool {
	n := 0
	for p.ahead(n).kind == tString {
		n++
		if p.ahead(n+1).kind == tString && ((p.peek(n) == "||" && !p.has[logicalSymbols]) || (p.peek(n) == "+" && p.has[equalsAliases])) {
			n++
		}
	}
	return n > 0 &&
		(p.ahead(n).kind <= tSemicolon || among(p.peek(n), ", ) into using loop") || p.ahead(n).class&starterWord != 0 || among(p.peek(n), "end else"))
}

// embeddedSQL reads the statements in the current string.
func (p *parser) embeddedSQL() (s Stmt) {
	p.inside(func(inner *parser) {
		start := inner.at.Start
		s = inner.sequence(start, inner.statements(""))
	})
	return s
}

// dynamicSQL reads the text that a statement runs, and its INTO and USING clauses.
func (p *parser) dynamicSQL(start int32, kind string) Stmt {
	grouped := p.key == "(" && p.ahead(1).kind == tString && p.peek(2) == ")" && p.ahead(3).prec == precNone && p.accept("(")
	if !p.atConstantSQL() {
		args := []Expr{p.expr()}
		args = append(args, p.usingArguments()...)
		return &Opaque{Span: p.from(start), What: "dynamic SQL", Args: args, Runs: kind}
	}
	s := p.embeddedSQL()
	if grouped {
		p.expect(")")
	}
	args := p.usingArguments()
	w := p.wrapped(start, kind, s)
	w.Args = args
	return w
}

func (p *parser) usingArguments() (args []Expr) {
	for {
		switch {
		case p.accept("into"):
			p.accept("strict")
			for ok := true; ok; ok = p.accept(",") {
				p.assignedVariable()
			}
		case p.accept("using"):
			if p.key == "(" && (p.queryAt(0) || p.peek(p.pastGroup(0)) == "as" || p.ahead(p.pastGroup(0)).prec != precNone) {
				args = append(args, p.argument(false))
			} else {
				p.oneOrList(func() { args = append(args, p.argument(false)) })
			}
			for p.accept(",") {
				args = append(args, p.argument(false))
			}
		default:
			return args
		}
	}
}

func (p *parser) prepare() Stmt {
	if p.peek(1) == "transaction" && p.ahead(2).kind == tString {
		return p.harmless()
	}
	start := p.at.Start
	p.next()
	name := p.label()
	p.noise("<options>")
	p.element(nil, "as|from")
	if !p.has[logicalSymbols] {
		w := p.wrapped(start, "prepare", p.statement())
		w.Name = name
		return w
	}
	return withName(p.dynamicSQL(start, "prepare"), name)
}

// withName names the statement or cursor that dynamic SQL prepares.
func withName(s Stmt, name Ident) Stmt {
	switch s := s.(type) {
	case *Wrapped:
		s.Name = name
	case *Opaque:
		s.Name = name
	}
	return s
}

func (p *parser) execute() Stmt {
	start := p.at.Start
	p.next()
	switch {
	case p.has[optionalSemicolons]:
		return p.batchExecute(start)
	case p.key == "immediate" && p.peek(1) == "from", p.has[stages] && p.key != "immediate":
		p.skipHarmlessRest()
		return &Opaque{Span: p.from(start), What: "SQL that is stored elsewhere"}
	case p.key == "immediate" && !p.endsItem(1):
		p.next()
		return p.dynamicSQL(start, "execute")
	case p.inBlock && p.has[declareSections]:
		return p.dynamicSQL(start, "execute")
	}
	x := &Execute{Name: p.label()}
	if p.key == "(" {
		x.Args = p.fields()
	}
	x.Args = append(x.Args, p.usingArguments()...)
	x.Span = p.from(start)
	return x
}

// metadataProcedures are the system procedures, written by scripting tools, that read no rows.
const metadataProcedures = "sp_addextendedproperty sp_updateextendedproperty sp_dropextendedproperty sp_addrolemember sp_droprolemember " +
	"sp_fulltext_database sp_db_vardecimal_storage_format sp_refreshview sp_recompile sp_updatestats sp_help sp_helptext sp_columns sp_tables sp_spaceused " +
	"sp_refreshsqlmodule sp_helpindex sp_helpconstraint sp_helpdb sp_helptrigger sp_helpuser sp_helprotect sp_pkeys sp_fkeys sp_depends sp_databases " +
	"sp_who sp_who2 sp_lock sp_getapplock sp_releaseapplock sp_settriggerorder sp_tableoption sp_indexoption sp_autostats sp_createstats " +
	"sp_bindefault sp_unbindefault sp_bindrule sp_unbindrule sp_addtype sp_droptype sp_addmessage sp_dropmessage sp_sequence_get_range " +
	"sp_xml_preparedocument sp_xml_removedocument sp_estimate_data_compression_savings"

// atBatchProcedure spots a call without EXEC. Only the usual prefixes tell one from a mistyped keyword.
func (p *parser) atBatchProcedure() bool {
	return (isName(p.tok) && p.peek(1) == ".") ||
		strings.HasPrefix(p.key, "sp_") ||
		strings.HasPrefix(p.key, "usp_") ||
		strings.HasPrefix(p.key, "xp_")
}

// batchExecute reads EXEC of a string, of a procedure, or AS a user.
func (p *parser) batchExecute(start int32) Stmt {
	if p.key == "as" {
		return p.harmlessRest(start, "execute")
	}
	var s Stmt
	if p.key == "(" && p.peek(p.pastGroup(0)) == "at" {
		p.next()
		args := p.procedureArguments()
		p.expect(")")
		p.noise("at [data_source] <name>")
		return &Opaque{Span: p.from(start), What: "SQL that runs on another server", Args: args, Runs: "execute", Remote: true}
	}
	if p.accept("(") {
		s = p.dynamicSQL(start, "execute")
		p.expect(")")
		p.noise("as user|login = <string>")
	} else {
		if p.tok.kind == tVariable && p.peek(1) == "=" {
			p.advance(2)
		}
		s = p.systemProcedure(start, p.objectName())
	}
	p.phrases(nil, "with|, recompile", "with|, result sets none|undefined", "with|, result sets <options>")
	return s
}

func (p *parser) systemProcedure(start int32, name Name) Stmt {
	procedure := name.Last().Key
	if len(name) > 1 && !among(name[len(name)-2].Key, "sys dbo") {
		procedure = ""
	}
	if procedure == "sp_executesql" {
		if p.tok.kind == tVariable && p.peek(1) == "=" && strings.HasPrefix(p.low[p.tok.start:], "@st") {
			p.advance(2)
		}
		if p.atConstantSQL() {
			w := p.wrapped(start, "execute", p.embeddedSQL())
			p.accept(",")
			w.Args = p.procedureArguments()
			w.Span = p.from(start)
			return w
		}
	}
	if procedure == "sp_rename" && (p.phraseAt(0, "<string> , <string>") || p.atNamedRename()) {
		return p.systemRename(start)
	}
	args, names := p.namedProcedureArguments()
	if among(procedure, metadataProcedures) {
		p.constants(args)
		roles := constantNames(&Op{Op: OpList, Args: args})
		if procedure == "sp_addrolemember" && len(roles) == 2 {
			p.exposeMembership(p.from(start), roles[0].Key, roles[1].Key)
		}
		return &Harmless{Span: p.from(start), Kind: "execute"}
	}
	if procedure == "sp_executesql" && len(args) > 0 && names[0].Key == "" {
		return &Opaque{Span: p.from(start), What: "dynamic SQL", Args: args, Runs: "execute"}
	}
	for i, parameter := range names {
		if parameter.Key != "" {
			args[i] = &Named{Span: args[i].Pos(), Name: parameter, Value: args[i]}
		}
	}
	p.wrap()
	return &Opaque{Span: p.from(start), What: "a procedure call", Args: args, Procedure: name}
}

func (p *parser) procedureArguments() []Expr {
	args, _ := p.namedProcedureArguments()
	return args
}

// namedProcedureArguments also returns the parameter that each argument is given to, where it is named.
func (p *parser) namedProcedureArguments() (args []Expr, names []Ident) {
	for ok := !p.atEnd() && !p.atBatchStatement(); ok; ok = p.accept(",") {
		var parameter Ident
		if p.tok.kind == tVariable && p.peek(1) == "=" {
			parameter = p.variableName()
			p.next()
		}
		names = append(names, parameter)
		if isName(p.tok) { // a bare word is a string here
			args = append(args, p.tokenLiteral(Word))
		} else {
			args = append(args, p.expr())
		}
		p.acceptAny("output out")
	}
	return args, names
}

// atNamedRename spots "@objname = 'a', @newname = 'b'".
func (p *parser) atNamedRename() bool {
	return p.phraseAt(0, "<const> = <string> , <const> = <string>") &&
		strings.HasPrefix(p.low[p.tok.start:], "@objname") && strings.HasPrefix(p.low[p.ahead(4).start:], "@newname")
}

func (p *parser) systemRename(start int32) Stmt {
	p.phrase(nil, "<const> =")
	name := p.constantName()
	p.expect(",")
	p.phrase(nil, "<const> =")
	to := Name{p.stringLabel()}
	kind := ""
	if p.accept(",") {
		args := append(p.procedureArguments(), nil)
		if s, ok := args[0].(*Literal); ok {
			kind = strings.ToLower(s.Value)
		}
	}
	action := Alteration{Span: p.from(start), Kind: RenameTable, To: to}
	if kind == "index" || kind == "statistics" {
		return &Harmless{Span: action.Span, Kind: "execute"}
	}
	if kind == "database" {
		return &Relocate{Span: action.Span, Name: name, Database: true}
	}
	asColumn := Alteration{Span: action.Span, Kind: RenameColumn, Column: ColumnDef{Name: name.Last()}, To: to}
	column := (&Alter{Span: action.Span, Name: name[:len(name)-1], Actions: []Alteration{asColumn}})
	switch {
	case len(name) > 1 && kind == "column", len(name) > 2 && kind == "":
		return column
	case len(name) == 2 && kind == "" && name[0].Key != "dbo": // schema.table or table.column
		return &Block{
			Span: action.Span,
			Body: []Stmt{column, &Alter{Span: action.Span, Name: name, Actions: []Alteration{action}}},
		}
	}
	return &Alter{Span: action.Span, Name: name, Actions: []Alteration{action}}
}

func (p *parser) procedureCall() Stmt {
	start := p.at.Start
	p.next()
	name := p.objectName()
	called := name
	if p.noise("! <word>") { // a method of an instance
		called = nil
	}
	var args []Expr
	if p.key == "(" {
		args = p.call(start, name, nil).Args
	}
	p.usingArguments()
	return &Opaque{Span: p.from(start), What: "a procedure call", Args: args, Procedure: called}
}

// do reads an anonymous block, or DO with expressions.
func (p *parser) do() Stmt {
	start := p.at.Start
	p.next()
	if !p.has[stringBodies] {
		values := p.exprList()
		return &Block{Span: p.from(start), Values: values}
	}
	language := "plpgsql"
	if p.accept("language") {
		language = p.aliasName().Key
	} else if p.peek(1) == "language" {
		named := p.ahead(2)
		language = strings.Trim(p.low[named.start:named.end], `'"`)
	}
	if language != "plpgsql" {
		p.skipHarmlessRest()
		return &Opaque{Span: p.from(start), What: "a block in another language"}
	}
	body := p.stringBlock()
	p.noise("language plpgsql", "language <string>")
	return p.wrapped(start, "do", body)
}

// stringBlock reads the procedural block in the current string.
func (p *parser) stringBlock() (block *Block) {
	p.inside(func(inner *parser) {
		start := inner.at.Start
		inner.inBlock = true
		for inner.key == "#" { // #variable_conflict use_column
			inner.advance(3)
		}
		block = &Block{Body: inner.statements("")}
		block.Span = inner.from(start)
	})
	return block
}

// cursor reads a cursor's definition, from the words after its name.
func (p *parser) cursor(start int32, name Ident) Stmt {
	var parameters []Stmt
	for p.key != "for" && p.key != "is" && !p.endsDefinition() && p.key != "," {
		at := p.at
		if p.key == "(" {
			var declared Routine
			p.parameters(&declared)
			parameters = append(parameters, &Assign{Span: at, Names: declared.Params})
		} else {
			p.inert()
		}
	}
	if !p.acceptAny("for is") || (isName(p.tok) && p.endsItem(1)) {
		p.skipHarmlessRest()
		return &Assign{Span: p.from(start), Names: []Ident{name}}
	}
	q := p.query()
	p.script.setCursor(name.Key, q)
	w := p.wrapped(start, "declare", q)
	w.Name = name
	return p.sequence(start, append(parameters, w))
}

func (p *parser) fetch() Stmt {
	start := p.at.Start
	x := &Execute{}
	p.next()
	for p.key != "into" && !p.endsDefinition() {
		p.refuseOtherStatement()
		switch {
		case p.tok.kind == tVariable || isName(p.tok):
			x.Name = p.variableName() // the cursor's name comes last
		default:
			p.inert()
		}
	}
	p.usingArguments()
	x.Span = p.from(start)
	return x
}

func (p *parser) openCursor() Stmt {
	start := p.at.Start
	p.next()
	if among(p.key, "symmetric master") && p.peek(1) == "key" {
		return p.harmlessRest(start, "open")
	}
	if isName(p.ahead(1)) && p.peek(1) != "for" && p.has[optionalSemicolons] {
		p.accept("global")
	}
	name := p.variableName()
	if p.noise("[no] [scroll] for execute") {
		return withName(p.dynamicSQL(start, "open"), name)
	}
	if among(p.key, "for no scroll") {
		return p.cursor(start, name)
	}
	block := &Block{}
	if p.key == "(" && !p.queryAt(0) {
		block.Values = p.fields()
	}
	block.Values = append(block.Values, p.usingArguments()...)
	block.Span = p.from(start)
	return block
}
