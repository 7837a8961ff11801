package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/govlint/govlint/internal/service/store"
)

// An allowance is how many wrong passwords may come at once under a name, and how often after that.
type allowance struct {
	name  string
	tries int
	pause time.Duration
}

// forStranger returns the allowances of a browser that has not signed in to an account before. One address
// cannot use up the account's. The peer's comes first, so that one who makes names up cannot fill the map.
func forStranger(peer, account string) []allowance {
	return []allowance{
		{"peer " + peer, 30, 2 * time.Second},
		{"pair " + peer + " " + account, 5, 30 * time.Second},
		{"account " + account, 20, 10 * time.Second},
	}
}

// forKnown returns the allowance of a browser that has, which nobody else can use up.
func forKnown(proof string) []allowance {
	return []allowance{{"browser " + proof, 5, 30 * time.Second}}
}

// A throttle slows the guessing of passwords.
type throttle struct {
	mu      sync.Mutex
	buckets map[[sha256.Size]byte]*rate.Limiter
	swept   time.Time
}

func newThrottle() *throttle { return &throttle{buckets: map[[sha256.Size]byte]*rate.Limiter{}} }

// try takes one try from each allowance in turn, or says how long to wait. forgive gives them back.
func (t *throttle) try(allowances []allowance, now time.Time) (wait time.Duration, forgive func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) > time.Minute { // a full bucket is as good as none
		t.swept = now
		maps.DeleteFunc(t.buckets, func(_ [sha256.Size]byte, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
	}
	var taken []*rate.Reservation
	for _, a := range allowances {
		key := sha256.Sum256([]byte(a.name))
		if t.buckets[key] == nil {
			t.buckets[key] = rate.NewLimiter(rate.Every(a.pause), a.tries)
		}
		turn := t.buckets[key].ReserveN(now, 1)
		wait = turn.DelayFrom(now)
		if wait > 0 {
			turn.CancelAt(now)
			return wait, nil
		}
		taken = append(taken, turn)
	}
	return 0, func() {
		for _, turn := range taken {
			turn.CancelAt(now)
		}
	}
}

// proofLifetime is how long a browser is known after it signed in.
const proofLifetime = 365 * 24 * time.Hour

// proof shows that a browser once gave a steward's present password. It opens nothing.
func proof(steward store.Steward, nonce string) string {
	mac := hmac.New(sha256.New, []byte(steward.SecurityStamp))
	mac.Write([]byte(nonce))
	return nonce + "." + hex.EncodeToString(mac.Sum(nil))
}

func proofName(steward store.Steward) string { return "govlint_known_" + steward.ID }

func (v *visit) rememberBrowser(steward store.Steward) {
	http.SetCookie(v.w, &http.Cookie{ //nolint:gosec // it is Secure wherever the session's is
		Name: proofName(steward), Value: proof(steward, rand.Text()), Path: "/signin", MaxAge: int(proofLifetime.Seconds()),
		HttpOnly: true, Secure: v.sessions.Cookie.Secure, SameSite: http.SameSiteStrictMode,
	})
}

// allowances returns those that this try at an account counts against.
func (v *visit) allowances(peer, workspace, name string) ([]allowance, error) {
	steward, err := v.store.StewardByName(v.ctx, workspace, name)
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	} else if cookie, absent := v.r.Cookie(proofName(steward)); err == nil && absent == nil {
		if nonce, _, _ := strings.Cut(cookie.Value, "."); hmac.Equal([]byte(cookie.Value), []byte(proof(steward, nonce))) {
			return forKnown(cookie.Value), nil
		}
	}
	return forStranger(peer, workspace+"\x00"+name), err
}
