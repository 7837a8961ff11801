// Package trace tells where a column goes, or where it comes from.
package trace

import (
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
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
	Node   string      `json:"node"`
	Column string      `json:"column"`
	How    lineage.How `json:"how"`
	// Via is the column one step nearer to the start.
	Via *Name `json:"via,omitempty"`
	// Function is the first that changes the value in this step, and When the branch that the step needs.
	Function string `json:"function,omitempty"`
	When     string `json:"when,omitempty"`
	Class    string `json:"class,omitempty"`
	Marked   bool   `json:"marked,omitempty"`
	// Declassified is set where a person has decided that the value may be shown.
	Declassified *resolver.Declassification `json:"declassified,omitempty"`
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

// Follow traces a column of the table, view or model that name means.
func Follow(p *Project, name, column string, direction lineage.Direction) (*Trace, error) {
	table, err := p.findTable(name)
	if err != nil {
		return nil, err
	}
	column, err = p.findColumn(table, column)
	if err != nil {
		return nil, err
	}
	found := p.withoutIdlePointers(p.Lineage.Trace(table, column, direction))
	root := p.describe(found[0])
	t := &Trace{Node: root.Node, Column: column, Unknown: []Unknown{}, root: root}
	made := map[*lineage.Step]*Step{found[0]: root}
	lines := map[*source.File]*source.Lines{}
	steps := []*Step{}
	for _, from := range found[1:] {
		step := p.describe(from)
		made[from] = step
		before := made[from.From]
		before.next = append(before.next, step)
		steps = append(steps, step)
		step.Via = &Name{before.Node, before.Column}
		if lineage.HowOf(from.Origin) != lineage.Opaque {
			step.Function = lineage.FunctionOf(from.Origin)
		}
		site := from.Origin.Site
		if site == nil {
			continue
		}
		step.When = site.When
		if file := site.Out.File; file != nil {
			if lines[file] == nil {
				lines[file] = source.NewLines(file.Text)
			}
			step.Path = p.Show(file.Path)
			step.Line, _ = lines[file].Locate(site.Out.Start)
		}
	}
	if direction == lineage.ToSources {
		t.Upstream = steps
	} else {
		t.Downstream = steps
	}
	if p.DBT != nil {
		t.listUnknown(p.DBT, found)
	}
	return t, nil
}

// withoutIdlePointers leaves out the view that gives a dbt model's latest version another name, unless the trace goes on from it.
func (p *Project) withoutIdlePointers(steps []*lineage.Step) []*lineage.Step {
	passed := map[*lineage.Step]bool{}
	for _, step := range steps {
		passed[step.From] = true
	}
	return slices.DeleteFunc(steps, func(step *lineage.Step) bool {
		if step.From == nil || passed[step] || p.node(step.Table) != nil {
			return false
		}
		model := p.node(step.From.Table)
		return model != nil && model.Pointer == step.Table.Name
	})
}

// describe names a step's column, and says how it is marked.
func (p *Project) describe(from *lineage.Step) *Step {
	id, label := p.names(from.Table)
	step := &Step{Node: id, Column: from.Column, How: from.How, label: label + "." + from.Column}
	step.Declassified = from.Table.Declassification(from.Column)
	if n := p.node(from.Table); n != nil && n.Column(from.Column) != nil {
		step.Class = n.Column(from.Column).Class
		step.Marked = n.Column(from.Column).Sensitive()
	}
	if c := from.Table.Column(from.Column); c != nil && step.Class == "" && !step.Marked && classify.Sensitive(c.Class) {
		step.Class = c.Class
	}
	return step
}

// listUnknown lists the nodes that the value arrives at and that could not be analysed, or whose hooks could not,
// those that may read any table, and those that it would arrive at but are disabled.
func (t *Trace) listUnknown(g *dbt.Graph, steps []*lineage.Step) {
	holds := map[*dbt.Node]bool{}
	for _, step := range steps {
		if n := g.Lookup(step.Ref()); n != nil {
			holds[n] = holds[n] || step.How.Arrives()
		}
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
