package binding

import (
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// namesakes remembers which of the catalog's names each unlisted name may stand for.
type namesakes struct {
	sync.Mutex
	// listed holds the catalog's distinct table names, once one is needed.
	listed []string
	// slips maps an unlisted name to the one that it misspells, or to "".
	slips map[string]string
}

// withNamesakes holds a table that the catalog lacks to the rules of those that it may well be:
// the governed ones of its name in other schemas, as prod.customers may be public.customers.
// A name in the same schema that is one slip away lends the rules of its columns, and not those of the whole table.
func (x *Index) withNamesakes(t *Table) *Table {
	if !t.Table.Uncatalogued() || t.Table.System {
		return t
	}
	found := x.Listed(resolver.Ref{Table: t.Table.Name})
	misspelt := len(found) == 0
	if misspelt {
		meant := t.Table.Ref("")
		meant.Table = x.slipFor(t.Table.Name)
		found = x.Listed(meant)
	}
	var namesakes, parents []*Table
	for _, table := range found {
		// What a view inherits is not asked here: the walk that finds out may come by this very table.
		namesake := x.Of(table)
		if namesake.restrictsItself() {
			parents = append(parents, namesake)
			parents = append(parents, namesake.parents...)
		} else if !table.HasOrigins() {
			continue
		}
		namesakes = append(namesakes, namesake)
	}
	if len(namesakes) == 0 {
		return t
	}
	held := t.withParents(parents)
	held.namesakes = namesakes
	held.Instructions = t.Instructions
	if misspelt {
		held.Own = t.Own
	}
	return held
}

// Restricts reports whether a table has rules that do more than describe it.
func (t *Table) Restricts() bool {
	return t.restrictsItself() || slices.ContainsFunc(t.Inherited(), func(in *policy.Instruction) bool { return !in.Kind.Describes() })
}

func (t *Table) restrictsItself() bool {
	return slices.ContainsFunc(t.All(), func(row *Row) bool { return !row.Kind.Describes() })
}

// Namesakes lists the governed tables of the catalog that an uncatalogued one may be, and whose rules it has.
func (t *Table) Namesakes() []*resolver.Table {
	var tables []*resolver.Table
	for _, namesake := range t.namesakes {
		if namesake.Restricts() {
			tables = append(tables, namesake.Table)
		}
	}
	return tables
}

// Listed returns the tables that a name may mean, but for those that only scripts make known. Nobody has said what those are.
func (x *Index) Listed(name resolver.Ref) []*resolver.Table {
	return slices.DeleteFunc(x.Catalog.Find(name), func(t *resolver.Table) bool { return t.Scripted })
}

// slipFor returns the catalog's name that an unlisted one misspells, or "".
func (x *Index) slipFor(name string) string {
	n := &x.namesakes
	n.Lock()
	defer n.Unlock()
	if n.slips == nil {
		n.slips = map[string]string{}
		n.listed = TableNames(x.Catalog)
	}
	meant, known := n.slips[name]
	if !known {
		meant = prose.Slip(name, n.listed)
	}
	if !known && len(n.slips) < 16*maxRemembered {
		n.slips[strings.Clone(name)] = meant
	}
	return meant
}

// TableNames returns the distinct names of a catalog's tables, in order.
func TableNames(catalog *resolver.Catalog) []string {
	var names []string
	for _, ref := range catalog.Names() {
		names = append(names, ref.Table)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
