// Package webhook tells a URL of each request that waits for a steward.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/govlint/govlint/internal/service/rpc"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	pollInterval = time.Second
	batchSize    = 20
	timeout      = 10 * time.Second
	// firstRetry is longer than timeout, so that no other replica begins while an attempt runs.
	firstRetry   = 30 * time.Second
	longestRetry = time.Hour
)

// A Sender delivers to one webhook. Each replica runs its own, and the database gives each attempt to one of them.
type Sender struct {
	// URL may hold a secret, as Slack's do, so it is never logged.
	URL string
	// Secret, if set, signs each body.
	Secret    string
	PublicURL string
	Store     *store.Store
	Log       *slog.Logger
	// Delivered and Failed count the attempts.
	Delivered, Failed func()
}

// CheckURL accepts an address that can be sent to in private.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	if err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && rpc.IsLoopback(u.Hostname())) {
		return nil
	}
	return errors.New("the webhook must be an https URL; plain http is taken only on loopback")
}

// Run delivers until ctx ends.
func (s *Sender) Run(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	failing := false
	for {
		err := s.deliverDue(ctx)
		if err != nil && !failing && ctx.Err() == nil { // once for each outage
			s.Log.Error("the webhook's queue could not be read or written", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (s *Sender) deliverDue(ctx context.Context) error {
	due, err := s.Store.DueDeliveries(ctx, batchSize)
	if err != nil {
		return err
	}
	for _, delivery := range due {
		if err := s.deliver(ctx, delivery); err != nil {
			return err
		}
	}
	return nil
}

// deliver makes one attempt. Its error is the database's: the webhook's own is logged, and tried again later.
func (s *Sender) deliver(ctx context.Context, delivery store.Delivery) error {
	claimed, err := s.Store.ClaimDelivery(ctx, delivery, s.Store.Now().Add(retryDelay(delivery.Attempts)))
	if !claimed {
		return err
	}
	event, err := s.eventFor(ctx, delivery)
	if err != nil {
		return err
	}
	failure := s.post(ctx, event)
	if failure != nil {
		s.Failed()
		s.Log.Warn("the webhook failed, and will be tried again", "request", delivery.ID, "attempt", delivery.Attempts+1, "error", failure)
		return nil
	}
	s.Delivered()
	return s.Store.FinishDelivery(ctx, delivery)
}

// retryDelay doubles with each attempt.
func retryDelay(attempts int) time.Duration {
	const doublings = 10 // past longestRetry, and far from overflow
	return min(firstRetry<<min(attempts, doublings), longestRetry)
}

func (s *Sender) post(ctx context.Context, e event) error {
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if s.Secret != "" {
		mac := hmac.New(sha256.New, []byte(s.Secret))
		mac.Write(body)
		request.Header.Set("X-Govlint-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	client := http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK || response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return nil
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
