package jinja

import (
	"cmp"
	"math"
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
		return v.filled || s.Decide(v.Name, v.Guess == nil || s.Truth(v.Guess))
	}
	return true
}

func number(v Value) (float64, bool) {
	if f, ok := v.(float64); ok {
		return f, true
	}
	n, ok := whole(v)
	return float64(n), ok
}

func whole(v Value) (int, bool) {
	if b, ok := v.(bool); ok {
		if b {
			return 1, true
		}
		return 0, true
	}
	n, ok := v.(int)
	return n, ok
}

func (s *State) integer(v Value) int {
	n, ok := whole(guessOf(v))
	if !ok {
		s.Fail("expected a whole number, found %s", describe(v))
	}
	return n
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
	switch a := a.(type) {
	case string:
		b, ok := b.(string)
		s.Charge((len(a) + len(b)) / 64)
		return ok && (a == b || s.differentStringsEqual(a, b))
	case nil:
		return b == nil
	case Undefined:
		return !Defined(b)
	case *Object:
		b, ok := b.(*Object)
		return ok && a.Text == b.Text
	case *List:
		b, ok := b.(*List)
		s.enter()
		defer s.leave()
		return ok && a.tuple == b.tuple && slices.EqualFunc(a.Items, b.Items, s.Equal)
	case *Dict:
		b, ok := b.(*Dict)
		return ok && s.equalDicts(a, b)
	}
	x, isNumber := number(a)
	y, ok := number(b)
	return isNumber && ok && x == y
}

func (s *State) equalDicts(a, b *Dict) bool {
	s.enter()
	defer s.leave()
	for key, v := range a.All() {
		if w, ok := b.Lookup(key); !ok || !s.Equal(v, w) {
			return false
		}
	}
	return a.Len() == b.Len()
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
		return s.Decide(label(a)+" "+op+" "+label(b), op[0] == '>')
	}
	order := s.order(a, b)
	return order < 0 && op[0] == '<' || order > 0 && op[0] == '>' || order == 0 && len(op) == 2
}

// label writes an operand into the name of a test.
func label(v Value) string {
	if u, ok := v.(*Unknown); ok {
		return u.Name
	}
	if text, ok := v.(string); ok && len(text) > longestName { // SQL that is being built, which is slow to quote
		return shortened(text)
	}
	return repr(v)
}

func (s *State) order(a, b Value) int {
	s.Charge(1)
	x, isNumber := number(a)
	if y, ok := number(b); ok && isNumber {
		return cmp.Compare(x, y)
	}
	left, isList := a.(*List)
	if right, ok := b.(*List); ok && isList {
		s.enter()
		defer s.leave()
		return slices.CompareFunc(left.Items, right.Items, s.order)
	}
	_, isString := a.(string)
	if _, ok := b.(string); (!ok || !isString) && firstUnknown(a, b) == nil {
		s.Fail("cannot order %s and %s", describe(a), describe(b))
	}
	return strings.Compare(s.Text(a), s.Text(b))
}

func (s *State) contains(container, v Value) bool {
	u := firstUnknown(v)
	switch c := container.(type) {
	case *Unknown:
		if c.Guess == nil {
			// One test for every item, or a loop over n columns would have 2^n paths.
			return s.Decide("an item in "+c.Name, true)
		}
		return s.Decide(label(v)+" in "+c.Name, s.contains(c.Guess, Str(v)))
	case string:
		if u != nil {
			return s.Decide(u.Name+" in "+quote(c), strings.Contains(c, u.text()))
		}
		if strings.EqualFold(c, Others) {
			return s.Decide("an unlisted column's name holds the text looked for", false)
		}
		return strings.Contains(s.Text(c), Str(v)) || s.mayHold(c, Str(v))
	case *List:
		if u != nil && len(u.Among) > 0 && !slices.ContainsFunc(u.Among, func(one Value) bool { return !s.contains(c, one) }) {
			return true
		}
		if u != nil && len(c.Items) > 1 && s.path.minor(u.Name) { // one test, not one for each item
			return s.Decide(u.Name+" in "+s.Text(c), u.Guess != nil && s.contains(c, u.Guess))
		}
	case *Dict:
		if text, _ := v.(string); u == nil && !strings.EqualFold(text, Others) {
			return c.find(v) >= 0
		}
	}
	return slices.ContainsFunc(s.Items(container), func(item Value) bool { return s.Equal(item, v) })
}

