package flow

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Sensitive returns, in order of name, the flow of each column that has a sensitive class or a rule
// of its own. A derived column is left out if it lies, unmasked, in the flow of one of its class.
func (m *Map) Sensitive() []*Flow {
	sources := map[resolver.Ref]resolver.Ref{}
	for _, t := range m.pub.Catalog().Tables() {
		for _, c := range t.Columns {
			if classify.Sensitive(c.Class) {
				sources[t.Ref(c.Name).Fold()] = t.Ref(c.Name)
			}
		}
	}
	for asset := range m.pub.Assets(evaluator.Filter{Selected: true}) {
		if asset.Ref.Column != "" && asset.Ref.Column != resolver.AnyColumn {
			sources[asset.Ref.Fold()] = asset.Ref
		}
	}
	// Without a catalog, only the SQL tells which columns there are.
	for key, readers := range m.readers {
		if r := readers[0]; r.Governed && key.Column != resolver.AnyColumn {
			if t := m.table(r.Ref); !t.Derived && t.Column(key.Column) == nil {
				sources[key] = r.Ref
			}
		}
	}
	type held struct {
		resolver.Ref
		class string
	}
	var flows []*Flow
	shown := map[held]bool{}
	ordered := slices.SortedFunc(maps.Values(sources), binding.CompareRefs)
	for _, derived := range []bool{false, true} {
		for _, ref := range ordered {
			t := m.table(ref)
			if c := t.Column(ref.Column); t.Derived != derived || c != nil && c.Class != "" && shown[held{ref.Fold(), c.Class}] {
				continue
			}
			f := m.Follow(ref)
			for _, s := range f.Steps[1:] {
				if !s.Masked && s.Path == "" {
					shown[held{s.Ref.Fold(), f.Class}] = true
				}
			}
			flows = append(flows, f)
		}
	}
	slices.SortFunc(flows, func(a, b *Flow) int { return binding.CompareRefs(a.Source, b.Source) })
	return flows
}
