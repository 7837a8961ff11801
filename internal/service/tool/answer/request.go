package answer

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// RequestInput asks a steward to unblock a use.
type RequestInput struct {
	Source Source  `json:"source" doc:"The authorization that blocked you."`
	Note   *string `json:"note,omitzero" doc:"Why you need it, in 1 to 2,000 characters. The steward sees it only if the workspace stores notes."`
}

// A Source names an authorization.
type Source struct {
	Kind ledger.Kind `json:"kind" enum:"authorization"`
	ID   string      `json:"id" format:"uuid"`
}

// Refine states only the note's lower bound, since the upper one applies after trimming.
func (RequestInput) Refine(s *jsonschema.Schema) { s.Properties["note"].MinLength = new(1) }

// Validate trims the note, and then bounds it.
func (in *RequestInput) Validate() error {
	if in.Note != nil {
		in.Note = new(strings.TrimSpace(*in.Note))
		if *in.Note == "" || utf8.RuneCountInString(*in.Note) > 2000 {
			return errors.New("a note has 1 to 2,000 characters")
		}
	}
	return nil
}

// Requested is what both tools say of a request.
type Requested struct {
	ID          string  `json:"request_id" format:"uuid"`
	Eligibility string  `json:"eligibility" enum:"exception_grantable,not_waiverable"`
	Asset       string  `json:"asset" len:"1,1023"`
	Scenario    *string `json:"scenario_key"`
	Category    *string `json:"purpose_category" len:"1,128"`
	Created     string  `json:"created_at" len:"1,64"`
	Expires     string  `json:"request_expires_at" len:"1,64"`
}

func requested(q *store.Request) Requested {
	r := Requested{q.ID, "not_waiverable", q.Scope.Asset.String(), orNull(q.Scope.Scenario), orNull(q.PurposeCategory), source.FormatTime(q.CreatedAt), source.FormatTime(q.ExpiresAt)}
	if q.Grantable {
		r.Eligibility = "exception_grantable"
	}
	return r
}

// Submitted is a request that is now open.
type Submitted struct {
	State string `json:"state" enum:"submitted"`
	Requested
	Status       store.RequestStatus `json:"request_status" enum:"open"`
	Resubmitted  bool                `json:"resubmitted"`
	Source       Source              `json:"source"`
	NoteRecorded bool                `json:"note_recorded"`
}

// NotEligible says why no request was opened.
type NotEligible struct {
	State    string          `json:"state" enum:"not_eligible"`
	Code     string          `json:"reason_code" enum:"use_not_blocked,open_request_limit"`
	Source   Source          `json:"source"`
	Answer   evaluator.State `json:"evaluated_answer_state" enum:"answered,review_required,not_enough_published_state"`
	Decision *string         `json:"evaluated_decision" len:"1,64"`
}

// RequestAccess answers request_access.
func RequestAccess(ctx context.Context, call *tool.Call, in *RequestInput) (any, error) {
	record, err := ownRecord(ctx, call, ledger.KindAuthorization, in.Source.ID)
	if err != nil {
		return nil, err
	}
	a, question, err := askAgain(call.Published, record, store.RequestScope{Asset: record.Assets[0]}, call.Now)
	if err != nil {
		return nil, err
	}
	refused := &NotEligible{"not_eligible", "use_not_blocked", in.Source, a.State, orNull(a.Decision.String())}
	if !a.Blocked {
		return refused, nil
	}
	q := store.Request{
		EnvironmentRef: call.EnvironmentRef, Subject: call.Subject, Actor: call.Name, Scope: requestScope(a, question, record.OnBehalfOf), Authorization: record.ID,
		Grantable: a.Waivable, Reason: cmp.Or(a.Reason, a.Message), Note: orEmpty(in.Note),
	}
	if record.Purpose != "" {
		q.PurposeCategory = policy.PurposeCategory(record.Purpose)
	}
	q, again, err := call.Store.SubmitRequest(ctx, q)
	if errors.Is(err, store.ErrRequestLimit) {
		refused.Code = "open_request_limit"
		return refused, nil
	}
	return &Submitted{"submitted", requested(&q), q.Status, again, in.Source, in.Note != nil && q.Note != ""}, err
}

// askAgain puts a recorded question about an asset to a publication.
func askAgain(s *release.Compiled, record *ledger.Record, about store.RequestScope, now time.Time) (*evaluator.Authorization, evaluator.Context, error) {
	d, err := DetailOf(record)
	if err != nil {
		return nil, evaluator.Context{}, err
	}
	// The use's text is gone. The key that it stood for stands for itself.
	in := d.situation(record)
	question := in.context(d.Scenario, record.Role, now)
	if d.Scenario == "" {
		question.Scenario = cmp.Or(d.Asked, about.Scenario, "scenario.unresolved") // a query's record has none, and its request does
	}
	asset := AssetRef(about.Asset).ref()
	a, err := authorize(s, asset, question)
	if errors.Is(err, evaluator.ErrInvalidContext) {
		status := evaluator.Status{State: evaluator.NotEnough, Message: "No published policy names this purpose any longer."}
		return &evaluator.Authorization{Status: status, Asset: asset, Scenario: d.Scenario, Blocked: true}, question, nil
	}
	return a, question, err
}

// CheckInput names a request.
type CheckInput struct {
	ID string `json:"request_id" format:"uuid"`
}

// A RequestStatus is where a request stands. It names neither the note nor the steward.
type RequestStatus struct {
	Status     store.RequestStatus `json:"status" enum:"open,resolved,withdrawn,expired"`
	Resolution *string             `json:"resolution_kind" enum:"exception_granted,denied,policy_change_required"`
	Exception  *Exception          `json:"exception"`
	Resolved   *string             `json:"resolved_at" len:"1,64"`
	Requested
}

// An Exception is a granted request's permission.
type Exception struct {
	SatisfiedException
	State store.State `json:"state" enum:"active,expired,revoked"`
}

// CheckRequest answers check_request.
func CheckRequest(ctx context.Context, call *tool.Call, in *CheckInput) (any, error) {
	q, err := call.Store.Request(ctx, call.Workspace, in.ID)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(q.ID, in.ID) || !call.Owns(q.EnvironmentRef, q.Subject) {
		return nil, tool.AssetNotFound
	}
	status := &RequestStatus{q.Status, orNull(string(q.Resolution)), nil, stampOrNull(q.ResolvedAt), requested(&q)}
	if e := q.Exception; e != nil {
		status.Exception = &Exception{SatisfiedException{e.ID, source.FormatTime(e.ExpiresAt)}, e.State}
	}
	return status, nil
}
