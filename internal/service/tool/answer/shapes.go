// Package answer puts the evaluator's results in the shapes of the tools'
// contract, and replays them from the ledger. It decides nothing.
package answer

import (
	"cmp"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An AssetScope names a table or, with Column, a column.
type AssetScope struct {
	Database string  `json:"database" len:"1,255"`
	Schema   string  `json:"schema" len:"1,255"`
	Table    string  `json:"table" len:"1,255"`
	Column   *string `json:"column" len:"1,255"`
}

func scopeOf(ref resolver.Ref) AssetScope {
	return AssetScope{cmp.Or(ref.Database, "default"), cmp.Or(ref.Schema, "default"), ref.Table, orNull(ref.Column)}
}

// Asset returns the scope as the store keeps it.
func (a AssetScope) Asset() ledger.Asset {
	return ledger.Asset{Database: a.Database, Schema: a.Schema, Table: a.Table, Column: orEmpty(a.Column)}
}

// A Publication says which publication answered.
type Publication struct {
	ID string `json:"publication_id" format:"uuid"`
	At string `json:"published_at" len:"1,64"`
}

func publicationOf(s *release.Compiled) Publication {
	return Publication{s.ID, source.FormatTime(s.At)}
}

// A Purpose is a purpose's key and its place in the registry.
type Purpose struct {
	Key      string `json:"purpose_key"`
	Category string `json:"purpose_category" enum:"analytics,operations,fraud,compliance,marketing,ai,sharing,security,research,commercial,custom"`
	Registry int    `json:"registry_version" range:"1,32767"`
}

func purposeOf(key string) *Purpose {
	if key == "" {
		return nil
	}
	return &Purpose{key, policy.PurposeCategory(key), policy.RegistryVersion}
}

// An Evaluation says when, what for and for whom an answer was worked out.
type Evaluation struct {
	Advisory bool     `json:"advisory" doc:"Always true: govlint advises, and the warehouse enforces."`
	At       string   `json:"evaluated_at" len:"20,64"`
	Purpose  *Purpose `json:"evaluated_purpose"`
	Role     *string  `json:"evaluated_actor_role" len:"1,64"`
}

func evaluationOf(ctx evaluator.Context) Evaluation {
	return Evaluation{true, source.FormatTime(ctx.Now), purposeOf(ctx.Purpose), orNull(ctx.Role)}
}

// Answered begins an answer in that state.
type Answered struct {
	State evaluator.State `json:"state" enum:"answered"`
}

var answered = Answered{evaluator.Answered}

// Review begins an answer that a person must look at. Its last two codes extend the contract.
type Review struct {
	State evaluator.State `json:"state" enum:"review_required"`
	Code  string          `json:"reason_code" enum:"decision_requires_review,conflicted_published_state,consent_context_required,access_window_context_required"`
}

// Next tells the caller what to do.
type Next struct {
	NextActions []string `json:"next_actions" len:"1,256"`
}

// NotEnough begins an answer that nothing published can give.
type NotEnough struct {
	State      evaluator.State    `json:"state" enum:"not_enough_published_state"`
	Code       string             `json:"reason_code" enum:"no_current_publication,no_published_instruction_state,unresolved_published_target,scenario_unresolved,not_currently_effective"`
	Message    string             `json:"message" len:"1,300"`
	Unresolved []UnresolvedTarget `json:"unresolved_targets"`
	Next
}

// An UnresolvedTarget is a selector entry that reaches nothing.
type UnresolvedTarget struct {
	Policy string  `json:"policy_name" len:"1,64"`
	Key    *string `json:"instruction_key" len:"1,256"`
	Kind   string  `json:"kind" enum:"selector,collection,taxonomy"`
	Ref    string  `json:"ref" len:"1,255"`
	Reason string  `json:"reason" enum:"no_match,empty_collection,unknown_type,stale_member"`
}

func notEnough(status evaluator.Status) NotEnough {
	n := NotEnough{State: status.State, Code: status.Code, Message: status.Message, Next: Next{status.NextActions}}
	for _, u := range status.Unresolved {
		n.Unresolved = append(n.Unresolved, UnresolvedTarget{u.Policy.DisplayName(), nil, u.Source.String(), prose.Clip(u.Ref, 255), u.Reason})
	}
	return n
}

// unpublished returns the evaluator's word on a publication without policies.
func unpublished(s *release.Compiled, now time.Time) evaluator.Status {
	result, _ := s.Engine().Judge("", evaluator.Context{Now: now}) // the context is valid
	_, status := result.Findings()
	return status
}

func stampOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(source.FormatTime(t))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return new(text)
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
