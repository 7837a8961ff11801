package author

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

const (
	toolPrepare = "prepare_publish_request"
	toolRequest = "request_publish"
	// preparedFor is how long a prepared action can be sent.
	preparedFor = 15 * time.Minute
)

type prepareInput struct {
	AtRevision
	Keyed
}

type prepared struct {
	Written
	ID          string          `json:"prepared_action_id"`
	DraftID     string          `json:"draft_id"`
	Revision    int             `json:"revision"`
	Policy      string          `json:"policy_name"`
	Environment string          `json:"environment"`
	Publication string          `json:"publication_id"`
	PreparedAt  string          `json:"prepared_at" format:"date-time"`
	ExpiresAt   string          `json:"expires_at" format:"date-time"`
	Summary     string          `json:"summary,omitzero"`
	Diff        string          `json:"diff"`
	Findings    []draft.Finding `json:"findings"`
	Tests       []draft.Test    `json:"tests"`
	Effect      draft.Effect    `json:"effect"`
	Approvers   int             `json:"approvers_required"`
	OnRequest   string          `json:"on_request" doc:"What request_publish will do."`
}

func preparePublishRequest(ctx context.Context, call *tool.Call, in *prepareInput) (*prepared, error) {
	return once(ctx, call, toolPrepare, in, func() (commit[prepared], error) {
		d, err := own(ctx, &call.Store.Reader, call, in.DraftID, in.Expected)
		if err != nil {
			return nil, err
		}
		review, err := readyReview(ctx, call, &d)
		if err != nil {
			return nil, err
		}
		body, err := json.Marshal(review, jsontext.AllowInvalidUTF8(true))
		return func(tx *store.Tx) (*prepared, error) {
			item, err := standing(ctx, tx, call, in.AtRevision)
			if err != nil {
				return nil, err
			} else if item.Serving != call.Published.ID {
				return nil, refuse(notReady, "The draft is not ready: TEST_STALE. Something was published just now; call dry_run again.")
			}
			p := store.Proposal{ID: store.NewID(), Draft: d.ID, Basis: item.Basis(), Review: string(body), PreparedAt: tx.Now()}
			return &prepared{
				ID: p.ID, DraftID: d.ID, Revision: d.Revision, Policy: fromPolicy.name("name", d.Policy), Environment: d.Environment, Publication: p.Publication,
				PreparedAt: source.FormatTime(p.PreparedAt), ExpiresAt: source.FormatTime(p.PreparedAt.Add(preparedFor)),
				Summary: fromDraft.wrap("summary", d.Summary), Diff: fromDraft.wrap("diff", review.Diff),
				Findings: wrapFindings(review.Findings), Tests: wrapTests(review.Tests), Effect: wrapEffect(review.Effect), Approvers: item.Required,
				OnRequest: "The stewards are shown exactly this. Nothing is published unless they approve it.",
			}, tx.SaveProposal(ctx, &p)
		}, err
	})
}

