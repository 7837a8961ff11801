package jinja

import (
	"strings"
)

// pick decides which of its possible values an unknown has.
func (s *State) pick(u *Unknown) Value {
	for _, v := range u.Among[1:] {
		if s.Decide(u.Name+" == "+Repr(v), false) {
			return v
		}
	}
	return u.Among[0]
}

// unknownEquals decides u == v. Once u has equalled a value it equals no other.
func (s *State) unknownEquals(u *Unknown, v Value) bool {
	if other, ok := v.(*Unknown); ok {
		return other.Name == u.Name || s.Decide(u.Name+" == "+other.Name, false)
	}
	if bound, ok := s.bound[u.Name]; ok {
		return s.Equal(bound, v)
	}
	if len(u.Among) > 0 {
		return s.Equal(s.pick(u), v)
	}
	if (u.Guess != nil && v == nil) || (u.nonEmpty && !s.Truth(v)) {
		return false
	}
	if !s.Decide(u.Name+" == "+Repr(v), u.Guess != nil && s.Equal(u.Guess, v)) {
		return false
	}
	if s.bound == nil {
		s.bound = map[string]Value{}
	}
	s.bound[u.Name] = v
	return true
}

// orderUnknown decides one of <, <=, > and >=.
func (s *State) orderUnknown(op string, a, b Value) bool {
	if u, ok := a.(*Unknown); ok && u.isLength && u.nonEmpty && isNumber(b) {
		// The length is at least 1, which settles the test for a small enough b.
		order, _ := compareNumbers(1, b)
		if order > 0 || (order == 0 && (op == ">=" || op == "<")) {
			return holds(op, order)
		}
	}
	first := op[0] == '>'
	x, y := guessOf(a), guessOf(b)
	if isNumber(x) && isNumber(y) {
		first = s.compare(op, x, y)
	}
	return s.Decide(label(a)+" "+op+" "+label(b), first)
}

// differentStringsEqual compares two strings that differ as written, but may hold placeholders.
func (s *State) differentStringsEqual(a, b string) bool {
	switch {
	case !mayHoldPlaceholder(a) && !mayHoldPlaceholder(b):
	case isOthers(a):
		s.mention(b)
	case isOthers(b):
		s.mention(a)
	case a != "" && b != "" && eitherIsComputed(a, b):
		return s.Decide("a computed text has the expected value", false)
	case standsForName(a) != standsForName(b) && isName(a) && isName(b):
		return s.Decide(strings.ToLower(min(a, b)+" is "+max(a, b)), false)
	}
	return false
}

// eitherIsComputed reports whether one of two texts holds an unknown, or just one lists names that are partly known.
func eitherIsComputed(a, b string) bool {
	if holdsUnknown(a) || holdsUnknown(b) {
		return true
	}
	return listsOthers(a) != listsOthers(b) && strings.Contains(a+b, ",")
}

// mayHold decides whether a name that is not wholly known holds a word that it does not show.
func (s *State) mayHold(name, word string) bool {
	return standsForName(name) && isName(word) && !standsForName(word) && s.Decide(strings.ToLower(name+" holds "+word), false)
}

func (s *State) mention(name string) {
	if !isOthers(name) {
		s.result.Mentioned = append(s.result.Mentioned, name)
	}
}
