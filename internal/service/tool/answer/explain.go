package answer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// ExplainInput names one earlier answer or rule.
type ExplainInput struct {
	Kind          string `json:"kind" enum:"decision,authorization,validation" doc:"Give the one id that has this name, and no other."`
	Decision      string `json:"decision_id,omitzero" format:"uuid"`
	Authorization string `json:"authorization_id,omitzero" format:"uuid"`
	Validation    string `json:"validation_id,omitzero" format:"uuid"`
}

func (in *ExplainInput) id() string {
	switch ledger.Kind(in.Kind) {
	case ledger.KindAuthorization:
		return in.Authorization
	case ledger.KindValidation:
		return in.Validation
	}
	return in.Decision
}

// Validate applies the rule that a flat schema cannot state.
func (in *ExplainInput) Validate() error {
	if id := in.id(); id == "" || id != in.Decision+in.Authorization+in.Validation {
		return errors.New("give the id that kind names, and no other")
	}
	return nil
}

// Explained is a compiled row, in words.
type Explained struct {
	Explanation string      `json:"explanation" len:"1,4000"`
	Record      Instruction `json:"record"`
	Current     bool        `json:"current"`
	Publication Publication `json:"publication"`
}

// An ExplainedRule explains a row.
type ExplainedRule struct {
	Answered
	Explained
}

// An ExplainedRuleToReview explains a row that needs review.
type ExplainedRuleToReview struct {
	Review
	Explained
}

// Replayed is the part that both kinds of ledger answer have.
type Replayed struct {
	State      evaluator.State  `json:"answer_state" enum:"answered,review_required,not_enough_published_state"`
	Code       *string          `json:"reason_code"`
	Provenance LedgerProvenance `json:"provenance"`
}

// LedgerProvenance says who asked, when, and what answered.
type LedgerProvenance struct {
	At          string               `json:"evaluated_at" len:"1,64"`
	Evaluator   string               `json:"evaluator_version" len:"1,64"`
	Envelope    int                  `json:"envelope_version" range:"1"`
	Actor       Actor                `json:"actor"`
	Publication *RecordedPublication `json:"publication"`
}

// An Actor is who asked.
type Actor struct {
	Kind *string `json:"kind" len:"1,64"`
	Name string  `json:"name" len:"1,100"`
	Role *string `json:"bound_role" len:"1,64"`
}

// A RecordedPublication is the publication that answered.
type RecordedPublication struct {
	ID      string  `json:"publication_id" format:"uuid"`
	At      *string `json:"published_at" len:"1,64"`
	Current bool    `json:"is_current"`
}

// A ReplayedAuthorization is an authorization as the ledger has it.
type ReplayedAuthorization struct {
	Kind       ledger.Kind `json:"kind" enum:"authorization"`
	ID         string      `json:"authorization_id" format:"uuid"`
	Decision   *string     `json:"decision" enum:"allow,deny,mask_full,mask_partial,require_review,log_only,retain,conditional"`
	Evaluated  Evaluated   `json:"evaluated"`
	Cited      []string    `json:"cited_decision_ids" format:"uuid"`
	Exceptions *[]string   `json:"satisfied_exception_ids" format:"uuid"`
	Replayed
}

// Evaluated holds an authorization's inputs, without the text of its use.
type Evaluated struct {
	Asset       AssetScope            `json:"asset"`
	Scenario    *string               `json:"scenario_key"`
	Operation   *string               `json:"operation" len:"1,64"`
	Destination *EvaluatedDestination `json:"destination"`
	Consumer    *string               `json:"consumer_jurisdiction" len:"1,64"`
	Purpose     *Purpose              `json:"purpose_context"`
}

// An EvaluatedDestination is where data was to go.
type EvaluatedDestination struct {
	System       *string `json:"system" len:"1,64"`
	Jurisdiction *string `json:"jurisdiction" len:"1,64"`
}

// A ReplayedValidation is a validation as the ledger has it.
type ReplayedValidation struct {
	Kind        ledger.Kind      `json:"kind" enum:"validation"`
	ID          string           `json:"validation_id" format:"uuid"`
	Verdict     *string          `json:"verdict" enum:"pass,warn,fail"`
	Statement   *string          `json:"statement_kind" len:"1,64"`
	Fingerprint string           `json:"query_fingerprint" len:"1,128"`
	Findings    []FindingSummary `json:"findings"`
	Purpose     *Purpose         `json:"purpose_context"`
	Replayed
}

