package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/govlint/govlint/internal/govern/enforce"
)

const (
	postgresIsSuperuser = `SELECT EXISTS (SELECT FROM pg_catalog.pg_roles r
WHERE (r.rolsuper OR r.rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
  AND pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER'))`

	// Every setting is the transaction's own, so that it holds behind a pooler too.
	postgresBegin = `BEGIN READ ONLY;
SET LOCAL statement_timeout = %[1]d; SET LOCAL idle_in_transaction_session_timeout = %[2]d;
SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO; SET LOCAL client_min_messages = error;
SELECT pg_catalog.set_config('search_path', pg_catalog.concat_ws(',', 'pg_catalog', nullif(pg_catalog.current_setting('search_path'), '')), true)`

	// An exact spelling beats the one in lower case, which beats any other.
	postgresRelation = `WITH found AS (
  SELECT c.oid, n.nspname, c.relname, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE lower(c.relname) = lower($2) AND lower(n.nspname) = lower($1) AND c.relkind IN ('r', 'p', 'f', 'v', 'm')
  ORDER BY n.nspname <> $1, n.nspname <> lower($1), c.relname <> $2, c.relname <> lower($2) LIMIT 1)
SELECT f.nspname::text, f.relname::text, f.relkind IN ('v', 'm'), a.attname::text, format_type(a.atttypid, NULL),
  EXISTS (SELECT FROM pg_constraint k WHERE k.conrelid = f.oid AND k.contype = 'p' AND NOT k.condeferrable AND a.attnum = ANY (k.conkey))
FROM found f JOIN pg_attribute a ON a.attrelid = f.oid AND a.attnum > 0 AND NOT a.attisdropped
WHERE has_any_column_privilege(f.oid, 'SELECT') ORDER BY a.attnum`

	// 16384 is the first id of what users make. An operator of theirs counts if its
	// name is new, or if it takes built-in types: one on a type of their own is part of that type.
	postgresOwnFunctions = `SELECT p.proname::text, p.proname::text FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE p.proname = ANY ($1::name[]) AND p.oid >= 16384 AND n.nspname = ANY (current_schemas(true))
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = p.tableoid AND d.objid = p.oid AND d.deptype = 'e')
UNION
SELECT o.oprname::text, p.proname::text FROM pg_operator o JOIN pg_proc p ON p.oid = o.oprcode
WHERE o.oid >= 16384 AND strpos($2, o.oprname) > 0
  AND (o.oprleft < 16384 AND o.oprright < 16384 OR NOT EXISTS (SELECT FROM pg_operator b WHERE b.oprname = o.oprname AND b.oid < 16384))
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = o.tableoid AND d.objid = o.oid AND d.deptype = 'e')`
)

type postgres struct {
	pool  *pgxpool.Pool
	begin string
}

func openPostgres(settings *pgx.ConnConfig, limits Limits) (*postgres, error) {
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, errors.New("one of the PG environment variables is not valid")
	}
	settings.RuntimeParams["client_encoding"] = "UTF8"
	if settings.RuntimeParams["application_name"] == "" {
		settings.RuntimeParams["application_name"] = "govlint"
	}
	// The driver's default only stops waiting, and leaves the query running.
	settings.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: stopTimeout}
	}
	settings.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		frontend := pgproto3.NewFrontend(r, w)
		frontend.SetMaxBodyLen(limits.Bytes + responseSlack)
		return frontend
	}
	config.ConnConfig = settings
	config.MaxConns = int32(limits.Queries)
	config.AfterConnect = refuseSuperuser
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	milliseconds := max(limits.Timeout.Milliseconds(), 1)
	return &postgres{pool, fmt.Sprintf(postgresBegin, milliseconds, milliseconds+stopTimeout.Milliseconds())}, nil
}

// responseSlack is what a row may take beyond the limit on bytes, before it is not even read.
const responseSlack = 1 << 20

func refuseSuperuser(ctx context.Context, conn *pgx.Conn) error {
	var superuser bool
	if err := conn.QueryRow(ctx, postgresIsSuperuser).Scan(&superuser); err != nil {
		return err
	}
	if superuser {
		return ErrSuperuser
	}
	return nil
}

func (p *postgres) close() { p.pool.Close() }

// transaction calls do in a transaction that the server holds read-only, and that is never committed.
func (p *postgres) transaction(ctx context.Context, do func(*pgx.Conn) error) error {
	conn, err := p.start(ctx)
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrSuperuser) && conn != nil {
		p.pool.Reset() // the server has restarted, so the other connections are dead too
		conn, err = p.start(ctx)
	}
	if err != nil {
		return connectionError(err)
	}
	defer conn.Release() // which closes a connection that is still in a transaction
	err = do(conn.Conn())
	if ctx.Err() == nil && !conn.Conn().IsClosed() {
		_, _ = conn.Exec(ctx, "ROLLBACK")
	}
	return err
}

