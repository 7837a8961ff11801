package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// A Delivery is the news of an access request or a publish request, which a webhook has yet to receive.
type Delivery struct {
	// ID is the request's.
	ID        string
	Workspace string
	Publish   bool
	// Attempts counts those that have begun.
	Attempts int
}

// DueDeliveries lists, oldest first, the requests of all workspaces that wait for a steward, and that
// the webhook has not received. The requests themselves are the queue, so none is lost in a crash.
func (r *Reader) DueDeliveries(ctx context.Context, limit int) ([]Delivery, error) {
	scan := func(row scanner) (Delivery, error) {
		var d Delivery
		err := row.Scan(&d.ID, &d.Workspace, &d.Publish, &d.Attempts)
		return d, err
	}
	const query = `SELECT waiting.id, waiting.workspace, waiting.publish, coalesce(d.attempts, 0)
		FROM (SELECT id, workspace, FALSE AS publish, created_at AS since FROM requests WHERE status = 'open' AND expires_at > $1
			UNION ALL SELECT request, workspace, TRUE, updated_at FROM drafts WHERE status = 'PENDING_APPROVAL') waiting
		LEFT JOIN deliveries d ON d.id = waiting.id
		WHERE d.id IS NULL OR d.due_at <> 0 AND d.due_at <= $1
		ORDER BY waiting.since LIMIT $2`
	return list(ctx, r, scan, query, millis(r.Now()), limit)
}

// ClaimDelivery begins an attempt, and says when the next is due if this one fails. It reports
// false if another replica came first.
func (s *Store) ClaimDelivery(ctx context.Context, d Delivery, retryAt time.Time) (bool, error) {
	const query = `INSERT INTO deliveries (id, attempts, due_at) VALUES ($1, 1, $2)
		ON CONFLICT (id) DO UPDATE SET attempts = deliveries.attempts + 1, due_at = excluded.due_at
		WHERE deliveries.attempts = $3 AND deliveries.due_at <> 0
		RETURNING id`
	err := s.Update(ctx, d.Workspace, func(tx *Tx) error {
		return tx.row(ctx, query, d.ID, millis(retryAt), d.Attempts).Scan(new(string))
	})
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// FinishDelivery notes that the webhook has received a request.
func (s *Store) FinishDelivery(ctx context.Context, d Delivery) error {
	return s.Update(ctx, d.Workspace, func(tx *Tx) error {
		return tx.exec(ctx, "UPDATE deliveries SET due_at = 0 WHERE id = $1", d.ID)
	})
}
