package evaluator

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/attribute"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A proverKey is a demand, and how it came to the table that is read.
type proverKey struct {
	demand
	// onValues is set when it holds only for the values that were copied, and not for all of the table's rows.
	onValues bool
}

// A prover follows one demand down through views and models, whose own SQL may meet it.
type prover struct {
	pub *Publication
	proverKey
	dialect parser.Dialect
	// holder is known to be governed, if only by a column that it does not list.
	holder *resolver.Table
	// carrying and proved remember, by table, what carries found and what holds found with no condition given.
	carrying, proved map[*resolver.Table]bool
	// steps counts the views that a query's condition has been taken through.
	steps int
}

// maxProofSteps bounds the ways down a graph of models, which can double with each layer.
const maxProofSteps = 10_000

func (c *call) proverOf(d demand, dialect parser.Dialect) *prover {
	return c.proverFor(proverKey{d, d.in.Kind == policy.KindConsent}, dialect)
}

func (c *call) proverFor(key proverKey, dialect parser.Dialect) *prover {
	if c.provers[key] == nil {
		if c.provers == nil {
			c.provers = map[proverKey]*prover{}
		}
		c.provers[key] = &prover{pub: c.pub, proverKey: key, dialect: dialect, carrying: map[*resolver.Table]bool{}, proved: map[*resolver.Table]bool{}}
	}
	c.provers[key].steps = 0
	return c.provers[key]
}

// holds reports whether the rows of a table that where is true of all meet the demand.
func (p *prover) holds(table *resolver.Table, where *resolver.Condition) bool {
	if p.governs(table) && p.pub.filterOn(table, p.demand, p.dialect).metBy(where) {
		return true
	}
	// A table that scripts fill may have other rows, which only a rule on the values that they copy can leave aside.
	if !table.Derived && (!table.Filled || !p.onValues || p.governs(table)) {
		return false
	}
	proved, known := p.proved[table]
	if !known {
		p.proved[table] = false // a cycle proves nothing
		proved = p.holdsInside(table, &resolver.Condition{})
		p.proved[table] = proved
	}
	if proved || where.IsZero() || p.steps > maxProofSteps {
		return proved
	}
	p.steps++
	return p.holdsInside(table, where)
}

// holdsInside looks for the proof in what a derived relation reads. One that the
// policy itself selects must take all of its rows from tables that meet the demand.
func (p *prover) holdsInside(table *resolver.Table, where *resolver.Condition) bool {
	found := false
	for _, scan := range scansOf(table) {
		inner := p.tableAt(scan.Table)
		if !p.carries(inner) {
			if p.in.Kind == policy.KindRowFilter && p.governs(table) {
				return false
			}
			continue
		}
		known := table.Within(&scan, where)
		if !p.holds(inner, &known) {
			return false
		}
		found = true
	}
	return found
}

// governs reports whether the demand's instruction is on a table itself, or on its columns.
func (p *prover) governs(table *resolver.Table) bool {
	if p.holder != nil && table.Key() == p.holder.Key() {
		return true
	}
	t := p.pub.index.Of(table)
	return slices.Contains(t.Instructions, p.in) || slices.ContainsFunc(t.All(), func(row *Row) bool { return row.Instruction == p.in })
}

// carries reports whether a table is governed by the demand, or reads one that is.
func (p *prover) carries(table *resolver.Table) bool {
	carries, known := p.carrying[table]
	if !known {
		p.carrying[table] = false
		carries = p.governs(table) || slices.ContainsFunc(scansOf(table), func(s resolver.Scan) bool { return p.carries(p.tableAt(s.Table)) })
		p.carrying[table] = carries
	}
	return carries
}

func (p *prover) tableAt(ref resolver.Ref) *resolver.Table {
	if table := p.pub.Catalog().Table(ref); table != nil {
		return table
	}
	return &resolver.Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Unlisted: true}
}

// scansOf returns what a table reads of others. Of one that only its origins name, it may take any row.
func scansOf(table *resolver.Table) []resolver.Scan {
	if !table.HasOrigins() {
		return nil
	}
	var scans []resolver.Scan
	seen := map[resolver.Ref]bool{table.Ref(""): true} // an incremental model's own rows are those of its earlier runs
	add := func(scan resolver.Scan) {
		if !seen[scan.Table] {
			seen[scan.Table] = true
			scans = append(scans, scan)
		}
	}
	for _, scan := range table.Scans {
		add(scan)
	}
	addOrigins := func(origins []resolver.Origin) {
		for _, o := range origins {
			add(resolver.Scan{Table: resolver.Ref{Database: o.Database, Schema: o.Schema, Table: o.Table}})
		}
	}
	addOrigins(table.Rest)
	for i := range table.Columns {
		addOrigins(table.Columns[i].Origins)
	}
	return scans
}

