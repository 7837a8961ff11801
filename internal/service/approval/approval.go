// Package approval is where stewards answer publish requests and access requests, from the command
// line or a page. It is the only way from a draft to a publication.
package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

// A Service answers the requests in one store.
type Service struct {
	Store        *store.Store
	Publications *release.Cache
}

// List returns drafts, the last changed first, without their text or review.
func (s Service) List(ctx context.Context, filter store.DraftFilter) ([]Item, error) {
	drafts, err := s.Store.Drafts(ctx, filter)
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(drafts))
	for i, d := range drafts {
		items[i], err = Standing(ctx, &s.Store.Reader, d)
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// Show returns a draft, named by its own id or a publish request's, with its review: the
// one that was submitted or, for a revision that has not been, one that is worked out now.
func (s Service) Show(ctx context.Context, workspace, id string) (Item, error) {
	item, err := load(ctx, &s.Store.Reader, workspace, id)
	if err != nil {
		return item, err
	}
	item.Rejections, err = s.Store.Rejections(ctx, item.ID)
	if err != nil {
		return item, err
	}
	if item.Status == store.DraftRejected {
		item.Rejections = slices.DeleteFunc(item.Rejections, func(p store.Proposal) bool { return p.ID == item.Request })
	}
	item.Review = new(draft.Review)
	if item.Status != store.DraftInProgress {
		return item, json.Unmarshal([]byte(item.Proposal.Review), item.Review)
	}
	served, err := s.Publications.Get(ctx, workspace, item.Serving)
	if err != nil {
		return item, err
	}
	samples, err := s.Store.Samples(ctx, item.ID)
	if err != nil {
		return item, err
	}
	item.Review, err = draft.Try(served, &item.Draft).Review(ctx, samples, s.Store.Now())
	return item, err
}

// Approve records a steward's approval of exactly one revision, and publishes it if it was the last
// that is needed. Given a publish request's id, it also holds only for that request, and so for the
// review that came with it. When anything has moved on, the error is store.ErrSettled and says what.
// The draft is returned as it then stands.
func (s Service) Approve(ctx context.Context, by store.Steward, id string, revision int) (Item, error) {
	seen, err := load(ctx, &s.Store.Reader, by.Workspace, id)
	if err == nil {
		err = seen.approvable(id, revision)
	}
	if err != nil {
		return seen, err
	}
	if seen.Subject == by.Person {
		return seen, fmt.Errorf("approving your own draft is %w: another steward must", store.ErrInvalid)
	}
	// Compiling is slow, so it comes before the lock that every tool call waits for.
	served, err := s.Publications.Get(ctx, by.Workspace, seen.Serving)
	if err != nil {
		return seen, err
	}
	next, err := release.Prepare(draft.Snapshot(served.Source, &seen.Draft))
	if err != nil {
		return seen, fmt.Errorf("draft %s no longer compiles: %w", seen.ID, err)
	}
	return s.act(ctx, by, seen.ID, func(tx *store.Tx, item *Item) error {
		if err := item.approvable(seen.Request, revision); err != nil {
			return err
		}
		again := slices.ContainsFunc(item.Approvals, func(a store.Approval) bool { return a.StewardID == by.ID })
		approvals := len(item.Approvals)
		if !again {
			approvals++
			if err := tx.AddApproval(ctx, item.Request, by); err != nil {
				return err
			}
			if err := item.log(ctx, tx, by, "draft_approved", fmt.Sprintf("approval %d of %d", approvals, item.Required)); err != nil {
				return err
			}
		}
		if approvals >= item.Required {
			return item.publish(ctx, tx, by, next)
		} else if again {
			return fmt.Errorf("%s has already approved revision %d, and a different steward must too: %w", by.Name, revision, store.ErrConflict)
		}
		return nil
	})
}

// Reject declines exactly one revision, as Approve approves one. The agent can read the reason, which may be empty.
func (s Service) Reject(ctx context.Context, by store.Steward, id string, revision int, reason string) (Item, error) {
	return s.act(ctx, by, id, func(tx *store.Tx, item *Item) error {
		if err := item.pending(id, revision); err != nil {
			return err
		}
		if utf8.RuneCountInString(reason) > store.MaxReason {
			return fmt.Errorf("a reason of over %d characters is %w", store.MaxReason, store.ErrInvalid)
		}
		item.Proposal.Reason = strings.TrimSpace(reason)
		if err := item.settle(ctx, tx, by, store.DraftRejected); err != nil {
			return err
		}
		return item.log(ctx, tx, by, "draft_rejected", fmt.Sprintf("after %d of %d approvals", len(item.Approvals), item.Required))
	})
}

// act runs a change under the workspace's lock, so that two stewards take turns.
func (s Service) act(ctx context.Context, by store.Steward, id string, change func(*store.Tx, *Item) error) (Item, error) {
	err := s.Store.Update(ctx, by.Workspace, func(tx *store.Tx) error {
		if err := tx.CheckSteward(ctx, by); err != nil {
			return err
		}
		item, err := load(ctx, &tx.Reader, by.Workspace, id)
		if err != nil {
			return err
		}
		return change(tx, &item)
	})
	item, readErr := load(ctx, &s.Store.Reader, by.Workspace, id)
	if err == nil && readErr != nil {
		err = fmt.Errorf("the answer is recorded, but the draft could not be read back: %w", readErr)
	}
	return item, err
}

func (item *Item) publish(ctx context.Context, tx *store.Tx, by store.Steward, next store.Publication) error {
	if _, err := tx.Publish(ctx, item.Environment, next, store.OriginDraft, by.Name); err != nil {
		return err
	}
	if err := tx.DropSamples(ctx, item.ID); err != nil {
		return err
	}
	item.Proposal.Result = next.ID
	return item.settle(ctx, tx, by, store.DraftPublished)
}

func (item *Item) settle(ctx context.Context, tx *store.Tx, by store.Steward, status store.DraftStatus) error {
	item.Status = status
	item.Proposal.DecidedBy = by.Name
	item.Proposal.DecidedAt = tx.Now()
	if err := tx.SaveProposal(ctx, item.Proposal); err != nil {
		return err
	}
	return tx.SaveDraft(ctx, &item.Draft)
}

func (item *Item) log(ctx context.Context, tx *store.Tx, by store.Steward, did, detail string) error {
	return tx.Log(ctx, ledger.Action{Actor: by.Name, Environment: item.Environment, Outcome: did, Target: item.ID,
		Detail: fmt.Sprintf("policy %q, revision %d, request %s, %s", item.Policy, item.Revision, item.Request, detail)})
}
