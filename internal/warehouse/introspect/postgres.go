package introspect

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/dsn"
	"github.com/govlint/govlint/parser"
)

// Unlike information_schema, pg_catalog lists materialized views, and tables that the user may not read.
// The query leaves out what extensions own.
const (
	postgresRelations = `
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend e WHERE e.classid = c.tableoid AND e.objid = c.oid AND e.deptype = 'e')`

	postgresTables = `SELECT c.oid, n.nspname, c.relname, coalesce(pg_catalog.obj_description(c.oid, 'pg_class'), ''),
  CASE WHEN c.relkind IN ('v', 'm') THEN pg_catalog.pg_get_viewdef(c.oid) ELSE '' END,
  ARRAY(SELECT i.inhparent FROM pg_catalog.pg_inherits i WHERE i.inhrelid = c.oid ORDER BY i.inhseqno)` + postgresRelations + `
ORDER BY n.nspname, c.relname`

	postgresColumns = `SELECT a.attrelid, a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), coalesce(d.description, ''),
  coalesce(pg_catalog.pg_get_expr(g.adbin, g.adrelid), '')
FROM pg_catalog.pg_attribute a
LEFT JOIN pg_catalog.pg_description d ON d.objoid = a.attrelid AND d.objsubid = a.attnum AND d.classoid = 'pg_catalog.pg_class'::regclass
LEFT JOIN pg_catalog.pg_attrdef g ON g.adrelid = a.attrelid AND g.adnum = a.attnum AND a.attgenerated <> ''
WHERE a.attnum > 0 AND NOT a.attisdropped AND a.attrelid IN (SELECT c.oid` + postgresRelations + `)
ORDER BY a.attrelid, a.attnum`

	// With one schema on the path, the server qualifies every name that is in another.
	postgresSetUp = `SELECT current_database(), coalesce(current_schema(), ''), set_config('search_path', coalesce(quote_ident(current_schema()), ''), true)`
)

func (b *builder) readPostgres(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return dsn.WithoutPassword(err, config.Password)
	}
	defer conn.Close(ctx)
	b.Connector = "postgres"
	b.opts.Dialect = new(parser.Postgres)
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, postgresSetUp).Scan(&b.Database, &b.Schema, nil); err != nil {
			return err
		}
		if err := b.postgresRoutines(ctx, tx); err != nil {
			return err
		}
		tables, err := b.postgresTables(ctx, tx)
		if err != nil {
			return err
		}
		return b.postgresColumns(ctx, tx, tables)
	})
	return dsn.WithoutPassword(err, config.Password)
}

func (b *builder) postgresTables(ctx context.Context, tx pgx.Tx) (map[uint32]*resolver.Table, error) {
	var (
		oid                         uint32
		schema, name, comment, view string
		inherits                    []uint32
	)
	tables := map[uint32]*resolver.Table{}
	parents := map[*resolver.Table][]uint32{}
	rows, _ := tx.Query(ctx, postgresTables) // ForEachRow returns its error
	_, err := pgx.ForEachRow(rows, []any{&oid, &schema, &name, &comment, &view, &inherits}, func() error {
		t := b.table(b.Database, schema, name)
		tables[oid] = t
		t.Description = comment
		parents[t] = append(parents[t], inherits...)
		if view != "" {
			b.definitions = append(b.definitions, definition{table: t, sql: view, schema: b.Schema})
		}
		return nil
	})
	for t, oids := range parents {
		for _, oid := range oids {
			if parent := tables[oid]; parent != nil {
				t.Parents = append(t.Parents, parent.Ref(""))
			}
		}
	}
	return tables, err
}

func (b *builder) postgresColumns(ctx context.Context, tx pgx.Tx, tables map[uint32]*resolver.Table) error {
	var (
		oid       uint32
		column    resolver.Column
		generated string
	)
	rows, _ := tx.Query(ctx, postgresColumns) // ForEachRow returns its error
	_, err := pgx.ForEachRow(rows, []any{&oid, &column.Name, &column.Type, &column.Description, &generated}, func() error {
		b.addColumn(tables[oid], column, generated)
		return nil
	})
	return err
}
