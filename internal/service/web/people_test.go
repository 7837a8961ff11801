package web_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

// newCompany returns an office that trusts a provider. There, ida and jo are analysts, and ida is a steward too.
func newCompany(t *testing.T, database string) (*office, *mcptest.Provider) {
	t.Helper()
	var provider *mcptest.Provider
	server := mcptest.StartWith(t, shop(t), database, func(url string) mcp.HTTPOptions {
		provider = mcptest.StartProvider(t, url)
		return mcp.HTTPOptions{OIDC: mcp.OIDCOptions{
			Issuer:       provider.Issuer,
			Roles:        []string{"cn=finance,dc=example=finance", "data-people=analyst"},
			Attributes:   []string{"team=org.team"},
			ClientID:     mcptest.PageClientID,
			ClientSecret: mcptest.PageClientSecret,
			StewardRole:  "stewards",
			AuditorRole:  "auditors",
		}}
	})
	provider.SetAccount("ida", `{"email":"ida@example.com","roles":["data-people","stewards"]}`)
	provider.SetAccount("jo", `{"email":"jo@example.com","roles":["data-people"]}`)
	provider.SetAccount("kim", `{"email":"kim@example.com","roles":["stewards"]}`)
	provider.SetAccount("lou", `{"email":"lou@example.com","roles":["auditors"]}`)
	return officeAt(t, server), provider
}

func (b *tab) signInAtProvider(account string) {
	b.t.Helper()
	b.fill("Account", account)
	b.enter()
}

// connectAs has an official client sign a person in, through the browser.
func (b *tab) connectAs(provider *mcptest.Provider, sdk, account string) *mcptest.Session {
	b.t.Helper()
	return provider.Connect(sdk, func(page string) string {
		b.open(page)
		b.signInAtProvider(account)
		return b.eval("location")
	})
}

func (b *tab) openAs(url, account string) {
	b.t.Helper()
	b.open(url)
	b.press("Use your company account")
	b.signInAtProvider(account)
}

func TestPeopleSignInThroughTheProvider(t *testing.T) {
	b := newTab(t)
	o, provider := newCompany(t, mcptest.SQLite(t))
	ida := b.connectAs(provider, "2-modern", "ida")
	jo := b.connectAs(provider, "1", "jo")

	ida.Call("validate_query_context", `{"sql":"select email from customers"}`).Want(t, "verdict", "fail")
	record := o.records(ledger.Filter{Kind: ledger.KindValidation})[0]
	if want := (ledger.Person{Issuer: provider.Issuer, Subject: "ida"}); *record.Person != want || record.Actor != "ida@example.com" || record.Role != "analyst" {
		t.Errorf("the record is %s", record.Body)
	}

	request := o.askAs(ida, "US", "please")
	page := o.URL + "/requests/" + request
	b.open(page)
	b.inspect("signin-provider")
	b.openAs(page, "jo")
	b.see("knows you as jo@example.com, but not as a steward")

	b.openAs(page, "lou")
	b.see("lou@example.com, auditor", "ida@example.com (a verified person)", "It waits for a steward")
	b.miss("Grant an exception", "Deny")
	b.press("Sign out")

	b.openAs(page, "ida")
	b.see("This is your own request")
	if status := b.post("/requests/"+request, "action=grant&until=2999-01-01"); status != "422" {
		t.Errorf("granting one's own request has status %s", status)
	}
	b.press("Sign out")

	b.openAs(page, "kim")
	b.see("covers this person alone")
	b.press("Grant an exception")
	b.see("granted by kim@example.com")

	exception := ida.Call("check_request", `{"request_id":%q}`, request).Get("exception.exception_id")
	export(ida, exception).Want(t, "can_proceed_now", "true")
	export(provider.Agent(mcptest.TokenOrder{Account: "ida"}), exception).Want(t, "can_proceed_now", "true")
	export(jo, exception).Want(t, "can_proceed_now", "false")
	jo.Call("check_request", `{"request_id":%q}`, request).Want(t, "error.code", "asset_not_found")
	provider.SetAccount("namesake", `{"email":"ida@example.com","roles":["data-people","stewards"]}`)
	export(provider.Agent(mcptest.TokenOrder{Account: "namesake"}), exception).Want(t, "can_proceed_now", "false")

	b.press("Sign out")
	b.openAs(o.URL, "namesake")
	b.see("ida@example.com (") // an account of its own

	b.press("Sign out")
	provider.SetAccount("kim", `{"email":"kim@example.com","roles":[]}`)
	b.openAs(o.URL, "kim")
	b.see("but not as a steward")
	if _, err := o.Store.StewardByName(t.Context(), store.DefaultWorkspace, "kim@example.com"); err == nil {
		t.Error("someone who is no longer a steward keeps their account")
	}
}

