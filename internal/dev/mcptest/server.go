// Package mcptest starts govlint servers on loopback, and calls them as agents do.
package mcptest

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

// Production is the place that exists without set-up.
var Production = store.EnvironmentRef{Workspace: store.DefaultWorkspace, Environment: store.DefaultEnvironment}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// SQLite returns the path of a new database.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "state.db") }

// EachDatabase runs a test on an empty database of each engine.
func EachDatabase(t *testing.T, test func(t *testing.T, database string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, testenv.Postgres(t)) })
}

// Copy returns a copy of a project that the test may change.
func Copy(t testing.TB, dir string) string {
	t.Helper()
	target := t.TempDir()
	Check(t, os.CopyFS(target, os.DirFS(dir)))
	return target
}

// A Log collects what a server writes.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// A Server is a running server, and the operator's own way into its database.
type Server struct {
	// URL has no path.
	URL               string
	Project, Database string
	Store             *store.Store
	Log               *Log

	t     testing.TB
	ahead atomic.Int64
}

func newServer(t testing.TB, dir, database string) *Server {
	t.Helper()
	s := &Server{Project: dir, Database: database, Log: new(Log), t: t}
	s.OpenStore()
	t.Cleanup(s.CloseStore)
	return s
}

// OpenStore connects Store, after CloseStore.
func (s *Server) OpenStore() {
	s.t.Helper()
	db, err := store.Open(s.t.Context(), store.Config{Database: s.Database, Now: s.Now, PasswordCost: bcrypt.MinCost})
	Check(s.t, err)
	s.Store = db
}

// CloseStore leaves the database to the server alone.
func (s *Server) CloseStore() { _ = s.Store.Close() } // the test may have stopped the database

// Start serves a project in this process until the test ends.
func Start(t testing.TB, dir, database string) *Server {
	t.Helper()
	return StartWithWarehouse(t, dir, database, mcp.Warehouse{})
}

// StartWithWarehouse is Start with run_query.
func StartWithWarehouse(t testing.TB, dir, database string, warehouse mcp.Warehouse) *Server {
	t.Helper()
	return start(t, dir, database, warehouse, func(string) mcp.HTTPOptions { return mcp.HTTPOptions{} })
}

// StartWith is Start with options, which may depend on the server's URL.
func StartWith(t testing.TB, dir, database string, configure func(url string) mcp.HTTPOptions) *Server {
	t.Helper()
	return start(t, dir, database, mcp.Warehouse{}, configure)
}

func start(t testing.TB, dir, database string, warehouse mcp.Warehouse, configure func(url string) mcp.HTTPOptions) *Server {
	t.Helper()
	s := newServer(t, dir, database)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	s.URL = "http://" + listener.Addr().String()
	options := configure(s.URL)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		done <- mcp.Serve(ctx, listener, options, mcp.Options{Project: dir, Database: database, Warehouse: warehouse, Now: s.Now, Log: slog.New(slog.NewJSONHandler(s.Log, nil))})
	}()
	t.Cleanup(func() {
		web.CloseIdleConnections() // shutdown would wait for those that never carried a request
		stop()
		Check(t, <-done)
	})
	_, _, err = s.Get("/readyz")
	Check(t, err)
	return s
}

// Now is the server's clock.
func (s *Server) Now() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }

// Wait moves the clock of a server that Start started.
func (s *Server) Wait(d time.Duration) { s.ahead.Add(int64(d)) }

// Publish releases the project's files as they are now.
func (s *Server) Publish(place store.EnvironmentRef) string {
	s.t.Helper()
	loaded, err := project.Load(project.Dir(s.Project), project.Options{})
	Check(s.t, err)
	id, _, err := release.Publish(s.t.Context(), s.Store, place, loaded.Snapshot(), "operator", nil)
	Check(s.t, err)
	return id
}

// Agent creates a token and returns its client. What token leaves empty is
// production, the name "agent", the scopes read and request, and no rate limit.
func (s *Server) Agent(token store.Credential) *Client {
	s.t.Helper()
	if token.Workspace == "" {
		token.EnvironmentRef = Production
	}
	if token.Name == "" {
		token.Name = "agent"
	}
	if token.Scopes == nil {
		token.Scopes = []string{"read", "request"}
	}
	secret, err := s.Store.CreateToken(s.t.Context(), &token, "operator")
	Check(s.t, err)
	return &Client{T: s.t, URL: s.URL, Token: secret, Subject: token.ID}
}
