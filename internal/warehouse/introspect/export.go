package introspect

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// An exported is what the rows of a CSV export say of one relation.
type exported struct {
	columns        []exportedColumn
	tableType, sql string
	trimmed        bool
}

type exportedColumn struct {
	packedColumn
	generated string
	position  int
}

// readCSV reads an export of information_schema.columns.
func (b *builder) readCSV(file source.File) error {
	s, err := openSheet(file)
	if err != nil {
		return err
	}
	relations := map[*resolver.Table]*exported{}
	for {
		cells, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		b.addRow(relations, &s.header, cells)
	}
	clear(b.interned)
	var untyped []string
	for _, t := range b.Tables {
		relation := relations[t]
		if relation == nil {
			continue
		}
		slices.SortStableFunc(relation.columns, func(x, y exportedColumn) int { return cmp.Compare(x.position, y.position) })
		b.addExported(t, relation.columns)
		relation.columns = nil // so that a large export is not held twice
		if relation.sql != "" || len(t.Parents) == 0 && holdsOthersRows(relation.tableType) {
			b.definitions = append(b.definitions, definition{table: t, sql: relation.sql, schema: t.Schema, pathUnknown: true})
		} else if relation.tableType == "" {
			untyped = append(untyped, t.Ref("").String())
		}
	}
	if len(untyped) > 0 {
		b.warn("%s: relations without a table_type are taken for tables, so rules do not follow values into any view or materialized view among them (%d, such as %s); "+
			"export with the query in docs/catalog.md", file.Path, len(untyped), untyped[0])
	}
	return nil
}

func (b *builder) addExported(t *resolver.Table, columns []exportedColumn) {
	if b.packed != nil && !slices.ContainsFunc(columns, func(c exportedColumn) bool { return c.generated != "" }) {
		packed := make([]packedColumn, len(columns))
		for i, c := range columns {
			packed[i] = c.packedColumn
		}
		b.packed[t] = packed
		return
	}
	t.Columns = slices.Grow(t.Columns, len(columns))
	for _, c := range columns {
		b.addColumn(t, resolver.Column{Name: c.name, Type: c.dataType, Description: c.comment}, c.generated)
	}
}

func (b *builder) addRow(relations map[*resolver.Table]*exported, h *header, cells []string) {
	database := cell(cells, h.database)
	schema := cell(cells, h.schema)
	generated := cell(cells, h.generated)
	dialect := b.opts.Dialect
	if dialect == nil && database == mysqlCatalog {
		dialect = new(parser.MySQL)
	}
	if isSystemSchema(schema, dialect) {
		return
	}
	if dialect != nil && *dialect == parser.MySQL {
		generated = unescapeQuotes(generated)
		if database == mysqlCatalog {
			database = ""
		}
	}
	t := b.table(cmp.Or(database, b.opts.Database), cmp.Or(schema, b.opts.Schema), cells[h.table])
	relation := relations[t]
	if relation == nil {
		relation = &exported{}
		relations[t] = relation
	}
	if last := b.lastExported; last != relation && last != nil && !last.trimmed {
		last.columns = slices.Clone(last.columns) // without the room to grow, since most exports are done with it
		last.trimmed = true
	}
	b.lastExported = relation
	relation.tableType = cmp.Or(relation.tableType, cell(cells, h.tableType))
	relation.sql = cmp.Or(cell(cells, h.definition), relation.sql)
	at, _ := position(cell(cells, h.position)) // next has checked it
	relation.columns = append(relation.columns, exportedColumn{
		packedColumn: packedColumn{name: b.intern(cells[h.column]), dataType: b.intern(cell(cells, h.dataType)), comment: strings.Clone(cell(cells, h.comment))},
		generated:    strings.Clone(generated),
		position:     at,
	})
	if name := cell(cells, h.baseTable); name != "" {
		base := resolver.Ref{Database: cmp.Or(cell(cells, h.baseDatabase), t.Database), Schema: cmp.Or(cell(cells, h.baseSchema), t.Schema), Table: name}
		if !slices.Contains(t.Parents, base) {
			t.Parents = append(t.Parents, base)
		}
	}
}

// intern returns a copy of a cell, which would otherwise keep its whole row in memory. Most names and types come many times.
func (b *builder) intern(text string) string {
	known, ok := b.interned[text]
	if !ok {
		known = strings.Clone(text)
		b.interned[known] = known
	}
	return known
}

// mysqlCatalog is the table_catalog of every table in MySQL.
const mysqlCatalog = "def"

// systemSchemas are those that each engine has beside information_schema. Elsewhere the names are free to use.
var systemSchemas = map[parser.Dialect][]string{
	parser.Postgres: {"pg_catalog"},
	parser.DuckDB:   {"pg_catalog"},
	parser.Redshift: {"pg_catalog", "pg_internal", "pg_automv"},
	parser.MySQL:    {"mysql", "sys", "performance_schema"},
	parser.TSQL:     {"sys"},
}

// isSystemSchema takes a nil dialect for one that is not known.
func isSystemSchema(schema string, dialect *parser.Dialect) bool {
	switch {
	case strings.EqualFold(schema, "information_schema"):
		return true
	case dialect == nil:
		return strings.EqualFold(schema, "pg_catalog")
	}
	return resolver.ContainsName(systemSchemas[*dialect], schema)
}

// holdsOthersRows reports whether a table_type is that of a view of any kind, or of a copy that the warehouse keeps.
func holdsOthersRows(tableType string) bool {
	tableType = strings.ToUpper(tableType)
	if tableType == "V" || tableType == "M" { // PostgreSQL's relkind
		return true
	}
	return slices.ContainsFunc([]string{"VIEW", "MATERIALIZED", "DYNAMIC", "STREAMING", "CLONE", "SNAPSHOT", "SYNONYM"}, func(word string) bool {
		return strings.Contains(tableType, word)
	})
}