// readyReview returns the review of a draft that nothing keeps from being proposed.
func readyReview(ctx context.Context, call *tool.Call, d *store.Draft) (*draft.Review, error) {
	samples, err := call.Store.Samples(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	trial := draft.Try(call.Published, d)
	review, err := trial.Review(ctx, samples, call.Now)
	if err != nil {
		return nil, err
	}
	review.Findings, err = obstacles(ctx, call, d, trial, review)
	if err != nil {
		return nil, err
	}
	var codes []string
	for _, f := range review.Findings {
		if isError(f) && !slices.Contains(codes, f.Code) {
			codes = append(codes, f.Code)
		}
	}
	if codes != nil {
		return nil, refuse(notReady, "The draft is not ready: %s. get_publish_readiness says more.", strings.Join(codes, ", "))
	}
	return review, nil
}

func standing(ctx context.Context, tx *store.Tx, call *tool.Call, at AtRevision) (approval.Item, error) {
	d, err := own(ctx, &tx.Reader, call, at.DraftID, at.Expected)
	if err != nil {
		return approval.Item{}, err
	}
	return approval.Standing(ctx, &tx.Reader, d)
}

type requestInput struct {
	AtRevision
	Prepared string `json:"prepared_action_id" len:"1,64"`
	Keyed
}

type requested struct {
	Written
	Status    string `json:"status" enum:"PENDING_APPROVAL"`
	RequestID string `json:"request_id"`
	Revision  int    `json:"revision"`
	Approvers int    `json:"approvers_required"`
	URL       string `json:"approval_url"`
	Draft     State  `json:"draft"`
}

func requestPublish(ctx context.Context, call *tool.Call, in *requestInput) (*requested, error) {
	write := func(tx *store.Tx) (*requested, error) {
		item, err := standing(ctx, tx, call, AtRevision{DraftRef: in.DraftRef})
		if err != nil {
			return nil, err
		}
		p, err := tx.Proposal(ctx, item.ID, in.Prepared)
		if err != nil {
			return nil, err
		}
		// A request that is already waiting keeps its place and its approvals.
		waiting := item.Status == store.DraftPending && !item.Stale
		switch {
		case p.Basis != item.Basis():
			return nil, refuse(actionStale, "The draft or the publication changed after this action was prepared. Test and prepare again, and show the new result.")
		case in.Expected != item.Revision:
			return nil, refuse(revisionConflict, "expected_revision %d does not match the prepared revision %d.", in.Expected, item.Revision)
		case item.Status == store.DraftRejected:
			return nil, refuse(notReady, "The draft is not ready: REVISION_REJECTED. get_approval_handoff gives the steward's reason.")
		case waiting:
		case !tx.Now().Before(p.PreparedAt.Add(preparedFor)):
			return nil, refuse(actionExpired, "This action was prepared over 15 minutes ago. Prepare it again, with a new idempotency_key, and show the new result.")
		default:
			if err := submit(ctx, tx, call, &item.Draft, &p); err != nil {
				return nil, err
			}
		}
		state, err := stateOf(ctx, &tx.Reader, call, item.Draft)
		return &requested{Written{Deduplicated: waiting}, string(store.DraftPending), item.Request, item.Revision, item.Required, state.URL, state}, err
	}
	return once(ctx, call, toolRequest, in, func() (commit[requested], error) { return write, nil })
}

func submit(ctx context.Context, tx *store.Tx, call *tool.Call, d *store.Draft, p *store.Proposal) error {
	p.RequestedAt = tx.Now()
	d.Request = p.ID
	d.Status = store.DraftPending
	if err := tx.SaveProposal(ctx, p); err != nil {
		return err
	}
	if err := tx.SaveDraft(ctx, d); err != nil {
		return err
	}
	return record(ctx, tx, call, d, "publish_requested", "request "+p.ID)
}

type handoff struct {
	Status      string   `json:"status" enum:"DRAFT,PENDING_APPROVAL,REJECTED,PUBLISHED"`
	Revision    int      `json:"revision"`
	URL         *string  `json:"approval_url" doc:"Give it to a steward. It is null when there is nothing to answer."`
	Blockers    []string `json:"blockers" enum:"not_requested,draft_changed,publication_changed,author_revoked,rejected,too_few_stewards,awaiting_approval,awaiting_second_approval"`
	Stale       bool     `json:"stale" doc:"The last request and its approvals no longer count."`
	Approvers   int      `json:"approvers_required"`
	ApprovedBy  []string `json:"approved_by"`
	RejectedBy  string   `json:"rejected_by,omitzero"`
	Reason      string   `json:"rejection_reason,omitzero"`
	Publication string   `json:"publication_id,omitzero" doc:"What the approval published."`
	Draft       State    `json:"draft"`
}

func getApprovalHandoff(ctx context.Context, call *tool.Call, in *DraftRef) (*handoff, error) {
	d, err := visible(ctx, &call.Store.Reader, call, in.DraftID)
	if err != nil {
		return nil, err
	}
	item, err := approval.Standing(ctx, &call.Store.Reader, d)
	if err != nil {
		return nil, err
	}
	h := &handoff{
		Status: string(d.Status), Revision: d.Revision, Stale: item.Stale, Approvers: item.Required,
		Blockers:   each(item.Blockers, func(b approval.Blocker) string { return string(b) }),
		ApprovedBy: each(item.Approvals, func(a store.Approval) string { return fromSteward.name("name", a.Steward) }),
	}
	switch p := item.Proposal; d.Status {
	case store.DraftPending:
		h.URL = new(call.PublicURL + pagePath(d.ID))
	case store.DraftRejected:
		h.RejectedBy = fromSteward.name("name", p.DecidedBy)
		h.Reason = fromSteward.wrap("reason", p.Reason)
	case store.DraftPublished:
		h.Publication = p.Result
	}
	h.Draft, err = stateOf(ctx, &call.Store.Reader, call, d)
	return h, err
}
