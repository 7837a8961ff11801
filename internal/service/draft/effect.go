package draft

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/lists"
	"github.com/govlint/govlint/internal/gate/compare"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

const (
	maxFlips  = 200
	maxProbes = 200_000
	// OtherRole stands for every role that neither version of the policy names.
	OtherRole = "(any other)"
)

// effect selects each column that the policy reaches, before or after, as each role and for each purpose that it names.
func (t *Trial) effect(ctx context.Context, e *Effect, now time.Time) error {
	for _, change := range compare.Between(t.before, t.After) {
		e.Weakenings = append(e.Weakenings, change.Message)
	}
	roles, purposes := audiences(Named(t.before, t.draft.Policy), Named(t.After, t.draft.Policy))
	var looser, stricter []Flip
	probes := 0
	for _, column := range t.touched() {
		// Another policy may keep out all but a few roles, and then only they see a difference.
		admitted := t.admitted(column, roles, now)
		probes += (len(roles) + len(admitted)) * len(purposes)
		if probes > maxProbes {
			e.Incomplete = true
			break
		}
		var usual []Flip
		for i, role := range slices.Concat(roles, admitted) {
			if err := ctx.Err(); err != nil {
				return err
			}
			flips := t.flips(column, role, purposes, now)
			if role == OtherRole {
				usual = flips
			} else if i >= len(roles) && slices.EqualFunc(flips, usual, sameChange) {
				continue
			}
			for _, flip := range flips {
				list := &stricter
				e.ColumnFlips++
				if flip.Looser() {
					list = &looser
					e.Looser++
				}
				if len(*list) < maxFlips {
					*list = append(*list, flip)
				}
			}
		}
	}
	e.Columns = slices.Concat(looser, stricter)[:min(e.ColumnFlips, maxFlips)]
	for _, flip := range e.Queries {
		if flip.Looser() {
			e.Looser++
		}
	}
	return nil
}

func sameChange(a, b Flip) bool {
	return a.Purpose == b.Purpose && a.Before == b.Before && a.After == b.After
}

// admitted lists the roles, beyond those that are known, which the policies on a column name.
func (t *Trial) admitted(column resolver.Ref, known []string, now time.Time) (roles []string) {
	result := judge(t.After, column, evaluator.Context{Role: OtherRole, Now: now})
	if result == nil {
		return nil
	}
	for _, table := range result.Tables {
		for _, citation := range table.Citations {
			for _, role := range rolesOf(citation.Policy) {
				role = strings.ToLower(role)
				if !slices.Contains(known, role) {
					roles = lists.AppendNew(roles, role)
				}
			}
		}
	}
	slices.Sort(roles)
	return roles
}

// flips leaves out a purpose that flips as having none does, which comes first.
func (t *Trial) flips(column resolver.Ref, role string, purposes []string, now time.Time) (flips []Flip) {
	var plain Flip
	for _, purpose := range purposes {
		asked := evaluator.Context{Role: role, Purpose: purpose, Now: now}
		flip := Flip{column.String(), role, purpose, probe(t.before, column, asked), probe(t.After, column, asked)}
		if flip.Before != flip.After && (flip.Before != plain.Before || flip.After != plain.After) {
			flips = append(flips, flip)
		}
		if purpose == "" {
			plain = flip
		}
	}
	return flips
}

// probe returns the verdict on selecting one column, or "error" for a table or purpose that the project does not know.
func probe(p *project.Project, column resolver.Ref, asked evaluator.Context) string {
	if result := judge(p, column, asked); result != nil {
		return result.Verdict.String()
	}
	return "error"
}

func judge(p *project.Project, column resolver.Ref, asked evaluator.Context) *evaluator.Result {
	table := p.Publication.Catalog().Table(column)
	if table == nil {
		return nil
	}
	result, err := p.Engine().JudgeColumns(evaluator.OneColumn(table, column.Column), asked)
	if err != nil {
		return nil
	}
	return result
}

// touched lists the columns that the policy reaches before or after. A rule on a table counts for all of its columns.
func (t *Trial) touched() []resolver.Ref {
	var all []resolver.Ref
	for _, p := range []*project.Project{t.before, t.After} {
		for _, reached := range Reach(p, t.draft.Policy) {
			if reached.Asset.Column != "" {
				all = append(all, reached.Asset)
			} else if table := p.Publication.Catalog().Table(reached.Asset); table != nil {
				all = append(all, columnsOf(table)...)
			}
		}
	}
	slices.SortFunc(all, binding.CompareRefs)
	return slices.Compact(all)
}

// audiences returns the roles and purposes that the versions name, after "" for none.
func audiences(versions ...*policy.Policy) (roles, purposes []string) {
	roles = []string{"", OtherRole}
	purposes = []string{""}
	for _, pol := range versions {
		if pol != nil {
			roles, purposes = append(roles, rolesOf(pol)...), append(purposes, purposesOf(pol)...)
		}
	}
	for i, role := range roles {
		roles[i] = strings.ToLower(role)
	}
	slices.Sort(roles)
	slices.Sort(purposes)
	return slices.Compact(roles), slices.Compact(purposes)
}

func rolesOf(pol *policy.Policy) (roles []string) {
	if access := pol.Spec.AccessControl; access != nil {
		roles = slices.Concat(access.AllowedRoles, access.DeniedRoles)
	}
	if mask := pol.Masking(); mask != nil {
		roles = append(roles, mask.ExemptRoles...)
	}
	if filter := pol.Spec.RowFilter; filter != nil {
		for _, rule := range filter.Rules {
			roles = append(roles, rule.Roles...)
		}
	}
	if windows := pol.Spec.AccessWindows; windows != nil {
		roles = append(roles, windows.ActorRoles...)
	}
	return roles
}

// purposesOf takes every known purpose once a rule depends on one, since rules also name families, and what they leave out.
func purposesOf(pol *policy.Policy) []string {
	if s := &pol.Spec; s.Usage == nil && s.AIGovernance == nil && s.ConsentRequirements == nil && s.AccessWindows == nil {
		return nil
	}
	return slices.Concat(policy.Purposes(), pol.Purposes())
}
