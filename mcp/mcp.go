// Package mcp serves govlint's tools to AI agents over the Model Context Protocol.
//
// The tools answer from a publication of a project's policies, with the evaluator of
// package verdict, and record each decision in a ledger before they return it.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/rpc"
	"github.com/govlint/govlint/internal/service/server"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// Options says where the policies and the state are.
type Options struct {
	// Project is the project's folder. Empty means the nearest one from the current folder upward.
	Project string
	// Database is a postgres:// URL or the path of a SQLite file. Empty means .govlint/state.db in the project.
	Database string
	// Purpose, if set, is the only one that calls over stdio may have. Over HTTP, the token says.
	Purpose string
	// Scopes choose the tools over stdio: "read", "request" and "query". None means the first two, and "query" too if there is a Warehouse.
	Scopes []string
	// Attributes are what row filters read as {caller.NAME} over stdio. Their names are in lower case.
	Attributes map[string]string
	// Warehouse is where run_query runs.
	Warehouse Warehouse
	// Now is the clock; nil is the system's.
	Now func() time.Time
	// Log gets one record for each call, with nothing of its arguments; nil discards them.
	Log *slog.Logger
}

// HTTPOptions says how clients reach the server.
type HTTPOptions struct {
	// PublicURL is the scheme and host that clients use. Empty means the listener's.
	PublicURL string
	// Hosts are more names that a request's Host may have. IP addresses and localhost always may.
	Hosts []string
	// CertFile and KeyFile turn on TLS.
	CertFile, KeyFile string
	// OIDC lets people's agents call with a provider's access tokens, and stewards sign in through it.
	OIDC OIDCOptions
	// Webhook is a URL that is told of each new request. WebhookSecret, if set, signs each message.
	Webhook, WebhookSecret string
}

// ServeStdio answers one message a line until in or ctx ends. The caller is the
// local user with role, which may be empty, and the answers follow the project's working files.
func ServeStdio(ctx context.Context, in io.Reader, out io.Writer, role string, opts Options) error {
	if err := store.CheckRole(role); err != nil {
		return err
	}
	if err := tool.CheckLocalScopes(opts.Scopes); err != nil {
		return err
	}
	scopes := opts.Scopes
	if len(scopes) == 0 {
		scopes = []string{tool.ScopeRead, tool.ScopeRequest}
		if opts.Warehouse.URL != "" {
			scopes = append(scopes, tool.ScopeQuery)
		}
	}
	if !slices.Contains(scopes, tool.ScopeQuery) {
		opts.Warehouse.URL = ""
	}
	opts.Warehouse.Workspace = store.DefaultWorkspace
	opts.Warehouse.Environment = store.LocalEnvironment
	user := store.LocalUser()
	caller := &tool.Caller{
		EnvironmentRef: store.EnvironmentRef{Workspace: store.DefaultWorkspace, Environment: store.LocalEnvironment},
		Subject:        "local:" + user + ":" + strings.ToLower(role), Kind: "local", Name: user, Role: role, Purpose: opts.Purpose,
		Scopes: scopes, Attributes: opts.Attributes,
	}
	return opts.with(ctx, func(h *rpc.Handler, folder *locate.Workspace, _ bool) error {
		files, err := h.Tools.Publications.Watch(ctx, folder, caller.EnvironmentRef, user, h.Tools.Log)
		if err != nil {
			return err
		}
		served, err := files.Current(ctx)
		if err != nil {
			return err
		}
		if err := served.CheckPurpose(opts.Purpose); err != nil {
			return err
		}
		h.Tools.PublicationFor = func(ctx context.Context, _ *tool.Caller) (*release.Compiled, error) { return files.Current(ctx) }
		return rpc.ServeLines(ctx, in, out, func(ctx context.Context, message []byte) []byte { return h.Handle(ctx, caller, nil, message).Body })
	})
}

// Serve answers HTTP on listener until ctx ends, and closes it. Callers need a bearer token. The project's
// files are published only if the default environment has no publication yet.
func Serve(ctx context.Context, listener net.Listener, web HTTPOptions, opts Options) error {
	defer listener.Close()
	return opts.with(ctx, func(h *rpc.Handler, folder *locate.Workspace, found bool) error {
		if found {
			if err := publishFirst(ctx, h.Tools, folder); err != nil {
				return err
			}
		}
		return server.Serve(ctx, listener, h, web.config())
	})
}

// with opens the store for as long as serve runs. found says whether folder is a project.
func (o Options) with(ctx context.Context, serve func(h *rpc.Handler, folder *locate.Workspace, found bool) error) error {
	folder, found, err := locate.Open(o.Project)
	if err != nil {
		return err
	}
	if o.Database == "" {
		if !found {
			return store.ErrNoProject
		}
		o.Database, err = store.ProjectFile(folder.Dir)
		if err != nil {
			return err
		}
	}
	log := cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	queries, err := o.Warehouse.open(ctx, log)
	if err != nil {
		return err
	}
	if queries.Warehouse != nil {
		defer queries.Warehouse.Close()
	}
	db, err := store.Open(ctx, store.Config{Database: o.Database, Now: o.Now})
	if err != nil {
		return err
	}
	box := tool.NewDispatcher(db, log, tools(queries))
	return errors.Join(serve(&rpc.Handler{Tools: box, Instructions: instructions(queries)}, folder, found), db.Close())
}

var errPublished = errors.New("the environment has a publication")

func publishFirst(ctx context.Context, box *tool.Dispatcher, folder *locate.Workspace) error {
	place := store.EnvironmentRef{Workspace: store.DefaultWorkspace, Environment: store.DefaultEnvironment}
	vacant := func(r *store.Reader) error {
		environment, err := r.Environment(ctx, place)
		if err == nil && environment.Publication != "" {
			return errPublished
		}
		return err
	}
	if err := vacant(&box.Store.Reader); errors.Is(err, errPublished) {
		box.Log.Info("serving what is published; govlint publish sends the working files")
		return nil
	} else if err != nil {
		return err
	}
	loaded, err := folder.Load(project.Options{}, nil)
	if err != nil {
		return err
	}
	for _, warning := range loaded.Warnings {
		box.Log.Warn(warning.Error())
	}
	if len(loaded.Publication.Policies()) == 0 {
		box.Log.Warn("the project has no policies, so nothing is published; govlint init writes a first one")
		return nil
	}
	if failed := inspect.FailedTests(loaded, box.Store.Now()); len(failed) > 0 {
		return fmt.Errorf("the working files are not published, since test %q of policy %s fails; govlint policy test says why", failed[0].Name, failed[0].Policy)
	}
	// Replicas may start together, so the environment is looked at again under its lock.
	id, _, err := release.Publish(ctx, box.Store, place, loaded.Snapshot(), store.LocalUser(), func(tx *store.Tx) error { return vacant(&tx.Reader) })
	if err == nil {
		box.Log.Info("published the working files", "environment", place.Environment, "publication", id)
	} else if !errors.Is(err, errPublished) {
		return fmt.Errorf("publish the working files: %w", err)
	}
	return nil
}
