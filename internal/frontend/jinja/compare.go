package jinja

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// Truth reports whether v counts as true. For an unknown, the path decides.
func (s *State) Truth(v Value) bool {
	switch v := v.(type) {
	case bool:
		return v
	case nil, Undefined:
		return false
	case string:
		return v != ""
	case int:
		return v != 0
	case float64:
		return v != 0
	case *List:
		return len(v.Items) > 0
	case *Dict:
		return v.Len() > 0
	case *Unknown:
		return v.nonEmpty || s.Decide(v.Name, v.Guess == nil || s.Truth(v.Guess))
	case *Object:
		return s.isDefined(v)
	case taggedString, byteString, *Set, *view, intRange, *loopVariable:
		n, _ := s.size(v)
		return n > 0
	}
	return true
}

// Equal compares as Python's == does.
func (s *State) Equal(a, b Value) bool {
	s.Charge(1)
	if u, ok := a.(*Unknown); ok {
		return s.unknownEquals(u, b)
	}
	if u, ok := b.(*Unknown); ok {
		return s.unknownEquals(u, a)
	}
	if x, ok := AsString(a); ok {
		y, ok := AsString(b)
		s.Charge((len(x) + len(y)) / 64)
		if ok && (s.IsApproximate(x) || s.IsApproximate(y)) {
			return s.approximateEquals(x, y)
		}
		return ok && (x == y || s.differentStringsEqual(x, y))
	}
	switch a := a.(type) {
	case nil:
		return b == nil
	case Undefined:
		return !Defined(b)
	case bool, int, *big.Int, float64:
		if !isNumber(b) {
			return false
		}
		order, ordered := compareNumbers(a, b)
		return ordered && order == 0
	case *Object:
		b, ok := b.(*Object)
		return ok && (a == b || (a.ByText && b.ByText && s.Equal(a.Text, b.Text)))
	case Func:
		if _, ok := b.(Func); ok {
			s.unsupported("comparing two functions")
		}
		return false
	}
	return s.equalContainers(a, b)
}

func (s *State) equalContainers(a, b Value) bool {
	s.enter()
	defer s.leave()
	switch a := a.(type) {
	case *List:
		b, ok := b.(*List)
		return ok && a.tuple == b.tuple && slices.EqualFunc(a.Items, b.Items, s.equalItems)
	case *Dict:
		b, ok := b.(*Dict)
		return ok && s.equalDicts(a, b)
	case intRange:
		b, ok := b.(intRange)
		return ok && a.normal() == b.normal()
	}
	if isSetLike(a) && isSetLike(b) {
		return s.compareSets("<=", a, b) && s.compareSets(">=", a, b)
	}
	return a == b
}

// equalItems compares inside a container, where a value always equals itself.
func (s *State) equalItems(a, b Value) bool {
	switch a := a.(type) {
	case *List, *Dict:
		if a == b {
			return true
		}
	case float64:
		if _, ordered := compareNumbers(a, a); !ordered {
			s.unsupported("looking for NaN")
		}
	}
	return s.Equal(a, b)
}

func (s *State) equalDicts(a, b *Dict) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, v := range a.All() {
		if w, ok := b.Lookup(key); !ok || !s.equalItems(v, w) {
			return false
		}
	}
	return true
}

func (s *State) compare(op string, a, b Value) bool {
	switch op {
	case "==":
		return s.Equal(a, b)
	case "!=":
		return !s.Equal(a, b)
	case "in":
		return s.contains(b, a)
	case "not":
		return !s.contains(b, a)
	}
	if firstUnknown(a, b) != nil {
		return s.orderUnknown(op, a, b)
	}
	if isSetLike(a) && isSetLike(b) {
		return s.compareSets(op, a, b)
	}
	if isNumber(a) && isNumber(b) {
		order, ordered := compareNumbers(a, b)
		return ordered && holds(op, order)
	}
	return holds(op, s.order(a, b))
}

// holds reports whether one of <, <=, > and >= is true of two values in the given order.
func holds(op string, order int) bool {
	if order == 0 {
		return strings.HasSuffix(op, "=")
	}
	return (order < 0) == (op[0] == '<')
}

