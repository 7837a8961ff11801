package evaluator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Facts describe an asset. They decide nothing.
type Facts struct {
	// Classification and Masking are nil when nothing gives them.
	Classification *policy.Classification
	Masking        *policy.Masking
	PII            bool
}

func (f *Facts) sensitivity() string {
	if f.Classification == nil {
		return ""
	}
	return f.Classification.Sensitivity
}

// level ranks the sensitivity, from -1 for none.
func (f *Facts) level() int {
	return slices.Index([]string{"public", "internal", "confidential", "restricted"}, f.sensitivity())
}

// raise takes in what else is known of the data. The more sensitive classification wins, and the first of equals.
func (f *Facts) raise(other Facts) {
	f.PII = f.PII || other.PII
	if other.level() > f.level() {
		f.Classification = other.Classification
	}
}

// factsOf describes an asset by its own policies, by its classes, and by the policies of the columns that its values come from.
func (p *Publication) factsOf(a *asset, counts func(*Row) bool) Facts {
	stated, by := policyFacts(a.rows, a.ref.Column, counts)
	if by != nil && !by.Policy.Native() { // that format's classification stands, but cannot deny what a class says outright
		stated.PII = stated.PII || slices.ContainsFunc(p.classesIn(a), func(class string) bool { return strings.EqualFold(policy.Family(class), "pii") })
		return stated
	}
	// Of equally sensitive classifications, the one that is about the column itself says most.
	ofColumn := func(row *Row) bool { return row.Scope.Column != "" && counts(row) }
	facts, _ := policyFacts(a.rows, a.ref.Column, ofColumn)
	facts.raise(p.classFacts(a))
	for _, value := range p.valuesIn(a) {
		if value.Table != a.table.Table {
			for _, which := range [...]func(*Row) bool{ofColumn, counts} {
				upstream, _ := policyFacts(p.rowsOn(&value), value.Column, which)
				facts.raise(upstream)
			}
		}
	}
	facts.raise(stated)
	facts.Masking = stated.Masking
	if a.ref.Column == "" && by != nil && by.Scope.Column == "" {
		facts.Classification = stated.Classification
	}
	return facts
}

// policyFacts takes each fact from the policy with the highest raw priority. It also returns the row that classifies.
func policyFacts(all []*Row, column string, counts func(*Row) bool) (facts Facts, by *Row) {
	first := func(kind policy.Kind) (best *Row) {
		for _, row := range all {
			if row.Kind != kind || !counts(row) || column != "" && !row.Concerns(column) {
				continue
			}
			if p := row.Policy; best == nil || cmp.Or(best.Policy.Priority()-p.Priority(), strings.Compare(p.Name(), best.Policy.Name())) < 0 {
				best = row
			}
		}
		return best
	}
	isPII := func(row *Row) bool {
		return strings.EqualFold(policy.Family(row.Policy.Spec.Classification.Category), "pii")
	}
	by = first(policy.KindClassification)
	if by != nil {
		facts.Classification = by.Policy.Spec.Classification
		facts.PII = isPII(by) || slices.ContainsFunc(all, func(row *Row) bool {
			return row.Kind == policy.KindClassification && row.Policy.Native() && counts(row) && isPII(row)
		})
	}
	if row := first(policy.KindMask); row != nil {
		facts.Masking = row.Policy.Masking()
	}
	return facts, by
}

// classesIn returns the classes of the values in an asset, the guessed ones too.
func (p *Publication) classesIn(a *asset) (classes []string) {
	for _, value := range p.valuesIn(a) {
		var class string
		if column := value.Table.Column(value.Column); column != nil {
			class = cmp.Or(column.Class, column.Guess)
		}
		if guessed := p.index.Of(value.Table).Column(value.Column); class == "" && len(guessed) > 0 {
			class = guessed[0].Class
		}
		if class != "" && !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	return classes
}

// classFacts describes an asset by its classes.
func (p *Publication) classFacts(a *asset) (facts Facts) {
	for _, class := range p.classesIn(a) {
		traits, custom := p.customTraits[strings.ToLower(class)]
		if !custom {
			traits = classify.TraitsOf(class)
		}
		found := Facts{PII: traits.Personal}
		if traits.Sensitivity != "" {
			category, subcategory, _ := strings.Cut(class, ".")
			found.Classification = &policy.Classification{Sensitivity: traits.Sensitivity, Category: category, Subcategory: subcategory}
		}
		facts.raise(found)
	}
	return facts
}

// valuesIn returns an asset's own columns, and those whose values reach them through views and models.
func (p *Publication) valuesIn(a *asset) []resolver.Read {
	if a.values != nil {
		return a.values
	}
	table := a.table.Table
	names := []string{a.ref.Column}
	if a.ref.Column == "" {
		names = columnNames(table)
	}
	declassified := func(table *resolver.Table, column string) bool { return table.Declassification(column).HoldsAt(a.now) }
	for _, name := range names {
		if declassified(table, name) {
			continue
		}
		read := resolver.Read{Table: table, Column: name}
		a.values = append(a.values, read)
		for _, up := range p.Lineage().UpstreamUntil(read, declassified) {
			if up.Use == resolver.UseOutput {
				a.values = append(a.values, up.Read)
			}
		}
	}
	return a.values
}

// rowsOn returns the rows of a column and of its table.
func (p *Publication) rowsOn(value *resolver.Read) []*Row {
	t := p.index.Of(value.Table)
	return slices.Concat(t.Column(value.Column), t.Own)
}
