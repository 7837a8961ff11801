package introspect

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/dsn"
	"github.com/govlint/govlint/parser"
)

// The three lists are joined here, because a join of information_schema's tables is very slow on MariaDB.
const (
	mysqlSchemas = ` WHERE table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')`
	mysqlTables  = `SELECT table_schema, table_name, IF(table_type = 'VIEW', '', COALESCE(table_comment, ''))
FROM information_schema.tables` + mysqlSchemas + ` %s ORDER BY 1, 2`
	mysqlViews   = `SELECT table_schema, table_name, COALESCE(view_definition, '') FROM information_schema.views` + mysqlSchemas + ` %s ORDER BY 1, 2`
	mysqlColumns = `SELECT table_schema, table_name, column_name, column_type, column_comment, COALESCE(generation_expression, '')
FROM information_schema.columns` + mysqlSchemas + ` %s ORDER BY 1, 2, ordinal_position`
)

func (b *builder) readMySQL(ctx context.Context, config *mysql.Config) error {
	b.Connector = "mysql"
	b.opts.Dialect = new(parser.MySQL)
	b.Schema = config.DBName
	if err := b.queryMySQL(ctx, config); err != nil {
		return fmt.Errorf("MySQL at %s: %w", config.Addr, dsn.WithoutPassword(err, config.Passwd))
	}
	return nil
}

func (b *builder) queryMySQL(ctx context.Context, config *mysql.Config) error {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	// The driver's own timeout does not cover the greeting, which another kind of server never sends.
	greeting, cancel := context.WithTimeout(ctx, dsn.ConnectTimeout)
	defer cancel()
	if err := db.PingContext(greeting); err != nil {
		return err
	}
	narrow := ""
	if config.DBName != "" && len(b.opts.Schemas) == 0 {
		narrow = "AND table_schema = DATABASE()"
	}
	var (
		schema, name, text string
		column             resolver.Column
	)
	for _, list := range []struct {
		query string
		into  []any
		each  func(*resolver.Table)
	}{
		{mysqlTables, []any{&schema, &name, &text}, func(t *resolver.Table) { t.Description = text }},
		{mysqlViews, []any{&schema, &name, &text}, func(t *resolver.Table) {
			b.definitions = append(b.definitions, definition{table: t, sql: text, schema: schema})
		}},
		{mysqlColumns, []any{&schema, &name, &column.Name, &column.Type, &column.Description, &text}, func(t *resolver.Table) {
			b.addColumn(t, column, unescapeQuotes(text))
		}},
	} {
		if err := eachRow(ctx, db, fmt.Sprintf(list.query, narrow), list.into, func() { list.each(b.table("", schema, name)) }); err != nil {
			return err
		}
	}
	return b.mysqlRoutines(ctx, db, narrow != "")
}

// unescapeQuotes undoes what MySQL does to the quotes of a generated column's expression.
func unescapeQuotes(expression string) string { return strings.ReplaceAll(expression, `\'`, `'`) }

func eachRow(ctx context.Context, db *sql.DB, query string, into []any, each func()) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		each()
	}
	return rows.Err()
}
