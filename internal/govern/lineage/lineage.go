// Package lineage follows values from column to column, through views, models and the tables that scripts fill.
//
// The edges are the origins of a catalog's columns, so each is stored once. Nothing is worked out in
// advance: every question is a walk, and a Filter remembers what its walks need not visit. The package is pure.
package lineage

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Graph is the lineage of a catalog, which must not change. It is cheap to make, and safe for concurrent use.
type Graph struct {
	catalog *resolver.Catalog
	// unlisted has one *resolver.Table for each folded name that an origin gives and the catalog lacks.
	unlisted sync.Map
	readers  func() readers
}

// New returns the graph of a catalog.
func New(catalog *resolver.Catalog) *Graph {
	g := &Graph{catalog: catalog}
	g.readers = sync.OnceValue(func() readers { return indexReaders(catalog) })
	return g
}

// Catalog returns the tables of the graph.
func (g *Graph) Catalog() *resolver.Catalog { return g.catalog }

// Tables returns the catalog's tables, and then those that only origins name.
func (g *Graph) Tables() []*resolver.Table {
	var unlisted []*resolver.Table
	for _, byColumn := range g.readers() {
		for _, edges := range byColumn {
			if table := g.tableAt(edges[0].origin.Ref); table.Unlisted {
				unlisted = append(unlisted, table)
			}
			break
		}
	}
	slices.SortFunc(unlisted, func(a, b *resolver.Table) int { return strings.Compare(a.Key().String(), b.Key().String()) })
	return append(g.catalog.Tables(), unlisted...)
}

// tableAt returns the table that an origin names, and always the same one.
func (g *Graph) tableAt(ref resolver.Ref) *resolver.Table {
	table := g.catalog.TableOrUnlisted(ref)
	if !table.Unlisted {
		return table
	}
	stored, _ := g.unlisted.LoadOrStore(ref.TableKey(), table)
	return stored.(*resolver.Table)
}

// An Upstream is a read that another read implies. It has the use and the transform of
// the whole path between the two, and the place of the other read.
type Upstream struct {
	resolver.Read
	// The path is kept as the walk left it or, if it was remembered, as a list that many share.
	trail  *trail
	shared *sharedPath
}

// A trail lists hops from an origin towards the column that is read.
type trail struct {
	Hop
	nearer *trail
}

// A Hop is a column on a value's path, and the edge by which the value gets there.
type Hop struct {
	resolver.Ref
	Origin *resolver.Origin
}

// Hops lists the columns that the value passes after its own, down to the one that was read.
func (u *Upstream) Hops() []Hop {
	length := 0
	for range u.unordered() {
		length++
	}
	path := slices.AppendSeq(slices.Grow([]Hop(nil), length), u.unordered())
	if u.shared != nil {
		slices.Reverse(path)
	}
	return path
}

// Passes reports whether a test is true of any of the hops.
func (u *Upstream) Passes(test func(Hop) bool) bool {
	for hop := range u.unordered() {
		if test(hop) {
			return true
		}
	}
	return false
}

// unordered yields the hops from whichever end the path is kept.
func (u *Upstream) unordered() iter.Seq[Hop] {
	return func(yield func(Hop) bool) {
		for p := u.shared; p != nil; p = p.further {
			if !yield(p.Hop) {
				return
			}
		}
		for t := u.trail; t != nil; t = t.nearer {
			if !yield(t.Hop) {
				return
			}
		}
	}
}

// Ends is Hops for a path of any length: it returns at most n hops of each end, and counts those between.
func (u *Upstream) Ends(n int) (first, last []Hop, skipped int) {
	if u.shared == nil || u.shared.length <= 2*n {
		all := u.Hops()
		if len(all) <= 2*n {
			return all, nil, 0
		}
		return all[:n], all[len(all)-n:], len(all) - 2*n
	}
	p := u.shared
	for range n {
		last = append(last, p.Hop)
		p = p.further
	}
	for p.length > n {
		if p.skip.length >= n {
			p = p.skip
		} else {
			p = p.further
		}
	}
	slices.Reverse(last)
	return (&Upstream{shared: p}).Hops(), last, u.shared.length - 2*n
}

// Upstream follows a read to every column that it draws on, those of other derived
// relations included, nearest first. A read of a table without origins has none.
func (g *Graph) Upstream(read resolver.Read) []Upstream { return g.UpstreamUntil(read, nil) }

// UpstreamUntil is Upstream without the columns of which stop is true, and without what lies only behind them.
func (g *Graph) UpstreamUntil(read resolver.Read, stop Test) []Upstream {
	if !read.Table.HasOrigins() {
		return nil
	}
	steps := walk(read, everyPath, func(edges []resolver.Edge, from *Step) []resolver.Edge {
		return slices.DeleteFunc(g.appendOrigins(edges, from), func(e resolver.Edge) bool { return stop != nil && stop(e.Table, e.Column) })
	})
	all := make([]Upstream, len(steps)-1)
	trails := make(map[*Step]*trail, len(all))
	for i, step := range steps[1:] {
		trails[step] = &trail{Hop: Hop{Ref: step.From.Ref(), Origin: step.Origin}, nearer: trails[step.From]}
		all[i] = Upstream{Read: step.Read, trail: trails[step]}
	}
	return all
}

func (g *Graph) appendOrigins(edges []resolver.Edge, from *Step) []resolver.Edge {
	return resolver.AppendEdges(edges, from.Read, from.Table.Rest, g.tableAt)
}

// Downstream returns a step for a column, and then one for each column that holds
// its value and each thing that can have become of the value there, nearest first.
func (g *Graph) Downstream(table *resolver.Table, column string) []*Step {
	return g.DownstreamTo(table, column, nil)
}

// DownstreamTo is Downstream without what lies only beyond the columns of which last is true.
func (g *Graph) DownstreamTo(table *resolver.Table, column string, last Test) []*Step {
	return walk(resolver.Read{Table: table, Column: column}, everyPath, func(edges []resolver.Edge, from *Step) []resolver.Edge {
		if last != nil && last(from.Table, from.Column) {
			return edges
		}
		edges = g.readers().appendEdges(edges, from)
		return slices.DeleteFunc(edges, func(e resolver.Edge) bool { return e.Use != resolver.UseOutput })
	})
}

// A Direction says which way a trace goes.
type Direction uint8

// The directions.
const (
	ToReaders Direction = iota
	ToSources
)

// Trace returns a step for a column, and then one for each column that its value reaches or steers or, with
// ToSources, comes from or is steered by. Each column comes once, by the path that keeps most of the value.
func (g *Graph) Trace(table *resolver.Table, column string, direction Direction) []*Step {
	next := g.appendOrigins
	if direction == ToReaders {
		next = g.readers().appendEdges
	}
	return walk(resolver.Read{Table: table, Column: column}, bestPath, next)
}
