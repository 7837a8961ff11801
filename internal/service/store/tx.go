package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
)

// A Reader holds the queries that work both inside a transaction and outside.
type Reader struct {
	db interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
		QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	}
	prepared map[string]*sql.Stmt
	postgres bool
	clock    func() time.Time
}

// Now is the store's clock, at the precision that it stores.
func (r *Reader) Now() time.Time { return r.clock().UTC().Truncate(time.Millisecond) }

// brief is the context for a look-up by key. SQLite's ends by itself, and watching a context would cost it two goroutines.
func (r *Reader) brief(ctx context.Context) context.Context {
	if r.postgres {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

// statement returns the prepared form of query, or nil.
func (r *Reader) statement(ctx context.Context, query string) *sql.Stmt {
	stmt := r.prepared[query]
	if tx, ok := r.db.(*sql.Tx); ok && stmt != nil {
		return tx.StmtContext(ctx, stmt)
	}
	return stmt
}

func (r *Reader) row(ctx context.Context, query string, args ...any) *sql.Row {
	if stmt := r.statement(ctx, query); stmt != nil {
		return stmt.QueryRowContext(ctx, args...)
	}
	return r.db.QueryRowContext(ctx, query, args...)
}

// A scanner is one row of a result.
type scanner interface{ Scan(dest ...any) error }

// list runs a query and scans every row.
func list[T any](ctx context.Context, r *Reader, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	rows, err := r.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// missing turns "no rows" into an ErrNotFound that names what was sought.
func missing(err error, kind, name string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s %q %w", kind, name, ErrNotFound)
	}
	return err
}

// A Tx is a transaction that holds its workspace's lock, so what it reads of
// that workspace stays true until it commits, on every replica.
type Tx struct {
	Reader
	// Workspace is the locked workspace.
	Workspace Workspace
	tx        *sql.Tx
	tree      tree
}

const lockWorkspace = "SELECT " + workspaceColumns + ", ledger_tree FROM workspaces WHERE name = $1"

// Update runs change in one durable transaction, and undoes all of it on an
// error. Inside, use only tx: the Store's own writes would wait for it.
func (s *Store) Update(ctx context.Context, workspace string, change func(tx *Tx) error) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.lock(ctx, workspace); err != nil {
			return err
		}
		return change(tx)
	})
}

func (s *Store) transact(ctx context.Context, change func(tx *Tx) error) error {
	raw, err := s.writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer raw.Rollback() //nolint:errcheck // after Commit it has nothing to do
	tx := &Tx{Reader: Reader{db: raw, prepared: s.prepared, postgres: s.postgres, clock: s.clock}, tx: raw}
	if err := change(tx); err != nil {
		return err
	}
	if err := raw.Commit(); err != nil {
		return err
	}
	s.commits.Add(1)
	return nil
}

func (tx *Tx) lock(ctx context.Context, workspace string) error {
	query := lockWorkspace
	if tx.postgres { // SQLite locked the whole file at BEGIN
		query += " FOR NO KEY UPDATE"
	}
	var edge []byte
	if err := tx.row(ctx, query, workspace).Scan(append(tx.Workspace.fields(), &edge)...); err != nil {
		return missing(err, "workspace", workspace)
	}
	return tx.tree.load(tx.Workspace.Records, edge)
}

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	var err error
	if stmt := tx.statement(ctx, query); stmt != nil {
		_, err = stmt.ExecContext(ctx, args...)
	} else {
		_, err = tx.tx.ExecContext(ctx, query, args...)
	}
	return err
}

// A bulkInsert adds many rows to one table.
type bulkInsert struct {
	into  string
	width int
}

// one is SQLite's form. Its driver looks each $n up by name, but not a ?.
func (b bulkInsert) one() string {
	return "INSERT INTO " + b.into + " VALUES (?" + strings.Repeat(",?", b.width-1) + ")"
}

func (b bulkInsert) query(rows int) string {
	query := []byte("INSERT INTO " + b.into + " VALUES (")
	for i := range rows * b.width {
		if i > 0 && i%b.width == 0 {
			query = append(query, "),("...)
		} else if i > 0 {
			query = append(query, ',')
		}
		query = strconv.AppendInt(append(query, '$'), int64(i+1), 10)
	}
	return string(query) + ")"
}

// insert spares PostgreSQL a round trip per row, and SQLite a new statement per batch size.
func (tx *Tx) insert(ctx context.Context, b bulkInsert, values []any) error {
	if !tx.postgres {
		stmt := tx.statement(ctx, b.one())
		for ; len(values) > 0; values = values[b.width:] {
			if _, err := stmt.ExecContext(ctx, values[:b.width]...); err != nil {
				return err
			}
		}
	}
	for len(values) > 0 {
		rows := min(len(values)/b.width, 64)
		if err := tx.exec(ctx, b.query(rows), values[:rows*b.width]...); err != nil {
			return err
		}
		values = values[rows*b.width:]
	}
	return nil
}

// millis is a time as stored, with the zero time as 0. Pass millis(t) to a
// statement, and scan into (*millis)(&t).
type millis time.Time

func (m millis) Value() (driver.Value, error) {
	if time.Time(m).IsZero() {
		return int64(0), nil
	}
	return time.Time(m).UnixMilli(), nil
}

func (m *millis) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a stored time is a %T", value)
	}
	if *m = (millis{}); n != 0 {
		*m = millis(time.UnixMilli(n).UTC())
	}
	return nil
}

// NewID returns a UUID that sorts by time, which keeps index writes together.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// checkName accepts one printable line of 1 to limit characters.
func checkName(what, name string, limit int) error {
	if name == "" || name != strings.TrimSpace(name) || !utf8.ValidString(name) || utf8.RuneCountInString(name) > limit ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("%s %q is %w: use 1 to %d printable characters, with no space at either end", what, name, ErrInvalid, limit)
	}
	return nil
}

// storable replaces what PostgreSQL refuses in text.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
