package server

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/service/web"
)

const mcpPath = "/mcp"

func (s *Server) routes(ctx context.Context) (http.Handler, error) {
	mux := http.NewServeMux()
	mux.HandleFunc(mcpPath, s.serveMCP)
	s.routeOAuth(mux)
	page, err := web.New(ctx, s.store, s.publications, s.public, s.provider, s.log)
	if err != nil {
		return nil, err
	}
	mux.Handle("/", page)

	// Probes come under any name, and learn nothing of a workspace.
	outer := http.NewServeMux()
	outer.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	outer.HandleFunc("GET /readyz", s.serveReady)
	outer.Handle("GET /metrics", s.metrics())
	outer.Handle("/", s.checkHost(mux))
	return outer, nil
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if err := s.store.Ping(ctx); err != nil {
		s.log.Error("not ready", "error", err)
		http.Error(w, "the database is not available", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// checkHost stops DNS rebinding, in which a page reaches this server under its own site's name.
func (s *Server) checkHost(next http.Handler) http.Handler {
	known := append([]string{"localhost", s.public.Hostname()}, s.hosts...)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostname(r.Host)
		_, notAddress := netip.ParseAddr(host)
		if notAddress != nil && !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(hostname(name), host) }) {
			http.Error(w, "this server does not go by that name: start it with --public-url or --allow-host", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func hostname(hostAndPort string) string { return (&url.URL{Host: hostAndPort}).Hostname() }

// foreignOrigin reports whether a page of another site sent the request.
func (s *Server) foreignOrigin(r *http.Request) bool {
	return slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool {
		return !strings.EqualFold(origin, s.public.String()) && !strings.EqualFold(origin, s.public.Scheme+"://"+r.Host)
	})
}
