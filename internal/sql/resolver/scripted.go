package resolver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A scripted table is known only from the scripts that create or fill it. Those may be out of date, or
// meant for another schema, so it never takes a name from a table of the catalog, and never makes one ambiguous.

// Clone returns a catalog of the same tables and routines, to which others can be added. It loads no table.
func (c *Catalog) Clone() *Catalog {
	if c == nil {
		return NewCatalog()
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	clone := &Catalog{tables: slices.Clone(c.tables), byName: cloneLists(c.byName), bySchema: cloneLists(c.bySchema)}
	if c.scripted != nil {
		clone.scripted = c.scripted.Clone()
	}
	clone.routines.byName = c.routinesByName()
	return clone
}

func cloneLists[K comparable](lists map[K][]*Table) map[K][]*Table {
	clone := maps.Clone(lists)
	for key, list := range clone {
		clone[key] = slices.Clone(list)
	}
	return clone
}

// scriptedTables returns the scripted tables, as a catalog that may be nil.
func (c *Catalog) scriptedTables() *Catalog {
	if c == nil {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.scripted
}

// Scripted returns the scripted table that a completed name surely means, or nil. A name
// without a schema is in the assumed one, and a database that either leaves out matches any.
func (c *Catalog) Scripted(ref Ref, assumed string) *Table {
	scripted := c.scriptedTables()
	if t := scripted.Table(ref); t != nil {
		return t
	}
	var sure *Table
	for _, t := range scripted.named(Fold(ref.Table)) {
		if !partMatches(t.Database, ref.Database) || !strings.EqualFold(cmp.Or(t.Schema, assumed), cmp.Or(ref.Schema, assumed)) {
			continue
		}
		if sure != nil {
			return nil
		}
		sure = t
	}
	return sure
}

// ScriptedLike returns the scripted tables that a name may mean. It may be a wildcard, or have parts that are not known.
func (c *Catalog) ScriptedLike(ref Ref) []*Table {
	scripted := c.scriptedTables()
	pattern := strings.ReplaceAll(ref.Table, "*", AnyName)
	tables := scripted.named(Fold(ref.Table))
	if HasAnyName(pattern) && strings.Trim(pattern, "_") != AnyName && strings.Trim(pattern, "_") != shownAnyName {
		tables = scripted.stubs()
	}
	var found []*Table
	for _, t := range tables {
		if MayBe(pattern, t.Name) && partMatches(t.Database, ref.Database) && partMatches(t.Schema, ref.Schema) {
			found = append(found, t.loaded())
		}
	}
	return found
}

// uncatalogued returns the table for a name that means none of the catalog's own: the scripted table that
// it surely means, or else a stand-in, which takes the values of all those that it may mean.
func (r *resolver) uncatalogued(name syntax.Name) *Table {
	ref := r.path.complete(written(name))
	if r.catalog.scriptedTables() == nil {
		return r.tableAt(ref)
	}
	if t := r.catalog.Scripted(ref, r.path.assumed); t != nil {
		return t
	}
	standIn := r.tableAt(ref)
	isRemote := r.frame != nil && r.frame.remote // the scripts are not that server's
	if !standIn.Unlisted || standIn.System || isRemote {
		return standIn
	}
	like := r.catalog.ScriptedLike(written(name))
	if len(like) > len(standIn.Rest) {
		standIn.Filled = true
		standIn.Rest = nil
		for _, t := range like {
			standIn.Rest = append(standIn.Rest, Origin{Ref: t.Ref(AnyColumn), ByName: true})
		}
	}
	return standIn
}

// isUnread reports whether nothing can read the table that the CREATE at hand makes, since it ends the text.
func (r *resolver) isUnread() bool {
	if r.creating == nil || r.frame != nil || r.connection != nil {
		return false
	}
	last := r.lastUnit
	return last.Stmt() == r.creating && len(last.Exposures()) == 0 && len(r.texts) == 0
}

// addEarlierValues gives a table that the file creates, unless it exists already, what other scripts put in it.
func (r *resolver) addEarlierValues(t *Table, name syntax.Name) {
	earlier := r.catalog.Scripted(r.path.complete(written(name)), r.path.assumed)
	if earlier == nil || !earlier.HasOrigins() {
		return
	}
	t.Filled = !t.Derived
	t.Rest = slices.Concat(t.Rest, earlier.Rest)
	t.Scans = earlier.Scans
	for i := range t.Columns {
		if c := earlier.Column(t.Columns[i].Name); c != nil {
			t.Columns[i].Origins = slices.Concat(t.Columns[i].Origins, c.Origins)
		}
	}
}
