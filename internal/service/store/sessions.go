package store

import (
	"context"
	"time"
)

// Session returns the data of a steward's browser session, given the hash of its cookie.
// A session that has ended is ErrNotFound.
func (r *Reader) Session(ctx context.Context, hash string) ([]byte, error) {
	const query = "SELECT body FROM sessions WHERE token_hash = $1 AND expires_at > $2"
	var body []byte
	err := r.row(ctx, query, hash, millis(r.Now())).Scan(&body)
	return body, notFoundIfNoRows(err, "session", hash)
}

// SaveSession stores a session, and deletes those that have ended. Saving a session again does not
// extend its lifetime.
func (s *Store) SaveSession(ctx context.Context, hash string, body []byte, lifetime time.Duration) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.exec(ctx, "DELETE FROM sessions WHERE expires_at <= $1", millis(tx.Now())); err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO sessions (token_hash, body, expires_at) VALUES ($1, $2, $3)
			ON CONFLICT (token_hash) DO UPDATE SET body = excluded.body`, hash, body, millis(tx.Now().Add(lifetime)))
	})
}

// EndSession deletes a session.
func (s *Store) EndSession(ctx context.Context, hash string) error {
	return s.transact(ctx, func(tx *Tx) error {
		return tx.exec(ctx, "DELETE FROM sessions WHERE token_hash = $1", hash)
	})
}
