package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool/query"
	"github.com/govlint/govlint/internal/warehouse/run"
)

// Warehouse names the database on which run_query runs queries. A limit that is zero takes its default.
type Warehouse struct {
	// URL is a postgres:// or mysql:// URL, whose login must not be a superuser. It is never stored or logged.
	// Without it, run_query is not offered.
	URL string
	// Workspace and Environment are the only ones whose callers may use it over HTTP. Empty means the default ones.
	Workspace, Environment string
	// Timeout is for one query. The default is 20 seconds, and over HTTP the most is 25.
	Timeout time.Duration
	// MaxRows and MaxBytes bound one answer's rows. The defaults are 1,000 and 256 KiB.
	MaxRows, MaxBytes int
	// MaxQueries is how many may run at once. The default is 8.
	MaxQueries int
}

// maxHTTPTimeout leaves time to answer before the server gives up on the request.
const maxHTTPTimeout = 25 * time.Second

// checkTimeout keeps a database that does not answer from holding up the start.
const checkTimeout = 3 * time.Second

// open returns the service of the query tools. A database that is down is no error, since it may come back.
func (w Warehouse) open(ctx context.Context, log *slog.Logger) (query.Service, error) {
	if w.URL == "" {
		return query.Service{}, nil
	}
	place := store.EnvironmentRef{Workspace: cmp.Or(w.Workspace, store.DefaultWorkspace), Environment: cmp.Or(w.Environment, store.DefaultEnvironment)}
	if place.Environment != store.LocalEnvironment && w.Timeout > maxHTTPTimeout {
		return query.Service{}, fmt.Errorf("over HTTP, a query's time limit is at most %s", maxHTTPTimeout)
	}
	warehouse, err := run.Open(w.URL, run.Limits{Timeout: w.Timeout, Rows: w.MaxRows, Bytes: w.MaxBytes, Queries: w.MaxQueries})
	if err != nil {
		return query.Service{}, fmt.Errorf("the warehouse: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	err = warehouse.Check(ctx)
	if errors.Is(err, run.ErrSuperuser) {
		warehouse.Close()
		return query.Service{}, err
	}
	if err != nil {
		log.Warn("run_query fails until the warehouse answers", "error", err)
	}
	log.Info("run_query is offered", "workspace", place.Workspace, "environment", place.Environment)
	return query.Service{Warehouse: warehouse, Place: place}, nil
}
