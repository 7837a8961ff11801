package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// An Outline is what a load of some of a graph's nodes must know of the others: their names, what each depends on,
// and digests that show whether an edit has changed anything that they can see. It does not change, and can be stored.
type Outline struct {
	Parts []*PartOutline
	Nodes []*NodeOutline
	// HookTables are the ids of the tables that only hooks write.
	HookTables []string
	// Exposed has the positions of the nodes of each exposure that is judged. It is judged on all of them, or on none.
	Exposed [][]int32
	Surroundings

	indexOnce sync.Once
	index     *outlineIndex
}

// Surroundings say how the rest of a project bears on its models. All names are in lower case.
type Surroundings struct {
	// Neighbours is set if there are other projects, which a table that SQL names may bring in.
	Neighbours bool
	// Watched are the tables whose columns the project's settings name. With WatchAll, that may be any.
	Watched  []string
	WatchAll bool
	// Scripted are the names that SQL outside the models uses. With Routines, it defines some, which any model may call.
	Scripted []string
	Routines bool
}

// A PartOutline is that of one of the projects that a graph was joined from.
type PartOutline struct {
	Dir     string
	Listing *reader.Listing
	// Builds lists the ways in which it was built, and Kept is the one that suited its SQL. The dialect of the first was guessed from Sample.
	Builds []Attempt
	Kept   Attempt
	Sample []SampledModel
	// SeesGraph is set if a template looks at all the nodes, and SeesCode if it may look at their code too.
	SeesGraph, SeesCode bool
}

// A NodeOutline is that of a node, which may be disabled. Tables that only SQL names have none.
type NodeOutline struct {
	NodeKey
	// Name is the node's own, and ModelID its id in the joined graph.
	Name, ModelID string
	// Names are all that a reference, a query or YAML may call it, in lower case. Some may be patterns.
	Names []string
	// Table is that of them which the catalog knows it by.
	Table string
	// Label is set on a source table or a disabled node, as labelOf gives it. A source's Schema, if set, tells it from most of its namesakes.
	Label, Schema string
	// Tables are the names of those that its SQL reads, and no node of its project builds.
	Tables []string
	// Parents are the nodes that it depends on, and Reads those of them whose rows it reads, by position.
	Parents, Reads []int32
	Grantees       []string
	Disabled       bool
	// Failed is set if its SQL failed in one of its part's builds, which can lead to another.
	Failed bool
	Digests
}

// A NodeKey identifies a node before it is configured.
type NodeKey struct {
	Part     int
	ID, File string
}

func keyOf(n *reader.Node) NodeKey {
	key := NodeKey{ID: n.ID}
	if n.At.File != nil {
		key.File = n.At.File.Path
	}
	return key
}

// Outline returns the graph's outline, or nil if no load of a part of it can be relied on.
func (g *Graph) Outline() *Outline {
	o := &Outline{}
	positions := map[NodeKey]int32{}
	for i, part := range g.Parts() {
		if part.Project.Tool != reader.DBT || len(part.Project.Faults) > 0 {
			return nil
		}
		o.Parts = append(o.Parts, part.outline())
		for _, key := range part.keys() {
			key.Part = i
			if _, taken := positions[key]; taken {
				return nil
			}
			positions[key] = int32(len(positions))
		}
	}
	for _, n := range g.Nodes {
		if n.Owner != nil {
			o.HookTables = append(o.HookTables, n.ID)
		}
	}
	o.Nodes = make([]*NodeOutline, len(positions))
	g.outlineNodes(positions, o.Nodes)
	for _, e := range g.Exposures {
		if annotationOf(e.Meta, "") == nil {
			continue
		}
		var exposed []int32
		for _, n := range e.Nodes {
			exposed = append(exposed, positions[NodeKey{slices.Index(g.Parts(), g.partOf(n)), n.key.ID, n.key.File}])
		}
		o.Exposed = append(o.Exposed, exposed)
	}
	return o
}

func (g *Graph) outline() *PartOutline {
	h := g.history
	part := &PartOutline{Dir: g.Dir(), Listing: &g.Project.Listing, Builds: h.builds, Kept: h.kept, Sample: h.sample, SeesGraph: h.sawGraph.Load()}
	if !part.SeesGraph {
		return part
	}
	part.SeesCode = slices.ContainsFunc(g.Project.Nodes, func(n *reader.Node) bool { return n.HasCode() && speaksOfCode(n.At.File.Text) })
	for _, pkg := range g.Project.Packages {
		for _, macro := range pkg.Macros {
			part.SeesCode = part.SeesCode || speaksOfCode(macro.Text)
		}
	}
	return part
}

func speaksOfCode(template string) bool { return strings.Contains(template, "raw_code") }

// keys lists those of a part's nodes, enabled or not.
func (g *Graph) keys() []NodeKey {
	var keys []NodeKey
	for _, n := range g.Nodes {
		if n.Kind != reader.Table {
			keys = append(keys, n.key)
		}
	}
	for _, n := range g.history.disabled {
		keys = append(keys, n.key)
	}
	return keys
}

