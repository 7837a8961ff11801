package evaluator

import (
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A review is DDL that could take data away from a policy.
type review struct {
	statement int
	change    *resolver.Change
	policy    *Policy
	verdict   Verdict
}

// change asks for a review of DDL that could take data away from a policy.
func (g *gatherer) change(statement int, change *resolver.Change) {
	if isExposure(change) {
		g.exposure(statement, change)
		return
	}
	pol, verdict := g.threatened(change)
	if pol == nil {
		return
	}
	g.reviews = append(g.reviews, review{statement, change, pol, verdict})
	g.Verdict = max(g.Verdict, verdict)
}

// threatened returns the policy with most to lose by a change, if any, and the verdict that it gives.
func (g *gatherer) threatened(change *resolver.Change) (*Policy, Verdict) {
	pub := g.call.pub
	if change.Kind == resolver.Defined {
		if pol := pub.acceptsFunction(change.Function); pol != nil {
			return pol, pub.unmet(pol)
		}
		return nil, Pass
	}
	var gravest *Policy
	worst := Pass
	for _, row := range g.rowsChanged(change) {
		if verdict := g.verdictOnChange(row); verdict > worst {
			gravest = row.Policy
			worst = verdict
		}
	}
	if gravest != nil {
		g.table(change.Table)
	}
	return gravest, worst
}

// verdictOnChange returns what a row makes of a change that takes data away from it.
func (g *gatherer) verdictOnChange(row *Row) Verdict {
	switch {
	case g.hasEnded(row.Policy):
		return Pass
	case row.Kind.Describes():
		return Warn
	}
	return g.call.pub.unmet(row.Policy)
}

// hasEnded is false for a policy that is yet to start, which would miss the data too.
func (g *gatherer) hasEnded(pol *Policy) bool {
	until := pol.Spec.Validity.EffectiveUntil
	return !until.IsZero() && !g.call.Now.Before(until)
}

// rowsChanged returns the rows that depend on the table or column of a change.
func (g *gatherer) rowsChanged(change *resolver.Change) []*Row {
	table := g.index.Of(change.Table)
	if change.Column == "" {
		return table.All()
	}
	all := slices.Clone(table.Column(change.Column))
	for _, row := range table.Own {
		if row.DependsOn(change.Column) {
			all = append(all, row)
		}
	}
	if change.Table.Scripted || change.Table.Filled { // the graph follows what scripts rename
		return all
	}
	for _, up := range g.index.Upstream(resolver.Read{Table: change.Table, Column: change.Column}, g.call.Now) {
		all = append(all, g.index.Of(up.Table).Column(up.Column)...)
	}
	return all
}

func (rev review) words() (message, help string) {
	change := rev.change
	if isExposure(change) {
		return rev.exposureWords()
	}
	if change.Kind == resolver.Defined {
		return fmt.Sprintf("function %s takes a name that policy %s accepts as a mask", change.Function, rev.policy.Name()),
			"ask " + steward(rev.policy) + " to review what it does"
	}
	verb := [...]string{resolver.Renamed: "renaming", resolver.Moved: "moving", resolver.Cloned: "cloning", resolver.Reparented: "changing the parent of"}[change.Kind]
	return fmt.Sprintf("%s %s can take its data out from under policy %s", verb, subject(change.Table.Ref(change.Column)), rev.policy.Name()),
		"update the catalog and the policy in the same change, and ask " + steward(rev.policy) + " to review it"
}
