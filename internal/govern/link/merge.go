package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// A target gathers what all scripts store in one table.
type target struct {
	// before is the table as the catalog has it, or the shape of a scripted one.
	before *resolver.Table
	fills  []fill
	// built is set once a query is known to make it, and other once it may also hold what no script shows.
	built, other, view bool
}

type merger struct {
	*linker
	targets []*target
	byTable map[*resolver.Table]*target
	// written holds the targets of each file, and behind those that it reaches through views.
	written, behind map[string][]*target
}

// merge makes the final tables from all that the jobs store.
func (l *linker) merge(jobs []*job) {
	m := &merger{linker: l, byTable: map[*resolver.Table]*target{}, written: map[string][]*target{}, behind: map[string][]*target{}}
	m.nameFilled(jobs)
	for _, j := range jobs {
		for _, c := range j.creations {
			m.addCreation(j, c)
		}
	}
	for _, calls := range []bool{false, true} {
		for _, j := range jobs {
			for _, f := range j.fills {
				if f.isCall == calls {
					m.addFill(j, f)
				}
			}
		}
	}
	m.writeThroughViews()
	result := l.result
	result.Catalog = l.base.Clone()
	tables := make(map[*target]*resolver.Table, len(m.targets))
	for _, t := range m.targets {
		tables[t] = t.table()
		result.Catalog.Add(tables[t])
	}
	m.addOtherNames(result.Catalog)
	result.Written = tablesByPath(m.written, tables)
	result.writtenBehind = tablesByPath(m.behind, tables)
}

func tablesByPath(byPath map[string][]*target, tables map[*target]*resolver.Table) map[string][]*resolver.Table {
	all := make(map[string][]*resolver.Table, len(byPath))
	for path, targets := range byPath {
		for _, t := range targets {
			all[path] = append(all[path], tables[t])
		}
	}
	return all
}

// nameFilled makes a draft for each table that scripts fill and do not create, fuller names first.
func (m *merger) nameFilled(jobs []*job) {
	for parts := 2; parts >= 0; parts-- {
		for _, j := range jobs {
			for _, f := range j.fills {
				if qualifiers(f.table) == parts && f.hasOrigins() {
					m.ensureDraft(j.Script, f.table)
				}
			}
		}
	}
}

func (f *fill) hasOrigins() bool {
	return slices.ContainsFunc(f.columns, func(c resolver.Column) bool { return len(c.Origins) > 0 })
}

// targetOf returns the target for a table of the catalog, or for the shape of a draft.
func (m *merger) targetOf(table *resolver.Table) *target {
	t := m.byTable[table]
	if t == nil {
		t = &target{before: table}
		m.byTable[table] = t
		m.targets = append(m.targets, t)
	}
	return t
}

func (m *merger) noteWritten(j *job, t *target) {
	if all := m.written[j.File.Path]; len(all) == 0 || all[len(all)-1] != t {
		m.written[j.File.Path] = append(all, t)
	}
}

func (m *merger) addCreation(j *job, c resolver.Creation) {
	d := m.draftOf(j.Script, c.Table)
	if d == nil {
		return
	}
	t := m.targetOf(d.shape)
	t.built = t.built || c.Kind == resolver.Built || c.Kind == resolver.Viewed
	t.view = t.view || c.Kind == resolver.Viewed
	t.other = t.other || c.Kind == resolver.Listed || c.Kind == resolver.Altered && len(c.Columns) > 0
	m.noteWritten(j, t)
}

func (m *merger) addFill(j *job, f fill) {
	table := f.table
	if d := m.draftOf(j.Script, table); d != nil {
		table = d.shape
	} else if !f.hasOrigins() {
		return
	}
	m.useFinalNames(j.Script, &f)
	tables := []*resolver.Table{table}
	if isStandIn(f.table) { // whoever runs the script may have another search path
		for _, o := range f.table.Rest {
			if d := m.drafts[o.TableKey()]; d.builds == 0 {
				tables = append(tables, d.shape)
			}
		}
	}
	for _, table := range tables {
		t := m.targetOf(table)
		t.fills = append(t.fills, f)
		t.other = t.other || f.incomplete
		m.noteWritten(j, t)
	}
}