// order fails unless one value comes before the other, or they are equal.
func (s *State) order(a, b Value) int {
	s.Charge(1)
	if isNumber(a) && isNumber(b) {
		order, ordered := compareNumbers(a, b)
		if !ordered {
			s.unsupported("ordering NaN")
		}
		return order
	}
	left, leftList := a.(*List)
	right, rightList := b.(*List)
	if leftList && rightList {
		return s.orderLists(left.Items, right.Items)
	}
	_, leftText := AsString(a)
	_, rightText := AsString(b)
	if (!leftText || !rightText) && firstUnknown(a, b) == nil {
		s.Fail("cannot order %s and %s", typeName(a), typeName(b))
	}
	return strings.Compare(s.Text(a), s.Text(b))
}

// orderLists orders by the first items that differ. Those before them need have no order.
func (s *State) orderLists(a, b []Value) int {
	s.enter()
	defer s.leave()
	for i := range min(len(a), len(b)) {
		if order := s.orderItems(a[i], b[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (s *State) orderItems(a, b Value) int {
	switch a.(type) {
	case string, int, *List, *Unknown: // asking whether these are equal could make a branch
	default:
		if s.equalItems(a, b) {
			return 0
		}
	}
	return s.order(a, b)
}

func (s *State) contains(container, v Value) bool {
	u := firstUnknown(v)
	if text, ok := AsString(container); ok {
		return s.textContains(text, v)
	}
	switch c := container.(type) {
	case *Unknown:
		if c.Guess == nil {
			// One test for every item, or a loop over n columns would have 2^n paths.
			return s.Decide("an item in "+c.Name, true)
		}
		return s.Decide(label(v)+" in "+c.Name, s.contains(c.Guess, guessOf(v)))
	case *List:
		if u != nil && len(u.Among) > 0 && !slices.ContainsFunc(u.Among, func(one Value) bool { return !s.contains(c, one) }) {
			return true
		}
		if u != nil && len(c.Items) > 1 && s.path.minor(u.Name) { // one test, not one for each item
			return s.Decide(u.Name+" in "+s.Text(c), u.Guess != nil && s.contains(c, u.Guess))
		}
		return s.indexOf(c.Items, v) >= 0
	case *Dict:
		_, found := s.dictItem(c, v)
		return found
	case *Set:
		return s.contains(&c.members, v)
	case *view:
		if c.part == keysPart {
			return s.contains(c.dict, v)
		}
	case *Object:
		if c.Mapping && u == nil {
			return s.isDefined(s.item(c, v))
		}
	case byteString:
		s.unsupported("searching bytes")
	}
	next := s.Iter(container)
	for item, ok := next(s); ok; item, ok = next(s) {
		if s.equalItems(item, v) {
			return true
		}
	}
	return false
}

func (s *State) textContains(text string, part Value) bool {
	if u := firstUnknown(part); u != nil {
		return s.Decide(u.Name+" in "+label(text), strings.Contains(text, Str(guessOf(u))))
	}
	if s.IsApproximate(text) {
		return s.approximateContains(text, Str(part))
	}
	if strings.Contains(s.Text(text), Str(part)) && !isOthers(text) {
		return true
	}
	if isOthers(text) || (holdsUnknown(text) && placeholderIn(text) != "") {
		return s.Decide("an unlisted column's name holds the text looked for", false)
	}
	return s.mayHold(text, Str(part))
}

func (s *State) indexOf(items []Value, v Value) int {
	return slices.IndexFunc(items, func(item Value) bool { return s.equalItems(item, v) })
}

// same is Python's "is". Whether two equal strings are one object is up to the interpreter.
func (s *State) same(a, b Value) bool {
	switch a := a.(type) {
	case nil, bool, *Dict, *Set, *Iterator, *Object, *Macro, *namespace, *loopVariable, *view:
		return a == b
	case int:
		if a >= -5 && a <= 256 { // CPython keeps one object for each of these
			return a == b
		}
	case *List:
		if !a.tuple || a == b {
			return a == b
		}
	}
	if (typeName(a) != typeName(b) && (Defined(a) || Defined(b))) || !s.Equal(a, b) {
		return false
	}
	s.unsupported("sameas on two equal values")
	return false
}
