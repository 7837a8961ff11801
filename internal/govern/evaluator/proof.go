package evaluator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// IsFiltered reports whether the verdict on a mention of a table can depend on resolver.Access.Where.
func (p *Publication) IsFiltered(table *resolver.Table) bool {
	if !p.needsConditions {
		return false
	}
	if table.HasOrigins() || table.Unlisted || table.Open() { // what they stand for takes longer to find out than their conditions do
		return true
	}
	t := p.index.Of(table)
	provable := func(row *Row) bool { return row.Kind == policy.KindRowFilter || row.Kind == policy.KindConsent }
	return slices.ContainsFunc(t.Own, provable) || slices.ContainsFunc(t.Names(), func(name string) bool {
		return slices.ContainsFunc(t.Column(name), provable)
	})
}

// HasProvableRule reports whether some policy has a row filter or a consent rule that SQL can prove.
func HasProvableRule(policies []*Policy) bool {
	return slices.ContainsFunc(policies, func(p *Policy) bool {
		return p.Native() && (p.Spec.RowFilter != nil || p.Spec.ConsentRequirements != nil)
	})
}

// A demand is a predicate that one rule of an instruction asks of each row that is read.
type demand struct {
	in *policy.Instruction
	// rule is an index into the rules of the row filter, or of the consent.
	rule int
}

// demands returns what an instruction asks of the call's queries. Without a role, every filter is asked for.
func (c *call) demands(in *policy.Instruction) (all []demand) {
	spec := &in.Policy.Spec
	switch in.Kind {
	case policy.KindRowFilter:
		for i := range spec.RowFilter.Rules {
			if rule := &spec.RowFilter.Rules[i]; !c.leftToWarehouse(spec.RowFilter, rule) && (c.Role == "" || resolver.ContainsName(rule.Roles, c.Role)) {
				all = append(all, demand{in, i})
			}
		}
	case policy.KindConsent:
		for i, rule := range spec.ConsentRequirements.Rules {
			if rule.PurposeKey == c.Purpose {
				all = append(all, demand{in, i})
			}
		}
	}
	return all
}

// predicates returns the SQL that meets the demand on a table, the plainest first. Any one is enough.
func (d demand) predicates(table *resolver.Table) []string {
	if d.in.Kind == policy.KindRowFilter {
		return []string{d.in.Policy.Spec.RowFilter.Rules[d.rule].Expression}
	}
	rule := &d.in.Policy.Spec.ConsentRequirements.Rules[d.rule]
	if rule.Expression != "" {
		return []string{rule.Expression}
	}
	name, dataType := rule.BasisColumn, ""
	if column := table.Column(name); column != nil {
		dataType = strings.ToLower(column.Type)
		if column.Spelling != "" {
			name = column.Spelling
		}
	}
	forms := []string{"{} = TRUE", "{} = 1", "{} IN ('true', 't', 'yes', 'y', 'Y', '1')", "coalesce({}, 0) = 1", "isnull({}, 0) = 1", "ifnull({}, 0) = 1"}
	switch {
	case strings.HasPrefix(dataType, "date") || strings.HasPrefix(dataType, "timestamp"):
		forms = []string{"{} IS NOT NULL"}
	case dataType == "bit" || strings.Contains(dataType, "int"):
		forms[0], forms[1] = forms[1], forms[0]
	}
	for i := range forms {
		forms[i] = strings.ReplaceAll(forms[i], "{}", name)
	}
	return forms
}

// A filter is a demand as it reads on one table, or the reason why no query can prove it.
type filter struct {
	// Any one of the choices is enough.
	choices []resolver.Condition
	err     error
}

type filterKey struct {
	demand
	table   *resolver.Table
	dialect parser.Dialect
}

// filterOn reads a demand's predicate once for each table of the catalog.
func (p *Publication) filterOn(table *resolver.Table, d demand, written parser.Dialect) *filter {
	key := filterKey{d, table, written}
	if p.dialect != nil {
		key.dialect = *p.dialect
	}
	if known, ok := p.filters.Load(key); ok {
		return known.(*filter)
	}
	f := &filter{}
	for _, predicate := range d.predicates(table) {
		choice, err := p.readPredicate(table, key.dialect, predicate)
		if err != nil {
			f.err = err
			break
		}
		f.choices = append(f.choices, choice)
	}
	if p.Catalog().Table(table.Ref("")) == table { // each statement has its own copy of any other
		p.filters.Store(key, f)
	}
	return f
}

func (f *filter) metBy(where *resolver.Condition) bool {
	return f.err == nil && where.Implies(&resolver.Condition{Any: f.choices})
}

func (f *filter) restatedBy(where *resolver.Condition) (places []parser.Span) {
	for i := range f.choices {
		if f.err == nil && where.Implies(&f.choices[i]) {
			places = append(places, where.Restating(&f.choices[i])...)
		}
	}
	return places
}

