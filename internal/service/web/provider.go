package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/govlint/govlint/internal/service/identity"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	callbackPath = "/signin/callback"
	// attemptLifetime is how long a person may take at the provider.
	attemptLifetime = 15 * time.Minute
)

// attemptCookie holds a sign-in that is under way. It is not kept in a session, since anyone could then fill the database.
func (v *visit) attemptCookie(value string, lifetime time.Duration) *http.Cookie {
	return &http.Cookie{ //nolint:gosec // it is Secure wherever the session's is
		Name: v.sessions.Cookie.Name + "_attempt", Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: v.sessions.Cookie.Secure, SameSite: http.SameSiteLaxMode,
	}
}

// beginProviderSignIn sends the browser to the provider.
func (v *visit) beginProviderSignIn() error {
	if !v.provider.CanSignIn() {
		return store.ErrNotFound
	}
	// The provider comes back to the public address, so the cookie must be set there.
	if v.r.Host != v.public.Host && !v.r.Form.Has("moved") {
		return v.redirect(v.public.String() + v.here("moved", "1"))
	}
	attempt, page := v.provider.BeginSignIn(v.public.String() + callbackPath)
	kept := url.Values{"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}, "next": {v.next()}}
	http.SetCookie(v.w, v.attemptCookie(kept.Encode(), attemptLifetime))
	return v.redirect(page)
}

// takeAttempt returns the sign-in that this browser began, if it is the one that the provider answers.
// An answer that someone else got, and led this browser to, is not.
func (v *visit) takeAttempt() (identity.Attempt, bool) {
	spent := v.attemptCookie("", -time.Second)
	cookie, err := v.r.Cookie(spent.Name)
	if err != nil {
		return identity.Attempt{}, false
	}
	kept, _ := url.ParseQuery(cookie.Value) // a damaged one has no state
	attempt := identity.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	if attempt.State == "" || subtle.ConstantTimeCompare([]byte(attempt.State), []byte(v.Field("state"))) != 1 {
		return identity.Attempt{}, false
	}
	http.SetCookie(v.w, spent)
	v.r.Form.Set("next", kept.Get("next"))
	return attempt, true
}

// finishProviderSignIn is where the provider sends the browser back to.
func (v *visit) finishProviderSignIn() error {
	if !v.provider.CanSignIn() {
		return store.ErrNotFound
	}
	attempt, ok := v.takeAttempt()
	if !ok {
		return v.refuseSignIn(http.StatusForbidden, "That sign-in took too long, or began in another browser. Try again.")
	}
	if v.Field("code") == "" {
		return v.refuseSignIn(http.StatusForbidden, "The provider did not sign you in.")
	}
	person, err := v.provider.FinishSignIn(v.ctx, attempt, v.public.String()+callbackPath, v.Field("code"))
	if errors.Is(err, identity.ErrInvalid) {
		v.log.Warn("a sign-in through the provider failed", "error", err)
		return v.refuseSignIn(http.StatusForbidden, "The provider's answer was not accepted. The server's log says why.")
	}
	if err != nil {
		v.log.Error("the provider could not be reached", "error", err)
		return v.refuseSignIn(http.StatusServiceUnavailable, "The provider could not be reached. Try again shortly.")
	}
	workspace := v.provider.Environment().Workspace
	if !person.Steward && !person.Auditor {
		if err := v.store.DismissPerson(v.ctx, workspace, person.Subject); err != nil {
			return err
		}
		v.log.Warn("a person who is neither a steward nor an auditor tried to sign in", "subject", person.Subject)
		return v.refuseSignIn(http.StatusForbidden, "The provider knows you as "+person.Name+", but not as a steward or an auditor here.")
	}
	account, err := v.store.AdmitPerson(v.ctx, workspace, person.Subject, person.Name, !person.Steward)
	if err != nil {
		return err
	}
	return v.startSession(account)
}
