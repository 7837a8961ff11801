package jinja

import (
	"sort"
)

// An Output is a rendered template.
type Output struct {
	Text   string
	pieces []piece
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

// A piece is a stretch of the output that comes from one span of the template.
type piece struct {
	offset  int
	source  Span
	macro   string
	literal bool
}

// Source maps a range of the output to the template. Literal text maps byte for byte,
// and printed text to its tag; macro names the macro that the tag called, if any.
func (o *Output) Source(start, end int) (span Span, macro string) {
	if len(o.pieces) == 0 {
		return Span{}, ""
	}
	at := func(offset int) piece {
		after := sort.Search(len(o.pieces), func(i int) bool { return o.pieces[i].offset > offset })
		return o.pieces[max(0, after-1)]
	}
	first, last := at(start), at(max(start, end-1))
	span = Span{first.source.Start, last.source.End}
	if first.literal {
		span.Start = min(first.source.Start+start-first.offset, first.source.End)
	}
	if last.literal {
		span.End = min(last.source.Start+end-last.offset, last.source.End)
	}
	if span.End < span.Start { // the range wraps round a loop
		span.End = first.source.End
	}
	return span, first.macro
}

func (s *State) write(text string, from piece) {
	if text == "" {
		return
	}
	s.Charge(len(text) / 16)
	if len(s.out)+len(text) > MaxOutput {
		s.reserve(len(s.out) + len(text))
	}
	if s.captures == 0 {
		s.Charge(8)
		from.offset = len(s.out)
		s.result.pieces = append(s.result.pieces, from)
	}
	s.out = append(s.out, text...)
}
