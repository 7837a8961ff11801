package jinja

import (
	"math"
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
	before := p.usageSoFar()
	start := p.tok.Start
	e := p.or()
	for p.is("if") {
		p.nest()
		first := arm{p.usageSince(before), p.src[start:p.tok.Start]}
		p.next()
		e = p.conditional(e, first)
	}
	return e
}

// conditional parses what follows the if of "then if test else otherwise".
func (p *parser) conditional(then expr, first arm) expr {
	before := p.usageSoFar()
	test := p.or()
	positional := p.usageSince(before).position > 0
	otherwise := constant(Undefined{})
	var second arm
	if p.accept("else") {
		before := p.usageSoFar()
		start := p.tok.Start
		otherwise = p.expr()
		second = arm{p.usageSince(before), p.src[start:p.tok.Start]}
	}
	if positional {
		then = needingOrder(then, first.positionUse(second))
		otherwise = needingOrder(otherwise, second.positionUse(first))
	}
	return func(s *State) Value {
		if s.Truth(test(s)) {
			return then(s)
		}
		return otherwise(s)
	}
}

func needingOrder(e expr, r positionUse) expr {
	if r == placesSeparators {
		return e
	}
	return func(s *State) Value {
		s.checkPositionUse(r)
		return e(s)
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

func (p *parser) isComparison() bool {
	switch p.tok.text {
	case "==", "!=", "<", "<=", ">", ">=", "in", "not":
		return p.tok.kind != tokString
	}
	return false
}

func (p *parser) comparison() expr {
	before := p.usageSoFar()
	first := p.sum()
	var steps []step
	for p.isComparison() {
		op := p.tok.text
		p.next()
		if op == "not" {
			p.expect("in")
		}
		steps = append(steps, step{op, p.sum()})
	}
	if steps == nil {
		return first
	}
	// In a test such as loop.index < columns | length, which places a separator, a length counts the known items.
	if used := p.usageSince(before); used.position > 0 || used.item > 0 {
		first = knownLengthExpr(first)
		for i := range steps {
			steps[i].right = knownLengthExpr(steps[i].right)
		}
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

func knownLengthExpr(e expr) expr { return func(s *State) Value { return knownLength(e(s)) } }

func (p *parser) sum() expr     { return p.chain(p.concatenation, "+", "-") }
func (p *parser) product() expr { return p.chain(p.power, "*", "/", "//", "%") }

// chain parses operands with any of the given operators between them.
func (p *parser) chain(operand func() expr, operators ...string) expr {
	first := operand()
	var steps []step
	for p.tok.kind == tokOperator && slices.Contains(operators, p.tok.text) {
		op := p.tok.text
		p.next()
		steps = append(steps, step{op, operand()})
	}
	if steps == nil {
		return first
	}
	return func(s *State) Value {
		v := first(s)
		for _, st := range steps {
			v = s.arithmetic(st.op, v, st.right(s))
		}
		return v
	}
}

func (p *parser) concatenation() expr {
	first := p.product()
	if !p.is("~") {
		return first
	}
	parts := []expr{first}
	for p.accept("~") {
		parts = append(parts, p.product())
	}
	return func(s *State) Value { return s.concatAll(s.evalAll(parts)) }
}

func (p *parser) power() expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	before := p.reads
	e := p.filtered(p.unary())
	for p.accept("**") {
		p.nest()
		base := e
		constantBase := p.reads == before
		exponent := p.filtered(p.unary())
		// Jinja pastes a negative constant into Python without brackets, unless it can work the power out itself.
		pasted := constantBase && p.reads > before
		e = func(s *State) Value {
			x := base(s)
			if f, _ := asFloat(x); pasted && math.Signbit(f) {
				s.unsupported("a power of a negative constant")
			}
			return s.arithmetic("**", x, exponent(s))
		}
	}
	return e
}

func (p *parser) unary() expr {
	op := p.tok.text
	if !p.accept("-") && !p.accept("+") {
		return p.postfix(p.primary())
	}
	p.nest()
	e := p.unary()
	p.depth--
	return func(s *State) Value { return s.sign(op, e(s)) }
}

func (p *parser) primary() expr {
	switch p.tok.kind {
	case tokString:
		var text strings.Builder
		for p.tok.kind == tokString {
			text.WriteString(p.tok.text)
			p.next()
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
		return dictExpr(items)
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) numberValue() Value {
	written := p.tok
	p.next()
	if n, err := strconv.Atoi(written.text); err == nil {
		return n
	}
	if n, ok := ParseInt(written.text, 0); ok {
		return n
	}
	f, ok := parseFloat(written.text)
	if !ok || !strings.ContainsAny(written.text, ".eE") {
		p.fail(written.Span, "this number is broken or too long")
	}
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
	}
	for _, m := range p.macros {
		m.varargs = m.varargs || name == "varargs"
		m.kwargs = m.kwargs || name == "kwargs"
		m.caller = m.caller || name == "caller"
	}
	p.reads++
	p.frame.note(name)
	p.noteVariable(name)
	own := builtin(name)
	return func(s *State) Value { return s.lookup(name, own) }
}

func constant(v Value) expr { return func(*State) Value { return v } }

func dictExpr(items []expr) expr {
	return func(s *State) Value {
		pairs := s.evalAll(items)
		for i := 0; i < len(pairs); i += 2 {
			s.checkKey(pairs[i])
		}
		return NewDict(pairs...)
	}
}

func fixedItemExpr(e, index expr) expr {
	return func(s *State) Value {
		v := e(s)
		key := index(s)
		if _, isList := v.(*List); isList && isNumber(key) {
			return s.pickedItem(v, s.item(v, key))
		}
		return s.item(v, key)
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
