package session

import (
	"reflect"
	"slices"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// sameRules reports whether two loads of a project differ in nothing but their tables.
func sameRules(a, b *project.Project) bool {
	rules := func(p *project.Project) []any {
		return []any{
			p.Config, p.Dialect, p.DialectAssumed, p.Database, p.Schema, p.DefaultPolicy,
			p.PolicyFiles, p.CatalogFiles, p.Collections, p.CustomTypes,
		}
	}
	if a.Publication == nil || b.Publication == nil || !reflect.DeepEqual(rules(a), rules(b)) {
		return false
	}
	return slices.EqualFunc(a.Publication.Catalog().Routines(), b.Publication.Catalog().Routines(), sameExported)
}

// reachedTables returns the folded names of the tables that differ between two catalogs, and of all that lie downstream.
// It returns false if a table has come or gone, which can change what any name resolves to.
func reachedTables(before, now *resolver.Catalog) (map[string]bool, bool) {
	tables := now.Tables()
	if len(tables) != len(before.Tables()) {
		return nil, false
	}
	var queue []string
	readers := map[string][]string{}
	for _, table := range tables {
		old := before.Table(table.Ref(""))
		if old == nil {
			return nil, false
		}
		name := resolver.Fold(table.Name)
		if !sameExported(old, table) {
			queue = append(queue, name)
		}
		for upstream := range upstreamNames(table) {
			readers[upstream] = append(readers[upstream], name)
		}
		for _, parent := range table.Parents { // a parent's rows include those of its partitions
			readers[name] = append(readers[name], resolver.Fold(parent.Table))
		}
	}
	reached := map[string]bool{}
	for len(queue) > 0 {
		name := queue[0]
		queue = queue[1:]
		if !reached[name] {
			reached[name] = true
			queue = append(queue, readers[name]...)
		}
	}
	return reached, true
}

// sameExported compares the exported fields of two tables or routines. The others are worked out on first use.
func sameExported[T any](a, b *T) bool {
	x := reflect.ValueOf(a).Elem()
	y := reflect.ValueOf(b).Elem()
	for i := range x.NumField() {
		if x.Type().Field(i).IsExported() && !reflect.DeepEqual(x.Field(i).Interface(), y.Field(i).Interface()) {
			return false
		}
	}
	return true
}

func upstreamNames(table *resolver.Table) map[string]bool {
	names := map[string]bool{}
	add := func(origins []resolver.Origin) {
		for i := range origins {
			names[resolver.Fold(origins[i].Table)] = true
		}
	}
	add(table.Rest)
	for i := range table.Columns {
		add(table.Columns[i].Origins)
	}
	for _, scan := range table.Scans {
		names[resolver.Fold(scan.Table.Table)] = true
	}
	for _, parent := range table.Parents {
		names[resolver.Fold(parent.Table)] = true
	}
	return names
}
