package syntax

// parameters reads a parameter list into r.
func (p *parser) parameters(r *Routine) {
	if p.peek(1) == "select" {
		p.expected("a list of parameters")
	}
	p.expect("(")
	for ok := p.key != ")"; ok; ok = p.accept(",") {
		p.parameter(r)
	}
	p.expect(")")
}

func (p *parser) parameter(r *Routine) {
	start := p.at.Start
	argument := Argument{In: true}
	p.parameterMode(&argument)
	if p.tok.kind == tWord || p.tok.kind == tQuoted || p.tok.kind == tVariable {
		sigil := p.tok.kind == tVariable && p.has[outputClause]
		name := p.variableName()
		r.Params = append(r.Params, name)
		argument.Name = name
		p.parameterMode(&argument)
		if sigil {
			r.Tables = append(r.Tables, tableVariable(name))
		} else if p.phraseAt(0, "[any] table") {
			r.Tables = append(r.Tables, name)
		}
	}
	if p.has[optionalSemicolons] {
		p.accept("as")
	}
	if p.has[angleTypes] && isName(p.tok) {
		p.dataType()
	}
	argument.Span = p.from(start)
	for !p.endsElement() && (!p.has[optionalSemicolons] || !among(p.key, "as with for")) {
		argument.Out = argument.Out || (p.has[outputClause] && among(p.key, "out output"))
		if argument.Default.Start == 0 && among(p.key, "default = :=") {
			argument.Default = p.at
		}
		if p.has[formatTables] && p.peek(1) == "<" {
			p.dataType()
		} else {
			p.skipHarmless()
		}
		if argument.Default.Start == 0 {
			argument.Span = p.from(start)
		} else {
			argument.Default = p.from(argument.Default.Start)
		}
	}
	r.Arguments = append(r.Arguments, argument)
}

// parameterMode reads IN, OUT, INOUT or VARIADIC, which may stand before or after the name.
func (p *parser) parameterMode(argument *Argument) {
	mode := p.key
	if p.endsItem(1) || !p.acceptAny("in out inout variadic") {
		return
	}
	if mode == "in" && !p.endsItem(1) && p.accept("out") {
		mode = "inout"
	}
	argument.Out = among(mode, "out inout")
	argument.In = !argument.Out || mode == "inout"
	argument.Variadic = mode == "variadic"
}

// tableVariable gives a variable the name that it has as a table.
func tableVariable(name Ident) Ident {
	name.Name = "@" + name.Name
	name.Key = "@" + name.Key
	return name
}

// externalFunctions reads USING EXTERNAL FUNCTION, and the query that may call those functions.
func (p *parser) externalFunctions() Stmt {
	for !p.queryAt(0) {
		start := p.at.Start
		if p.noise("[external] function") {
			p.also(p.borrowedName(start, p.objectName()))
		} else {
			p.skipHarmless()
		}
	}
	return p.query()
}

// borrowedName makes the statement that gives a function's name to something that is defined elsewhere.
func (p *parser) borrowedName(start int32, name Name) *Routine {
	r := &Routine{Span: p.from(start), Name: name, Borrowed: true, Body: &Block{Span: p.from(start)}}
	r.Kind = Function
	return r
}

// A header is what is known of a routine before its body is read.
type header struct {
	procedure bool
	temporary bool
	remote    bool // the string is an address
	language  string
	text      int // the index of the string that holds the body, or 0
}

// routine reads a function, procedure or macro, from its keyword.
func (p *parser) routine(start int32, temporary bool) Stmt {
	h := header{procedure: p.key == "procedure" || p.key == "proc", temporary: temporary}
	p.next()
	p.noise("if not exists")
	return p.routineRest(start, p.objectName(), h)
}

// anonymousProcedure reads WITH name AS PROCEDURE ... CALL name(...).
func (p *parser) anonymousProcedure() Stmt {
	start := p.at.Start
	p.next()
	name := p.ident()
	p.advance(2)
	b := &Block{Body: []Stmt{p.routineRest(start, Name{name}, header{procedure: true, temporary: true})}}
	var with *With
	if p.accept(",") {
		with = p.ctes(&With{})
	}
	if p.key != "call" {
		p.expected("CALL")
	}
	if p.peek(1) == name.Key && p.peek(2) == "(" {
		p.advance(2)
		b.Values = p.fields()
		p.usingArguments()
	} else {
		b.Body = append(b.Body, p.procedureCall())
	}
	b.Span = p.from(start)
	if with != nil { // only the arguments can read the CTEs
		b.Body = append(b.Body, &Query{Span: b.Span, With: with, Body: &Values{Span: b.Span, Rows: [][]Expr{b.Values}}})
		b.Values = nil
		p.wrap()
	}
	return b
}

