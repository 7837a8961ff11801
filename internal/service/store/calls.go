package store

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

// A ToolCall is one call to be counted against a workspace's quota.
type ToolCall struct {
	Subject string
	Actor   string
	Tool    string
}

// A Usage is the number of calls that a subject made to a tool in one month.
type Usage struct {
	Subject string `json:"subject"`
	Actor   string `json:"actor"`
	Tool    string `json:"tool"`
	Calls   int64  `json:"calls"`
}

// Month names the period that quotas count, such as 2026-07.
func Month(t time.Time) string { return t.UTC().Format("2006-01") }

func scanUsage(row scanner) (Usage, error) {
	var u Usage
	err := row.Scan(&u.Subject, &u.Actor, &u.Tool, &u.Calls)
	return u, err
}

// Usage lists a workspace's calls in a month.
func (r *Reader) Usage(ctx context.Context, workspace, month string) ([]Usage, error) {
	const query = `SELECT subject, actor, tool, calls FROM usage
		WHERE workspace = $1 AND month = $2 ORDER BY actor, subject, tool`
	return list(ctx, r, scanUsage, query, workspace, month)
}

// Commits counts this process's durable transactions, each of which cost one flush to disk.
func (s *Store) Commits() int64 { return s.commits.Load() }

// maxBatch is the most calls that share one commit.
const maxBatch = 512

// A queuedCall is a call that waits for its commit.
type queuedCall struct {
	call   ToolCall
	record *preparedRecord
	done   chan error
}

// RecordCall counts one call, and appends its record to the ledger unless that is nil. It returns
// only once both are on disk: an answer that cites a record must not outlive it. Over the quota,
// it writes neither and returns ErrQuota. Calls that arrive during one commit share the next.
func (s *Store) RecordCall(ctx context.Context, workspace string, call ToolCall, record *ledger.Record) error {
	queued := &queuedCall{call: call, done: make(chan error, 1)}
	if record != nil {
		var err error
		queued.record, err = prepareRecord(workspace, record)
		if err != nil {
			return err
		}
	}
	s.mu.Lock()
	queue, hasCommitter := s.queues[workspace]
	s.queues[workspace] = append(queue, queued)
	s.mu.Unlock()
	if !hasCommitter {
		s.committers.Go(func() { s.commitQueue(workspace) })
	}
	select {
	case err := <-queued.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// commitQueue commits a workspace's queue, batch by batch, until it is empty.
func (s *Store) commitQueue(workspace string) {
	for {
		// Yielding lets the calls that are ready to run share this commit. Unlike a timer, it does
		// not delay a lone call.
		runtime.Gosched()
		batch := s.takeBatch(workspace)
		if len(batch) == 0 {
			return
		}
		admitted, err := s.commitBatch(workspace, batch)
		for i, queued := range batch {
			switch {
			case err != nil:
				queued.done <- fmt.Errorf("commit to the ledger: %w", err)
			case i >= admitted:
				queued.done <- ErrQuota
			default:
				queued.done <- nil
			}
		}
	}
}

// takeBatch removes the next calls from a workspace's queue. If there are none, it removes the
// queue, so that the next call starts a new committer.
func (s *Store) takeBatch(workspace string) []*queuedCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.queues[workspace]
	if len(queue) == 0 {
		delete(s.queues, workspace)
		return nil
	}
	n := min(len(queue), maxBatch)
	s.queues[workspace] = queue[n:]
	return queue[:n]
}

// commitBatch writes as many of the calls as the quota admits, and returns that number.
func (s *Store) commitBatch(workspace string, batch []*queuedCall) (admitted int, err error) {
	ctx, cancel := s.sharedContext(context.Background())
	defer cancel()
	err = s.Update(ctx, workspace, func(tx *Tx) error {
		month := Month(tx.Now())
		admitted, err = tx.callsWithinQuota(ctx, month, len(batch))
		if err != nil {
			return err
		}
		return tx.writeCalls(ctx, month, batch[:admitted])
	})
	return admitted, err
}

const (
	sumUsage = "SELECT CAST(coalesce(sum(calls), 0) AS BIGINT) FROM usage WHERE workspace = $1 AND month = $2"
	addUsage = `INSERT INTO usage (workspace, month, subject, tool, actor, calls) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (workspace, month, subject, tool) DO UPDATE SET calls = usage.calls + excluded.calls`
)

// callsWithinQuota returns how many of the wanted calls the month's quota has room for.
func (tx *Tx) callsWithinQuota(ctx context.Context, month string, wanted int) (int, error) {
	if tx.Workspace.Quota <= 0 {
		return wanted, nil
	}
	var used int64
	if err := tx.row(ctx, sumUsage, tx.Workspace.Name, month).Scan(&used); err != nil {
		return 0, err
	}
	remaining := max(tx.Workspace.Quota-used, 0)
	return int(min(int64(wanted), remaining)), nil
}

func (tx *Tx) writeCalls(ctx context.Context, month string, batch []*queuedCall) error {
	counts := map[ToolCall]int64{}
	records := make([]*preparedRecord, 0, len(batch))
	for _, queued := range batch {
		counts[queued.call]++
		if queued.record != nil {
			records = append(records, queued.record)
		}
	}
	for call, count := range counts {
		if err := tx.exec(ctx, addUsage, tx.Workspace.Name, month, call.Subject, call.Tool, call.Actor, count); err != nil {
			return err
		}
	}
	return tx.appendPrepared(ctx, records)
}
