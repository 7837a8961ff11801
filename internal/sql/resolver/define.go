package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	sourcefile "github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Define adds the tables and views that DDL files create, before the catalog is in use.
// Views may come in any order. A table that is already listed keeps its descriptions,
// tags and classes, and any column that the DDL lacks is reported as Unresolved, with an
// empty span. Define returns each file's problems. It ignores opts.Catalog.
func (c *Catalog) Define(files [][]parser.Statement, opts Options) [][]Problem {
	return c.DefineIn(nil, files, opts)
}

// DefineIn is Define, which also gives each origin its Site if it is given the file of each list of statements.
func (c *Catalog) DefineIn(sources []*sourcefile.File, files [][]parser.Statement, opts Options) [][]Problem {
	opts.Catalog = c
	d := &definer{sources: sources, opts: opts, problems: make([][]Problem, len(files)), drafts: map[*Table]*draft{}}
	for file, statements := range files {
		for _, routine := range RoutinesIn(statements, opts) {
			c.replaceRoutine(routine)
		}
		r := newResolver(opts)
		for _, s := range statements {
			var out Statement
			unit := syntax.Unit(s)
			r.resolveUnit(unit, &out, func() { d.statement(r, file, unit) })
			d.problems[file] = append(d.problems[file], out.Problems...)
		}
		r.release()
	}
	for _, t := range c.Tables() {
		d.complete(t)
	}
	return d.problems
}

// A definer builds a catalog from DDL. It first gathers each table's statements,
// then works a table out when it is first needed.
type definer struct {
	opts     Options
	sources  []*sourcefile.File
	problems [][]Problem
	drafts   map[*Table]*draft
	depth    int
}

// A draft is a table that is not worked out yet.
type draft struct {
	file   int
	unit   syntax.Unit
	create *syntax.Create
	path   searchPath
	// edits are the later ALTER and COMMENT statements.
	edits []func([]Column) []Column
}

func (d *definer) statement(r *resolver, file int, unit syntax.Unit) {
	var apply func(syntax.Stmt)
	apply = func(s syntax.Stmt) {
		switch s := s.(type) {
		case *syntax.Use:
			r.useNames(s)
		case *syntax.Create:
			if !s.Temporary && !strings.ContainsAny(s.Name.Last().Key[:min(1, len(s.Name.Last().Key))], "#@") {
				d.drafts[d.place(r, s.Name)] = &draft{file: file, unit: unit, create: s, path: r.path}
			}
		case *syntax.Alter:
			d.alter(r, s)
		case *syntax.Comment:
			d.comment(r, s)
		case *syntax.Drop:
			for _, name := range s.Names {
				if t := d.drafted(r, name); t != nil && !s.Truncate && len(t.Columns) == 0 {
					r.catalog.remove(t)
				}
			}
		case *syntax.Wrapped:
			if s.Kind != "explain" {
				apply(s.Stmt)
			}
		case *syntax.Block:
			for _, inner := range s.Body {
				apply(inner)
			}
		}
	}
	apply(unit.Stmt())
}

// place returns the catalog's table for a CREATE, and adds one if there is none.
func (d *definer) place(r *resolver, name syntax.Name) *Table {
	ref := r.path.complete(written(name))
	if t := r.catalog.Table(ref); t != nil {
		return t
	}
	// A listed table may be placed more or less exactly than the DDL places it.
	if found := r.catalog.Find(ref); len(found) == 1 && d.drafts[found[0]] == nil {
		return found[0]
	}
	t := &Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table}
	r.catalog.Add(t)
	return t
}

func (d *definer) drafted(r *resolver, name syntax.Name) *Table {
	if found := r.candidates(name); len(found) == 1 && d.drafts[found[0]] != nil {
		return found[0]
	}
	return nil
}

func (d *definer) edit(t *Table, f func([]Column) []Column) {
	d.drafts[t].edits = append(d.drafts[t].edits, f)
}

// editColumn changes one column, once the table has it.
func (d *definer) editColumn(t *Table, name string, f func(*Column)) {
	d.edit(t, func(columns []Column) []Column {
		if i := columnIndex(columns, name); i >= 0 {
			f(&columns[i])
		}
		return columns
	})
}

