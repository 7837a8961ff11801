package evaluator

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/attribute"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// ForCaller returns the publication with each {caller.NAME} standing for one of a credential's attributes.
func (p *Publication) ForCaller(attributes map[string]string) *Publication {
	if len(attributes) == 0 {
		return p
	}
	return p.withAttributes(func(name string) string { return attributes[name] })
}

// ForSharedLogin returns the publication for SQL that runs under one login for all callers. The warehouse
// cannot tell them apart then, so appliedBy: warehouse meets no mask and no row filter.
func (p *Publication) ForSharedLogin() *Publication {
	shared := *p
	shared.sharedLogin = true
	return &shared
}

func (c *call) leftToWarehouse(filter *policy.RowFilter, rule *policy.FilterRule) bool {
	return filter.InWarehouse(rule) && (c.pub == nil || !c.pub.sharedLogin)
}

func (p *Publication) withAttributes(lookup attribute.Lookup) *Publication {
	bound := *p
	bound.attributes = lookup
	bound.filters = new(sync.Map) // one caller's filters must never serve another
	return &bound
}

func (p *Publication) readPredicate(table *resolver.Table, dialect parser.Dialect, predicate string) (resolver.Condition, error) {
	bound, err := attribute.Bind(dialect, predicate, p.attributes)
	if err != nil {
		return resolver.Condition{}, err
	}
	return p.Catalog().Filter(table, dialect, bound)
}

// A RowLimit is a predicate that each row of a table must meet before the caller may read it:
// a row filter, a consent rule or an access window.
type RowLimit struct {
	Row *Row
	// SQL has the caller's attributes in it. It is empty if the table cannot be limited so, and Fault then says why.
	SQL, Fault string
}

// Limits reports whether keeping to RowLimits is all that a row asks.
func (c *Citation) Limits() bool {
	return (c.ground == proved || c.ground == unproved) && c.Conflict == nil
}

// RowLimits lists the limits on one of the result's tables, whether or not the SQL keeps to them.
func (r *Result) RowLimits(t *TableResult, dialect parser.Dialect) []RowLimit {
	c := call{Context: r.call.Context, pub: r.call.pub} // its provers are its own, so the result stays as it is
	var all []RowLimit
	seen := map[*policy.Instruction]bool{}
	for i := range t.Citations {
		cite := &t.Citations[i]
		if !cite.Limits() || seen[cite.Instruction] {
			continue
		}
		seen[cite.Instruction] = true
		if cite.Kind == policy.KindWindow {
			all = append(all, RowLimit{Row: cite.Row, SQL: windowPredicate(cite.Policy.Spec.AccessWindows, cite.rule)})
			continue
		}
		for _, d := range c.demands(cite.Instruction) {
			whole := mention{access: &resolver.Access{Table: t.Table}, dialect: dialect}
			if !c.keepsTo(whole, d, cite.table) { // a view's own SQL may meet it
				all = append(all, c.rowLimit(cite.Row, d, t.Table, dialect))
			}
		}
	}
	return all
}

func (c *call) rowLimit(row *Row, d demand, table *resolver.Table, dialect parser.Dialect) RowLimit {
	forms := d.predicates(table)
	predicate := forms[0]
	if column := basisOf(d, table); column != nil && len(forms) > 2 && isText(column.Type) {
		predicate = forms[2] // text cannot be compared with TRUE
	}
	bound, err := attribute.Bind(dialect, predicate, c.pub.attributes)
	if err == nil {
		err = c.pub.filterOn(table, d, dialect).err
	}
	if err != nil {
		return RowLimit{Row: row, Fault: err.Error()}
	}
	return RowLimit{Row: row, SQL: strings.Trim(bound, "; \t\r\n")}
}

// basisOf returns the column that records consent, or nil.
func basisOf(d demand, table *resolver.Table) *resolver.Column {
	if d.in.Kind != policy.KindConsent {
		return nil
	}
	return table.Column(d.in.Policy.Spec.ConsentRequirements.Rules[d.rule].BasisColumn)
}

func isText(dataType string) bool {
	dataType = strings.ToLower(dataType)
	return strings.Contains(dataType, "char") || strings.Contains(dataType, "text") || strings.HasPrefix(dataType, "enum")
}

func windowPredicate(w *policy.Windows, rule int) string {
	return fmt.Sprintf("%[1]s >= CURRENT_TIMESTAMP - INTERVAL '%[2]d' DAY AND %[1]s <= CURRENT_TIMESTAMP", w.TimeColumn, w.Rules[rule].LookbackDays)
}

// A ViewFilter is a row filter of the caller's on a table that a view reads.
type ViewFilter struct {
	Policy *Policy
	Table  *resolver.Table
	// Bypassed is set if the view shows the table's rows without the filter, and has no rule of its own for the role.
	Bypassed bool
}

// ViewFilters lists the row filters behind a view or a model.
func (r *Result) ViewFilters(view *resolver.Table, dialect parser.Dialect) []ViewFilter {
	c := call{Context: r.call.Context, pub: r.call.pub}
	if !view.Derived || !c.pub.needsConditions {
		return nil
	}
	var all []ViewFilter
	for _, in := range c.filtersBehind(view) {
		for _, d := range c.demands(in) {
			p := c.proverOf(d, dialect)
			kept := p.governs(view) || p.holds(view, &resolver.Condition{}) || c.limits(view, c.Role)
			all = append(all, ViewFilter{Policy: in.Policy, Table: p.shownTable(view), Bypassed: !kept})
		}
	}
	return all
}

// filtersBehind lists the enforced row filters of the tables that a view reads, perhaps by way of others.
func (c *call) filtersBehind(view *resolver.Table) []*policy.Instruction {
	var found []*policy.Instruction
	seen := map[resolver.Ref]bool{}
	for queue := scansOf(view); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0].Table] {
			continue
		}
		seen[queue[0].Table] = true
		table := c.pub.Catalog().TableOrUnlisted(queue[0].Table)
		for _, row := range c.pub.index.Of(table).Own {
			applies := row.Kind == policy.KindRowFilter && enforced(row.Policy) && row.Policy.InForce(c.Now)
			if applies && !slices.Contains(found, row.Instruction) {
				found = append(found, row.Instruction)
			}
		}
		queue = append(queue, scansOf(table)...)
	}
	return found
}

// Waivable reports whether a steward's exception can lift the row: it asks only for a review, which no SQL can give.
func (c *Citation) Waivable() bool {
	return c.Decision == RequireReview && c.Conflict == nil && c.Kind != policy.KindConsent && c.Kind != policy.KindWindow
}

// NamesFunction reports whether a policy in force lists a function as read-only, or has queries call it.
func (p *Publication) NamesFunction(name string, ctx Context) bool { return p.namesFunction(name, ctx) }

// Purposes lists the purposes that a call may declare.
func (p *Publication) Purposes() []string { return slices.Clone(p.purposes) }
