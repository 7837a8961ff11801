package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// builtIndex finds the nodes that build a relation, and the tables that each project reads.
type builtIndex struct {
	// byName has each under its relation's name and the names by which ref finds it, in lower case.
	byName map[string][]*Node
	reads  map[*Graph]map[resolver.Ref]bool
}

func (g *Graph) indexBuilt() builtIndex {
	index := builtIndex{byName: map[string][]*Node{}, reads: map[*Graph]map[resolver.Ref]bool{}}
	for _, part := range g.parts {
		index.reads[part] = map[resolver.Ref]bool{}
	}
	for _, n := range g.Nodes {
		switch {
		case n.isForeignTable():
			index.reads[n.part][n.Ref.TableKey()] = true
		case n.hasRelationOfItsOwn() && !n.isCopy && !n.Temporary && n.Kind != reader.Test && (n.Materialized() != "ephemeral" || n.Definition != nil):
			names := slices.Concat(n.refNames(), n.tableNames())
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				index.byName[name] = append(index.byName[name], n)
			}
		}
	}
	return index
}

// refNames lists what a reference from another project calls a model.
func (n *Node) refNames() (names []string) {
	if n.Version == "" || n.Latest {
		names = append(names, strings.ToLower(n.Name))
	}
	if n.Version != "" {
		names = append(names, strings.ToLower(compile.VersionedName(n.Name, n.Version)))
	}
	return names
}

// tableNames lists what SQL can call a node.
func (n *Node) tableNames() []string {
	names := []string{n.patterns().Table}
	if n.Pointer != "" {
		names = append(names, strings.ToLower(n.Pointer))
	}
	return names
}

// patterns returns the name of a node's relation, with "*" for what only a run can tell.
func (n *Node) patterns() resolver.Ref {
	if n.Kind == reader.Table {
		return patternsOf(n.named)
	}
	return patternsOf(refOf(n.Relation))
}

// Wants returns the names, in lower case, of the tables that a project reads and does not build.
func (g *Graph) Wants() (names []string) {
	for _, n := range g.Nodes {
		if n.isForeignTable() {
			names = append(names, n.patterns().Table)
			for _, alias := range n.aliases {
				names = append(names, alias.Table)
			}
		}
	}
	return names
}

// Reads reports whether a project reads a table that another builds.
func (g *Graph) Reads(other *Graph) bool {
	pair := &Graph{Nodes: other.Nodes, parts: []*Graph{g, other}}
	for _, part := range pair.parts {
		for _, n := range part.Nodes {
			n.part = part
		}
	}
	built := pair.indexBuilt()
	return slices.ContainsFunc(g.Nodes, func(n *Node) bool {
		if !n.isForeignTable() {
			return false
		}
		sure, possible := built.buildersOf(n)
		return len(sure)+len(possible) > 0
	})
}

// buildersOf returns the nodes of other projects that surely build a table or, if there are none, those that may.
func (index builtIndex) buildersOf(table *Node) (sure, possible []*Node) {
	for _, name := range append([]resolver.Ref{table.patterns()}, table.aliases...) {
		for _, n := range index.byName[name.Table] {
			if n.part == table.part || slices.Contains(sure, n) {
				continue
			}
			own := n.patterns()
			isRef := table.Kind == reader.Table && strings.EqualFold(name.Schema, n.Package.Name) && slices.Contains(n.refNames(), name.Table)
			own.Table = name.Table
			switch {
			case isRef:
				sure = append(sure, n)
			case !slices.Contains(n.tableNames(), name.Table) || !overlaps(own, name):
			case !isPattern(name.Schema) && (own.Schema == name.Schema || n.likelySchema() == name.Schema):
				sure = append(sure, n)
			case table.Kind == reader.Source && strings.EqualFold(table.Parent.Text("name"), n.part.Name()):
				sure = append(sure, n)
			// A project does not build a table that it reads as raw data itself.
			case !index.reads[n.part][table.Ref.TableKey()] && !slices.Contains(possible, n):
				possible = append(possible, n)
			}
		}
	}
	if len(sure) > 0 {
		return sure, nil
	}
	return nil, possible
}

// linkTo makes each column of a table a copy of the one of that name in the nodes that build it, or may.
func (n *Node) linkTo(sure, possible []*Node) {
	n.mayBeRaw = len(possible) > 0
	for _, from := range slices.Concat(sure, possible) {
		if from.Ref.TableKey() == n.Ref.TableKey() {
			continue // the two become one node
		}
		n.linked = true
		n.addParent(from)
		site := resolver.Site{Out: n.At}
		if entry := n.Entry.Place(); entry.File != nil {
			site.Out = entry
		}
		if n.Rest() != nil {
			// Its readers' stars have been resolved already, and so take the columns that it does not list through its rest.
			n.Rest().addInput(Input{Node: from, Column: resolver.AnyColumn, ByName: true, Except: n.withListed(nil), At: site.Out, Site: site})
		}
		for _, c := range n.Columns {
			if c.Name == resolver.AnyColumn {
				continue
			}
			for _, name := range from.columnsRead(c.Name) {
				c.addInput(Input{Node: from, Column: name, At: site.Out, Site: site})
			}
		}
	}
}
