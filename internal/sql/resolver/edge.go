package resolver

import (
	"slices"
	"strings"
)

// An Edge is a read that another implies, one relation upstream, and the origin that says so.
type Edge struct {
	Read
	Origin *Origin
}

// TableOrUnlisted returns the catalog's table of that name, or else a new one that is marked Unlisted.
func (c *Catalog) TableOrUnlisted(ref Ref) *Table {
	if t := c.Table(ref); t != nil {
		return t
	}
	return &Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Unlisted: true}
}

// originReads takes a read one relation upstream.
func originReads(read Read, tableAt func(Ref) *Table) []Read {
	edges := AppendEdges(nil, read, read.Table.Rest, tableAt)
	reads := make([]Read, len(edges))
	for i := range edges {
		reads[i] = edges[i].Read
	}
	return reads
}

// AppendEdges takes a read one relation upstream. Of the table's Rest it looks only at the part that it is given.
func AppendEdges(edges []Edge, read Read, rest []Origin, tableAt func(Ref) *Table) []Edge {
	add := func(o *Origin, byName bool) {
		up, reached := through(*o, read)
		if !reached {
			return
		}
		up.Table = tableAt(o.Ref)
		up.ByName = byName && read.ByName
		if byName {
			up.Column = read.Column
			up.Except = slices.Concat(o.Except, read.Except)
		}
		edges = appendWithListed(edges, Edge{Read: up, Origin: o})
	}
	column := read.Table.Column(read.Column)
	if column != nil {
		for i := range column.Origins {
			add(&column.Origins[i], false)
		}
	}
	if column == nil || column.Declared {
		for i := range rest {
			if o := &rest[i]; !o.ByName || !ContainsName(o.Except, read.Column) {
				add(o, o.ByName)
			}
		}
	}
	return edges
}

// A Link is what an Edge has in common for all reads of a whole column: where it leads, and by which origin.
type Link struct {
	Origin *Origin
	Table  *Table
	Column string
	// byName is set where each column keeps its name.
	byName bool
}

// LinkOf returns the link of an edge that AppendEdges gave for a read which takes no field and excepts nothing.
func LinkOf(read *Read, edge *Edge) Link {
	link := Link{Origin: edge.Origin, Table: edge.Table, Column: edge.Column, byName: edge.Origin.ByName}
	if !link.byName {
		return link
	}
	if column := read.Table.Column(read.Column); column != nil {
		for i := range column.Origins {
			link.byName = link.byName && &column.Origins[i] != edge.Origin
		}
	}
	return link
}

// Follow returns the edge that AppendEdges would give for another read of that column, which must take no field. It looks up no name.
func (l *Link) Follow(read *Read) (edge Edge, ok bool) {
	if l.byName && l.Column != AnyColumn && read.Column == AnyColumn && ContainsName(read.Except, l.Column) {
		return Edge{}, false
	}
	edge.Read, ok = through(*l.Origin, *read)
	edge.Origin = l.Origin
	edge.Table = l.Table
	edge.Column = l.Column
	edge.ByName = l.byName && read.ByName && l.Column == AnyColumn
	if l.Column != AnyColumn {
		edge.Except = nil
	} else if l.byName {
		edge.Except = slices.Concat(l.Origin.Except, read.Except)
	}
	return edge, ok
}

// appendWithListed gives an edge the catalog's spelling. A star also takes
// the columns that were listed only after its view was defined.
func appendWithListed(edges []Edge, edge Edge) []Edge {
	if edge.Column != AnyColumn {
		if column := edge.Table.Column(edge.Column); column != nil {
			edge.Column = column.Name
		}
		edge.Except = nil
		edge.ByName = false
		return append(edges, edge)
	}
	edges = append(edges, edge)
	if keys := edge.Table.indexed().keys; len(edge.Except) >= len(keys) && slices.Equal(edge.Except[len(edge.Except)-len(keys):], keys) {
		return edges
	}
	for i := range edge.Table.Columns {
		if name := edge.Table.Columns[i].Name; !ContainsName(edge.Except, name) {
			listed := edge
			listed.Column = name
			listed.Except = nil
			listed.ByName = false
			edges = append(edges, listed)
		}
	}
	return edges
}

// through returns the read of an origin that a read of its derived column implies. There is none if the origin is in another field.
func through(o Origin, read Read) (up Read, reached bool) {
	next := read.Transform
	if o.Spread {
		o.Transform, next = spreadTo(o.Transform, read)
	}
	if !o.Reaches(next) {
		return Read{}, false
	}
	up = read
	up.Column = o.Column
	up.Except = o.Except
	up.Transform = o.Transform
	up.Supposed = o.Supposed || read.Supposed
	switch {
	case read.Use == UseUnused:
	case o.Use != UseOutput:
		up.Use = o.Use
		up.Into = next.Into
		up.Spread = next.Spread
		up.Summarized = o.Summarized || next.Summarized
		up.Peers = nil
	default:
		var exact bool
		up.Transform, exact = o.then(next)
		changed := o.Function != "" || o.Concatenated
		if read.Use == UseCount {
			changed = o.Function != "" && !o.Repacked || o.Concatenated || !exact
		}
		// A staging model that lower-cases a column does not make every later count of it a test of its value.
		if read.Use == UseJoin && changed || read.Use == UseCount && (changed || o.Derived && !read.Table.Model) {
			up.Use = UseFilter
			up.Peers = nil
		}
	}
	if !read.placed {
		tested := up.Transform
		up.Transform = up.Unplaced()
		up.Compared = tested.Compared
		up.Spelled = tested.Spelled
	}
	return up, true
}

// spreadTo turns a read of one of the columns that s.* gives into a read of that field of s.
func spreadTo(origin Transform, read Read) (Transform, Transform) {
	next := read.Transform
	if read.Column == AnyColumn && read.ByName && next.isCopy() && next.keepsFields() {
		next.Spread = true
		return origin, next
	}
	step, isKey := keyStep(read.Column)
	if !isKey {
		next.Field = AnyMember
		next.setKeepsFields(false)
		return origin, next
	}
	field, whole := step.join(next.Field)
	next.Field = field
	next.setKeepsFields(whole && next.keepsFields())
	return origin, next
}

// ContainsName reports whether a list has a name, in any letter case.
func ContainsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