// Explain answers explain_why.
func Explain(ctx context.Context, call *tool.Call, in *ExplainInput) (any, error) {
	id := strings.ToLower(in.id())
	if in.Decision == "" {
		record, err := ownRecord(ctx, call, ledger.Kind(in.Kind), id)
		if err != nil {
			return nil, err
		}
		return Replay(record, call.Published.ID)
	}
	// A row's id begins like its publication's.
	candidates, err := call.Store.ServedPublications(ctx, call.EnvironmentRef, id[:8])
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		s, err := call.Publications.Get(ctx, call.Workspace, candidate)
		if err != nil {
			return nil, tool.ReadFailed.Wrap(err)
		}
		explained, status := ExplainRule(s, id)
		if explained == nil {
			continue
		}
		explained.Current = s.ID == call.Published.ID
		if status.State == evaluator.ReviewRequired {
			return &ExplainedRuleToReview{Review{status.State, status.Code}, *explained}, nil
		}
		return &ExplainedRule{answered, *explained}, nil
	}
	return nil, tool.AssetNotFound
}

// ExplainRule puts the row with a decision id in words, or returns nil. It leaves Current unset.
func ExplainRule(s *release.Compiled, id string) (*Explained, evaluator.Status) {
	cited, status := s.Publication.Explain(id)
	if cited.Row == nil {
		return nil, status
	}
	in := instructionOf(s, &cited)
	via := "its selector"
	if path := in.Paths[0]; path.Ref != nil {
		via = fmt.Sprintf("the %s entry %s", path.Source, *path.Ref)
	}
	words := fmt.Sprintf("%s Version %d of policy %s reaches %s through %s. Before any role or purpose is applied, it decides %s in scenario %s.",
		in.Reason, in.Provenance.Number, in.Provenance.Name, in.Scope.Asset(), via, in.Decision, in.Scenario)
	return &Explained{Explanation: prose.Clip(strings.Join(append([]string{words}, status.NextActions...), " "), 4000), Record: in, Publication: publicationOf(s)}, status
}

// ownRecord makes another's record look exactly like an unknown one.
func ownRecord(ctx context.Context, call *tool.Call, kind ledger.Kind, id string) (*ledger.Record, error) {
	record, err := call.Store.Record(ctx, call.Workspace, id)
	if err == nil && (record.Kind != kind || !call.Owns(store.EnvironmentRef{Workspace: record.Workspace, Environment: record.Environment}, record.Subject)) {
		err = tool.AssetNotFound
	}
	return &record, err
}

// Replay returns a *ReplayedAuthorization or a *ReplayedValidation, without evaluating
// again. current is the id of the publication that the record's environment serves now.
func Replay(record *ledger.Record, current string) (any, error) {
	d, err := DetailOf(record)
	if err != nil {
		return nil, err
	}
	replayed := Replayed{d.State, orNull(d.Code), LedgerProvenance{
		At: source.FormatTime(record.At), Evaluator: d.Evaluator, Envelope: record.Format, Actor: Actor{orNull(d.ActorKind), record.Actor, orNull(record.Role)},
	}}
	if record.Publication != "" {
		replayed.Provenance.Publication = &RecordedPublication{record.Publication, stampOrNull(d.PublishedAt), record.Publication == current}
	}
	outcome := &record.Outcome
	if d.State == evaluator.NotEnough {
		outcome = nil
	}
	if record.Kind == ledger.KindValidation {
		return &ReplayedValidation{record.Kind, record.ID, outcome, orNull(d.Statement), d.Fingerprint, d.Findings, purposeOf(record.Purpose), replayed}, nil
	}
	a := &ReplayedAuthorization{Kind: record.Kind, ID: record.ID, Decision: outcome, Cited: d.Cited, Replayed: replayed, Evaluated: Evaluated{
		Asset: scopeOf(AssetRef(record.Assets[0]).ref()), Scenario: orNull(d.Scenario), Operation: orNull(d.Operation), Consumer: orNull(d.Consumer), Purpose: purposeOf(record.Purpose),
	}}
	if d.System != "" || d.Jurisdiction != "" {
		a.Evaluated.Destination = &EvaluatedDestination{orNull(d.System), orNull(d.Jurisdiction)}
	}
	if d.Exceptions != nil {
		a.Exceptions = &d.Exceptions
	}
	return a, nil
}
