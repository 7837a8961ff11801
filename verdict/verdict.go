// Package verdict judges what SQL reads against data policies.
//
// Policies and a catalog compile to a Publication, which judges resolved statements for a role and a
// purpose. The package is pure, and safe for concurrent use.
package verdict

import "github.com/govlint/govlint/internal/govern/evaluator"

type (
	// A Verdict says whether SQL may run. A greater one is worse.
	Verdict = evaluator.Verdict
	// A Decision is what one rule says. The zero Decision is none, and a smaller one is stricter.
	Decision = evaluator.Decision
	// A Context says who asks, what for, and when. Only Now, the clock, is required.
	//
	// Role, Purpose and Scenario are keys, and Use is free text from which a missing Scenario is worked out.
	// Operation, DestinationSystem, DestinationJurisdiction and ConsumerJurisdiction describe a transfer.
	// AsOf, if set, is the instant that the caller asks about.
	Context = evaluator.Context
)

// The verdicts.
const (
	Pass = evaluator.Pass
	Warn = evaluator.Warn
	Fail = evaluator.Fail
)

// The decisions, strictest first.
const (
	Deny          = evaluator.Deny
	RequireReview = evaluator.RequireReview
	MaskFull      = evaluator.MaskFull
	MaskPartial   = evaluator.MaskPartial
	Conditional   = evaluator.Conditional
	Retain        = evaluator.Retain
	LogOnly       = evaluator.LogOnly
	Allow         = evaluator.Allow
)

// The errors of calls. They come wrapped, with the name at fault and the nearest valid one.
var (
	ErrInvalidContext = evaluator.ErrInvalidContext
	ErrAssetNotFound  = evaluator.ErrAssetNotFound
)
