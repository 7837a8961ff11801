package check

import (
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// repeats gathers what is found in the scripts of one file. Scripts may overlap,
// as the branches of a template do, and what they have in common is kept once.
type repeats struct {
	kept  []report.Finding
	index map[findingID]int
	// branches counts the scripts that have a condition. For each finding that is kept, when
	// has the condition of the first script with it, and count the number of scripts with it.
	branches int
	when     []string
	count    []int

	columns     []report.Column
	seenColumns map[columnID]bool
}

type findingID struct {
	rule            rule.ID
	policy, message string
	span            parser.Span
	key             report.Key
}

type columnID struct {
	ref      resolver.Ref
	use      string
	decision policy.Decision
	line     int
}

func (r *repeats) add(findings []report.Finding, when string) {
	if r.index == nil {
		r.index = map[findingID]int{}
	}
	if when != "" {
		r.branches++
	}
	for _, f := range findings {
		id := findingID{f.Rule, f.Policy, f.Message, f.Span, f.Key}
		i, seen := r.index[id]
		if !seen {
			r.index[id] = len(r.kept)
			r.kept = append(r.kept, f)
			r.when = append(r.when, when)
			r.count = append(r.count, 1)
			continue
		}
		r.count[i]++
		mergeFinding(&r.kept[i], &f)
	}
}

// mergeFinding adds the places that only another branch has, so that a waiver or a baseline must cover them too.
func mergeFinding(kept, other *report.Finding) {
	if other.Severity.AtLeast(kept.Severity) {
		kept.Severity = other.Severity
	}
	for _, place := range other.Also {
		same := func(old report.Place) bool { return old.Span == place.Span && old.Use == place.Use }
		if !slices.ContainsFunc(kept.Also, same) {
			kept.Also = append(kept.Also, place)
		}
	}
	for _, key := range other.Covers {
		if !slices.Contains(kept.Covers, key) {
			kept.Covers = append(kept.Covers, key)
		}
	}
}

// findings returns each finding once. One that only some branches have names the first of them.
func (r *repeats) findings() []report.Finding {
	for i := range r.kept {
		if r.when[i] != "" && r.count[i] < r.branches {
			r.kept[i].Message += " when " + r.when[i]
		}
	}
	return r.kept
}

func (r *repeats) addColumns(columns []report.Column, mayRepeat bool) {
	if !mayRepeat {
		r.columns = columns
		return
	}
	if r.seenColumns == nil {
		r.seenColumns = map[columnID]bool{}
	}
	for _, c := range columns {
		id := columnID{c.Ref, c.Use, c.Decision, c.Line}
		if !r.seenColumns[id] {
			r.seenColumns[id] = true
			r.columns = append(r.columns, c)
		}
	}
}
