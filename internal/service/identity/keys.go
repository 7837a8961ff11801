package identity

import (
	"context"
	"crypto"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// keyLifetime is how long a key that the provider has withdrawn may still be trusted.
	keyLifetime = 5 * time.Minute
	// fetchPause keeps tokens with made-up key ids from flooding the provider.
	fetchPause    = 5 * time.Second
	maxKeySetSize = 1 << 20
)

// A keyCache holds the provider's signing keys. go-oidc's own cache keeps a withdrawn key until it
// meets an unknown one, asks the provider again for every bad signature, and does not tell a
// provider that is down from a forged token.
type keyCache struct {
	url    string
	client *http.Client
	now    func() time.Time

	current atomic.Pointer[keySet]
	// fetching guards tried and failure, which are of the last fetch.
	fetching sync.Mutex
	tried    time.Time
	failure  error
}

type keySet struct {
	keys      []jose.JSONWebKey
	fetchedAt time.Time
}

// matching returns the keys with an id, or all of them for a token that names none.
func (s *keySet) matching(id string) []crypto.PublicKey {
	var keys []crypto.PublicKey
	for _, key := range s.keys {
		if id == "" || key.KeyID == id {
			keys = append(keys, key.Key)
		}
	}
	return keys
}

// find returns the keys that may have signed a token. While the provider is down, those that are known stay good.
func (c *keyCache) find(ctx context.Context, id string) ([]crypto.PublicKey, error) {
	set := c.current.Load()
	known := set.matching(id)
	if len(known) == 0 {
		c.fetching.Lock()
	} else if c.now().Sub(set.fetchedAt) < keyLifetime || !c.fetching.TryLock() {
		return known, nil
	}
	defer c.fetching.Unlock()
	if c.now().Sub(c.tried) >= fetchPause {
		c.failure = c.fetch(context.WithoutCancel(ctx)) // others wait for it too
		c.tried = c.now()
	}
	keys := c.current.Load().matching(id)
	if len(keys) == 0 && c.failure != nil {
		return nil, c.failure
	}
	return keys, nil
}

func (c *keyCache) fetch(ctx context.Context) error {
	var document struct {
		Keys []jsontext.Value `json:"keys"`
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url, nil)
	if err != nil {
		return err
	}
	response, err := c.client.Do(request)
	if err != nil {
		return fmt.Errorf("get the provider's keys: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("get the provider's keys: it answered %s", response.Status)
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxKeySetSize), &document); err != nil {
		return fmt.Errorf("read the provider's keys: %w", err)
	}
	set := &keySet{fetchedAt: c.now()}
	for _, text := range document.Keys {
		var key jose.JSONWebKey
		// RFC 7517 asks that a key of an unknown type be passed over.
		if key.UnmarshalJSON(text) == nil && key.IsPublic() && key.Use != "enc" {
			set.keys = append(set.keys, key)
		}
	}
	c.current.Store(set)
	return nil
}
