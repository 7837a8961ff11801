package release

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/govlint/govlint/internal/service/store"
)

// The cache is measured in bytes of snapshot, and counts a small one as minWeight.
const (
	cacheBudget = 64 << 20
	minWeight   = 256 << 10
)

// loadTimeout frees the callers that share a load from a database that hangs.
const loadTimeout = 30 * time.Second

// A Cache keeps compiled publications. They never change, so it is never stale.
type Cache struct {
	store   *store.Store
	loading singleflight.Group

	mu      sync.Mutex
	entries map[key]*entry
	weight  int
	clock   int64
}

type key struct{ workspace, id string }

type entry struct {
	served *Compiled
	weight int
	used   int64
}

// NewCache returns an empty cache.
func NewCache(db *store.Store) *Cache { return &Cache{store: db, entries: map[key]*entry{}} }

// Current returns what an environment serves now. It asks the store each time, so replicas agree.
func (c *Cache) Current(ctx context.Context, place store.EnvironmentRef) (*Compiled, error) {
	environment, err := c.store.Environment(ctx, place)
	if err != nil {
		return nil, err
	}
	return c.Get(ctx, place.Workspace, environment.Publication)
}

// Get returns one of a workspace's publications or, for the empty id, one without policies.
func (c *Cache) Get(ctx context.Context, workspace, id string) (*Compiled, error) {
	if id == "" {
		return nothing()
	}
	k := key{workspace, id}
	if served := c.find(k); served != nil {
		return served, nil
	}
	loaded, err, _ := c.loading.Do(workspace+"/"+id, func() (any, error) {
		// Others may be waiting for this load, so one caller's leaving must not end it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		stored, err := c.store.Publication(ctx, workspace, id)
		if err != nil {
			return nil, err
		}
		served, err := Compile(stored)
		if err == nil {
			c.add(k, served, max(len(stored.Snapshot), minWeight))
		}
		return served, err
	})
	if err != nil {
		return nil, err
	}
	return loaded.(*Compiled), nil
}

func (c *Cache) find(k key) *Compiled {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[k]
	if e == nil {
		return nil
	}
	c.clock++
	e.used = c.clock
	return e.served
}

// add makes room by dropping what was used longest ago.
func (c *Cache) add(k key, served *Compiled, weight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[k] != nil {
		return
	}
	for c.weight+weight > cacheBudget && len(c.entries) > 0 {
		var oldest key
		for candidate, e := range c.entries {
			if oldest.id == "" || e.used < c.entries[oldest].used {
				oldest = candidate
			}
		}
		c.weight -= c.entries[oldest].weight
		delete(c.entries, oldest)
	}
	c.clock++
	c.entries[k], c.weight = &entry{served, weight, c.clock}, c.weight+weight
}
