package resolver

import (
	"slices"
	"strings"
	"sync"

	sourcefile "github.com/govlint/govlint/internal/base/source"
)

// A Ref names a table or, with Column, a column. A part that is not known is empty.
type Ref struct {
	Database string `json:"database,omitempty"`
	Schema   string `json:"schema,omitempty"`
	Table    string `json:"table"`
	Column   string `json:"column,omitempty"`
}

// String joins the known parts with dots.
func (r Ref) String() string {
	parts := make([]string, 0, 4)
	for _, part := range [...]string{r.Database, r.Schema, r.Table, r.Column} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ".")
}

// Fold returns the name of a column, a table or a schema in the form in which names are
// compared: two name the same thing if their folds are equal.
func Fold(name string) string {
	if isFolded(name) {
		return name
	}
	return strings.ToLower(name)
}

// Fold folds each part of the name.
func (r Ref) Fold() Ref {
	return Ref{Database: Fold(r.Database), Schema: Fold(r.Schema), Table: Fold(r.Table), Column: Fold(r.Column)}
}

// WithColumn names another column of the same table or, given "", the table.
func (r Ref) WithColumn(column string) Ref {
	r.Column = column
	return r
}

// TableKey is the folded name of the table, without any column.
func (r Ref) TableKey() Ref { return r.WithColumn("").Fold() }

// A Table is a table, a view or a dbt model. It must not change once it is in use.
type Table struct {
	Database    string   `json:"database,omitempty"`
	Schema      string   `json:"schema,omitempty"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Columns     []Column `json:"columns,omitempty"`
	// Partial is set when the table has columns that are not listed.
	Partial bool `json:"partial,omitempty"`
	// Derived is set when the columns come from other relations, as their Origins say.
	Derived bool `json:"derived,omitempty"`
	// Rest gives the origins of the unlisted columns of a derived relation.
	Rest []Origin `json:"rest,omitempty"`
	// Scans say which rows a derived relation takes of the tables that it reads, where its definition is known.
	Scans []Scan `json:"scans,omitempty"`
	// Parents are the tables that this one is a partition of, or inherits from.
	Parents []Ref `json:"parents,omitempty"`
	// Model is set on a relation that dbt builds. It is never reported as ungoverned.
	Model bool `json:"model,omitempty"`
	// View is set on a derived relation that is known to be a view, so that a write to it is one to its origins.
	View bool `json:"view,omitempty"`
	// Scripted is set on a table that is known only from the scripts that create or fill it.
	Scripted bool `json:"scripted,omitempty"`
	// Filled is set when scripts store values of other columns in a table that is not derived. It may hold anything else too.
	Filled bool `json:"filled,omitempty"`
	// Unlisted is set on a table that SQL names and the catalog lacks.
	Unlisted bool `json:"-"`
	// System is set on an unlisted table of an engine's own catalog, such as information_schema.
	System bool `json:"-"`

	// scratch marks what a file creates for itself. Reads of it become reads of its origins.
	scratch bool

	// onUse is set on a table that Omitted made.
	onUse func(t *Table, byName bool)

	pending   *pendingTable
	indexOnce sync.Once
	nameIndex
}

// A Column is a column of a Table.
type Column struct {
	Name        string   `json:"name"`
	Type        string   `json:"type,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Spelling is the name as DDL wrote it, where that was in quotes or in mixed case.
	Spelling string `json:"spelling,omitempty"`
	// Class is a taxonomy type, such as "pii.contact.email".
	Class string `json:"class,omitempty"`
	// Accepted is set when Class is a guess that was accepted with many others, and not given to this one column.
	Accepted bool `json:"accepted,omitempty"`
	// Guess is a class that was proposed, and that nobody has reviewed yet.
	Guess   string   `json:"guess,omitempty"`
	Origins []Origin `json:"origins,omitempty"`
	// Fields are those of a struct or of JSON that have a class or tags of their own. The name of each is a FieldPath of keys.
	Fields []Column `json:"fields,omitempty"`
	// Declassified, if set, ends here the rules that follow the value, and those that select it by class or tag.
	Declassified *Declassification `json:"declassified,omitempty"`
	// Declared is set on a column of a derived relation that its SQL does not list, so
	// that it comes from the table's Rest: a marked column behind a star over an open table.
	Declared bool `json:"declared,omitempty"`
}

// An Origin is a column that a derived column is computed from.
// Its fields mean what they do in a Read.
type Origin struct {
	Ref
	Transform
	Except []string `json:"except,omitempty"`
	ByName bool     `json:"by_name,omitempty"`
	Use    Use      `json:"use,omitempty"`
	// Site is nil where the SQL is not at hand, as in a stored publication.
	Site *Site `json:"-"`
}

// UnknownTransform is the Function of an origin whose SQL is not known.
const UnknownTransform = "unknown"

// A Site says where an origin is written.
type Site struct {
	// Out is where the column that takes the origin is written.
	Out sourcefile.Range
	// When is the branch of a template that it needs, and Macro the macro that names it. Both may be empty.
	When, Macro string
	// Expansion is the first function that the SQL applies, if the origin's Function is a macro around that.
	Expansion string
	// Opaque is set when the SQL could not be read, so that the value may or may not arrive.
	Opaque bool
}

// HasOrigins reports whether values of other columns can be in the table's.
func (t *Table) HasOrigins() bool { return t.Derived || t.Filled }

// Uncatalogued reports whether nothing says what the table holds: neither the catalog, nor a query that defines it.
func (t *Table) Uncatalogued() bool { return (t.Unlisted || t.Scripted) && !t.Derived }

// Copy returns a table like t, to whose columns and origins more can be added.
func (t *Table) Copy() *Table {
	c := &Table{
		Database: t.Database, Schema: t.Schema, Name: t.Name, Description: t.Description, Tags: t.Tags,
		Columns: slices.Clone(t.Columns), Rest: slices.Clip(t.Rest), Scans: slices.Clone(t.Scans), Parents: t.Parents,
		Partial: t.Partial, Derived: t.Derived, Model: t.Model, View: t.View, Scripted: t.Scripted, Filled: t.Filled,
	}
	for i := range c.Columns {
		c.Columns[i].Origins = slices.Clip(c.Columns[i].Origins)
	}
	return c
}

// Open reports whether the table may have columns that it does not list.
func (t *Table) Open() bool { return t.Partial || len(t.Columns) == 0 }

// Ref names one of the table's columns or, given "", the table.
func (t *Table) Ref(column string) Ref { return Ref{t.Database, t.Schema, t.Name, column} }

// Key is the table's folded name.
func (t *Table) Key() Ref { return t.Ref("").Fold() }

// Column finds a listed column in any letter case. It returns nil if there is none.
func (t *Table) Column(name string) *Column {
	if i, ok := t.indexed().find(Fold(name)); ok {
		return &t.Columns[i]
	}
	return nil
}

// indexed builds the column index on first use: most tables of a big catalog are never read.
func (t *Table) indexed() *Table {
	t.indexOnce.Do(func() {
		keys := make([]string, len(t.Columns))
		for i := range t.Columns {
			keys[i] = Fold(t.Columns[i].Name)
		}
		t.nameIndex = newNameIndex(keys)
	})
	return t
}

// setColumns changes a table that nothing else is using yet.
func (t *Table) setColumns(columns []Column) {
	t.Columns = columns
	t.indexOnce = sync.Once{}
}
