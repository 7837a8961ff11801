// Package resolve works out which columns SQL statements read, and how.
// It is pure, and safe for concurrent use.
package resolve

import (
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

type (
	// A Catalog lists the known tables.
	Catalog = resolver.Catalog
	// A Table is a table or a view.
	Table = resolver.Table
	// A Column is a column of a Table.
	Column = resolver.Column
	// A Ref names a table or a column.
	Ref = resolver.Ref
	// Options says what names mean.
	Options = resolver.Options
	// A Statement is what one SQL statement does with data.
	Statement = resolver.Statement
)

// NewCatalog returns a catalog of the given tables.
func NewCatalog(tables ...*Table) *Catalog { return resolver.NewCatalog(tables...) }

// Statements resolves the statements of one file, in order.
func Statements(statements []parser.Statement, opts Options) []Statement {
	return resolver.Statements(statements, opts)
}
