package binding

import (
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// prepareLineage makes the graph of the index's catalog, which is complete by now.
func (x *Index) prepareLineage() {
	x.Lineage = lineage.New(x.Catalog)
	x.governed = x.filterUntil(x.EndsTrail)
	x.prepareAccess()
}

func (x *Index) filterUntil(ends lineage.Test) *lineage.Filter {
	filter := x.Lineage.Only(x.bearsOn, ends)
	if x.guesses {
		filter.AlsoFields(x.bearsOnField)
	}
	return filter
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

// EndsTrail reports whether no rule follows a value into a column, on any day.
func (x *Index) EndsTrail(table *resolver.Table, column string) bool {
	if !table.HasOrigins() {
		return true
	}
	decision := table.Declassification(column)
	if decision != nil && !decision.Until.IsZero() {
		x.dated.Store(true)
	}
	return decision.HoldsAt(time.Time{})
}

// Upstream returns the columns whose rules follow a value into a read. A time
// that is zero stands for one after every declassification that has an end.
func (x *Index) Upstream(read resolver.Read, now time.Time) []lineage.Upstream {
	found := x.governed.Upstream(read)
	// Most catalogs have no end dates, and asking them all would load a lazy one.
	if len(found) == 0 || !x.dated.Load() || now.IsZero() {
		return found
	}
	return x.governedOn(now.UTC().Truncate(24 * time.Hour)).Upstream(read)
}

// governedOn returns the filter for a day. Only a few days' are kept, since a server runs for many.
func (x *Index) governedOn(day time.Time) *lineage.Filter {
	const kept = 8
	x.daysMu.Lock()
	defer x.daysMu.Unlock()
	if filter := x.days[day]; filter != nil {
		return filter
	}
	if x.days == nil || len(x.days) == kept {
		x.days = map[time.Time]*lineage.Filter{}
	}
	x.days[day] = x.filterUntil(func(table *resolver.Table, column string) bool {
		return !table.HasOrigins() || table.Declassification(column).HoldsAt(day)
	})
	return x.days[day]
}

// GuessesBehind reports whether the columns that a table does not list would be guessed at, if their names were known.
func (x *Index) GuessesBehind(table *resolver.Table) bool {
	return x.guesses && !table.Derived && !table.System
}
