package jinja

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// list parses items separated by commas, with an optional last comma, and the closing bracket.
func (p *parser) list(closer string, item func()) {
	for !p.is(closer) {
		item()
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
}

// tuple parses one item, or several without brackets.
func (p *parser) tuple(item func() expr) expr {
	items := []expr{item()}
	if !p.is(",") {
		return items[0]
	}
	for p.accept(",") && p.tok.kind != tokEnd && !p.is(")") {
		items = append(items, item())
	}
	return listExpr(items, true)
}

func (p *parser) expr() expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.nest()
	var e expr
	for first := p.watch(func() { e = p.or() }); p.accept("if"); {
		p.nest()
		e = p.conditional(e, first)
	}
	return e
}

// conditional parses what follows the if of "then if test else otherwise".
func (p *parser) conditional(then expr, first mentions) expr {
	var test expr
	var second mentions
	otherwise := constant(Undefined{})
	positional := p.watch(func() { test = p.or() }).position > 0
	if p.accept("else") {
		second = p.watch(func() { otherwise = p.expr() })
	}
	thenDrops, otherwiseDrops := positional && dropsItem(first, second), positional && dropsItem(second, first)
	return func(s *State) Value {
		arm, drops := otherwise, otherwiseDrops
		if s.Truth(test(s)) {
			arm, drops = then, thenDrops
		}
		if drops {
			s.dropByPosition()
		}
		return arm(s)
	}
}

func (p *parser) or() expr  { return p.logical("or", true, p.and) }
func (p *parser) and() expr { return p.logical("and", false, p.not) }

// logical parses a chain that gives its first operand whose truth is stop, or else its last.
func (p *parser) logical(word string, stop bool, operand func() expr) expr {
	first := operand()
	if !p.is(word) {
		return first
	}
	operands := []expr{first}
	for p.accept(word) {
		operands = append(operands, operand())
	}
	return func(s *State) Value {
		for _, e := range operands[:len(operands)-1] {
			if v := e(s); s.Truth(v) == stop {
				return v
			}
		}
		return operands[len(operands)-1](s)
	}
}

func (p *parser) not() expr {
	if !p.accept("not") {
		return p.comparison()
	}
	p.nest()
	e := p.not()
	p.depth--
	return func(s *State) Value { return !s.Truth(e(s)) }
}

// A step is an operator and its right operand. Chains are kept flat, so that long ones cost no stack.
type step struct {
	op    string
	right expr
}

func (p *parser) comparison() expr {
	first := p.binary(0)
	var steps []step
	for p.tok.kind != tokString && slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "in", "not"}, p.tok.text) {
		op := p.tok.text
		if p.next(); op == "not" {
			p.expect("in")
		}
		steps = append(steps, step{op, p.binary(0)})
	}
	if steps == nil {
		return first
	}
	return func(s *State) Value {
		left := first(s)
		for _, st := range steps {
			right := st.right(s)
			if !s.compare(st.op, left, right) {
				return false
			}
			left = right
		}
		return true
	}
}

// precedence ranks the arithmetic operators, and is -1 for any other token.
func (t token) precedence() int {
	if t.kind == tokOperator {
		switch t.text {
		case "+", "-":
			return 0
		case "~":
			return 1
		case "*", "/", "//", "%":
			return 2
		case "**":
			return 3
		}
	}
	return -1
}

func (p *parser) binary(lowest int) expr {
	first := p.filtered(p.unary())
	var steps []step
	for level := p.tok.precedence(); level >= lowest; level = p.tok.precedence() {
		op := p.tok.text
		p.next()
		steps = append(steps, step{op, p.binary(level + 1)})
	}
	if steps == nil {
		return first
	}
	if len(steps) > 1 && !slices.ContainsFunc(steps, func(st step) bool { return st.op != "~" }) {
		parts := []expr{first}
		for _, st := range steps {
			parts = append(parts, st.right)
		}
		return func(s *State) Value { return s.concatAll(s.evalAll(parts)) }
	}
	return func(s *State) Value {
		v := first(s)
		for _, st := range steps {
			v = s.arithmetic(st.op, v, st.right(s))
		}
		return v
	}
}

func (p *parser) unary() expr {
	if op := p.tok.text; p.accept("-") || p.accept("+") {
		p.nest()
		e := p.unary()
		p.depth--
		return func(s *State) Value { return s.arithmetic(op, 0, e(s)) }
	}
	return p.postfix(p.primary())
}

