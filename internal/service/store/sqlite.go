package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	sqliteReaders = 4

	sqliteReaderSettings = "_pragma=busy_timeout(10000)&_pragma=query_only(1)"
	sqliteWriterSettings = "_pragma=busy_timeout(10000)&_txlock=immediate&_pragma=journal_mode(WAL)" +
		"&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)" +
		// Each commit rewrites the last page of every index. Rarer checkpoints copy those pages less often.
		"&_pragma=wal_autocheckpoint(4000)&_pragma=journal_size_limit(67108864)"
)

// ProjectFile returns the path of a project's own database. It creates the database's folder,
// with a .gitignore that hides it from git.
func ProjectFile(project string) (string, error) {
	dir := filepath.Join(project, ".govlint")
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return "", fmt.Errorf("%w; --database keeps the state elsewhere", err)
	}
	ignore := filepath.Join(dir, ".gitignore")
	if info, err := os.Stat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, "state.db"), nil
}

func (s *Store) openSQLite(ctx context.Context, config Config) error {
	path, err := filepath.Abs(config.Database)
	if err != nil {
		return err
	}
	if config.MustExist {
		if err := checkFileHasData(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	// Processes that start together take turns to create and upgrade the file.
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := createPrivate(path); err != nil {
		return err
	}
	// fdatasync is as durable as fsync, and does not flush the file's times with every commit.
	// On a system that lacks it, the call fails and SQLite keeps its default.
	_, _ = sqlite.Fdatasync(true)

	s.readers, err = openSQLitePool(path, sqliteReaderSettings, sqliteReaders)
	if err != nil {
		return err
	}
	s.db = s.readers
	// The writer changes the file's journal mode, so it connects only once the file is known to be ours.
	version, err := s.sqliteVersion(ctx, config)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.writers, err = openSQLitePool(path, sqliteWriterSettings, 1)
	if err != nil {
		return err
	}
	if version < latestVersion() {
		if err := s.migrate(ctx, migrations()); err != nil {
			return err
		}
	}
	if err := s.prepareStatements(ctx); err != nil {
		return err
	}
	return s.ensureDefaultWorkspace(ctx)
}

func checkFileHasData(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return errors.Unwrap(err) // the caller names the path
	}
	if info.Size() == 0 {
		return errNeverUsed
	}
	return nil
}

// createPrivate creates the file before SQLite does, because SQLite would let other users read it.
// It does not open a file that exists: closing that would drop this process's locks on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func openSQLitePool(path, settings string, connections int) (*sql.DB, error) {
	source := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), // on Windows it begins with a drive
		RawQuery: settings,
	}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

// sqliteVersion is version, but it also refuses another program's file.
func (s *Store) sqliteVersion(ctx context.Context, config Config) (int64, error) {
	version, err := s.version(ctx)
	if err != nil || version > 0 {
		return version, err
	}
	const query = "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE tbl_name NOT IN ($1, 'sqlite_sequence'))"
	var hasOtherTables bool
	if err := s.row(ctx, query, versionTable).Scan(&hasOtherTables); err != nil {
		return 0, err
	}
	if hasOtherTables {
		return 0, errors.New("it holds another program's tables: give govlint a file of its own")
	}
	if config.MustExist {
		return 0, errNeverUsed
	}
	return 0, nil
}

// prepareStatements prepares the SQL that every tool call runs, since SQLite's driver has no cache.
func (s *Store) prepareStatements(ctx context.Context) error {
	writes := slices.Concat(insertRecords.sqliteQueries(), insertAssets.sqliteQueries(), []string{lockWorkspace, markHour, saveTree, addUsage, sumUsage})
	var err error
	s.preparedWrites, err = prepare(ctx, s.writers, writes...)
	if err != nil {
		return err
	}
	s.prepared, err = prepare(ctx, s.readers, tokenBySecret, accessTokenBySecret, environmentByName)
	return err
}

func prepare(ctx context.Context, db *sql.DB, queries ...string) (map[string]*sql.Stmt, error) {
	prepared := make(map[string]*sql.Stmt, len(queries))
	for _, query := range queries {
		stmt, err := db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		prepared[query] = stmt
	}
	return prepared, nil
}

// explainFullDisk explains the "disk I/O error" that SQLite gives when it cannot grow a file.
func explainFullDisk(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if ok && (cause.Code() == sqlite3.SQLITE_IOERR_SHMSIZE || cause.Code() == sqlite3.SQLITE_IOERR_WRITE) {
		return fmt.Errorf("the disk is full, or takes no more writes: %w", err)
	}
	return err
}

// Backup writes a consistent copy of a SQLite database to a new file, while servers keep running.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.postgres {
		return errors.New("back up a PostgreSQL database with pg_dump")
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s %w", path, ErrExists)
	}
	// The copy gets its name only once it is whole and on disk.
	partial, err := os.CreateTemp(filepath.Dir(path), ".govlint-backup-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, copyErr := s.writers.ExecContext(ctx, "VACUUM INTO $1", partial.Name())
	syncErr := partial.Sync()
	closeErr := partial.Close()
	if err := errors.Join(copyErr, syncErr, closeErr); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}
