package report

import (
	"strings"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/parser"
)

// A line longer than longLine bytes is shown from a little before the range.
const (
	longLine = 200
	lead     = 60
	ellipsis = "..."
)

// A Locator turns spans of one file into locations. It is not safe for concurrent use.
type Locator struct {
	path, text string
	lines      *source.Lines
	// redacted is text without its credentials, once it has been needed.
	redacted string
	// copies lets the findings on one line share its text.
	copies map[int]string
}

// NewLocator returns a locator for the decoded text of the file at path.
// It indexes the text on first use, since most files have no findings.
func NewLocator(path, text string) *Locator { return &Locator{path: path, text: text} }

// Lines returns the index of the file's lines.
func (l *Locator) Lines() *source.Lines {
	if l.lines == nil {
		l.lines = source.NewLines(l.text)
		l.copies = map[int]string{}
	}
	return l.lines
}

// shown returns the text as it may be shown.
func (l *Locator) shown() string {
	if l.redacted == "" {
		l.redacted = redact.SQL(l.text)
	}
	return l.redacted
}

// Text returns what a span covers.
func (l *Locator) Text(span parser.Span) string { return within(l.text, span) }

// Redacted returns what a span covers, less any credentials.
func (l *Locator) Redacted(span parser.Span) string { return within(l.shown(), span) }

func within(text string, span parser.Span) string {
	start := max(0, min(int(span.Start), len(text)))
	return text[start:max(start, min(int(span.End), len(text)))]
}

// Locate returns the location of a span. Its excerpt has no credentials.
func (l *Locator) Locate(span parser.Span) Location {
	lines := l.Lines()
	span.End = max(span.Start, span.End)
	at := Location{Path: l.path, Span: span}
	at.Line, at.Column = lines.Locate(int(span.Start))
	at.EndLine, at.EndColumn = lines.Locate(int(span.End))
	offset := lines.Start(at.Line)
	line := l.shown()[offset : offset+len(lines.Line(at.Line))]
	start := max(0, min(int(span.Start)-offset, len(line)))
	end := max(start, min(int(span.End)-offset, len(line)))
	if len(line) > longLine {
		at.Excerpt = clip(line, start, end)
		return at
	}
	if _, ok := l.copies[at.Line]; !ok {
		l.copies[at.Line] = strings.Clone(line)
	}
	at.Excerpt = Excerpt{l.copies[at.Line], int32(start), int32(end)}
	return at
}

// LocateRest returns the location that runs from a line and a column to the end of that line of YAML,
// less any comment or, inside braces, the entries that follow.
func (l *Locator) LocateRest(line, column int) Location {
	lines := l.Lines()
	if line < 1 || line > lines.Count() {
		return Location{Path: l.path}
	}
	text, start := lines.Line(line), 0
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(text[start:])
		start += size
	}
	text, _, _ = strings.Cut(text, " #")
	start = min(start, len(text))
	if i := strings.IndexAny(text[start:], ",}["); i > 0 && text[start+i] != '[' && strings.Contains(text[:start], "{") {
		text = text[:start+i]
	}
	offset := lines.Start(line)
	l.redacted = l.text // a policy speaks of secrets, and holds none
	return l.Locate(parser.Span{Start: int32(offset + start), End: int32(offset + len(strings.TrimRight(text, " \t")))})
}

func clip(line string, start, end int) Excerpt {
	from := charStart(line, max(0, start-lead))
	to := charStart(line, min(len(line), from+longLine-lead))
	var before, after string
	if from > 0 {
		before = ellipsis
	}
	if to < len(line) {
		after = ellipsis
	}
	shift := len(before) - from
	return Excerpt{before + line[from:to] + after, int32(start + shift), int32(min(end, to) + shift)}
}

// charStart moves an offset back to the first byte of its character.
func charStart(text string, offset int) int {
	for floor := max(0, offset-utf8.UTFMax); offset > floor && offset < len(text) && !utf8.RuneStart(text[offset]); {
		offset--
	}
	return offset
}
