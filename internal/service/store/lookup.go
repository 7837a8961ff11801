package store

import (
	"context"
	"errors"
	"runtime"
	"time"
)

// A sharedLookup finds a credential once, for all the requests that carry its secret at one time.
type sharedLookup struct {
	done       chan struct{}
	credential Credential
	err        error
}

// errNoAnswer is what the waiting callers get if the query panics.
var errNoAnswer = errors.New("the look-up ended without an answer")

// shareLookup runs query, or waits for another caller's query with the same key.
//
// A caller joins only a query that has not begun, so it sees every revocation that a query of its
// own would. Package singleflight would not do: it joins a query that is under way.
func (s *Store) shareLookup(ctx context.Context, key string, query func(context.Context) (Credential, error)) (Credential, error) {
	s.mu.Lock()
	lookup, joined := s.lookups[key]
	if !joined {
		lookup = &sharedLookup{done: make(chan struct{}), err: errNoAnswer}
		s.lookups[key] = lookup
	}
	s.mu.Unlock()
	if joined {
		select {
		case <-lookup.done:
			return lookup.credential, lookup.err
		case <-ctx.Done():
			return Credential{}, ctx.Err()
		}
	}

	defer close(lookup.done)
	runtime.Gosched() // let the requests that are ready to run join in
	s.mu.Lock()
	delete(s.lookups, key)
	s.mu.Unlock()

	ctx, cancel := s.sharedContext(ctx)
	defer cancel()
	lookup.credential, lookup.err = query(ctx)
	return lookup.credential, lookup.err
}

// sharedTimeout fails the waiting callers when the database hangs.
const sharedTimeout = 15 * time.Second

// sharedContext returns the context for work that several callers wait for. It does not end when
// one of them gives up.
func (s *Store) sharedContext(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx = context.WithoutCancel(ctx)
	if s.postgres {
		return context.WithTimeout(ctx, sharedTimeout)
	}
	// SQLite has its own busy timeout, and a deadline would cost it a goroutine for each statement.
	return ctx, func() {}
}
