package dbt

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// What a check of some files reports depends only on the nodes downstream of them, and on what those are built from.
// A Focus has only such nodes read and analysed. They go the same way as in a load of all, so the result can differ only
// where code looks for a node that was left out, or an edit changes what is settled for the whole project. Review finds both.

// A Focus picks the nodes for one load.
type Focus struct {
	outline *Outline
	// edited are the files whose contents have changed since the outline was made.
	edited map[string]bool
	// These say of each node of the outline whether it is loaded, whether an edit can have altered it, and whether another reads it.
	loaded, altered, isRead []bool
	// names are those of which every node is loaded.
	names   map[string]bool
	scripts bool
	// sought holds the names and patterns by which the load has looked for nodes.
	sought sync.Map
}

// Focus picks the nodes for a check of some files. edits holds the text of each file that has changed since the outline was made.
// An error says why all the nodes are needed.
func (o *Outline) Focus(files []string, edits map[string]string) (*Focus, error) {
	f := o.newFocus(map[string]bool{})
	var names []string
	for path, text := range edits {
		f.edited[path] = true
		names = append(names, compile.NamesReferredTo(text)...)
	}
	edited, err := o.nodesOf(slices.Collect(maps.Keys(edits)))
	if err != nil {
		return nil, err
	}
	asked, err := o.nodesOf(files)
	if err != nil {
		return nil, err
	}
	children := o.children()
	markReachable(f.altered, edited, children)
	reached := slices.Clone(f.altered)
	markReachable(reached, asked, children)
	if err := f.findObstacle(reached); err != nil {
		return nil, err
	}
	wanted := positionsOf(reached)
	for _, exposed := range o.Exposed {
		if slices.ContainsFunc(exposed, func(i int32) bool { return reached[i] }) {
			wanted = append(wanted, exposed...)
		}
	}
	return f, f.load(wanted, names, nil)
}

func (o *Outline) newFocus(edited map[string]bool) *Focus {
	size := len(o.Nodes)
	return &Focus{outline: o, edited: edited, loaded: make([]bool, size), altered: make([]bool, size), isRead: readFlags(o.Nodes), names: map[string]bool{}}
}

func readFlags(nodes []*NodeOutline) []bool {
	isRead := make([]bool, len(nodes))
	for _, n := range nodes {
		for _, parent := range n.Reads {
			isRead[parent] = true
		}
	}
	return isRead
}

func (o *Outline) children() [][]int32 {
	children := make([][]int32, len(o.Nodes))
	for i, n := range o.Nodes {
		for _, parent := range n.Parents {
			children[parent] = append(children[parent], int32(i))
		}
	}
	return children
}

func markReachable(marked []bool, start []int32, next [][]int32) {
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if i := queue[0]; !marked[i] {
			marked[i] = true
			queue = append(queue, next[i]...)
		}
	}
}

func positionsOf(marked []bool) (positions []int32) {
	for i, isMarked := range marked {
		if isMarked {
			positions = append(positions, int32(i))
		}
	}
	return positions
}

// Defines reports whether each of some files defines or describes nodes, and nothing else.
func (o *Outline) Defines(files []string) bool {
	_, err := o.nodesOf(files)
	return err == nil
}

// nodesOf returns the nodes that some files define or describe.
func (o *Outline) nodesOf(files []string) (nodes []int32, err error) {
	paths := map[string]bool{}
	for _, path := range files {
		paths[path] = true
	}
	unlisted := maps.Clone(paths)
	for _, part := range o.Parts {
		for _, file := range part.Listing.Files {
			if !paths[file.Path] {
				continue
			}
			for _, section := range file.Sections {
				named := o.indexed().byName[section.Name]
				if len(named) == 0 {
					return nil, errors.New(file.Path + " has more than the code and the properties of nodes")
				}
				own := slices.DeleteFunc(slices.Clone(named), func(i int32) bool { return o.Nodes[i].File != file.Path })
				if !isYAML(file.Path) {
					named = own
				}
				nodes = append(nodes, named...)
				delete(unlisted, file.Path)
			}
		}
	}
	for path := range unlisted {
		return nil, errors.New(path + " is no node's")
	}
	return nodes, nil
}

func isYAML(path string) bool {
	lower := strings.ToLower(path)
	return strings.Contains(lower, ".yml") || strings.Contains(lower, ".yaml")
}

// findObstacle says why the nodes that a check reaches cannot be told apart from the rest.
func (f *Focus) findObstacle(reached []bool) error {
	o := f.outline
	isEditedYAML := func(file reader.ListedFile) bool { return f.edited[file.Path] && isYAML(file.Path) }
	for _, part := range o.Parts {
		if part.SeesGraph && slices.ContainsFunc(part.Listing.Files, isEditedYAML) {
			return errors.New("a template may read the properties that were edited")
		}
	}
	for _, name := range o.Scripted {
		if slices.ContainsFunc(o.indexed().byName[name], func(i int32) bool { return reached[i] }) {
			return errors.New("SQL outside the models names " + name)
		}
	}
	for _, i := range positionsOf(f.altered) {
		if n := o.Nodes[i]; o.Parts[n.Part].SeesCode {
			return errors.New("a template may read the code of " + n.ID)
		}
	}
	return nil
}

