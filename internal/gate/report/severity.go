package report

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/evaluator"
)

// SeverityOf returns the severity of a violation with a verdict.
func SeverityOf(verdict evaluator.Verdict) Severity {
	switch verdict {
	case evaluator.Pass:
		return Note
	case evaluator.Warn:
		return Warn
	}
	return Fail
}

// AtLeast reports whether s is as grave as other. Any severity is as grave as none.
func (s Severity) AtLeast(other Severity) bool { return s.rank() >= other.rank() }

// Compare orders severities, the lightest first.
func (s Severity) Compare(other Severity) int { return s.rank() - other.rank() }

func (s Severity) rank() int { return slices.Index([]Severity{Note, Warn, Fail}, s) }

// word is the name that compilers, SARIF and GitHub have for a severity.
func (s Severity) word() string {
	switch s {
	case Fail:
		return "error"
	case Warn:
		return "warning"
	}
	return "note"
}

// Worse returns the verdict after one more finding.
func Worse(v Verdict, s Severity) Verdict {
	if s.AtLeast(Warn) && s.AtLeast(Severity(v)) {
		return Verdict(s)
	}
	return v
}

// Judge returns the verdict of some findings.
func Judge(findings []Finding) Verdict {
	v := Pass
	for i := range findings {
		v = Worse(v, findings[i].Severity)
	}
	return v
}
