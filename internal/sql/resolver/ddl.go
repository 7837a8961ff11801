package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// createdColumns returns the columns of a new table or view, with the values that they start with.
func (r *resolver) createdColumns(outer *scope, s *syntax.Create) []column {
	names := make([]syntax.Ident, len(s.Columns))
	for i, def := range s.Columns {
		names[i] = def.Name
	}
	switch {
	case s.Query != nil && s.Recursive:
		def := syntax.CTE{Alias: syntax.Alias{Name: s.Name.Last(), Columns: names}, Query: s.Query}
		r.defineCTEs(outer, &syntax.With{Recursive: true, CTEs: []syntax.CTE{def}})
		return r.cteNamed(def.Name).columns
	case s.Query != nil:
		columns := slices.Clone(r.renamed(r.query(outer, s.Query), names).columns)
		if slices.ContainsFunc(s.Columns, func(def syntax.ColumnDef) bool { return def.Type.Key != "" }) {
			for i := range columns {
				columns[i].value = r.converted(columns[i].value)
			}
		}
		return columns
	case s.Clone != nil:
		original := r.storedSource(s.Clone, nameSpan(s.Clone))
		if original.table != nil {
			r.change(Cloned, s.Span, original.table, "")
		}
		return r.star(&scope{sources: []source{original}}, &syntax.Star{Span: nameSpan(s.Clone)})
	}
	var columns []column
	for _, model := range slices.Concat(s.Parents, s.Like) {
		for _, c := range r.columnsLike(model) {
			c.value = constant
			if !slices.ContainsFunc(names, func(n syntax.Ident) bool { return n.Key == c.name.Key }) {
				columns = append(columns, c)
			}
		}
	}
	columns = append(columns, r.declared(names, constant)...)
	if s.Open {
		columns = append(columns, r.fieldsOf(constant, s.Span))
	}
	return columns
}

// columnsLike returns a table's columns without touching the table.
func (r *resolver) columnsLike(name syntax.Name) []column {
	accesses := len(r.out.Tables)
	src := r.storedSource(name, nameSpan(name))
	r.out.Tables = r.out.Tables[:accesses]
	return r.columnsOf(&src)
}

func nameSpan(name syntax.Name) syntax.Span {
	first := name[slices.IndexFunc(name, func(part syntax.Ident) bool { return part.End > 0 || part == name.Last() })]
	return syntax.Span{Start: first.Start, End: name.Last().End}
}

func (r *resolver) create(outer *scope, s *syntax.Create) {
	r.creating = s
	columns := r.createdColumns(outer, s)
	at := nameSpan(s.Name)
	if s.Synonym {
		r.nameFunction(s.Name)
	}
	if s.Fleeting {
		defer func() { r.afterwards = append(r.afterwards, func() { r.generation++ }) }()
	}
	if s.Query != nil || s.Clone != nil {
		r.result = counted(columns)
		r.store(s.Name, s.Temporary, columns, at)
		return
	}
	for _, parent := range s.Parents {
		if t := r.existing(parent); t != nil {
			r.change(Reparented, s.Span, t, "")
			// Its rows are its parent's rows.
			r.afterwards = append(r.afterwards, func() { r.addScratch(s.Name, &scratchTable{table: t}) })
		}
	}
	// A temporary table starts empty, unless it is only a window on rows that are kept elsewhere.
	temporary := s.Temporary && !s.External
	listed := r.listedAs(s.Name, temporary)
	for _, def := range s.Columns {
		if listed != nil {
			r.addColumn(listed, def.Name.Key, def.Name.Name)
			r.computeColumn(outer, s.Name, def)
			r.computeColumn(outer, s.Name, syntax.ColumnDef{Name: def.Name, Value: def.MaskInputs})
		}
	}
	if listed == nil && !temporary && r.effects != nil && isLasting(s.Name) {
		r.noteListing(outer, s, columns)
	}
	if listed == nil && temporary {
		r.store(s.Name, true, columns, at)
	} else if listed == nil && len(s.Parents) == 0 {
		r.afterwards = append(r.afterwards, func() { r.declareTable(s.Name, columns) })
	}
}

