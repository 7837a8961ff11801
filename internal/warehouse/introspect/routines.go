package introspect

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// The query leaves out what extensions own, aggregates, and trigger functions, which no query can call.
const postgresRoutines = `SELECT n.nspname, p.proname, pg_catalog.pg_get_functiondef(p.oid)
FROM pg_catalog.pg_proc p
JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
WHERE p.prokind IN ('f', 'p') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND p.prorettype NOT IN ('pg_catalog.trigger'::regtype, 'pg_catalog.event_trigger'::regtype)
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend e WHERE e.classid = p.tableoid AND e.objid = p.oid AND e.deptype IN ('e', 'i'))
ORDER BY 1, 2, 3`

func (b *builder) postgresRoutines(ctx context.Context, tx pgx.Tx) error {
	var schema, name, definition string
	rows, _ := tx.Query(ctx, postgresRoutines) // ForEachRow returns its error
	_, err := pgx.ForEachRow(rows, []any{&schema, &name, &definition}, func() error {
		b.addRoutine(b.Database, schema, name, definition)
		return nil
	})
	b.ListsRoutines = true
	return err
}

func (b *builder) addRoutine(database, schema, name, definition string) {
	b.Routines = append(b.Routines, &resolver.Routine{Database: database, Schema: schema, Name: name, SQL: definition})
}

const mysqlRoutines = `SELECT routine_schema, routine_name, routine_type FROM information_schema.routines
WHERE routine_type IN ('FUNCTION', 'PROCEDURE') AND routine_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
  %s ORDER BY 1, 2, 3`

// mysqlRoutines reads the routines of the current schema, or of all. It asks for each
// by SHOW CREATE, since information_schema drops the escapes of the strings in a body.
func (b *builder) mysqlRoutines(ctx context.Context, db *sql.DB, onlyCurrent bool) error {
	narrow := ""
	if onlyCurrent {
		narrow = "AND routine_schema = DATABASE()"
	}
	type listed struct{ schema, name, kind string }
	var all []listed
	var row listed
	if err := eachRow(ctx, db, fmt.Sprintf(mysqlRoutines, narrow), []any{&row.schema, &row.name, &row.kind}, func() { all = append(all, row) }); err != nil {
		return err
	}
	definer := regexp.MustCompile(`^CREATE DEFINER=\S+ `)
	var hidden []string
	for _, rt := range all {
		var mode string
		var definition, ignored sql.NullString
		show := fmt.Sprintf("SHOW CREATE %s %s.%s", rt.kind, quoted(rt.schema, parser.MySQL), quoted(rt.name, parser.MySQL))
		if err := db.QueryRowContext(ctx, show).Scan(&ignored, &mode, &definition, &ignored, &ignored, &ignored); err != nil {
			return err
		}
		if !definition.Valid || readsDifferently(mode, definition.String) {
			hidden = append(hidden, rt.schema+"."+rt.name)
			continue
		}
		b.addRoutine("", rt.schema, rt.name, definer.ReplaceAllString(definition.String, "CREATE "))
	}
	if len(hidden) > 0 {
		b.warn("routines whose SQL this user may not see, or that were created under a sql_mode that changes how quotes are read, "+
			"are not imported, so their calls are not followed (%d, such as %s)", len(hidden), hidden[0])
	}
	b.ListsRoutines = true
	return nil
}

// readsDifferently reports whether a sql_mode gives a definition other strings and names than the default one does.
func readsDifferently(mode, definition string) bool {
	return strings.Contains(mode, "ANSI_QUOTES") && strings.Contains(definition, `"`) ||
		strings.Contains(mode, "NO_BACKSLASH_ESCAPES") && strings.Contains(definition, `\`)
}

// finishRoutines keeps the routines that were asked for, without the credentials in them.
func (b *builder) finishRoutines() {
	b.Routines = slices.DeleteFunc(b.Routines, func(rt *resolver.Routine) bool {
		return rt.SQL == "" || len(b.opts.Schemas) > 0 && !resolver.ContainsName(b.opts.Schemas, rt.Schema)
	})
	b.Routines = resolver.WithoutSecrets(b.Routines)
}
