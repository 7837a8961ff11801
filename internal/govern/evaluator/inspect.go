package evaluator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An asset is a table or a column, and the rows that bear on it.
type asset struct {
	ref   resolver.Ref
	table *binding.Table
	rows  []*Row
	// now says which declassifications hold.
	now time.Time
	// holders gives the table of each row that comes from upstream.
	holders map[*Row]*binding.Table
	// values keeps what valuesIn found.
	values []resolver.Read
}

// unknownPart is how answers spell a database or schema that the catalog does not give.
const unknownPart = "default"

func (p *Publication) findTable(ref resolver.Ref) (*resolver.Table, error) {
	if table := p.Catalog().Table(ref); table != nil {
		return table, nil
	}
	fits := func(have, asked string) bool {
		return asked == "" || strings.EqualFold(cmp.Or(have, unknownPart), asked)
	}
	found := p.Catalog().Find(ref)
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(t *resolver.Table) bool { return !fits(t.Database, ref.Database) || !fits(t.Schema, ref.Schema) })
	}
	ref.Column = ""
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("table %s is %w%s", ref, ErrAssetNotFound, binding.TableHint(p.Catalog(), ref.Table))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("table %s is %w under that short name: it could be %s or %s", ref, ErrAssetNotFound, found[0].Ref(""), found[1].Ref(""))
}

// findAsset gathers a table's rows with those of all its columns, or a column's with those of its table.
func (p *Publication) findAsset(ref resolver.Ref, now time.Time) (*asset, error) {
	table, err := p.findTable(ref)
	if err != nil {
		return nil, err
	}
	if column := table.Column(ref.Column); column != nil {
		ref.Column = column.Name
	} else if ref.Column != "" && !table.Open() {
		return nil, fmt.Errorf("column %s is %w%s", table.Ref(ref.Column), ErrAssetNotFound, binding.ColumnHint(table, ref.Column))
	}
	return p.assetOf(table, ref.Column, now), nil
}

func (p *Publication) assetOf(table *resolver.Table, column string, now time.Time) *asset {
	a := &asset{ref: table.Ref(column), table: p.index.Of(table), now: now}
	if column == "" {
		a.rows = a.table.All()
		for i := range table.Columns {
			p.inherit(a, table.Columns[i].Name)
		}
		p.inherit(a, resolver.AnyColumn)
		return a
	}
	a.rows = slices.Concat(a.table.Column(column), a.table.Own)
	p.inherit(a, column)
	return a
}

// inherit adds the rows that follow values into a column of a derived relation.
func (p *Publication) inherit(a *asset, column string) {
	if !a.table.Table.HasOrigins() {
		return
	}
	if a.holders == nil {
		a.holders = map[*Row]*binding.Table{}
	}
	// The column is judged as a query for it would be, so a mask that its definition meets stays behind.
	read := resolver.Read{Table: a.table.Table, Column: column}
	g := gatherer{Result: &Result{call: call{Context: Context{Now: a.now}, pub: p}}, index: p.index}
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
		if k.row.Kind == policy.KindRowFilter && g.call.hasFilter(a.table.Table, &k) {
			continue
		}
		a.rows = append(a.rows, k.row)
		a.holders[k.row] = k.table
	}
}

func (c *call) inForce(row *Row) bool {
	return row.Policy.InForce(c.instant()) && !row.Declassified.HoldsAt(c.Now)
}

// An Inspection lists the compiled rows of an asset, and what is known about it.
type Inspection struct {
	Status
	Asset    resolver.Ref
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
func (p *Publication) Inspect(asset resolver.Ref, ctx Context) (*Inspection, error) {
	c, err := p.newCall(ctx)
	if err != nil {
		return nil, err
	}
	if c.Use != "" {
		c.inferScenario()
	}
	a, err := p.findAsset(asset, c.Now)
	if err != nil {
		return nil, err
	}
	in := &Inspection{Asset: a.ref, Scenario: c.scenario, Facts: p.factsOf(a, c.inForce)}
	if a.ref.Column == "" {
		in.Description = a.table.Table.Description
	} else if column := a.table.Table.Column(a.ref.Column); column != nil {
		in.Description = column.Description
		in.Type = column.Type
	}
	var refused bool
	in.Status, refused = c.refusal()
	if refused {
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
		in.Status = statusOf(in.Citations, &in.Citations[0])
		in.Conflict = conflictOf(in.Citations)
	}
	return in, nil
}
