package enforce

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// TableName writes the shortest name that means a table in the project's SQL.
func TableName(e engine.Engine, ref resolver.Ref) string {
	settings := e.Settings()
	dialect := syntax.Dialects[settings.Dialect]
	inDatabase := ref.Database == "" || settings.Database == "" || strings.EqualFold(ref.Database, settings.Database)
	inSchema := ref.Schema == "" || strings.EqualFold(ref.Schema, cmp.Or(settings.Schema, dialect.DefaultSchema))
	name := dialect.Spell(ref.Table)
	if ref.Schema != "" && (!inSchema || !inDatabase) {
		name = dialect.Spell(ref.Schema) + "." + name
	}
	if !inDatabase {
		name = dialect.Spell(ref.Database) + "." + name
	}
	return name
}

// ColumnName writes a column's name as SQL needs it.
func ColumnName(e engine.Engine, column *resolver.Column) string {
	return cmp.Or(column.Spelling, syntax.Dialects[e.Settings().Dialect].Spell(column.Name))
}

// catalogName writes a table's name in full, so that no CTE can stand for it. Its last part is spelt as given.
func (q *Query) catalogName(table *resolver.Table, name, otherSchema string) string {
	schema := cmp.Or(table.Schema, otherSchema)
	if !q.isPostgres() {
		schema = cmp.Or(table.Schema, table.Database, otherSchema)
	}
	full := q.dialect.Quote(name)
	if schema == "" {
		return full
	}
	full = q.dialect.Quote(schema) + "." + full
	if q.isPostgres() && table.Database != "" {
		full = q.dialect.Quote(table.Database) + "." + full
	}
	return full
}

// exact returns an identifier as the engine compares the names of tables and their aliases.
func (q *Query) exact(name syntax.Ident) string {
	if name.Quoted || !q.isPostgres() {
		return name.Name
	}
	return strings.Map(func(r rune) rune { // PostgreSQL folds no other letters
		if 'A' <= r && r <= 'Z' {
			return unicode.ToLower(r)
		}
		return r
	}, name.Name)
}
