// Package server serves the tools over HTTP, with health checks and metrics. It
// keeps only caches, so any number of replicas can share one database.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/govlint/govlint/internal/service/identity"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/rpc"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/webhook"
)

// Config says how the server is reached.
type Config struct {
	// PublicURL is the address that clients use. Empty means the listener's.
	PublicURL string
	// Hosts are the names, besides PublicURL's, that a request's Host may have.
	Hosts []string
	// CertFile and KeyFile turn on TLS.
	CertFile, KeyFile string
	// OIDC names a provider, unless its Issuer is empty.
	OIDC identity.Config
	// Webhook, if set, is told of each new request, and WebhookSecret signs what it is told.
	Webhook, WebhookSecret string
}

// A Server is one replica.
type Server struct {
	store        *store.Store
	publications *release.Cache
	log          *slog.Logger
	rpc          *rpc.Handler
	refusals     *prometheus.CounterVec
	deliveries   *prometheus.CounterVec
	// provider is nil unless the configuration names one.
	provider *identity.Provider
	// public has a scheme and a host, and no path.
	public *url.URL
	hosts  []string
}

const (
	// requestTimeout fails a request that the database leaves hanging.
	requestTimeout  = 30 * time.Second
	shutdownTimeout = 20 * time.Second
)

// Serve answers on listener until ctx ends, and then lets the requests under way finish.
func Serve(ctx context.Context, listener net.Listener, handler *rpc.Handler, config Config) error {
	defer listener.Close()
	log := handler.Tools.Log
	web := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: requestTimeout, WriteTimeout: 2 * requestTimeout, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	serve := web.Serve
	own := &url.URL{Scheme: "http", Host: reachable(listener.Addr())}
	if config.CertFile != "" || config.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(config.CertFile, config.KeyFile)
		if err != nil {
			return fmt.Errorf("load the TLS certificate and key: %w", err)
		}
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}}
		own.Scheme = "https"
		serve = func(l net.Listener) error { return web.ServeTLS(l, "", "") }
	}
	mounted, err := newHandler(ctx, handler, config, own)
	if err != nil {
		return err
	}
	defer mounted.Stop()
	web.Handler = mounted
	if at, ok := listener.Addr().(*net.TCPAddr); ok && !at.IP.IsLoopback() && mounted.public.Scheme == "http" {
		log.Warn("tokens travel in the clear: use --tls-cert and --tls-key, or a TLS proxy and --public-url")
	}
	log.Info("listening", "address", listener.Addr().String(), "url", mounted.public.String()+mcpPath)

	failed := make(chan error, 1)
	go func() { failed <- serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := web.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("wait for the last requests: %w", err), web.Close())
	}
	return nil
}

// A Handler answers all of the server's routes.
type Handler struct {
	http.Handler
	// Stop ends the work in the background, and returns once the database is no longer used for it.
	Stop   func()
	public *url.URL
}

// NewHandler returns the routes, for a program that has its own HTTP server. The config must have a PublicURL.
func NewHandler(ctx context.Context, handler *rpc.Handler, config Config) (*Handler, error) {
	if config.PublicURL == "" {
		return nil, errors.New("a handler does not know its own address, so it needs a public URL")
	}
	if config.CertFile != "" || config.KeyFile != "" {
		return nil, errors.New("a handler takes no certificate; give that to the server that it is mounted in")
	}
	return newHandler(ctx, handler, config, nil)
}

// newHandler takes own as its address if the config gives none.
func newHandler(ctx context.Context, handler *rpc.Handler, config Config, own *url.URL) (*Handler, error) {
	public, err := publicURL(config.PublicURL, own)
	if err != nil {
		return nil, err
	}
	box := handler.Tools
	box.PublicURL = public.String()
	s := &Server{
		store:        box.Store,
		publications: box.Publications,
		log:          box.Log,
		rpc:          handler,
		refusals:     newRefusals(),
		deliveries:   newDeliveries(),
		public:       public,
		hosts:        config.Hosts,
	}
	if err := s.trustProvider(ctx, config.OIDC); err != nil {
		return nil, err
	}
	routes, err := s.routes(ctx)
	if err != nil {
		return nil, err
	}
	h := &Handler{Handler: routes, Stop: func() {}, public: public}
	if config.Webhook != "" {
		if err := webhook.CheckURL(config.Webhook); err != nil {
			return nil, err
		}
		h.Stop = s.startWebhook(ctx, config)
	}
	return h, nil
}

// startWebhook delivers in the background. stop returns once it no longer uses the database.
func (s *Server) startWebhook(ctx context.Context, config Config) (stop func()) {
	delivered := s.deliveries.WithLabelValues("delivered")
	failed := s.deliveries.WithLabelValues("failed")
	sender := &webhook.Sender{
		URL: config.Webhook, Secret: config.WebhookSecret, PublicURL: s.public.String(), Store: s.store, Log: s.log,
		Delivered: delivered.Inc, Failed: failed.Inc,
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { sender.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// reachable turns a listener's address into one that a client can dial.
func reachable(address net.Addr) string {
	if at, ok := address.(*net.TCPAddr); ok && at.IP.IsUnspecified() {
		return net.JoinHostPort("localhost", strconv.Itoa(at.Port))
	}
	return address.String()
}

func publicURL(text string, fallback *url.URL) (*url.URL, error) {
	if text == "" {
		return fallback, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" ||
		u.Path != "" && u.Path != "/" && u.Path != mcpPath {
		return nil, errors.New("the public URL must be a scheme and a host, as in https://govlint.example.com")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host}, nil
}
