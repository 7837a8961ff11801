package resolver

import (
	"slices"
	"strings"
	"sync"
)

// A Catalog lists the known tables. It is safe for concurrent use, Add included,
// so that dbt models can be added as they are worked out. A nil Catalog is empty.
type Catalog struct {
	mu     sync.RWMutex
	tables []*Table
	byName map[string][]*Table
	// bySchema files again the tables that have many namesakes, as with a schema for each tenant.
	bySchema map[schemaKey][]*Table
	// places has each table's place in tables, from when one is first replaced.
	places map[*Table]int
	// scripted holds the tables that only scripts make known. Names are resolved to them last.
	scripted *Catalog
	routines routineIndex
}

// A schemaKey is a schema and a table, in lower case.
type schemaKey struct{ schema, table string }

// fewNamesakes is how many tables of one name are quicker to search than to file.
const fewNamesakes = 8

// file adds a table of a new name, whose own part is key in lower case.
func (c *Catalog) file(key string, t *Table) {
	namesakes := append(c.byName[key], t) //nolint:gocritic // stored on the next line
	if c.places != nil {
		c.places[t] = len(c.tables)
	}
	c.tables = append(c.tables, t)
	c.byName[key] = namesakes
	if len(namesakes) <= fewNamesakes {
		return
	}
	if c.bySchema == nil {
		c.bySchema = map[schemaKey][]*Table{}
	}
	if len(namesakes) > fewNamesakes+1 {
		namesakes = namesakes[len(namesakes)-1:]
	}
	for _, t := range namesakes {
		at := schemaKey{Fold(t.Schema), key}
		if !slices.Contains(c.bySchema[at], t) {
			c.bySchema[at] = append(c.bySchema[at], t)
		}
	}
}

// exactly returns the table of a name, perhaps not loaded yet, or nil. The caller holds the lock.
func (c *Catalog) exactly(key, database, schema string) *Table {
	namesakes := c.byName[key]
	if len(namesakes) > fewNamesakes {
		namesakes = c.bySchema[schemaKey{Fold(schema), key}]
	}
	for _, t := range namesakes {
		if strings.EqualFold(t.Database, database) && strings.EqualFold(t.Schema, schema) {
			return t
		}
	}
	return nil
}

// NewCatalog returns a catalog of the given tables.
func NewCatalog(tables ...*Table) *Catalog {
	c := &Catalog{byName: make(map[string][]*Table, len(tables))}
	for _, t := range tables {
		c.Add(t)
	}
	return c
}

// LazyCatalog returns a catalog of tables with distinct names, each of which is read only when it is
// first looked up: load is then called, once, to fill in all but the name of the i-th table.
func LazyCatalog(names []Ref, load func(i int, t *Table)) *Catalog {
	c := &Catalog{tables: make([]*Table, 0, len(names)), byName: make(map[string][]*Table, len(names))}
	tables := make([]Table, len(names))
	pending := make([]pendingTable, len(names))
	for i, name := range names {
		t, key := &tables[i], Fold(name.Table)
		pending[i].index, pending[i].load = i, load
		t.Database = name.Database
		t.Schema = name.Schema
		t.Name = name.Table
		t.pending = &pending[i]
		c.file(key, t)
	}
	return c
}

type pendingTable struct {
	once  sync.Once
	index int
	load  func(int, *Table)
}

// load fills in a table of a lazy catalog.
func (t *Table) load() {
	if p := t.pending; p != nil {
		p.once.Do(func() { p.load(p.index, t) })
	}
}

// loaded readies a table that has been looked up.
func (t *Table) loaded() *Table {
	t.load()
	t.noteUse(true)
	return t
}

func loadAll(tables []*Table) []*Table {
	for _, t := range tables {
		t.loaded()
	}
	return tables
}

// Add puts t in the catalog, in place of any table of the same name.
func (c *Catalog) Add(t *Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !t.Scripted {
		c.put(t)
		return
	}
	if c.scripted == nil {
		c.scripted = NewCatalog()
	}
	c.scripted.mu.Lock()
	defer c.scripted.mu.Unlock()
	c.scripted.put(t)
}

// put is Add for a caller that holds the lock.
func (c *Catalog) put(t *Table) {
	key := Fold(t.Name)
	old := c.exactly(key, t.Database, t.Schema)
	if old == nil {
		c.file(key, t)
		return
	}
	c.byName[key] = slices.Clone(c.byName[key]) // a reader may still hold the old list
	if c.places == nil {
		c.places = make(map[*Table]int, len(c.tables))
		for i, table := range c.tables {
			c.places[table] = i
		}
	}
	place := c.places[old]
	delete(c.places, old)
	c.tables[place] = t
	c.places[t] = place
	for _, list := range [][]*Table{c.byName[key], c.bySchema[schemaKey{Fold(old.Schema), key}]} {
		if i := slices.Index(list, old); i >= 0 {
			list[i] = t
		}
	}
}

func (c *Catalog) remove(t *Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := Fold(t.Name)
	isIt := func(o *Table) bool { return o == t }
	c.tables = slices.DeleteFunc(c.tables, isIt)
	c.places = nil
	c.byName[key] = slices.DeleteFunc(slices.Clone(c.byName[key]), isIt)
	if at := (schemaKey{Fold(t.Schema), key}); c.bySchema[at] != nil {
		c.bySchema[at] = slices.DeleteFunc(c.bySchema[at], isIt)
	}
}

// Tables returns the tables in the order in which they were added, the scripted ones last.
func (c *Catalog) Tables() []*Table {
	tables := append(c.stubs(), c.scriptedTables().stubs()...)
	for _, t := range tables {
		t.load()
		t.noteUse(false)
	}
	return tables
}

// Names returns the names of the tables that are not scripted. Unlike Tables, it loads none of a lazy catalog.
func (c *Catalog) Names() []Ref {
	tables := c.stubs()
	names := make([]Ref, len(tables))
	for i, t := range tables {
		names[i] = t.Ref("")
	}
	return names
}

// stubs returns the tables without loading them: only their names may be read.
func (c *Catalog) stubs() []*Table {
	if c == nil {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Clone(c.tables)
}

// Find returns the tables that ref may name, in any letter case.
// A database or schema that is empty, in ref or in the catalog, matches any.
func (c *Catalog) Find(ref Ref) []*Table {
	var found []*Table
	key := Fold(ref.Table)
	for _, t := range slices.Concat(c.namedStubs(key), c.scriptedTables().namedStubs(key)) {
		if partMatches(t.Database, ref.Database) && partMatches(t.Schema, ref.Schema) {
			found = append(found, t.loaded())
		}
	}
	return found
}

// Table returns the table with exactly ref's database, schema and name, in any letter case, or nil.
func (c *Catalog) Table(ref Ref) *Table {
	if c == nil {
		return nil
	}
	c.mu.RLock()
	t := c.exactly(Fold(ref.Table), ref.Database, ref.Schema)
	scripted := c.scripted
	c.mu.RUnlock()
	if t == nil {
		return scripted.Table(ref)
	}
	return t.loaded()
}

// named returns the tables whose own name is key in lower case.
func (c *Catalog) named(key string) []*Table { return loadAll(c.namedStubs(key)) }

func (c *Catalog) namedStubs(key string) []*Table {
	if c == nil {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.byName[key]
}

func partMatches(a, b string) bool {
	return a == "" || b == "" || strings.EqualFold(a, b) || eitherMayBe(a, b)
}
