package compile

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// defined configures a node of another tool than dbt.
func (c *Compiler) defined(written *reader.Node) *Node {
	d := written.Definition
	n := &Node{Node: written, enabled: !d.Disabled, Tags: d.Tags, materialized: &d.Materialized}
	n.Relation = Relation{Database: cmp.Or(d.Database, c.database()), Schema: cmp.Or(d.Schema, c.schema()), Identifier: d.Identifier}
	n.Config = jinja.NewDict("materialized", d.Materialized, "grants", jinja.NewDict("select", jinja.Strings(d.Grantees)))
	jinja.Freeze(n.Config)
	code := func(t reader.Template) *Code { return &Code{foreign: t, at: n.At, inFile: true} }
	if n.Kind != reader.Source && n.Kind != reader.Seed && n.Kind != reader.Operation {
		n.Code = code(d.Query)
	}
	if d.Before != nil {
		n.Hooks = append(n.Hooks, Hook{Code: code(d.Before), Stage: Before})
	}
	if d.After != nil {
		n.Hooks = append(n.Hooks, Hook{Code: code(d.After), Stage: After})
	}
	return n
}

// renderForeign is Render for another tool's template. Each of its branches rests on one supposition at most.
func (c *Compiler) renderForeign(code *Code, given Suppositions, warehouse Warehouse, visit func(*Variant) bool) (met Suppositions) {
	columns := func(database, schema, table string) ([]reader.Column, bool) {
		return warehouse.Columns(Relation{Database: cmp.Or(database, c.database()), Schema: cmp.Or(schema, c.schema()), Identifier: table})
	}
	for i, r := range code.foreign.Render(columns) {
		if r.Supposed != given.String() {
			if len(given) == 0 {
				met = met.with(r.Supposed)
			}
			continue
		}
		v := &Variant{Output: &jinja.Output{Text: r.SQL, Map: r.Map, Mentioned: r.Omitted}, When: r.When, Unlikely: i > 0, Supposed: given, code: code}
		v.Nodes = c.withIDs(r.Needs)
		v.Files = r.Files
		if r.Supposed != "" {
			v.When = joinConditions(r.Supposed, r.When)
		}
		if r.Fault != nil {
			v.Fault = new(*r.Fault) // the graph rewords faults
		}
		if !visit(v) || r.Fault != nil {
			break
		}
	}
	return met
}

func joinConditions(first, second string) string {
	if second == "" {
		return first
	}
	return first + " and " + second
}

// inOtherDatabases returns a defined node's relation without its database, which a release often replaces.
func (n *Node) inOtherDatabases() []Relation {
	other := n.Relation
	other.Database = TargetDatabase
	return slices.DeleteFunc([]Relation{other}, func(rel Relation) bool { return rel == n.Relation })
}
