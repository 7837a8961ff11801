// Package resolve works out which columns SQL statements read, and how.
// It is pure, and safe for concurrent use.
package resolve

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Options says what names mean.
type Options struct {
	// Catalog may be nil. A table that it lacks may have any column.
	Catalog *Catalog
	// Database and Schema complete the table names that lack them.
	Database, Schema string
}

// A Statement is what one SQL statement does with data. Only Statements makes one that package
// verdict accepts, and a change to its fields does not change how it is judged.
type Statement struct {
	sealed
	Span parser.Span `json:"span"`
	// Kind is a lower-case keyword, such as "select" or "insert". It is empty when the statement did not parse.
	Kind string `json:"kind"`
	// Tables has an entry for each mention of a table. CTEs and the text's own temporary tables are not tables.
	Tables []Access `json:"tables,omitempty"`
	// Reads has one entry for each column and use.
	Reads []Read `json:"reads,omitempty"`
	// Outputs are the columns of the result, or of the table or view that is created.
	Outputs []Output `json:"outputs,omitempty"`
	// Writes are the columns of tables that are given a value.
	Writes []Write `json:"writes,omitempty"`
	// Problems lists what was not understood. With any, the rest is incomplete.
	Problems []Problem `json:"problems,omitempty"`
}

// sealed gives the embedded field a name that is not exported.
type sealed = resolver.Sealed

// An Access is one mention of a table.
type Access struct {
	Table Ref         `json:"table"`
	Span  parser.Span `json:"span"`
	// Written is set for the target of a write, and Scanned when rows are read.
	Written bool `json:"written,omitempty"`
	Scanned bool `json:"scanned,omitempty"`
}

// A Read is a column of a table, and what is done with it.
type Read struct {
	Table Ref `json:"table"`
	// Column is "*" for the columns of a table that the catalog does not list.
	Column string `json:"column"`
	// Use is "output", "count", "filter", "join", "group", "order" or "unused".
	Use string `json:"use"`
	// Function is the first function that changes the value, in lower case, or "".
	Function string `json:"function,omitempty"`
	// Span is where the statement first names the column, or else the star that takes it.
	Span parser.Span `json:"span"`
}

// Ref names the column that is read.
func (r Read) Ref() Ref {
	ref := r.Table
	ref.Column = r.Column
	return ref
}

// An Output is one column of a result.
type Output struct {
	// Name is "*" for the columns of tables that the catalog does not list.
	Name string      `json:"name"`
	Span parser.Span `json:"span"`
	// Sources are the columns that it is computed from. One whose use is not "output" only steers the value, or is counted.
	Sources []Read `json:"sources,omitempty"`
}

// A Write gives a value to a column of a table.
type Write struct {
	Table Ref `json:"table"`
	Output
}

// A Problem is a part of a statement that was not understood.
type Problem struct {
	// Kind is "unparsed-sql", "unresolved-name" or "opaque-sql".
	Kind    string      `json:"kind"`
	Span    parser.Span `json:"span"`
	Message string      `json:"message"`
	Help    string      `json:"help,omitempty"`
}

// Statements resolves the statements of one text, in order: USE, variables and whatever
// the text creates carry forward. It returns one result for each.
func Statements(statements []parser.Statement, opts Options) []Statement {
	script := &resolver.Script{
		Parsed:  slices.Clone(statements),
		Options: resolver.Options{Catalog: (*resolver.Catalog)(opts.Catalog), Database: opts.Database, Schema: opts.Schema, Sources: true},
	}
	for i, s := range script.Parsed {
		if s == (parser.Statement{}) {
			script.Parsed[i] = parser.Statement(syntax.Refused(s.Err().Error()))
		}
	}
	script.Resolved = resolver.Statements(script.Parsed, script.Options)
	results := make([]Statement, len(statements))
	for i := range results {
		results[i] = statementOf(&script.Resolved[i])
		results[i].sealed = resolver.Seal(script, i)
	}
	return results
}

func statementOf(s *resolver.Statement) Statement {
	result := Statement{Span: s.Span, Kind: s.Kind, Reads: readsOf(s.Reads)}
	for _, a := range s.Tables {
		result.Tables = append(result.Tables, Access{Table: Ref(a.Table.Ref("")), Span: a.Span, Written: a.Written, Scanned: a.Scanned})
	}
	for _, out := range s.Outputs {
		result.Outputs = append(result.Outputs, outputOf(out))
	}
	for _, w := range s.Writes {
		result.Writes = append(result.Writes, Write{Table: Ref(w.Table.Ref("")), Output: outputOf(w.Output)})
	}
	for _, p := range s.Problems {
		result.Problems = append(result.Problems, Problem{Kind: p.Kind.String(), Span: p.Span, Message: p.Message, Help: p.Help})
	}
	return result
}

func outputOf(out resolver.Output) Output {
	return Output{Name: out.Name, Span: out.Span, Sources: readsOf(out.Sources)}
}

func readsOf(reads []resolver.Read) []Read {
	var all []Read
	for i := range reads {
		r := &reads[i]
		all = append(all, Read{Table: Ref(r.Table.Ref("")), Column: r.Column, Use: r.Use.String(), Function: r.Function, Span: r.Span})
	}
	return all
}
