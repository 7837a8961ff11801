package tool

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A limiter holds a bucket for each subject, which a minute refills.
type limiter struct {
	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

// wait takes one call from the caller's bucket, or says how long it must wait.
func (l *limiter) wait(caller *Caller, now time.Time) time.Duration {
	if caller.Rate == 0 {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) > time.Minute { // a full bucket is as good as none
		l.swept = now
		maps.DeleteFunc(l.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
	}
	bucket := l.buckets[caller.Subject]
	if bucket == nil || bucket.Burst() != caller.Rate {
		bucket = rate.NewLimiter(rate.Limit(caller.Rate)/60, caller.Rate)
		l.buckets[caller.Subject] = bucket
	}
	turn := bucket.ReserveN(now, 1)
	delay := turn.DelayFrom(now)
	if delay > 0 {
		turn.CancelAt(now)
	}
	return delay
}
