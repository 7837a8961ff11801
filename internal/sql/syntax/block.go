package syntax

import "strings"

// statements reads statements up to one of the closing words, or to the end of the batch if there are none.
func (p *parser) statements(closers string) (list []Stmt) {
	for {
		for p.tok.kind == tSemicolon {
			p.next()
		}
		if among(p.key, closers) || (p.atEnd() && closers == "") {
			return list
		}
		if p.atEnd() {
			p.expected("END")
		}
		list = append(list, p.statement())
		if !among(p.key, closers) {
			p.endStatement()
		}
	}
}

// body reads statements inside a block.
func (p *parser) body(b *Block, closers string) {
	inBlock := p.inBlock
	p.inBlock = true
	b.Body = append(b.Body, p.statements(closers)...)
	p.inBlock = inBlock
}

// startArm marks the next statement as the first of a branch or a handler.
func (b *Block) startArm() { b.Arms = append(b.Arms, len(b.Body)) }

// labelled reads the statement after a label, by which a block can be left early.
func (p *parser) labelled() Stmt {
	s := p.statement()
	if b, ok := s.(*Block); ok {
		b.Flow = Loop
	}
	return s
}

// end reads END, the word that repeats the block's kind, and a label.
func (p *parser) end(kind string) {
	p.expect("end")
	if kind != "" {
		p.element(nil, kind)
	}
	if !p.has[optionalSemicolons] && isName(p.tok) && p.ahead(1).kind <= tSemicolon {
		p.next()
	}
}

// procedural reads a statement of a procedural language. It gives nil for anything else.
func (p *parser) procedural() Stmt {
	start := p.at.Start
	switch {
	case p.noise("<< <word> >>"),
		p.peek(1) == ":" && !p.has[declareSections] && (p.touches(1) || !p.touches(2)) && p.noise("<word> :"):
		if p.atEnd() || p.key == "end" {
			return &Block{Span: p.from(start)}
		}
		return p.labelled()
	case p.inBlock && p.has[declareSections] && p.atPlainAssignment():
		return p.plainAssignment(start)
	case p.key == "declare" && p.has[declareSections]:
		return p.declareSection()
	case p.key == "let":
		p.next()
		return p.declaration(start)
	case p.key == "open":
		return p.openCursor()
	case p.has[stages] && p.acceptPair("async", "("):
		s := p.statement()
		p.expect(")")
		return s
	case p.has[stages] && p.key == "await":
		return p.harmless()
	case p.key == "perform":
		p.key = "select"
		return p.query()
	case p.key == "return":
		return p.returnStatement()
	}
	b := &Block{}
	if !p.controlFlow(b) && !p.simpleStatement(b) {
		return nil
	}
	p.wrap()
	b.Span = p.from(start)
	return b
}

func (p *parser) controlFlow(b *Block) bool {
	switch p.key {
	case "begin":
		if (p.ahead(1).kind <= tSemicolon && !p.has[optionalSemicolons]) || among(p.peek(1), "transaction tran work distributed dialog conversation") || (p.peek(1) == "name" && p.peek(2) != ":=") {
			return false
		}
		p.begin(b)
	case "if":
		p.ifBlock(b)
	case "case":
		p.caseBlock(b)
	case "while":
		b.Flow = Loop
		p.next()
		b.Conds = append(b.Conds, p.expr())
		if p.has[optionalSemicolons] {
			b.Body = append(b.Body, p.statement())
		} else {
			p.loop(b)
		}
	case "loop":
		p.loop(b)
	case "repeat":
		b.Flow = Loop
		p.next()
		p.body(b, "until")
		b.Conds = append(b.Conds, p.clause("until"))
		p.end("repeat")
	case "for", "foreach":
		p.forBlock(b)
	default:
		return false
	}
	return true
}

func (p *parser) begin(b *Block) {
	p.next()
	if p.has[optionalSemicolons] && among(p.key, "try catch") {
		for _, part := range []string{"try", "catch"} {
			p.expect(part)
			b.Flow = Guarded
			b.startArm()
			p.body(b, "end")
			p.end(part)
			if part == "try" {
				p.expect("begin")
			}
		}
		return
	}
	p.noise("atomic with <options>", "[not] atomic")
	p.body(b, "end exception")
	if p.accept("exception") {
		b.Flow = Guarded
		b.Arms = []int{0}
		for p.accept("when") {
			b.startArm()
			for !p.accept("then") {
				p.inert()
			}
			p.body(b, "when end")
		}
	}
	p.end("")
}

func (p *parser) ifBlock(b *Block) {
	b.Flow = OptionalArm
	for p.has[optionalSemicolons] {
		b.Conds = append(b.Conds, p.clause("if"))
		b.startArm()
		b.Body = append(b.Body, p.statement())
		if p.tok.kind == tSemicolon {
			if !p.elseFollows() {
				return
			}
			p.next()
		}
		if !p.accept("else") {
			return
		}
		if p.key != "if" { // a chain of ELSE IF stays flat
			b.Flow = OneArm
			b.startArm()
			b.Body = append(b.Body, p.statement())
			return
		}
	}
	for p.acceptAny("if elsif elseif") {
		b.Conds = append(b.Conds, p.scriptValue())
		p.expect("then")
		b.startArm()
		p.body(b, "elsif elseif else end")
	}
	p.elseArm(b)
	p.end("if")
}

