package evaluator

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/policy"
	"github.com/govlint/govlint/internal/rows"
	"github.com/govlint/govlint/resolve"
)

// An asset is a table or a column, and the rows that bear on it.
type asset struct {
	ref   resolve.Ref
	table *rows.Table
	rows  []*Row
	// holders gives the table of each row that comes from upstream.
	holders map[*Row]*rows.Table
}

// unknownPart is how answers spell a database or schema that the catalog does not give.
const unknownPart = "default"

func (p *Publication) findTable(ref resolve.Ref) (*resolve.Table, error) {
	if table := p.Catalog().Table(ref); table != nil {
		return table, nil
	}
	fits := func(have, asked string) bool {
		return asked == "" || strings.EqualFold(cmp.Or(have, unknownPart), asked)
	}
	found := p.Catalog().Find(ref)
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(t *resolve.Table) bool { return !fits(t.Database, ref.Database) || !fits(t.Schema, ref.Schema) })
	}
	ref.Column = ""
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("table %s is %w%s", ref, ErrAssetNotFound, rows.TableHint(p.Catalog(), ref.Table))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("table %s is %w under that short name: it could be %s or %s", ref, ErrAssetNotFound, found[0].Ref(""), found[1].Ref(""))
}

// findAsset gathers a table's rows with those of all its columns, or a column's with those of its table.
func (p *Publication) findAsset(ref resolve.Ref) (*asset, error) {
	table, err := p.findTable(ref)
	if err != nil {
		return nil, err
	}
	a := &asset{ref: table.Ref(ref.Column), table: p.index.Of(table)}
	if ref.Column == "" {
		a.rows = a.table.All()
		for i := range table.Columns {
			p.inherit(a, table.Columns[i].Name)
		}
		p.inherit(a, resolve.AnyColumn)
		return a, nil
	}
	if column := table.Column(ref.Column); column != nil {
		a.ref.Column = column.Name
	} else if !table.Open() {
		return nil, fmt.Errorf("column %s is %w%s", a.ref, ErrAssetNotFound, rows.ColumnHint(table, ref.Column))
	}
	a.rows = slices.Concat(a.table.Column(ref.Column), a.table.Own)
	p.inherit(a, a.ref.Column)
	return a, nil
}

// inherit adds the rows that follow values into a column of a derived relation.
func (p *Publication) inherit(a *asset, column string) {
	if !a.table.Table.Derived {
		return
	}
	if a.holders == nil {
		a.holders = map[*Row]*rows.Table{}
	}
	// The column is judged as a query for it would be, so a mask that its definition meets stays behind.
	read := resolve.Read{Table: a.table.Table, Column: column}
	g := gatherer{Result: &Result{call: call{pub: p}}, index: p.index}
	g.read(0, &read)
	for _, k := range g.Tables[0].reached {
		if k.causes[0].Origin == nil || a.holders[k.row] != nil {
			continue
		}
		if k.row.Kind == policy.KindMask {
			if _, ground := g.call.mask(&k); ground == maskMet {
				continue
			}
		}
		a.rows, a.holders[k.row] = append(a.rows, k.row), k.table
	}
}

// Facts describe an asset. They decide nothing.
type Facts struct {
	// Classification and Masking are nil when no row gives them.
	Classification *policy.Classification
	Masking        *policy.Masking
	PII            bool
}

// factsOf takes each fact from the policy with the highest raw priority.
func factsOf(all []*Row, column string, counts func(*Row) bool) Facts {
	first := func(kind policy.Kind) (best *Policy) {
		for _, row := range all {
			if row.Kind != kind || !counts(row) || column != "" && !row.Concerns(column) {
				continue
			}
			if p := row.Policy; best == nil || cmp.Or(best.Priority()-p.Priority(), strings.Compare(p.Name(), best.Name())) < 0 {
				best = p
			}
		}
		return best
	}
	var facts Facts
	if p := first(policy.KindClassification); p != nil {
		facts.Classification = p.Spec.Classification
		facts.PII = strings.EqualFold(policy.Family(facts.Classification.Category), "pii")
	}
	if p := first(policy.KindMask); p != nil {
		facts.Masking = p.Masking()
	}
	return facts
}

func (c *call) inForce(row *Row) bool { return row.Policy.InForce(c.instant()) }

// An Inspection lists the compiled rows of an asset, and what is known about it.
type Inspection struct {
	Status
	Asset    resolve.Ref
	Scenario string
	// Description and Type come from the catalog.
	Description, Type string
	Facts             Facts
	// Citations are in rank order and not evaluated. The first gives the effective decision.
	Citations       []Citation
	Conflict        []Citation
	BusinessContext *policy.BusinessContext
}

