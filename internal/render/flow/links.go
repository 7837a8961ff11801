package flow

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A link is a catalog origin, turned to point downstream.
type link struct {
	origin *resolver.Origin
	table  *resolver.Table
	// column is empty for an origin of the table's unlisted columns.
	column string
}

// links holds the origins that carry a value, by the table and then the column that they take.
type links map[resolver.Ref]map[string][]link

func split(r resolver.Ref) (table resolver.Ref, column string) {
	table = r.Fold()
	column = table.Column
	table.Column = ""
	return table, column
}

func linksOf(catalog *resolver.Catalog) links {
	all := links{}
	add := func(t *resolver.Table, column string, origins []resolver.Origin) {
		for i := range origins {
			if origins[i].Use != resolver.UseOutput {
				continue
			}
			table, taken := split(origins[i].Ref)
			if all[table] == nil {
				all[table] = map[string][]link{}
			}
			all[table][taken] = append(all[table][taken], link{&origins[i], t, column})
		}
	}
	for _, t := range catalog.Tables() {
		for _, c := range t.Columns {
			add(t, c.Name, c.Origins)
		}
		add(t, "", t.Rest)
	}
	return all
}

// fromRest reports whether a column takes its value from the origins of its table's unlisted columns.
func fromRest(t *resolver.Table, column string) bool {
	c := t.Column(column)
	return c == nil || c.Declared
}

// each visits the columns that take the value of a table's column.
func (all links) each(t *resolver.Table, column string, visit func(*resolver.Table, string, resolver.Transform)) {
	table, name := split(t.Ref(column))
	names := []string{name, resolver.AnyColumn}
	if column == resolver.AnyColumn { // the value may be in any column that is not listed
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(all[table])), func(name string) bool { return !fromRest(t, name) })
	}
	for _, taken := range names {
		for _, l := range all[table][taken] {
			switch o := l.origin; {
			case taken == resolver.AnyColumn && binding.ContainsFold(o.Except, column):
			case l.column != "":
				visit(l.table, l.column, o.Transform)
			case o.ByName && column != resolver.AnyColumn:
				if fromRest(l.table, column) {
					visit(l.table, column, o.Transform)
				}
			default:
				visit(l.table, resolver.AnyColumn, o.Transform)
				for _, c := range l.table.Columns {
					if c.Declared && (!o.ByName || fromRest(t, c.Name)) {
						visit(l.table, c.Name, o.Transform)
					}
				}
			}
		}
	}
}
