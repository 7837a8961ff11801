package audit

import (
	"time"

	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Report is the result of an audit. It holds no SQL and no value from the history, only names, times and counts.
type Report struct {
	// Verdict is pass, warn or fail. Failed says whether the exit status is 1.
	Verdict  Severity `json:"verdict"`
	Failed   bool     `json:"failed"`
	Coverage Coverage `json:"coverage"`
	// First and Last are the times of the first and the last statement that was counted.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`

	Reads      []Read      `json:"reads"`
	Violations []Violation `json:"violations"`
	// Attempts are the reads of statements that failed.
	Attempts []Attempt    `json:"failed_attempts"`
	Copies   []Copy       `json:"copies"`
	Unused   []Permission `json:"unused_permissions"`
	// Ungoverned are the tables that were read and that no policy governs.
	Ungoverned []Ungoverned `json:"ungoverned_tables"`
	Unchecked  []Unchecked  `json:"unchecked"`
	Damaged    []Unchecked  `json:"damaged"`
	Notes      []string     `json:"notes"`
}

// A Severity is how serious a finding is or, as a verdict, the worst finding.
type Severity string

// The severities. Pass is only a verdict.
const (
	Pass Severity = "pass"
	Note Severity = "note"
	Warn Severity = "warn"
	Fail Severity = "fail"
	off  Severity = "off"
)

func (s Severity) rank() int {
	switch s {
	case Fail:
		return 2
	case Warn:
		return 1
	}
	return 0
}

// Coverage counts the statements of the period, and those that were understood in full.
type Coverage struct {
	Total    int `json:"total"`
	Analysed int `json:"analysed"`
	// Failed counts those that the warehouse refused or did not finish.
	Failed int `json:"failed"`
}

// An Access says who named which column, and which governed column is behind it.
type Access struct {
	User string `json:"user"`
	Role string `json:"role"`
	// Ref is the column that the SQL named. Origin is the same, unless that is a view's or a copy's.
	// Neither has a column where the rows of a table are only counted.
	Ref    resolver.Ref `json:"ref"`
	Origin resolver.Ref `json:"origin"`
}

// A Tally counts statements, and has the times of the first and the last.
type Tally struct {
	Count int       `json:"count"`
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
}

func (t *Tally) add(at time.Time) {
	t.Merge(Tally{Count: 1, First: at, Last: at})
}

// Merge adds the statements of another tally.
func (t *Tally) Merge(other Tally) {
	t.Count += other.Count
	if !other.First.IsZero() && (t.First.IsZero() || other.First.Before(t.First)) {
		t.First = other.First
	}
	if other.Last.After(t.Last) {
		t.Last = other.Last
	}
}

// A Read is one user's reads of a governed column.
type Read struct {
	Access
	Uses Uses `json:"uses"`
	Tally
}

// A Violation is one user's reads of a column that break one rule of one policy.
type Violation struct {
	Access
	Rule     rule.ID  `json:"rule"`
	Severity Severity `json:"severity"`
	Policy   string   `json:"policy,omitempty"`
	Reason   string   `json:"reason"`
	Tally
	// At is the first such statement.
	At Place `json:"at"`
}

// An Attempt is one user's failed statements on a governed column.
type Attempt struct {
	Access
	// Rule is one that the statements would have broken, if any.
	Rule rule.ID `json:"rule,omitempty"`
	Tally
}

// A Copy is a column that was given governed values, though the project does not say that it holds them.
type Copy struct {
	Access
	// Masked is set if every value was masked on the way. Dropped is set if the table is gone again, or was made anew without them.
	Masked  bool `json:"masked"`
	Dropped bool `json:"dropped"`
	Tally
}

// A Permission is a policy's leave for a role to read a table or a column.
type Permission struct {
	Role string       `json:"role"`
	Ref  resolver.Ref `json:"ref"`
	// Unmasked is set if the leave is an exemption from a mask.
	Unmasked bool   `json:"unmasked"`
	Policy   string `json:"policy"`
}

// An Ungoverned is a table that no policy governs.
type Ungoverned struct {
	Ref      resolver.Ref `json:"ref"`
	Severity Severity     `json:"severity"`
	Tally
}

// Unchecked counts the statements or lines that could not be checked for one cause.
type Unchecked struct {
	Cause    string   `json:"cause"`
	Rule     rule.ID  `json:"rule,omitempty"`
	Severity Severity `json:"severity"`
	Count    int      `json:"count"`
	// Places are the first of them or, with Options.ListUnchecked, all.
	Places []Place `json:"places"`
}

// A Place is a statement of the history.
type Place struct {
	Path string    `json:"path"`
	Line int       `json:"line"`
	User string    `json:"user,omitempty"`
	Time time.Time `json:"time,omitzero"`
}
