package source

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

// A Position is a place in a file. Line and Column start at 1, and are 0 when unknown.
type Position struct {
	Path         string
	Line, Column int
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.Path
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.Path, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Column)
}

// An Error is a mistake at a place in a project's files. Warnings have the same shape.
type Error struct {
	Position
	Message string
}

// Errorf returns an Error at a place.
func Errorf(at Position, format string, args ...any) *Error {
	return &Error{at, fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Message
	}
	return e.String() + ": " + e.Message
}

// stride is the distance between the character counts that Lines keeps, so that
// many findings on one huge line do not each count from its start.
const stride = 1024

// Lines finds lines and columns in a text. A line ends at LF, CRLF or a lone CR.
type Lines struct {
	text   string
	starts []int
	chars  []int // characters before each multiple of stride; nil if each byte is one
}

// NewLines indexes text.
func NewLines(text string) *Lines {
	l := &Lines{text: text, starts: make([]int, 1, strings.Count(text, "\n")+1)}
	var highBits byte
	for i := range len(text) {
		c := text[i]
		highBits |= c
		if c <= '\r' && (c == '\n' || c == '\r' && !strings.HasPrefix(text[i+1:], "\n")) {
			l.starts = append(l.starts, i+1)
		}
	}
	if highBits < utf8.RuneSelf {
		return l
	}
	l.chars = []int{0}
	for i := stride; i <= len(text); i += stride {
		l.chars = append(l.chars, l.chars[len(l.chars)-1]+countChars(text[i-stride:i]))
	}
	return l
}

// Locate returns the line and the column, in characters, of a byte offset. Both start at 1.
func (l *Lines) Locate(offset int) (line, column int) {
	offset = max(0, min(offset, len(l.text)))
	line = sort.SearchInts(l.starts, offset+1)
	return line, l.charsBefore(offset) - l.charsBefore(l.starts[line-1]) + 1
}

// Count returns the number of lines.
func (l *Lines) Count() int { return len(l.starts) }

// Start returns the byte offset at which a line starts.
func (l *Lines) Start(line int) int { return l.starts[line-1] }

// Line returns a line without its end, or "" if there is no such line.
func (l *Lines) Line(line int) string {
	if line < 1 || line > len(l.starts) {
		return ""
	}
	end := len(l.text)
	if line < len(l.starts) {
		end = l.starts[line]
	}
	return strings.TrimRight(l.text[l.starts[line-1]:end], "\r\n")
}

func (l *Lines) charsBefore(offset int) int {
	if l.chars == nil {
		return offset
	}
	block := offset / stride
	return l.chars[block] + countChars(l.text[block*stride:offset])
}

// countChars counts the bytes that begin a character. Unlike utf8.RuneCountInString, it is right for a text
// that is cut inside one.
func countChars(s string) int {
	n := 0
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n++
		}
	}
	return n
}
