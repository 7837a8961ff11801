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
		for _, up := range c.origins(steps[i]) {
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

// origins takes a read one relation upstream.
func (c *Catalog) origins(read Read) []Read {
	origins, listed := read.Table.Rest, false
	if column := read.Table.Column(read.Column); column != nil && len(column.Origins) > 0 {
		origins, listed = column.Origins, true
	} else if column != nil && !column.Declared {
		return nil
	}
	var reads []Read
	for _, o := range origins {
		up := through(o, read)
		if up.Table = c.Table(o.Ref); up.Table == nil {
			up.Table = &Table{Database: o.Database, Schema: o.Schema, Name: o.Table, Unlisted: true}
		}
		if o.ByName && !listed {
			if containsFold(o.Except, read.Column) {
				continue
			}
			up.Column, up.Except = read.Column, slices.Concat(o.Except, read.Except)
			if column := up.Table.Column(read.Column); column != nil {
				up.Column = column.Name
			}
		}
		reads = append(reads, up)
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
