package pyast

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// isKeyword reports whether a word can never start an operand.
func isKeyword(word string) bool {
	switch word {
	case "and", "as", "assert", "async", "break", "class", "continue", "def", "del", "elif", "else", "except", "finally",
		"for", "from", "global", "if", "import", "in", "is", "nonlocal", "or", "pass", "raise", "return", "try", "while", "with":
		return true
	}
	return false
}

func (p *parser) startsExpression() bool {
	switch p.tok.kind {
	case tokName:
		return !isKeyword(p.tok.text)
	case tokOperator:
		return p.is("...") || len(p.tok.text) == 1 && strings.ContainsAny(p.tok.text, "([{-+~*")
	}
	return p.tok.kind > tokNewline
}

// list parses one item or, if there is a comma, a tuple of them.
func (p *parser) list(item func() Expr) Expr {
	start := p.tok.Start
	first := item()
	if !p.is(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && (p.startsExpression() || p.is(":") && p.brackets > 0) {
		items = append(items, item())
	}
	return &List{Node: p.from(start), Items: items, IsTuple: true}
}

func (p *parser) expressionList() Expr { return p.list(p.starredExpression) }

// targets parses what stands between "for" and "in".
func (p *parser) targets() Expr {
	return p.list(func() Expr {
		if p.is("*") {
			return p.unary(p.primary)
		}
		return p.primary()
	})
}

// unary parses the present token as an operator on what follows.
func (p *parser) unary(operand func() Expr) Expr {
	p.nest()
	x := &Unary{Op: p.tok.text}
	start := p.tok.Start
	p.next()
	if x.Op == "yield" && p.accept("from") {
		x.Op = "yield from"
	}
	if x.Op != "yield" || p.startsExpression() {
		x.X = operand()
	}
	x.Node = p.from(start)
	p.depth--
	return x
}

func (p *parser) starredExpression() Expr {
	switch {
	case p.is("*"):
		return p.unary(p.expression)
	case p.is("yield"):
		return p.unary(p.expressionList)
	}
	return p.namedExpression()
}

func (p *parser) namedExpression() Expr {
	x := p.expression()
	name, isName := x.(*Name)
	if !isName || !p.accept(":=") {
		return x
	}
	value := p.expression()
	return &Walrus{Node: p.from(name.Start), Name: name.ID, Value: value}
}

func (p *parser) expression() Expr {
	p.nest()
	defer func() { p.depth-- }()
	start := p.tok.Start
	if p.accept("lambda") {
		f := &Function{Name: "lambda", Params: p.parameters(":")}
		p.expect(":")
		f.Body = []Stmt{&Jump{Keyword: "return", Value: p.expression()}}
		return &Lambda{Node: p.from(start), Func: f}
	}
	x := p.binary(precOr)
	if !p.accept("if") {
		return x
	}
	c := &Conditional{Then: x, Test: p.binary(precOr)}
	p.expect("else")
	c.Else = p.expression()
	c.Node = p.from(start)
	return c
}

const (
	precOr = iota + 1
	precAnd
	precNot
	precCompare
	precBits
	precAdd
	precMultiply
	precSign
)

func precedence(op string) int {
	switch op {
	case "or":
		return precOr
	case "and":
		return precAnd
	case "==", "!=", "<", ">", "<=", ">=", "in", "is", "not":
		return precCompare
	case "|", "^", "&", "<<", ">>":
		return precBits
	case "+", "-":
		return precAdd
	case "*", "/", "//", "%", "@":
		return precMultiply
	case "**":
		return precSign
	}
	return 0
}

// binary parses operators that bind at least so tightly.
func (p *parser) binary(least int) Expr {
	start := p.tok.Start
	var x Expr
	switch p.tok.text {
	case "not":
		x = p.unary(func() Expr { return p.binary(precNot) })
	case "-", "+", "~", "await":
		x = p.unary(func() Expr { return p.binary(precSign) })
	default:
		x = p.primary()
	}
	for precedence(p.tok.text) >= least {
		op := p.tok.text
		level := precedence(op)
		p.next()
		if op == "not" {
			p.expect("in")
			op = "not in"
		} else if op == "is" && p.accept("not") {
			op = "is not"
		}
		y := p.binary(level + 1)
		x = &Binary{Node: p.from(start), Op: op, X: x, Y: y}
	}
	return x
}

func (p *parser) primary() Expr {
	start := p.tok.Start
	x := p.atom()
	for {
		switch {
		case p.accept("."):
			name := p.name()
			x = &Attribute{Node: p.from(start), X: x, Name: name}
		case p.accept("("):
			p.module.Calls = append(p.module.Calls, LastName(x))
			args := p.arguments()
			x = &Call{Node: p.from(start), Func: x, Args: args}
		case p.accept("["):
			index := p.list(p.slice)
			p.expect("]")
			x = &Subscript{Node: p.from(start), X: x, Index: index}
		default:
			return x
		}
	}
}

func (p *parser) slice() Expr {
	start := p.tok.Start
	optional := func() Expr {
		if p.startsExpression() {
			return p.starredExpression()
		}
		return nil
	}
	s := &Slice{Low: optional()}
	if s.Low != nil && !p.is(":") {
		return s.Low
	}
	p.expect(":")
	s.High = optional()
	if p.accept(":") {
		s.Step = optional()
	}
	s.Node = p.from(start)
	return s
}

// arguments parses a call's, from after its opening parenthesis.
func (p *parser) arguments() []Arg {
	var args []Arg
	for more := true; more && !p.is(")"); more = p.accept(",") {
		var arg Arg
		if p.is("*") || p.is("**") {
			arg.Name = p.tok.text
			p.next()
		}
		start := p.tok.Start
		arg.Value = p.namedExpression()
		if name, ok := arg.Value.(*Name); ok && p.accept("=") {
			arg = Arg{Name: name.ID, Value: p.expression()}
		} else if p.atLoop() {
			arg.Value = p.comprehension(start, nil, arg.Value)
		}
		args = append(args, arg)
	}
	p.expect(")")
	return args
}

func (p *parser) atom() Expr {
	tok := p.tok
	node := Node{tok.Span}
	switch {
	case tok.kind == tokString:
		s := &String{}
		for ; p.tok.kind == tokString; p.next() {
			s.Parts = append(s.Parts, p.tok.parts...)
		}
		s.Node = p.from(tok.Start)
		return s
	case tok.kind == tokNumber || p.is("None") || p.is("True") || p.is("False") || p.is("..."):
		p.next()
		return &Constant{Node: node, Text: tok.text}
	case tok.kind == tokName && !isKeyword(tok.text):
		p.next()
		return &Name{Node: node, ID: tok.text}
	case tok.kind == tokMagic:
		p.next()
		name, _, _ := strings.Cut(p.src[tok.Start:tok.End], " ")
		return &Magic{Node: node, Name: name, Rest: source.Span{Start: tok.Start + len(name), End: tok.End}}
	case p.accept("("):
		return p.display(tok.Start, ")")
	case p.accept("["):
		return p.display(tok.Start, "]")
	case p.accept("{"):
		return p.braces(tok.Start)
	}
	p.fail(tok.Span, "expected an expression")
	return nil
}

// display parses a list, a tuple, a comprehension or an expression in parentheses, from after its opening bracket.
func (p *parser) display(start int, closer string) Expr {
	if p.accept(closer) {
		return &List{Node: p.from(start), IsTuple: closer == ")"}
	}
	return p.restOfDisplay(start, p.starredExpression(), closer)
}

func (p *parser) restOfDisplay(start int, first Expr, closer string) Expr {
	if p.atLoop() {
		first = p.comprehension(start, nil, first)
		p.expect(closer)
		return first
	}
	if closer == ")" && p.accept(")") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && !p.is(closer) {
		items = append(items, p.starredExpression())
	}
	p.expect(closer)
	return &List{Node: p.from(start), Items: items, IsTuple: closer == ")"}
}

func (p *parser) braces(start int) Expr {
	d := &Dict{}
	for more := true; more && !p.is("}"); more = p.accept(",") {
		var key Expr
		if !p.accept("**") {
			key = p.starredExpression()
			if len(d.Keys) == 0 && !p.is(":") {
				return p.restOfDisplay(start, key, "}")
			}
			p.expect(":")
		}
		value := p.expression()
		if p.atLoop() {
			comprehension := p.comprehension(start, key, value)
			p.expect("}")
			return comprehension
		}
		d.Keys = append(d.Keys, key)
		d.Values = append(d.Values, value)
	}
	p.expect("}")
	d.Node = p.from(start)
	return d
}

func (p *parser) atLoop() bool { return p.is("for") || p.is("async") }

func (p *parser) comprehension(start int, key, value Expr) Expr {
	c := &Comprehension{Key: key, Value: value}
	for p.atLoop() {
		p.accept("async")
		p.expect("for")
		loop := Loop{Target: p.targets()}
		p.expect("in")
		loop.Over = p.binary(precOr)
		for p.accept("if") {
			loop.Tests = append(loop.Tests, p.binary(precOr))
		}
		c.Loops = append(c.Loops, loop)
	}
	c.Node = p.from(start)
	return c
}