// useFinalNames has a fill name each scripted table as its draft does, since an edge must give the name exactly.
func (m *merger) useFinalNames(s *Script, f *fill) {
	var last, final resolver.Ref
	finalName := func(table resolver.Ref) resolver.Ref {
		if table != last {
			last = table
			final = table
			if t := m.shapes.Scripted(table, syntax.Dialects[s.Dialect].DefaultSchema); t != nil && m.base.Table(table) == nil {
				final = t.Ref("")
			}
		}
		return final
	}
	for _, c := range f.columns {
		for i := range c.Origins {
			o := &c.Origins[i]
			o.Ref = finalName(o.WithColumn("")).WithColumn(o.Column)
		}
	}
	for i := range f.scans {
		f.scans[i].Table = finalName(f.scans[i].Table)
	}
}

// writeThroughViews gives what is stored in a view to the columns that the view shows as they are.
func (m *merger) writeThroughViews() {
	type passage struct {
		view   *target
		origin *resolver.Origin
	}
	passed := map[passage]bool{}
	for queue := slices.Clone(m.targets); len(queue) > 0; queue = queue[1:] {
		view := queue[0]
		if !view.view && !view.before.View {
			continue
		}
		definition := view.definition()
		for _, f := range view.fills {
			for _, c := range f.columns {
				if f.creation != nil || len(c.Origins) == 0 || passed[passage{view, &c.Origins[0]}] {
					continue
				}
				passed[passage{view, &c.Origins[0]}] = true
				queue = append(queue, m.writeThrough(definition, c, f)...)
			}
		}
	}
}

// writeThrough stores a column of a fill in those behind it, and returns their targets.
func (m *merger) writeThrough(view *resolver.Table, c resolver.Column, f fill) (behind []*target) {
	read := resolver.Read{Table: view, Column: c.Name}
	for _, edge := range resolver.AppendEdges(nil, read, view.Rest, m.shapes.TableOrUnlisted) {
		if edge.Use != resolver.UseOutput || edge.Derived {
			continue
		}
		table := edge.Table
		if table.Unlisted {
			table = m.ensureDraft(&Script{}, table).shape
		}
		t := m.targetOf(table)
		f.columns = []resolver.Column{{Name: edge.Column, Origins: c.Origins}}
		t.fills = append(t.fills, f)
		behind = append(behind, t)
	}
	m.behind[f.path] = append(m.behind[f.path], behind...)
	return behind
}

// definition returns a view without what is written to it.
func (t *target) definition() *resolver.Table {
	own := *t
	own.fills = slices.DeleteFunc(slices.Clone(t.fills), func(f fill) bool { return f.creation == nil })
	return own.table()
}

// table returns the table with all its origins.
func (t *target) table() *resolver.Table {
	table := t.before.Copy()
	places := make(map[string]int, len(table.Columns))
	for i := range table.Columns {
		places[resolver.Fold(table.Columns[i].Name)] = i
	}
	for _, f := range t.fills {
		for _, c := range f.columns {
			key := resolver.Fold(c.Name)
			if _, listed := places[key]; !listed && len(c.Origins) > 0 && !isOpenName(c.Name) {
				places[key] = len(table.Columns)
				table.Columns = append(table.Columns, resolver.Column{Name: c.Name, Declared: len(t.before.Rest) > 0})
			}
		}
	}
	origins := originSets{table: table}
	for _, f := range t.fills {
		for _, c := range f.columns {
			if isOpenName(c.Name) {
				origins.addUnnamed(c.Origins, cmp.Or(f.creation, &resolver.Creation{}).Columns)
			} else if i, listed := places[resolver.Fold(c.Name)]; listed {
				origins.add(i, c.Origins...)
			}
		}
		if table.Scripted || !table.Derived || len(t.before.Scans) > 0 { // else any row may be there already
			table.Scans = resolver.MergeScans(table.Scans, f.scans)
		}
	}
	table.Partial = t.before.Open() || table.Scripted
	table.View = table.View || t.view
	table.Derived = table.Derived || t.built && !t.other
	table.Filled = !table.Derived && origins.added
	if len(t.fills) > 1 || !table.Scripted || !table.Derived { // a filter on it then says nothing sure of the rows that went in
		for i := range table.Scans {
			table.Scans[i].RowWise = false
		}
	}
	return table
}

