package python

import (
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/frontend/python/pyast"
	"github.com/govlint/govlint/internal/frontend/template"
)

func (e *evaluator) eval(x pyast.Expr) value {
	e.steps++
	switch x := x.(type) {
	case *pyast.Name:
		return e.lookUp(x)
	case *pyast.Constant:
		return constant(x.Text)
	case *pyast.String:
		return e.evalString(x)
	case *pyast.Attribute:
		return e.attribute(e.eval(x.X), x.Name)
	case *pyast.Call:
		return e.evalCall(x)
	case *pyast.Subscript:
		return e.evalSubscript(x)
	case *pyast.Binary:
		return e.evalBinary(x)
	case *pyast.Unary:
		return e.evalUnary(x)
	case *pyast.Conditional:
		return e.choose(e.test(x.Test), func() value { return e.eval(x.Then) }, func() value { return e.eval(x.Else) })
	case *pyast.List:
		return e.evalList(x)
	case *pyast.Dict:
		return e.evalDict(x)
	case *pyast.Comprehension:
		return e.evalComprehension(x)
	case *pyast.Lambda:
		return e.define(x.Func)
	case *pyast.Walrus:
		v := e.eval(x.Value)
		e.set(x.Name, v)
		return v
	case *pyast.Magic:
		e.lineMagic(x)
	}
	return &unknown{}
}

// find returns a variable, or nil.
func (e *evaluator) find(name string) value {
	for s := e.frame.scope; s != nil; s = s.parent {
		v := s.vars[name]
		if v == nil {
			continue
		}
		if s.parent == nil && (v == trueValue || v == falseValue) {
			return &unknown{path: name, isScalar: true} // a switch that people flip
		}
		if (s != e.frame.scope || s.parent == nil) && s.module.rebound[name] {
			return anyOf(v, &unknown{path: name})
		}
		return v
	}
	return nil
}

func (e *evaluator) lookUp(x *pyast.Name) value {
	if v := e.find(x.ID); v != nil {
		return v
	}
	if x.ID == "__file__" {
		return written(rootFolder+e.frame.scope.module.file.Path, e.here(x))
	}
	return &unknown{path: x.ID}
}

func (e *evaluator) evalString(x *pyast.String) value {
	m := e.frame.scope.module
	pieces := make([]piece, 0, len(x.Parts))
	for _, part := range x.Parts {
		at := place{m, part.Span}
		switch {
		case part.Field != nil:
			printed := formatted(e.eval(part.Field), string(rune(part.Conversion)), part.Spec, at)
			pieces = append(pieces, printed.pieces...)
		case part.Named:
			pieces = append(pieces, holeAt(at, false).pieces...)
		case part.Text != "":
			pieces = append(pieces, piece{text: part.Text, at: at, verbatim: part.Verbatim})
		}
	}
	e.steps += len(pieces) / 8
	return newStr(pieces...)
}

func (e *evaluator) evalList(x *pyast.List) value {
	l := &list{isTuple: x.IsTuple, born: slices.Clone(e.guards)}
	for _, one := range x.Items {
		if starred, ok := one.(*pyast.Unary); ok && starred.Op == "*" {
			l.extend(itemsOf(e.eval(starred.X)), nil)
		} else {
			l.items = append(l.items, item{value: e.eval(one)})
		}
	}
	return l
}

func (e *evaluator) evalDict(x *pyast.Dict) value {
	d := newDict(e.guards)
	for i, key := range x.Keys {
		if key == nil {
			d.update(e.eval(x.Values[i]), nil)
		} else {
			d.set(e.eval(key), e.eval(x.Values[i]), nil)
		}
	}
	return d
}

func (e *evaluator) evalComprehension(x *pyast.Comprehension) value {
	outer := e.frame.scope
	e.frame.scope = newScope(outer, outer.module)
	l := &list{born: slices.Clone(e.guards)}
	d := newDict(e.guards)
	var run func(loops []pyast.Loop, tests []pyast.Expr)
	run = func(loops []pyast.Loop, tests []pyast.Expr) {
		switch {
		case len(tests) > 0:
			e.decide(e.test(tests[0]), func() { run(loops, tests[1:]) }, func() {})
		case len(loops) > 0:
			over := itemsOf(e.eval(loops[0].Over))
			l.isOpen = l.isOpen || over.isOpen
			// One item stands for all of a list that is not known, so it is always there.
			e.iterate(&list{items: over.items}, loops[0].Target, func() { run(loops[1:], loops[0].Tests) })
		case x.Key != nil:
			d.set(e.eval(x.Key), e.eval(x.Value), since(d.born, e.guards))
		default:
			l.extend(newList(e.eval(x.Value)), since(l.born, e.guards))
		}
	}
	run(x.Loops, nil)
	e.frame.scope = outer
	if x.Key != nil {
		return d
	}
	return l
}

