package jinja

import (
	"math/big"
	"slices"
	"strings"
)

// Add is Python's +.
func (s *State) Add(a, b Value) Value { return s.arithmetic("+", a, b) }

func (s *State) arithmetic(op string, a, b Value) Value {
	s.Charge(1)
	if s.flow == returning {
		return a
	}
	_, leftText := AsString(a)
	_, rightText := AsString(b)
	left, leftList := a.(*List)
	right, rightList := b.(*List)
	u := firstUnknown(a, b)
	switch {
	case op == "%" && leftText:
		return s.percent(a, b)
	case u != nil:
		return s.unknownArithmetic(u, op, a, b)
	case op == "+" && leftText && rightText:
		return s.addTexts(a, b)
	case op == "+" && leftList && rightList:
		s.Charge(len(left.Items) + len(right.Items))
		return &List{
			Items:     slices.Concat(left.Items, right.Items),
			tuple:     left.tuple,
			unordered: left.unordered || right.unordered,
		}
	case op == "*" && (leftText || leftList):
		return s.repeat(a, s.Int(b))
	case op == "*" && (rightText || rightList):
		return s.repeat(b, s.Int(a))
	case op == "-" && (isSetLike(a) || isSetLike(b)):
		return s.NewSet(a).without(s, b)
	}
	return s.calculate(op, a, b)
}

func (s *State) addTexts(a, b Value) Value {
	if isMarkup(a) || isMarkup(b) {
		return markup(s.Text(Str(escape(a)) + Str(escape(b))))
	}
	return s.concat(a, b)
}

// unknownArithmetic applies an operator to the guesses too, unless it could divide by zero.
func (s *State) unknownArithmetic(u *Unknown, op string, a, b Value) Value {
	_, leftText := AsString(guessOf(a))
	_, rightText := AsString(guessOf(b))
	_, leftList := a.(*List)
	_, rightList := b.(*List)
	switch {
	case op == "+" && (leftText || rightText):
		return s.concat(a, b)
	case op == "+" && (leftList || rightList):
		return NewList(slices.Concat(s.Items(a), s.Items(b))...)
	}
	result := u.combine(s, a, op, b)
	x, y := guessOf(a), guessOf(b)
	divides := op[0] == '/' || op == "%"
	canDivide := isNumber(x) && isNumber(y) && y != 0 && y != 0.0
	if firstUnknown(x, y) == nil && (!divides || canDivide) {
		result.Guess = s.arithmetic(op, x, y)
	}
	return result
}

func (s *State) sign(op string, v Value) Value {
	switch v := v.(type) {
	case *Unknown:
		return v.deriveWithGuess(s, " "+op, func(guess Value) Value { return s.sign(op, guess) })
	case float64:
		if op == "-" {
			return -v
		}
		return v
	case bool, int, *big.Int:
		return s.calculate(op, 0, v)
	}
	s.Fail("cannot apply %s to %s", op, typeName(v))
	return nil
}

func (s *State) concat(a, b Value) Value {
	u := firstUnknown(a, b)
	if u == nil {
		x, y := Str(a), Str(b)
		s.reserve(len(x) + len(y))
		return x + y
	}
	x, y := Str(guessOf(a)), Str(guessOf(b))
	s.reserve(len(x) + len(y))
	joined := u.combine(s, a, "~", b)
	joined.Guess = x + y
	joined.nonEmpty = isNonEmpty(a) || isNonEmpty(b)
	return joined
}

// concatAll copies each part once: a macro may wrap a long expression hundreds of times.
func (s *State) concatAll(parts []Value) Value {
	if firstUnknown(parts...) == nil {
		return s.join(parts, "")
	}
	v := parts[0]
	for _, part := range parts[1:] {
		v = s.concat(v, part)
	}
	return v
}

func (s *State) join(items []Value, separator string) string {
	var few [8]string
	texts := few[:0]
	size := 0
	for _, item := range items {
		text := Str(item)
		size += len(text) + len(separator)
		if size > MaxOutput {
			break
		}
		texts = append(texts, text)
	}
	s.reserve(size)
	return strings.Join(texts, separator)
}

func (s *State) repeat(v Value, n int) Value {
	n = min(max(n, 0), MaxOutput+1)
	if l, ok := v.(*List); ok {
		s.reserve(16 * n * len(l.Items))
		return &List{Items: slices.Repeat(l.Items, n), tuple: l.tuple, unordered: l.unordered}
	}
	s.reserve(n * len(Str(v)))
	return keepMarkup(v, strings.Repeat(Str(v), n))
}
