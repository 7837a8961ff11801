// Package trace tells where a dbt column goes, or where it comes from.
package trace

import (
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
)

// A Trace encodes as the output of "govlint trace --format json". It has one of Downstream and Upstream.
type Trace struct {
	Node       string    `json:"node"`
	Column     string    `json:"column"`
	Downstream []*Step   `json:"downstream,omitzero"`
	Upstream   []*Step   `json:"upstream,omitzero"`
	Unknown    []Unknown `json:"unknown"`
	// Disabled lists the nodes that would read a relation which holds the value, if they were enabled.
	Disabled []string `json:"disabled,omitempty"`

	root *Step
}

// A Step is a column that the trace reaches.
type Step struct {
	Node   string  `json:"node"`
	Column string  `json:"column"`
	How    dbt.How `json:"how"`
	// Via is the column one step nearer to the start.
	Via *Name `json:"via,omitempty"`
	// Function is the first that changes the value in this step, and When the branch that the step needs.
	Function string `json:"function,omitempty"`
	When     string `json:"when,omitempty"`
	Class    string `json:"class,omitempty"`
	Marked   bool   `json:"marked,omitempty"`
	// Path and Line say where the step is written.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`

	label string
	next  []*Step
}

// A Name is a column of a node.
type Name struct {
	Node   string `json:"node"`
	Column string `json:"column"`
}

// An Unknown is a node on the way that could not be analysed.
type Unknown struct {
	Node   string `json:"node"`
	Reason string `json:"reason"`
	Help   string `json:"help,omitempty"`
}

// Follow traces a column of the node that name means. Paths in the project go through show.
func Follow(g *dbt.Graph, name, column string, upstream bool, show func(string) string) (*Trace, error) {
	node, err := g.Find(name)
	if err != nil {
		return nil, err
	}
	start, err := node.Start(column)
	if err != nil {
		return nil, err
	}
	search := dbt.Downstream
	if upstream {
		search = dbt.Upstream
	}
	found := search(start)
	t := &Trace{Node: node.ID, Column: start.Column, Unknown: []Unknown{}}
	made := map[*dbt.Step]*Step{}
	lines := map[*source.File]*source.Lines{}
	steps := []*Step{}
	for _, from := range found {
		step := &Step{Node: from.Node.ID, Column: from.Column, How: from.How, label: from.Node.Label() + "." + from.Column}
		if c := from.Node.Column(from.Column); c != nil {
			step.Class = c.Class
			step.Marked = c.Sensitive()
		}
		made[from] = step
		if from.From == nil {
			t.root = step
			continue
		}
		before := made[from.From]
		before.next = append(before.next, step)
		steps = append(steps, step)
		step.Via = &Name{before.Node, before.Column}
		step.When = from.Input.When
		if !from.Input.Opaque {
			step.Function = from.Input.Function
		}
		if at := from.Input.Out; at.File != nil {
			if lines[at.File] == nil {
				lines[at.File] = source.NewLines(at.File.Text)
			}
			step.Path = show(at.File.Path)
			step.Line, _ = lines[at.File].Locate(at.Start)
		}
	}
	if upstream {
		t.Upstream = steps
	} else {
		t.Downstream = steps
	}
	t.listUnknown(g, found)
	return t, nil
}

// listUnknown lists the nodes that the value arrives at and that could not be analysed, or whose hooks could not,
// those that may read any table, and those that it would arrive at but are disabled.
func (t *Trace) listUnknown(g *dbt.Graph, steps []*dbt.Step) {
	holds := map[*dbt.Node]bool{}
	for _, step := range steps {
		holds[step.Node] = holds[step.Node] || step.How.Arrives()
	}
	ids := map[string]bool{}
	for n, holding := range holds {
		ids[n.ID] = holding && t.Downstream != nil
	}
	for _, n := range g.Disabled {
		_, followed := ids[n.ID] // as one that a run could switch on
		if !followed && slices.ContainsFunc(n.Needs, func(read *compile.Node) bool { return ids[read.ID] }) {
			t.Disabled = append(t.Disabled, n.ID)
		}
	}
	for _, n := range g.Nodes {
		switch {
		case n.Unknown != nil && (holds[n] || n.Unknown.AnyTable && t.Downstream != nil):
			t.Unknown = append(t.Unknown, Unknown{n.ID, n.Unknown.Message, n.Unknown.Help})
		case n.HookFault != nil && (holds[n] || t.Downstream != nil && slices.ContainsFunc(n.HookReads, func(read *dbt.Node) bool { return holds[read] })):
			t.Unknown = append(t.Unknown, Unknown{n.ID, "a hook could not be analysed: " + n.HookFault.Message, n.HookFault.Help})
		}
	}
}
