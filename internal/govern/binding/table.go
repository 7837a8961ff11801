package binding

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Table holds the rows of a table, of its columns, and of the tables that it is a partition of.
type Table struct {
	Table *resolver.Table
	// Own are the rows on the table as a whole.
	Own []*Row
	// Instructions lists what the table and its columns have rows for. With none, the table is ungoverned.
	Instructions []*policy.Instruction

	index   *Index
	columns map[string][]*Row // by lower-case name
	fields  map[string][]*Row // the rows of each column's fields, likewise
	named   []string          // the columns that have rows
	rest    []*Row            // for any column that is neither listed nor named
	guessed *guesses          // nil unless the index guesses
	parents []*Table
	// namesakes are the tables of the catalog that an uncatalogued one may be, if they have rules or origins.
	namesakes []*Table
	// inherited is nil unless the table is derived.
	inherited func() []*policy.Instruction
}

// Of returns the rows of a table, which need not be in the catalog.
func (x *Index) Of(table *resolver.Table) *Table {
	if t, ok := x.tables.Load(table); ok {
		return t.(*Table)
	}
	listed := x.Catalog.Table(table.Ref(""))
	if listed != nil && listed != table {
		// SQL that alters or recreates a table does not free it from the catalog's classes and tags.
		return x.Of(listed).withParents(x.ancestors(table))
	}
	t := x.compile(table).withParents(x.ancestors(table))
	if table.HasOrigins() {
		t.inherited = sync.OnceValue(func() []*policy.Instruction { return x.inherited(table) })
	}
	if listed == nil {
		return x.withNamesakes(t) // each statement has its own copy of such a table, so keeping it would only leak
	}
	stored, _ := x.tables.LoadOrStore(table, x.withNamesakes(t))
	return stored.(*Table)
}

// Inherited lists the instructions that follow values into the columns of a derived table.
func (t *Table) Inherited() []*policy.Instruction {
	if t.inherited == nil {
		return nil
	}
	return t.inherited()
}

func (x *Index) inherited(table *resolver.Table) []*policy.Instruction {
	var all []*policy.Instruction
	seen := map[*policy.Instruction]bool{}
	follow := func(column string) {
		for _, up := range x.governed.Upstream(resolver.Read{Table: table, Column: column}) {
			origin := x.Of(up.Table)
			rows := slices.Concat(origin.Own, origin.Column(up.Column))
			if up.Column == resolver.AnyColumn {
				rows = origin.All()
			}
			for _, row := range rows {
				if (row.Scope.Column != "" || row.Kind.OnUse()) && row.Guess == "" && !seen[row.Instruction] {
					seen[row.Instruction] = true
					all = append(all, row.Instruction)
				}
			}
		}
		for _, followed := range x.FollowedAccess(resolver.Read{Table: table, Column: column}, time.Time{}) {
			if !seen[followed.Row.Instruction] {
				seen[followed.Row.Instruction] = true
				all = append(all, followed.Row.Instruction)
			}
		}
	}
	for i := range table.Columns {
		follow(table.Columns[i].Name)
	}
	follow(resolver.AnyColumn)
	return all
}

func (x *Index) ancestors(table *resolver.Table) []*Table {
	var all []*Table
	for _, parent := range x.Catalog.Ancestors(table) {
		all = append(all, x.compile(parent))
	}
	return all
}

func (t *Table) withParents(parents []*Table) *Table {
	if len(parents) == 0 {
		return t
	}
	child := *t
	child.parents = slices.Concat(t.parents, parents)
	child.Instructions = slices.Clone(t.Instructions)
	for _, parent := range parents {
		child.Own = inherit(child.Own, parent.Own)
		child.Instructions = append(child.Instructions, parent.Instructions...)
	}
	return &child
}

// inherit adds a parent's rows to a child's, but for the instructions that reach the child anyway.
func inherit(own, parent []*Row) []*Row {
	all := slices.Clip(own)
	for _, row := range parent {
		if row.Conflict != nil || !slices.ContainsFunc(own, func(r *Row) bool { return r.Instruction == row.Instruction && r.Field == row.Field }) {
			all = append(all, row)
		}
	}
	return all
}

// Column returns the rows scoped to a column. The caller must not change the list.
func (t *Table) Column(name string) []*Row {
	rows := t.ownColumn(name)
	if len(rows) > 0 && slices.ContainsFunc(t.parents, func(parent *Table) bool { return parent.Table.Column(name) != nil }) {
		// What the parent says of the column takes the place of a guess.
		rows = slices.DeleteFunc(slices.Clone(rows), func(row *Row) bool { return row.Guess != "" })
	}
	for _, parent := range t.parents {
		rows = inherit(rows, parent.ownColumn(name))
	}
	return rows
}

func (t *Table) ownColumn(name string) []*Row {
	if len(t.fields) == 0 {
		return t.wholeColumn(name)
	}
	return slices.Concat(t.wholeColumn(name), t.fields[strings.ToLower(name)])
}

func (t *Table) wholeColumn(name string) []*Row {
	if t.columns == nil && t.guessed == nil {
		return nil
	}
	key := strings.ToLower(name)
	if rows, ok := t.columns[key]; ok {
		return rows
	}
	if t.rest == nil && t.guessed == nil || t.Table.Column(key) != nil {
		return nil
	}
	if t.guessed == nil || name == resolver.AnyColumn {
		return t.rest
	}
	return t.guessUnlisted(name)
}

// Names lists the columns that have rows, and resolver.AnyColumn if unlisted ones do.
func (t *Table) Names() []string {
	names := slices.Clip(t.named)
	rest := t.rest != nil
	for _, parent := range t.parents {
		for _, name := range parent.named {
			if !resolver.ContainsName(names, name) {
				names = append(names, name)
			}
		}
		rest = rest || parent.rest != nil
	}
	if rest && t.Table.Open() {
		names = append(names, resolver.AnyColumn)
	}
	return names
}

// All returns the rows of the table and of all its columns.
func (t *Table) All() []*Row {
	all := slices.Clone(t.Own)
	for _, name := range t.Names() {
		all = append(all, t.Column(name)...)
	}
	return all
}
