package answer

import (
	"errors"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/tool"
)

// RulesInput asks for an asset's rules.
type RulesInput struct {
	Asset    AssetRef `json:"asset"`
	Scenario string   `json:"scenario_key,omitzero" len:"1,255" pattern:"^[a-z_]+\\.[a-z_]+$"`
}

// ContextInput asks for an asset's decisions and owners.
type ContextInput struct {
	Asset    *AssetRef `json:"asset,omitzero" doc:"Needed: a proposed_use alone is not supported."`
	Use      string    `json:"proposed_use,omitzero" len:"1,2000" doc:"What you mean to do, in words. It picks the scenario when scenario_key is left out."`
	Scenario string    `json:"scenario_key,omitzero" len:"1,255" pattern:"^[a-z_]+\\.[a-z_]+$"`
}

// Refine lists the scenarios.
func (RulesInput) Refine(s *jsonschema.Schema) { describeScenario(s) }

// Refine lists the scenarios.
func (ContextInput) Refine(s *jsonschema.Schema) { describeScenario(s) }

// Validate applies the rule that a flat schema cannot state.
func (in *ContextInput) Validate() error {
	if in.Asset == nil && in.Use == "" {
		return errors.New("give asset or proposed_use")
	}
	return nil
}

// Inspected says what was looked at, and when.
type Inspected struct {
	Asset    AssetScope `json:"asset"`
	Scenario *string    `json:"scenario_key"`
	At       string     `json:"evaluated_at" len:"20,64"`
}

// NothingInspected answers for an asset without rows in force.
type NothingInspected struct {
	NotEnough
	Inspected
}

// Contested ends an inspection that needs review.
type Contested struct {
	Conflict *Conflict `json:"conflict"`
	Next
	Publication Publication `json:"publication"`
}

// Rules are an asset's compiled rows.
type Rules struct {
	Answered
	Inspected
	Rules       []Instruction `json:"rules" items:"1"`
	Publication Publication   `json:"publication"`
}

// RulesToReview are rules that need review.
type RulesToReview struct {
	Review
	Inspected
	Rules []Instruction `json:"rules" items:"1"`
	Contested
}

// A DecisionContext is an asset's compiled rows, the first one's decision, and its owners.
type DecisionContext struct {
	Answered
	Inspected
	Decision    string           `json:"effective_decision" enum:"allow,deny,mask_full,mask_partial,require_review,log_only,retain,conditional"`
	Business    *BusinessContext `json:"business_context"`
	Decisions   []Instruction    `json:"decisions" items:"1"`
	Publication Publication      `json:"publication"`
}

// A ContextToReview is a decision context that needs review.
type ContextToReview struct {
	Review
	Inspected
	Decisions []Instruction `json:"decisions" items:"1"`
	Contested
}

// A BusinessContext says who answers for data.
type BusinessContext struct {
	Owner   *string `json:"owner" len:"1,255"`
	Steward *string `json:"steward" len:"1,255"`
	Domain  *string `json:"domain" len:"1,255"`
	Purpose *string `json:"purpose" len:"1,2000"`
}

func inspect(s *release.Compiled, asset AssetRef, ctx evaluator.Context) (*evaluator.Inspection, Inspected, error) {
	found, err := s.Publication.Inspect(asset.ref(), ctx)
	if s.Empty() && errors.Is(err, evaluator.ErrAssetNotFound) { // there may be no catalog either
		found = &evaluator.Inspection{Status: unpublished(s, ctx.Now), Asset: asset.ref(), Scenario: ctx.Scenario}
	} else if err != nil {
		return nil, Inspected{}, err
	}
	return found, Inspected{scopeOf(found.Asset), orNull(found.Scenario), source.FormatTime(ctx.Now)}, nil
}

func contested(s *release.Compiled, found *evaluator.Inspection) Contested {
	return Contested{conflictOf(s, found.Conflict), Next{found.NextActions}, publicationOf(s)}
}

// InspectRules serves the rows in force on an asset.
func InspectRules(s *release.Compiled, in *RulesInput, now time.Time) (any, error) {
	found, what, err := inspect(s, in.Asset, evaluator.Context{Scenario: in.Scenario, Now: now})
	switch {
	case err != nil:
		return nil, err
	case found.State == evaluator.NotEnough:
		return &NothingInspected{notEnough(found.Status), what}, nil
	case found.State == evaluator.ReviewRequired:
		return &RulesToReview{Review{found.State, found.Code}, what, instructionsOf(s, found.Citations), contested(s, found)}, nil
	}
	return &Rules{answered, what, instructionsOf(s, found.Citations), publicationOf(s)}, nil
}

// InspectContext serves the same rows with the asset's business context.
func InspectContext(s *release.Compiled, in *ContextInput, now time.Time) (any, error) {
	if in.Asset == nil {
		return nil, tool.NotSupported
	}
	found, what, err := inspect(s, *in.Asset, evaluator.Context{Scenario: in.Scenario, Use: in.Use, Now: now})
	switch {
	case err != nil:
		return nil, err
	case found.State == evaluator.NotEnough:
		return &NothingInspected{notEnough(found.Status), what}, nil
	case found.State == evaluator.ReviewRequired:
		return &ContextToReview{Review{found.State, found.Code}, what, instructionsOf(s, found.Citations), contested(s, found)}, nil
	}
	out := &DecisionContext{answered, what, found.Citations[0].Decision.String(), nil, instructionsOf(s, found.Citations), publicationOf(s)}
	if b := found.BusinessContext; b != nil {
		out.Business = &BusinessContext{orNull(b.Owner), orNull(b.Steward), orNull(b.Domain), orNull(b.Purpose)}
	}
	return out, nil
}

// MeaningInput asks what a table or column holds.
type MeaningInput struct {
	Ref AssetRef `json:"ref"`
}

// A Meaning is what the catalog and the policies say that an asset is.
type Meaning struct {
	Ref            AssetScope      `json:"ref"`
	Meaning        *string         `json:"meaning" len:"1,4000"`
	Type           *string         `json:"data_type" len:"1,255"`
	Classification *Classification `json:"classification"`
	PII            bool            `json:"pii"`
	Masking        *Masking        `json:"masking"`
}

// A Classification says how sensitive data is.
type Classification struct {
	Sensitivity string  `json:"sensitivity" enum:"public,internal,confidential,restricted"`
	Category    string  `json:"category" len:"1,255"`
	Subcategory *string `json:"subcategory" len:"1,255"`
}

// A Masking is a mask, and who is exempt from it.
type Masking struct {
	Type   string   `json:"type" len:"1,255"`
	Exempt []string `json:"exempt_roles" len:"1,255"`
}

func maskingOf(facts evaluator.Facts) *Masking {
	if facts.Masking == nil {
		return nil
	}
	return &Masking{facts.Masking.Type, facts.Masking.ExemptRoles}
}

// InspectMeaning serves an asset's facts.
func InspectMeaning(s *release.Compiled, in *MeaningInput, now time.Time) (any, error) {
	found, err := s.Publication.Inspect(in.Ref.ref(), evaluator.Context{Now: now})
	if err != nil {
		return nil, err
	}
	m := &Meaning{scopeOf(found.Asset), orNull(prose.Clip(found.Description, 4000)), orNull(prose.Clip(found.Type, 255)), nil, found.Facts.PII, maskingOf(found.Facts)}
	if c := found.Facts.Classification; c != nil {
		m.Classification = &Classification{c.Sensitivity, c.Category, orNull(c.Subcategory)}
	}
	return m, nil
}
