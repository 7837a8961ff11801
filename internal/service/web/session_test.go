package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

func TestWithoutAStewardThePageAndTheLogSayWhatToRun(t *testing.T) {
	server := mcptest.Start(t, testenv.Root("examples", "shop"), mcptest.SQLite(t))
	visitor(t, server.URL).get("/").want(http.StatusOK, "govlint steward add NAME")
	if !strings.Contains(server.Log.String(), "govlint steward add NAME") {
		t.Errorf("the log does not name the command:\n%s", server.Log)
	}
}

func TestOnlyASessionOpensThePage(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	id := o.ask("US", "please")
	agent := visitor(t, o.URL)
	agent.header.Set("Authorization", "Bearer "+o.agent.Token)
	for _, s := range o.signIn("ana").crawl() {
		if got := agent.get(s.path); !strings.HasPrefix(got.path, "/signin") {
			t.Errorf("a token opened %s", s.path)
		}
	}
	agent.get("/ledger.csv").want(http.StatusOK, "Sign in")
	agent.post("/requests/"+id, "action", "grant", "until", "2999-01-01").want(http.StatusOK, "Sign in")
	agent.post("/signin", "name", "report-writer", "password", o.agent.Token).want(http.StatusForbidden, "name or password is wrong")
	agent.get("/.well-known/openid-configuration").want(http.StatusNotFound)
	o.agent.Call("check_request", `{"request_id":%q}`, id).Want(t, "status", "open")
}

func TestSessionsHoldOnEveryReplicaUntilTheyEnd(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		o := newOffice(t, database)
		home, err := url.Parse(o.URL)
		mcptest.Check(t, err)
		replica, err := url.Parse(mcptest.Start(t, o.Project, database).URL)
		mcptest.Check(t, err)
		for name, end := range map[string]func(*person){
			"signing out": func(p *person) { p.post("/signout") },
			"a new password": func(*person) {
				mcptest.Check(t, o.Store.SetPassword(t.Context(), "default", "ana", password, "operator"))
			},
			"removal": func(*person) {
				mcptest.Check(t, o.Store.RemoveSteward(t.Context(), "default", "ana", "operator"))
				o.addSteward("default", "ana")
			},
		} {
			ana, copied := o.signIn(" Ana "), visitor(t, replica.String())
			copied.header.Set("Cookie", "govlint_session_"+replica.Port()+"="+ana.client.Jar.Cookies(home)[0].Value)
			copied.get("/ledger").want(http.StatusOK, "Every decision")
			if end(ana); !strings.HasPrefix(copied.get("/ledger").path, "/signin") {
				t.Errorf("a session outlived %s", name)
			}
		}
	})
}

func TestAnEndedSessionKeepsThePlaceAndCarriesNothingOut(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	id, ana := o.ask("US", "please"), o.signIn("ana")
	resume := func(s screen) screen {
		s.want(http.StatusOK, "Sign in")
		return ana.post("/signin", "name", "ana", "password", password, "next", s.first(`name="next" value="([^"]*)"`))
	}
	o.Wait(13 * time.Hour)
	if got := resume(ana.get("/ledger?outcome=deny&q=orders")); got.path != "/ledger?outcome=deny&q=orders" {
		t.Errorf("landed on %s", got.path)
	}
	o.Wait(13 * time.Hour)
	resume(ana.post("/requests/"+id, "action", "deny")).want(http.StatusOK, "Your session had ended", "Grant an exception")

	for _, elsewhere := range []string{"//example.com", "https://example.com/", `/\example.com`, "/%09/example.com", "///example.com", "javascript:void", "ledger"} {
		p := visitor(t, o.URL)
		p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		if to := p.post("/signin", "name", "ben", "password", password, "next", elsewhere).header.Get("Location"); to != "/" && to != "/%09/example.com" {
			t.Errorf("next=%s led to %s", elsewhere, to)
		}
	}
}

func TestSignInIsThrottledAndItsCookieGuarded(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	p := visitor(t, o.URL)
	for i := range 5 {
		p.post("/signin", "name", "ana", "password", fmt.Sprint("a mistyped one ", i)).want(http.StatusForbidden, "name or password is wrong")
	}
	if s := p.post("/signin", "name", "ANA", "password", password).want(http.StatusTooManyRequests, "Too many tries"); s.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	for range 6 { // a right password uses up no try
		p := visitor(t, o.URL)
		p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		cookies := p.post("/signin", "name", "ben", "password", password).want(http.StatusSeeOther).header.Values("Set-Cookie")
		if all := strings.Join(cookies, "\n"); len(cookies) != 2 || strings.Count(all, "HttpOnly; SameSite=") != 2 {
			t.Errorf("the cookies are %s", all)
		}
	}
	if log := o.Log.String(); strings.Contains(log, password) || strings.Contains(log, "mistyped") {
		t.Error("a password is in the log")
	}
}

func TestAStrangerCannotLockOutAKnownBrowser(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	ana, ben, stranger := o.signIn("ana"), o.signIn("ben"), visitor(t, o.URL)
	try := func(p *person, password string, status int) {
		t.Helper()
		p.post("/signout")
		p.post("/signin", "name", "ana", "password", password).want(status)
	}
	for range 40 { // past the account's allowance, and that of the address which all share
		stranger.post("/signin", "name", "ana", "password", "a guess")
	}
	try(stranger, password, http.StatusTooManyRequests)
	try(ben, password, http.StatusTooManyRequests)
	account, err := o.Store.StewardByName(t.Context(), store.DefaultWorkspace, "ana")
	mcptest.Check(t, err)
	stranger.header.Set("Cookie", "govlint_known_"+account.ID+"=made.up")
	try(stranger, password, http.StatusTooManyRequests)
	try(ana, password, http.StatusOK)

	for range 5 {
		try(ana, "a guess", http.StatusForbidden)
	}
	try(ana, password, http.StatusTooManyRequests)
}

func TestAFormFromAnotherSiteIsRefused(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	id, ana := o.ask("US", "please"), o.signIn("ana")
	for _, header := range []http.Header{{"Origin": {"https://example.com"}}, {"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}} {
		ana.header = header
		s := ana.post("/requests/"+id, "action", "deny").want(http.StatusForbidden, "another site")
		if policy := s.header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy is %q", policy)
		}
	}
	o.agent.Call("check_request", `{"request_id":%q}`, id).Want(t, "status", "open")
}

func TestAStewardIsBlindToOtherWorkspaces(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	request, draft := o.ask("US", "please"), o.propose("Open up")
	decision := o.records(ledger.Filter{Kind: ledger.KindAuthorization})[0]
	mcptest.Check(t, o.Store.CreateWorkspace(t.Context(), store.Workspace{Name: "other"}, "operator"))
	o.addSteward("other", "ana")
	other := visitor(t, o.URL)
	other.post("/signin", "name", "ana", "password", password, "workspace", "other").want(http.StatusOK, "ana in other", "Nothing is waiting")
	for _, path := range []string{"/requests/" + request, "/drafts/" + draft, "/ledger/" + decision.ID, "/ledger?q=" + request, "/policies?publication=" + decision.Publication} {
		other.get(path).want(http.StatusNotFound)
	}
	other.post("/requests/"+request, "action", "deny").want(http.StatusNotFound)
	other.post("/drafts/"+draft, "action", "approve", "request", draft, "revision", "1").want(http.StatusNotFound)
	for _, s := range other.crawl() {
		if text := s.text(); strings.Contains(text, "report-writer") || strings.Contains(text, "orders") {
			t.Errorf("%s shows the first workspace:\n%s", s.path, text)
		}
	}
}
