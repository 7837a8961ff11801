package resolve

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
	c := &Catalog{tables: make([]*Table, len(names)), byName: make(map[string][]*Table, len(names))}
	tables, pending := make([]Table, len(names)), make([]pendingTable, len(names))
	for i, name := range names {
		t, key := &tables[i], strings.ToLower(name.Table)
		pending[i].index, pending[i].load = i, load
		t.Database, t.Schema, t.Name, t.pending = name.Database, name.Schema, name.Table, &pending[i]
		c.tables[i], c.byName[key] = t, append(c.byName[key], t)
	}
	return c
}

type pendingTable struct {
	once  sync.Once
	index int
	load  func(int, *Table)
}

// loaded fills in a table of a lazy catalog.
func (t *Table) loaded() *Table {
	if p := t.pending; p != nil {
		p.once.Do(func() { p.load(p.index, t) })
	}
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
	key := strings.ToLower(t.Name)
	namesakes := c.byName[key]
	i := slices.IndexFunc(namesakes, func(old *Table) bool {
		return strings.EqualFold(old.Database, t.Database) && strings.EqualFold(old.Schema, t.Schema)
	})
	if i < 0 {
		c.tables = append(c.tables, t)
		c.byName[key] = append(namesakes, t)
		return
	}
	c.tables[slices.Index(c.tables, namesakes[i])] = t
	namesakes = slices.Clone(namesakes) // a reader may still hold the old list
	namesakes[i] = t
	c.byName[key] = namesakes
}

func (c *Catalog) remove(t *Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key, isIt := strings.ToLower(t.Name), func(o *Table) bool { return o == t }
	c.tables, c.byName[key] = slices.DeleteFunc(c.tables, isIt), slices.DeleteFunc(slices.Clone(c.byName[key]), isIt)
}

// Tables returns the tables in the order in which they were added.
func (c *Catalog) Tables() []*Table { return loadAll(c.stubs()) }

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
	for _, t := range c.namedStubs(strings.ToLower(ref.Table)) {
		if partMatches(t.Database, ref.Database) && partMatches(t.Schema, ref.Schema) {
			found = append(found, t.loaded())
		}
	}
	return found
}

// Table returns the table with exactly ref's database, schema and name, in any letter case, or nil.
func (c *Catalog) Table(ref Ref) *Table {
	for _, t := range c.namedStubs(strings.ToLower(ref.Table)) {
		if strings.EqualFold(t.Database, ref.Database) && strings.EqualFold(t.Schema, ref.Schema) {
			return t.loaded()
		}
	}
	return nil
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

func partMatches(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