// routineRest reads a routine after its name.
func (p *parser) routineRest(start int32, name Name, h header) Stmt {
	r := &Routine{Name: name}
	r.Temporary = h.temporary || isTemporary(name)
	r.Kind = Function
	if h.procedure {
		r.Kind = Procedure
	}
	if p.key == "(" {
		p.parameters(r)
	}
	for p.tok.kind == tVariable {
		p.parameter(r)
		p.accept(",")
	}
	// A routine in a WITH clause is followed by the statement that uses it.
	for r.Body == nil && !p.atEnd() && (h.text != p.i-1 || !p.has[sandboxedFunctions] || !among(p.key, "call select with ,")) {
		r.Body = p.routineClause(r, &h)
	}
	if r.Body == nil {
		r.Body = p.storedBody(r, h, p.from(start))
	} else if _, ok := r.Body.(*Block); !ok {
		r.Body = &Block{Span: r.Body.Pos(), Body: []Stmt{r.Body}}
	}
	r.Span = p.from(start)
	return r
}

// routineClause reads one clause of a routine's header, or else gives its body.
func (p *parser) routineClause(r *Routine, h *header) Stmt {
	switch {
	case p.accept("language"):
		h.language = p.aliasName().Key
	case p.noise("returns null on null input", "execute|exec as <word> [caller]", "execute|exec as <string>", "sql security <word>", "comment [=] <string>"):
	case p.noise("api_integration|service ="):
		h.remote = true
	case p.accept("returns"):
		p.returns(r)
	case p.noise("set search_path to|="):
		for ok := true; ok && (isName(p.tok) || p.tok.kind == tString); ok = p.accept(",") {
			r.SearchPath = append(r.SearchPath, p.aliasName())
		}
	case p.key == "as" && p.ahead(1).kind == tString && !p.has[prefixAliases]:
		h.text = p.i + 1
		p.advance(2)
	case p.accept("as"):
		return p.inlineBody(r, h)
	case p.key == "begin" || p.key == "return" || (p.queryAt(0) && p.key == "select"):
		return p.blockStatement()
	case p.has[delimiterCommand]:
		if !p.noise("[not] deterministic", "contains|no sql", "reads|modifies sql data", "collate <word>", "soname <string>") {
			return p.blockStatement()
		}
	default:
		p.skipHarmless()
	}
	return nil
}

func (p *parser) returns(r *Routine) {
	if p.tok.kind == tVariable {
		r.ResultTable = tableVariable(p.variableName())
		r.Tables = append(r.Tables, r.ResultTable)
	}
	if p.key != "table" || p.peek(1) != "(" {
		r.ResultType = p.dataType()
		return
	}
	p.next()
	if !p.has[declareSections] {
		r.Results = p.resultNames()
		return
	}
	var columns Routine
	p.parameters(&columns)
	r.Results = columns.Params
	r.Params = append(r.Params, columns.Params...) // the body may assign to them
}

// resultNames reads a list of column definitions, and keeps their names.
func (p *parser) resultNames() (names []Ident) {
	open := p.i
	p.options()
	end := p.i
	prevEnd := p.prevEnd
	p.seek(open)
	for depth := 0; p.i < end; p.next() {
		startsElement := depth == 1 && among(p.peek(-1), "( ,")
		if startsElement && isName(p.tok) && !among(p.key, "primary unique constraint check index") {
			names = append(names, p.label())
		}
		switch p.key {
		case "(", "<":
			depth++
		case ")", ">":
			depth--
		case ">>":
			depth -= 2
		}
	}
	p.seek(end)
	p.prevEnd = prevEnd
	return names
}

func (p *parser) blockStatement() Stmt {
	inBlock := p.inBlock
	p.inBlock = true
	s := p.statement()
	p.inBlock = inBlock
	return s
}

