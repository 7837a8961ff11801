// Package run runs a query that has been judged, on PostgreSQL or MySQL, within limits.
// No error holds the database's URL, or a value from a row.
package run

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/warehouse/dsn"
	"github.com/govlint/govlint/parser"
)

// Limits bound what queries may cost. A zero field takes its default.
type Limits struct {
	// Timeout is for one query.
	Timeout time.Duration
	// Rows and Bytes bound one result. Bytes counts the JSON of its rows.
	Rows, Bytes int
	// Queries is how many may run at once.
	Queries int
}

// The default limits.
const (
	DefaultTimeout = 20 * time.Second
	DefaultRows    = 1000
	DefaultBytes   = 256 << 10
	DefaultQueries = 8
)

const (
	// maxWait is how long a query waits for one of the others to end.
	maxWait = 5 * time.Second
	// stopTimeout bounds the stopping of a query that nobody waits for any longer.
	stopTimeout = 2 * time.Second
	// relationLifetime is how long a table's description is used before it is read again.
	relationLifetime = 5 * time.Second
)

// A server is what differs between the engines.
type server interface {
	// check connects, and refuses a login that can do much more than read.
	check(ctx context.Context) error
	relation(ctx context.Context, schema, name string) (*enforce.Relation, error)
	ownFunctions(ctx context.Context, calls enforce.Calls) ([]enforce.OwnFunction, error)
	query(ctx context.Context, sql string, into *Result) error
	close()
}

// A Warehouse is one database, reached as one login. It is safe for concurrent use.
type Warehouse struct {
	// Dialect is the engine's, and Database is the name that the URL gives.
	Dialect  parser.Dialect
	Database string
	Limits   Limits

	server server
	// slots holds a value for each use of the server that is under way.
	slots     chan struct{}
	mu        sync.Mutex
	relations map[relationKey]knownRelation
}

type relationKey struct{ schema, name string }

type knownRelation struct {
	relation *enforce.Relation
	until    time.Time
}

// Open reads a postgres:// or mysql:// URL. It connects only when it has to.
func Open(address string, limits Limits) (*Warehouse, error) {
	if limits.Timeout < 0 || limits.Rows < 0 || limits.Bytes < 0 || limits.Queries < 0 {
		return nil, errors.New("a limit on queries cannot be negative")
	}
	settings, err := dsn.Parse(address)
	if err != nil {
		return nil, err
	}
	limits = Limits{
		Timeout: cmp.Or(limits.Timeout, DefaultTimeout), Rows: cmp.Or(limits.Rows, DefaultRows),
		Bytes: cmp.Or(limits.Bytes, DefaultBytes), Queries: cmp.Or(limits.Queries, DefaultQueries),
	}
	w := &Warehouse{Limits: limits, slots: make(chan struct{}, limits.Queries), relations: map[relationKey]knownRelation{}}
	if settings.Postgres != nil {
		w.Dialect = parser.Postgres
		w.Database = cmp.Or(settings.Postgres.Database, settings.Postgres.User)
		w.server, err = openPostgres(settings.Postgres, limits)
	} else {
		w.Dialect = parser.MySQL
		w.Database = settings.MySQL.DBName
		w.server, err = openMySQL(settings.MySQL, limits)
	}
	return w, err
}

// Close ends the connections.
func (w *Warehouse) Close() { w.server.close() }

// use calls do in its turn, and within the time limit.
func (w *Warehouse) use(ctx context.Context, do func(context.Context) error) error {
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-time.After(min(maxWait, w.Limits.Timeout)):
		return ErrBusy
	case <-ctx.Done():
		return ctx.Err()
	}
	limited, cancel := context.WithTimeout(ctx, w.Limits.Timeout)
	defer cancel()
	err := do(limited)
	_, unavailable := errors.AsType[*Unavailable](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case limited.Err() != nil && !unavailable:
		return ErrTimeout
	}
	return err
}

// Check connects. It returns ErrSuperuser for a login that can do much more than read, as every later use would.
func (w *Warehouse) Check(ctx context.Context) error { return w.use(ctx, w.server.check) }

// Relation finds a table or a view in any letter case, or returns nil if the login can read none of that name.
func (w *Warehouse) Relation(ctx context.Context, schema, name string) (*enforce.Relation, error) {
	key := relationKey{schema, name}
	w.mu.Lock()
	known := w.relations[key]
	w.mu.Unlock()
	if time.Now().Before(known.until) {
		return known.relation, nil
	}
	err := w.use(ctx, func(ctx context.Context) (err error) {
		known.relation, err = w.server.relation(ctx, schema, name)
		return err
	})
	if err != nil || known.relation == nil {
		return nil, err
	}
	known.until = time.Now().Add(relationLifetime)
	w.mu.Lock()
	w.relations[key] = known
	w.mu.Unlock()
	return known.relation, nil
}

// OwnFunctions returns the functions that the database's users have defined, and that a query's calls could reach.
// A function of an installed extension is not one.
func (w *Warehouse) OwnFunctions(ctx context.Context, calls enforce.Calls) (own []enforce.OwnFunction, err error) {
	if len(calls.Functions) == 0 && (calls.Operators == "" || w.Dialect != parser.Postgres) {
		return nil, nil
	}
	err = w.use(ctx, func(ctx context.Context) (err error) {
		own, err = w.server.ownFunctions(ctx, calls)
		return err
	})
	return own, err
}

// Query runs one query in a read-only transaction, and returns up to maxRows rows. When ctx ends, so does the query.
func (w *Warehouse) Query(ctx context.Context, sql string, maxRows int) (*Result, error) {
	result := &Result{maxRows: min(maxRows, w.Limits.Rows), bytesLeft: w.Limits.Bytes}
	err := w.use(ctx, func(ctx context.Context) error { return w.server.query(ctx, sql, result) })
	if _, failed := errors.AsType[*Failure](err); failed { // a table may have changed
		w.mu.Lock()
		clear(w.relations)
		w.mu.Unlock()
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}
