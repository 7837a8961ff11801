package binding

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/policy"
)

// A Conflict is a group of rows of equal rank, some of which allow what others deny.
type Conflict struct {
	// Rows are in order of policy name.
	Rows []*Row
}

// Opponents returns the rows that r contradicts.
func (r *Row) Opponents() []*Row {
	if r.Conflict == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Conflict.Rows), func(other *Row) bool { return !contradict(r, other) })
}

// markConflicts groups the rows of one scope that contradict each other, directly or through a third.
func markConflicts(rows []*Row) {
	for _, deny := range rows {
		if deny.Decision != policy.Deny {
			continue
		}
		for _, allow := range rows {
			if contradict(deny, allow) {
				join(deny, allow)
			}
		}
	}
	for _, row := range rows {
		if row.Conflict != nil && row.Conflict.Rows[0] == row {
			slices.SortStableFunc(row.Conflict.Rows, func(a, b *Row) int { return strings.Compare(a.Policy.Name(), b.Policy.Name()) })
		}
	}
}

func join(a, b *Row) {
	for _, row := range [...]*Row{a, b} {
		if row.Conflict == nil {
			row.Conflict = &Conflict{Rows: []*Row{row}}
		}
	}
	if into, from := a.Conflict, b.Conflict; into != from {
		if len(into.Rows) < len(from.Rows) {
			into, from = from, into
		}
		into.Rows = append(into.Rows, from.Rows...)
		for _, row := range from.Rows {
			row.Conflict = into
		}
	}
}

func contradict(a, b *Row) bool {
	if min(a.Decision, b.Decision) != policy.Deny || max(a.Decision, b.Decision) != policy.Allow {
		return false
	}
	return a.Policy != b.Policy && a.Scenario == b.Scenario && a.Family() == b.Family() &&
		a.Policy.Band() == b.Policy.Band() && sameSubject(a, b) &&
		startsBeforeEnd(a.Policy, b.Policy) && startsBeforeEnd(b.Policy, a.Policy)
}

func sameSubject(a, b *Row) bool {
	switch a.Kind {
	case policy.KindAllowedRole, policy.KindDeniedRole:
		return strings.EqualFold(a.Value, b.Value)
	case policy.KindPermitted, policy.KindProhibited:
		return slices.ContainsFunc(a.Uses(), func(x string) bool {
			return slices.ContainsFunc(b.Uses(), func(y string) bool { return policy.Covers(x, y) || policy.Covers(y, x) })
		})
	}
	return a.Kind == b.Kind
}

func startsBeforeEnd(a, b *policy.Policy) bool {
	until := b.Spec.Validity.EffectiveUntil
	return until.IsZero() || a.Spec.Validity.EffectiveFrom.Before(until)
}