// rowFilter lifts a row filter that the warehouse applies, or that the query proves for each mention of the table.
func (c *call) rowFilter(k *candidate, cite *Citation) (Decision, ground) {
	row := k.row
	filtered := c.Role == "" || filterFor(row, c.Role) != nil
	switch {
	case !filtered && !c.asked(row.Instruction):
		return 0, otherRole
	case !row.Policy.Native():
		return Conditional, asCompiled
	case !filtered:
		return Allow, otherRole
	case len(c.demands(row.Instruction)) == 0:
		return Allow, inWarehouse
	case !c.query:
		return Conditional, asCompiled
	case len(k.causes) > 0: // it has followed values into a view or a copy
		return c.proveReads(k, cite)
	}
	reachesRows := func(m mention) bool { return m.access.Scanned || m.access.Overwritten }
	if !slices.ContainsFunc(k.mentions, reachesRows) {
		return 0, proved
	}
	return c.prove(k, cite, reachesRows)
}

// hasFilter reports whether the SQL of a view or a copy meets every rule of a row filter that follows values into it.
func (c *call) hasFilter(table *resolver.Table, k *candidate) bool {
	whole := mention{access: &resolver.Access{Table: table}}
	return !slices.ContainsFunc(c.demands(k.row.Instruction), func(d demand) bool { return !c.keepsTo(whole, d, k.table) })
}

// proveReads lifts a rule that the query proves for each mention of the table, in the statements whose reads bring it in.
func (c *call) proveReads(k *candidate, cite *Citation) (Decision, ground) {
	concerned := map[int]bool{}
	for i := range k.causes {
		concerned[k.causes[i].Statement] = true
	}
	firstScan := slices.IndexFunc(k.mentions, func(m mention) bool { return m.access.Scanned })
	decision, ground := c.prove(k, cite, func(m mention) bool {
		// Values that come with no scan are a trigger's, or those of a copy that an earlier statement answers for.
		copied := firstScan >= 0 && k.mentions[firstScan].statement < m.statement
		return (m.access.Scanned || !m.access.Written && !copied) && (len(k.causes) == 0 || concerned[m.statement])
	})
	for _, m := range cite.unproved {
		concerned[m.statement] = false
	}
	for i := range k.causes {
		k.causes[i].Met = concerned[k.causes[i].Statement]
	}
	return decision, ground
}

// prove notes in cite the mentions that count and do not keep to all that a row demands.
func (c *call) prove(k *candidate, cite *Citation, counts func(mention) bool) (Decision, ground) {
	demands := c.demands(k.row.Instruction)
	for _, m := range k.mentions {
		fails := func(d demand) bool {
			return m.access.Overwritten && d.in.Kind == policy.KindRowFilter || !c.keepsTo(m, d, k.table)
		}
		if counts(m) && slices.ContainsFunc(demands, fails) {
			cite.unproved = append(cite.unproved, m)
		}
	}
	if len(cite.unproved) > 0 {
		return Conditional, unproved
	}
	return Allow, proved
}

// keepsTo reports whether a mention meets a demand that a row of the table holder makes.
func (c *call) keepsTo(m mention, d demand, holder *binding.Table) bool {
	p := c.proverFor(proverKey{d, d.in.Kind == policy.KindConsent || m.access.Table.Key() != holder.Table.Key()}, m.dialect)
	p.holder = holder.Table
	return p.holds(m.access.Table, &m.access.Where)
}

// restated returns the places where a statement only repeats a filter or a consent that it must keep to.
// What is read there is the policy's doing, so a filter on a masked column can be met.
func (c *call) restated(s *resolver.Statement) (places []parser.Span) {
	if !c.pub.needsConditions {
		return nil
	}
	for i := range s.Tables {
		access := &s.Tables[i]
		if access.Where.IsZero() {
			continue
		}
		for _, in := range c.pub.index.Of(access.Table).Instructions {
			if !in.Policy.Native() || !in.Policy.InForce(c.Now) || !enforced(in.Policy) {
				continue
			}
			for _, d := range c.demands(in) {
				places = append(places, c.pub.filterOn(access.Table, d, s.Dialect).restatedBy(&access.Where)...)
			}
		}
	}
	// A test in another's subquery adds nothing to it. Without those, the places do not overlap.
	slices.SortFunc(places, func(a, b parser.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	var outermost []parser.Span
	for _, place := range places {
		if len(outermost) == 0 || outermost[len(outermost)-1].End < place.End {
			outermost = append(outermost, place)
		}
	}
	return outermost
}

// within reports whether all of some spans lie inside the places, which are in order.
func within(places []parser.Span, span parser.Span, more ...parser.Span) bool {
	outside := func(s parser.Span) bool {
		i, _ := slices.BinarySearchFunc(places, s.End, func(p parser.Span, end int32) int { return cmp.Compare(p.End, end) })
		return i == len(places) || s.Start < places[i].Start
	}
	return !outside(span) && !slices.ContainsFunc(more, outside)
}
