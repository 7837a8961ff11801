package lsp

import (
	"math"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
)

// A text converts positions. A report counts characters from 1, and an editor counts UTF-16 units from 0.
type text struct{ lines *source.Lines }

func newText(contents string) *text { return &text{source.NewLines(contents)} }

func (t *text) position(line, column int) protocol.Position {
	units := 0
	for _, r := range t.lines.Line(line) {
		column--
		if column <= 0 {
			break
		}
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(max(0, line-1)), Character: uint32(units)}
}

func (t *text) lineEnd(line int) protocol.Position { return t.position(line, math.MaxInt) }

// rangeOf returns the range of a location. One that covers nothing runs to the end of its line, so that it can be seen.
func (t *text) rangeOf(at report.Location) protocol.Range {
	line := max(1, at.Line)
	r := protocol.Range{Start: t.position(line, at.Column), End: t.position(at.EndLine, at.EndColumn)}
	if at.EndLine == 0 || r.Start == r.End {
		r.End = t.lineEnd(line)
	}
	return r
}

func (t *text) spanRange(span source.Span) protocol.Range {
	return protocol.Range{Start: t.position(t.lines.Locate(span.Start)), End: t.position(t.lines.Locate(span.End))}
}

// offset returns the byte at a position. One past the end of its line is at that end.
func (t *text) offset(at protocol.Position) int {
	line := min(int(at.Line)+1, t.lines.Count())
	contents := t.lines.Line(line)
	units := 0
	for i, r := range contents {
		if units >= int(at.Character) {
			return t.lines.Start(line) + i
		}
		units += utf16.RuneLen(r)
	}
	return t.lines.Start(line) + len(contents)
}
