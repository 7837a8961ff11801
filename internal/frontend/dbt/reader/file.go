package reader

import (
	"strings"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

// A File is a text and its path from the project's root.
type File struct {
	Path, Text string
}

// A Place is a range of a file.
type Place struct {
	File *File
	jinja.Span
}

// Find returns the place of the first whole word that equals word, or else the start of the file.
func (f *File) Find(word string) Place {
	if f == nil {
		return Place{}
	}
	from := 0
	for word != "" {
		i := strings.Index(f.Text[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || !IsWordByte(f.Text[start-1])) && (end == len(f.Text) || !IsWordByte(f.Text[end])) {
			return Place{f, jinja.Span{Start: start, End: end}}
		}
		from = end
	}
	return Place{File: f}
}

// IsWordByte reports whether c can be part of an unquoted name.
func IsWordByte(c byte) bool {
	isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_' || c >= utf8.RuneSelf
}

// Position returns where the place starts.
func (p Place) Position() source.Position {
	if p.File == nil {
		return source.Position{}
	}
	line, column := source.NewLines(p.File.Text[:p.Start]).Locate(p.Start)
	return source.Position{Path: p.File.Path, Line: line, Column: column}
}

// A Fault is a reason why something could not be analysed.
type Fault struct {
	// Rule is one of those for SQL that could not be checked.
	Rule          rule.ID
	Message, Help string
	At            Place
	// AnyTable is set when the code reads a table whose name could be any.
	AnyTable bool
	// AnyColumn is set when it reads a column whose name is not wholly known.
	AnyColumn bool
	// Raised is set when the code stops itself, so that dbt builds nothing either.
	Raised bool
}

func newFault(id rule.ID, message, help string, at Place) *Fault {
	return &Fault{Rule: id, Message: message, Help: help, At: at}
}
