package evaluator

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Finding is the answer about one table or column of a query.
type Finding struct {
	Ref resolver.Ref
	// Code is empty when the asset was evaluated, and otherwise says what is not published.
	Code string
	// Decision and Reason are those of the citation that decides.
	Decision  Decision
	Reason    string
	Citations []Citation
	// Conflict holds the evaluated rows of the first conflict that is cited.
	Conflict []Citation

	decider *Citation
}

// Findings returns the result by asset: each table, followed by its columns that have rows.
func (r *Result) Findings() ([]Finding, Status) {
	if status, refused := r.call.refusal(); refused {
		return nil, status
	}
	status := Status{State: Answered}
	changed := map[resolver.Ref]review{}
	for _, rev := range r.reviews {
		message, help := rev.words()
		if status.Code == "" {
			status = Status{State: ReviewRequired, Code: codeReview, NextActions: []string{action(message + ": " + help)}}
		}
		if rev.change.Table != nil {
			changed[rev.change.Table.Key()] = rev
		}
	}
	var findings []Finding
	for i := range r.Tables {
		t := &r.Tables[i]
		f := r.tableFinding(t)
		if f.Decision == RequireReview && (status.Code == "" || f.Conflict != nil && status.Code != codeConflict) {
			status = statusOf(f.Citations, f.decider)
		}
		if rev, ok := changed[t.Table.Key()]; ok && f.Decision != Deny {
			message, _ := rev.words()
			f.Code = ""
			f.Decision = RequireReview
			f.Reason = prose.Clip(message, maxReason)
		}
		findings = append(append(findings, f), columnFindings(t)...)
	}
	return r.addObjections(findings, status)
}

func (r *Result) tableFinding(t *TableResult) Finding {
	f := newFinding(t.Table.Ref(""), once(t.Citations))
	if t.gap != "" && !t.restricted() {
		f.Code = t.gap
		f.Decision = 0
		f.Reason = ""
	}
	if len(t.skipped) > 0 {
		f.Reason = prose.Clip(r.call.skippedBan(t.skipped[0])+" "+f.Reason, maxReason)
	}
	return f
}

func newFinding(ref resolver.Ref, cited []Citation) Finding {
	f := Finding{Ref: ref, Citations: cited, Conflict: conflictOf(cited)}
	if len(cited) == 0 {
		return f
	}
	f.decider = decider(cited)
	f.Decision = f.decider.Decision
	f.Reason = f.decider.Reason()
	plainDeny := f.Decision == Deny && f.decider.Conflict == nil && f.decider.Policy.Native()
	if f.Conflict != nil && !plainDeny {
		f.Decision = RequireReview
		f.Reason = conflictReason(f.Conflict[0].Row)
	}
	return f
}

// decider returns the strictest of ranked citations. Among metatate.io/v1 policies
// alone it is the first, as that format's service has it, unless that one asks nothing.
func decider(ranked []Citation) *Citation {
	best := &ranked[0]
	if best.restricts() && !slices.ContainsFunc(ranked, func(c Citation) bool { return c.Policy.Native() }) {
		return best
	}
	for i := range ranked {
		if c := &ranked[i]; c.Decision < best.Decision || c.Decision == best.Decision && c.Verdict() > best.Verdict() {
			best = c
		}
	}
	return best
}

// once keeps the strictest citation of a row that several columns of a derived relation lead to.
func once(ranked []Citation) []Citation {
	type key struct {
		instruction *policy.Instruction
		scope       resolver.Ref
	}
	seen := make(map[key]bool, len(ranked))
	return slices.DeleteFunc(slices.Clone(ranked), func(c Citation) bool {
		k := key{c.Instruction, c.Scope}
		again := seen[k]
		seen[k] = true
		return again
	})
}

func columnFindings(t *TableResult) []Finding {
	byColumn := map[string][]Citation{}
	for _, c := range t.Citations {
		if c.Scope.Column != "" {
			key := resolver.Fold(c.Causes[0].column)
			byColumn[key] = append(byColumn[key], c)
		}
	}
	var findings []Finding
	for _, key := range slices.Sorted(maps.Keys(byColumn)) {
		cited := byColumn[key]
		findings = append(findings, newFinding(t.Table.Ref(cited[0].Causes[0].column), cited))
	}
	return findings
}
