package check

import (
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
)

// manySiblings is how many models must take the same leaking column before they are shown as one finding.
const manySiblings = 6

// foldSiblings keeps the first of many findings whose cause is one column of one model upstream of them all.
// It comes after waivers and the baseline, which must see each. The other files keep their verdicts.
func foldSiblings(files []report.File) {
	type cause struct {
		rule                           rule.ID
		policy, origin, through, label string
		kind                           string // of node: what mends a stored test does not mend a model
		severity                       report.Severity
	}
	causeOf := func(file *report.File, f *report.Finding) (cause, bool) {
		if file.Node == "" || f.Origin == nil || len(f.Lineage) < 3 {
			return cause{}, false
		}
		kind, _, _ := strings.Cut(file.Node, ".")
		return cause{f.Rule, f.Policy, f.Key.Origin, f.Lineage[len(f.Lineage)-2].Name, f.Label, kind, f.Severity}, true
	}
	nodes := map[cause]map[string]bool{}
	reach := map[cause]int{}
	for i := range files {
		for j := range files[i].Findings {
			if c, ok := causeOf(&files[i], &files[i].Findings[j]); ok {
				if nodes[c] == nil {
					nodes[c] = map[string]bool{}
				}
				nodes[c][files[i].Node] = true
				reach[c] += files[i].Findings[j].Affected
			}
		}
	}
	shown := map[cause]bool{}
	for i := range files {
		kept := files[i].Findings[:0]
		for _, f := range files[i].Findings {
			if c, ok := causeOf(&files[i], &f); ok && len(nodes[c]) >= manySiblings {
				if shown[c] {
					continue
				}
				shown[c] = true
				f.Affected = reach[c] + len(nodes[c]) - 1
				f.Help += "; all of these models take it from " + c.through
			}
			kept = append(kept, f)
		}
		files[i].Findings = kept
	}
}

// manyOrigins is how many governed columns must meet in one column before they are shown as one finding.
const manyOrigins = 3

// foldOrigins keeps the first of many findings on one column of a model, since one edit mends them all.
// Like foldSiblings, it comes after waivers and the baseline.
func foldOrigins(files []report.File) {
	type spot struct {
		rule                  rule.ID
		policy, column, label string
		severity              report.Severity
	}
	spotOf := func(f *report.Finding) spot { return spot{f.Rule, f.Policy, f.Key.Column, f.Label, f.Severity} }
	for i := range files {
		file := &files[i]
		if file.Node == "" || len(file.Findings) < manyOrigins {
			continue
		}
		origins := map[spot][]string{}
		for j := range file.Findings {
			if f := &file.Findings[j]; f.Origin != nil && f.Key.Column != "" {
				origins[spotOf(f)] = append(origins[spotOf(f)], f.Key.Origin)
			}
		}
		kept, shown := file.Findings[:0], map[spot]bool{}
		for _, f := range file.Findings {
			if all := origins[spotOf(&f)]; f.Origin != nil && len(all) >= manyOrigins {
				if shown[spotOf(&f)] {
					continue
				}
				const named = 5
				shown[spotOf(&f)] = true
				f.Help += "; it also holds " + strings.Join(all[1:min(len(all), 1+named)], ", ")
				if len(all) > 1+named {
					f.Help += fmt.Sprintf(" and %d more", len(all)-1-named)
				}
			}
			kept = append(kept, f)
		}
		file.Findings = kept
	}
}
