package session

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Key names something that is derived from a snapshot.
type Key struct {
	// Kind says what it is, and Name which one, such as the path of a file.
	Kind, Name string
}

// Inputs are what a derived value depends on, besides the config, the policies and the names of files and tables.
type Inputs struct {
	Files []string
	// Tables are the last parts of the names of the tables that were looked at. What lies upstream of them need not be listed.
	Tables []string
	// Project is set when it may depend on anything in the loaded project.
	Project bool
}

type entry struct {
	value any
	// variant is what the caller asked with.
	variant any
	inputs  Inputs
}

func (e *entry) usesTables() bool { return len(e.inputs.Tables) > 0 }

// Derive returns what compute gives, which is called only if an input has changed since the last call with the same
// key and variant. The snapshot's project must have loaded. The value is shared, and must not be changed.
// With a nil snapshot, nothing is kept.
func Derive[T any, V comparable](s *Snapshot, key Key, variant V, compute func() (T, Inputs, error)) (T, error) {
	if s == nil {
		value, _, err := compute()
		return value, err
	}
	s.mu.Lock()
	known := s.entries[key]
	s.mu.Unlock()
	if known != nil && known.variant == any(variant) {
		return known.value.(T), nil
	}
	value, inputs, err := compute()
	if err != nil {
		return value, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[key] = &entry{value: value, variant: variant, inputs: inputs}
	return value, nil
}

// keepUnreached takes out the entries that were derived from one project, and may not hold for the next.
func keepUnreached(entries map[Key]*entry, before, now *project.Project) {
	if len(entries) == 0 {
		return
	}
	if before == nil || !sameRules(before, now) {
		clear(entries)
		return
	}
	reached, sameNames := reachedTables(before.Publication.Catalog(), now.Publication.Catalog())
	maps.DeleteFunc(entries, func(_ Key, e *entry) bool {
		return !sameNames || slices.ContainsFunc(e.inputs.Tables, func(name string) bool { return reached[resolver.Fold(name)] })
	})
}
