package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A reader is an edge, seen from the column that it takes.
type reader struct {
	origin *resolver.Origin
	table  *resolver.Table
	// column is empty for an origin of the table's unlisted columns.
	column string
	// order is the edge's place in the catalog.
	order int
}

// readers files the edges by the folded names of the table and the column that they take.
type readers map[resolver.Ref]map[string][]reader

func indexReaders(catalog *resolver.Catalog) readers {
	all := readers{}
	count := 0
	add := func(t *resolver.Table, column string, o *resolver.Origin) {
		table, name := o.TableKey(), resolver.Fold(o.Column)
		if all[table] == nil {
			all[table] = map[string][]reader{}
		}
		all[table][name] = append(all[table][name], reader{origin: o, table: t, column: column, order: count})
		count++
	}
	for _, t := range catalog.Tables() {
		// A column whose name is a pattern repeats its origins in Rest, for queries that name it in full.
		repeated := map[edgeKey]bool{}
		for i := range t.Columns {
			c := &t.Columns[i]
			for j := range c.Origins {
				add(t, c.Name, &c.Origins[j])
				if isPattern(c.Name) {
					repeated[keyOf(&c.Origins[j])] = true
				}
			}
		}
		for i := range t.Rest {
			if !repeated[keyOf(&t.Rest[i])] {
				add(t, "", &t.Rest[i])
			}
		}
	}
	return all
}

// An edgeKey tells the origins of one column apart.
type edgeKey struct {
	resolver.Ref
	resolver.Transform
	use    resolver.Use
	byName bool
}

func keyOf(o *resolver.Origin) edgeKey {
	return edgeKey{Ref: o.Ref, Transform: o.Transform, use: o.Use, byName: o.ByName}
}

// isPattern reports whether only the data can tell all of a column's name. That holds of AnyColumn too.
func isPattern(name string) bool { return strings.Contains(name, resolver.AnyColumn) }

// isUnlisted reports whether a column takes its value from the origins of its table's unlisted columns.
func isUnlisted(t *resolver.Table, column string) bool {
	c := t.Column(column)
	return c == nil || c.Declared
}

// of returns the edges that may take a column.
func (all readers) of(t *resolver.Table, column string) []reader {
	byName := all[t.Key()]
	found := slices.Clone(byName[resolver.Fold(column)])
	if column != resolver.AnyColumn {
		found = append(found, byName[resolver.AnyColumn]...)
		found = slices.DeleteFunc(found, func(r reader) bool {
			return r.origin.Column == resolver.AnyColumn && resolver.ContainsName(r.origin.Except, column)
		})
	}
	if isPattern(column) { // the value may be in any column that is not listed
		for name, more := range byName {
			if name != resolver.AnyColumn && name != resolver.Fold(column) && isUnlisted(t, name) {
				found = append(found, more...)
			}
		}
	}
	slices.SortFunc(found, func(a, b reader) int { return cmp.Compare(a.order, b.order) })
	return found
}

// appendEdges appends the columns that take the value of a step's column, or that it steers.
func (all readers) appendEdges(edges []resolver.Edge, from *Step) []resolver.Edge {
	for _, r := range all.of(from.Table, from.Column) {
		o := r.origin
		if !from.Reaches(o.Transform) {
			continue
		}
		add := func(column string) {
			read := resolver.Read{Table: r.table, Column: column, Use: o.Use, Transform: from.Then(o.Transform)}
			if o.Spread { // the value may be anywhere in any of the columns
				read.Transform = read.Unplaced()
			}
			edges = append(edges, resolver.Edge{Read: read, Origin: o})
		}
		switch {
		case r.column != "":
			add(r.column)
		case o.ByName && from.Column != resolver.AnyColumn:
			if isUnlisted(r.table, from.Column) {
				add(from.Column)
			}
		default:
			add(resolver.AnyColumn)
			for _, c := range r.table.Columns {
				if c.Declared && (!o.ByName || isUnlisted(from.Table, c.Name)) {
					add(c.Name)
				}
			}
		}
	}
	return edges
}

// TablesDownstream returns some tables, and every other that takes a value from one of them or is steered by one.
func (g *Graph) TablesDownstream(tables []*resolver.Table) []*resolver.Table {
	var all []*resolver.Table
	seen := map[resolver.Ref]bool{}
	add := func(t *resolver.Table) {
		if key := t.Key(); !seen[key] {
			seen[key] = true
			all = append(all, t)
		}
	}
	for _, t := range tables {
		add(t)
	}
	for i := 0; i < len(all); i++ { //nolint:intrange // the list grows on the way
		for _, edges := range g.readers()[all[i].Key()] {
			for _, edge := range edges {
				add(edge.table)
			}
		}
	}
	return all
}
