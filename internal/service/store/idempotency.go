package store

import (
	"context"
	"time"
)

// An IdempotentResult is the result of a write that came with an idempotency key. A repeat of the
// write gets this result, and changes nothing.
type IdempotentResult struct {
	Tool      string
	InputHash string
	// Result is JSON.
	Result string
}

// resultLifetime is how long a write can be repeated.
const resultLifetime = 30 * 24 * time.Hour

func scanIdempotentResult(row scanner) (IdempotentResult, error) {
	var result IdempotentResult
	err := row.Scan(&result.Tool, &result.InputHash, &result.Result)
	return result, err
}

// IdempotentResults lists the results that a subject has under a key, at most one for each tool.
func (r *Reader) IdempotentResults(ctx context.Context, workspace, subject, key string) ([]IdempotentResult, error) {
	const query = `SELECT tool, input_hash, result FROM idempotency_keys
		WHERE workspace = $1 AND subject = $2 AND name = $3 AND created_at > $4`
	return list(ctx, r, scanIdempotentResult, query, workspace, subject, key, millis(r.Now().Add(-resultLifetime)))
}

// AddIdempotentResult stores a result in the transaction that produced it. It also deletes the
// results that are older than resultLifetime, and the proposals of that age that were never submitted.
func (tx *Tx) AddIdempotentResult(ctx context.Context, subject, key string, result IdempotentResult) error {
	const (
		deleteOldResults   = "DELETE FROM idempotency_keys WHERE workspace = $1 AND created_at <= $2"
		deleteOldProposals = `DELETE FROM proposals
			WHERE requested_at = 0 AND prepared_at <= $2 AND (SELECT workspace FROM drafts WHERE id = draft) = $1`
		insert = `INSERT INTO idempotency_keys (workspace, subject, name, tool, input_hash, result, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7)`
	)
	workspace := tx.Workspace.Name
	cutoff := millis(tx.Now().Add(-resultLifetime))
	if err := tx.exec(ctx, deleteOldResults, workspace, cutoff); err != nil {
		return err
	}
	if err := tx.exec(ctx, deleteOldProposals, workspace, cutoff); err != nil {
		return err
	}
	return tx.exec(ctx, insert, workspace, subject, key, result.Tool, result.InputHash, result.Result, millis(tx.Now()))
}