// start begins a transaction. If it fails on a connection that it got, it returns that one, released.
func (p *postgres) start(ctx context.Context) (*pgxpool.Conn, error) {
	conn, err := p.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Conn().PgConn().Exec(ctx, p.begin).ReadAll(); err != nil {
		conn.Release()
		return conn, err
	}
	return conn, nil
}

func connectionError(err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case errors.Is(err, ErrSuperuser):
		return ErrSuperuser
	case !refused:
		return unreachable(err)
	case strings.HasPrefix(refusal.Code, "28"):
		return &Unavailable{loginRefused}
	case refusal.Code == "3D000" || refusal.Code == "42501":
		return &Unavailable{noDatabase}
	}
	return &Unavailable{notAccepting}
}

// postgresError words the failure of a statement. quotable says that no row has been read yet.
func postgresError(ctx context.Context, err error, quotable bool) error {
	failure, failed := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !failed:
		return unreachable(err)
	case failure.Code == "57014" && strings.Contains(failure.Message, "user request"):
		return &Failure{failure.Code, "someone cancelled the query in the database"}
	case failure.Code == "57014":
		return ErrTimeout
	case strings.HasPrefix(failure.Code, "57P"), strings.HasPrefix(failure.Code, "08"):
		return &Unavailable{notAccepting}
	case quotable && failure.Position > 0: // the parser's errors have a place; the planner's, which can see statistics, have none
		return &Failure{failure.Code, failure.Message}
	}
	return withheld(failure.Code)
}

func (p *postgres) check(ctx context.Context) error {
	return p.transaction(ctx, func(*pgx.Conn) error { return nil })
}

func (p *postgres) relation(ctx context.Context, schema, name string) (*enforce.Relation, error) {
	var relation enforce.Relation
	err := p.transaction(ctx, func(conn *pgx.Conn) error {
		var column enforce.Column
		rows, _ := conn.Query(ctx, postgresRelation, schema, name) // ForEachRow returns its error
		_, err := pgx.ForEachRow(rows, []any{&relation.Schema, &relation.Name, &relation.View, &column.Name, &column.Type, &column.InKey}, func() error {
			relation.Columns = append(relation.Columns, column)
			return nil
		})
		return postgresError(ctx, err, false)
	})
	if err != nil || relation.Columns == nil {
		return nil, err
	}
	return &relation, nil
}

func (p *postgres) ownFunctions(ctx context.Context, calls enforce.Calls) (own []enforce.OwnFunction, err error) {
	err = p.transaction(ctx, func(conn *pgx.Conn) (err error) {
		rows, _ := conn.Query(ctx, postgresOwnFunctions, calls.Functions, calls.Operators) // CollectRows returns its error
		own, err = pgx.CollectRows(rows, pgx.RowToStructByPos[enforce.OwnFunction])
		return postgresError(ctx, err, false)
	})
	return own, err
}

// query reads through a cursor, which takes nothing but a query, and makes no more rows than are fetched.
// It uses the extended protocol, in which the server refuses a second statement.
func (p *postgres) query(ctx context.Context, sql string, into *Result) error {
	return p.transaction(ctx, func(conn *pgx.Conn) error {
		wire := conn.PgConn()
		if _, err := wire.ExecParams(ctx, "DECLARE govlint NO SCROLL CURSOR FOR "+sql, nil, nil, nil, nil).Close(); err != nil {
			return postgresError(ctx, err, true)
		}
		rows := wire.ExecParams(ctx, fmt.Sprintf("FETCH %d FROM govlint", into.maxRows+1), nil, nil, nil, nil)
		var kinds []kind
		for _, field := range rows.FieldDescriptions() {
			into.Columns = append(into.Columns, field.Name)
			kinds = append(kinds, postgresKind(field.DataTypeOID))
		}
		for rows.NextRow() {
			if !into.add(kinds, rows.Values()) && into.bytesLeft < 0 {
				_ = wire.Conn().Close() // the rest may be large, and the server has finished making it
				break
			}
		}
		_, err := rows.Close()
		if _, tooLarge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); tooLarge || into.bytesLeft < 0 {
			into.Truncated = true
			return nil
		}
		return postgresError(ctx, err, false)
	})
}

func postgresKind(oid uint32) kind {
	switch oid {
	case pgtype.BoolOID:
		return boolean
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID:
		return number
	}
	return text
}
