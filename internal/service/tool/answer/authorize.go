package answer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// AuthorizeInput asks whether an asset may be used.
type AuthorizeInput struct {
	Asset AssetRef `json:"asset"`
	Use   string   `json:"use" len:"1,2000" doc:"What you mean to do, in words. It picks the scenario when scenario_key is left out, and is never stored."`
	Situation
	Claims []Claim `json:"satisfied_conditions,omitzero" items:"1,8" doc:"Exceptions that check_request gave you, each once. The server verifies them."`
}

// A Claim is an exception that a caller presents.
type Claim struct {
	Kind string `json:"kind" enum:"approval"`
	ID   string `json:"exception_id" format:"uuid"`
}

// Validate also refuses an exception that is given twice.
func (in *AuthorizeInput) Validate() error {
	for i, claim := range in.Claims {
		if slices.ContainsFunc(in.Claims[:i], func(c Claim) bool { return strings.EqualFold(c.ID, claim.ID) }) {
			return errors.New("satisfied_conditions repeats an exception")
		}
	}
	return in.Situation.Validate()
}

// A ClaimResult echoes a claim. It never says why one was not verified.
type ClaimResult struct {
	Claim
	Result string `json:"result" enum:"verified,not_verified"`
}

// A SatisfiedException is an exception that was verified.
type SatisfiedException struct {
	ID      string `json:"exception_id" format:"uuid"`
	Expires string `json:"expires_at" len:"1,64"`
}

// Asked is the part of an authorization that all three states have.
type Asked struct {
	ID     string        `json:"authorization_id" format:"uuid"`
	Asset  AssetScope    `json:"asset"`
	Claims []ClaimResult `json:"satisfied_conditions" items:"0,8"`
	Evaluation
}

// Decided is the part of an authorization that cites rows.
type Decided struct {
	CanProceed bool        `json:"can_proceed_now" doc:"Go ahead only if this is true."`
	Reason     string      `json:"reason" len:"1,2000"`
	Scenario   string      `json:"scenario_key"`
	Lane       string      `json:"scenario_lane" enum:"platform,agent,human"`
	Conditions []Condition `json:"conditions"`
	Next
	Instructions []Instruction        `json:"instructions" items:"1"`
	Facts        *Facts               `json:"context_facts"`
	Exceptions   []SatisfiedException `json:"satisfied_exceptions" items:"0,8"`
	Publication  Publication          `json:"publication"`
}

// Facts describe the asset, and decide nothing.
type Facts struct {
	Sensitivity *string  `json:"sensitivity" len:"1,64"`
	Category    *string  `json:"category" len:"1,255"`
	Subcategory *string  `json:"subcategory" len:"1,255"`
	PII         bool     `json:"pii"`
	Masking     *Masking `json:"masking"`
}

// An Authorization is a decision on a use.
type Authorization struct {
	Answered
	Decision   string `json:"decision" enum:"allow,deny,mask_full,mask_partial,require_review,log_only,retain,conditional"`
	DecisionID string `json:"decision_id" format:"uuid"`
	Decided
	Obligations  []Obligation  `json:"obligations"`
	Prohibitions []Prohibition `json:"prohibitions"`
	Asked
}

// An AuthorizationToReview is a use that a person must look at.
type AuthorizationToReview struct {
	Review
	Decision string `json:"decision" enum:"require_review"`
	Decided
	Conflict *Conflict `json:"conflict"`
	Asked
}

// NoAuthorization answers for a use that nothing published covers.
type NoAuthorization struct {
	NotEnough
	Scenario *string `json:"scenario_key"`
	Asked
}

func authorize(s *release.Compiled, asset resolver.Ref, ctx evaluator.Context) (*evaluator.Authorization, error) {
	a, err := s.Publication.Authorize(asset, ctx)
	if s.Empty() && errors.Is(err, evaluator.ErrAssetNotFound) { // there may be no catalog either
		return &evaluator.Authorization{Status: unpublished(s, ctx.Now), Asset: asset, Scenario: ctx.Scenario, Blocked: true}, nil
	}
	return a, err
}

