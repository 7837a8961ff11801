// Package flow works out where a column's value goes, and where it is masked on the way.
// It reads only a publication, so it serves a project's files and a server's store alike.
package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Flow is the tree of places that one column's value reaches.
type Flow struct {
	Source resolver.Ref
	Class  string
	// Masks names the policies that mask the source.
	Masks []string
	// Steps starts with the source, and has each step after the one that it comes from.
	Steps []*Step
}

// A Step is a column that holds the value, or a SQL file that reads it.
type Step struct {
	// Ref is zero for a file, and Path empty for a column.
	Ref  resolver.Ref
	Path string
	Line int
	// Use is what a file does with the value. It is UseOutput for a column.
	Use resolver.Use
	// Transform covers the whole way from the source.
	resolver.Transform
	// Masked is set when every mask on the source accepts that way.
	Masked bool
	// Declassified is set where a person has decided that the value may be shown. The flow ends there.
	Declassified *resolver.Declassification
	// Audience is who sees the value here, where a check knows, and Decision what the policies make of that.
	Audience string
	// Role is the role in Audience, if it has one.
	Role     string
	Decision evaluator.Decision
	From     *Step

	table *resolver.Table
}

// How says what has become of the value, in the words of "govlint trace".
func (s *Step) How() lineage.How { return lineage.HowOf(&resolver.Origin{Transform: s.Transform}) }

// Breach reports whether the step's audience gets what a mask or a ban keeps from it.
func (s *Step) Breach() bool {
	return s.Decision == evaluator.Deny || !s.Masked && s.Decision.Masks()
}

// A Map follows columns through one publication. It is not safe for concurrent use.
type Map struct {
	engine  engine.Engine
	pub     *evaluator.Publication
	now     time.Time
	readers map[resolver.Ref][]reader
	// audiences is by the key of a model's table.
	audiences map[resolver.Ref][]project.Audience
}

// A reader is a checked file's read of a column, or a model's showing one to its audience.
type reader struct {
	file *report.File
	*report.Column
}

// New indexes a publication and, if there are any, the columns that checked files read.
func New(e engine.Engine, files []report.File, now time.Time) *Map {
	pub := e.Publication()
	m := &Map{engine: e, pub: pub, now: now, readers: map[resolver.Ref][]reader{}}
	for i := range files {
		for j := range files[i].Columns {
			if c := &files[i].Columns[j]; c.Kind != resolver.UseUnused {
				m.readers[c.Ref.Fold()] = append(m.readers[c.Ref.Fold()], reader{&files[i], c})
			}
		}
	}
	return m
}

func (m *Map) table(ref resolver.Ref) *resolver.Table {
	return m.pub.Catalog().TableOrUnlisted(ref)
}

// Follow returns a column's flow.
func (m *Map) Follow(source resolver.Ref) *Flow {
	root := &Step{Ref: source, Use: resolver.UseOutput, table: m.table(source)}
	f := &Flow{Source: source}
	if c := root.table.Column(source.Column); c != nil {
		f.Class = c.Class
	}
	for _, mask := range m.masks(root, resolver.Transform{}) {
		f.Masks = append(f.Masks, mask.Policy.Name())
		f.Class = cmp.Or(f.Class, mask.Class)
	}
	known := map[resolver.Transform]bool{}
	masked := func(way resolver.Transform) bool {
		met, ok := known[way]
		if !ok && len(f.Masks) > 0 {
			met = !slices.ContainsFunc(m.masks(root, way), func(c evaluator.Citation) bool { return c.Decision != evaluator.Allow })
			known[way] = met
		}
		return met
	}
	for _, step := range worstWays(m.ways(root, masked)) {
		f.Steps = append(f.Steps, step)
		if step.Declassified == nil {
			m.judgeAudiences(step)
			f.Steps = append(f.Steps, m.readersOf(step, masked)...)
		}
	}
	return f
}

