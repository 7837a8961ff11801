package store

import (
	"context"
	"errors"
	"runtime"
)

// A lookup finds a credential, for all the requests that carry its secret at one time.
type lookup struct {
	done  chan struct{}
	token Credential
	err   error
}

var errNoAnswer = errors.New("the look-up ended without an answer")

// share runs query, or waits for another caller's with the same key. A caller joins only a query
// that has not begun, so it sees every revocation that its own would. singleflight joins one under way.
func (s *Store) share(ctx context.Context, key string, query func(context.Context) (Credential, error)) (Credential, error) {
	s.mu.Lock()
	next, joined := s.lookups[key]
	if !joined {
		next = &lookup{done: make(chan struct{}), err: errNoAnswer}
		s.lookups[key] = next
	}
	s.mu.Unlock()
	if joined {
		select {
		case <-next.done:
			return next.token, next.err
		case <-ctx.Done():
			return Credential{}, ctx.Err()
		}
	}
	defer close(next.done)
	runtime.Gosched() // for the requests that are ready to run
	s.mu.Lock()
	delete(s.lookups, key)
	s.mu.Unlock()
	ctx, cancel := s.forMany(ctx)
	defer cancel()
	next.token, next.err = query(ctx)
	return next.token, next.err
}
