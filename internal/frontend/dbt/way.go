package dbt

import (
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Link is a column on a value's path, and the edge by which the value gets there. Origin is nil for the first column.
type Link struct {
	Node   *Node
	Column string
	Origin *resolver.Origin
}

// Site says where the link's edge is written. It is nil for the first column, and where the SQL is not at hand.
func (l Link) Site() *resolver.Site {
	if l.Origin == nil {
		return nil
	}
	return l.Origin.Site
}

// Lookup returns the node of a table, or nil if the project never names it.
func (g *Graph) Lookup(table resolver.Ref) *Node { return g.byRef[table.TableKey()] }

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

// Way turns the path that the lineage graph found for a value into the project's own terms.
func (g *Graph) Way(up *lineage.Upstream) []Link {
	hops := up.Hops()
	way := append(make([]Link, 0, 1+len(hops)), Link{Node: g.NodeAt(up.Ref()), Column: up.Column})
	for _, hop := range hops {
		way = append(way, Link{Node: g.NodeAt(hop.Ref), Column: hop.Column, Origin: hop.Origin})
	}
	return way
}

// Presumed reports whether a path is there only because a model on it could not be analysed.
func (g *Graph) Presumed(up *lineage.Upstream) bool {
	return up.Passes(func(hop lineage.Hop) bool {
		if hop.Origin.Site == nil || !hop.Origin.Site.Opaque {
			return false
		}
		n := g.NodeAt(hop.Ref)
		return n.Unknown != nil && !n.unjudged // nothing else would report it
	})
}
