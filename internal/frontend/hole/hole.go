// Package hole holds the one rule for a part of SQL whose value only a real run has.
//
//   - Where only a value can stand, the hole is a parameter.
//   - In the name of a database or a schema, it matches any.
//   - Anywhere else it can be any SQL, so the statement is unchecked if governed data could be behind it.
//
// A front end writes Unknown or Value in the hole's place, and gives the unit to Fill.
package hole

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// The marks are plain words of one length, so that they survive quoting, joining and changes of case.
const (
	// Unknown marks a hole that may hold any text.
	Unknown = jinja.UnknownText
	// Value marks a hole that is known to hold one value, such as a date, a number or a bound parameter.
	Value = jinja.Harmless
)

// In reports whether a text holds a mark.
func In(text string) bool {
	// A search goes by its first letter, and few texts have many of this one.
	const rare = len("go")
	return strings.Contains(text, jinja.UnknownPrefix[rare:]) && strings.Contains(text, jinja.UnknownPrefix) ||
		strings.Contains(text, upperPrefix[rare:]) && strings.Contains(text, upperPrefix)
}

var upperPrefix = strings.ToUpper(jinja.UnknownPrefix)

// Fill puts SQL in the place of each mark in a unit, and lists under Holes those that can be any SQL.
func Fill(unit frontend.Unit) frontend.Unit {
	if !In(unit.SQL) {
		return unit
	}
	dialect := syntax.Dialects[unit.Dialect]
	f := &filler{unit: unit, dialect: dialect, sites: findSites(unit.Dialect, unit.SQL)}
	f.choose()
	text := f.build()
	filled := unit
	filled.SQL = text.String()
	filled.Map = text.Map()
	syntax.Lend(dialect, filled.SQL, func(statements []syntax.Unit) {
		filled.Holes = f.holes(statements)
	})
	return filled
}

// Whole returns a unit for SQL of which nothing is known, which a span of a file gives.
func Whole(dialect parser.Dialect, at source.Span, message, help string) frontend.Unit {
	var text source.Builder
	text.Write(statement.text, at)
	return frontend.Unit{
		SQL:     text.String(),
		Map:     text.Map(),
		Dialect: dialect,
		Holes:   []frontend.Hole{{Span: source.Span{End: text.Len()}, Message: message, Help: help, AnyTable: true}},
	}
}

// A filler chooses what stands in each site of one unit.
type filler struct {
	unit    frontend.Unit
	dialect *syntax.Dialect
	sites   []site
}

// build writes the SQL with each site's present choice, and notes where each lands.
func (f *filler) build() *source.Builder {
	text := &source.Builder{}
	done := 0
	for i := range f.sites {
		s := &f.sites[i]
		text.Append(f.unit.SQL, f.unit.Map, source.Span{Start: done, End: s.span.Start})
		s.filled.Start = text.Len()
		text.Write(s.choice().text, f.unit.Map.Source(s.span))
		s.filled.End = text.Len()
		done = s.span.End
	}
	text.Append(f.unit.SQL, f.unit.Map, source.Span{Start: done, End: len(f.unit.SQL)})
	return text
}
