package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
)

// Summary says in one line what was found, and in how much.
func (r *Report) Summary() string {
	counts := map[Severity]int{}
	for f := range r.Findings() {
		counts[f.Severity]++
	}
	fresh := ""
	if r.Diff != nil {
		fresh = "new "
	}
	var found []string
	for _, s := range []Severity{Fail, Warn, Note} {
		if counts[s] > 0 {
			found = append(found, prose.Count(counts[s], fresh+s.word()))
		}
	}
	unit := "file" // a model is one too
	if slices.ContainsFunc(r.Files, func(f File) bool { return f.Node != "" }) && !slices.ContainsFunc(r.Files, func(f File) bool { return f.Node == "" && !f.Aside }) {
		unit = "model"
	}
	text := cmp.Or(strings.Join(found, ", "), "No "+fresh+"findings") + " in " + prose.Count(r.Coverage.Total, unit)
	if r.Diff != nil {
		text += " since " + r.Diff.Ref
	}
	var rest []string
	add := func(n int, what string) {
		if n > 0 {
			rest = append(rest, strconv.Itoa(n)+" "+what)
		}
	}
	if n := r.Coverage.Total - r.Coverage.Analysed; n > 0 {
		rest = append(rest, prose.Count(n, unit)+" not fully checked")
	}
	if n := r.Coverage.Unread; n > 0 {
		rest = append(rest, prose.Count(n, "other file")+" with SQL not read")
	}
	add(r.Suppressed, "suppressed")
	add(r.Baselined, "in the baseline")
	if r.Diff != nil {
		add(r.Diff.Unchanged, "already there")
		add(len(r.Diff.Fixed), "fixed")
	}
	if len(rest) > 0 {
		text += "; " + strings.Join(rest, ", ")
	}
	return text + "."
}

// A section is a titled list that is shown beside the findings.
type section struct {
	title string
	items []string
}

func (r *Report) sections() []section {
	var all []section
	if d := r.Diff; d != nil {
		all = []section{
			{"For review: changes that may weaken the gate", describe(d.Weakened, Change.String)},
			{"Governed columns that newly reach a result", describe(d.Exposed, Exposed.describe)},
			{"Verdicts changed by the rules, in untouched files", describe(d.Flipped, func(f Flip) string {
				return fmt.Sprintf("%s: %s, was %s", f.Path, f.To, f.From)
			})},
			{"Fixed", describe(d.Fixed, func(f Finding) string { return fmt.Sprintf("%s: %s [%s]", f.Path, f.Message, f.Rule) })},
		}
	}
	all = append(all, section{"No longer needed in the baseline (govlint baseline --prune removes them)", shorten(r.Stale, shownStale)})
	return slices.DeleteFunc(all, func(s section) bool { return len(s.items) == 0 })
}

func shorten(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], "and "+strconv.Itoa(len(items)-most)+" more")
}

func describe[T, U any](values []T, word func(T) U) []U {
	items := make([]U, len(values))
	for i, v := range values {
		items[i] = word(v)
	}
	return items
}

func (c Change) String() string {
	if c.Path == "" {
		return c.Message
	}
	return c.Path + ": " + c.Message
}

func (e Exposed) describe() string {
	text := e.Path + ": " + e.Ref.String()
	if e.Class != "" {
		text += " (" + e.Class + ")"
	}
	if e.Audience != "" {
		text += " for " + e.Audience
	}
	if e.Decision != 0 {
		text += ", decision " + e.Decision.String()
	}
	return text
}

// details lists what a finding says beyond its message, for formats that have only plain text.
func (f *Finding) details() []string {
	var lines []string
	if origin := f.origin(); origin != "" {
		steps := []string{origin}
		for _, hop := range f.Lineage {
			steps = append(steps, hop.Name)
		}
		lines = append(lines, "Lineage: "+strings.Join(shorten(steps, shownHops), " -> "))
	}
	if f.Affected > 0 {
		lines = append(lines, "Reach: "+f.further())
	}
	if f.Folded > 0 {
		lines = append(lines, "Folded: "+f.folded())
	}
	if f.Source != nil {
		lines = append(lines, "Policy: "+f.authority())
		if f.Source.Reason != "" {
			lines = append(lines, "Why: "+f.Source.Reason)
		}
	}
	if f.Help != "" {
		lines = append(lines, "Fix: "+f.Help)
	}
	return lines
}
