package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// report puts the tallies in order, and narrows them to the asset.
func (r *replay) report(notes []string) (*Report, error) {
	asset := assetName(r.opts.Asset)
	if err := r.checkAsset(asset); err != nil {
		return nil, err
	}
	report := &Report{
		Coverage: r.coverage, First: r.period.First, Last: r.period.Last,
		Reads:      listed(r.reads, asset, func(read *Read) Access { return read.Access }),
		Violations: listed(r.violations, asset, func(v *Violation) Access { return v.Access }),
		Attempts:   listed(r.attempts, asset, func(a *Attempt) Access { return a.Access }),
		Copies:     listed(r.copies, asset, func(c *Copy) Access { return c.Access }),
		Ungoverned: listed(r.ungoverned, asset, func(u *Ungoverned) Access { return Access{Ref: u.Ref, Origin: u.Ref} }),
		Unused:     r.unusedPermissions(asset),
		Unchecked:  byCount(r.unchecked),
		Damaged:    byCount(r.damaged),
		Notes:      slices.Concat([]string{}, notes, r.notes()),
	}
	slices.SortStableFunc(report.Violations, func(a, b Violation) int {
		return cmp.Or(b.Severity.rank()-a.Severity.rank(), compareAccess(a.Access, b.Access), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Policy, b.Policy))
	})
	if err := r.compile(); err != nil {
		return nil, err
	}
	for i := range report.Copies {
		report.Copies[i].Dropped = !r.stillHolds(report.Copies[i].Access)
	}
	report.Verdict = report.worst()
	report.Failed = report.Verdict.rank() >= cmp.Or(r.opts.FailOn, Severity(r.config.FailOn), Fail).rank()
	return report, nil
}

func (report *Report) worst() Severity {
	worst := Pass
	raise := func(s Severity) {
		if s.rank() > worst.rank() {
			worst = s
		}
	}
	for _, v := range report.Violations {
		raise(v.Severity)
	}
	for _, table := range report.Ungoverned {
		raise(table.Severity)
	}
	for _, group := range slices.Concat(report.Unchecked, report.Damaged) {
		raise(group.Severity)
	}
	return worst
}

func listed[K comparable, V any](tallies map[K]*V, asset asset, accessOf func(*V) Access) []V {
	list := []V{}
	for _, v := range tallies {
		if access := accessOf(v); asset.matches(access.Ref) || asset.matches(access.Origin) {
			list = append(list, *v)
		}
	}
	slices.SortFunc(list, func(a, b V) int { return compareAccess(accessOf(&a), accessOf(&b)) })
	return list
}

func compareAccess(a, b Access) int {
	return cmp.Or(binding.CompareRefs(a.Origin, b.Origin), cmp.Compare(a.User, b.User), cmp.Compare(a.Role, b.Role), binding.CompareRefs(a.Ref, b.Ref))
}

func byCount(groups []Unchecked) []Unchecked {
	sorted := append([]Unchecked{}, groups...)
	for _, group := range sorted {
		slices.SortStableFunc(group.Places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	}
	slices.SortFunc(sorted, func(a, b Unchecked) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause)) })
	return sorted
}

// unusedPermissions lists what policies let a role read by name, and the role did not read in the period.
func (r *replay) unusedPermissions(asset asset) []Permission {
	type use struct {
		role     string
		ref      resolver.Ref
		unmasked bool
	}
	used := map[use]bool{}
	for _, read := range r.reads {
		role := strings.ToLower(read.Role)
		for _, ref := range []resolver.Ref{read.Origin.Fold(), read.Origin.TableKey(), read.Ref.Fold(), read.Ref.TableKey()} {
			used[use{role, ref, false}] = true
			used[use{role, ref, true}] = used[use{role, ref, true}] || read.Uses != useMasked
		}
	}
	unused := []Permission{}
	for row := range r.project.Publication.Rows() {
		var roles []string
		switch {
		case !asset.matches(row.Scope) || !row.Policy.InForce(r.opts.History.Now):
		case row.Kind == policy.KindAllowedRole:
			roles = []string{row.Value}
		case row.Kind == policy.KindMask:
			roles = row.Policy.Masking().ExemptRoles
		}
		for _, role := range roles {
			unmasked := row.Kind == policy.KindMask
			if !used[use{strings.ToLower(role), row.Scope.Fold(), unmasked}] && !strings.EqualFold(role, "public") {
				unused = append(unused, Permission{Role: role, Ref: row.Scope, Unmasked: unmasked, Policy: row.Policy.Name()})
			}
		}
	}
	slices.SortStableFunc(unused, func(a, b Permission) int { return cmp.Compare(a.Role, b.Role) })
	return unused
}

func (r *replay) notes() (notes []string) {
	if r.coverage.Total == 0 && len(r.damaged) == 0 {
		notes = append(notes, "no statement of the history is in the period")
	}
	if r.anonymous > 0 {
		notes = append(notes, fmt.Sprintf("the history names no user for %s, so they were judged with no role; in PostgreSQL, put %%u in log_line_prefix, or give yours with --log-line-prefix", prose.Count(r.anonymous, "statement")))
	}
	if r.undated > 0 {
		notes = append(notes, fmt.Sprintf("the history gives no time for %s, so they count in any period", prose.Count(r.undated, "statement")))
	}
	if r.connections.forgotten > 0 {
		notes = append(notes, fmt.Sprintf("%s were idle while over %d others were open, and are taken to have ended", prose.Count(r.connections.forgotten, "connection"), maxConnections))
	}
	if r.unjudged.Purpose {
		notes = append(notes, "not checked: rules on use, consent and AI, since a history does not say why data was read; give --purpose, or audit.purposes in govlint.yaml")
	}
	if r.unjudged.Columns {
		notes = append(notes, "not checked: the columns behind a * on a table that the catalog lacks")
	}
	return notes
}
