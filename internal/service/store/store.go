// Package store keeps the server's state in SQLite or PostgreSQL: workspaces, publications,
// credentials, usage, the ledger, access requests and drafts. Both engines run the same SQL.
//
// A [Store] is an open database. Every change runs in a [Tx], which locks one workspace.
// The queries that only read are methods of [Reader], which both of them embed.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Errors that callers tell apart. Any other error means that the database failed.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	ErrInvalid  = errors.New("not valid")
	// ErrConflict means that someone else acted first, or that the time to act ran out.
	ErrConflict    = errors.New("nothing was changed")
	ErrQuota       = errors.New("the workspace's monthly quota is used up")
	ErrNewerFormat = errors.New("the database was written by a newer govlint")
	// ErrNoProject means that there is no folder to keep a project's own database in.
	ErrNoProject = errors.New("no project here or above: run govlint init, or name one with --project")
)

var errNeverUsed = errors.New("govlint has never written to it")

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
	writers *sql.DB // SQLite allows one writer, so there it is a pool of one
	// preparedWrites holds the statements that every tool call runs on SQLite, by their SQL.
	// PostgreSQL's driver caches its own.
	preparedWrites map[string]*sql.Stmt

	passwordCost int

	mu sync.Mutex
	// queues holds the tool calls that wait for a commit, by workspace. A key is present for as
	// long as a goroutine commits that workspace's queue.
	queues map[string][]*queuedCall
	// lookups holds the credential look-ups that have not begun, which more callers may join.
	lookups map[string]*sharedLookup

	committers sync.WaitGroup
	commits    atomic.Int64
}

// Open connects to the database, and creates or upgrades its tables.
func Open(ctx context.Context, config Config) (*Store, error) {
	s := &Store{
		Reader:       Reader{clock: config.Now},
		passwordCost: config.PasswordCost,
		queues:       map[string][]*queuedCall{},
		lookups:      map[string]*sharedLookup{},
	}
	if s.clock == nil {
		s.clock = time.Now
	}
	scheme, _, isURL := strings.Cut(config.Database, "://")
	isConnectionString := strings.Contains(config.Database, "dbname=")
	var err error
	switch {
	case scheme == "postgres" || scheme == "postgresql":
		err = s.openPostgres(ctx, config)
	case isURL || isConnectionString || config.Database == "":
		return nil, errors.New("the database must be a postgres:// URL or the path of a SQLite file")
	default:
		err = s.openSQLite(ctx, config)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", explainFullDisk(err)), s.Close())
	}
	return s, nil
}

// Close waits for the commits under way and disconnects.
func (s *Store) Close() error {
	s.committers.Wait()
	var errs []error
	for _, db := range []*sql.DB{s.readers, s.writers} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	return errors.Join(errs...)
}
