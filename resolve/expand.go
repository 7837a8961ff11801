package resolve

import (
	"slices"
	"strings"
)

// An Upstream is a read that another read implies through derived relations.
type Upstream struct {
	Read
	// Via lists the derived columns on the way, from the origin down to the one queried.
	Via []Ref
}

// Expand follows a read of a derived relation to every column upstream of it, those of
// other derived relations included. Each has the use and transform of the whole way,
// and the place of the read. A read of a plain table has none.
func (c *Catalog) Expand(read Read) []Upstream {
	if !read.Table.Derived {
		return nil
	}
	type fact struct {
		Ref
		Transform
		use Use
	}
	// Breadth first, with a link to the step below, so that long chains cost no stack.
	steps, below := []Read{read}, []int{-1}
	seen := map[fact]bool{}
	for i := 0; i < len(steps); i++ {
		for _, up := range origins(steps[i], c.tableAt) {
			if f := (fact{up.Ref(), up.Transform, up.Use}); !seen[f] {
				seen[f] = true
				steps, below = append(steps, up), append(below, i)
			}
		}
	}
	all := make([]Upstream, 0, len(steps)-1)
	for i := 1; i < len(steps); i++ {
		up := Upstream{Read: steps[i]}
		for j := below[i]; j >= 0; j = below[j] {
			up.Via = append(up.Via, steps[j].Ref())
		}
		all = append(all, up)
	}
	return all
}

// tableAt returns the catalog's table, or a stand-in.
func (c *Catalog) tableAt(ref Ref) *Table {
	if t := c.Table(ref); t != nil {
		return t
	}
	return &Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Unlisted: true}
}

// origins takes a read one relation upstream.
func origins(read Read, tableAt func(Ref) *Table) []Read {
	var reads []Read
	add := func(o Origin, byName bool) {
		up := through(o, read)
		up.Table, up.ByName = tableAt(o.Ref), byName && read.ByName
		if byName {
			up.Column, up.Except = read.Column, slices.Concat(o.Except, read.Except)
		}
		reads = append(reads, withListed(up)...)
	}
	column := read.Table.Column(read.Column)
	if column != nil {
		for _, o := range column.Origins {
			add(o, false)
		}
	}
	if column == nil || column.Declared {
		for _, o := range read.Table.Rest {
			if !o.ByName || !containsFold(o.Except, read.Column) {
				add(o, o.ByName)
			}
		}
	}
	return reads
}

// withListed gives a read the catalog's spelling. A star also takes
// the columns that were listed only after its view was defined.
func withListed(read Read) []Read {
	if read.Column != AnyColumn {
		if column := read.Table.Column(read.Column); column != nil {
			read.Column = column.Name
		}
		read.Except, read.ByName = nil, false
		return []Read{read}
	}
	reads := []Read{read}
	if keys := read.Table.indexed().keys; len(read.Except) >= len(keys) && slices.Equal(read.Except[len(read.Except)-len(keys):], keys) {
		return reads
	}
	for i := range read.Table.Columns {
		if name := read.Table.Columns[i].Name; !containsFold(read.Except, name) {
			listed := read
			listed.Column, listed.Except, listed.ByName = name, nil, false
			reads = append(reads, listed)
		}
	}
	return reads
}

// through returns the read of an origin that a read of its derived column implies.
func through(o Origin, read Read) Read {
	up := read
	up.Column, up.Except, up.Transform = o.Column, o.Except, o.Transform
	switch {
	case read.Use == UseUnused:
	case o.Use != UseOutput:
		up.Use, up.Peers = o.Use, nil
	default:
		up.Transform = o.Then(read.Transform)
		changed := o.Function != "" || o.Concatenated
		if read.Use == UseJoin && changed || read.Use == UseCount && o.Derived {
			up.Use, up.Peers = UseFilter, nil
		}
	}
	return up
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
