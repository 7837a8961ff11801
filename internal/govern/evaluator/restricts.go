package evaluator

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Restricts reports whether some read of a table could break a rule, for some reader.
func (p *Publication) Restricts(table *resolver.Table) bool {
	return p.index.Of(table).Restricts() || table.Open() && p.index.GuessesBehind(table)
}

// RestrictsAny is Restricts for every table that a name with unknown parts may be. The empty name may be any.
func (p *Publication) RestrictsAny(like string) bool {
	if strings.ReplaceAll(like, resolver.AnyName, "") == "" {
		restricts := func(in *policy.Instruction) bool { return !in.Kind.Describes() }
		return slices.ContainsFunc(p.policies, func(one *Policy) bool { return slices.ContainsFunc(one.Instructions(), restricts) })
	}
	catalog := p.Catalog()
	listed := false
	for _, name := range catalog.Names() {
		if !resolver.MayBe(like, name.Table) {
			continue
		}
		listed = true
		if p.Restricts(catalog.Table(name)) {
			return true
		}
	}
	return !listed && p.Restricts(&resolver.Table{Name: like, Unlisted: true})
}