// post sends a form that the page does not offer, and returns the status.
func (b *tab) post(path, form string) string {
	b.t.Helper()
	b.eval(`document.body.insertAdjacentHTML("beforeend", '<form method="post" action="` + path + "?" + form + `"><button>Send it anyway</button></form>')`)
	b.press("Send it anyway")
	return b.eval(`performance.getEntriesByType("navigation")[0].responseStatus`)
}

func TestASignInBelongsToTheBrowserThatBeganIt(t *testing.T) {
	o, _ := newCompany(t, mcptest.SQLite(t))
	began := visitor(t, o.URL)
	atProvider := began.get("/signin/provider?next=/ledger").want(http.StatusOK, "Account")
	began.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if r.URL.Path == "/signin/callback" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	began.url = atProvider.origin
	callback := strings.TrimPrefix(began.get(atProvider.path+"?account=kim").header.Get("Location"), o.URL)
	began.url = o.URL

	visitor(t, o.URL).get(callback).want(http.StatusForbidden, "began in another browser")
	began.get(callback).want(http.StatusOK, "Every decision and every change")
	began.get(callback).want(http.StatusForbidden, "began in another browser")
	visitor(t, o.URL).post("/signin", "name", "kim@example.com", "password", "").want(http.StatusForbidden, "name or password is wrong")
}

func TestAccessTokens(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		o, provider := newCompany(t, database)
		answers := func(name string, agent *mcptest.Client, status int, text string) mcptest.Response {
			t.Helper()
			got := agent.Post(mcptest.Message("validate_query_context", `{"sql":"select amount from payments"}`))
			if got.Status != status || !strings.Contains(string(got.Body), text) {
				t.Errorf("%s: status %d, want %d and %q: %s", name, got.Status, status, text, got.Body)
			}
			if strings.Contains(o.Log.String(), agent.Token) {
				t.Errorf("%s: the token is in the log", name)
			}
			return got
		}
		as := func(order mcptest.TokenOrder) *mcptest.Client {
			order.Account = "jo"
			return provider.Agent(order)
		}
		first := as(mcptest.TokenOrder{})
		answers("an analyst", first, http.StatusOK, `"verdict":"fail"`)
		answers("the server's own token", o.agent, http.StatusOK, `"verdict":"fail"`)
		provider.SetAccount("both", `{"roles":["data-people","cn=finance,dc=example"]}`)
		answers("the first mapping", provider.Agent(mcptest.TokenOrder{Account: "both"}), http.StatusOK, `"verdict":"pass"`)
		answers("no role", provider.Agent(mcptest.TokenOrder{Account: "kim"}), http.StatusForbidden, "no role here")

		answers("another audience", as(mcptest.TokenOrder{Audience: "urn:another"}), http.StatusUnauthorized, "its audience is not "+o.URL+"/mcp")
		answers("another issuer", as(mcptest.TokenOrder{Issuer: provider.Issuer + "/another"}), http.StatusUnauthorized, "issuer")
		answers("a foreign key with a known id", as(mcptest.TokenOrder{Key: "first/forged"}), http.StatusUnauthorized, "signature")
		answers("no JWT", &mcptest.Client{T: t, URL: o.URL, Token: "not-a-token"}, http.StatusUnauthorized, "not a JWT")
		for _, scope := range []string{"request", "agent.draft"} {
			challenge := answers(scope, as(mcptest.TokenOrder{Scope: scope}), http.StatusForbidden, "insufficient_scope").Header.Get("WWW-Authenticate")
			if !strings.Contains(challenge, `scope="read request`) {
				t.Errorf("the challenge is %s", challenge)
			}
		}

		foreign := as(mcptest.TokenOrder{Key: "foreign"})
		fetched := provider.KeyFetches()
		for range 10 {
			answers("a foreign key", foreign, http.StatusUnauthorized, "not one of the provider's")
		}
		if more := provider.KeyFetches() - fetched; more > 2 {
			t.Errorf("10 foreign tokens led to %d fetches of the keys", more)
		}

		brief := as(mcptest.TokenOrder{Seconds: 60})
		provider.SetKeys("second", "first")
		o.Wait(61 * time.Second)
		answers("expired", brief, http.StatusUnauthorized, "it has expired")
		second := as(mcptest.TokenOrder{})
		answers("a new key", second, http.StatusOK, "verdict")
		answers("the old key, still published", first, http.StatusOK, "verdict")
		provider.SetKeys("second")
		o.Wait(5 * time.Minute)
		answers("a withdrawn key", first, http.StatusUnauthorized, "not one of the provider's")

		provider.SetDown(true)
		provider.SetKeys("third", "second")
		o.Wait(5 * time.Minute)
		third := as(mcptest.TokenOrder{})
		answers("a known key while the provider is down", second, http.StatusOK, "verdict")
		answers("a new key while the provider is down", third, http.StatusServiceUnavailable, "auth_unavailable")
		provider.SetDown(false)
		o.Wait(5 * time.Second)
		answers("the provider is back", third, http.StatusOK, "verdict")
	})
}

