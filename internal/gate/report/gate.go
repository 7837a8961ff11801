package report

import (
	"time"

	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// A Waiver silences one rule at one place, for a reason.
type Waiver struct {
	Rule          rule.ID
	Reason, Owner string
	// Until is the last day on which it holds, or zero.
	Until time.Time
	// Column, if set, limits it to findings whose Key has that column.
	Column string
	// Covers, if set, limits it to findings that start in that part of the file.
	Covers parser.Span
	// Location is where it is written.
	Location
}

// A Waived is a finding that a suppression, a model's settings or the baseline has taken out.
type Waived struct {
	Finding
	// Reason may be empty in the baseline, and Until is zero if there is no end.
	Reason, Owner string
	Until         time.Time
	InBaseline    bool
}

// Expired reports whether now is past the day until, in UTC. A zero until never is.
func Expired(until, now time.Time) bool {
	return !until.IsZero() && !now.Before(until.AddDate(0, 0, 1))
}

// A Diff is what has changed since a git ref, apart from the new findings.
type Diff struct {
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
	// Unchanged counts the findings that the ref has too. They are not reported.
	Unchanged int       `json:"unchanged"`
	Fixed     []Finding `json:"fixed"`
	Exposed   []Exposed `json:"exposed"`
	Flipped   []Flip    `json:"flipped"`
	Weakened  []Change  `json:"weakened"`
}

// An Exposed is a governed column that newly reaches a result, whether that is allowed or not.
type Exposed struct {
	Path string `json:"path"`
	Column
}

// A Flip is an untouched file whose verdict has changed with the rules.
type Flip struct {
	Path string  `json:"path"`
	From Verdict `json:"from"`
	To   Verdict `json:"to"`
}

// A Change is an edit that may weaken the gate itself.
type Change struct {
	// Kind is "policy", "mark", "declassify", "context", "config", "waiver" or "baseline".
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
}
