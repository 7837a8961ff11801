package htmlreport

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/policy"
)

// compareGravity puts the graver finding first: by severity, then by what the policy says, then by
// how much else the same cause reaches.
func compareGravity(a, b report.Finding) int {
	severities := []report.Severity{report.Fail, report.Warn, report.Note}
	return cmp.Or(
		cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity)),
		cmp.Compare(harm(a.Decision), harm(b.Decision)),
		cmp.Compare(b.Affected, a.Affected),
	)
}

// harm is least for data that is sure to be shown against a rule.
func harm(d policy.Decision) int {
	switch {
	case d == policy.Deny:
		return 0
	case d.Masks():
		return 1
	}
	return 2
}

// compareFiles puts first the file with the gravest finding. Their findings are in order of gravity.
func compareFiles(a, b file) int {
	states := []string{"fail", "warn", "waived", "exposed", "pass"}
	order := cmp.Compare(slices.Index(states, a.State()), slices.Index(states, b.State()))
	if len(a.Findings) > 0 && len(b.Findings) > 0 {
		order = cmp.Or(order, compareGravity(a.Findings[0], b.Findings[0]))
	}
	return cmp.Or(order, cmp.Compare(len(b.Findings), len(a.Findings)))
}

func (v *view) rankFiles() {
	for i, checked := range v.Files {
		checked.Findings = slices.SortedStableFunc(slices.Values(checked.Findings), compareGravity)
		f := file{&checked, i + 1}
		v.Counts[f.State()]++
		v.Ranked = append(v.Ranked, f)
	}
	slices.SortStableFunc(v.Ranked, compareFiles)
	for _, f := range v.Ranked {
		if len(f.Findings) > 0 {
			v.Faulty = append(v.Faulty, f)
		}
		if len(f.Waived) > 0 {
			v.Waiving = append(v.Waiving, f)
			v.WaivedCount += len(f.Waived)
		}
	}
}
