package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/parser"
)

// A waiverIndex finds the waivers of a file that cover a place, without looking at them all.
type waiverIndex struct {
	all  []report.Waiver
	used []bool
	// whole are those for all of the file. The others are in order of their starts, and reach is the furthest end so far.
	whole, order []int
	reach        []int32
}

func indexWaivers(all []report.Waiver) waiverIndex {
	x := waiverIndex{all: all, used: make([]bool, len(all))}
	for i := range all {
		if all[i].Covers == (parser.Span{}) {
			x.whole = append(x.whole, i)
		} else {
			x.order = append(x.order, i)
		}
	}
	slices.SortStableFunc(x.order, func(a, b int) int { return cmp.Compare(all[a].Covers.Start, all[b].Covers.Start) })
	var furthest int32
	for _, i := range x.order {
		furthest = max(furthest, all[i].Covers.End)
		x.reach = append(x.reach, furthest)
	}
	return x
}

func (x *waiverIndex) covering(at report.Location) []int {
	found := slices.Clone(x.whole)
	first, _ := slices.BinarySearch(x.reach, at.Span.Start)
	for _, i := range x.order[first:] {
		if w := &x.all[i]; w.Covers.Start > at.Span.Start {
			break
		} else if at.Path == w.Path && at.Span.Start <= w.Covers.End {
			found = append(found, i)
		}
	}
	return found
}

// waive reports whether waivers silence every place of one of a file's findings, and marks those that apply as used.
func (c *checker) waive(file *report.File, waivers waiverIndex, f *report.Finding) bool {
	var first *report.Waiver
	var refusal string
	all := report.Drop(f, func(at report.Location, key report.Key) bool {
		for _, i := range waivers.covering(at) {
			w := &waivers.all[i]
			if w.Rule != f.Rule || w.Column != "" && !strings.EqualFold(w.Column, key.Column) || report.Expired(w.Until, c.opts.Context.Now) {
				continue
			}
			waivers.used[i] = true
			refusal = c.refuse(w, f)
			if refusal == "" {
				first = cmp.Or(first, w)
				return true
			}
		}
		return false
	})
	if refusal != "" {
		f.Help = strings.TrimPrefix(f.Help+"; "+refusal, "; ")
	}
	if all && c.opts.Columns {
		file.Waived = append(file.Waived, report.Waived{Finding: *f, Reason: first.Reason, Owner: first.Owner, Until: first.Until})
	}
	return all
}

// refuse says why a waiver may not silence a finding, or returns "".
func (c *checker) refuse(w *report.Waiver, f *report.Finding) string {
	switch {
	case slices.Contains(c.project.Config.Suppressible, f.Rule):
	case f.Severity == report.Fail:
		return "the suppression has no effect on a failure unless govlint.yaml lists " + string(f.Rule) + " under suppressible"
	case c.trusted != nil && f.Severity.AtLeast(c.failOn()):
		if !c.trusts(w) {
			return "the suppression has no effect until " + c.opts.PolicyRef + " has it too"
		}
	}
	return ""
}

// trusts reports whether the trusted tree has a waiver too, and as often: a copy of an old one is new.
func (c *checker) trusts(w *report.Waiver) bool {
	then, err := c.trusted.ws.Read(w.Path)
	if err != nil {
		return false
	}
	now, err := c.read(w.Path)
	// Spelling the rule in other letters must not hide a copy.
	count := func(text string) int { return strings.Count(strings.ToLower(text), string(w.Rule)) }
	return err == nil && strings.Contains(strings.Join(strings.Fields(then), " "), w.Reason) && count(then) >= max(count(now), 1)
}
