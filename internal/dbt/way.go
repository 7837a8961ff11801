package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/compile"
	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/resolve"
)

// A Link is a column on a value's way, and the input by which the value gets there.
// Input is nil for the first column, and outside the project.
type Link struct {
	Node   *Node
	Column string
	Input  *Input
}

// NodeOf returns the node of a catalog table. For a table that the project never names, it makes one.
func (g *Graph) NodeOf(t *resolve.Table) *Node {
	if n := g.byRef[folded(t.Ref(""))]; n != nil {
		return n
	}
	written := &reader.Node{Kind: reader.Table, ID: "table." + t.Ref("").String(), Name: t.Name, Package: g.Project.Packages[0]}
	n := &Node{Node: &compile.Node{Node: written}, Ref: t.Ref("")}
	for _, c := range t.Columns {
		n.add(c.Name)
	}
	if t.Open() {
		n.add(resolve.AnyColumn)
	}
	return n
}

// Way turns the way that the catalog found for a value into the project's own terms.
func (g *Graph) Way(up *resolve.Upstream) []Link {
	var way []Link
	for i, ref := range append([]resolve.Ref{up.Ref()}, up.Via...) {
		link := Link{Node: g.NodeOf(&resolve.Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table}), Column: ref.Column}
		if i > 0 {
			link.Input = link.Node.inputFrom(link.Column, way[i-1], up.Use)
		}
		way = append(way, link)
	}
	return way
}

// inputFrom returns the input by which a column takes another. Of several, it
// prefers one that has the given use, and then the one that keeps most of the value.
func (n *Node) inputFrom(column string, from Link, use resolve.Use) *Input {
	var found []*Input
	for in, name := range n.Sources(column) {
		if in.Node == from.Node && strings.EqualFold(name, from.Column) {
			found = append(found, in)
		}
	}
	if len(found) == 0 {
		return nil
	}
	differs := func(in *Input) int { return min(int(in.Use^use), 1) }
	return slices.MinFunc(found, func(a, b *Input) int { return cmp.Or(differs(a)-differs(b), a.How().rank()-b.How().rank()) })
}
