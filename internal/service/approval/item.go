package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/store"
)

// An Item is a draft and where its approval stands.
type Item struct {
	store.Draft
	// Proposal is the latest publish request, or nil. It is for an earlier revision if Status is store.Drafting.
	Proposal *store.Proposal `json:"request,omitzero"`
	// Approvals are those that count: none once the request is stale.
	Approvals []store.Approval `json:"approvals"`
	Required  int              `json:"approvers_required"`
	// Serving is the environment's publication now.
	Serving string `json:"serving"`
	// Stale is set when the draft or the publication changed after an unanswered request.
	Stale bool `json:"stale"`
	// Blockers say what stands between the draft and its publication.
	Blockers []Blocker `json:"blockers"`
	// RolledBack is set on a published draft that a rollback has undone.
	RolledBack bool `json:"rolled_back,omitzero"`
	// Rejections and Review are set by Show. Rejections leaves out the answer to the present revision.
	Rejections []store.Proposal `json:"rejections,omitzero"`
	Review     *draft.Review    `json:"review,omitzero"`
}

// A Blocker is one reason why a draft is not published.
type Blocker string

// The blockers.
const (
	NotRequested       Blocker = "not_requested"
	DraftChanged       Blocker = "draft_changed"
	PublicationChanged Blocker = "publication_changed"
	AuthorRevoked      Blocker = "author_revoked"
	Rejected           Blocker = "rejected"
	TooFewStewards     Blocker = "too_few_stewards"
	AwaitingApproval   Blocker = "awaiting_approval"
	AwaitingSecond     Blocker = "awaiting_second_approval"
)

// Explain words the blocker for a person, as a clause.
func (b Blocker) Explain() string {
	switch b {
	case NotRequested:
		return "the agent has not asked to publish it"
	case DraftChanged:
		return "the draft changed after the request, so the agent must ask again"
	case PublicationChanged:
		return "something else was published after the request, so the agent must test and ask again"
	case AuthorRevoked:
		return "the credential that wrote it is revoked, so it can only be rejected"
	case Rejected:
		return "a steward rejected this revision"
	case TooFewStewards:
		return "the workspace has too few stewards: govlint steward add makes one"
	case AwaitingSecond:
		return "a second steward must approve it"
	}
	return "a steward must approve it"
}

func load(ctx context.Context, r *store.Reader, workspace, id string) (Item, error) {
	d, err := r.Draft(ctx, workspace, id)
	if err != nil {
		return Item{}, err
	}
	return Standing(ctx, r, d)
}

// Standing works out where a draft's approval stands. Staleness is never stored, so it cannot be missed.
func Standing(ctx context.Context, r *store.Reader, d store.Draft) (Item, error) {
	environment, err := r.Environment(ctx, d.EnvironmentRef)
	if err != nil {
		return Item{}, err
	}
	item := Item{Draft: d, Required: environment.Approvers, Serving: environment.Publication, Approvals: []store.Approval{}, Blockers: []Blocker{}}
	if d.Request != "" {
		p, err := r.Proposal(ctx, d.ID, d.Request)
		if err != nil {
			return Item{}, err
		}
		item.Proposal, item.Stale = &p, p.DecidedAt.IsZero() && p.Basis != item.Basis()
	}
	if d.Status != store.DraftInProgress && !item.Stale {
		approvals, err := r.Approvals(ctx, item.Proposal)
		if err != nil {
			return Item{}, err
		}
		item.Approvals = append(item.Approvals, approvals...)
	}
	switch {
	case d.Status == store.DraftPublished:
		var history []store.Release
		history, err = r.Releases(ctx, d.EnvironmentRef)
		item.RolledBack = store.RolledBack(history, item.Proposal.Result)
	case d.Status == store.DraftRejected:
		item.Blockers = []Blocker{Rejected}
	case d.Status == store.DraftInProgress && item.Stale:
		item.Blockers = []Blocker{DraftChanged}
	case d.Status == store.DraftInProgress:
		item.Blockers = []Blocker{NotRequested}
	default:
		item.Blockers, err = item.awaited(ctx, r)
	}
	return item, err
}

func (item *Item) awaited(ctx context.Context, r *store.Reader) ([]Blocker, error) {
	credential, err := r.CredentialState(ctx, item.Subject)
	switch {
	case err != nil:
		return nil, err
	case credential == store.Revoked:
		return []Blocker{AuthorRevoked}, nil
	case item.Stale:
		return []Blocker{PublicationChanged}, nil
	}
	blockers := []Blocker{AwaitingApproval}
	if len(item.Approvals) > 0 && len(item.Approvals) < item.Required {
		blockers[0] = AwaitingSecond
	}
	stewards, err := r.Stewards(ctx, item.Workspace)
	stewards = slices.DeleteFunc(stewards, func(s store.Steward) bool { return s.Auditor })
	if len(stewards) < item.Required {
		blockers = append(blockers, TooFewStewards)
	}
	return blockers, err
}

// Basis is the draft's revision and the publication that is served now.
func (item *Item) Basis() store.Basis {
	return store.Basis{Revision: item.Revision, Publication: item.Serving}
}

// CanReject reports whether a request awaits an answer.
func (item *Item) CanReject() bool { return item.Status == store.DraftPending }

// CanApprove reports whether approvals are all that it lacks.
func (item *Item) CanApprove() bool {
	return item.CanReject() && (item.Blockers[0] == AwaitingApproval || item.Blockers[0] == AwaitingSecond)
}

// pending returns nil if what a steward named is the request that awaits an answer.
func (item *Item) pending(id string, revision int) error {
	var why string
	switch {
	case item.Status == store.DraftPublished:
		why = fmt.Sprintf("revision %d is already published, approved by %s", item.Revision, item.Proposal.DecidedBy)
	case item.Revision != revision:
		why = fmt.Sprintf("it is at revision %d, not %d; look at it again", item.Revision, revision)
	case item.Status == store.DraftRejected:
		why = fmt.Sprintf("revision %d is already rejected, by %s", item.Revision, item.Proposal.DecidedBy)
	case item.Status == store.DraftInProgress:
		why = item.Blockers[0].Explain()
	case !strings.EqualFold(id, item.ID) && !strings.EqualFold(id, item.Request):
		why = "another request has replaced that one; look at it again"
	default:
		return nil
	}
	return fmt.Errorf("draft %s: %s: %w", item.ID, why, store.ErrConflict)
}

func (item *Item) approvable(id string, revision int) error {
	if err := item.pending(id, revision); err != nil || item.CanApprove() {
		return err
	}
	return fmt.Errorf("draft %s: %s: %w", item.ID, item.Blockers[0].Explain(), store.ErrConflict)
}