// isOpenName reports whether the name of a column that is written stands for columns whose names are not known.
func isOpenName(name string) bool { return strings.Contains(name, resolver.AnyColumn) }

// originSets adds origins to the columns of a table, each once.
type originSets struct {
	table *resolver.Table
	// seen is used only for the columns that have many.
	seen  map[originKey]bool
	added bool
}

type originKey struct {
	column int
	resolver.Ref
	resolver.Transform
	use    resolver.Use
	byName bool
	except string
}

// unlisted stands for the place of a table's Rest among its columns.
const unlisted = -1

func (s *originSets) add(column int, origins ...resolver.Origin) {
	list, name := &s.table.Rest, resolver.AnyColumn
	if column != unlisted {
		list = &s.table.Columns[column].Origins
		name = s.table.Columns[column].Name
	}
	isFirst := len(*list) == 0
	for i, o := range origins {
		// What a column makes of its own values is under the same rules.
		isItself := strings.EqualFold(o.Table, s.table.Name) && strings.EqualFold(o.Column, name) && (column != unlisted || o.ByName) && o.TableKey() == s.table.Key()
		if isItself || !s.isNew(column, *list, o) {
			continue
		}
		s.added = true
		if isFirst && len(*list) == i { // most columns have one writer, whose list then need not be copied
			*list = origins[: i+1 : i+1]
		} else {
			*list = append(*list, o)
		}
	}
}

func (s *originSets) isNew(column int, list []resolver.Origin, o resolver.Origin) bool {
	keyOf := func(o resolver.Origin) originKey {
		return originKey{column, o.Ref, o.Transform, o.Use, o.ByName, strings.Join(o.Except, "\x00")}
	}
	const few = 16
	key := keyOf(o)
	for i := range list[:min(len(list), few)] {
		if list[i].Ref == o.Ref && keyOf(list[i]) == key {
			return false
		}
	}
	if s.seen[key] {
		return false
	}
	if len(list) >= few {
		if s.seen == nil {
			s.seen = map[originKey]bool{}
		}
		s.seen[key] = true
	}
	return true
}

// addUnnamed adds what a statement stores in columns that it does not name: to the table's
// unlisted columns, and to each listed one that is not among those that it names.
func (s *originSets) addUnnamed(origins []resolver.Origin, named []resolver.Column) {
	s.add(unlisted, origins...)
	isNamed := make(map[string]bool, len(named))
	for _, c := range named {
		isNamed[resolver.Fold(c.Name)] = true
	}
	for i := range s.table.Columns {
		name := s.table.Columns[i].Name
		if isNamed[resolver.Fold(name)] {
			continue
		}
		for _, o := range origins {
			if o.ByName && resolver.ContainsName(o.Except, name) {
				continue
			}
			if o.ByName {
				o.Column = name
				o.ByName = false
				o.Except = nil
			}
			s.add(i, o)
		}
	}
}

// addOtherNames joins the views and models of the catalog to the scripted tables that they read under a shorter or a longer name.
func (m *merger) addOtherNames(catalog *resolver.Catalog) {
	if len(m.drafts) == 0 {
		return
	}
	var names []*resolver.Table
	seen := map[resolver.Ref]bool{}
	consider := func(origins []resolver.Origin) {
		for i := range origins {
			ref := origins[i].WithColumn("")
			if seen[ref] {
				continue
			}
			seen[ref] = true
			if catalog.Table(ref) != nil {
				continue
			}
			name := &resolver.Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Scripted: true, Filled: true}
			for _, t := range catalog.ScriptedLike(ref) {
				name.Rest = append(name.Rest, resolver.Origin{Ref: t.Ref(resolver.AnyColumn), ByName: true})
			}
			if len(name.Rest) > 0 {
				names = append(names, name)
			}
		}
	}
	for _, t := range m.base.Tables() {
		consider(t.Rest)
		for i := range t.Columns {
			consider(t.Columns[i].Origins)
		}
	}
	for _, name := range names {
		catalog.Add(name)
	}
}
