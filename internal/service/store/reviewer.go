package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// MaxReason is the length of the reason for a steward's answer, in characters.
const MaxReason = 2000

// A Reviewer answers a workspace's access requests in the name of one steward.
//
// Each method records what it did in the ledger, and returns the request as it then stands.
// A request is answered only once: whoever comes second gets ErrConflict.
type Reviewer struct {
	store     *Store
	workspace string
	steward   string
	// account is nil for an operator, who works on the database itself.
	account *Steward
	reason  string
}

// Reviewer returns a reviewer that acts in an operator's name.
func (s *Store) Reviewer(workspace, steward string) Reviewer {
	return Reviewer{store: s, workspace: workspace, steward: steward}
}

// ReviewerFor returns a reviewer that acts for as long as a steward's account may.
func (s *Store) ReviewerFor(account Steward) Reviewer {
	return Reviewer{store: s, workspace: account.Workspace, steward: account.Name, account: &account}
}

// Workspace is the one whose requests the reviewer answers.
func (r Reviewer) Workspace() string { return r.workspace }

// Because returns a reviewer that keeps a reason with its answer.
func (r Reviewer) Because(reason string) Reviewer {
	r.reason = storable(strings.TrimSpace(strings.ReplaceAll(reason, "\r\n", "\n")))
	return r
}

// update runs a change of one request under the workspace's lock.
func (r Reviewer) update(ctx context.Context, id string, change func(*Tx, *Request) error) (request Request, err error) {
	err = r.store.Update(ctx, r.workspace, func(tx *Tx) error {
		if r.account != nil {
			if err := tx.CheckSteward(ctx, *r.account); err != nil {
				return err
			}
		}
		request, err = tx.Request(ctx, r.workspace, id)
		if err != nil {
			return err
		}
		return change(tx, &request)
	})
	return request, err
}

// Grant gives an exception until the given time. The zero time means DefaultExceptionLifetime from now.
// Package approval checks first that an exception would do something.
func (r Reviewer) Grant(ctx context.Context, id string, until time.Time) (Request, error) {
	return r.answer(ctx, id, func(request *Request) error {
		if until.IsZero() {
			until = request.ResolvedAt.Add(DefaultExceptionLifetime)
		}
		if !until.After(request.ResolvedAt) {
			return fmt.Errorf("an expiry in the past is %w", ErrInvalid)
		}
		if r.account != nil && r.account.Person == request.Subject {
			return fmt.Errorf("granting your own request is %w: another steward must", ErrInvalid)
		}
		request.Resolution = ExceptionGranted
		request.Exception = &Exception{ID: NewID(), State: Active, ExpiresAt: until.UTC().Truncate(time.Millisecond)}
		return nil
	})
}

// Deny refuses a request.
func (r Reviewer) Deny(ctx context.Context, id string) (Request, error) {
	return r.answer(ctx, id, func(request *Request) error {
		request.Resolution = Denied
		return nil
	})
}

// NeedPolicyChange answers that the policy has to change first.
func (r Reviewer) NeedPolicyChange(ctx context.Context, id string) (Request, error) {
	return r.answer(ctx, id, func(request *Request) error {
		request.Resolution = PolicyChangeRequired
		return nil
	})
}

// Withdraw closes a request without an answer.
func (r Reviewer) Withdraw(ctx context.Context, id string) (Request, error) {
	return r.answer(ctx, id, func(request *Request) error {
		request.Status = StatusWithdrawn
		return nil
	})
}

// answer closes an open request. decide fills in the answer, or refuses with an error.
func (r Reviewer) answer(ctx context.Context, id string, decide func(*Request) error) (Request, error) {
	return r.update(ctx, id, func(tx *Tx, request *Request) error {
		if request.Status != StatusOpen {
			return fmt.Errorf("request %s %s: %w", request.ID, whyClosed(request), ErrConflict)
		}
		if utf8.RuneCountInString(r.reason) > MaxReason {
			return fmt.Errorf("a reason of over %d characters is %w", MaxReason, ErrInvalid)
		}
		answered := *request
		answered.Status = StatusResolved
		answered.ResolvedBy = r.steward
		answered.ResolvedAt = tx.Now()
		answered.AnswerReason = r.reason
		if err := decide(&answered); err != nil {
			return err
		}
		*request = answered
		return tx.saveAnswer(ctx, request)
	})
}

// whyClosed says what became of a request, for a steward who came too late.
func whyClosed(request *Request) string {
	switch {
	case request.Resolution != "":
		return fmt.Sprintf("was already resolved (%s) by %s", request.Resolution, request.ResolvedBy)
	case request.Status == StatusWithdrawn:
		return "was already withdrawn by " + request.ResolvedBy
	}
	return "has expired"
}

func (tx *Tx) saveAnswer(ctx context.Context, request *Request) error {
	var exceptionID sql.NullString
	var until time.Time
	var outcome, detail string
	switch {
	case request.Exception != nil:
		exceptionID = sql.NullString{String: request.Exception.ID, Valid: true}
		until = request.Exception.ExpiresAt
		outcome = string(ExceptionGranted)
		detail = fmt.Sprintf("exception %s until %s", request.Exception.ID, until.Format(time.RFC3339))
	case request.Status == StatusWithdrawn:
		outcome = "request_withdrawn"
	default:
		outcome = "request_" + string(request.Resolution)
	}
	const query = `UPDATE requests SET status = $2, resolution = $3, resolved_by = $4, resolved_at = $5,
		exception_id = $6, exception_expires_at = $7, answer_reason = $8 WHERE id = $1`
	err := tx.exec(ctx, query, request.ID, string(request.Status), string(request.Resolution),
		request.ResolvedBy, millis(request.ResolvedAt), exceptionID, millis(until), request.AnswerReason)
	if err != nil {
		return err
	}
	return tx.logRequest(ctx, request, request.ResolvedBy, outcome, detail)
}

// Revoke ends an exception. id is the exception's or its request's.
func (r Reviewer) Revoke(ctx context.Context, id string) (Request, error) {
	return r.update(ctx, id, func(tx *Tx, request *Request) error {
		exception := request.Exception
		if exception == nil {
			return fmt.Errorf("request %s has no exception: %w", request.ID, ErrConflict)
		}
		if exception.State != Active {
			return fmt.Errorf("exception %s is already %s: %w", exception.ID, exception.State, ErrConflict)
		}
		exception.State = Revoked
		exception.RevokedAt = tx.Now()
		exception.RevokedBy = r.steward
		const query = "UPDATE requests SET exception_revoked_at = $2, exception_revoked_by = $3 WHERE id = $1"
		if err := tx.exec(ctx, query, request.ID, millis(exception.RevokedAt), r.steward); err != nil {
			return err
		}
		return tx.logRequest(ctx, request, r.steward, "exception_revoked", "exception "+exception.ID)
	})
}