func TestAPersonsQueryIsHeldToTheirClaimsAndCanBeGranted(t *testing.T) {
	o, provider := newCompany(t, mcptest.SQLite(t))
	write(t, o.Project, "policies/teams.yaml", `{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: teams}, spec: {selector: {tables: [products]},
  usage: {permittedUses: [operations.support]}, rowFilter: {rules: [{roles: [analyst], expression: "category = {caller.team}"}]}}}`)
	o.Publish(mcptest.Production)
	provider.SetAccount("ida", `{"roles":["data-people"],"org":{"team":"toys"}}`)
	ida := provider.Agent(mcptest.TokenOrder{Account: "ida", Scope: "read query"})
	jo := provider.Agent(mcptest.TokenOrder{Account: "jo", Scope: "read query"})
	const query = `{"sql":"SELECT name FROM products WHERE category = '%s'","purpose_key":%q}`
	ida.Call("validate_query_context", query, "toys", "operations.support").Want(t, "verdict", "pass")
	ida.Call("validate_query_context", query, "tools", "operations.support").Want(t, "verdict", "fail")
	jo.Call("validate_query_context", query, "toys", "operations.support").Want(t, "verdict", "fail")

	request := ida.Call("check_query", query, "toys", "analytics.reporting").Want(t, "verdict", "fail").Get("access.0.request_id")
	ana := o.signIn("ana")
	ana.get("/requests/"+request).want(http.StatusOK, "Grant an exception", "does not cover analytics.reporting")
	ana.post("/requests/"+request, "action", "grant", "until", "2999-01-01").want(http.StatusOK, "Done: an exception was granted")
	ida.Call("check_query", query, "toys", "analytics.reporting").Want(t, "verdict", "pass")
	ana.get("/ledger/access?column=products.name").want(http.StatusOK, "allowed by exception", "by check_query: output")
}

func TestAnAuditorReadsEverythingAndChangesNothing(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	auditor, err := o.Store.AddAuditor(t.Context(), store.DefaultWorkspace, "lou", password, "operator")
	mcptest.Check(t, err)
	open := o.ask("US", "please")
	granted := o.ask("UK", "please")
	o.grant(granted)
	draft := o.propose("let analysts in")
	before := len(o.records(ledger.Filter{}))

	lou := o.signIn("lou")
	for _, page := range lou.crawl() {
		for _, action := range page.all(`<form [^>]*method="post" action="([^"#?]*)`) {
			if action != "/signout" && action != "/workbench" {
				t.Errorf("%s offers an auditor the form %s", page.path, action)
			}
		}
	}
	lou.post("/requests/"+open, "action", "deny").want(http.StatusForbidden, "An auditor changes nothing")
	lou.post("/requests/"+granted, "action", "revoke").want(http.StatusForbidden)
	lou.post("/drafts/"+draft, "action", "approve", "request", draft, "revision", "2").want(http.StatusForbidden)
	approvals := approval.Service{Store: o.Store, Publications: release.NewCache(o.Store)}
	if _, err := approvals.Approve(t.Context(), auditor, draft, 2); !errors.Is(err, store.ErrReadOnly) {
		t.Errorf("approving from the command line gives %v", err)
	}
	if after := len(o.records(ledger.Filter{})); after != before {
		t.Errorf("an auditor made %d changes", after-before)
	}
}

func TestAnExceptionForOnePersonServesNoOther(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	const asking = "{" + exportOrders + `,"on_behalf_of":%q%s}`
	blocked := o.agent.Call("authorize_use", asking, "US", "ida@example.com", "")
	request := o.agent.Call("request_access", `{"source":{"kind":"authorization","id":%q}}`, blocked.Get("authorization_id")).Get("request_id")
	exception := o.grant(request)
	claim := `,"satisfied_conditions":[{"kind":"approval","exception_id":"` + exception + `"}]`
	o.agent.Call("authorize_use", asking, "US", "Ida@example.com", claim).Want(t, "can_proceed_now", "true")
	o.agent.Call("authorize_use", asking, "US", "jo@example.com", claim).Want(t, "can_proceed_now", "false")
	export(o.agent, exception).Want(t, "can_proceed_now", "false")
}
