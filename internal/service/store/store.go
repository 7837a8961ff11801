// Package store keeps the server's state in SQLite or PostgreSQL: workspaces,
// publications, tokens, usage, the ledger and access requests. Both engines
// run the same SQL.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/rogpeppe/go-internal/lockedfile"
	"modernc.org/sqlite"
)

// Errors that callers tell apart. Any other means that the database failed.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	ErrInvalid  = errors.New("not valid")
	// ErrConflict means that someone else acted first, or that time ran out.
	ErrConflict    = errors.New("nothing was changed")
	ErrQuota       = errors.New("the workspace's monthly quota is used up")
	ErrNewerFormat = errors.New("the database was written by a newer govlint")
	// ErrNoProject means that there is no folder to keep a project's own database in.
	ErrNoProject = errors.New("no project here or above: run govlint init, or name one with --project")
)

var errUnused = errors.New("govlint has never written to it")

// Config says where the state is.
type Config struct {
	// Database is a postgres:// URL or the path of a SQLite file.
	Database string
	// Now is the clock; nil is the system's.
	Now func() time.Time
	// MustExist refuses a database that govlint has not written to yet.
	MustExist bool
	// PasswordCost is bcrypt's cost for new passwords; 0 is its default.
	PasswordCost int
}

// A Store is safe for concurrent use, and several processes may share its database.
type Store struct {
	Reader
	readers *sql.DB
	writers *sql.DB // SQLite has one writer, so there it is a pool of one
	// prepared holds the writers' statements of every call; pgx caches its own.
	prepared map[string]*sql.Stmt

	passwordCost int

	mu      sync.Mutex
	queues  map[string][]*entry // by workspace; a key is present while its committer runs
	lookups map[string]*lookup  // those that have not begun
	running sync.WaitGroup
	commits atomic.Int64
}

// ProjectFile returns the path of a project's own database, making its folder,
// which hides itself from git.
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

// Open connects to the database, creating or upgrading its tables.
func Open(ctx context.Context, config Config) (*Store, error) {
	s := &Store{queues: map[string][]*entry{}, lookups: map[string]*lookup{}, passwordCost: config.PasswordCost}
	s.clock = config.Now
	if s.clock == nil {
		s.clock = time.Now
	}
	open := s.openSQLite
	switch scheme, _, isURL := strings.Cut(config.Database, "://"); {
	case scheme == "postgres" || scheme == "postgresql":
		open = s.openPostgres
	case isURL || config.Database == "" || strings.Contains(config.Database, "dbname="):
		return nil, errors.New("the database must be a postgres:// URL or the path of a SQLite file")
	}
	if err := open(ctx, config); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", nameFullDisk(err)), s.Close())
	}
	return s, nil
}

func (s *Store) openPostgres(ctx context.Context, given Config) error {
	config, err := pgx.ParseConfig(given.Database)
	if err != nil { // its text quotes the URL, and hides the password only if the URL is nearly right
		return errors.New("cannot parse its URL: write postgres://USER:PASSWORD@HOST:PORT/NAME with the password percent-encoded, and check settings such as sslmode and sslrootcert")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		// A commit must be on disk whatever the server's default, and a replica
		// that vanishes must not keep its workspace locked.
		_, err := conn.Exec(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '60s', false),
			set_config('default_transaction_isolation', 'read committed', false),
			set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)`)
		return err
	}))
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)
	db.SetConnMaxLifetime(5 * time.Minute) // after a switchover, the old primary may stay up and refuse only writes
	s.postgres, s.readers, s.writers, s.db = true, db, db, db
	version, err := s.version(ctx)
	if err != nil {
		return err
	} else if version == 0 && given.MustExist {
		return errUnused
	}
	if version < latestVersion() {
		if err := s.migrateLocked(ctx); err != nil {
			return err
		}
	}
	return s.ensureDefaults(ctx)
}

func (s *Store) openSQLite(ctx context.Context, config Config) error {
	path, err := filepath.Abs(config.Database)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); config.MustExist && (err != nil || info.Size() == 0) {
		return fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), errUnused))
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
	// As SQLite's usual builds do: it is as durable, and spares a commit the flush of the file's times.
	_, _ = sqlite.Fdatasync(true) // where there is none, SQLite has the system's own way
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	common := source.String() + "?_pragma=busy_timeout(10000)"
	if s.readers, err = sql.Open("sqlite", common+"&_pragma=query_only(1)"); err != nil {
		return err
	}
	s.readers.SetMaxOpenConns(4)
	s.readers.SetMaxIdleConns(4)
	s.db = s.readers
	version, err := s.version(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if version == 0 {
		if err := s.checkVacant(ctx); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		} else if config.MustExist {
			return fmt.Errorf("%s: %w", path, errUnused)
		}
	}
	// Most of a commit is the last page of each index, which a rarer checkpoint copies less often.
	s.writers, err = sql.Open("sqlite", common+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=fullfsync(1)&_pragma=foreign_keys(1)&_pragma=wal_autocheckpoint(4000)&_pragma=journal_size_limit(67108864)")
	if err != nil {
		return err
	}
	s.writers.SetMaxOpenConns(1)
	if version < latestVersion() {
		if err := s.migrate(ctx, migrations()); err != nil {
			return err
		}
	}
	if s.prepared, err = prepare(ctx, s.writers, lockWorkspace, insertRecord.one(), insertAsset.one(), markHour, saveTree, addUsage, sumUsage); err != nil {
		return err
	}
	if s.Reader.prepared, err = prepare(ctx, s.readers, tokenBySecret, accessBySecret, environmentByName); err != nil {
		return err
	}
	return s.ensureDefaults(ctx)
}

// checkVacant keeps govlint's tables, and its journal mode, out of another program's SQLite file.
func (s *Store) checkVacant(ctx context.Context) error {
	var foreign bool
	err := s.row(ctx, "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE tbl_name NOT IN ($1, 'sqlite_sequence'))", versionTable).Scan(&foreign)
	if foreign {
		return errors.New("it holds another program's tables: give govlint a file of its own")
	}
	return err
}

// createPrivate makes the file before SQLite does, which would let others read
// it. An existing file is left alone: closing it would drop this process's locks.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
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

// Close waits for the commits under way and disconnects.
func (s *Store) Close() error {
	s.running.Wait()
	var errs []error
	for _, db := range []*sql.DB{s.readers, s.writers} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	return errors.Join(errs...)
}

// Backup writes a consistent copy of a SQLite database to a new file, while
// servers keep running.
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
	_, err = s.writers.ExecContext(ctx, "VACUUM INTO $1", partial.Name())
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}
