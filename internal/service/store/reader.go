package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Reader has the queries that work both inside a transaction and outside one.
type Reader struct {
	db       querier
	prepared map[string]*sql.Stmt // by their SQL
	postgres bool
	clock    func() time.Time
}

// A querier is a *sql.DB or a *sql.Tx.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Now returns the time on the store's clock, to the precision that is stored.
func (r *Reader) Now() time.Time { return r.clock().UTC().Truncate(time.Millisecond) }

// keyLookupContext returns the context for a query that reads one row by its key. On SQLite such
// a query always ends quickly, and a context that can be cancelled would cost it two goroutines.
func (r *Reader) keyLookupContext(ctx context.Context) context.Context {
	if r.postgres {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

// statement returns the prepared form of query, or nil if it has none.
func (r *Reader) statement(ctx context.Context, query string) *sql.Stmt {
	stmt := r.prepared[query]
	if tx, ok := r.db.(*sql.Tx); ok && stmt != nil {
		return tx.StmtContext(ctx, stmt)
	}
	return stmt
}

// row runs a query that returns at most one row.
func (r *Reader) row(ctx context.Context, query string, args ...any) *sql.Row {
	if stmt := r.statement(ctx, query); stmt != nil {
		return stmt.QueryRowContext(ctx, args...)
	}
	return r.db.QueryRowContext(ctx, query, args...)
}

// A scanner is one row of a result.
type scanner interface{ Scan(dest ...any) error }

// eachRow runs a query and calls visit with every row.
func (r *Reader) eachRow(ctx context.Context, visit func(scanner) error, query string, args ...any) error {
	rows, err := r.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// list runs a query and returns what scan makes of every row.
func list[T any](ctx context.Context, r *Reader, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	var items []T
	collect := func(row scanner) error {
		item, err := scan(row)
		items = append(items, item)
		return err
	}
	if err := r.eachRow(ctx, collect, query, args...); err != nil {
		return nil, err
	}
	return items, nil
}

// notFoundIfNoRows turns sql.ErrNoRows into an ErrNotFound that names what was sought.
// It returns any other error, or nil, as it is.
func notFoundIfNoRows(err error, kind, name string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s %q %w", kind, name, ErrNotFound)
	}
	return err
}

// A whereClause collects conditions, all of which must hold, and their arguments.
type whereClause struct {
	conditions []string
	args       []any
}

// add appends a condition, in which ? stands for value.
func (w *whereClause) add(condition string, value any) {
	w.args = append(w.args, value)
	placeholder := "$" + strconv.Itoa(len(w.args))
	w.conditions = append(w.conditions, strings.ReplaceAll(condition, "?", placeholder))
}

// addIfSet appends a condition unless value is empty.
func (w *whereClause) addIfSet(condition, value string) {
	if value != "" {
		w.add(condition, storable(value))
	}
}

func (w *whereClause) String() string { return " WHERE " + strings.Join(w.conditions, " AND ") }