// outlineNodes puts the outline of each node at its position, which it must have.
func (g *Graph) outlineNodes(positions map[NodeKey]int32, outlines []*NodeOutline) {
	placeOf := map[*Node]int32{}
	var nodes []*Node
	for i, part := range g.Parts() {
		for _, n := range part.Nodes {
			if n.Kind != reader.Table {
				placeOf[n] = positions[NodeKey{i, n.key.ID, n.key.File}]
				nodes = append(nodes, n)
			}
		}
		for _, n := range part.history.disabled {
			n.key.Part = i
			outlines[positions[n.key]] = &NodeOutline{NodeKey: n.key, Name: n.name, Label: n.label, Disabled: true, Digests: Digests{Public: n.public}}
		}
	}
	places := func(nodes []*Node) (found []int32) {
		for _, n := range nodes {
			if place, ok := placeOf[n]; ok {
				found = append(found, place)
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	parallel.Each(len(nodes), func(i int) {
		n := nodes[i]
		part := g.partOf(n)
		dependencies := n.dependencies()
		outline := &NodeOutline{
			NodeKey:  n.key,
			Name:     n.Name,
			ModelID:  n.ID,
			Names:    n.allNames(),
			Table:    strings.ToLower(n.Ref.Table),
			Tables:   tableNames(dependencies),
			Parents:  places(dependencies),
			Reads:    places(n.readNodes()),
			Grantees: n.Grantees,
			Failed:   part.history.failed[n.key],
			Digests:  n.digests(dependencies),
		}
		if n.Kind == reader.Source {
			outline.Label = labelOf(n.Node.Node)
			outline.Schema = known(strings.ToLower(n.Relation.Schema))
		}
		outline.Part = slices.Index(g.Parts(), part)
		outlines[placeOf[n]] = outline
	})
}

// labelOf returns what a reference or YAML calls a node, in lower case.
func labelOf(n *reader.Node) string {
	if n.Kind == reader.Source {
		return strings.ToLower(n.Parent.Text("name") + "." + n.Name)
	}
	return strings.ToLower(n.Name)
}

// dependencies returns the nodes without which a node's analysis could differ. It looks through the tables that only SQL names.
func (n *Node) dependencies() []*Node { return n.dependenciesWith(n.HookReads) }

// suppliers is dependencies without the tables that its hooks only write, so that the writers of one log do not depend on each other.
func (n *Node) suppliers() []*Node {
	isWritten := func(table *Node) bool { return slices.Contains(table.writers, n) }
	return n.dependenciesWith(slices.DeleteFunc(slices.Clone(n.HookReads), isWritten))
}

func (n *Node) dependenciesWith(hookReads []*Node) []*Node {
	direct := func(n *Node) []*Node {
		return slices.Concat(n.Parents, n.consulted, n.writers, n.likes, n.alsoIs, n.twins, []*Node{cmp.Or(n.same, n)})
	}
	all := append(direct(n), hookReads...)
	seen := map[*Node]bool{}
	for i := 0; i < len(all); i++ { // the list grows on the way
		if table := all[i]; table.Kind == reader.Table && !seen[table] {
			seen[table] = true
			all = append(all, direct(table)...)
		}
	}
	return slices.DeleteFunc(all, func(other *Node) bool { return other == n })
}

func tableNames(nodes []*Node) (names []string) {
	for _, n := range nodes {
		if n.Kind == reader.Table {
			names = append(names, n.patterns().Table)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (n *Node) allNames() []string {
	names := append(n.tableNames(), n.Name, n.Ref.Table, compile.VersionedName(n.Name, n.Version))
	if n.Built != nil {
		names = append(names, n.Built.Identifier)
	}
	for _, alias := range n.aliases {
		names = append(names, alias.Table)
	}
	for _, acted := range n.acts {
		if acted.table != nil && acted.table.Kind == reader.Table {
			names = append(names, acted.table.patterns().Table)
		}
	}
	for i, name := range names {
		names[i] = strings.ToLower(patternOf(name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Names lists, in lower case, all that the graph's nodes may be called.
func (g *Graph) Names() (names []string) {
	for _, n := range g.Nodes {
		if n.Kind != reader.Table {
			names = append(names, n.allNames()...)
		}
	}
	return names
}

// HasModel reports whether the whole graph has a model with an id.
func (o *Outline) HasModel(id string) bool { return o.indexed().models()[id] }

// An outlineIndex holds what is looked up in an outline, and no edit changes.
type outlineIndex struct {
	byName map[string][]int32
	// patterns are the keys of byName that stand for many names.
	patterns  []string
	positions map[NodeKey]int32
	models    func() map[string]bool
	// names lists the keys of byName, and the names that scripts use.
	names func() []string
}

func (o *Outline) indexed() *outlineIndex {
	o.indexOnce.Do(func() {
		if o.index == nil {
			o.index = newOutlineIndex(o.Nodes, o.HookTables, o.Scripted)
		}
	})
	return o.index
}

func newOutlineIndex(nodes []*NodeOutline, hookTables, scripted []string) *outlineIndex {
	x := &outlineIndex{byName: make(map[string][]int32, len(nodes)), positions: make(map[NodeKey]int32, len(nodes))}
	for i, n := range nodes {
		x.positions[n.NodeKey] = int32(i)
		if n.Label != "" {
			x.byName[n.Label] = append(x.byName[n.Label], int32(i))
		}
		for _, name := range n.Names {
			if x.byName[name] == nil && isPattern(name) {
				x.patterns = append(x.patterns, name)
			}
			x.byName[name] = append(x.byName[name], int32(i))
		}
	}
	x.names = sync.OnceValue(func() []string { return slices.AppendSeq(slices.Clone(scripted), maps.Keys(x.byName)) })
	x.models = sync.OnceValue(func() map[string]bool {
		ids := make(map[string]bool, len(nodes))
		for _, n := range nodes {
			ids[n.ModelID] = !n.Disabled
		}
		for _, id := range hookTables {
			ids[id] = true
		}
		return ids
	})
	return x
}