// load adds some nodes, those with some names, those that some tables may be, and all that they depend on or could be mistaken for.
func (f *Focus) load(nodes []int32, names, tables []string) error {
	o := f.outline
	g := &gathering{Focus: f, queue: slices.Concat(nodes, f.rivals(o.Nodes)), tables: map[string]bool{}}
	if o.Routines {
		g.addScripts()
	}
	for _, name := range names {
		for _, meant := range f.expand(strings.ToLower(name)) {
			g.addName(meant)
		}
	}
	for _, name := range tables {
		g.addTable(name)
	}
	for i := 0; i < len(g.queue); i++ { //nolint:intrange // the list grows on the way
		if place := g.queue[i]; !f.loaded[place] {
			f.loaded[place] = true
			g.addNeedsOf(o.Nodes[place])
		}
	}
	if 3*len(positionsOf(f.loaded)) > 2*len(f.loaded) {
		return errors.New("most of the nodes are needed")
	}
	return nil
}

// A gathering holds the nodes that are yet to be added to a focus.
type gathering struct {
	*Focus
	queue []int32
	// tables holds the names that addTable has been given.
	tables map[string]bool
}

func (g *gathering) addNeedsOf(n *NodeOutline) {
	g.queue = append(g.queue, n.Parents...)
	g.addName(n.Label)
	for _, name := range n.Tables {
		g.addTable(name)
	}
	for _, name := range n.Names {
		if n.Schema == "" {
			g.addName(name)
			continue
		}
		for _, place := range g.outline.indexed().byName[name] {
			if other := g.outline.Nodes[place]; other.Schema == "" || other.Schema == n.Schema {
				g.queue = append(g.queue, place)
			}
		}
		g.addUsersOf(name)
	}
}

func (g *gathering) addName(name string) {
	if name == "" || g.names[name] {
		return
	}
	g.names[name] = true
	g.queue = append(g.queue, g.outline.indexed().byName[name]...)
	g.addUsersOf(name)
}

// addTable adds what a table that SQL names may be. One that nothing describes gets the rules of another whose name it may misspell.
func (g *gathering) addTable(name string) {
	g.addName(name)
	if g.tables[name] {
		return
	}
	g.tables[name] = true
	if len(g.outline.Parts) > 1 { // whether another project builds it depends on whether that one reads it
		for i, n := range g.outline.Nodes {
			if slices.Contains(n.Tables, name) {
				g.queue = append(g.queue, int32(i))
			}
		}
	}
	isListed := func(place int32) bool { return g.outline.Nodes[place].Table == name }
	if isPattern(name) || slices.ContainsFunc(g.outline.indexed().byName[name], isListed) {
		return
	}
	for _, other := range g.outline.indexed().names() {
		if prose.Slip(name, []string{other}) != "" {
			g.addName(other)
		}
	}
}

// addUsersOf adds what else may stand for a name: the nodes whose names are patterns, and scripts.
func (g *gathering) addUsersOf(name string) {
	for _, pattern := range g.outline.indexed().patterns {
		if matches(pattern, name) {
			g.addName(pattern)
		}
	}
	if _, isScripted := slices.BinarySearch(g.outline.Scripted, name); isScripted {
		g.addScripts()
	}
}

func (g *gathering) addScripts() {
	if g.scripts {
		return
	}
	g.scripts = true
	for _, name := range g.outline.Scripted {
		g.addName(name)
	}
}

// expand returns the names that a name or a pattern may mean.
func (f *Focus) expand(name string) []string {
	names := []string{name}
	if !isPattern(name) {
		return names
	}
	for _, other := range f.outline.indexed().names() {
		if matches(name, other) {
			names = append(names, other)
		}
	}
	return names
}

// rivals returns the failed nodes of each part in which an edit may change which way of building it fails least.
func (f *Focus) rivals(nodes []*NodeOutline) (failed []int32) {
	contested := make([]bool, len(f.outline.Parts))
	for i, part := range f.outline.Parts {
		contested[i] = len(part.Builds) > 1
	}
	for i, n := range nodes {
		contested[n.Part] = contested[n.Part] || n.Failed && f.altered[i]
	}
	for i, n := range nodes {
		if n.Failed && contested[n.Part] {
			failed = append(failed, int32(i))
		}
	}
	return failed
}

func (f *Focus) positionOf(part int, key NodeKey) (int32, bool) {
	key.Part = part
	place, known := f.outline.indexed().positions[key]
	return place, known
}

func (f *Focus) partIn(dir string) int {
	return slices.IndexFunc(f.outline.Parts, func(part *PartOutline) bool { return part.Dir == dir })
}

// Selection says which files of the project in a folder are to be read. It is nil, which means all, if the focus is.
func (f *Focus) Selection(dir string) *reader.Selection {
	if f == nil {
		return nil
	}
	selection := &reader.Selection{Listing: &reader.Listing{}, Names: f.names, Edited: f.edited}
	if part := f.partIn(dir); part >= 0 {
		selection.Listing = f.outline.Parts[part].Listing
	}
	return selection
}

// NeedsScripts reports whether SQL outside the models can bear on the nodes.
func (f *Focus) NeedsScripts() bool { return f.scripts }
