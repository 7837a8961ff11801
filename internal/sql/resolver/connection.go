package resolver

import (
	"maps"
	"slices"
	"strings"
)

// A Connection holds what the statements of one client leave behind for its later ones: the search path,
// temporary tables, variables and cursors. A nil one is new. Tables that outlast a client belong in a catalog.
type Connection struct {
	// path counts only while the defaults are those under which it was set.
	path, defaults *searchPath
	scratches      map[string][]*scratchTable
	generation     int
	variables      map[string]*scratchTable
	prepared       map[string]bool
}

// Clone returns a copy for Options.Connection, which statements change.
func (c *Connection) Clone() *Connection {
	if c == nil {
		return &Connection{}
	}
	clone := *c
	clone.prepared = maps.Clone(c.prepared)
	clone.variables = maps.Clone(c.variables)
	for name, variable := range clone.variables {
		clone.variables[name] = variable.clone()
	}
	clone.scratches = maps.Clone(c.scratches)
	for name, tables := range clone.scratches {
		clone.scratches[name] = make([]*scratchTable, len(tables))
		for i, table := range tables {
			clone.scratches[name][i] = table.clone()
		}
	}
	return &clone
}

func (s *scratchTable) clone() *scratchTable {
	clone := *s
	clone.columns = slices.Clip(s.columns)
	if s.table.scratch {
		clone.table = s.table.Copy()
		clone.table.scratch = true
	}
	return &clone
}

// IsNew reports whether no statement has left anything.
func (c *Connection) IsNew() bool { return c.HasOnlyPath() && c.Path() == "" }

// HasOnlyPath reports whether Path says all that there is to say about the connection.
func (c *Connection) HasOnlyPath() bool {
	return c == nil || len(c.scratches)+len(c.variables)+len(c.prepared) == 0
}

// Path returns a key for the search path that statements have set. It is empty if they have set none.
func (c *Connection) Path() string {
	if c == nil || c.path == nil {
		return ""
	}
	return c.path.key() + "\x01" + c.defaults.key()
}

func (p *searchPath) key() string { return p.database + "\x00" + strings.Join(p.schemas, "\x00") }

// WithPathOf returns the connection with the search path of another, as the end of a transaction may restore it.
func (c *Connection) WithPathOf(other *Connection) *Connection {
	if c.Path() == other.Path() {
		return c
	}
	var changed Connection
	if c != nil {
		changed = *c
	}
	changed.path = nil
	if other != nil {
		changed.path = other.path
		changed.defaults = other.defaults
	}
	return &changed
}

// resume starts from what a connection holds.
func (r *resolver) resume(c *Connection) {
	r.connection = c
	if c.path != nil && c.defaults.key() == r.defaults.key() {
		r.path = *c.path
	}
	r.scratches = c.scratches
	r.generation = c.generation
	r.prepared = c.prepared
	if len(c.variables) > 0 {
		r.variables = &variables{byName: c.variables}
	}
}

// suspend puts in the connection what it keeps of the statements.
func (r *resolver) suspend() {
	*r.connection = Connection{generation: r.generation, prepared: r.prepared, scratches: r.scratches}
	if r.path.key() != r.defaults.key() {
		r.connection.path = new(r.path)
		r.connection.defaults = new(r.defaults)
	}
	if r.variables != nil {
		r.connection.variables = r.variables.byName
	}
	for name, tables := range r.scratches {
		r.scratches[name] = slices.DeleteFunc(tables, func(s *scratchTable) bool { return !s.temporary })
		if len(r.scratches[name]) == 0 {
			delete(r.scratches, name)
		}
	}
}
