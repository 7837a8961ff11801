package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// A Reviewer answers a workspace's access requests in the name of one steward.
//
// Each method records what it did in the ledger, and returns the request as it then stands.
// A request is answered only once: whoever comes second gets ErrConflict.
type Reviewer struct {
	store     *Store
	workspace string
	steward   string
}

// Reviewer returns a reviewer that acts in a steward's name.
func (s *Store) Reviewer(workspace, steward string) Reviewer {
	return Reviewer{store: s, workspace: workspace, steward: steward}
}

// Grant gives an exception until the given time. The zero time means DefaultExceptionLifetime from now.
func (r Reviewer) Grant(ctx context.Context, id string, until time.Time) (Request, error) {
	return r.answer(ctx, id, func(request *Request) error {
		if until.IsZero() {
			until = request.ResolvedAt.Add(DefaultExceptionLifetime)
		}
		if !until.After(request.ResolvedAt) {
			return fmt.Errorf("an expiry in the past is %w", ErrInvalid)
		}
		if !request.Grantable {
			return fmt.Errorf("an exception is %w for request %s: only a change of policy can allow this use", ErrInvalid, request.ID)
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
func (r Reviewer) answer(ctx context.Context, id string, decide func(*Request) error) (request Request, err error) {
	err = r.store.Update(ctx, r.workspace, func(tx *Tx) error {
		request, err = tx.Request(ctx, r.workspace, id)
		if err != nil {
			return err
		}
		if request.Status != StatusOpen {
			return fmt.Errorf("request %s %s: %w", request.ID, whyClosed(&request), ErrConflict)
		}
		answered := request
		answered.Status = StatusResolved
		answered.ResolvedBy = r.steward
		answered.ResolvedAt = tx.Now()
		if err := decide(&answered); err != nil {
			return err
		}
		request = answered
		return tx.saveAnswer(ctx, &request)
	})
	return request, err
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
		exception_id = $6, exception_expires_at = $7 WHERE id = $1`
	err := tx.exec(ctx, query, request.ID, string(request.Status), string(request.Resolution),
		request.ResolvedBy, millis(request.ResolvedAt), exceptionID, millis(until))
	if err != nil {
		return err
	}
	return tx.logRequest(ctx, request, request.ResolvedBy, outcome, detail)
}

// Revoke ends an exception. id is the exception's or its request's.
func (r Reviewer) Revoke(ctx context.Context, id string) (request Request, err error) {
	err = r.store.Update(ctx, r.workspace, func(tx *Tx) error {
		request, err = tx.Request(ctx, r.workspace, id)
		if err != nil {
			return err
		}
		exception := request.Exception
		if exception == nil {
			return fmt.Errorf("request %s has no exception: %w", request.ID, ErrConflict)
		}
		if exception.State != Active {
			return fmt.Errorf("exception %s is already %s: %w", exception.ID, exception.State, ErrConflict)
		}
		exception.State = Revoked
		exception.RevokedAt = tx.Now()
		const query = "UPDATE requests SET exception_revoked_at = $2 WHERE id = $1"
		if err := tx.exec(ctx, query, request.ID, millis(exception.RevokedAt)); err != nil {
			return err
		}
		return tx.logRequest(ctx, &request, r.steward, "exception_revoked", "exception "+exception.ID)
	})
	return request, err
}
