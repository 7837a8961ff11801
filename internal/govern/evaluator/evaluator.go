// Package evaluator judges what SQL reads against data policies.
//
// Policies and a catalog compile to a Publication: rows, one for each rule and asset. A call
// selects rows by asset, time and scenario, evaluates them for its role and purpose, and ranks
// them. The package is pure, and safe for concurrent use.
package evaluator

import (
	"errors"
	"time"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
)

type (
	// A Policy is one document of a policy file, field for field.
	Policy = policy.Policy
	// A Row is one rule of a policy on one table or column, as compiled.
	Row = binding.Row
	// A Collection is a named set of tables that policies can select.
	Collection = binding.Collection
	// A Decision is what a row says. The zero Decision is none, and a smaller one is stricter.
	Decision = policy.Decision
)

// The decisions, strictest first.
const (
	Deny          = policy.Deny
	RequireReview = policy.RequireReview
	MaskFull      = policy.MaskFull
	MaskPartial   = policy.MaskPartial
	Conditional   = policy.Conditional
	Retain        = policy.Retain
	LogOnly       = policy.LogOnly
	Allow         = policy.Allow
)

// A Verdict says whether SQL may run. A greater one is worse.
type Verdict uint8

// The verdicts.
const (
	Pass Verdict = iota
	Warn
	Fail
)

func (v Verdict) String() string { return [...]string{"pass", "warn", "fail"}[v] }

// A Context says who asks, what for, and when. Only Now is required.
type Context struct {
	Role, Purpose, Scenario string
	// Use is free text from which the scenario is worked out when Scenario is empty.
	Use string
	// Operation and the three after it describe a transfer.
	Operation, DestinationSystem, DestinationJurisdiction, ConsumerJurisdiction string
	// Now is the clock. AsOf, if set, is the instant that the caller asks about.
	Now, AsOf time.Time
}

// The errors of calls. They come wrapped, with the name at fault and the nearest valid one.
var (
	ErrInvalidContext = errors.New("invalid context")
	ErrAssetNotFound  = errors.New("not in the catalog")
)
