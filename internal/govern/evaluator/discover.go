package evaluator

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Filter narrows Assets. Its zero value takes all.
type Filter struct {
	Database, Schema, Domain, Sensitivity, ComplianceTag string
	PII                                                  *bool
	// Selected leaves out the columns that no policy selects, though they have a class or rules from upstream.
	Selected bool
	// After skips the assets up to and including this one.
	After resolver.Ref
}

// An Asset is a table or column that has rows, or a column with a sensitive class.
type Asset struct {
	Ref       resolver.Ref
	Rows      int
	Scenarios []string
}

// Assets yields the assets, whether their rows are in force or not, in byte order of their names.
func (p *Publication) Assets(filter Filter) iter.Seq[Asset] {
	return func(yield func(Asset) bool) {
		after := filter.After
		after.Column = ""
		start, _ := slices.BinarySearchFunc(p.sorted(), after, func(t *resolver.Table, ref resolver.Ref) int { return binding.CompareRefs(t.Ref(""), ref) })
		for _, table := range p.sorted()[start:] {
			if !allows(filter.Database, cmp.Or(table.Database, unknownPart)) || !allows(filter.Schema, cmp.Or(table.Schema, unknownPart)) {
				continue
			}
			for _, a := range p.assetsOf(table, &filter) {
				if binding.CompareRefs(a.Ref, filter.After) > 0 && !yield(a) {
					return
				}
			}
		}
	}
}

func allows(wanted, have string) bool { return wanted == "" || strings.EqualFold(wanted, have) }

func (p *Publication) assetsOf(table *resolver.Table, f *Filter) []Asset {
	t := p.index.Of(table)
	if f.Domain != "" && !slices.ContainsFunc(t.All(), func(row *Row) bool {
		return row.Kind == policy.KindContext && allows(f.Domain, row.Policy.Metadata.BusinessContext.Domain)
	}) {
		return nil
	}
	var found []Asset
	add := func(a *asset, own []*Row) {
		listed := Asset{Ref: a.ref, Rows: len(own)}
		for _, row := range own {
			listed.Scenarios = append(listed.Scenarios, row.Scenario)
		}
		listed.Scenarios = distinct(listed.Scenarios)
		if p.takes(f, a) {
			found = append(found, listed)
		}
	}
	if len(t.Own) > 0 {
		add(p.assetOf(table, "", time.Time{}), t.Own)
	}
	for _, name := range f.columnsOf(t) {
		a := p.assetOf(table, name, time.Time{})
		own := slices.DeleteFunc(slices.Clone(a.rows), func(row *Row) bool { return row.Scope.Column == "" })
		if len(own) > 0 || p.hasNative && p.isSensitive(a) {
			add(a, own)
		}
	}
	return found
}

func (p *Publication) isSensitive(a *asset) bool {
	return p.classFacts(a).Classification != nil || p.factsOf(a, everyRow).PII
}

func everyRow(*Row) bool { return true }

// columnsOf returns, in order, the columns that may have rows or a class.
func (f *Filter) columnsOf(t *binding.Table) []string {
	names := slices.Clone(t.Names())
	for i := range t.Table.Columns {
		if c := &t.Table.Columns[i]; !f.Selected && (c.Class != "" || t.Table.HasOrigins()) && !resolver.ContainsName(t.Names(), c.Name) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *Publication) takes(f *Filter, a *asset) bool {
	if f.Sensitivity != "" || f.PII != nil {
		facts := p.factsOf(a, everyRow)
		if !allows(f.Sensitivity, facts.sensitivity()) || f.PII != nil && *f.PII != facts.PII {
			return false
		}
	}
	tagged := func(row *Row) bool {
		return (row.Kind == policy.KindTag || row.Kind == policy.KindRegulation) && allows(f.ComplianceTag, row.Value)
	}
	return f.ComplianceTag == "" || slices.ContainsFunc(a.rows, tagged) || slices.ContainsFunc(p.valuesIn(a), func(v resolver.Read) bool {
		return slices.ContainsFunc(p.rowsOn(&v), tagged)
	})
}
