package jinja

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

func (s *State) exec(body []statement) {
	for i := 0; i < len(body) && s.flow == running; i++ {
		if s.depth == 0 {
			s.at = body[i].Span
			s.called = ""
		}
		s.Charge(2)
		body[i].run(s)
	}
}

func printValue(e expr, tag source.Span) func(*State) {
	return func(s *State) {
		v := e(s)
		if s.flow != running {
			return
		}
		s.printed = v
		if u, ok := v.(*Unknown); ok && u.Guess != nil && s.captures > 0 {
			s.guessesPrinted = append(s.guessesPrinted, u)
			v = u.Guess
		}
		s.write(Str(v), source.Segment{Source: tag, Macro: s.called})
	}
}

// capture runs body and returns what it printed.
func (s *State) capture(body []statement) string {
	return Str(s.captureValue(body))
}

// captureValue is capture, except that an unknown which is printed on its own stays unknown.
func (s *State) captureValue(body []statement) Value {
	start := len(s.out)
	firstHeld := len(s.guessesPrinted)
	s.printed = nil
	s.captures++
	s.exec(body)
	s.captures--
	text := string(s.out[start:])
	s.out = s.out[:start]
	held := s.guessesPrinted[firstHeld:]
	s.guessesPrinted = s.guessesPrinted[:firstHeld]
	if len(held) == 1 && strings.TrimSpace(text) == strings.TrimSpace(Str(held[0].Guess)) {
		whole := held[0].derive("")
		whole.Guess = text
		whole.nonEmpty = held[0].nonEmpty
		return whole
	}
	for _, u := range held {
		u.useGuess()
	}
	return text
}

// A branch is one arm of an if. The else arm has no test.
type branch struct {
	test expr
	body []statement
	// positionUse is set where the test is on the loop's position.
	positionUse positionUse
}

func (s *State) branch(branches []branch) {
	for _, b := range branches {
		if b.test == nil || s.Truth(b.test(s)) {
			if b.positionUse != placesSeparators {
				s.checkPositionUse(b.positionUse)
			}
			s.exec(b.body)
			return
		}
	}
}

// A target is a variable, an attribute of a namespace, or several targets to unpack into.
type target struct {
	name, attr string
	parts      []target
}

func (s *State) assign(t target, v Value) {
	switch {
	case t.attr != "":
		ns, ok := s.lookup(t.name, nil).(*namespace)
		if !ok {
			s.Fail("%q is not a namespace, so its attributes cannot be set", t.name)
		}
		ns.fields.Set(t.attr, v)
	case t.parts == nil:
		s.scope.set(t.name, v)
	default:
		for i, item := range s.unpack(v, len(t.parts)) {
			s.assign(t.parts[i], item)
		}
	}
}

// define sets a macro that a template defines. If the project has one of that name, which is called depends on dbt's version.
func (s *State) define(m *Macro) {
	if s.globals != nil {
		other, ok := s.globals(s, m.Name).(*Macro)
		if ok && other.Package != "dbt" && s.Decide("the project's "+m.Name+" is called", false) {
			return
		}
	}
	s.scope.set(m.Name, m.closure(s.scope))
}
