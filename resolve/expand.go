package resolve

import (
	"slices"
	"strings"
	"sync"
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
	// Breadth first, with a link to the step below, so that long chains cost no stack.
	w, _ := walks.Get().(*walk)
	defer w.release()
	w.steps, w.below = append(w.steps, read), append(w.below, -1)
	for i := 0; i < len(w.steps); i++ {
		for _, up := range origins(w.steps[i], c.tableAt) {
			if f := (upstreamKey{up.Ref(), up.Transform, up.Use}); !w.seen[f] {
				w.seen[f] = true
				w.steps, w.below = append(w.steps, up), append(w.below, i)
			}
		}
	}
	all := make([]Upstream, len(w.steps)-1)
	for i := range all {
		var rest []Ref
		below := w.below[i+1]
		if below > 0 {
			rest = all[below-1].Via
		}
		if all[i].Read = w.steps[i+1]; i > 0 && w.below[i] == below {
			all[i].Via = all[i-1].Via
		} else {
			all[i].Via = slices.Concat([]Ref{w.steps[below].Ref()}, rest)
		}
	}
	return all
}

type upstreamKey struct {
	Ref
	Transform
	use Use
}

// A walk is the room that Expand works in, which it needs for every column of a model.
type walk struct {
	steps []Read
	below []int
	seen  map[upstreamKey]bool
}

var walks = sync.Pool{New: func() any { return &walk{seen: map[upstreamKey]bool{}} }}

func (w *walk) release() {
	const roomy = 1 << 12 // clearing a map takes as long as it has ever been large
	if len(w.steps) < roomy {
		clear(w.steps)
		clear(w.seen)
		w.steps, w.below = w.steps[:0], w.below[:0]
		walks.Put(w)
	}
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
		// A staging model that lower-cases a column does not make every later count of it a test of its value.
		if read.Use == UseJoin && changed || read.Use == UseCount && (changed || o.Derived && !read.Table.Model) {
			up.Use, up.Peers = UseFilter, nil
		}
	}
	return up
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
