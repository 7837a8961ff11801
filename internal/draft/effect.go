package draft

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/rows"
	"github.com/govlint/govlint/internal/weaken"
	"github.com/govlint/govlint/resolve"
	"github.com/govlint/govlint/verdict"
)

const (
	maxFlips  = 200
	maxProbes = 200_000
	// otherRole stands for every role that neither version of the policy names.
	otherRole = "(any other)"
)

// effect selects each column that the policy reaches, before or after, as each role and for each purpose that it names.
func (t *Trial) effect(ctx context.Context, e *Effect, now time.Time) error {
	for _, change := range weaken.Between(t.before, t.After) {
		e.Weakenings = append(e.Weakenings, change.Message)
	}
	roles, purposes := audiences(Named(t.before, t.draft.Policy), Named(t.After, t.draft.Policy))
	var looser, stricter []Flip
	for i, column := range t.touched() {
		if e.Incomplete = (i+1)*len(roles)*len(purposes) > maxProbes; e.Incomplete {
			break
		}
		for _, role := range roles {
			if err := ctx.Err(); err != nil {
				return err
			}
			for _, flip := range t.flips(column, role, purposes, now) {
				list := &stricter
				if e.ColumnFlips++; flip.Looser() {
					list, e.Looser = &looser, e.Looser+1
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

// flips leaves out a purpose that flips as having none does, which comes first.
func (t *Trial) flips(column resolve.Ref, role string, purposes []string, now time.Time) (flips []Flip) {
	var plain Flip
	for _, purpose := range purposes {
		asked := verdict.Context{Role: role, Purpose: purpose, Now: now}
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
func probe(p *project.Project, column resolve.Ref, asked verdict.Context) string {
	table := p.Publication.Catalog().Table(column)
	if table == nil {
		return "error"
	}
	result, err := p.Publication.Check([]resolve.Statement{{
		Kind: "select", Tables: []resolve.Access{{Table: table, Scanned: true}}, Reads: []resolve.Read{{Table: table, Column: column.Column}},
	}}, asked)
	if err != nil {
		return "error"
	}
	return result.Verdict.String()
}

// touched lists the columns that the policy reaches before or after. A rule on a table counts for all of its columns.
func (t *Trial) touched() []resolve.Ref {
	var all []resolve.Ref
	for _, p := range []*project.Project{t.before, t.After} {
		for _, reached := range Reach(p, t.draft.Policy) {
			if reached.Asset.Column != "" {
				all = append(all, reached.Asset)
			} else if table := p.Publication.Catalog().Table(reached.Asset); table != nil {
				all = append(all, columnsOf(table)...)
			}
		}
	}
	slices.SortFunc(all, rows.CompareRefs)
	return slices.Compact(all)
}

// audiences returns the roles and purposes that the versions name, after "" for none.
func audiences(versions ...*policy.Policy) (roles, purposes []string) {
	roles, purposes = []string{"", otherRole}, []string{""}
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
