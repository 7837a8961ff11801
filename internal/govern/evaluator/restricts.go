package evaluator

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Restricts reports whether some read of a table could break a rule, for some reader.
func (p *Publication) Restricts(table *resolver.Table) bool {
	return p.index.Of(table).Restricts() || table.Open() && p.index.GuessesBehind(table)
}

// RestrictsAny is Restricts for every table of the catalog that a name with unknown parts may be.
// A name of which nothing is known may be any table at all.
func (p *Publication) RestrictsAny(like string) bool {
	if resolver.MayBe(like, "") {
		restricts := func(in *policy.Instruction) bool { return !in.Kind.Describes() }
		return slices.ContainsFunc(p.policies, func(one *Policy) bool { return slices.ContainsFunc(one.Instructions(), restricts) })
	}
	catalog := p.Catalog()
	for _, name := range catalog.Names() {
		if resolver.MayBe(like, name.Table) && p.Restricts(catalog.Table(name)) {
			return true
		}
	}
	return false
}
