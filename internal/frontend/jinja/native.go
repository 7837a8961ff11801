package jinja

import "strings"

// Native reads a string that spells a literal as that value, and leaves all else alone.
func Native(v Value) Value {
	text, ok := AsString(v)
	if !ok {
		return v
	}
	var literal Value
	err := Run(nil, nil, func(s *State) {
		p := &parser{lexer: lexer{src: "{{ " + strings.TrimSpace(text) + " }}"}, frame: &frame{}}
		p.open(0, "}}")
		e := p.unary()
		if p.close().End < len(p.src) || p.reads > 0 {
			s.Fail("it is no literal")
		}
		literal = e(s)
	})
	if err != nil || !Defined(literal) {
		return text
	}
	return literal
}