// inlineBody reads what follows AS, when it is not a string.
func (p *parser) inlineBody(r *Routine, h *header) Stmt {
	start := p.at.Start
	b := &Block{}
	switch {
	case p.key == "external" && p.has[optionalSemicolons]:
		b.Body = []Stmt{p.opaque("a routine in another language")}
	case p.has[optionalSemicolons]:
		p.body(b, "")
	case h.procedure || p.key == "begin" || p.key == "declare":
		return p.blockStatement()
	default:
		for ok := true; ok; ok = p.accept(",") { // a macro may have overloads
			if len(b.Body)+len(b.Values) > 0 {
				r.Overloaded = true
				p.parameters(r)
				p.expect("as")
			}
			if p.accept("table") || (p.queryAt(0) && p.key != "(") {
				b.Body = append(b.Body, p.query())
			} else {
				b.Values = append(b.Values, p.expr())
			}
		}
		p.noise("options <options>")
		b.Returns = true
	}
	b.Span = p.from(start)
	return b
}

// storedBody reads a body that is a string, once its language is known.
func (p *parser) storedBody(r *Routine, h header, at Span) Stmt {
	if h.text == 0 || h.remote || !p.has[stringBodies] || (h.language != "" && h.language != "sql" && h.language != "plpgsql") {
		if !h.procedure && p.has[sandboxedFunctions] {
			r.Sandboxed = true
			return &Block{Span: at}
		}
		return &Opaque{Span: at, What: "a routine in another language"}
	}
	end := p.i
	prevEnd := p.prevEnd
	p.seek(h.text)
	block := &Block{Span: p.at}
	if h.language == "plpgsql" || (h.procedure && p.has[scriptBlocks]) {
		block = p.stringBlock()
	} else {
		p.inside(func(inner *parser) {
			if p.has[scriptBlocks] && !inner.atEnd() && !among(inner.key, "select with begin declare") {
				block.Values = []Expr{inner.expr()}
				block.Returns = true
				inner.endStatement()
			}
			block.Body = inner.statements("")
		})
	}
	p.seek(end)
	p.prevEnd = prevEnd
	return block
}

// trigger reads a trigger, from its keyword.
func (p *parser) trigger(start int32) Stmt {
	p.next()
	p.noise("if not exists")
	r := &Routine{Name: p.objectName()}
	for !p.accept("on") {
		p.inertOption()
	}
	if !p.noise("database", "all server") {
		r.On = p.objectName()
	}
	b := &Block{}
	switch {
	case p.has[optionalSemicolons]:
		for !p.accept("as") {
			if !p.noise("execute|exec as", "for|after|of|, insert|update|delete") {
				p.inert()
			}
		}
		b.Body = []Stmt{p.inlineBody(r, &header{})}
	case p.has[delimiterCommand]:
		p.phrases(nil, "for each row", "follows|precedes <word>")
		b.Body = []Stmt{p.blockStatement()}
	default:
		for !p.atEnd() && !among(p.key, "insert update delete merge") {
			switch {
			case p.noise("execute function|procedure"):
				r.Runs = p.objectName()
				p.triggerArguments()
			case p.noise("old|new table [as]"):
				r.Changed = append(r.Changed, p.label())
			default:
				p.skipHarmless()
			}
		}
		if !p.atEnd() {
			b.Body = []Stmt{p.statement()}
		}
	}
	r.Span = p.from(start)
	r.Body = b
	b.Span = r.Span
	return r
}

// triggerArguments reads what a trigger passes to its function: words and strings, which that may run as SQL.
func (p *parser) triggerArguments() {
	from := p.i
	p.skipHarmlessRest()
	p.heading = ""
	for _, t := range p.toks[from:p.i] {
		if t.kind == tString {
			p.noteString(t)
		}
	}
}

// rule reads CREATE RULE as a trigger, since its statements see NEW and OLD.
func (p *parser) rule(start int32) Stmt {
	p.next()
	r := &Routine{Name: p.objectName()}
	if !p.noise("as on select|insert|update|delete to") {
		return p.harmlessRest(start, "create")
	}
	r.On = p.objectName()
	b := &Block{}
	p.phrase(&b.Conds, "where <expr>")
	p.element(nil, "do")
	p.acceptAny("also instead")
	switch {
	case p.accept("nothing"):
	case p.accept("("):
		b.Body = p.statements(")")
		p.next()
	default:
		b.Body = []Stmt{p.statement()}
	}
	r.Span = p.from(start)
	r.Body = b
	b.Span = r.Span
	return r
}
