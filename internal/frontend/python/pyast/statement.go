package pyast

import "strings"

// statement parses a line, with any blocks under it. It stops at the last line break.
func (p *parser) statement() []Stmt {
	indent := p.indent
	var decorators []Expr
	for p.accept("@") {
		decorators = append(decorators, p.namedExpression())
		p.endLine()
		p.next()
	}
	p.accept("async")
	switch p.tok.text {
	case "def":
		return []Stmt{p.functionStatement(indent, decorators)}
	case "class":
		return []Stmt{p.classStatement(indent)}
	case "if":
		p.next()
		return []Stmt{p.ifStatement(indent)}
	case "for", "while":
		return []Stmt{p.loop(indent)}
	case "with":
		return []Stmt{p.withStatement(indent)}
	case "try":
		return []Stmt{p.tryStatement(indent)}
	case "match":
		if match := p.matchStatement(indent); match != nil {
			return []Stmt{match}
		}
	}
	return p.simpleStatements()
}

func (p *parser) endLine() {
	if p.tok.kind != tokNewline {
		p.fail(p.tok.Span, "expected the end of the line")
	}
}

func (p *parser) ifStatement(indent int) *If {
	first := &If{}
	for s := first; ; {
		s.Test = p.namedExpression()
		s.Then = p.block(indent)
		if !p.acceptClause(indent, "elif") {
			s.Else = p.clause(indent, "else")
			return first
		}
		other := &If{}
		s.Else = []Stmt{other}
		s = other
	}
}

// clause parses a block that has only a keyword before it, if it is there.
func (p *parser) clause(indent int, keyword string) []Stmt {
	if !p.acceptClause(indent, keyword) {
		return nil
	}
	return p.block(indent)
}

func (p *parser) loop(indent int) *For {
	s := &For{}
	if p.accept("for") {
		s.Target = p.targets()
		p.expect("in")
		s.Over = p.expressionList()
	} else {
		p.next()
		s.Over = p.namedExpression()
	}
	s.Body = p.block(indent)
	s.Else = p.clause(indent, "else")
	return s
}

func (p *parser) withStatement(indent int) *With {
	p.next()
	s := &With{}
	inParentheses := p.is("(") && p.succeeds(func() {
		p.next()
		s.Items = p.withItems()
		p.expect(")")
		if !p.is(":") {
			p.fail(p.tok.Span, "the parentheses are an expression's")
		}
	})
	if !inParentheses {
		s.Items = p.withItems()
	}
	s.Body = p.block(indent)
	return s
}

func (p *parser) withItems() []WithItem {
	var items []WithItem
	for more := true; more && !p.is(")"); more = p.accept(",") {
		item := WithItem{Value: p.namedExpression()}
		if p.accept("as") {
			item.Target = p.primary()
		}
		items = append(items, item)
	}
	return items
}

func (p *parser) tryStatement(indent int) *Try {
	p.next()
	s := &Try{Body: p.block(indent)}
	for p.acceptClause(indent, "except") {
		p.skipToColon()
		s.Handlers = append(s.Handlers, p.block(indent))
	}
	s.Else = p.clause(indent, "else")
	s.Finally = p.clause(indent, "finally")
	return s
}

// skipToColon passes over the head of a block, and returns the names in it that no dot or bracket touches.
func (p *parser) skipToColon() []string {
	var names []string
	for ; p.tok.kind > tokNewline && (!p.is(":") || p.brackets > 0); p.next() {
		if p.tok.kind == tokName && p.src[p.tok.Start-1] != '.' && strings.IndexByte(".(", p.byteAt(p.tok.End)) < 0 {
			names = append(names, p.tok.text)
		}
	}
	return names
}

// matchStatement returns nil where match is only a name.
func (p *parser) matchStatement(indent int) *Match {
	s := &Match{}
	isMatch := p.succeeds(func() {
		p.next()
		s.Subject = p.expressionList()
		p.expect(":")
		p.endLine()
	})
	if !isMatch {
		return nil
	}
	for {
		inner, more := p.atLine()
		if !more || inner <= indent || !p.acceptClause(inner, "case") {
			return s
		}
		s.Captured = append(s.Captured, p.skipToColon()...)
		s.Cases = append(s.Cases, p.block(inner))
	}
}

func (p *parser) skipTypeParameters() {
	if p.is("[") {
		for p.brackets > 0 && p.tok.kind != tokEOF {
			p.next()
		}
		p.next()
	}
}

func (p *parser) functionStatement(indent int, decorators []Expr) *Function {
	p.next()
	f := &Function{Span: p.tok.Span, Decorators: decorators}
	f.Name = p.name()
	p.skipTypeParameters()
	p.expect("(")
	f.Params = p.parameters(")")
	p.expect(")")
	if p.accept("->") {
		p.expression()
	}
	outer := p.function
	p.function = f
	first := len(p.module.Calls)
	f.Body = p.block(indent)
	p.function = outer
	f.Span.End = p.previousEnd
	f.Calls = p.module.Calls[first:]
	if p.class != nil {
		f.Class = p.class.Name
	}
	p.module.Functions = append(p.module.Functions, f)
	return f
}

