package steward

import (
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// How many wrong passwords may come at once, and how often after that.
const (
	accountTries, accountPause = 5, 30 * time.Second
	peerTries, peerPause       = 30, 2 * time.Second
)

// A throttle slows the guessing of passwords, for each account and from each address.
type throttle struct {
	mu      sync.Mutex
	buckets map[[sha256.Size]byte]*rate.Limiter
	swept   time.Time
}

func newThrottle() *throttle { return &throttle{buckets: map[[sha256.Size]byte]*rate.Limiter{}} }

// try takes one try from a peer and an account, or says how long to wait. forgive gives it back.
func (t *throttle) try(peer, account string, now time.Time) (wait time.Duration, forgive func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) > time.Minute { // a full bucket is as good as none
		t.swept = now
		maps.DeleteFunc(t.buckets, func(_ [sha256.Size]byte, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
	}
	// The peer comes first, so that one who makes names up cannot fill the map.
	byPeer := t.bucket("peer "+peer, peerTries, peerPause).ReserveN(now, 1)
	if wait = byPeer.DelayFrom(now); wait > 0 {
		byPeer.CancelAt(now)
		return wait, nil
	}
	byAccount := t.bucket("account "+account, accountTries, accountPause).ReserveN(now, 1)
	if wait = byAccount.DelayFrom(now); wait > 0 {
		byAccount.CancelAt(now)
		return wait, nil
	}
	return 0, func() {
		byPeer.CancelAt(now)
		byAccount.CancelAt(now)
	}
}

func (t *throttle) bucket(name string, tries int, pause time.Duration) *rate.Limiter {
	key := sha256.Sum256([]byte(name))
	if t.buckets[key] == nil {
		t.buckets[key] = rate.NewLimiter(rate.Every(pause), tries)
	}
	return t.buckets[key]
}