func (s *State) arithmetic(op string, a, b Value) Value {
	if s.Charge(1); s.flow == returning {
		return a
	}
	_, leftText := a.(string)
	_, rightText := b.(string)
	if op == "~" || op == "+" && (leftText && rightText || (leftText || rightText) && firstUnknown(a, b) != nil) {
		return s.concat(a, b)
	}
	if format, ok := a.(string); ok && op == "%" {
		return s.percent(format, b)
	}
	left, leftList := a.(*List)
	right, rightList := b.(*List)
	if u := firstUnknown(a, b); op == "+" && (leftList && rightList || u != nil && (leftList || rightList)) {
		return &List{Items: slices.Concat(s.Items(a), s.Items(b)), tuple: leftList && rightList && left.tuple && right.tuple}
	} else if u != nil {
		return s.unknownArithmetic(u, op, a, b)
	}
	if op == "*" && (leftText || leftList) {
		return s.repeat(a, s.integer(b))
	}
	if op == "*" && (rightText || rightList) {
		return s.repeat(b, s.integer(a))
	}
	return s.calculate(op, a, b)
}

// unknownArithmetic applies an operator to the guesses too, unless it could divide by zero.
func (s *State) unknownArithmetic(u *Unknown, op string, a, b Value) Value {
	result := u.combine(s, a, op, b)
	if x, y := guessOf(a), guessOf(b); firstUnknown(x, y) == nil && op != "/" && op != "//" && op != "%" {
		result.Guess = s.arithmetic(op, x, y)
	}
	return result
}

func (s *State) concat(a, b Value) Value {
	x, y := Str(a), Str(b)
	s.reserve(len(x) + len(y))
	if u := firstUnknown(a, b); u != nil {
		joined := u.combine(s, a, "~", b)
		joined.Guess, joined.filled = x+y, filled(a) || filled(b)
		return joined
	}
	return x + y
}

// concatAll copies each part once: a macro may wrap a long expression hundreds of times.
func (s *State) concatAll(parts []Value) Value {
	if firstUnknown(parts...) != nil || s.flow == returning {
		v := parts[0]
		for _, part := range parts[1:] {
			v = s.arithmetic("~", v, part)
		}
		return v
	}
	texts, size := make([]string, len(parts)), 0
	for i, part := range parts {
		texts[i] = Str(part)
		if size += len(texts[i]); size > MaxOutput {
			break
		}
	}
	s.reserve(size)
	return strings.Join(texts, "")
}

func (s *State) repeat(v Value, n int) Value {
	n = min(max(n, 0), MaxOutput+1)
	if l, ok := v.(*List); ok {
		s.reserve(16 * n * len(l.Items))
		return &List{Items: slices.Repeat(l.Items, n), tuple: l.tuple}
	}
	s.reserve(n * len(Str(v)))
	return strings.Repeat(Str(v), n)
}

func (s *State) calculate(op string, a, b Value) Value {
	x, isNumber := number(a)
	y, ok := number(b)
	if !isNumber || !ok {
		if op == "-" && !isNumber && !ok { // dbt's sets are lists here
			return s.difference(a, b)
		}
		s.Fail("cannot apply %s to %s and %s", op, describe(a), describe(b))
	}
	if y == 0 && (op[0] == '/' || op == "%") {
		s.Fail("division by zero")
	}
	var result float64
	switch op {
	case "+":
		result = x + y
	case "-":
		result = x - y
	case "*":
		result = x * y
	case "/":
		return x / y
	case "//":
		result = math.Floor(x / y)
	case "%":
		result = x - y*math.Floor(x/y)
	default:
		result = math.Pow(x, y)
	}
	_, leftWhole := whole(a)
	_, rightWhole := whole(b)
	if leftWhole && rightWhole && result == math.Trunc(result) && math.Abs(result) < 1<<63 {
		return int(result)
	}
	return result
}

func (s *State) difference(a, b Value) *List {
	return NewList(slices.DeleteFunc(slices.Clone(s.Items(a)), func(v Value) bool { return s.contains(b, v) })...)
}