func (p *parser) elseArm(b *Block) {
	if p.accept("else") {
		b.Flow = OneArm
		b.startArm()
		p.body(b, "end")
	}
}

// elseFollows looks past the current semicolon.
func (p *parser) elseFollows() bool {
	if p.i+1 == len(p.toks) {
		p.fill()
	}
	return p.peek(1) == "else"
}

func (p *parser) caseBlock(b *Block) {
	b.Flow = OptionalArm
	p.next()
	if p.key != "when" {
		b.Conds = append(b.Conds, p.expr())
	}
	for p.accept("when") {
		b.Conds = append(b.Conds, p.exprList()...)
		p.expect("then")
		b.startArm()
		p.body(b, "when else end")
	}
	p.elseArm(b)
	p.end("[case]")
}

func (p *parser) loop(b *Block) {
	b.Flow = Loop
	p.element(nil, "loop|do")
	p.body(b, "end")
	p.end("loop|while|for")
}

func (p *parser) forBlock(b *Block) {
	start := p.at.Start
	p.next()
	inBlock := p.inBlock
	p.inBlock = true
	var names []Ident
	for ok := !p.queryAt(0); ok; ok = p.accept(",") {
		names = append(names, p.ident())
	}
	if names != nil {
		p.noise("slice <const>")
		p.element(nil, "in|as")
		b.Row = names[0]
	}
	cursor := p.script.cursors[p.key]
	switch {
	case p.queryAt(0) && p.peek(p.pastGroup(0)) != ".", among(p.key, "insert update delete merge"):
		b.Rows = p.query()
	case p.key == "explain" && (p.peek(1) == "(" || p.queryAt(1) || among(p.peek(1), "analyze verbose")):
		b.Rows = p.rowsOf(p.explain())
	case cursor != nil:
		p.next()
		if p.key == "(" {
			b.Values = p.fields()
		}
		b.Rows = cursor
	case p.accept("execute"):
		b.Rows = p.rowsOf(p.dynamicSQL(start, "execute"))
	default:
		p.acceptAny("reverse array")
		first := p.expr()
		p.phrases(&b.Conds, ". . <expr>", "to|by <expr>")
		b.Body = []Stmt{&Assign{Span: p.from(start), Names: names, Value: first}}
		b.Row = Ident{}
	}
	if len(names) > 1 && b.Rows != nil {
		b.Body = []Stmt{&Assign{Span: p.from(start), Names: names, Value: &Subquery{Span: b.Rows.Span, Query: b.Rows}}}
		b.Row = Ident{}
		b.Rows = nil
	}
	p.inBlock = inBlock
	p.loop(b)
}

// simpleStatement reads a statement that only evaluates expressions.
func (p *parser) simpleStatement(b *Block) bool {
	switch p.key {
	case "null", "break", "continue", "exit", "leave", "iterate":
		p.next()
		if isName(p.tok) && !p.has[optionalSemicolons] {
			p.next()
		}
		p.phrase(&b.Conds, "when <expr>")
	case "print", "throw", "raiserror":
		p.next()
		if !p.atEnd() && (!p.atBatchStatement() || p.key == "(") {
			b.Values = p.exprList()
		}
		ok := p.noise("with log|nowait|seterror")
		for ok {
			ok = p.noise(", log|nowait|seterror")
		}
	case "assert":
		p.next()
		b.Conds = append(b.Conds, p.expr())
		p.phrase(&b.Values, ",|as <expr>")
	case "raise", "signal", "resignal":
		p.next()
		p.acceptAny("debug log info notice warning exception")
		if !p.noise("sqlstate [value] <string>") && isName(p.tok) && p.key != "set" {
			p.next()
		}
		p.phrases(&b.Values, "using|set|, <word> =|:= <expr>", ", <expr>")
		if p.tok.kind == tString {
			b.Values = append(b.Values, p.expr())
			p.phrases(&b.Values, "using|, <word> =|:= <expr>", ", <expr>")
		}
	case "get":
		if !p.noise("get [current|stacked] diagnostics") {
			return false
		}
		p.skipHarmlessRest()
	default:
		if !p.has[stages] || !p.inBlock || !strings.HasPrefix(p.key, "system$") || p.peek(1) != "(" {
			return false
		}
		b.Values = append(b.Values, p.expr()) // SYSTEM$LOG_INFO(...) needs no CALL
	}
	return true
}

func (p *parser) returnStatement() Stmt {
	start := p.at.Start
	p.next()
	b := &Block{Returns: true}
	if p.has[declareSections] && !p.endsItem(1) {
		if p.acceptPair("query", "execute") {
			return p.dynamicSQL(start, "return")
		}
		p.accept("query")
	}
	switch {
	case p.has[declareSections] && p.accept("next") && p.atEnd(), p.atEnd():
	case p.queryAt(0) && p.key != "(":
		b.Body = []Stmt{p.query()}
	case p.has[optionalSemicolons] && p.key != "(" && p.atBatchStatement():
	case p.acceptPair("table", "("):
		b.Values = p.exprList()
		p.expect(")")
	default:
		b.Values = []Expr{p.scriptValue()}
	}
	b.Span = p.from(start)
	return b
}

