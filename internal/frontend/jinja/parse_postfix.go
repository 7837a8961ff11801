package jinja

import (
	"strings"
)

// A callExpr is a call whose parts a call block needs.
type callExpr struct {
	callee expr
	args   arguments
}

func (p *parser) postfix(e expr) expr {
	e, _ = p.postfixes(e)
	return e
}

// postfixes parses the attributes, items and calls that follow e. If the last is a call, it returns that too.
func (p *parser) postfixes(e expr) (expr, *callExpr) {
	defer func(depth int) { p.depth = depth }(p.depth)
	var call *callExpr
	for {
		switch {
		case p.accept("."):
			e, call = p.member(e)
		case p.accept("["):
			e = p.subscript(e)
			call = nil
		case p.accept("("):
			call = &callExpr{e, p.arguments()}
			e = call.eval
		default:
			return e, call
		}
		p.nest()
	}
}

func (c *callExpr) eval(s *State) Value { return s.Call(c.callee(s), c.args.eval(s)) }

// member parses what follows a dot.
func (p *parser) member(e expr) (expr, *callExpr) {
	if p.tok.kind == tokNumber {
		return fixedItemExpr(e, constant(p.numberValue())), nil
	}
	name := p.name()
	attribute := func(s *State) Value { return s.Attr(e(s), name) }
	if !p.accept("(") {
		return attribute, nil
	}
	args := p.arguments()
	return func(s *State) Value { return s.callMethod(e(s), name, args) }, &callExpr{attribute, args}
}

func (p *parser) subscript(e expr) expr {
	var parts []expr
	before := p.reads
	for len(parts) < 3 {
		part := constant(nil)
		switch {
		case p.is("]") && parts == nil:
			part = listExpr(nil, true)
		case !p.is(":") && !p.is("]"):
			part = p.tuple(p.expr)
		}
		parts = append(parts, part)
		if !p.accept(":") {
			break
		}
	}
	p.expect("]")
	switch {
	case len(parts) > 1:
		parts = append(parts, constant(nil))
		return func(s *State) Value { return s.slice(e(s), parts[0](s), parts[1](s), parts[2](s)) }
	case p.reads == before:
		return fixedItemExpr(e, parts[0])
	}
	return func(s *State) Value { return s.item(e(s), parts[0](s)) }
}

// arguments parses a call's arguments after the opening bracket.
func (p *parser) arguments() arguments {
	var args arguments
	p.list(")", func() { args = append(args, argument{p.argumentName(), p.expr()}) })
	return args
}

func (p *parser) argumentName() string {
	name := p.tok.text
	if p.accept("*") || p.accept("**") {
		return name
	}
	rest := strings.TrimLeftFunc(p.src[p.pos:], isSpaceRune)
	if p.tok.kind != tokName || !strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "==") {
		return ""
	}
	p.next()
	p.next()
	return name
}

// An operation is a filter or a test, with its arguments.
type operation func(*State, Value) Value

// filtered parses the filters, tests and calls that follow e.
func (p *parser) filtered(e expr) expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	for {
		var apply operation
		switch {
		case p.accept("|"):
			apply = p.filter()
		case p.accept("is"):
			apply = p.predicate()
		case p.accept("("):
			args := p.arguments()
			apply = func(s *State, f Value) Value { return s.Call(f, args.eval(s)) }
		default:
			return e
		}
		operand := e
		e = func(s *State) Value { return apply(s, operand(s)) }
		p.nest()
	}
}

func (p *parser) filter() operation {
	name := p.name()
	var args arguments
	if p.accept("(") {
		args = p.arguments()
	}
	f := filterNamed(name)
	return func(s *State, v Value) Value { return s.filter(name, f, v, args.eval(s)) }
}

func (p *parser) predicate() operation {
	negated := p.accept("not")
	name := p.name()
	var args arguments
	switch {
	case p.accept("("):
		args = p.arguments()
	case p.is("else"), p.is("or"), p.is("and"), p.is("if"), p.is("is"), p.is("in"): // the test has no argument
	case p.tok.kind == tokName, p.tok.kind == tokNumber, p.tok.kind == tokString, p.is("["), p.is("{"):
		args = arguments{{value: p.postfix(p.primary())}}
	}
	return func(s *State, v Value) Value { return s.predicate(name, v, args.eval(s)) != negated }
}
