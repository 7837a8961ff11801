package flow

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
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

// Holders returns a test for the columns that have a sensitive class or a rule of their own, or that
// hold the value of such a column without its mask.
func (m *Map) Holders() lineage.Test {
	governed := map[resolver.Ref]bool{}
	for asset := range m.pub.Assets(evaluator.Filter{Selected: true}) {
		governed[asset.Ref.Fold()] = true
	}
	isSource := func(table *resolver.Table, column string) bool {
		listed := table.Column(column)
		return listed != nil && classify.Sensitive(listed.Class) || governed[table.Ref(column).Fold()] ||
			slices.ContainsFunc(m.pub.Catalog().Ancestors(table), func(parent *resolver.Table) bool { return governed[parent.Ref(column).Fold()] })
	}
	sources := m.pub.Lineage().Only(isSource, func(*resolver.Table, string) bool { return false })
	isUnmasked := func(up lineage.Upstream) bool {
		masks := m.masks(&Step{Ref: up.Ref(), table: up.Table}, up.Transform)
		unmet := slices.ContainsFunc(masks, func(c evaluator.Citation) bool { return c.Decision != evaluator.Allow })
		return up.Use == resolver.UseOutput && (len(masks) == 0 || unmet)
	}
	return func(table *resolver.Table, column string) bool {
		return isSource(table, column) || slices.ContainsFunc(sources.Upstream(resolver.Read{Table: table, Column: column}), isUnmasked)
	}
}
