package binding

import (
	"slices"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A table's access rules say who may read it, and which of its rows. They follow the values of its rows into views and
// copies. They end at a summary, at a declassified column, and at a relation that a policy approves.

// accessKinds stand for the three kinds of access rule. A relation may be approved for one and not for another.
var accessKinds = [...]policy.Kind{policy.KindAllowedRole, policy.KindRowFilter, policy.KindWindow}

func isAccessRule(in *policy.Instruction, kind policy.Kind) bool {
	return (in.Kind == kind || kind == policy.KindAllowedRole && in.Kind == policy.KindDeniedRole) && in.Policy.Native()
}

// A Followed is a table's access rule, and the read of that table which a read of a view or a copy implies.
type Followed struct {
	Row    *Row
	Table  *Table
	Origin *lineage.Upstream
}

// accessTrails holds a filter for each kind of access rule and, if an approval has dates, for each day.
type accessTrails struct {
	// kinds are those that some policy has.
	kinds   []policy.Kind
	mu      sync.Mutex
	filters map[accessKey]*lineage.Filter
}

type accessKey struct {
	kind policy.Kind
	day  time.Time
}

func (x *Index) prepareAccess() {
	for _, kind := range accessKinds {
		if slices.ContainsFunc(x.rules, func(r rule) bool { return r.Native() && hasAccessRule(&r.Spec, kind) }) {
			x.access.kinds = append(x.access.kinds, kind)
		}
	}
}

func hasAccessRule(spec *policy.Spec, kind policy.Kind) bool {
	switch kind {
	case policy.KindRowFilter:
		return spec.RowFilter != nil
	case policy.KindWindow:
		return spec.AccessWindows != nil
	}
	return spec.AccessControl != nil && len(spec.AccessControl.AllowedRoles)+len(spec.AccessControl.DeniedRoles) > 0
}

// FollowedAccess returns the access rules of the tables upstream that hold for a read, but for those that its own table has.
// A time that is zero stands for one at which no approval with dates holds.
func (x *Index) FollowedAccess(read resolver.Read, now time.Time) []Followed {
	if len(x.access.kinds) == 0 || !read.Table.HasOrigins() {
		return nil
	}
	own := x.Of(read.Table).Own
	var all []Followed
	for _, kind := range x.access.kinds {
		upstream := x.accessFilter(kind, time.Time{}).Upstream(read)
		if len(upstream) > 0 && x.dated.Load() && !now.IsZero() {
			upstream = x.accessFilter(kind, now.UTC().Truncate(24*time.Hour)).Upstream(read)
		}
		for i := range upstream {
			origin := x.Of(upstream[i].Table)
			for _, row := range origin.Own {
				isOwn := func(other *Row) bool { return other.Instruction == row.Instruction }
				if isAccessRule(row.Instruction, kind) && !slices.ContainsFunc(own, isOwn) {
					all = append(all, Followed{Row: row, Table: origin, Origin: &upstream[i]})
				}
			}
		}
	}
	return all
}

func (x *Index) accessFilter(kind policy.Kind, day time.Time) *lineage.Filter {
	const kept = 8 * len(accessKinds) // a server runs for many days
	x.access.mu.Lock()
	defer x.access.mu.Unlock()
	key := accessKey{kind, day}
	if filter := x.access.filters[key]; filter != nil {
		return filter
	}
	if x.access.filters == nil || len(x.access.filters) == kept {
		x.access.filters = map[accessKey]*lineage.Filter{}
	}
	var approved sync.Map // of *resolver.Table to bool
	wants := func(table *resolver.Table, _ string) bool { return x.Of(table).hasAccessRule(kind) }
	filter := x.Lineage.Only(wants, func(table *resolver.Table, column string) bool {
		if x.EndsTrail(table, column) || !day.IsZero() && table.Declassification(column).HoldsAt(day) {
			return true
		}
		if table != x.Catalog.Table(table.Ref("")) { // each statement has its own copy of such a table
			return x.approves(table, kind, day)
		}
		known, ok := approved.Load(table)
		if !ok {
			known = x.approves(table, kind, day)
			approved.Store(table, known)
		}
		return known.(bool)
	})
	filter.Skip(summarizes)
	x.access.filters[key] = filter
	return filter
}

func (t *Table) hasAccessRule(kind policy.Kind) bool {
	return slices.ContainsFunc(t.Own, func(row *Row) bool { return isAccessRule(row.Instruction, kind) })
}

// summarizes reports whether an origin gives a statistic or the key of one, and not the value of a single row.
func summarizes(o *resolver.Origin) bool {
	return o.Summarized || o.Use == resolver.UseCount || o.Aggregated && resolver.IsStatistic(o.Function)
}

// approves reports whether an enforced policy names a relation, and so answers for who reads it. That is enough for
// a view or a model that is narrower than its tables. Any other copy must get a rule of the same kind from that policy.
func (x *Index) approves(table *resolver.Table, kind policy.Kind, day time.Time) bool {
	for _, t := range x.byName[resolver.Fold(table.Name)] {
		if t.ref.Column != "" || !t.reaches(table) || t.rule.Mode() != policy.Enforce {
			continue
		}
		if validity := t.rule.Spec.Validity; !validity.EffectiveFrom.IsZero() || !validity.EffectiveUntil.IsZero() {
			x.dated.Store(true)
			if day.IsZero() || !t.rule.InForce(day) || !t.rule.InForce(day.Add(24*time.Hour-1)) {
				continue
			}
		}
		replaces := slices.ContainsFunc(t.rule.instructions(), func(in *policy.Instruction) bool { return in.Kind == kind })
		if replaces || table.Derived && !x.copiesWhole(table, kind) {
			return true
		}
	}
	return false
}

// copiesWhole reports whether a relation takes every column of a table that has an access rule.
func (x *Index) copiesWhole(table *resolver.Table, kind policy.Kind) bool {
	taken := map[resolver.Ref]bool{}
	sources := map[resolver.Ref]bool{}
	add := func(origins []resolver.Origin) {
		for i := range origins {
			if o := &origins[i]; o.Use == resolver.UseOutput && !summarizes(o) {
				taken[o.Fold()] = true
				sources[o.WithColumn("")] = true
			}
		}
	}
	add(table.Rest)
	for i := range table.Columns {
		add(table.Columns[i].Origins)
	}
	for ref := range sources {
		source := x.Catalog.TableOrUnlisted(ref)
		isLeftOut := func(c resolver.Column) bool { return !taken[ref.WithColumn(c.Name).Fold()] }
		whole := !slices.ContainsFunc(source.Columns, isLeftOut) && (!source.Open() || taken[ref.WithColumn(resolver.AnyColumn).Fold()])
		if whole && x.Of(source).hasAccessRule(kind) {
			return true
		}
	}
	return false
}

// HasAccessRules reports whether a read of a column can meet an access rule, of its own table or of one upstream.
func (x *Index) HasAccessRules(read resolver.Read) bool {
	return slices.ContainsFunc(x.access.kinds, x.Of(read.Table).hasAccessRule) || len(x.FollowedAccess(read, time.Time{})) > 0
}
