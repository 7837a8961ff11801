package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Columns answers adapter.get_columns_in_relation from the graph.
func (a *analysis) Columns(rel compile.Relation) ([]reader.Column, bool) {
	n, possible := a.lookup(refOf(rel))
	if a.building && a.node.Owns(rel) {
		n = a.node
	}
	if n == nil {
		n = a.table(refOf(rel))
	}
	a.node.consulted = append(a.node.consulted, n)
	n = a.asRead(n)
	if !n.done.Load() && !a.ready(n, unmanaged) { // asking for names reads no data, so n is no parent yet
		return nil, false
	}
	return a.list(n, a.mayBe(n, refOf(rel), possible))
}

// Selected answers get_columns_in_query.
func (a *analysis) Selected(query *compile.Variant) ([]reader.Column, bool) {
	if !a.admit(query) {
		return nil, false
	}
	q := a.resolve(query, query.Text)
	if q == nil || len(q.statements) != 1 || !a.checkProblems(q) {
		return nil, false
	}
	result := &Node{}
	for _, out := range q.statements[0].Outputs {
		if name := patternOf(out.Name); name != "" {
			result.add(name).exactName = a.spellsExactly(q, name)
		}
	}
	return a.list(result, nil)
}

// list returns the columns of a node, and of those that it may also be, as a template sees them.
func (a *analysis) list(n *Node, also []*Node) ([]reader.Column, bool) {
	var columns []reader.Column
	listed := map[string]bool{resolver.AnyColumn: true}
	for _, from := range append([]*Node{n}, also...) {
		for _, c := range from.Columns {
			if key := resolver.Fold(c.Name); !listed[key] && (!c.Supposed || a.seesSupposed()) {
				listed[key] = true
				columns = append(columns, reader.Column{
					Name: strings.ReplaceAll(c.Name, "*", jinja.UnknownText), Type: c.Type, ExactName: c.exactName, ExactType: c.exactType,
				})
			}
		}
	}
	if len(a.needs) > 0 {
		return nil, false
	}
	if rest := n.Rest(); (rest == nil || rest.Supposed && !a.seesSupposed()) && len(columns) > 0 {
		return columns, true
	}
	// A query's result is made anew by each render.
	if !slices.ContainsFunc(a.opened, func(o *Node) bool {
		return o == n || o.Node == nil && n.Node == nil && slices.Equal(o.columnNames(), n.columnNames())
	}) {
		a.opened = append(a.opened, n)
	}
	if a.aligned != nil {
		columns = nil
		listed = map[string]bool{}
	}
	for _, name := range slices.Concat(a.aligned, a.extras) {
		if key := strings.ToLower(name); !listed[key] && !slices.Contains(a.absent, name) {
			column := reader.Column{Name: strings.ReplaceAll(name, "*", jinja.UnknownText)}
			if c := n.Column(name); c != nil {
				column.Type = c.Type
			}
			listed[key] = true
			columns = append(columns, column)
		}
	}
	return append(columns, reader.Column{Name: jinja.Others}), true
}

// Knows answers adapter.get_relation.
func (a *analysis) Knows(rel compile.Relation) bool {
	known, asked := a.relations.Load(rel)
	if !asked { // a thousand sources may share a table's name
		sure, possible := a.lookup(refOf(rel))
		known, _ = a.relations.LoadOrStore(rel, sure != nil || len(possible) > 0)
	}
	return known == true
}

// Samples answers for the values in a query's result.
func (a *analysis) Samples() []string { return a.samples }
