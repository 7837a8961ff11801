package mcp

import (
	"context"
	"net/http"
	"sync"

	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/service/identity"
	"github.com/govlint/govlint/internal/service/rpc"
	"github.com/govlint/govlint/internal/service/server"
)

// A Handler is what Serve answers, for a program that has its own HTTP server. Only NewHandler makes one.
type Handler struct {
	routes http.Handler
	close  func() error
}

// NewHandler opens the database, and returns a handler to mount at the root of web.PublicURL, which is required.
// As in Serve, the project's files are published only if the default environment has no publication yet.
// The context bounds only the setting up. The handler works until it is closed.
func NewHandler(ctx context.Context, web HTTPOptions, opts Options) (*Handler, error) {
	ready := make(chan http.Handler)
	closing := make(chan struct{})
	ended := make(chan error, 1)
	go func() {
		ended <- opts.with(ctx, func(h *rpc.Handler, folder *locate.Workspace, found bool) error {
			if found {
				if err := publishFirst(ctx, h.Tools, folder); err != nil {
					return err
				}
			}
			routes, err := server.NewHandler(context.WithoutCancel(ctx), h, web.config())
			if err != nil {
				return err
			}
			defer routes.Stop()
			ready <- routes
			<-closing
			return nil
		})
	}()
	select {
	case err := <-ended:
		return nil, err
	case routes := <-ready:
		return &Handler{routes: routes, close: sync.OnceValue(func() error {
			close(closing)
			return <-ended
		})}, nil
	}
}

// ServeHTTP answers a request. Callers need a bearer token, as they do in Serve.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h == nil || h.routes == nil {
		http.Error(w, "this handler was not made by mcp.NewHandler", http.StatusServiceUnavailable)
		return
	}
	h.routes.ServeHTTP(w, r)
}

// Close closes the database. Call it once the last request has been answered.
func (h *Handler) Close() error {
	if h == nil || h.close == nil {
		return nil
	}
	return h.close()
}

func (web HTTPOptions) config() server.Config {
	return server.Config{
		PublicURL:     web.PublicURL,
		Hosts:         web.Hosts,
		CertFile:      web.CertFile,
		KeyFile:       web.KeyFile,
		OIDC:          identity.Config(web.OIDC),
		Webhook:       web.Webhook,
		WebhookSecret: web.WebhookSecret,
	}
}
