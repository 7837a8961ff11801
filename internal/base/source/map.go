package source

import (
	"sort"
	"strings"
)

// A Map leads from generated text back to the file that it was made from. Its segments are in
// order of Offset, and each ends where the next begins. An empty Map says that the text is the file's own.
type Map []Segment

// A Segment is a stretch of generated text that comes from one span of the file.
type Segment struct {
	// Offset is where it begins in the generated text.
	Offset int
	Source Span
	// Literal is set when the text is the file's, byte for byte. Any other text maps to all of Source.
	Literal bool
	// Macro names the macro that gave the text, if any.
	Macro string
}

// index returns the segment that holds an offset. The map must not be empty.
func (m Map) index(offset int) int {
	after := sort.Search(len(m), func(i int) bool { return m[i].Offset > offset })
	return max(0, after-1)
}

// Source returns the span of the file that a span of the generated text comes from.
func (m Map) Source(generated Span) Span {
	if len(m) == 0 {
		return generated
	}
	first := m[m.index(generated.Start)]
	last := m[m.index(max(generated.Start, generated.End-1))]
	span := Span{Start: first.Source.Start, End: last.Source.End}
	if first.Literal {
		span.Start = min(first.Source.Start+generated.Start-first.Offset, first.Source.End)
	}
	if last.Literal {
		span.End = min(last.Source.Start+generated.End-last.Offset, last.Source.End)
	}
	if span.End < span.Start { // the text wraps round a loop
		span.End = first.Source.End
	}
	return span
}

// Macro names the macro that gave the text at an offset, or returns "".
func (m Map) Macro(offset int) string {
	if len(m) == 0 {
		return ""
	}
	return m[m.index(offset)].Macro
}

// A Builder puts a text together from pieces of a file, and keeps its Map.
type Builder struct {
	text     strings.Builder
	segments Map
}

// Len returns the length of the text so far.
func (b *Builder) Len() int { return b.text.Len() }

// String returns the text.
func (b *Builder) String() string { return b.text.String() }

// Map returns the way back from the text.
func (b *Builder) Map() Map { return b.segments }

// Copy adds text that stands in the file just so, from the offset start.
func (b *Builder) Copy(text string, start int) {
	b.add(text, Segment{Source: Span{Start: start, End: start + len(text)}, Literal: true})
}

// Write adds text that a span of the file stands for, as the value of an escape or of a variable does.
func (b *Builder) Write(text string, from Span) {
	b.add(text, Segment{Source: from})
}

// Append adds a span of another generated text, which has its own way back to the same file.
func (b *Builder) Append(text string, m Map, span Span) {
	if len(m) == 0 {
		b.Copy(text[span.Start:span.End], span.Start)
		return
	}
	for i := m.index(span.Start); i < len(m) && m[i].Offset < span.End; i++ {
		part := Span{Start: max(span.Start, m[i].Offset), End: span.End}
		if i+1 < len(m) {
			part.End = min(part.End, m[i+1].Offset)
		}
		segment := m[i]
		segment.Source = m.Source(part)
		b.add(text[part.Start:part.End], segment)
	}
}

func (b *Builder) add(text string, segment Segment) {
	if text == "" {
		return
	}
	segment.Offset = b.text.Len()
	b.text.WriteString(text)
	if len(b.segments) > 0 {
		last := &b.segments[len(b.segments)-1]
		sameLength := last.Source.End-last.Source.Start == segment.Offset-last.Offset
		if last.Literal && segment.Literal && sameLength && last.Source.End == segment.Source.Start {
			last.Source.End = segment.Source.End
			return
		}
	}
	b.segments = append(b.segments, segment)
}
