package evaluator

import (
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

const asOfWindow = "as_of"

func (c *call) window(k *candidate) (Decision, ground, int) {
	w := k.row.Policy.Spec.AccessWindows
	i := slices.IndexFunc(w.Rules, func(r policy.WindowRule) bool { return r.PurposeKey == c.Purpose })
	switch {
	case c.Role == "" && !c.asked(k.row.Instruction) && !k.row.Policy.Native(), c.Role != "" && len(w.ActorRoles) > 0 && !resolver.ContainsName(w.ActorRoles, c.Role):
		return 0, otherRole, -1
	case c.query && !slices.ContainsFunc(k.mentions, func(m mention) bool { return m.access.Scanned }):
		return 0, otherRole, -1 // no row is read
	case c.Purpose == "":
		return RequireReview, noPurpose, -1
	case c.Role == "" && (len(w.ActorRoles) > 0 || !k.row.Policy.Native()):
		return RequireReview, noRole, -1
	case i < 0:
		return RequireReview, otherPurpose, -1
	case w.Rules[i].Type == asOfWindow && c.AsOf.IsZero():
		return RequireReview, noAsOf, i
	case !c.query:
		return Conditional, listed, i
	}
	for _, m := range k.mentions {
		if !c.proves(m.access, k.table.Table, w, i) {
			return Deny, unproved, i
		}
	}
	return Allow, proved, i
}

// edges returns the first and the last instant of a window.
func (c *call) edges(rule *policy.WindowRule) (from, until time.Time) {
	until = c.Now
	if rule.Type == asOfWindow {
		until = c.AsOf
	}
	return until.Add(-time.Duration(rule.LookbackDays) * 24 * time.Hour), until
}

// proves reports whether one mention of a table reads only rows inside the window of the table holder.
func (c *call) proves(access *resolver.Access, holder *resolver.Table, w *policy.Windows, rule int) bool {
	if !access.Scanned {
		return true
	}
	from, until := c.edges(&w.Rules[rule])
	var lower, upper bool
	for _, bound := range access.Bounds {
		if !c.isCopyOf(access.Table, bound.Column, holder.Ref(w.TimeColumn)) {
			continue
		}
		at := bound.At
		if at.IsZero() {
			at = c.Now.Add(bound.Offset)
		}
		lower = lower || !bound.Upper && !at.Before(from)
		upper = upper || bound.Upper && !at.After(until)
	}
	return lower && upper
}

// isCopyOf reports whether a column is another, or holds just that one's values.
func (c *call) isCopyOf(table *resolver.Table, name string, original resolver.Ref) bool {
	const longestChain = 100 // copies may feed each other
	for range longestChain {
		if table.Key() == original.TableKey() {
			break
		}
		edges := resolver.AppendEdges(nil, resolver.Read{Table: table, Column: name}, table.Rest, c.pub.Catalog().TableOrUnlisted)
		if len(edges) != 1 || edges[0].Derived || edges[0].Use != resolver.UseOutput {
			return false
		}
		table = edges[0].Table
		name = edges[0].Column
	}
	return table.Key() == original.TableKey() && strings.EqualFold(name, original.Column)
}
