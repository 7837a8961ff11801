package jinja

import (
	"github.com/govlint/govlint/internal/base/source"
)

// An Output is a rendered template.
type Output struct {
	Text string
	// Map leads back to the template. Literal text maps byte for byte, and printed text to its tag.
	Map source.Map
	// Calls lists the text that each macro call gave.
	Calls []Call
	// Mentioned lists the strings that were compared with Others.
	Mentioned []string
	// Incomplete is set when Rehearse went on past something that is not defined.
	Incomplete bool
}

// A Call is a macro and the text that it gave.
type Call struct {
	Macro *Macro
	Args  Args
	Text  string
}

func (s *State) write(text string, from source.Segment) {
	if text == "" {
		return
	}
	s.Charge(len(text) / 16)
	if len(s.out)+len(text) > MaxOutput {
		s.reserve(len(s.out) + len(text))
	}
	if s.captures == 0 {
		s.Charge(8)
		from.Offset = len(s.out)
		s.result.Map = append(s.result.Map, from)
	}
	s.out = append(s.out, text...)
}