// declareTable makes a new, empty table known. It stays a table in its own right,
// since IF NOT EXISTS may leave one that holds anything.
func (r *resolver) declareTable(name syntax.Name, columns []column) {
	ref := r.path.complete(written(name)).withoutAnyName()
	t := &Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Unlisted: true}
	for _, c := range columns {
		if c.unlisted {
			t.Partial = true
		} else {
			t.Columns = append(t.Columns, Column{Name: c.name.Name})
		}
	}
	r.addEarlierValues(t, name)
	r.addScratch(name, &scratchTable{table: t})
}

// listedAs returns the catalog's table that a CREATE makes again, or nil.
func (r *resolver) listedAs(name syntax.Name, temporary bool) *Table {
	if found := r.candidates(name); len(found) == 1 && !temporary {
		return found[0]
	}
	return nil
}

// store makes a table of columns. If the catalog has the table, its rules stay on it.
func (r *resolver) store(name syntax.Name, temporary bool, columns []column, at syntax.Span) {
	r.useColumns(columns, UseOutput)
	if listed := r.listedAs(name, temporary); listed != nil {
		to := r.tableSource(listed, at)
		r.out.Tables[to.access] = Access{Table: listed, Span: parser.Span(at), Written: true}
		for _, c := range counted(columns) {
			r.addColumn(listed, c.name.Key, c.name.Name)
		}
		r.writeByName(&to, columns)
		return
	}
	if r.effects != nil && !temporary && isLasting(name) {
		r.build(name, columns)
		return
	}
	if r.isUnread() {
		return
	}
	r.afterwards = append(r.afterwards, func() {
		s := r.capture(columns)
		s.temporary = temporary
		s.mayFail = temporary && len(r.catalog.named(name.Last().Key)) > 0 && r.mayFail(columns)
		if !temporary && r.mayExist(r.creating) {
			r.addEarlierValues(s.table, name)
		}
		r.addScratch(name, s)
	})
}

// addColumn lets the rest of the file use key for a column of a stored table.
func (r *resolver) addColumn(t *Table, key, column string) {
	if r.addedColumns == nil {
		r.addedColumns = map[baseColumn]string{}
	}
	r.addedColumns[baseColumn{t, key}] = column
}

// computeColumn reads what a generated column, or a change of type, computes from a table's rows.
func (r *resolver) computeColumn(outer *scope, table syntax.Name, def syntax.ColumnDef) {
	if def.Value == nil {
		return
	}
	sc := &scope{parent: outer, sources: []source{r.storedSource(table, nameSpan(table))}}
	r.markWritten(&sc.sources[0])
	r.write(&sc.sources[0], column{name: def.Name, item: def.Value.Pos(), value: r.expr(sc, def.Value)})
}

// existing returns the stored table that a name means, or nil for one of the file's own.
func (r *resolver) existing(name syntax.Name) *Table {
	s := r.scratchNamed(name)
	if s == nil {
		return r.storedTable(name, nameSpan(name))
	}
	if s.table.scratch {
		return nil
	}
	return s.table
}

func (r *resolver) change(kind ChangeKind, at syntax.Span, t *Table, column string) {
	if t != nil {
		r.out.Changes = append(r.out.Changes, Change{Kind: kind, Span: parser.Span(at), Table: t, Column: column})
	}
}

func (r *resolver) alter(outer *scope, s *syntax.Alter) {
	if len(s.Actions) == 0 && !s.Reorders {
		return
	}
	t := r.existing(s.Name)
	scratch := r.scratchNamed(s.Name)
	if scratch == nil {
		r.mayLose(s.Name)
	}
	if s.Reorders {
		r.reorder(t)
	}
	for _, a := range s.Actions {
		if r.effects != nil {
			r.noteAlteration(s.Name, a)
		}
		if r.naming.SharedNames && t != nil && (t.Unlisted || t.Scripted) && a.Kind == syntax.RenameTable {
			r.nameFunction(a.To)
		} else if r.naming.SharedNames && t != nil && (t.Unlisted || t.Scripted) && a.Kind == syntax.MoveTable {
			r.nameFunction(s.Name)
		}
		switch a.Kind {
		case syntax.AddColumn, syntax.RenameColumn:
			r.alterColumn(t, scratch, a)
			r.computeColumn(outer, s.Name, a.Column)
		case syntax.Rewrite:
			r.computeColumn(outer, s.Name, a.Column)
		case syntax.RenameTable:
			r.change(Renamed, a.Span, t, "")
			r.change(Renamed, a.Span, r.listedAs(a.To, false), "") // a swap, or a table that takes a governed name
			r.rename(scratch, t, append(slices.Clone(s.Name[:max(len(s.Name)-len(a.To), 0)]), a.To...))
		case syntax.MoveTable:
			r.change(Moved, a.Span, t, "")
			r.rename(scratch, t, append(slices.Clone(a.To), s.Name.Last()))
		case syntax.Adopt, syntax.Inherit, syntax.Disown:
			r.change(Reparented, a.Span, t, "")
			if len(a.To) > 0 {
				r.change(Reparented, a.Span, r.existing(a.To), "")
			}
		case syntax.DropColumn:
			r.reorder(t)
		}
	}
}

