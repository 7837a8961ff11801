package resolver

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
func (c *Catalog) Expand(read Read) []Upstream { return c.expand(read, nil) }

// expand leaves out what the sieve, if there is one, does not want.
func (c *Catalog) expand(read Read, sieve *sieve) []Upstream {
	if !read.Table.Derived {
		return nil
	}
	// Breadth first, with a link to the step below, so that long chains cost no stack.
	w, _ := walks.Get().(*walk)
	defer w.release()
	w.steps = append(w.steps, stride{Read: read, below: -1})
	found := 0
	for i := 0; i < len(w.steps); i++ {
		w.next = appendOriginsAmong(w.next[:0], w.steps[i].Read, sieve.restOf(&w.steps[i].Read, w.seen), c.TableOrUnlisted)
		for j := range w.next {
			up := &w.next[j]
			worth := sieve.worth(up.Table, up.Column)
			if worth == barren {
				continue
			}
			if key := (upstreamKey{up.Ref(), up.Transform, up.Use}); !w.seen[key] {
				w.seen[key], w.steps = true, append(w.steps, stride{Read: *up, below: i, wanted: worth == wanted})
				if worth == wanted {
					found++
				}
			}
		}
	}
	all := make([]Upstream, 0, found)
	for i := range w.steps {
		if s := &w.steps[i]; s.wanted {
			all = append(all, Upstream{s.Read, w.via(s.below)})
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
	steps []stride
	next  []Read
	seen  map[upstreamKey]bool
}

type stride struct {
	Read
	below  int
	wanted bool
	via    []Ref
}

var walks = sync.Pool{New: func() any { return &walk{seen: map[upstreamKey]bool{}} }}

// via returns the columns from a step down to the first. The step's origins share the list.
func (w *walk) via(from int) []Ref {
	s := &w.steps[from]
	if s.via == nil {
		length := 0
		for i := from; i >= 0; i = w.steps[i].below {
			length++
		}
		s.via = make([]Ref, 0, length)
		for i := from; i >= 0; i = w.steps[i].below {
			s.via = append(s.via, w.steps[i].Ref())
		}
	}
	return s.via
}

func (w *walk) release() {
	const roomy = 1 << 12 // clearing a map takes as long as it has ever been large
	if len(w.steps) < roomy {
		clear(w.steps)
		clear(w.seen)
		w.steps = w.steps[:0]
		walks.Put(w)
	}
}

// TableOrUnlisted returns the catalog's table of that name, or else a new one that is marked Unlisted.
func (c *Catalog) TableOrUnlisted(ref Ref) *Table {
	if t := c.Table(ref); t != nil {
		return t
	}
	return &Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Unlisted: true}
}

// appendOrigins takes a read one relation upstream.
func appendOrigins(reads []Read, read Read, tableAt func(Ref) *Table) []Read {
	return appendOriginsAmong(reads, read, read.Table.Rest, tableAt)
}

// appendOriginsAmong is appendOrigins with only a part of the table's Rest.
func appendOriginsAmong(reads []Read, read Read, rest []Origin, tableAt func(Ref) *Table) []Read {
	add := func(o Origin, byName bool) {
		up := through(o, read)
		up.Table = tableAt(o.Ref)
		up.ByName = byName && read.ByName
		if byName {
			up.Column = read.Column
			up.Except = slices.Concat(o.Except, read.Except)
		}
		reads = appendWithListed(reads, up)
	}
	column := read.Table.Column(read.Column)
	if column != nil {
		for _, o := range column.Origins {
			add(o, false)
		}
	}
	if column == nil || column.Declared {
		for _, o := range rest {
			if !o.ByName || !containsFold(o.Except, read.Column) {
				add(o, o.ByName)
			}
		}
	}
	return reads
}

// appendWithListed gives a read the catalog's spelling. A star also takes
// the columns that were listed only after its view was defined.
func appendWithListed(reads []Read, read Read) []Read {
	if read.Column != AnyColumn {
		if column := read.Table.Column(read.Column); column != nil {
			read.Column = column.Name
		}
		read.Except = nil
		read.ByName = false
		return append(reads, read)
	}
	reads = append(reads, read)
	if keys := read.Table.indexed().keys; len(read.Except) >= len(keys) && slices.Equal(read.Except[len(read.Except)-len(keys):], keys) {
		return reads
	}
	for i := range read.Table.Columns {
		if name := read.Table.Columns[i].Name; !containsFold(read.Except, name) {
			listed := read
			listed.Column = name
			listed.Except = nil
			listed.ByName = false
			reads = append(reads, listed)
		}
	}
	return reads
}

// through returns the read of an origin that a read of its derived column implies.
func through(o Origin, read Read) Read {
	up := read
	up.Column = o.Column
	up.Except = o.Except
	up.Transform = o.Transform
	up.Supposed = o.Supposed || read.Supposed
	switch {
	case read.Use == UseUnused:
	case o.Use != UseOutput:
		up.Use = o.Use
		up.Peers = nil
	default:
		up.Transform = o.Then(read.Transform)
		changed := o.Function != "" || o.Concatenated
		// A staging model that lower-cases a column does not make every later count of it a test of its value.
		if read.Use == UseJoin && changed || read.Use == UseCount && (changed || o.Derived && !read.Table.Model) {
			up.Use = UseFilter
			up.Peers = nil
		}
	}
	return up
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
