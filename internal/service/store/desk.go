package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// A Reviewer is where one steward answers a workspace's requests, from the command
// line or a page. Each operation happens at most once, is recorded in the ledger
// and returns the request as it then stands. Whoever comes second gets ErrSettled.
type Reviewer struct {
	store     *Store
	workspace string
	steward   string
}

// Reviewer returns a steward's desk.
func (s *Store) Reviewer(workspace, steward string) Reviewer { return Reviewer{s, workspace, steward} }

// Grant gives an exception until the given time; the zero time means DefaultException from now.
func (d Reviewer) Grant(ctx context.Context, id string, until time.Time) (Request, error) {
	return d.settle(ctx, id, func(q *Request) error {
		if until.IsZero() {
			until = q.ResolvedAt.Add(DefaultExceptionLifetime)
		}
		if !until.After(q.ResolvedAt) {
			return fmt.Errorf("an expiry in the past is %w", ErrInvalid)
		}
		if !q.Grantable {
			return fmt.Errorf("an exception is %w for request %s: only a change of policy can allow this use", ErrInvalid, q.ID)
		}
		q.Resolution = ExceptionGranted
		q.Exception = &Exception{ID: NewID(), State: Active, ExpiresAt: until.UTC().Truncate(time.Millisecond)}
		return nil
	})
}

// Deny refuses a request.
func (d Reviewer) Deny(ctx context.Context, id string) (Request, error) {
	return d.settle(ctx, id, func(q *Request) error { q.Resolution = Denied; return nil })
}

// NeedPolicyChange answers that the policy has to change first.
func (d Reviewer) NeedPolicyChange(ctx context.Context, id string) (Request, error) {
	return d.settle(ctx, id, func(q *Request) error { q.Resolution = PolicyChangeRequired; return nil })
}

// Withdraw closes a request without an answer.
func (d Reviewer) Withdraw(ctx context.Context, id string) (Request, error) {
	return d.settle(ctx, id, func(q *Request) error { q.Status = StatusWithdrawn; return nil })
}

func (d Reviewer) settle(ctx context.Context, id string, decide func(*Request) error) (q Request, err error) {
	err = d.store.Update(ctx, d.workspace, func(tx *Tx) error {
		if q, err = tx.Request(ctx, d.workspace, id); err != nil {
			return err
		}
		if q.Status != StatusOpen {
			return fmt.Errorf("request %s %s: %w", q.ID, q.describe(), ErrConflict)
		}
		next := q
		next.Status, next.ResolvedBy, next.ResolvedAt = StatusResolved, d.steward, tx.Now()
		if err := decide(&next); err != nil {
			return err
		}
		q = next
		return tx.saveResolution(ctx, &q)
	})
	return q, err
}

func (tx *Tx) saveResolution(ctx context.Context, q *Request) error {
	var exception sql.NullString
	var until time.Time
	did, detail := "request_"+string(q.Resolution), ""
	if e := q.Exception; e != nil {
		exception, until = sql.NullString{String: e.ID, Valid: true}, e.ExpiresAt
		did, detail = string(ExceptionGranted), fmt.Sprintf("exception %s until %s", e.ID, until.Format(time.RFC3339))
	} else if q.Status == StatusWithdrawn {
		did = "request_withdrawn"
	}
	err := tx.exec(ctx, `UPDATE requests SET status = $2, resolution = $3, resolved_by = $4, resolved_at = $5,
		exception_id = $6, exception_expires_at = $7 WHERE id = $1`,
		q.ID, string(q.Status), string(q.Resolution), q.ResolvedBy, millis(q.ResolvedAt), exception, millis(until))
	if err != nil {
		return err
	}
	return tx.logRequest(ctx, q, q.ResolvedBy, did, detail)
}

// Revoke ends an exception, named by its own id or its request's.
func (d Reviewer) Revoke(ctx context.Context, id string) (q Request, err error) {
	err = d.store.Update(ctx, d.workspace, func(tx *Tx) error {
		if q, err = tx.Request(ctx, d.workspace, id); err != nil {
			return err
		}
		e := q.Exception
		if e == nil {
			return fmt.Errorf("request %s has no exception: %w", q.ID, ErrConflict)
		}
		if e.State != Active {
			return fmt.Errorf("exception %s is already %s: %w", e.ID, e.State, ErrConflict)
		}
		e.State, e.RevokedAt = Revoked, tx.Now()
		if err := tx.exec(ctx, "UPDATE requests SET exception_revoked_at = $2 WHERE id = $1", q.ID, millis(e.RevokedAt)); err != nil {
			return err
		}
		return tx.logRequest(ctx, &q, d.steward, "exception_revoked", "exception "+e.ID)
	})
	return q, err
}