// choose returns the value of the side that a test takes, or of either.
func (e *evaluator) choose(o outcome, then, otherwise func() value) value {
	var items []item
	depth := len(e.guards)
	side := func(result func() value) func() {
		return func() {
			v := result()
			items = append(items, item{slices.Clone(e.guards[depth:]), v})
		}
	}
	e.decide(o, side(then), side(otherwise))
	return merge(items)
}

func (e *evaluator) evalUnary(x *pyast.Unary) value {
	if x.X == nil {
		return &unknown{}
	}
	if x.Op == "not" {
		return boolean(e.test(x.X).not())
	}
	v := e.eval(x.X)
	switch x.Op {
	case "await":
		return v
	case "yield", "yield from":
		if e.frame.yielded == nil {
			e.frame.yielded = &list{isOpen: true}
		}
		if x.Op == "yield" {
			v = newList(v)
		}
		e.frame.yielded.extend(itemsOf(v), nil)
		return &unknown{}
	}
	if n, ok := integer(v); ok && x.Op == "-" {
		return number(-n)
	}
	return &unknown{isScalar: true}
}

func number(n int) constant { return constant(strconv.Itoa(n)) }

func integer(v value) (int, bool) {
	c, _ := v.(constant)
	n, err := strconv.Atoi(string(c))
	return n, err == nil
}

func boolean(o outcome) value {
	switch {
	case o.on == nil && o.holds:
		return trueValue
	case o.on == nil:
		return falseValue
	case o.holds:
		return &unknown{isScalar: true, truth: o.on}
	}
	return &unknown{isScalar: true}
}

func (e *evaluator) test(x pyast.Expr) outcome {
	if not, ok := x.(*pyast.Unary); ok && not.Op == "not" {
		return e.test(not.X).not()
	}
	return truth(e.eval(x))
}

func truth(v value) outcome {
	switch v := v.(type) {
	case constant:
		return outcome{holds: v != none && v != falseValue && v != "0" && v != "0.0"}
	case *str:
		if slices.ContainsFunc(v.pieces, func(p piece) bool { return p.text != "" && !p.isHole }) {
			return outcome{holds: true}
		}
		if _, known := v.known(); known {
			return outcome{}
		}
	case *list:
		// An empty one may be filled by code that is not followed.
		if !v.isOpen && slices.ContainsFunc(v.items, func(one item) bool { return len(one.when) == 0 }) && v.isTuple {
			return outcome{holds: true}
		}
	case *unknown:
		if v.truth == nil {
			v.truth = &condition{arms: 2}
		}
		return outcome{v.truth, true}
	}
	return undecided()
}

func (e *evaluator) evalBinary(x *pyast.Binary) value {
	left := e.eval(x.X)
	keep := func() value { return left }
	other := func() value { return e.eval(x.Y) }
	switch x.Op {
	case "and":
		return e.choose(truth(left), other, keep)
	case "or":
		return e.choose(truth(left), keep, other)
	case "==", "is", "in":
		return boolean(compare(x.Op, left, other()))
	case "!=", "is not", "not in":
		return boolean(compare(x.Op, left, other()).not())
	}
	return e.operate(x.Op, left, other(), e.here(x.X), e.here(x.Y))
}

// compare tests for equality or, if the operator ends in "in", for membership.
func compare(op string, a, b value) outcome {
	key, known := keyOf(a)
	if !strings.HasSuffix(op, "in") {
		other, otherKnown := keyOf(b)
		if known && otherKnown {
			return outcome{holds: key == other}
		}
		if _, isText := a.(*str); isText && b == none {
			return outcome{}
		}
		return undecided()
	}
	if text, isText := knownText(b); known && isText {
		return outcome{holds: strings.Contains(text, key)}
	}
	if d, ok := b.(*dict); ok {
		b = itemsOf(d)
	}
	l, ok := b.(*list)
	if !known || !ok || !l.isExact() || len(l.items) == 0 {
		return undecided()
	}
	found := false
	for _, one := range l.items {
		other, otherKnown := keyOf(one.value)
		if !otherKnown {
			return undecided()
		}
		found = found || other == key
	}
	return outcome{holds: found}
}