func (p *parser) primary() expr {
	switch p.tok.kind {
	case tokString:
		var text strings.Builder
		for ; p.tok.kind == tokString; p.next() {
			text.WriteString(p.tok.text)
		}
		return constant(text.String())
	case tokNumber:
		return constant(p.numberValue())
	case tokName:
		return p.word(p.name())
	}
	var items []expr
	switch {
	case p.accept("("):
		e := listExpr(nil, true)
		if !p.is(")") {
			e = p.tuple(p.expr)
		}
		p.expect(")")
		return e
	case p.accept("["):
		p.list("]", func() { items = append(items, p.expr()) })
		return listExpr(items, false)
	case p.accept("{"):
		p.list("}", func() {
			key := p.expr()
			p.expect(":")
			items = append(items, key, p.expr())
		})
		return func(s *State) Value { return NewDict(s.evalAll(items)...) }
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) numberValue() Value {
	text := strings.ReplaceAll(p.tok.text, "_", "")
	p.next()
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if radixNumber().MatchString(text) {
		n, _ := new(big.Int).SetString(text, 0)
		if n.IsInt64() {
			return int(n.Int64())
		}
		f, _ := n.Float64()
		return f
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range gives infinity, as in Python
	return f
}

func (p *parser) word(name string) expr {
	switch name {
	case "true", "True":
		return constant(true)
	case "false", "False":
		return constant(false)
	case "none", "None":
		return constant(nil)
	case "varargs", "kwargs":
		if p.macro != nil {
			p.macro.variadic = true
		}
	}
	return p.variable(name)
}

func (p *parser) postfix(e expr) expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	for ; ; p.nest() {
		switch {
		case p.accept("."):
			if p.tok.kind == tokNumber {
				e = fixedItemExpr(e, constant(p.numberValue()))
			} else {
				e = attrExpr(e, p.name())
			}
		case p.accept("["):
			e = p.subscript(e)
		case p.accept("("):
			callee, args := e, p.arguments()
			e = func(s *State) Value { return s.Call(callee(s), args.eval(s)) }
		default:
			return e
		}
	}
}

func (p *parser) subscript(e expr) expr {
	var parts []expr
	fixed := p.tok.kind == tokNumber || p.is("-")
	for more := true; more && len(parts) < 3; more = p.accept(":") {
		part := constant(nil)
		if !p.is(":") && !p.is("]") {
			part = p.tuple(p.expr)
		}
		parts = append(parts, part)
	}
	p.expect("]")
	if len(parts) == 1 && fixed {
		return fixedItemExpr(e, parts[0])
	} else if len(parts) == 1 {
		return func(s *State) Value { return s.item(e(s), parts[0](s)) }
	}
	parts = append(parts, constant(nil))
	return func(s *State) Value { return s.slice(e(s), parts[0](s), parts[1](s), parts[2](s)) }
}

// arguments parses a call's arguments after the opening bracket.
func (p *parser) arguments() arguments {
	var args arguments
	p.list(")", func() {
		var name string
		if p.is("*") || p.is("**") {
			name = p.tok.text
			p.next()
		} else if p.tok.kind == tokName {
			before := p.lexer
			if name = p.name(); !p.accept("=") {
				p.lexer, name = before, ""
			}
		}
		args = append(args, argument{name, p.expr()})
	})
	return args
}

// filtered parses the filters and tests that follow e.
func (p *parser) filtered(e expr) expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	for ; ; p.nest() {
		var apply func(*State, Value) Value
		switch {
		case p.accept("|"):
			apply = p.filter()
		case p.accept("is"):
			apply = p.predicate()
		default:
			return e
		}
		operand := e
		e = func(s *State) Value { return apply(s, operand(s)) }
	}
}

func (p *parser) filter() func(*State, Value) Value {
	name := p.name()
	var args arguments
	if p.accept("(") {
		args = p.arguments()
	}
	return func(s *State, v Value) Value { return s.filter(name, v, args.eval(s)) }
}

// filterChain parses the filters of a block, which follow first.
func (p *parser) filterChain(first func(*State, Value) Value) func(*State, Value) Value {
	chain := []func(*State, Value) Value{first}
	for p.accept("|") {
		chain = append(chain, p.filter())
	}
	return func(s *State, v Value) Value {
		for _, apply := range chain {
			v = apply(s, v)
		}
		return v
	}
}

func (p *parser) predicate() func(*State, Value) Value {
	negated, name := p.accept("not"), p.name()
	var args arguments
	switch {
	case p.accept("("):
		args = p.arguments()
	case p.is("else") || p.is("or") || p.is("and") || p.is("if") || p.is("is") || p.is("in"):
	case p.tok.kind == tokName || p.tok.kind == tokNumber || p.tok.kind == tokString || p.is("[") || p.is("{"):
		args = arguments{{value: p.postfix(p.primary())}}
	}
	return func(s *State, v Value) Value { return s.predicate(name, v, args.eval(s)) != negated }
}

func constant(v Value) expr { return func(*State) Value { return v } }

// variable reads a name. One that the template sets in a branch that was not taken is its own, and prints nothing.
func (p *parser) variable(name string) expr {
	if p.noteVariable(name); !p.assigned[name] {
		return func(s *State) Value { return s.lookup(name) }
	}
	return func(s *State) Value {
		v := s.lookup(name)
		if u, ok := v.(Undefined); ok && u.global && u.Name == name {
			return Undefined{Name: name}
		}
		return v
	}
}

func attrExpr(e expr, name string) expr { return func(s *State) Value { return s.Attr(e(s), name) } }

func fixedItemExpr(e, index expr) expr {
	return func(s *State) Value {
		v := e(s)
		return pickedItem(v, s.item(v, index(s)))
	}
}

func listExpr(items []expr, tuple bool) expr {
	return func(s *State) Value { return &List{Items: s.evalAll(items), tuple: tuple} }
}

func (s *State) evalAll(items []expr) []Value {
	s.Charge(len(items))
	values := make([]Value, len(items))
	for i, e := range items {
		values[i] = e(s)
	}
	return values
}