// masks asks the evaluator what the source's own masks make of its value, taken one way by someone without a role.
func (m *Map) masks(root *Step, way resolver.Transform) (masks []evaluator.Citation) {
	shown := evaluator.OneColumn(root.table, root.Ref.Column)
	shown.Transform = way
	result, err := m.engine.JudgeColumns(shown, evaluator.Context{Now: m.now})
	if err != nil {
		return nil // only a context can be at fault, and this one is empty
	}
	for _, t := range result.Tables {
		for _, c := range t.Citations {
			if c.Kind == policy.KindMask && !metUpstream(root, c) {
				masks = append(masks, c)
			}
		}
	}
	return masks
}

// metUpstream reports whether a mask was met before the value got to root, which then has nothing left to hide from it.
func metUpstream(root *Step, mask evaluator.Citation) bool {
	return mask.Decision == evaluator.Allow && mask.Scope.Fold() != root.Ref.Fold() && !slices.ContainsFunc(mask.Causes, func(c evaluator.Cause) bool {
		return c.Origin == nil || c.Origin.Function == c.Read.Function
	})
}

// ways lists each column that the value reaches, once for each thing that can have become of it.
func (m *Map) ways(root *Step, masked func(resolver.Transform) bool) []*Step {
	declassified := func(table *resolver.Table, column string) bool { return table.Declassification(column).HoldsAt(m.now) }
	walked := m.pub.Lineage().DownstreamTo(root.table, root.Ref.Column, declassified)
	steps := []*Step{root}
	made := map[*lineage.Step]*Step{walked[0]: root}
	for _, s := range walked[1:] {
		made[s] = &Step{Ref: s.Ref(), Use: s.Use, Transform: s.Transform, Masked: masked(s.Transform), From: made[s.From], table: s.Table}
		steps = append(steps, made[s])
	}
	for _, s := range steps {
		if declassified(s.table, s.Ref.Column) {
			s.Declassified = s.table.Declassification(s.Ref.Column)
		}
	}
	return steps
}

// worstWays keeps, for each column, the first way that leaves the value unmasked, or else the first of all.
// A column stays twice only if its other way is the worst to a later one.
func worstWays(steps []*Step) []*Step {
	worst := map[resolver.Ref]*Step{}
	for _, s := range steps {
		if old := worst[s.Ref.Fold()]; old == nil || old.Masked && !s.Masked {
			worst[s.Ref.Fold()] = s
		}
	}
	kept := map[*Step]bool{}
	for _, s := range worst {
		for ; s != nil && !kept[s]; s = s.From {
			kept[s] = true
		}
	}
	return slices.DeleteFunc(steps, func(s *Step) bool { return !kept[s] })
}

// readersOf gives a model's column its audience, and returns a step for each file that reads a column.
func (m *Map) readersOf(from *Step, masked func(resolver.Transform) bool) (steps []*Step) {
	for _, r := range m.readers[from.Ref.Fold()] {
		step := &Step{Path: r.file.Path, Line: r.Line, Audience: r.Audience, Role: r.Role, Decision: r.Decision, From: from}
		if r.file.Node != "" {
			if !from.Breach() {
				from.Audience = cmp.Or(r.Audience, "anyone")
				from.Role = r.Role
				from.Decision = r.Decision
			}
			continue
		}
		var function string
		step.Use = r.Kind
		if r.Kind == resolver.UseOutput {
			function = r.Function
		}
		step.Transform = from.Then(resolver.Transform{Function: function, Derived: function != ""})
		step.Masked = from.Masked || masked(step.Transform) && !r.Decision.Masks()
		if last := len(steps) - 1; last < 0 || steps[last].Path != step.Path {
			steps = append(steps, step)
		} else if step.exposure() > steps[last].exposure() {
			steps[last] = step
		}
	}
	return steps
}

// exposure ranks the reads of one column in one file.
func (s *Step) exposure() int {
	switch {
	case s.Breach():
		return 3
	case s.Use != resolver.UseOutput:
		return 0
	case s.Masked:
		return 1
	}
	return 2
}