func (p *parser) atPlainAssignment() bool {
	n := 1
	for p.peek(n) == "." {
		n += 2
	}
	return (isName(p.tok) || p.tok.kind == tParameter) &&
		(p.peek(n) == ":=" || p.peek(n) == "=" || (p.peek(n) == "[" && p.touches(n)))
}

func (p *parser) plainAssignment(start int32) Stmt {
	a := &Assign{}
	if p.tok.kind == tParameter {
		p.unsupported("assigning to a parameter by its number")
	}
	whole := p.peek(1) != "." && p.peek(1) != "["
	var indexes []Expr
	name := p.assignedColumn(&indexes)
	a.Names = name[:1]
	p.element(nil, ":=|=")
	if s := p.resultSet(start, name[0]); s != nil {
		return s
	}
	a.Value = p.scriptValue()
	if !whole {
		a.Value = p.opOf(start, OpOther, append(indexes, a.Value))
	}
	a.Span = p.from(start)
	return a
}

// resultSet reads a variable's value that is a statement in parentheses.
func (p *parser) resultSet(start int32, name Ident) Stmt {
	if p.has[stages] && p.peek(1) == "(" {
		p.accept("async")
	}
	if p.key != "(" || !p.has[stages] || !among(p.peek(1), "execute call show insert update delete merge") {
		return nil
	}
	p.next()
	s := p.statement()
	p.expect(")")
	return &Block{Span: p.from(start), Body: []Stmt{&Assign{Span: name.Span, Names: []Ident{name}}, s}}
}

// declareSection reads DECLARE, its declarations and the block that they belong to.
func (p *parser) declareSection() Stmt {
	start := p.at.Start
	b := &Block{}
	inBlock := p.inBlock
	p.inBlock = true
	for p.key != "begin" {
		if p.accept("declare") {
			continue
		}
		b.Body = append(b.Body, p.declaration(p.at.Start))
		if p.tok.kind != tSemicolon {
			p.expected(`";"`)
		}
		p.next()
	}
	p.begin(b)
	p.inBlock = inBlock
	b.Span = p.from(start)
	return b
}

// declaration reads variables, a cursor, a condition or a handler.
func (p *parser) declaration(start int32) Stmt {
	if p.noise("continue|exit|undo handler for") {
		for ok := true; ok; ok = p.accept(",") {
			if !p.noise("sqlstate [value] <string>", "not found") {
				p.inert()
			}
		}
		handler := p.statement()
		p.wrap()
		return &Block{Span: p.from(start), Body: []Stmt{handler}, Flow: Handler}
	}
	p.acceptPair("or", "replace")
	if isName(p.ahead(1)) && p.has[formatTables] {
		p.acceptAny("variable var")
	}
	var list []Stmt
	for ok := true; ok; ok = p.accept(",") {
		list = append(list, p.declared(start))
		start = p.at.Start
	}
	return p.sequence(list[0].Pos().Start, list)
}

func (p *parser) declared(start int32) Stmt {
	first := p.tok
	a := &Assign{Names: []Ident{p.assignedVariable()}, Scope: NewVariable}
	for p.accept(",") {
		a.Names = append(a.Names, p.variableName())
	}
	p.accept("as")
	switch {
	case among(p.key, "cursor scroll no binary insensitive asensitive") && (p.key != "binary" || (!p.endsItem(1) && p.ahead(1).kind == tWord && p.peek(1) != "default")):
		return p.cursor(start, a.Names[0])
	case p.key == "table" && first.kind == tVariable:
		p.next()
		x := &Create{Name: Name{tableVariable(a.Names[0])}, Temporary: true}
		p.columnList(x)
		x.Span = p.from(start)
		return x
	case p.noise("alias for"):
		a.Value = p.expr()
	case among(p.key, "condition exception"):
		p.skipHarmlessRest()
	case !among(p.key, "default := =") && !p.atEnd():
		a.Declares = first.kind != tVariable
		p.accept("constant")
		a.Type = p.dataType()
		p.phrases(nil, "collate <name>", "collate <string>", "[not] null")
	}
	if p.acceptAny("default := =") {
		if s := p.resultSet(start, a.Names[0]); s != nil {
			return s
		}
		a.Value = p.scriptValue()
	}
	a.Span = p.from(start)
	return a
}

// scriptValue reads an expression of PL/pgSQL, which may be a SELECT without that word.
func (p *parser) scriptValue() Expr {
	start := p.at.Start
	x := p.expr()
	if p.key != "from" || !p.has[declareSections] {
		return x
	}
	s := &Select{Items: []SelectItem{{Span: p.from(start), Expr: x}}}
	q := &Query{Body: s}
	p.selectRest(s)
	s.Span = p.from(start)
	p.queryClauses(q)
	q.Span = p.from(start)
	p.wrap()
	return &Subquery{Span: q.Span, Query: q}
}
