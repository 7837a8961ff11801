package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// LongRun is the most findings that a person is expected to read one by one.
const LongRun = 25

// A longer run ends with a summary. Unless all is asked for, it shows only a few findings, and the first rows of the summary.
const (
	shownFindings  = 3
	shownSummaries = 15
	shownElsewhere = 3
)

// A group is the findings that have the same severity, rule and origin.
type group struct {
	groupKey
	first *Finding
	count int
	// reach counts the further files and models that its findings stand for.
	reach int
}

type groupKey struct {
	severity Severity
	rule     rule.ID
	origin   string
}

// groups sorts a report's findings by origin and cause: the gravest first, and then those that reach furthest.
func (r *Report) groups() []*group {
	var groups []*group
	byKey := map[groupKey]*group{}
	for f := range r.Findings() {
		key := groupKey{f.Severity, f.Rule, f.subject()}
		g := byKey[key]
		if g == nil {
			g = &group{groupKey: key, first: f}
			byKey[key] = g
			groups = append(groups, g)
		}
		g.count++
		g.reach += max(f.Affected, len(f.Elsewhere))
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(b.severity.Compare(a.severity), cmp.Compare(b.count+b.reach, a.count+a.reach))
	})
	return groups
}

// subject names the governed table or column behind a finding, or the setting. It is empty for what could not be checked.
func (f *Finding) subject() string {
	ref := cmp.Or(f.Origin, f.Ref)
	switch {
	case f.Setting != nil && len(f.Elsewhere) > 0:
		return f.where()
	case ref == nil || f.Rule.Unchecked() || f.Rule == rule.UngovernedTable:
		return ""
	}
	return resolver.Ref{Table: ref.Table, Column: ref.Column}.String()
}

// shown returns the findings to spell out, and the groups to end with. A short run has no groups.
func (r *Report) shown(all bool) ([]*Finding, []*group) {
	findings := slices.Collect(r.Findings())
	if len(findings) <= LongRun {
		return findings, nil
	}
	groups := r.groups()
	if all {
		return findings, groups
	}
	var examples []*Finding
	for _, g := range groups[:min(len(groups), shownFindings)] {
		examples = append(examples, g.first)
	}
	return examples, groups
}

// summary writes the groups of a long run, of whose findings so many were spelt out.
func (o *output) summary(groups []*group, spelt int) {
	if len(groups) == 0 {
		return
	}
	total := 0
	for _, g := range groups {
		total += g.count
	}
	listed := groups
	if !o.All {
		listed = groups[:min(len(groups), shownSummaries)]
	}
	rows := [][]string{{"findings", "reach", "rule", "origin", "first at"}}
	for _, g := range listed {
		kind := g.severity.word() + "[" + string(g.rule) + "]"
		rows = append(rows, []string{strconv.Itoa(g.count), strconv.Itoa(g.reach), kind, safe(cmp.Or(g.origin, "-")), safe(g.first.where())})
	}
	o.line(o.paint(bold, "By origin and cause, gravest first (reach counts the further files and models affected):"))
	o.columns(rows)
	if more := len(groups) - len(listed); more > 0 {
		o.line("  and ", prose.Count(more, "more row"))
	}
	if spelt < total {
		o.line(strconv.Itoa(spelt), " of ", prose.Count(total, "finding"), " shown. To see them all, add --all.")
	}
	o.line()
}

func (o *output) columns(rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], displaywidth.String(cell))
		}
	}
	for _, row := range rows {
		line := "  "
		for i, cell := range row {
			line += pad(cell, widths[i])
		}
		o.line(strings.TrimRight(line, " "))
	}
}

// elsewhere writes the other places that a finding stands for.
func (o *output) elsewhere(f *Finding) {
	places := describe(f.Elsewhere, func(at Location) string { return safe(at.where()) })
	if !o.All {
		places = shorten(places, shownElsewhere)
	}
	if len(places) > 0 {
		o.line(o.paint(bold, "in:"), " ", strings.Join(places, ", "))
	}
	if f.Folded > 0 {
		o.line(o.paint(bold, "folded:"), " ", f.folded())
	}
}