// Inspect returns the rows in force on an asset, narrowed by ctx.Scenario or ctx.Use if either is given.
func (p *Publication) Inspect(asset resolve.Ref, ctx Context) (*Inspection, error) {
	c, err := p.newCall(ctx)
	if err != nil {
		return nil, err
	}
	if c.Use != "" {
		c.inferScenario()
	}
	a, err := p.findAsset(asset)
	if err != nil {
		return nil, err
	}
	in := &Inspection{Asset: a.ref, Scenario: c.scenario, Facts: factsOf(a.rows, a.ref.Column, c.inForce)}
	if a.ref.Column == "" {
		in.Description = a.table.Table.Description
	} else if column := a.table.Table.Column(a.ref.Column); column != nil {
		in.Description, in.Type = column.Description, column.Type
	}
	var refused bool
	if in.Status, refused = c.refusal(); refused {
		return in, nil
	}
	for _, cite := range compiled(a.rows...) {
		if !c.inForce(cite.Row) {
			continue
		}
		if cite.Kind == policy.KindContext && in.BusinessContext == nil {
			in.BusinessContext = cite.Policy.Metadata.BusinessContext
		}
		if c.scenario == "" || c.asked(cite.Instruction) {
			in.Citations = append(in.Citations, cite)
		}
	}
	if len(in.Citations) == 0 {
		in.Status = c.nothingPublished(a)
	} else {
		in.Status, in.Conflict = statusOf(in.Citations, &in.Citations[0]), conflictOf(in.Citations)
	}
	return in, nil
}

// A Filter narrows Assets. Its zero value takes all.
type Filter struct {
	Database, Schema, Domain, Sensitivity, ComplianceTag string
	PII                                                  *bool
	// After skips the assets up to and including this one.
	After resolve.Ref
}

// An Asset is a table or column that has rows.
type Asset struct {
	Ref       resolve.Ref
	Rows      int
	Scenarios []string
}

// Assets yields the assets that have rows, in force or not, in byte order of their names.
func (p *Publication) Assets(filter Filter) iter.Seq[Asset] {
	return func(yield func(Asset) bool) {
		after := filter.After
		after.Column = ""
		start, _ := slices.BinarySearchFunc(p.sorted(), after, func(t *resolve.Table, ref resolve.Ref) int { return rows.CompareRefs(t.Ref(""), ref) })
		for _, table := range p.sorted()[start:] {
			if !allows(filter.Database, cmp.Or(table.Database, unknownPart)) || !allows(filter.Schema, cmp.Or(table.Schema, unknownPart)) {
				continue
			}
			for _, a := range filter.assets(p.index.Of(table)) {
				if rows.CompareRefs(a.Ref, filter.After) > 0 && !yield(a) {
					return
				}
			}
		}
	}
}

func allows(wanted, have string) bool { return wanted == "" || strings.EqualFold(wanted, have) }

func (f *Filter) assets(table *rows.Table) []Asset {
	all := table.All()
	if f.Domain != "" && !slices.ContainsFunc(all, func(row *Row) bool {
		return row.Kind == policy.KindContext && allows(f.Domain, row.Policy.Metadata.BusinessContext.Domain)
	}) {
		return nil
	}
	var found []Asset
	add := func(column string, own, bearing []*Row) {
		if len(own) == 0 || !f.takes(bearing, column) {
			return
		}
		a := Asset{Ref: table.Table.Ref(column), Rows: len(own)}
		for _, row := range own {
			a.Scenarios = append(a.Scenarios, row.Scenario)
		}
		a.Scenarios = distinct(a.Scenarios)
		found = append(found, a)
	}
	add("", table.Own, all)
	for _, name := range slices.Sorted(slices.Values(table.Names())) {
		add(name, table.Column(name), slices.Concat(table.Column(name), table.Own))
	}
	return found
}

func (f *Filter) takes(bearing []*Row, column string) bool {
	facts, sensitivity := factsOf(bearing, column, func(*Row) bool { return true }), ""
	if facts.Classification != nil {
		sensitivity = facts.Classification.Sensitivity
	}
	if !allows(f.Sensitivity, sensitivity) || f.PII != nil && *f.PII != facts.PII {
		return false
	}
	return f.ComplianceTag == "" || slices.ContainsFunc(bearing, func(row *Row) bool {
		return (row.Kind == policy.KindTag || row.Kind == policy.KindRegulation) && allows(f.ComplianceTag, row.Value)
	})
}
