package check

import (
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
)

// supposedUse ends the key of a supposed finding, so that a baseline which accepts it does not accept the same leak in every run.
const supposedUse = ":supposed"

// isSupposed reports whether every read that breaks a rule is supposed.
func isSupposed(v evaluator.Violation) bool {
	if v.Cause == nil || !effective(v.Cause).Supposed {
		return false
	}
	return v.Citation == nil || !slices.ContainsFunc(v.Citation.Causes, func(c evaluator.Cause) bool { return !c.Met && !effective(&c).Supposed })
}

// suppose makes a warning of a finding that only a run which changes a setting from its default has.
func suppose(f *report.Finding) {
	f.Supposed = true
	f.Key.Use += supposedUse
	for i := range f.Covers {
		f.Covers[i].Use += supposedUse
	}
	if f.Severity == report.Fail {
		f.Severity = report.Warn
	}
}