// holdsText reports whether a value may be a string.
func holdsText(v value) bool {
	return slices.ContainsFunc(alternatives(v), func(one item) bool { _, ok := one.value.(*str); return ok })
}

func isScalar(v value) bool {
	u, isUnknown := v.(*unknown)
	_, isConstant := v.(constant)
	return isConstant || isUnknown && u.isScalar
}

func (e *evaluator) operate(op string, a, b value, aAt, bAt place) value {
	l, isList := a.(*list)
	_, otherIsList := b.(*list)
	s, isText := a.(*str)
	switch {
	case op == "-" && isList:
		return difference(l, b)
	case (op == "+" || op == "|") && (isList || otherIsList):
		sum := &list{isTuple: isList && l.isTuple, born: slices.Clone(e.guards)}
		sum.extend(itemsOf(a), nil)
		sum.extend(itemsOf(b), nil)
		return sum
	case op == "+" && (holdsText(a) || holdsText(b)):
		sum := concat(toText(a, aAt), toText(b, bAt))
		e.steps += len(sum.pieces) / 8
		return sum
	case op == "%" && holdsText(a):
		return percent(toText(a, aAt), b)
	case op == "/" && (holdsText(a) || holdsText(b)):
		return joinPath([]value{a, b}, bAt)
	case op == "*" && isList:
		return repeated(l, b)
	case op == "*" && isText && strings.Trim(s.sample(), "?%s, ") == "": // a run of parameters
		return s
	case op == "|" || op == "+":
		if d, ok := a.(*dict); ok {
			both := newDict(e.guards)
			both.update(d, nil)
			both.update(b, nil)
			return both
		}
	}
	// Strings can be repeated, formatted and joined as paths. Any other operator with a number or a date gives one.
	if op == "*" || op == "%" || op == "/" {
		return &unknown{isScalar: isScalar(a) && isScalar(b)}
	}
	return &unknown{isScalar: isScalar(a) || isScalar(b)}
}

// difference is one set less another. An item that may be in the other stays.
func difference(l *list, other value) *list {
	rest := &list{isOpen: l.isOpen}
	for _, one := range l.items {
		if compare("in", one.value, other) != (outcome{holds: true}) {
			rest.items = append(rest.items, one)
		}
	}
	return rest
}

func repeated(l *list, times value) *list {
	const most = 100
	n, known := integer(times)
	result := &list{isOpen: !known || n > most}
	if result.isOpen {
		n = 1
	}
	for range n {
		result.extend(l, nil)
	}
	return result
}

func (e *evaluator) evalSubscript(x *pyast.Subscript) value {
	v := e.eval(x.X)
	slice, isSlice := x.Index.(*pyast.Slice)
	if !isSlice {
		return subscript(v, e.eval(x.Index))
	}
	known := slice.Step == nil
	bound := func(x pyast.Expr) int {
		if x == nil {
			return 0
		}
		n, ok := integer(e.eval(x))
		known = known && ok
		return n
	}
	low := bound(slice.Low)
	high := bound(slice.High)
	return each(v, func(v value) value {
		switch v := v.(type) {
		case *str:
			if part := sliceText(v, low, high, slice.High != nil); known && part != nil {
				return part
			}
		case *list:
			return &list{items: v.items, isOpen: true} // all of it is the cautious answer
		}
		return &unknown{isScalar: isScalar(v)}
	})
}

func subscript(v, key value) value {
	return each(v, func(v value) value {
		switch v := v.(type) {
		case *dict:
			return v.get(key, nil)
		case *list:
			i, known := integer(key)
			if i < 0 {
				i += len(v.items)
			}
			if known && v.isExact() && 0 <= i && i < len(v.items) {
				return v.items[i].value
			}
			return anyOf(v.values()...)
		case *unknown:
			name, _ := knownText(key)
			entry := v.derive("[]")
			if name != "" && !strings.Contains(name, ".") {
				entry = v.derive("[]." + name)
			}
			entry.isScalar = template.IsRunValue(name) // as in context["ds"]
			return entry
		}
		return &unknown{}
	})
}
