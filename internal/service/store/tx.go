package store

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/service/ledger"
)

// A Tx is a transaction that holds its workspace's lock. What it reads of that workspace
// therefore stays true until it commits, on every replica.
type Tx struct {
	Reader
	// Workspace is the locked workspace.
	Workspace Workspace
	tx        *sql.Tx
	tree      *ledger.Tree
}

// Update runs change in one durable transaction, and undoes all of it if change returns an error.
// change must use only tx: a write through the Store would wait for this transaction to end.
func (s *Store) Update(ctx context.Context, workspace string, change func(tx *Tx) error) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.lock(ctx, workspace); err != nil {
			return err
		}
		return change(tx)
	})
}

// transact is Update without the lock, for changes that belong to no existing workspace.
func (s *Store) transact(ctx context.Context, change func(tx *Tx) error) error {
	sqlTx, err := s.writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback() //nolint:errcheck // after Commit it has nothing to do
	tx := &Tx{
		Reader: Reader{db: sqlTx, prepared: s.preparedWrites, postgres: s.postgres, clock: s.clock},
		tx:     sqlTx,
	}
	if err := change(tx); err != nil {
		return err
	}
	if err := sqlTx.Commit(); err != nil {
		return err
	}
	s.commits.Add(1)
	return nil
}

const lockWorkspace = "SELECT " + workspaceColumns + ", ledger_tree FROM workspaces WHERE name = $1"

// lock locks a workspace, and reads its settings and its ledger's tree.
func (tx *Tx) lock(ctx context.Context, workspace string) error {
	query := lockWorkspace
	if tx.postgres { // SQLite has locked the whole file at BEGIN
		query += " FOR NO KEY UPDATE"
	}
	var edge []byte
	fields := append(tx.Workspace.fields(), &edge)
	err := tx.row(ctx, query, workspace).Scan(fields...)
	if err != nil {
		return notFoundIfNoRows(err, "workspace", workspace)
	}
	tx.tree, err = ledger.LoadTree(tx.Workspace.Records, edge)
	return err
}

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	if stmt := tx.statement(ctx, query); stmt != nil {
		_, err := stmt.ExecContext(ctx, args...)
		return err
	}
	_, err := tx.tx.ExecContext(ctx, query, args...)
	return err
}

// A bulkInsert adds many rows to one table.
type bulkInsert struct {
	// target is the table with its list of columns.
	target  string
	columns int
}

// rowsPerInsert is the most rows in one of PostgreSQL's statements.
const rowsPerInsert = 64

// sqliteRows are the numbers of rows that SQLite's prepared statements insert. A statement opens
// the table and each of its indexes, which costs about as much as a row does.
var sqliteRows = []int{16, 4, 1}

// sqliteQueries returns a statement for each of sqliteRows. They have ? for their arguments, which the driver binds faster than $1.
func (b bulkInsert) sqliteQueries() []string {
	tuple := "(?" + strings.Repeat(",?", b.columns-1) + ")"
	queries := make([]string, len(sqliteRows))
	for i, rows := range sqliteRows {
		// A failure rolls the whole transaction back anyway, and OR FAIL spares SQLite a journal for each statement.
		queries[i] = "INSERT OR FAIL INTO " + b.target + " VALUES " + tuple + strings.Repeat(","+tuple, rows-1)
	}
	return queries
}

// postgresQuery inserts several rows.
func (b bulkInsert) postgresQuery(rows int) string {
	tuples := make([]string, rows)
	placeholders := make([]string, b.columns)
	argument := 0
	for row := range tuples {
		for column := range placeholders {
			argument++
			placeholders[column] = "$" + strconv.Itoa(argument)
		}
		tuples[row] = "(" + strings.Join(placeholders, ",") + ")"
	}
	return "INSERT INTO " + b.target + " VALUES " + strings.Join(tuples, ",")
}

// insert adds rows, whose values follow each other in one list. PostgreSQL gets many rows in each
// statement, to save round trips. SQLite repeats its prepared statements.
func (tx *Tx) insert(ctx context.Context, b bulkInsert, values []any) error {
	if tx.postgres {
		for batch := range slices.Chunk(values, rowsPerInsert*b.columns) {
			if err := tx.exec(ctx, b.postgresQuery(len(batch)/b.columns), batch...); err != nil {
				return err
			}
		}
		return nil
	}
	for i, query := range b.sqliteQueries() {
		size := sqliteRows[i] * b.columns
		for ; len(values) >= size; values = values[size:] {
			if err := tx.exec(ctx, query, values[:size]...); err != nil {
				return err
			}
		}
	}
	return nil
}
