package draft

import (
	"slices"

	"github.com/govlint/govlint/internal/base/lists"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Reached is a table or column that a policy has rules for.
type Reached struct {
	Asset resolver.Ref
	// Families name the kinds of rule, such as "masking".
	Families []string
	// From lists the governed columns that a downstream column takes its value from. It is empty for one that the policy selects.
	From []resolver.Ref
	// Parent is set on a partition, which has the rules of that table or column.
	Parent resolver.Ref
}

// Reach lists what the named policy selects and its partitions, and then the columns of views and models that its rules follow a value into.
func Reach(p *project.Project, name string) []Reached {
	// follows holds the rules that travel with a value: a column's, and a table's rules on use.
	selected := map[resolver.Ref][]string{}
	follows := map[resolver.Ref][]string{}
	for row := range p.Publication.Rows() {
		if row.Policy.Name() != name {
			continue
		}
		selected[row.Scope] = lists.AppendNew(selected[row.Scope], row.Family())
		if row.Scope.Column != "" || row.Kind.OnUse() {
			follows[row.Scope] = lists.AppendNew(follows[row.Scope], row.Family())
		}
	}
	var all []Reached
	for asset, families := range selected {
		all = append(all, Reached{Asset: asset, Families: families})
	}
	for _, partition := range partitions(p.Publication.Catalog(), selected) {
		all = append(all, partition)
		if families := follows[partition.Parent]; families != nil {
			follows[partition.Asset] = families
		}
	}
	down := withAccessRules(downstream(p.Publication.Catalog(), follows), p, name)
	for _, list := range [][]Reached{all, down} {
		slices.SortFunc(list, func(a, b Reached) int { return binding.CompareRefs(a.Asset, b.Asset) })
	}
	return append(all, down...)
}

// partitions lists what has a policy's rules only because the policy selects its parent.
func partitions(catalog *resolver.Catalog, selected map[resolver.Ref][]string) (all []Reached) {
	for _, table := range catalog.Tables() {
		ancestors := catalog.Ancestors(table)
		if ancestors == nil {
			continue
		}
		for _, asset := range append(columnsOf(table), table.Ref("")) {
			reached := Reached{Asset: asset}
			for _, parent := range slices.Backward(ancestors) {
				if families := selected[parent.Ref(asset.Column)]; families != nil {
					reached.Parent = parent.Ref(asset.Column)
					reached.Families = lists.AppendNew(reached.Families, families...)
				}
			}
			if reached.Families != nil && selected[asset] == nil {
				all = append(all, reached)
			}
		}
	}
	return all
}

func downstream(catalog *resolver.Catalog, follows map[resolver.Ref][]string) (all []Reached) {
	if len(follows) == 0 {
		return nil
	}
	selected := map[resolver.Ref]bool{}
	for asset := range follows {
		selected[asset.TableKey()] = true
	}
	isSelected := func(table *resolver.Table, _ string) bool { return selected[table.Key()] }
	graph := lineage.New(catalog).Only(isSelected, func(*resolver.Table, string) bool { return false })
	for _, table := range catalog.Tables() {
		if !table.HasOrigins() {
			continue
		}
		for _, column := range columnsOf(table) {
			reached := Reached{Asset: column}
			for _, up := range graph.Upstream(resolver.Read{Table: table, Column: column.Column}) {
				for _, origin := range governing(up, follows) {
					reached.From = lists.AppendNew(reached.From, origin)
					reached.Families = lists.AppendNew(reached.Families, follows[origin]...)
				}
			}
			if reached.From != nil {
				all = append(all, reached)
			}
		}
	}
	return all
}

// withAccessRules adds to the downstream columns those that the named policy's access rules follow rows into.
func withAccessRules(down []Reached, p *project.Project, name string) []Reached {
	places := map[resolver.Ref]int{}
	for i := range down {
		places[down[i].Asset] = i
	}
	for _, table := range p.Publication.Catalog().Tables() {
		if !table.HasOrigins() {
			continue
		}
		for _, column := range columnsOf(table) {
			for _, row := range p.Publication.FollowedAccess(table, column.Column) {
				if row.Policy.Name() != name {
					continue
				}
				if _, listed := places[column]; !listed {
					places[column] = len(down)
					down = append(down, Reached{Asset: column})
				}
				reached := &down[places[column]]
				reached.From = lists.AppendNew(reached.From, row.Scope)
				reached.Families = lists.AppendNew(reached.Families, row.Family())
			}
		}
	}
	return down
}

// governing lists the assets whose rules apply to an upstream read.
func governing(up lineage.Upstream, follows map[resolver.Ref][]string) []resolver.Ref {
	candidates := []resolver.Ref{up.Table.Ref(""), up.Ref()}
	if up.Column == resolver.AnyColumn {
		for asset := range follows {
			if asset == up.Table.Ref(asset.Column) && up.Table.Column(asset.Column) == nil && !resolver.ContainsName(up.Except, asset.Column) {
				candidates = append(candidates, asset)
			}
		}
		slices.SortFunc(candidates, binding.CompareRefs)
	} else if up.Table.Column(up.Column) == nil {
		candidates = append(candidates, up.Table.Ref(resolver.AnyColumn))
	}
	return slices.DeleteFunc(candidates, func(asset resolver.Ref) bool { return follows[asset] == nil })
}

func columnsOf(table *resolver.Table) (columns []resolver.Ref) {
	for i := range table.Columns {
		columns = append(columns, table.Ref(table.Columns[i].Name))
	}
	if table.Open() {
		columns = append(columns, table.Ref(resolver.AnyColumn))
	}
	return columns
}
