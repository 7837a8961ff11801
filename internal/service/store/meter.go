package store

import (
	"context"
	"fmt"
	"runtime"
	"time"
)

// A ToolCall is one tool call to be metered.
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

// Usage lists a workspace's calls in a month.
func (r *Reader) Usage(ctx context.Context, workspace, month string) ([]Usage, error) {
	return list(ctx, r, func(row scanner) (u Usage, err error) {
		err = row.Scan(&u.Subject, &u.Actor, &u.Tool, &u.Calls)
		return u, err
	}, "SELECT subject, actor, tool, calls FROM usage WHERE workspace = $1 AND month = $2 ORDER BY actor, subject, tool", workspace, month)
}

// Commits counts this process's durable transactions, each of which cost one flush to disk.
func (s *Store) Commits() int64 { return s.commits.Load() }

const (
	maxGroup = 512
	// sharedTimeout fails the waiting calls when the database hangs.
	sharedTimeout = 15 * time.Second

	sumUsage = "SELECT CAST(coalesce(sum(calls), 0) AS BIGINT) FROM usage WHERE workspace = $1 AND month = $2"
	addUsage = `INSERT INTO usage (workspace, month, subject, tool, actor, calls) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (workspace, month, subject, tool) DO UPDATE SET calls = usage.calls + excluded.calls`
)

// An entry is a call that waits for its commit.
type entry struct {
	charge ToolCall
	record *Record
	done   chan error
}

// RecordCall meters one call and appends its record, if it has one. It returns only
// once both are on disk: an answer that cites a record must not outlive it.
// Over quota it writes neither. Calls that arrive during one commit share the next.
func (s *Store) RecordCall(ctx context.Context, workspace string, charge ToolCall, record *Record) error {
	e := &entry{charge: charge, record: record, done: make(chan error, 1)}
	s.mu.Lock()
	queue, running := s.queues[workspace]
	s.queues[workspace] = append(queue, e)
	s.mu.Unlock()
	if !running {
		s.running.Go(func() { s.drain(workspace) })
	}
	select {
	case err := <-e.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// drain commits a workspace's queue, group by group, until it is empty.
func (s *Store) drain(workspace string) {
	for {
		runtime.Gosched() // the calls that are ready to run may share this commit, and a lone one does not wait
		s.mu.Lock()
		queue := s.queues[workspace]
		if len(queue) == 0 {
			delete(s.queues, workspace)
			s.mu.Unlock()
			return
		}
		n := min(len(queue), maxGroup)
		s.queues[workspace] = queue[n:]
		s.mu.Unlock()

		admitted, err := s.commitGroup(workspace, queue[:n])
		for i, e := range queue[:n] {
			switch {
			case err != nil:
				e.done <- fmt.Errorf("commit to the ledger: %w", err)
			case i >= admitted:
				e.done <- ErrQuota
			default:
				e.done <- nil
			}
		}
	}
}

// forMany is the context for work that several calls wait for, which one's leaving must not end.
func (s *Store) forMany(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx = context.WithoutCancel(ctx); s.postgres {
		return context.WithTimeout(ctx, sharedTimeout)
	}
	return ctx, func() {} // SQLite has its busy timeout, and watching a context costs it a goroutine per statement
}

// commitGroup writes as many entries as the quota admits, and returns that number.
func (s *Store) commitGroup(workspace string, group []*entry) (int, error) {
	ctx, cancel := s.forMany(context.Background())
	defer cancel()
	err := s.Update(ctx, workspace, func(tx *Tx) error {
		month := Month(tx.Now())
		if quota := tx.Workspace.Quota; quota > 0 {
			var used int64
			if err := tx.row(ctx, sumUsage, workspace, month).Scan(&used); err != nil {
				return err
			}
			group = group[:min(int64(len(group)), max(quota-used, 0))]
		}
		calls := map[ToolCall]int64{}
		records := make([]*Record, 0, len(group))
		for _, e := range group {
			calls[e.charge]++
			if e.record != nil {
				records = append(records, e.record)
			}
		}
		for c, n := range calls {
			if err := tx.exec(ctx, addUsage, workspace, month, c.Subject, c.Tool, c.Actor, n); err != nil {
				return err
			}
		}
		return tx.append(ctx, records...)
	})
	return len(group), err
}
