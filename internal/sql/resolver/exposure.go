package resolver

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

var exposureKinds = [...]ChangeKind{
	syntax.Unread: Named, syntax.Copied: Cloned, syntax.Shared: Shared,
	syntax.Unprotected: Unprotected, syntax.Untagged: Unprotected, syntax.Unmasked: Unmasked, syntax.Unfiltered: Unfiltered,
	syntax.Granted: Granted, syntax.GrantedWrites: GrantedWrites, syntax.Owned: Owned, syntax.Delegated: Delegated,
}

// expose reports the ways in which a statement may show rows without querying them.
func (r *resolver) expose(exposures []syntax.Exposure) {
	for _, e := range exposures {
		if e.Kind == syntax.UnreadText {
			r.noteText(sqlText{value: e.Text.Value, at: e.Span, holder: "this option"})
			continue
		}
		change := Change{Kind: exposureKinds[e.Kind], Span: parser.Span(e.Span), Role: e.Role, Parent: e.Parent}
		if e.Name == nil || e.Level != syntax.TableLevel {
			change.Scope = r.scopeOf(e.Name, e.Level)
			r.out.Changes = append(r.out.Changes, change)
			continue
		}
		for _, target := range r.exposedTables(e) {
			change.Table = target.table
			r.exposeColumns(change, target.column, e.Columns)
		}
	}
}

func (r *resolver) exposeColumns(change Change, column string, listed []syntax.Ident) {
	r.spend(1 + len(listed))
	if column != "" || listed == nil {
		change.Column = column
		r.out.Changes = append(r.out.Changes, change)
		return
	}
	for _, name := range listed {
		change.Column = name.Name
		if c := change.Table.Column(name.Name); c != nil {
			change.Column = c.Name
		}
		r.out.Changes = append(r.out.Changes, change)
	}
}

// An exposed is a table or, with column, one of its columns.
type exposed struct {
	table  *Table
	column string
}

// exposedTables returns all that an exposure's name may mean.
func (r *resolver) exposedTables(e syntax.Exposure) (all []exposed) {
	if own := r.scratchNamed(e.Name); own != nil {
		if !own.table.scratch {
			return []exposed{{table: own.table}}
		}
		if e.Kind == syntax.Granted || e.Kind == syntax.Shared {
			return r.copiedInto(own.table)
		}
		return nil
	}
	tables := r.candidates(e.Name)
	if len(tables) == 0 && e.Kind != syntax.Unread && e.Kind != syntax.Shared { // most words that are skipped name no table
		tables = []*Table{r.tableAt(r.path.complete(written(e.Name)))}
	}
	for _, t := range tables {
		if e.Subject == nil || !slices.Contains(r.candidates(e.Subject), t) {
			all = append(all, exposed{table: t})
		}
	}
	return all
}

// copiedInto returns the columns whose values a table or view of the file's own holds unchanged.
func (r *resolver) copiedInto(own *Table) (all []exposed) {
	origins := slices.Clone(own.Rest)
	for _, c := range own.Columns {
		origins = append(origins, c.Origins...)
	}
	for _, o := range origins {
		if o.Use != UseOutput || o.Function != "" {
			continue
		}
		target := exposed{table: r.tableAt(Ref{Database: o.Database, Schema: o.Schema, Table: o.Table})}
		if o.Column != AnyColumn {
			target.column = o.Column
		}
		all = append(all, target)
	}
	return all
}

// scopeOf returns the schema or the database that a name stands for. Some engines call a schema a database, and some the reverse.
func (r *resolver) scopeOf(name syntax.Name, level syntax.Level) Ref {
	switch {
	case name == nil:
		return Ref{}
	case level == syntax.DatabaseLevel, len(name) == 1 && r.catalog.hasDatabase(name[0].Name):
		return Ref{Database: name.Last().Name}
	}
	return r.path.complete(written(append(slices.Clone(name), syntax.Ident{})))
}