// maxViewWarnings bounds the warnings about one filter, which a thousand models may lack.
const maxViewWarnings = 20

// FilterWarnings lists the row filters and consent rules that no query can prove, and the views
// and models that show a filtered table's rows without the filter. It reads the whole catalog.
func (p *Publication) FilterWarnings(now time.Time) (all []*source.Error) {
	told := map[demand]bool{}
	p = p.withAttributes(attribute.Any)
	for row := range p.Rows() {
		if until := row.Policy.Spec.Validity.EffectiveUntil; !until.IsZero() && !now.Before(until) {
			continue
		}
		for _, d := range everyDemand(row.Instruction) {
			c := call{Context: Context{Now: now}, pub: p}
			if _, seen := told[d]; !seen && row.Kind == policy.KindRowFilter {
				told[d] = false
				all = append(all, c.unfilteredViews(d)...)
			}
			if message := c.whyUnprovable(row, d); message != "" && !told[d] {
				told[d] = true
				all = append(all, &source.Error{Position: row.Position(), Message: message})
			}
		}
	}
	return all
}

func everyDemand(in *policy.Instruction) (all []demand) {
	if in.Kind != policy.KindConsent {
		return (&call{}).demands(in)
	}
	for i := range in.Policy.Spec.ConsentRequirements.Rules {
		all = append(all, demand{in, i})
	}
	return all
}

func (c *call) whyUnprovable(row *Row, d demand) string {
	table := c.pub.Catalog().Table(row.Scope)
	if table == nil || !row.Policy.Native() && row.Kind == policy.KindRowFilter {
		return ""
	}
	err := c.pub.filterOn(table, d, parser.Postgres).err
	if err == nil || c.proverOf(d, parser.Postgres).holds(table, &resolver.Condition{}) {
		return ""
	}
	message := fmt.Sprintf("no query on %s can prove %s: %v", table.Ref(""), d.predicates(table)[0], err)
	if row.Kind == policy.KindRowFilter {
		message += "; correct it or, if the warehouse applies it, add appliedBy: warehouse"
	}
	return message
}

func (c *call) unfilteredViews(d demand) (all []*source.Error) {
	rule := &d.in.Policy.Spec.RowFilter.Rules[d.rule]
	at, more := d.in.Position(), 0
	for _, view := range c.pub.sorted() {
		p := c.proverOf(d, parser.Postgres)
		if !view.Derived || p.governs(view) || !p.carries(view) || p.holds(view, &resolver.Condition{}) {
			continue
		}
		roles := slices.DeleteFunc(slices.Clone(rule.Roles), func(role string) bool { return c.limits(view, role) })
		if len(roles) == 0 {
			continue
		}
		if len(all) == maxViewWarnings {
			more++
			continue
		}
		all = append(all, source.Errorf(at, "%s shows %s the rows of %s without the filter %s; %s",
			viewName(view), prose.List(roles, "and"), p.shownTable(view).Ref(""), strings.TrimSpace(rule.Expression), viewHelp(view)))
	}
	if more > 0 {
		all = append(all, source.Errorf(at, "%d more views or models lack the filter %s", more, strings.TrimSpace(rule.Expression)))
	}
	return all
}

// limits reports whether a table's own rules keep a role out, or give it a row filter.
func (c *call) limits(table *resolver.Table, role string) bool {
	reader, t := *c, c.pub.index.Of(table)
	reader.Role = role
	return slices.ContainsFunc(t.Own, func(row *Row) bool {
		if !enforced(row.Policy) || !row.Policy.InForce(c.Now) {
			return false
		}
		if row.Kind == policy.KindRowFilter {
			return filterFor(row, role) != nil
		}
		guardsReading := row.Kind == policy.KindAllowedRole || row.Kind == policy.KindDeniedRole
		return guardsReading && reader.evaluate(&candidate{row: row, table: t}).Decision == Deny
	})
}

// shownTable returns a governed table that a view reads, perhaps by way of others.
func (p *prover) shownTable(view *resolver.Table) *resolver.Table {
	seen := map[*resolver.Table]bool{}
	for queue := []*resolver.Table{view}; len(queue) > 0; queue = queue[1:] {
		if p.governs(queue[0]) {
			return queue[0]
		}
		for _, scan := range scansOf(queue[0]) {
			if inner := p.tableAt(scan.Table); !seen[inner] && p.carries(inner) {
				seen[inner] = true
				queue = append(queue, inner)
			}
		}
	}
	return view
}

func viewName(view *resolver.Table) string {
	if view.Model {
		return "model " + view.Ref("").String()
	}
	return "view " + view.Ref("").String()
}

func viewHelp(view *resolver.Table) string {
	const others = "select it in this policy too, or keep those roles out of it"
	if len(view.Scans) == 0 {
		return "if its SQL has the filter, add its DDL to the catalog; else " + others
	}
	return "put the filter in its SQL, " + others
}
