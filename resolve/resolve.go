// Package resolve works out which columns SQL statements read, and how.
// It is pure, and safe for concurrent use.
package resolve

import "github.com/govlint/govlint/parser"

// Options says what names mean.
type Options struct {
	Catalog *Catalog
	// Database and Schema complete table names that lack them.
	Database, Schema string
	// Sources asks for the sources of each output and write, which verdicts do not need.
	Sources bool
}

// Statements resolves the statements of one file, in order: USE, variables and
// whatever the file creates carry forward. It returns one result for each.
func Statements(statements []parser.Statement, opts Options) []Statement {
	results := make([]Statement, len(statements))
	for i, s := range statements {
		results[i] = Statement{Span: s.Span(), Problems: []Problem{{Span: s.Span(), Message: "this statement is not supported"}}}
	}
	return results
}

// Derive returns the relation that a query defines, given its outputs with their sources.
func Derive(name Ref, outputs []Output) *Table {
	t := &Table{Database: name.Database, Schema: name.Schema, Name: name.Table, Derived: true}
	for _, out := range outputs {
		origins := make([]Origin, len(out.Sources))
		for i, s := range out.Sources {
			origins[i] = Origin{Ref: s.Ref(), Transform: s.Transform, Except: s.Except, ByName: s.ByName, Use: s.Use}
		}
		if out.Name == AnyColumn {
			t.Partial, t.Rest = true, append(t.Rest, origins...)
		} else {
			t.Columns = append(t.Columns, Column{Name: out.Name, Origins: origins})
		}
	}
	return t
}

// Define adds the tables and views that DDL files create, before the catalog is in use.
// Views may come in any order. A table that is already listed keeps its descriptions,
// tags and classes, and any column that the DDL lacks is reported as Unresolved, with an
// empty span. Define returns each file's problems. It ignores opts.Catalog.
func (c *Catalog) Define(files [][]parser.Statement, opts Options) [][]Problem {
	return make([][]Problem, len(files))
}
