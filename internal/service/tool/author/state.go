package author

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// DraftRef names a draft.
type DraftRef struct {
	DraftID string `json:"draft_id" len:"1,64"`
}

// AtRevision names a draft as the caller last saw it.
type AtRevision struct {
	DraftRef
	Expected int `json:"expected_revision" range:"1," doc:"The revision that you last read. The call is refused if the draft has moved on."`
}

// A State is all that a new conversation needs to go on with a draft.
type State struct {
	DraftID   string   `json:"draft_id"`
	Policy    string   `json:"policy_name"`
	Summary   string   `json:"summary,omitzero"`
	Author    string   `json:"author"`
	Yours     bool     `json:"yours" doc:"Only the credential that created a draft can change it."`
	Revision  int      `json:"revision"`
	Status    string   `json:"status" enum:"DRAFT,PENDING_APPROVAL,REJECTED,PUBLISHED"`
	UpdatedAt string   `json:"updated_at" format:"date-time"`
	ReportID  string   `json:"latest_report_id,omitzero"`
	Actions   []Action `json:"applicable_actions"`
	NextTask  *string  `json:"next_task" doc:"The tool to call next, if any."`
	Waiting   bool     `json:"needs_steward_action"`
	Path      string   `json:"continuation_path" doc:"The steward's page for this draft."`
	URL       string   `json:"continuation_url"`
}

// An Action is a call that makes sense for a draft now.
type Action struct {
	Operation string `json:"operation"`
	Effect    string `json:"effect" enum:"read,test,write,request"`
	Scope     string `json:"required_scope"`
}

// visible returns a draft of the caller's environment. Any other is as unknown as one that never was.
func visible(ctx context.Context, r *store.Reader, call *tool.Call, id string) (store.Draft, error) {
	d, err := r.Draft(ctx, call.Workspace, id)
	if err == nil && d.EnvironmentRef != call.EnvironmentRef {
		return store.Draft{}, fmt.Errorf("draft %w", store.ErrNotFound)
	}
	return d, err
}

// own returns a draft that the caller may work on: at the expected revision, unless that is 0.
func own(ctx context.Context, r *store.Reader, call *tool.Call, id string, expected int) (store.Draft, error) {
	d, err := visible(ctx, r, call, id)
	switch {
	case err != nil:
	case d.Subject != call.Subject:
		err = refuse(notAuthor, "Another credential created this draft. Make your own with create_draft.")
	case d.Status == store.DraftPublished:
		err = refuse(draftClosed, "This draft is published. A further change needs a new one, from create_draft.")
	case expected != 0 && expected != d.Revision:
		err = refuse(revisionConflict, "expected_revision %d does not match the current revision %d. Read the draft again with get_policy.", expected, d.Revision)
	}
	return d, err
}

func stateOf(ctx context.Context, r *store.Reader, call *tool.Call, d store.Draft) (State, error) {
	item, err := approval.Standing(ctx, r, d)
	if err != nil {
		return State{}, err
	}
	report, err := r.LatestReport(ctx, d.ID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return State{}, err
	}
	s := State{
		DraftID: d.ID, Policy: fromPolicy.name("name", d.Policy), Summary: fromDraft.wrap("summary", d.Summary), Author: fromAccount.name("author", d.Actor),
		Yours: d.Subject == call.Subject, Revision: d.Revision, Status: string(d.Status), UpdatedAt: source.FormatTime(d.UpdatedAt), ReportID: report.ID,
		Waiting: item.CanApprove(), Path: pagePath(d.ID), URL: call.PublicURL + pagePath(d.ID),
	}
	s.offer("read", tool.ScopeAgentRead, "compare_draft", "get_approval_handoff")
	if !s.Yours || d.Status == store.DraftPublished {
		return s, nil
	}
	s.offer("read", tool.ScopeAgentRead, "plan_policy", "get_publish_readiness")
	s.offer("write", tool.ScopeAgentDraft, "update_draft", "apply_plan", "put_sample")
	s.offer("test", tool.ScopeAgentTest, "validate_draft", "test_policy", "dry_run")
	switch tested := report.Basis == item.Basis(); {
	case s.Waiting:
		s.NextTask = new("get_approval_handoff")
	case d.Status == store.DraftRejected, tested && !report.Passed, !tested && d.Revision == 1 && d.Status == store.DraftInProgress:
		s.NextTask = new("update_draft")
	case !tested:
		s.NextTask = new("dry_run")
	default:
		s.NextTask = new(toolPrepare)
		s.offer("request", tool.ScopeAgentRequestPublish, toolPrepare)
	}
	return s, nil
}

func (s *State) offer(effect, scope string, operations ...string) {
	s.Actions = slices.Concat(s.Actions, each(operations, func(name string) Action { return Action{name, effect, scope} }))
}

func pagePath(draft string) string { return "/drafts/" + draft }

func record(ctx context.Context, tx *store.Tx, call *tool.Call, d *store.Draft, did, detail string) error {
	return tx.Log(ctx, ledger.Action{Actor: call.Name, Environment: d.Environment, Outcome: did, Target: d.ID,
		Detail: fmt.Sprintf("policy %q, revision %d, credential %s, %s", d.Policy, d.Revision, call.Subject, detail)})
}
