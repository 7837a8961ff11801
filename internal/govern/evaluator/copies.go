package evaluator

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// PassedOn returns the columns that a column takes, if showing it breaks just the rules that showing them
// does: it has no rule of its own, and does nothing to their values that a rule would notice. Otherwise it returns nil.
func (p *Publication) PassedOn(table *resolver.Table, name string) []resolver.Read {
	column := table.Column(name)
	if column == nil || column.Declared || p.hasConsent() || column.Declassified != nil {
		return nil
	}
	own := p.index.Of(table)
	if len(own.Column(name)) > 0 || slices.ContainsFunc(own.Own, func(row *Row) bool { return !row.Kind.Describes() }) {
		return nil
	}
	reads := make([]resolver.Read, len(column.Origins))
	for i := range column.Origins {
		o := &column.Origins[i]
		from := p.Catalog().Table(o.Ref)
		if from == nil || o.Column == resolver.AnyColumn || !p.keepsVerdict(o) {
			return nil
		}
		if slices.ContainsFunc(p.index.Of(from).Own, func(row *Row) bool { return row.Kind.OnUse() }) {
			return nil
		}
		reads[i] = resolver.Read{Table: from, Column: o.Column}
		if p.index.HasAccessRules(reads[i]) {
			return nil
		}
	}
	return reads
}

// keepsVerdict reports whether an edge hands a value on in a way that no rule tells from a copy.
func (p *Publication) keepsVerdict(o *resolver.Origin) bool {
	plain := resolver.Transform{Function: o.Function, Concatenated: o.Concatenated, Derived: o.Derived, KeepsFields: o.KeepsFields, Reshaped: o.Reshaped}
	plain.Summarized = o.Summarized
	if o.Transform != plain || o.Use != resolver.UseOutput || lineage.HowOf(o) == lineage.Opaque {
		return false
	}
	return o.Function == "" || p.acceptsFunction(o.Function) == nil && !p.hasCiphertext()
}

// hasConsent reports whether a rule on a column can depend on which rows a model takes.
func (p *Publication) hasConsent() bool {
	return p.needsConditions && slices.ContainsFunc(p.policies, func(pol *Policy) bool { return pol.Spec.ConsentRequirements != nil })
}

// A table that scripts fill may hold other values too, so its columns keep their own rules and guesses.
// Where one of those and a rule from upstream come to the same, only one is cited.

// outranksUpstream reports whether a row on a column upstream adds nothing to what a filled column is known to be.
func outranksUpstream(own *binding.Table, column string, upstream *Row) bool {
	if !own.Table.Filled {
		return false
	}
	if c := own.Table.Column(column); c != nil && c.Class != "" && upstream.Guess != "" {
		return true
	}
	return upstream.Kind == policy.KindMask && slices.ContainsFunc(own.Column(column), func(row *Row) bool {
		return row.Instruction == upstream.Instruction && row.Field == "" && (!presumed(row, own.Table) || row.Scope == upstream.Scope)
	})
}

// repeatsUpstream reports whether a guess about a filled column is borne out by a value that gets there as it is.
func (g *gatherer) repeatsUpstream(read *resolver.Read, guess *Row, upstream []lineage.Upstream) bool {
	if !read.Table.Filled || guess.Guess == "" || guess.Kind != policy.KindMask {
		return false
	}
	return slices.ContainsFunc(upstream, func(up lineage.Upstream) bool {
		isWhole := up.Use == read.Use && up.Function == read.Function && len(up.Peers) == len(read.Peers)
		return isWhole && slices.ContainsFunc(g.index.Of(up.Table).Field(up.Column, up.Field), func(row *Row) bool {
			return row.Instruction == guess.Instruction && !outranksUpstream(g.index.Of(read.Table), read.Column, row)
		})
	})
}
