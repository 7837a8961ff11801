package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Lint lists what a load lets pass and a steward should know, in order of position: free-text uses,
// conflicts, policies that have ended or say nothing, rules that cannot be met, and views that lack a row filter.
func Lint(p *project.Project, now time.Time) []*source.Error {
	policies := p.Publication.Policies()
	purposes := policy.Purposes()
	for _, pol := range policies {
		purposes = append(purposes, pol.Purposes()...)
	}
	all := p.Publication.FilterWarnings(now)
	for _, pol := range policies {
		all = append(all, pol.Lint(purposes)...)
		if until := pol.Spec.Validity.EffectiveUntil; !until.IsZero() && !now.Before(until) {
			all = append(all, source.Errorf(pol.Position("spec.validity.effectiveUntil"), "policy %s ended on %s", pol.Name(), day(until)))
		}
		if !pol.HasRules() {
			all = append(all, source.Errorf(pol.Position("spec"), "policy %s has no rules, so it governs nothing", pol.Name()))
		}
	}
	// One slip may show on thousands of tables: it is told once, for the first.
	told := map[*policy.Instruction]bool{}
	for row := range p.Publication.Rows() {
		if told[row.Instruction] {
			continue
		}
		if message := rowProblem(p.Publication.Catalog(), row); message != "" {
			told[row.Instruction] = true
			all = append(all, &source.Error{Position: row.Position(), Message: message})
		}
	}
	slices.SortStableFunc(all, func(a, b *source.Error) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	return all
}

func rowProblem(catalog *resolver.Catalog, row *evaluator.Row) string {
	if row.Conflict != nil && row.Decision == evaluator.Deny {
		return fmt.Sprintf("conflict on %s: this denies what policy %s allows, at the same priority and in the same scenario, so every answer asks for review",
			row.Scope, row.Opponents()[0].Policy.Name())
	}
	if row.Kind == policy.KindWindow {
		column := row.Policy.Spec.AccessWindows.TimeColumn
		if table := catalog.Table(row.Scope); !table.Open() && table.Column(column) == nil {
			return fmt.Sprintf("%s has no column %q%s", table.Ref(""), column, binding.ColumnHint(table, column))
		}
	}
	return ""
}
