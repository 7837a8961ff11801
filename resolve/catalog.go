package resolve

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Ref names a table or, with Column, a column. A part that is not known is empty.
type Ref struct {
	Database string `json:"database,omitempty"`
	Schema   string `json:"schema,omitempty"`
	Table    string `json:"table"`
	Column   string `json:"column,omitempty"`
}

// String joins the known parts with dots.
func (r Ref) String() string { return resolver.Ref(r).String() }

// A Table is a table or a view.
type Table struct {
	Database    string   `json:"database,omitempty"`
	Schema      string   `json:"schema,omitempty"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Columns are in the table's order. A table that lists none may have any.
	Columns []Column `json:"columns,omitempty"`
	// Partial is set when the table has more columns than it lists.
	Partial bool `json:"partial,omitempty"`
}

// Ref names one of the table's columns or, given "", the table.
func (t *Table) Ref(column string) Ref {
	return Ref{Database: t.Database, Schema: t.Schema, Table: t.Name, Column: column}
}

// A Column is a column of a Table.
type Column struct {
	Name        string   `json:"name"`
	Type        string   `json:"type,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Class says what the column holds, as in "pii.contact.email". Policies select columns by it.
	Class string `json:"class,omitempty"`
}

// A Catalog lists the known tables. A nil or zero Catalog is empty.
type Catalog resolver.Catalog

// NewCatalog returns a catalog of copies of the given tables. Of two with one name, the later wins.
func NewCatalog(tables ...*Table) *Catalog {
	var copies []*resolver.Table
	for _, t := range tables {
		if t != nil {
			copies = append(copies, t.internal())
		}
	}
	return (*Catalog)(resolver.NewCatalog(copies...))
}

// Tables returns copies of the catalog's tables.
func (c *Catalog) Tables() []*Table {
	var tables []*Table
	for _, t := range (*resolver.Catalog)(c).Tables() {
		tables = append(tables, tableOf(t))
	}
	return tables
}

func (t *Table) internal() *resolver.Table {
	table := &resolver.Table{
		Database:    t.Database,
		Schema:      t.Schema,
		Name:        t.Name,
		Description: t.Description,
		Tags:        slices.Clone(t.Tags),
		Partial:     t.Partial,
	}
	for _, c := range t.Columns {
		table.Columns = append(table.Columns, resolver.Column{Name: c.Name, Type: c.Type, Description: c.Description, Tags: slices.Clone(c.Tags), Class: c.Class})
	}
	return table
}

func tableOf(t *resolver.Table) *Table {
	table := &Table{
		Database:    t.Database,
		Schema:      t.Schema,
		Name:        t.Name,
		Description: t.Description,
		Tags:        slices.Clone(t.Tags),
		Partial:     t.Partial,
	}
	for _, c := range t.Columns {
		table.Columns = append(table.Columns, Column{Name: c.Name, Type: c.Type, Description: c.Description, Tags: slices.Clone(c.Tags), Class: c.Class})
	}
	return table
}
