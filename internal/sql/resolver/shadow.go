package resolver

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A temporary table hides the catalog's table of its name only if it was made. A client such as psql goes on after
// an error, so where the statement may have failed, a later read is one of both tables.

// Creating a table with these types and functions does not fail on any values.
const (
	plainTypes = "int integer bigint smallint text varchar char string numeric decimal number float double real " +
		"boolean bool date time timestamp timestamptz datetime uuid json jsonb character"
	plainFunctions = "lower upper trim coalesce concat count min max md5 sha1 sha2 sha256 row_number"
)

// mayFail reports whether the statement at hand, which makes a table of some columns, could end in an error.
func (r *resolver) mayFail(columns []column) bool {
	s := r.creating
	if s == nil || slices.ContainsFunc(r.out.Tables, func(a Access) bool { return a.Table.Unlisted }) {
		return true
	}
	names := map[string]bool{}
	for _, c := range columns {
		if names[c.name.Key] {
			return true
		}
		names[c.name.Key] = true
	}
	fails := slices.ContainsFunc(s.Columns, func(def syntax.ColumnDef) bool {
		return def.Type.Key != "" && !isAmong(def.Type.Key, plainTypes)
	})
	fails = fails || len(s.Name) > 1 || slices.ContainsFunc(s.Like, func(name syntax.Name) bool { return len(r.candidates(name)) == 0 })
	syntax.Walk(s, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Cast, *syntax.Subquery, *syntax.SetOp:
			fails = true
		case *syntax.Call:
			fails = fails || len(n.Name) > 1 || !isAmong(n.Name[0].Key, plainFunctions)
		case *syntax.Op:
			fails = fails || n.Op == syntax.OpOther || n.Op == syntax.OpAdd || n.Op == syntax.OpSub
		}
		return !fails
	})
	return fails
}

// goesOnAfterErrors reports whether a statement may run although an earlier one failed. A history says which did.
func (r *resolver) goesOnAfterErrors() bool {
	return r.connection == nil && r.frame == nil && !r.naming.StopsAtErrors
}

// withHidden adds to a read of a temporary table that of the catalog's table, if name may still mean that.
func (r *resolver) withHidden(src source, name syntax.Name, at syntax.Span) source {
	s := src.scratch
	if s == nil || !s.temporary || !r.goesOnAfterErrors() || !s.mayFail && s.failures == r.failures {
		return src
	}
	for _, table := range r.candidates(name) {
		hidden := r.tableSource(table, at)
		r.out.Tables[hidden.access].Hidden = true
		var others []column
		for _, c := range r.columnsOf(&hidden) {
			i := slices.IndexFunc(src.rel.columns, func(own column) bool { return own.name.Key == c.name.Key })
			if i < 0 || c.unlisted {
				others = append(others, c)
				continue
			}
			src.rel.columns[i].value = r.either(src.rel.columns[i].value, c.value)
		}
		src.rel.columns = append(src.rel.columns, others...)
	}
	return src
}