func columnIndex(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

func (d *definer) alter(r *resolver, s *syntax.Alter) {
	t := d.drafted(r, s.Name)
	for _, a := range s.Actions {
		if t == nil {
			return
		}
		name := a.Column.Name.Name
		switch a.Kind {
		case syntax.AddColumn:
			added := columnFrom(a.Column, r.text)
			d.edit(t, func(columns []Column) []Column {
				if columnIndex(columns, name) >= 0 {
					return columns
				}
				return append(columns, added)
			})
		case syntax.DropColumn:
			d.edit(t, func(columns []Column) []Column {
				return slices.DeleteFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
			})
		case syntax.RenameColumn:
			d.editColumn(t, name, func(c *Column) {
				c.Name = a.To.Last().Name
				c.Spelling = ""
			})
		case syntax.RenameTable:
			t = d.move(r, t, append(slices.Clone(s.Name[:max(len(s.Name)-len(a.To), 0)]), a.To...))
		case syntax.MoveTable:
			t = d.move(r, t, append(slices.Clone(a.To), s.Name.Last()))
		case syntax.Adopt:
			if child := d.drafted(r, a.To); child != nil {
				child.Parents = append(child.Parents, t.Ref(""))
			}
		case syntax.Inherit:
			if parent := r.storedTable(a.To, a.Span); parent != nil {
				t.Parents = append(t.Parents, parent.Ref(""))
			}
		case syntax.Rewrite, syntax.Disown: // a detached partition still holds its parent's data
		}
	}
}

// move gives a table's definition to another name.
func (d *definer) move(r *resolver, t *Table, name syntax.Name) *Table {
	moved := d.place(r, name)
	if moved != t {
		d.drafts[moved] = d.drafts[t]
		moved.Parents = t.Parents
		delete(d.drafts, t)
		if len(t.Columns) == 0 {
			r.catalog.remove(t)
		}
	}
	return moved
}

func (d *definer) comment(r *resolver, s *syntax.Comment) {
	if !s.Column {
		if t := d.drafted(r, s.Name); t != nil && t.Description == "" {
			t.Description = s.Text
		}
	} else if len(s.Name) > 1 {
		if t := d.drafted(r, s.Name[:len(s.Name)-1]); t != nil {
			d.editColumn(t, s.Name.Last().Name, func(c *Column) { c.Description = s.Text })
		}
	}
}

func columnFrom(def syntax.ColumnDef, text string) Column {
	return Column{Name: def.Name.Name, Spelling: spelling(def.Name, text), Type: text[def.Type.Start:def.Type.End], Description: def.Comment}
}

// complete works out a table's columns, after those of the tables that it needs.
func (d *definer) complete(t *Table) {
	dr := d.drafts[t]
	if dr == nil {
		return
	}
	delete(d.drafts, t) // so a cycle finds an open table
	listed, partial := t.Columns, t.Partial
	r := newResolver(d.opts)
	r.path = dr.path
	r.complete = d.complete
	r.wantSources = true
	var out Statement
	d.depth++
	r.resolveUnit(dr.unit, &out, func() {
		if d.depth > 10*syntax.MaxDepth {
			panic(limitError("it starts a chain of more than 10,000 views that each need a later one"))
		}
		r.defineTable(t, dr)
	})
	d.depth--
	r.release()
	if len(out.Problems) > 0 && dr.create.Query != nil {
		assumeWorst(t, out.Tables)
	} else if dr.create.Query != nil || dr.create.Clone != nil {
		t.Scans = Scans([]Statement{out})
	}
	if d.sources != nil {
		locateOrigins(t, d.sources[dr.file], dr.create)
	}
	t.Partial = t.Partial || partial
	if t.Description == "" {
		t.Description = dr.create.Comment
	}
	d.problems[dr.file] = append(append(d.problems[dr.file], out.Problems...), keepMeaning(t, listed)...)
}

// locateOrigins points each origin of a table at where its definition first names that column, or else at the table's name.
func locateOrigins(t *Table, file *sourcefile.File, s *syntax.Create) {
	name := nameSpan(s.Name)
	body := &sourcefile.File{Text: file.Text[name.End:s.End]}
	locate := func(origins []Origin) {
		for i := range origins {
			site := &Site{Out: file.Range(int(name.Start), int(name.End)), Opaque: origins[i].Function == UnknownTransform}
			if found := body.Find(origins[i].Column); found.End > 0 {
				site.Out = file.Range(int(name.End)+found.Start, int(name.End)+found.End)
			}
			origins[i].Site = site
		}
	}
	locate(t.Rest)
	for i := range t.Columns {
		locate(t.Columns[i].Origins)
	}
}

// defineTable gives t the columns that its CREATE and later edits give it.
func (r *resolver) defineTable(t *Table, dr *draft) {
	s := dr.create
	var columns []Column
	if s.Query != nil || s.Clone != nil {
		derived := r.capture(counted(r.createdColumns(nil, s))).table
		columns = derived.Columns
		t.Rest = derived.Rest
		t.Partial = derived.Partial
		t.Derived = true
		t.View = s.View
	}
	for i, name := range slices.Concat(s.Parents, s.Like) {
		if model := r.storedTable(name, nameSpan(name)); model != nil {
			t.Partial = t.Partial || model.Open()
			if i < len(s.Parents) {
				t.Parents = append(t.Parents, model.Ref(""))
			}
			for _, c := range model.Columns {
				if columnIndex(columns, c.Name) < 0 {
					columns = append(columns, Column{Name: c.Name, Spelling: c.Spelling, Type: c.Type})
				}
			}
		}
	}
	given := len(columns)
	for _, def := range s.Columns {
		c := columnFrom(def, r.text)
		if i := columnIndex(columns[:given], c.Name); i >= 0 {
			columns[i].Type, columns[i].Description = c.Type, c.Description
		} else {
			columns = append(columns, c)
		}
	}
	for _, edit := range dr.edits {
		columns = edit(columns)
	}
	t.Partial = t.Partial || s.Open
	t.setColumns(columns)
	for _, def := range s.Columns {
		if def.Value != nil && t.Column(def.Name.Name) != nil {
			sc := &scope{sources: []source{{table: t, access: -1, alias: s.Name.Last(), unaliased: true}}}
			t.Column(def.Name.Name).Origins = originsOf(r.sourcesOf(column{value: r.expr(sc, def.Value)}))
			t.Derived = true
		}
	}
}

// assumeWorst lets any column of a view that was not fully understood hold any column of its tables.
func assumeWorst(t *Table, tables []Access) {
	var all []Origin
	for _, a := range tables {
		all = append(all, Origin{Ref: a.Table.Ref(AnyColumn), Transform: Transform{Function: UnknownTransform, Derived: true}})
	}
	t.Derived = true
	t.Partial = true
	t.Rest = append(t.Rest, all...)
	for i := range t.Columns {
		t.Columns[i].Origins = append(slices.Clip(t.Columns[i].Origins), all...)
	}
}

// keepMeaning carries what people wrote about a table's columns over to those of the DDL.
func keepMeaning(t *Table, listed []Column) (problems []Problem) {
	var missing []Column
	for _, old := range nestedUnder(t, listed) {
		c := t.Column(old.Name)
		if c == nil {
			old.Declared = t.Derived
			missing = append(missing, old)
			if !t.Open() {
				problems = append(problems, missingColumn(t, old.Name))
			}
			continue
		}
		c.Tags = old.Tags
		c.Class = old.Class
		c.Accepted = old.Accepted
		c.Guess = old.Guess
		c.Fields = old.Fields
		c.Declassified = old.Declassified
		c.Origins = append(slices.Clip(c.Origins), old.Origins...)
		if old.Description != "" {
			c.Description = old.Description
		}
		if old.Type != "" {
			c.Type = old.Type
		}
	}
	if len(missing) > 0 {
		t.Partial = t.Open()
		t.setColumns(append(t.Columns, missing...))
	}
	return problems
}

// nestedUnder makes fields of the listed names that are paths into the DDL's columns.
func nestedUnder(t *Table, listed []Column) []Column {
	var columns, paths []Column
	for _, old := range listed {
		root, _, isPath := SplitField(old.Name)
		if isPath && t.Column(old.Name) == nil && t.Column(root) != nil {
			paths = append(paths, old)
		} else {
			columns = append(columns, old)
		}
	}
	for _, field := range paths {
		root, path, _ := SplitField(field.Name)
		if columnIndex(columns, root) < 0 {
			columns = append(columns, Column{Name: root})
		}
		field.Name = string(path)
		holder := &columns[columnIndex(columns, root)]
		holder.Fields = append(slices.Clip(holder.Fields), field)
	}
	return columns
}

func missingColumn(t *Table, name string) Problem {
	message := fmt.Sprintf("the DDL of %s has no column %q", t.Ref(""), name)
	if meant := prose.Nearest(name, (&source{table: t}).columnNames()); meant != "" {
		message += fmt.Sprintf("; did you mean %q?", meant)
	}
	return Problem{Kind: Unresolved, Message: message, Help: "Correct the name, or refresh the DDL."}
}
