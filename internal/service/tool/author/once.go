package author

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// Keyed is the part of the input that every write has.
type Keyed struct {
	Key string `json:"idempotency_key" len:"1,200" pattern:"^[!-~]+$" doc:"A new unique text, such as a UUID. Send the same one only to retry this same call."`
}

func (k Keyed) key() string { return k.Key }

// Written is the part of the answer that every write has.
type Written struct {
	Key          string `json:"idempotency_key"`
	Deduplicated bool   `json:"deduplicated" doc:"True if this had been done already. The rest is then the first answer, which may be out of date."`
}

func (w *Written) written() *Written { return w }

// An answer is a pointer to a struct that embeds Written.
type answerOf[T any] interface {
	*T
	written() *Written
}

// A commit is the part of a write that runs under the workspace's lock.
type commit[T any] func(*store.Tx) (*T, error)

// once makes a write happen at most once for each key: its answer is stored in its own transaction.
// plan does the slow work, before the lock is taken. A write that fails leaves its key unused.
func once[T any, P answerOf[T]](ctx context.Context, call *tool.Call, name string, in interface{ key() string }, plan func() (commit[T], error)) (*T, error) {
	input, err := json.Marshal(in)
	if err == nil {
		err = (*jsontext.Value)(&input).Canonicalize()
	}
	if err != nil {
		return nil, tool.InternalError.Wrap(err)
	}
	receipt := store.IdempotentResult{Tool: name, InputHash: digest(input)}
	first := func(r *store.Reader) (*T, error) { return replay[T, P](ctx, r, call, in.key(), receipt) }
	if out, err := first(&call.Store.Reader); out != nil || err != nil {
		return out, err
	}
	// Its error waits: a twin of this call may have been committed meanwhile, and be the very cause.
	write, planErr := plan()
	var out *T
	var committing bool
	err = call.Store.Update(ctx, call.Workspace, func(tx *store.Tx) (err error) {
		out, err = first(&tx.Reader)
		if out != nil || err != nil {
			return err
		} else if planErr != nil {
			return planErr
		}
		out, err = write(tx)
		if err != nil {
			return err
		}
		P(out).written().Key = in.key()
		result, err := json.Marshal(out, jsontext.AllowInvalidUTF8(true))
		if err == nil {
			receipt.Result = string(result)
			err = tx.AddIdempotentResult(ctx, call.Subject, in.key(), receipt)
		}
		committing = err == nil
		return err
	})
	if err != nil && committing {
		err = errors.Join(errCommit, err)
	}
	return out, err
}

// replay returns the first answer under a key, or nil if there is none.
func replay[T any, P answerOf[T]](ctx context.Context, r *store.Reader, call *tool.Call, key string, this store.IdempotentResult) (*T, error) {
	receipts, err := r.IdempotentResults(ctx, call.Workspace, call.Subject, key)
	if err != nil {
		return nil, err
	}
	var conflict error
	for _, receipt := range receipts {
		switch {
		case receipt.Tool == this.Tool && receipt.InputHash == this.InputHash:
			out := new(T)
			err := json.Unmarshal([]byte(receipt.Result), out)
			P(out).written().Deduplicated = true
			return out, err
		case receipt.Tool != toolPrepare || this.Tool != toolRequest: // the two halves of one action may share a key
			conflict = refuse(idempotencyConflict, "This idempotency_key was used for a call of %s with other input. Use a new key.", receipt.Tool)
		}
	}
	return nil, conflict
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}