// Authorize answers authorize_use, and leaves its record in call.
func Authorize(ctx context.Context, call *tool.Call, in *AuthorizeInput) (any, error) {
	var err error
	in.Purpose, err = call.EffectivePurpose(in.Purpose)
	if err != nil {
		return nil, err
	}
	s := call.Published
	question := in.context(in.Use, call.Role, call.Now)
	a, err := authorize(s, in.Asset.ref(), question)
	if err != nil {
		return nil, err
	}
	asked := Asked{ID: store.NewID(), Asset: scopeOf(a.Asset), Evaluation: evaluationOf(question)}
	var exceptions []SatisfiedException
	for _, claim := range in.Claims {
		result := ClaimResult{claim, "not_verified"}
		if e, err := exception(ctx, call, claim.ID, requestScope(a, question, orEmpty(in.OnBehalfOf))); err != nil {
			return nil, err
		} else if e != nil && a.Waivable {
			result.Result = "verified"
			exceptions = append(exceptions, SatisfiedException{e.ID, source.FormatTime(e.ExpiresAt)})
		}
		asked.Claims = append(asked.Claims, result)
	}
	decided := decide(s, a, exceptions)
	call.Record, err = authorizationRecord(call, asked.ID, &in.Situation, a, &decided)
	if err != nil {
		return nil, err
	}
	switch a.State {
	case evaluator.NotEnough:
		return &NoAuthorization{notEnough(a.Status), orNull(a.Scenario), asked}, nil
	case evaluator.ReviewRequired:
		return &AuthorizationToReview{Review{a.State, a.Code}, a.Decision.String(), decided, conflictOf(s, a.Conflict), asked}, nil
	}
	return &Authorization{answered, a.Decision.String(), s.Publication.RowID(a.Winner), decided, obligationsOf(a.Obligations), prohibitionsOf(a.Prohibitions), asked}, nil
}

func decide(s *release.Compiled, a *evaluator.Authorization, exceptions []SatisfiedException) Decided {
	var applied string
	if len(exceptions) > 0 {
		a.Waive()
		applied = exceptions[0].ID
	}
	facts := &Facts{PII: a.Facts.PII, Masking: maskingOf(a.Facts)}
	if c := a.Facts.Classification; c != nil {
		facts.Sensitivity = orNull(c.Sensitivity)
		facts.Category = orNull(c.Category)
		facts.Subcategory = orNull(c.Subcategory)
	}
	return Decided{
		CanProceed: a.CanProceed, Reason: a.Reason, Scenario: a.Scenario, Lane: policy.Lane(a.Scenario),
		Conditions: conditionsOf(a.Conditions, applied), Next: Next{a.NextActions}, Instructions: instructionsOf(s, a.Citations),
		Facts: facts, Exceptions: exceptions, Publication: publicationOf(s),
	}
}

func requestScope(a *evaluator.Authorization, ctx evaluator.Context, onBehalfOf string) store.RequestScope {
	return store.RequestScope{
		Role: ctx.Role, Asset: scopeOf(a.Asset).Asset(), Scenario: a.Scenario, Purpose: ctx.Purpose, Operation: ctx.Operation,
		DestinationSystem: ctx.DestinationSystem, DestinationJurisdiction: ctx.DestinationJurisdiction, ConsumerJurisdiction: ctx.ConsumerJurisdiction,
		OnBehalfOf: onBehalfOf,
	}
}

// exception returns the caller's own active exception with this id and scope, or nil.
func exception(ctx context.Context, call *tool.Call, id string, scope store.RequestScope) (*store.Exception, error) {
	q, err := call.Store.Request(ctx, call.Workspace, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if e := q.Exception; e != nil && strings.EqualFold(e.ID, id) && e.State == store.Active && call.Owns(q.EnvironmentRef, q.Subject) && q.Scope.Covers(scope) {
		return e, nil
	}
	return nil, nil
}
