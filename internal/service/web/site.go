// Package web serves the page on which people answer requests, and see what is published and what was decided.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/alexedwards/scs/v2"

	"github.com/govlint/govlint/internal/render/page"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/identity"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	maxForm = 1 << 20
	// timeout fails a page that the database leaves hanging.
	timeout = 30 * time.Second

	securityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

type site struct {
	store        *store.Store
	publications *release.Cache
	approvals    approval.Service
	sessions     *scs.SessionManager
	throttle     *throttle
	public       *url.URL
	// provider is nil unless the server trusts one.
	provider *identity.Provider
	log      *slog.Logger
	// build changes with the style and the script, which browsers may then keep for good.
	build string
}

// New returns the page's handler. public is the address that browsers reach it at.
func New(ctx context.Context, db *store.Store, publications *release.Cache, public *url.URL, provider *identity.Provider, log *slog.Logger) (http.Handler, error) {
	s := &site{
		store: db, publications: publications, approvals: approval.Service{Store: db, Publications: publications},
		public: public, provider: provider, throttle: newThrottle(), log: log, build: page.Hash(page.Style + page.Script)[:10],
	}
	s.sessions = s.newSessions(public)
	stewards, err := db.Stewards(ctx, "")
	if err != nil {
		return nil, err
	}
	if len(stewards) == 0 && !provider.CanSignIn() {
		log.Info("nobody can sign in to the steward's page yet; govlint steward add NAME makes an account", "page", public.String())
	} else {
		log.Info("serving the steward's page", "page", public.String())
	}
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.newVisit(w, r).trouble(http.StatusForbidden, "That form came from another site", "Nothing was changed.")
	}))
	if err := sameOrigin.AddTrustedOrigin(public.String()); err != nil {
		return nil, err
	}
	return secure(sameOrigin.Handler(s.routes())), nil
}

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/page.css", static("text/css", page.Style))
	mux.Handle("GET /static/page.js", static("text/javascript", page.Script))
	mux.Handle("GET /signin", s.open((*visit).signInForm))
	mux.Handle("POST /signin", s.open((*visit).signIn))
	mux.Handle("GET /signin/provider", s.open((*visit).beginProviderSignIn))
	mux.Handle("GET "+callbackPath, s.open((*visit).finishProviderSignIn))
	mux.Handle("POST /signout", s.open((*visit).signOut))
	for pattern, handle := range map[string]handler{
		"GET /{$}":                                 (*visit).inbox,
		"GET /requests/{id}":                       (*visit).request,
		"POST /requests/{id}":                      stewardsOnly((*visit).answerRequest),
		"GET /drafts/{id}":                         (*visit).draft,
		"POST /drafts/{id}":                        stewardsOnly((*visit).answerDraft),
		"GET /catalog":                             (*visit).catalog,
		"GET /catalog/asset":                       (*visit).asset,
		"GET /policies":                            (*visit).policies,
		"GET /policies/policy":                     (*visit).policy,
		"GET /publications":                        (*visit).releases,
		"GET /publications/{environment}/{number}": (*visit).release,
		"GET /ledger":                              (*visit).ledger,
		"GET /ledger.csv":                          (*visit).ledgerCSV,
		"GET /ledger/access":                       (*visit).access,
		"GET /ledger/{id}":                         (*visit).record,
		"GET /credentials":                         (*visit).credentials,
		"POST /credentials":                        stewardsOnly((*visit).changeCredentials),
		"GET /workbench":                           (*visit).workbench,
		"POST /workbench":                          (*visit).workbench,
	} {
		mux.Handle(pattern, s.open(signedIn(handle)))
	}
	// Clients probe for metadata, so an unknown path is a 404 and never a way to the sign-in form.
	mux.Handle("/", s.open(func(v *visit) error { return errors.Join(v.identify(), store.ErrNotFound) }))
	return mux
}

func secure(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", securityPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func static(kind, text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", kind+"; charset=utf-8")
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
	})
}

// A handler answers one visit. It leaves the page for an error to its caller.
type handler func(*visit) error

// open serves a handler to anyone, with the session loaded and the form read.
func (s *site) open(handle handler) http.Handler {
	loaded := s.sessions.LoadAndSave(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.newVisit(w, r)
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		if err := r.ParseForm(); err != nil {
			v.refuseForm(err)
		} else if err := handle(v); err != nil {
			v.fail(err)
		}
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		loaded.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (v *visit) refuseForm(err error) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		v.trouble(http.StatusRequestEntityTooLarge, "That is too much text", "A form may hold up to "+strconv.Itoa(maxForm>>20)+" MiB. Nothing was changed.")
	} else {
		v.trouble(http.StatusBadRequest, "That request could not be read", "Its address or its form is damaged. Nothing was changed.")
	}
}
