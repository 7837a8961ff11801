package binding

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// prepareLineage makes the graph of the index's catalog, which is complete by now.
func (x *Index) prepareLineage() {
	x.Lineage = lineage.New(x.Catalog)
	x.Governed = x.Lineage.Only(x.bearsOn, x.endsTrail)
}

// bearsOn reports whether a read could get anything from a column upstream: a row, or the news that a star hides names to guess from.
func (x *Index) bearsOn(table *resolver.Table, column string) bool {
	t := x.Of(table)
	if slices.ContainsFunc(t.Own, func(row *Row) bool { return row.Kind.OnUse() }) {
		return true
	}
	if column == resolver.AnyColumn {
		return x.GuessesBehind(table) || len(t.Names()) > 0
	}
	return len(t.Column(column)) > 0
}

// endsTrail reports whether no rule follows a value into a column.
func (x *Index) endsTrail(table *resolver.Table, _ string) bool { return !table.HasOrigins() }

// GuessesBehind reports whether the columns that a table does not list would be guessed at, if their names were known.
func (x *Index) GuessesBehind(table *resolver.Table) bool {
	return x.guesses && !table.Derived && !table.System
}
