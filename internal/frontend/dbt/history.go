package dbt

import (
	"strings"
	"sync/atomic"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/parser"
)

// A history records what an Outline needs to know of the builds of one project. With a focus, it also leaves the other nodes out.
type history struct {
	focus *Focus
	// part is the project's place in the focus.
	part int

	// builds are those that were tried, and kept is the one that suited the SQL best.
	builds []Attempt
	kept   Attempt
	// sample has the models from which the dialect of the first build was guessed.
	sample []SampledModel
	// failed holds the nodes whose SQL failed in a build, where that can lead to another.
	failed   map[NodeKey]bool
	disabled []disabledNode
	sawGraph atomic.Bool
}

// An Attempt is one way to build a project.
type Attempt struct {
	Dialect     parser.Dialect
	OpenSources bool
}

type disabledNode struct {
	key         NodeKey
	name, label string
	public      uint64
}

// outlined is what a node records for an Outline.
type outlined struct {
	key NodeKey
	// consulted are the nodes that it refers to or asks about, and writers those whose hooks write to it.
	consulted, writers []*Node
	acts               []act
	// idleMark is set if it is marked as a whole, and no marked column can be in it.
	idleMark bool
}

// An act is what a hook does to a table, or to all those of a schema.
type act struct {
	table *Node
	what  string
}

func (a act) String() string {
	if a.table == nil {
		return a.what
	}
	return a.what + " " + a.table.Ref.String()
}

func newHistory(project *reader.Project, focus *Focus) *history {
	h := &history{focus: focus, failed: map[NodeKey]bool{}}
	if focus != nil {
		h.part = focus.partIn(project.Packages[0].Dir)
	}
	return h
}

// firstGuess returns the dialect that a load of all the nodes began with, if this is not such a load.
func (h *history) firstGuess() (parser.Dialect, bool) {
	if h.focus == nil || h.part < 0 {
		return 0, false
	}
	return h.focus.outline.Parts[h.part].Builds[0].Dialect, true
}

// noteBuild records a build.
func (h *history) noteBuild(b *builder) {
	h.builds = append(h.builds, Attempt{b.dialect, b.openSources})
	if !b.mayRebuild {
		return
	}
	for _, n := range b.sqlFailures() {
		h.failed[n.key] = true
	}
}

// noteKept records the build that is kept, and those of its nodes that no run can switch on.
func (h *history) noteKept(b *builder) {
	h.kept = Attempt{b.dialect, b.openSources}
	supposed := map[NodeKey]bool{}
	for _, n := range b.nodes {
		if n.Supposed != nil {
			supposed[n.key] = true
		}
	}
	for _, n := range b.compiler.Disabled {
		if key := keyOf(n.Node); !supposed[key] {
			h.disabled = append(h.disabled, disabledNode{key, n.Name, labelOf(n.Node), digestDisabled(n)})
		}
	}
}

// Omits implements compile.Share.
func (h *history) Omits(n *reader.Node) bool {
	if h.focus == nil {
		return false
	}
	place, known := h.focus.positionOf(h.part, keyOf(n))
	return known && !h.focus.loaded[place]
}

// Seek implements compile.Share.
func (h *history) Seek(name string) {
	if h.focus != nil {
		h.focus.sought.Store(strings.ToLower(patternOf(name)), true)
	}
}

// SeekAll implements compile.Share.
func (h *history) SeekAll() {
	h.sawGraph.Store(true)
	h.Seek("*")
}

// AllNames implements compile.Share.
func (h *history) AllNames() (names []string) {
	if h.focus == nil {
		return nil
	}
	for _, n := range h.focus.outline.Nodes {
		if n.Part == h.part && !n.Disabled {
			names = append(names, n.Name)
		}
	}
	return names
}

// restore gives a node what the omitted ones would have.
func (h *history) restore(n *Node) {
	if h.focus == nil {
		return
	}
	if place, known := h.focus.positionOf(h.part, n.key); known {
		n.Grantees = h.focus.outline.Nodes[place].Grantees
		n.IsRead = h.focus.isRead[place]
	}
}
