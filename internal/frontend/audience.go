package frontend

import (
	"cmp"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Everyone is the grantee of what is granted to the public, to a share, or to a role whose name is not known.
const Everyone = "public"

// An Audience is what a model's own definition says of who reads it. The config's contexts can say more.
type Audience struct {
	// Unstored is set when the model never outlives a query or a session, so that nobody reads it.
	Unstored bool
	// Offered is set when an exposure or a semantic model is built on it.
	Offered bool
	// Public is set when anyone may be expected to read it, as is not so of staging that other models read.
	Public bool
	// Inner is set when it is named as staging or the like, and is Public only because no other model reads it.
	Inner bool
	// Grantees are the roles that it is granted to.
	Grantees []string
	// Annotation is nil if there is none.
	Annotation *Annotation
}

// An Annotation states what a model or an exposure is for. It never gives a role.
type Annotation struct {
	// Key is where it is written, as in "meta.metatate".
	Key string
	// Skip asks that nothing be judged.
	Skip bool
	// HasPurpose is set when the purpose is stated, even as none.
	HasPurpose bool
	Stated     evaluator.Context
	// Scenario applies if nothing else gives one.
	Scenario string
}

// Apply returns who with what the annotation states. Flags win over it.
func (a *Annotation) Apply(who, flags evaluator.Context) evaluator.Context {
	if a.HasPurpose {
		who.Purpose = cmp.Or(flags.Purpose, a.Stated.Purpose)
	}
	who.Use = a.Stated.Use
	who.Scenario = cmp.Or(flags.Scenario, a.Stated.Scenario, who.Scenario, a.Scenario)
	who.Operation = cmp.Or(flags.Operation, a.Stated.Operation, who.Operation)
	who.DestinationSystem = cmp.Or(flags.DestinationSystem, a.Stated.DestinationSystem, who.DestinationSystem)
	who.DestinationJurisdiction = cmp.Or(flags.DestinationJurisdiction, a.Stated.DestinationJurisdiction, who.DestinationJurisdiction)
	who.ConsumerJurisdiction = cmp.Or(flags.ConsumerJurisdiction, a.Stated.ConsumerJurisdiction, who.ConsumerJurisdiction)
	return who
}

// An Exposure is a use of models outside the warehouse that states what it is for.
type Exposure struct {
	ID, Name   string
	At         source.Range
	Annotation *Annotation
	// Asset names the table that is used. Without it, Models are.
	Asset  resolver.Ref
	Models []*Model
}

// A Waiver is a model's own request to silence a rule.
type Waiver struct {
	Rule                  rule.ID
	Reason, Owner, Column string
	// Until is the last day on which it holds, or zero.
	Until time.Time
	At    source.Range
	// Mistake, if set, says that it has no effect, and Help how to mend it.
	Mistake, Help string
}

// A Declassifier is Code that can say where a decision to declassify one of its columns is to be written.
type Declassifier interface {
	// Declassification returns the decision, with its reason and owner left blank.
	Declassification(column string) (Insertion, bool)
}

// An Insertion is text to put at an offset of a file or, if Creates is set, in a new one.
type Insertion struct {
	Path    string
	Offset  int
	Text    string
	Creates bool
}
