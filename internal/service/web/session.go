package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alexedwards/scs/v2"

	"github.com/govlint/govlint/internal/service/store"
)

const sessionLifetime = 12 * time.Hour

// What a session holds.
const (
	stewardKey = "steward"
	stampKey   = "stamp"
)

func (s *site) newSessions(public *url.URL) *scs.SessionManager {
	m := scs.New()
	m.Store = sessionStore{s.store}
	m.Lifetime = sessionLifetime
	m.HashTokenInStore = true
	// Cookies ignore ports, so without this two servers on one host would sign each other's stewards out.
	m.Cookie.Name = strings.TrimSuffix("govlint_session_"+public.Port(), "_")
	m.Cookie.Secure = public.Scheme == "https"
	if m.Cookie.Secure {
		m.Cookie.Name = "__Host-" + m.Cookie.Name
	}
	m.ErrorFunc = func(w http.ResponseWriter, r *http.Request, err error) { s.newVisit(w, r).fail(err) }
	return m
}

// A sessionStore keeps sessions in the database, so that they hold on every replica and across restarts.
type sessionStore struct{ db *store.Store }

func (s sessionStore) FindCtx(ctx context.Context, hash string) ([]byte, bool, error) {
	body, err := s.db.Session(ctx, hash)
	if errors.Is(err, store.ErrNotFound) {
		return nil, false, nil
	}
	return body, err == nil, err
}

func (s sessionStore) CommitCtx(ctx context.Context, hash string, body []byte, expiry time.Time) error {
	return s.db.SaveSession(ctx, hash, body, time.Until(expiry))
}

func (s sessionStore) DeleteCtx(ctx context.Context, hash string) error {
	return s.db.EndSession(ctx, hash)
}

func (s sessionStore) Find(hash string) ([]byte, bool, error) {
	return s.FindCtx(context.Background(), hash)
}

func (s sessionStore) Commit(hash string, body []byte, expiry time.Time) error {
	return s.CommitCtx(context.Background(), hash, body, expiry)
}

func (s sessionStore) Delete(hash string) error { return s.DeleteCtx(context.Background(), hash) }

// identify finds the session's steward. Nothing else, a bearer token included, stands for one.
func (v *visit) identify() error {
	id := v.sessions.GetString(v.ctx, stewardKey)
	if id == "" {
		return nil
	}
	steward, err := v.store.Steward(v.ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err == nil && steward.SecurityStamp == v.sessions.GetString(v.ctx, stampKey) {
		v.Steward = steward
	}
	return err
}

// resumedKey marks the address of a page whose form was sent after its session had ended.
const resumedKey = "resumed"

func signedIn(handle handler) handler {
	return func(v *visit) error {
		if err := v.identify(); err != nil {
			return err
		} else if v.Steward.ID == "" {
			return v.askToSignIn()
		}
		if v.r.Method == http.MethodGet && v.r.Form.Has(resumedKey) {
			v.Notice = notice{"warn", "Your session had ended, so that was not carried out. Look it over and send it again."}
		}
		return handle(v)
	}
}

// stewardsOnly keeps auditors from a handler that changes something.
func stewardsOnly(handle handler) handler {
	return func(v *visit) error {
		if v.Steward.Auditor {
			return store.ErrReadOnly
		}
		return handle(v)
	}
}

func (v *visit) askToSignIn() error {
	next := v.r.URL.RequestURI()
	if v.r.Method == http.MethodPost {
		next = v.here(resumedKey, "1")
	} else if next == "/" {
		next = ""
	}
	return v.redirect(address("/signin", "next", next))
}

// next returns where to go after signing in, which is always a page of this server.
func (v *visit) next() string {
	to, err := url.Parse(v.Field("next"))
	if err != nil || to.Scheme != "" || to.Host != "" || !strings.HasPrefix(to.Path, "/") || strings.HasPrefix(to.Path, "//") || strings.Contains(to.Path, `\`) {
		return "/"
	}
	return to.RequestURI()
}

// workspaces lists those that have an account with a password.
func (v *visit) workspaces() (names []string, err error) {
	stewards, err := v.store.Stewards(v.ctx, "")
	for _, s := range stewards {
		if s.Person == "" {
			names = append(names, s.Workspace)
		}
	}
	return slices.Compact(names), err
}

func (v *visit) signInForm() error {
	if err := v.identify(); err != nil {
		return err
	} else if v.Steward.ID != "" && v.status == http.StatusOK {
		return v.redirect(v.next())
	}
	v.Steward = store.Steward{}
	workspaces, err := v.workspaces()
	if err != nil {
		return err
	}
	if v.Notice.Text == "" && strings.Contains(v.next(), resumedKey+"=") {
		v.Notice = notice{"warn", "Your session has ended. Sign in to go on where you were."}
	}
	return show(v, "signin", "Sign in", struct {
		Next       string
		Workspaces int
		Provider   bool
	}{v.next(), len(workspaces), v.provider.CanSignIn()})
}

func (v *visit) refuseSignIn(status int, text string) error {
	v.refuse(status, text)
	return v.signInForm()
}

func (v *visit) signIn() error {
	workspaces, err := v.workspaces()
	if err != nil {
		return err
	}
	workspace := strings.ToLower(cmp.Or(v.Field("workspace"), store.DefaultWorkspace))
	name := strings.ToLower(v.Field("name"))
	if len(workspaces) == 1 {
		workspace = workspaces[0]
	}
	peer := v.peer()
	allowances, err := v.allowances(peer, workspace, name)
	if err != nil {
		return err
	}
	wait, forgive := v.throttle.try(allowances, v.store.Now())
	if wait > 0 {
		seconds := int(math.Ceil(wait.Seconds()))
		v.w.Header().Set("Retry-After", strconv.Itoa(seconds))
		return v.refuseSignIn(http.StatusTooManyRequests, fmt.Sprintf("Too many tries. Wait %d s, then try again.", seconds))
	}
	steward, err := v.store.SignIn(v.ctx, workspace, name, v.r.PostForm.Get("password"))
	if errors.Is(err, store.ErrSignIn) {
		v.log.Warn("a sign-in failed", "peer", peer) // not the name, which may be a password in the wrong field
		return v.refuseSignIn(http.StatusForbidden, "That name or password is wrong.")
	}
	forgive()
	if err != nil {
		return err
	}
	v.rememberBrowser(steward)
	return v.startSession(steward)
}

func (v *visit) startSession(steward store.Steward) error {
	if err := v.sessions.RenewToken(v.ctx); err != nil {
		return err
	}
	v.sessions.Put(v.ctx, stewardKey, steward.ID)
	v.sessions.Put(v.ctx, stampKey, steward.SecurityStamp)
	v.log.Info("a steward signed in", "workspace", steward.Workspace, "steward", steward.Name, "auditor", steward.Auditor, "peer", v.peer())
	return v.redirect(v.next())
}

// peer is the address that the request came from. Those without a port are all "".
func (v *visit) peer() string {
	host, _, _ := net.SplitHostPort(v.r.RemoteAddr)
	return host
}

func (v *visit) signOut() error {
	if v.sessions.Token(v.ctx) != "" {
		if err := v.sessions.Destroy(v.ctx); err != nil {
			return err
		}
	}
	return v.redirect("/signin")
}
