package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Link is a column on a value's way, and the input by which the value gets there.
// Input is nil for the first column, and outside the project.
type Link struct {
	Node   *Node
	Column string
	Input  *Input
}

// NodeOf returns the node of a catalog table. For a table that the project never names, it makes one.
func (g *Graph) NodeOf(t *resolver.Table) *Node {
	if n := g.byRef[t.Key()]; n != nil {
		return n
	}
	written := &reader.Node{Kind: reader.Table, ID: "table." + t.Ref("").String(), Name: t.Name, Package: g.Project.Packages[0]}
	n := &Node{Node: &compile.Node{Node: written}, Ref: t.Ref("")}
	for _, c := range t.Columns {
		n.add(c.Name)
	}
	if t.Open() {
		n.add(resolver.AnyColumn)
	}
	return n
}

// NodeAt is NodeOf for a table that is known only by its name.
func (g *Graph) NodeAt(ref resolver.Ref) *Node {
	if n := g.byRef[ref.TableKey()]; n != nil {
		return n
	}
	return g.NodeOf(&resolver.Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table})
}

// Way turns the way that the catalog found for a value into the project's own terms.
func (g *Graph) Way(up *resolver.Upstream) []Link {
	way := append(make([]Link, 0, 1+len(up.Via)), g.linkAt(up.Ref()))
	for i, ref := range up.Via {
		link := g.linkAt(ref)
		link.Input = link.Node.inputFrom(link.Column, way[i], up)
		way = append(way, link)
	}
	return way
}

func (g *Graph) linkAt(ref resolver.Ref) Link { return Link{Node: g.NodeAt(ref), Column: ref.Column} }

// Presumed reports whether a way is there only because a model on it could not be analysed.
func (g *Graph) Presumed(up *resolver.Upstream) bool {
	from := g.linkAt(up.Ref())
	for _, ref := range up.Via {
		link := g.linkAt(ref)
		if link.Node.Unknown != nil && link.Node.presumes(link.Column, from, up) {
			return true
		}
		from = link
	}
	return false
}

// presumes reports whether a column takes another by an opaque input. Those come last, and may be thousands.
func (n *Node) presumes(column string, from Link, up *resolver.Upstream) bool {
	for in, name := range n.Sources(column) {
		if in.Opaque {
			return true
		}
		if in.Node == from.Node && strings.EqualFold(name, from.Column) {
			return n.inputFrom(column, from, up).Opaque
		}
	}
	return false
}

// inputFrom returns the input by which a column takes another. Of several, it prefers one that has
// the use of the whole way, then one that is supposed only if that is, then the one that keeps most of the value.
func (n *Node) inputFrom(column string, from Link, whole *resolver.Upstream) *Input {
	var found []*Input
	for in, name := range n.Sources(column) {
		if in.Node == from.Node && strings.EqualFold(name, from.Column) {
			found = append(found, in)
		}
	}
	if len(found) == 0 {
		return nil
	}
	distance := func(in *Input) int {
		d := in.How().rank()
		if in.Supposed && !whole.Supposed {
			d += 10
		}
		if in.Use != whole.Use {
			d += 100
		}
		return d
	}
	return slices.MinFunc(found, func(a, b *Input) int { return distance(a) - distance(b) })
}
