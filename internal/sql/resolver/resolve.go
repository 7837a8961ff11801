// Package resolver works out which columns SQL statements read, and how.
// It is pure, and safe for concurrent use.
package resolver

import (
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Options says what names mean.
type Options struct {
	Catalog *Catalog
	// Database and Schema complete table names that lack them.
	Database, Schema string
	// Sources asks for the sources of each output and write, which verdicts do not need.
	Sources bool
	// SkipReads leaves Reads empty, for a caller that wants only the sources. No verdict can rest on such a result.
	SkipReads bool
	// SkipConditions leaves each Access.Where empty, which saves time where no policy has a row filter or a consent rule.
	SkipConditions bool
	// Filtered, if set, limits Access.Where to the tables whose verdict can depend on it.
	Filtered interface{ IsFiltered(*Table) bool }
	// SideEffects asks what each statement may do besides reading. A verdict on the result then lets only reading pass.
	SideEffects bool
	// Mentions asks what each name and star stands for, as a tool that rewrites SQL must know. Sources then have no paths.
	Mentions bool
	// Evaluated takes an expression that nothing uses for a filter: the engine may still work it out, and fail on some values.
	Evaluated bool
	// AlignStars takes the stars in a set operation to line up by name when the order of
	// their columns is not known. Without it, any such column may land in any other.
	AlignStars bool
	// Connection, if set, holds what earlier statements left behind, and is changed to hold what these do.
	Connection *Connection
}

// Statements resolves the statements of one file, in order: USE, variables and
// whatever the file creates carry forward. It returns one result for each.
func Statements(statements []parser.Statement, opts Options) []Statement {
	r := newResolver(opts)
	defer r.release()
	return r.resolveAll(statements)
}

func (r *resolver) resolveAll(statements []parser.Statement) []Statement {
	r.units = statements
	if len(statements) > 0 {
		r.lastUnit = syntax.Unit(statements[len(statements)-1])
	}
	for _, s := range statements {
		r.findFunctions(syntax.Unit(s))
	}
	results := make([]Statement, len(statements))
	for i, s := range statements {
		r.resolveNext(syntax.Unit(s), &results[i])
	}
	return results
}

// resolveNext resolves the file's next statement.
func (r *resolver) resolveNext(unit syntax.Unit, out *Statement) {
	r.resolveUnit(unit, out, func() {
		r.texts = nil
		r.followed = nil
		r.statement(nil, unit.Stmt())
		r.expose(unit.Exposures())
		r.resolveTexts()
		if r.wantEffects {
			r.findSideEffects(unit)
		}
	})
	if len(out.Problems) > 0 {
		r.failures++
	}
}

// Derive returns the relation that a query defines, given its outputs with their sources.
func Derive(name Ref, outputs []Output) *Table {
	t := &Table{Database: name.Database, Schema: name.Schema, Name: name.Table, Derived: true}
	for _, out := range outputs {
		origins := originsOf(out.Sources)
		if out.Name == AnyColumn {
			t.Partial = true
			t.Rest = append(t.Rest, origins...)
		} else {
			t.Columns = append(t.Columns, Column{Name: out.Name, Origins: origins})
		}
	}
	return t
}

func originsOf(sources []Read) []Origin {
	origins := make([]Origin, len(sources))
	for i, s := range sources {
		origins[i] = Origin{Ref: s.Ref(), Transform: s.Transform, Except: s.Except, ByName: s.ByName, Use: s.Use}
	}
	return origins
}
