package dbt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A repository may hold several projects, of any of the tools. Each is analysed by itself, where
// another's model is a source like any other. Join then leads such sources to the models that build them.

// joined is what a node needs when its graph is joined with others.
type joined struct {
	part *Graph
	// named is what SQL calls a table that no node builds, and aliases are a source's other names.
	named   resolver.Ref
	aliases []resolver.Ref
	// unjudged is set when another run or another node answers for it. With isCopy, that is a node of the same file.
	unjudged, isCopy bool
	// linked is set on a table that another project builds. With mayBeRaw, that is not sure.
	linked, mayBeRaw bool
}

// Name returns the project's own name.
func (g *Graph) Name() string { return g.Project.Packages[0].Name }

// Dir returns the project's folder.
func (g *Graph) Dir() string { return g.Project.Packages[0].Dir }

// Parts returns the projects that the graph was joined from, or else the graph itself.
func (g *Graph) Parts() []*Graph {
	if g.parts == nil {
		return []*Graph{g}
	}
	return g.parts
}

// partOf returns the project that a node is from.
func (g *Graph) partOf(n *Node) *Graph { return cmp.Or(n.part, g.Parts()[0]) }

// Join makes one graph of several, which it changes. The upstream ones only tell where the others' data comes from, and are not judged.
// With keepApart, a model below the root whose schema is not known is never surely the table of that name in other SQL.
func Join(judged, upstream []*Graph, keepApart bool) *Graph {
	parts := slices.Concat(judged, upstream)
	if len(parts) == 1 && len(judged) == 1 && parts[0].Dir() == "." {
		return parts[0]
	}
	g := &Graph{Dialect: parts[0].Dialect, DialectFrom: parts[0].DialectFrom, parts: parts, byRef: map[resolver.Ref]*Node{}}
	var projects []*reader.Project
	for i, part := range parts {
		part.Upstream = i >= len(judged)
		projects = append(projects, part.Project)
		for _, n := range part.Nodes {
			n.part = part
			n.unjudged = part.Upstream
		}
		g.Nodes = append(g.Nodes, part.Nodes...)
		if !part.Upstream {
			g.Disabled = append(g.Disabled, part.Disabled...)
			g.Exposures = append(g.Exposures, part.Exposures...)
			for _, warning := range part.Warnings { // a package's come up in each project that installs it
				if !slices.ContainsFunc(g.Warnings, func(other *source.Error) bool { return *other == *warning }) {
					g.Warnings = append(g.Warnings, warning)
				}
			}
		}
	}
	g.Project = reader.Merge(projects)
	g.findInstalledCopies()
	g.renameIDs()
	g.renameRelations(keepApart)
	built := g.indexBuilt()
	for _, n := range g.Nodes {
		if n.isForeignTable() {
			n.linkTo(built.buildersOf(n))
		}
	}
	g.mergeNamesakes()
	if keepApart {
		g.uniteNamesakes()
	}
	slices.SortStableFunc(g.Nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	return g
}

// findInstalledCopies notes the nodes of a project that another installs as a local package, and builds. They are judged there.
func (g *Graph) findInstalledCopies() {
	builtBy := map[string]*Graph{} // by file
	installed := map[string]bool{} // by folder
	for _, n := range g.Nodes {
		if n.Package == n.part.Project.Packages[0] || n.unjudged || !n.HasCode() {
			continue
		}
		installed[n.Package.Dir] = true
		if n.Supposed == nil {
			builtBy[n.At.File.Path] = n.part
		}
	}
	for _, n := range g.Nodes {
		if n.Package != n.part.Project.Packages[0] || !n.HasCode() || n.part.Dir() == "." {
			continue
		}
		user := builtBy[n.At.File.Path]
		// A package's own tests install it from a folder inside it.
		builtElsewhere := user != nil && !strings.HasPrefix(user.Dir(), n.part.Dir()+"/")
		// A package need not work with no settings of its users'.
		builtNowhere := installed[n.part.Dir()] && n.Unknown != nil && n.Unknown.Raised
		if builtElsewhere || builtNowhere {
			n.unjudged = true
			n.isCopy = true
		}
	}
}

// renameIDs keeps the ids of the project at the root, and those of the others' own nodes, unless two are the same.
func (g *Graph) renameIDs() {
	taken := map[string]bool{}
	for _, n := range g.Nodes {
		if n.part.Dir() != "." && n.Package != n.part.Project.Packages[0] || taken[n.ID] {
			n.ID += "@" + n.part.Dir()
		}
		taken[n.ID] = true
	}
}

// isForeignTable reports whether a node is a table that its project reads and does not build.
func (n *Node) isForeignTable() bool {
	return n.same == nil && (n.Kind == reader.Source || n.Kind == reader.Table && n.Owner == nil)
}

// hasRelationOfItsOwn reports whether a node is the one that stands for a relation in its project.
func (n *Node) hasRelationOfItsOwn() bool { return n.same == nil && n.Kind != reader.Operation }

// likelySchema is the node's schema if its project's target is called after the project, as it often is.
func (n *Node) likelySchema() string {
	return strings.ReplaceAll(cmp.Or(n.inSchema, "*"), "*", strings.ToLower(n.part.Name()))
}

// renameRelations tells apart the relations that have one name only because their targets are not known.
func (g *Graph) renameRelations(keepApart bool) {
	groups := map[resolver.Ref][]*Node{}
	for _, n := range g.Nodes {
		if n.hasRelationOfItsOwn() {
			groups[n.Ref.TableKey()] = append(groups[n.Ref.TableKey()], n)
		}
	}
	taken := map[resolver.Ref]bool{}
	for _, n := range g.Nodes {
		key := n.Ref.TableKey()
		if !n.hasRelationOfItsOwn() || n.isForeignTable() && key.Schema != "" {
			continue
		}
		group := groups[key]
		isRival := func(other *Node) bool { return other.part != n.part && (key.Schema == "" || !other.isForeignTable()) }
		if n.part.Dir() != "." && (keepApart && key.Schema == "" && n.Derived() && !n.buildsNothing() || slices.ContainsFunc(group, isRival)) {
			n.rename(taken, groups)
			if group[0].part.Dir() != "." {
				g.addToUnion(key, n)
			}
		}
		taken[n.Ref.TableKey()] = true
	}
	for _, n := range g.Nodes {
		if n.same != nil {
			n.Ref = n.same.Ref
		}
	}
}

// rename gives a node a name that no other which builds a relation has.
func (n *Node) rename(taken map[resolver.Ref]bool, groups map[resolver.Ref][]*Node) {
	isFree := func() bool {
		key := n.Ref.TableKey()
		return !taken[key] && !slices.ContainsFunc(groups[key], func(other *Node) bool { return !other.isForeignTable() })
	}
	if n.Ref.Schema == "" {
		n.Ref.Schema = n.likelySchema()
	}
	if !isFree() && n.Ref.Database == "" {
		n.Ref.Database = path.Base(n.part.Dir())
	}
	if !isFree() {
		n.Ref.Table = n.ID
	}
}

// A union stands under the name that some nodes gave up, so that SQL which uses that name reads them all.
type union struct {
	name  resolver.Ref
	nodes []*Node
}

func (g *Graph) addToUnion(name resolver.Ref, n *Node) {
	if g.unions == nil {
		g.unions = map[resolver.Ref]*union{}
	}
	if g.unions[name] == nil {
		g.unions[name] = &union{name: name}
	}
	g.unions[name].nodes = append(g.unions[name].nodes, n)
}

// uniteNamesakes gives a union to each name that tables below the root have in several schemas. Other SQL that
// uses the bare name may be for another database altogether, and so is not wrong for failing to say which it means.
func (g *Graph) uniteNamesakes() {
	byName := map[resolver.Ref][]*Node{}
	for _, n := range g.Nodes {
		if n.hasRelationOfItsOwn() && n.part.Dir() != "." && n.Kind != reader.Table && !n.buildsNothing() {
			name := resolver.Ref{Table: n.Ref.Table}.TableKey()
			byName[name] = append(byName[name], n)
		}
	}
	for name, nodes := range byName {
		if len(nodes) > 1 && g.unions[name] == nil {
			for _, n := range nodes {
				g.addToUnion(name, n)
			}
		}
	}
}

// table returns the union as a table that all its nodes fill. SQL may mean none of them, so it may hold anything else too.
func (u *union) table() *resolver.Table {
	view := &resolver.Table{Database: u.name.Database, Schema: u.name.Schema, Name: u.name.Table, Partial: true, Filled: true}
	index := map[string]int{}
	for _, n := range u.nodes {
		for _, c := range n.Columns {
			key := strings.ToLower(c.Name)
			if _, listed := index[key]; !listed && !isPattern(key) {
				index[key] = len(view.Columns)
				view.Columns = append(view.Columns, resolver.Column{Name: c.Name, Type: c.Type})
			}
		}
	}
	for _, n := range u.nodes {
		for i := range view.Columns {
			if c := &view.Columns[i]; n.Column(c.Name) != nil || n.Rest() != nil {
				c.Origins = append(c.Origins, resolver.Origin{Ref: n.Ref.WithColumn(c.Name)})
			}
		}
		if n.Rest() != nil {
			view.Rest = append(view.Rest, resolver.Origin{Ref: n.Ref.WithColumn(resolver.AnyColumn), ByName: true, Except: n.withListed(nil)})
		}
	}
	return view
}

// mergeNamesakes makes one node stand for each table that several projects name.
func (g *Graph) mergeNamesakes() {
	rank := func(n *Node) int {
		switch {
		case !n.isForeignTable():
			return 2
		case n.Kind == reader.Source:
			return 1
		}
		return 0
	}
	for _, n := range g.Nodes {
		key := n.Ref.TableKey()
		if best := g.byRef[key]; n.hasRelationOfItsOwn() && (best == nil || rank(n) > rank(best)) {
			g.byRef[key] = n
		}
	}
	for _, n := range g.Nodes {
		if owner := g.byRef[n.Ref.TableKey()]; n.isForeignTable() && owner != n {
			owner.absorb(n)
		}
	}
}

// absorb makes n stand for another project's node of the same table, and takes over its columns and marks.
func (n *Node) absorb(other *Node) {
	other.same = n
	n.base = cmp.Or(n.base, other.base)
	if other.linked && !n.linked && n.isForeignTable() {
		n.linked = true
		n.mayBeRaw = true
	}
	for _, tag := range other.Tags {
		if !slices.Contains(n.Tags, tag) {
			n.Tags = append(slices.Clip(n.Tags), tag)
		}
	}
	for _, c := range other.Columns {
		own := n.Column(c.Name)
		switch {
		case n.isForeignTable() && own == nil:
			own = n.add(c.Name)
			own.Type = c.Type
		case c.any():
			own = n.markable(c.Name)
		}
		if own == nil {
			continue
		}
		marks := c.Marked
		// What one project says is harmless or masked does not excuse another.
		marks.Cleared = false
		marks.Masked = false
		own.merge(marks)
		for _, in := range c.Inputs {
			if in.Node != n {
				own.addInput(in)
			}
		}
	}
	other.addParent(n)
}

func (n *Node) addParent(parent *Node) {
	if !slices.Contains(n.Parents, parent) {
		n.Parents = append(n.Parents, parent)
		parent.Children = append(parent.Children, n)
	}
}
