package lsp

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
)

// A text converts between bytes and an editor's positions, which count lines and UTF-16 units from 0.
type text struct {
	contents string
	lines    *source.Lines
}

func newText(contents string) *text { return &text{contents, source.NewLines(contents)} }

func (t *text) position(offset int) protocol.Position {
	offset = max(0, min(offset, len(t.contents)))
	line, _ := t.lines.Locate(offset)
	units := 0
	for _, r := range t.contents[t.lines.Start(line):offset] {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(line - 1), Character: uint32(units)}
}

// offset returns the byte at a position. One past the end of its line, or of the text, is at that end.
func (t *text) offset(at protocol.Position) int {
	return t.advance(int(at.Line)+1, int(at.Character), utf16.RuneLen)
}

// locate returns the byte at a report's line and column, which count characters from 1.
func (t *text) locate(line, column int) int {
	return t.advance(max(1, line), column-1, func(rune) int { return 1 })
}

// advance returns the byte that lies some units into a line.
func (t *text) advance(line, units int, width func(rune) int) int {
	if line > t.lines.Count() {
		return len(t.contents)
	}
	contents := t.lines.Line(line)
	for i, r := range contents {
		if units <= 0 {
			return t.lines.Start(line) + i
		}
		units -= width(r)
	}
	return t.lines.Start(line) + len(contents)
}

// lineAt returns the line that holds a byte, without its end.
func (t *text) lineAt(offset int) source.Span {
	line, _ := t.lines.Locate(offset)
	start := t.lines.Start(line)
	return source.Span{Start: start, End: start + len(t.lines.Line(line))}
}

func (t *text) rangeOf(span source.Span) protocol.Range {
	return protocol.Range{Start: t.position(span.Start), End: t.position(span.End)}
}

// visible widens an empty span, so that it can be underlined: to the end of its line, or else to the character before it.
func (t *text) visible(span source.Span) source.Span {
	if span.Start < span.End {
		return span
	}
	end := t.lineAt(span.Start).End
	if strings.TrimSpace(t.contents[span.Start:max(span.Start, end)]) != "" {
		return source.Span{Start: span.Start, End: end}
	}
	before := strings.TrimRightFunc(t.contents[:span.Start], unicode.IsSpace)
	_, size := utf8.DecodeLastRuneInString(before)
	return source.Span{Start: len(before) - size, End: len(before)}
}

// withOwnLineEnds returns new lines as this text writes them.
func (t *text) withOwnLineEnds(lines string) string {
	if !strings.Contains(t.contents, "\r\n") {
		return lines
	}
	return strings.ReplaceAll(strings.ReplaceAll(lines, "\r\n", "\n"), "\n", "\r\n")
}

// A file leads from a file's text, as govlint reads it, to the buffers in which the editor shows it.
type file struct {
	*text
	parts []part
}

// A part is a buffer, and its place in its file.
type part struct {
	*text
	uri uri.URI
	// start is the offset in the file of the buffer's first byte. It is negative after a byte order mark.
	start int
	// quoted is set when the file has the buffer as a string of JSON.
	quoted bool
}

func (p part) toFile(offset int) int {
	if p.quoted {
		return p.start + len(escape(p.contents[:offset]))
	}
	return max(0, p.start+offset)
}

func (p part) fromFile(file string, offset int) int {
	offset = max(offset, p.start)
	if p.quoted {
		return len(unescape(file[p.start:min(offset, p.toFile(len(p.contents)))]))
	}
	return min(offset-p.start, len(p.contents))
}

// find returns the part in which a span of the file begins, and the span in that part.
func (f *file) find(span source.Span) (part, source.Span) {
	found := f.parts[0]
	for _, p := range f.parts {
		if p.start <= span.Start {
			found = p
		}
	}
	return found, source.Span{Start: found.fromFile(f.contents, span.Start), End: found.fromFile(f.contents, span.End)}
}

// spanOf returns the bytes of a report's location. One with no end covers nothing.
func (f *file) spanOf(at report.Location) source.Span {
	start := f.locate(at.Line, at.Column)
	if at.EndLine == 0 {
		return source.Span{Start: start, End: start}
	}
	return source.Span{Start: start, End: f.locate(at.EndLine, at.EndColumn)}
}

// show returns where the editor is to underline a span, or to go to it.
func (f *file) show(span source.Span) protocol.Location {
	p, inPart := f.find(span)
	return protocol.Location{URI: p.uri, Range: p.rangeOf(p.visible(inPart))}
}
