package source

import (
	"strings"
	"unicode/utf8"
)

// A Span is a half-open range of bytes in a text.
type Span struct{ Start, End int }

// A Range is a span of a file. Its File is nil when the place is not known.
type Range struct {
	File *File
	Span
}

// Position returns where the range starts.
func (r Range) Position() Position {
	if r.File == nil {
		return Position{}
	}
	line, column := NewLines(r.File.Text[:r.Start]).Locate(r.Start)
	return Position{Path: r.File.Path, Line: line, Column: column}
}

// Range returns the bytes of the file from start to end.
func (f *File) Range(start, end int) Range {
	return Range{File: f, Span: Span{Start: start, End: end}}
}

// Find returns the range of the first whole word that equals word, or else the start of the file.
func (f *File) Find(word string) Range {
	if f == nil {
		return Range{}
	}
	from := 0
	for word != "" {
		i := strings.Index(f.Text[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || !IsWordByte(f.Text[start-1])) && (end == len(f.Text) || !IsWordByte(f.Text[end])) {
			return f.Range(start, end)
		}
		from = end
	}
	return Range{File: f}
}

// IsWordByte reports whether c can be part of an unquoted name.
func IsWordByte(c byte) bool {
	isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_' || c >= utf8.RuneSelf
}