// reorder forgets where the columns of a stored table stand.
func (r *resolver) reorder(t *Table) {
	if r.reordered == nil {
		r.reordered = map[*Table]bool{}
	}
	r.reordered[t] = true
}

// nameFunction records that a function is, or may be, given a name.
func (r *resolver) nameFunction(name syntax.Name) {
	r.out.Changes = append(r.out.Changes, Change{Kind: Defined, Span: parser.Span(nameSpan(name)), Function: dottedKey(name)})
}

// cascades reports whether a DROP may take along things that it does not name.
func (r *resolver) cascades(at syntax.Span) bool {
	text := strings.ToLower(r.text[at.Start:at.End])
	return strings.Contains(text, "cascade") || strings.Contains(text, "owned")
}

// alterColumn adds a column, or a new name for one.
func (r *resolver) alterColumn(t *Table, scratch *scratchTable, a syntax.Alteration) {
	old, name := a.Column.Name, a.Column.Name
	if a.Kind == syntax.RenameColumn {
		name = a.To.Last()
	}
	if t == nil {
		if scratch != nil {
			added := Column{Name: name.Name}
			if c := scratch.table.Column(old.Name); c != nil {
				added.Origins = c.Origins
			}
			scratch.table.setColumns(append(scratch.table.Columns, added))
			scratch.columns = append(scratch.columns, name)
		}
		return
	}
	if c := t.Column(old.Name); c != nil {
		old.Name = c.Name
	} else if earlier, ok := r.addedColumns[baseColumn{t, old.Key}]; ok {
		old.Name = earlier
	}
	if a.Kind == syntax.RenameColumn {
		r.change(Renamed, a.Span, t, old.Name)
	}
	r.addColumn(t, name.Key, old.Name)
}

// rename lets the rest of the file reach a table by a new name, with its rules.
func (r *resolver) rename(scratch *scratchTable, t *Table, name syntax.Name) {
	if scratch != nil {
		r.dropScratch(scratch)
		r.addScratch(name, scratch)
	} else if t != nil {
		r.addScratch(name, &scratchTable{table: t})
	}
}

// relocate reports each table that goes along with a schema or a database.
func (r *resolver) relocate(s *syntax.Relocate) {
	place := Ref{Database: s.Name.Last().Name}
	if !s.Database {
		place = r.path.complete(written(append(slices.Clone(s.Name), syntax.Ident{})))
	}
	for _, t := range r.catalog.Tables() {
		if partMatches(t.Database, place.Database) && partMatches(t.Schema, place.Schema) {
			r.change(Moved, s.Span, t, "")
		}
	}
}

func (r *resolver) drop(s *syntax.Drop) {
	if !s.Truncate && r.cascades(s.Span) {
		r.generation++
	}
	for _, name := range s.Names {
		scratch := r.scratchNamed(name)
		switch {
		case s.Truncate:
			mentioned := len(r.out.Tables)
			r.touch(name)
			for i := mentioned; i < len(r.out.Tables); i++ {
				r.out.Tables[i].Overwritten = true
			}
		case scratch != nil:
			r.dropScratch(scratch)
		default:
			r.noteDrop(name)
			r.mayLose(name)
		}
	}
}

// mayLose stops the file's own tables from hiding any, when name may be a longer spelling of one of them.
func (r *resolver) mayLose(name syntax.Name) {
	if len(r.scratches[name.Last().Key]) > 0 {
		r.generation++
	}
}

// touch records a write that reads no rows.
func (r *resolver) touch(name syntax.Name) {
	if t := r.existing(name); t != nil {
		r.out.Tables = append(r.out.Tables, Access{Table: t, Span: parser.Span(nameSpan(name)), Written: true})
	}
}
