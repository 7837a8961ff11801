package link

import (
	"reflect"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Timeline is a catalog that follows statements in the order in which they ran, as a query history gives them.
// Unlike scripts, whose order is not known, a table then holds only what was put in it since it was last made.
type Timeline struct {
	catalog *resolver.Catalog
	// dropped holds the folded names of the tables that are gone. They keep their origins, in case the DROP is undone.
	dropped map[resolver.Ref]bool
	version int
}

// NewTimeline starts from a copy of a catalog.
func NewTimeline(catalog *resolver.Catalog) *Timeline {
	return &Timeline{catalog: catalog.Clone(), dropped: map[resolver.Ref]bool{}}
}

// Catalog returns the tables as they are now. It is always the same Catalog.
func (t *Timeline) Catalog() *resolver.Catalog { return t.catalog }

// Version rises whenever the catalog changes.
func (t *Timeline) Version() int { return t.version }

// IsDropped reports whether a table was dropped, and not made again.
func (t *Timeline) IsDropped(table resolver.Ref) bool { return t.dropped[table.TableKey()] }

// A Step is a statement that ran.
type Step struct {
	Effects *resolver.Effects
	Dialect parser.Dialect
	// Replaces is set for CREATE OR REPLACE.
	Replaces bool
	// MayHaveFailed is set if the history does not tell. No table then loses what it held.
	MayHaveFailed bool
}

// A Stored is a table that a step put values in. Its columns have only the origins that the step gave them.
type Stored struct {
	Table   resolver.Ref
	Columns []resolver.Column
}

// Apply carries out a step. It also returns the tables that the step dropped or emptied, as they were, for Restore.
func (t *Timeline) Apply(step Step) (stored []Stored, lost []*resolver.Table) {
	script := &Script{Dialect: step.Dialect, File: &source.File{}}
	var out outcome
	for i := range step.Effects.Statements {
		out.addStatement(script, &step.Effects.Statements[i], step.Effects.Creations, true)
	}
	targets := stepTargets{Timeline: t, step: &step}
	for _, c := range step.Effects.Creations {
		targets.create(c)
	}
	for _, f := range out.fills {
		if f.creation != nil || f.hasOrigins() {
			stored = append(stored, targets.fill(f)...)
		}
	}
	// Only now do tables change, since a statement may read the one that it replaces.
	for _, target := range targets.all {
		t.put(target)
	}
	for _, table := range step.Effects.Dropped {
		if table.Scripted && !step.MayHaveFailed {
			t.dropped[table.Key()] = true
			targets.lost = append(targets.lost, table)
		}
	}
	return stored, targets.lost
}

// Restore gives tables back what they held before a transaction that was undone.
func (t *Timeline) Restore(tables []*resolver.Table) {
	for _, before := range tables {
		columns := append(slices.Clone(before.Columns), resolver.Column{Name: resolver.AnyColumn, Origins: before.Rest})
		now := t.catalog.Table(before.Ref("")).Copy()
		now.Partial = now.Open() || before.Open()
		t.put(&target{before: now, fills: []fill{{columns: columns, scans: before.Scans}}})
	}
}

// AddRoutines makes functions and procedures known.
func (t *Timeline) AddRoutines(routines []*resolver.Routine) {
	for _, routine := range routines {
		if !slices.ContainsFunc(t.catalog.Routines(), func(known *resolver.Routine) bool { return reflect.DeepEqual(known, routine) }) {
			t.catalog.AddRoutines(routine)
			t.version++
		}
	}
}

func (t *Timeline) put(changed *target) {
	table := changed.table()
	table.Partial = changed.before.Open() // unlike scripts, a history shows every column that a table is given
	table.Filled = !table.Derived && (table.Filled || changed.before.Filled)
	delete(t.dropped, table.Key())
	if old := t.catalog.Table(table.Ref("")); old == nil || !reflect.DeepEqual(old.Copy(), table.Copy()) {
		t.catalog.Add(table)
		t.version++
	}
}

// current returns the catalog's table for one that a statement names, or nil.
func (t *Timeline) current(name resolver.Ref, dialect parser.Dialect) *resolver.Table {
	if table := t.catalog.Table(name); table != nil {
		return table
	}
	return t.catalog.Scripted(name, syntax.Dialects[dialect].DefaultSchema)
}

// flattened gives origins that still hold when a table in between is dropped or made anew. Only a view goes on reading that table.
func (t *Timeline) flattened(origins []resolver.Origin, isView bool, dialect parser.Dialect) (flat []resolver.Origin) {
	graph := lineage.New(t.catalog).Only(
		func(table *resolver.Table, _ string) bool { return !table.Scripted || !table.Derived },
		func(table *resolver.Table, _ string) bool { return !table.Scripted },
	)
	for _, o := range origins {
		o.Site = nil
		from := t.current(o.Ref, dialect)
		if from == nil || !from.Scripted {
			flat = append(flat, o)
			continue
		}
		o.Ref = from.Ref(o.Column)
		if isView || !from.Derived {
			flat = append(flat, o)
		}
		read := resolver.Read{Table: from, Column: o.Column, Except: o.Except, Use: o.Use, Transform: o.Transform, ByName: o.ByName}
		for _, up := range graph.Upstream(read) {
			flat = append(flat, resolver.Origin{Ref: up.Ref(), Transform: up.Transform, Except: up.Except, ByName: up.ByName, Use: up.Use})
		}
	}
	return flat
}

// stepTargets gathers what one step does to each table.
type stepTargets struct {
	*Timeline
	step *Step
	all  []*target
	lost []*resolver.Table
}

// of returns the target for a table. With anew, a table that the history made starts empty.
func (s *stepTargets) of(named *resolver.Table, anew bool) *target {
	name := named.Ref("")
	before := s.current(name, s.step.Dialect)
	if before != nil {
		name = before.Ref("")
	}
	if i := slices.IndexFunc(s.all, func(t *target) bool { return t.before.Key() == name.Fold() }); i >= 0 {
		return s.all[i]
	}
	if before != nil && before.Scripted && (anew || s.IsDropped(name)) {
		s.lost = append(s.lost, before)
		before = nil
	}
	if before == nil {
		before = &resolver.Table{Database: name.Database, Schema: name.Schema, Name: name.Table, Scripted: true}
	}
	s.all = append(s.all, &target{before: before.Copy()})
	return s.all[len(s.all)-1]
}

func (s *stepTargets) create(c resolver.Creation) {
	if !canFill(c.Table) {
		return
	}
	builds := c.Kind == resolver.Built || c.Kind == resolver.Viewed
	t := s.of(c.Table, c.Kind != resolver.Altered && s.step.Replaces && !s.step.MayHaveFailed)
	isNew := len(t.before.Columns) == 0
	t.built = builds && isNew
	t.view = c.Kind == resolver.Viewed
	t.before.Partial = t.before.Partial || c.Open && (isNew || c.Kind != resolver.Altered)
	for _, column := range c.Columns {
		isListed := slices.ContainsFunc(t.before.Columns, func(known resolver.Column) bool { return resolver.Fold(known.Name) == resolver.Fold(column.Name) })
		if !isListed && column.Name != "" {
			t.before.Columns = append(t.before.Columns, column)
		}
	}
}

func (s *stepTargets) fill(f fill) []Stored {
	t := s.of(f.table, false)
	for i := range f.columns {
		f.columns[i].Origins = s.flattened(f.columns[i].Origins, t.view, s.step.Dialect)
	}
	t.fills = append(t.fills, f)
	t.other = t.other || f.incomplete
	stored := []Stored{{Table: t.before.Ref(""), Columns: f.columns}}
	if f.creation != nil || !t.before.View {
		return stored
	}
	// What is written to a view lands in the columns that it shows as they are.
	for _, c := range f.columns {
		for _, up := range lineage.New(s.catalog).Upstream(resolver.Read{Table: t.before, Column: c.Name}) {
			if up.Use == resolver.UseOutput && !up.Derived && !up.Table.Derived {
				behind := s.of(up.Table, false)
				columns := []resolver.Column{{Name: up.Column, Origins: c.Origins}}
				behind.fills = append(behind.fills, fill{columns: columns})
				stored = append(stored, Stored{Table: behind.before.Ref(""), Columns: columns})
			}
		}
	}
	return stored
}