// parameters parses those of a def, up to ")", or those of a lambda, up to ":".
func (p *parser) parameters(closer string) []Param {
	var params []Param
	keywordOnly := false
	for more := true; more && !p.is(closer); more = p.accept(",") {
		param := Param{KeywordOnly: keywordOnly}
		if p.is("*") || p.is("**") || p.is("/") {
			param.Stars = p.tok.text
			keywordOnly = param.Stars != "/"
			p.next()
			if p.tok.kind != tokName {
				continue
			}
		}
		param.Name = p.name()
		if closer == ")" && p.accept(":") {
			param.Type = p.starredExpression()
		}
		if p.accept("=") {
			param.Default = p.expression()
		}
		params = append(params, param)
	}
	return params
}

func (p *parser) classStatement(indent int) *Class {
	p.next()
	c := &Class{Name: p.name()}
	p.skipTypeParameters()
	if p.accept("(") {
		c.Bases = p.arguments()
	}
	for _, base := range c.Bases {
		p.module.Aliases = append(p.module.Aliases, Alias{LastName(base.Value), c.Name})
	}
	outer := p.class
	p.class = c
	c.Body = p.block(indent)
	p.class = outer
	return c
}

func (p *parser) simpleStatements() []Stmt {
	var all []Stmt
	for more := true; more && p.tok.kind != tokNewline; more = p.accept(";") {
		all = append(all, p.simpleStatement()...)
	}
	p.endLine()
	return all
}

func (p *parser) simpleStatement() []Stmt {
	switch keyword := p.tok.text; keyword {
	case "pass":
		p.next()
		return nil
	case "return", "raise", "break", "continue":
		p.next()
		jump := &Jump{Keyword: keyword}
		if p.startsExpression() {
			jump.Value = p.expressionList()
		}
		if p.accept("from") {
			p.expression()
		}
		return []Stmt{jump}
	case "assert", "del":
		p.next()
		return []Stmt{&Eval{Value: p.expressionList(), IsAssert: keyword == "assert"}}
	case "global", "nonlocal":
		p.next()
		for more := true; more; more = p.accept(",") {
			p.module.Rebound = append(p.module.Rebound, p.name())
		}
		return nil
	case "import", "from":
		return p.imports()
	case "type", "print": // an alias of a type, or Python 2's statement
		if source := p.src[p.tok.End:]; len(source) > 1 && source[0] == ' ' && strings.IndexByte("=(.,:+[ ", source[1]) < 0 {
			p.next()
			p.accept(">>")
		}
	}
	return []Stmt{p.assignment()}
}

func (p *parser) assignment() Stmt {
	s := &Assign{Value: p.expressionList()}
	switch op := p.tok.text; {
	case p.accept(":"):
		p.expression()
		s.Targets = []Expr{s.Value}
		s.Value = nil
		if p.accept("=") {
			s.Value = p.expressionList()
		}
	case p.tok.kind == tokOperator && len(op) > 1 && strings.HasSuffix(op, "="):
		p.next()
		s.Op = strings.TrimSuffix(op, "=")
		s.Targets = []Expr{s.Value}
		s.Value = p.expressionList()
	case !p.is("="):
		return &Eval{Value: s.Value}
	}
	for p.accept("=") {
		s.Targets = append(s.Targets, s.Value)
		s.Value = p.expressionList()
	}
	p.noteReassigned(s.Targets)
	p.noteAlias(s)
	return s
}

func (p *parser) noteAlias(s *Assign) {
	named := s.Value
	if call, ok := named.(*Call); ok {
		if LastName(call) != "partial" || len(call.Args) == 0 {
			return
		}
		named = call.Args[0].Value
	}
	// A local variable is called only by its own function.
	if _, isLocal := s.Targets[0].(*Name); isLocal && p.function != nil {
		if _, isMethod := named.(*Attribute); isMethod || named != s.Value {
			p.module.Calls = append(p.module.Calls, LastName(named))
		}
		return
	}
	if name := LastName(named); name != "" {
		p.module.Aliases = append(p.module.Aliases, Alias{name, LastName(s.Targets[0])})
	}
}

func (p *parser) noteReassigned(targets []Expr) {
	if p.class == nil || p.function == nil || p.function.Name == "__init__" {
		return
	}
	for _, target := range targets {
		switch target := target.(type) {
		case *Attribute:
			p.class.Reassigned = append(p.class.Reassigned, target.Name)
		case *List:
			p.noteReassigned(target.Items)
		}
	}
}

func (p *parser) imports() []Stmt {
	var from Import
	if p.accept("from") {
		for ; p.is(".") || p.is("..."); p.next() {
			from.Level += len(p.tok.text)
		}
		if !p.is("import") {
			from.From = p.dottedName()
		}
	}
	p.expect("import")
	if p.accept("*") {
		from.Name = "*"
		p.module.Imports = append(p.module.Imports, &from)
		return []Stmt{&from}
	}
	var all []Stmt
	inParentheses := p.accept("(")
	for more := true; more && !p.is(")"); more = p.accept(",") {
		one := from
		one.Name = p.dottedName()
		if p.accept("as") {
			one.As = p.name()
			p.module.Aliases = append(p.module.Aliases, Alias{one.Name, one.As})
		}
		all = append(all, &one)
		p.module.Imports = append(p.module.Imports, &one)
	}
	if inParentheses {
		p.expect(")")
	}
	return all
}

func (p *parser) dottedName() string {
	name := p.name()
	for p.accept(".") {
		name += "." + p.name()
	}
	return name
}
