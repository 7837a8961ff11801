// Package verdict judges what SQL reads against data policies.
//
// Policies and a catalog compile to a Publication, which judges resolved statements for a role and a
// purpose. To judge SQL by a project's own files, use package lint, which loads them.
// This package is pure, and safe for concurrent use.
package verdict

import (
	"fmt"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
)

// A Verdict says whether SQL may run. A greater one is worse. The zero Verdict
// is none of the three, so run SQL only if its verdict equals Pass.
// In JSON it is "pass", "warn" or "fail".
type Verdict uint8

// The verdicts.
const (
	Pass Verdict = iota + 1
	Warn
	Fail
)

func verdictOf(v evaluator.Verdict) Verdict {
	switch v {
	case evaluator.Pass:
		return Pass
	case evaluator.Warn:
		return Warn
	}
	return Fail
}

// String returns "pass", "warn" or "fail", and "" for any other value.
func (v Verdict) String() string {
	switch v {
	case Pass:
		return "pass"
	case Warn:
		return "warn"
	case Fail:
		return "fail"
	}
	return ""
}

// MarshalText encodes the verdict as its word.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText decodes a verdict's word.
func (v *Verdict) UnmarshalText(text []byte) error {
	for known := range Fail + 1 {
		if known.String() == string(text) {
			*v = known
			return nil
		}
	}
	return fmt.Errorf("unknown verdict %q; use pass, warn or fail", text)
}

// A Decision is what one rule says. The zero Decision is none, and a smaller one is stricter.
// In JSON it is a word such as "mask_full".
type Decision uint8

// The decisions, strictest first.
const (
	Deny          = Decision(evaluator.Deny)
	RequireReview = Decision(evaluator.RequireReview)
	MaskFull      = Decision(evaluator.MaskFull)
	MaskPartial   = Decision(evaluator.MaskPartial)
	Conditional   = Decision(evaluator.Conditional)
	Retain        = Decision(evaluator.Retain)
	LogOnly       = Decision(evaluator.LogOnly)
	Allow         = Decision(evaluator.Allow)
)

// String returns the decision's word, and "" for a value that is not a decision.
func (d Decision) String() string {
	if d > Allow {
		return ""
	}
	return evaluator.Decision(d).String()
}

// MarshalText encodes the decision as its word.
func (d Decision) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText decodes a decision's word.
func (d *Decision) UnmarshalText(text []byte) error {
	return (*evaluator.Decision)(d).UnmarshalText(text)
}

// A Context says who asks, what for, and when. Only Now is required.
type Context struct {
	// Role is who runs the SQL, as policies name them.
	Role string
	// Purpose is what the data is for, such as "analytics.reporting".
	Purpose string
	// Scenario is the kind of use to judge, such as "ai.training".
	Scenario string
	// Use is free text, from which the scenario is worked out if Scenario is empty.
	Use string
	// These four describe a transfer of the data.
	Operation, DestinationSystem, DestinationJurisdiction, ConsumerJurisdiction string
	// Now is the clock. AsOf, if set, is the instant that the caller asks about.
	Now, AsOf time.Time
}

// The errors of calls. They come wrapped, with the name at fault and the nearest valid one.
var (
	ErrInvalidContext = evaluator.ErrInvalidContext
	ErrAssetNotFound  = evaluator.ErrAssetNotFound
)
