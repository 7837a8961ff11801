package web_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

func TestRequestsAreAnsweredOnce(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		o := newOffice(t, database)
		ana, ben := o.signIn("ana"), o.signIn("ben")
		id := o.ask("US", "please")
		path := "/requests/" + id
		ana.post(path, "action", "grant", "until", "2001-01-01").want(http.StatusUnprocessableEntity, "in the past")
		ana.post(path, "action", "grant", "until", "soon").want(http.StatusUnprocessableEntity, `"soon" is not valid`)
		ana.post(path, "action", "shred").want(http.StatusUnprocessableEntity)

		// Both stewards double-click at once.
		var wg sync.WaitGroup
		screens := make([]screen, 4)
		for i := range screens {
			wg.Go(func() { screens[i] = []*person{ana, ben}[i%2].post(path, "action", "grant", "until", "2999-03-01") })
		}
		wg.Wait()
		slices.SortFunc(screens, func(a, b screen) int { return a.status - b.status })
		screens[0].want(http.StatusOK, "Done: an exception was granted", "until 1 Mar 2999, 23:59 UTC")
		for _, s := range screens[1:] {
			s.want(http.StatusConflict, "Nothing was changed: before this arrived, an exception was granted by")
		}
		if n := len(o.records(ledger.Filter{Outcome: "exception_granted"})); n != 1 {
			t.Errorf("%d grants are recorded", n)
		}
		ben.get("/?show=exceptions").want(http.StatusOK, "until 1 Mar 2999")
		ben.post(path, "action", "revoke").want(http.StatusOK, "Done: the exception was revoked")
		ana.post(path, "action", "revoke").want(http.StatusConflict, "the exception was revoked")
		o.agent.Call("check_request", `{"request_id":%q}`, id).Want(t, "exception.state", "revoked")

		banned := "/requests/" + o.ask("XX", "please")
		ana.get(banned).want(http.StatusOK, "No exception can be granted: only a change of policy")
		ana.post(banned, "action", "grant", "until", "2999-03-01").want(http.StatusUnprocessableEntity, "only a change of policy")
		ana.post(banned, "action", "policy").want(http.StatusOK, "the policy must change first")
		ana.post("/requests/"+o.ask("UK", "please"), "action", "deny").want(http.StatusOK, "denied by ana")
		late := "/requests/" + o.ask("CH", "please")
		o.Wait(store.RequestLifetime + time.Hour)
		o.signIn("ana").post(late, "action", "deny").want(http.StatusConflict, "expired unanswered")
	})
}

// answer sends the form that a screen of a draft holds.
func (p *person) answer(s screen, action string, more ...string) screen {
	p.t.Helper()
	return p.post(s.first(`action="(/drafts/[^"]*)"`), append(more, "action", action,
		"request", s.first(`name="request" value="([^"]*)"`), "revision", s.first(`name="revision" value="([^"]*)"`))...)
}

func TestAStaleTabApprovesNothing(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	ana, ben := o.signIn("ana"), o.signIn("ben")
	path := "/drafts/" + o.propose("Open up")
	tab := ana.get(path).want(http.StatusOK, "This lets more through", "-       exemptRoles: [support_agent", "analysts may list them", "fail → pass looser")
	ana.post(path, "action", "approve", "request", tab.first(`name="request" value="([^"]*)"`), "revision", "99").want(http.StatusConflict, "not 99")
	write(t, o.Project, "policies/order-exports.yaml", strings.Replace(transferPolicy, "CH, ", "", 1))
	o.Publish(mcptest.Production)
	ana.answer(tab, "approve").want(http.StatusConflict, "something else was published")
	ben.answer(tab, "reject", "reason", "Ask\r\nagain").want(http.StatusOK, "is rejected", "Ask\nagain")
	ana.answer(tab, "reject").want(http.StatusConflict, "already rejected, by ben")
	o.agent.Call("validate_query_context", `{"sql":"select email from customers"}`).Want(t, "verdict", "fail")
	ana.get("/publications/production/2").want(http.StatusOK, "-       - {effect: conditional, destinationJurisdictions: [UK, CH, US]")
}

func TestMarkupShowsAsText(t *testing.T) {
	const markup = `"'><i>x</i></textarea></title>&amp;/?#.`
	o := newOffice(t, mcptest.SQLite(t))
	quoted := `"` + strings.ReplaceAll(markup, `"`, `""`) + `"`
	write(t, o.Project, "govlint.yaml", "catalog: [catalog.yaml, schema.sql, more.sql]\ndefault_database: shop\ndefault_schema: public\n")
	write(t, o.Project, "more.sql", fmt.Sprintf("CREATE VIEW %s AS SELECT email AS %[1]s FROM customers", quoted))
	write(t, o.Project, "policies/odd.yaml", fmt.Sprintf(`{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: %q, description: %[1]q, businessContext: {steward: %[1]q}},
  spec: {selector: {tables: [products]}, accessControl: {allowedRoles: [%[1]q]}}}`, markup))
	o.Publish(mcptest.Production)
	o.agent = o.Agent(store.Credential{Name: "a" + markup, Role: "analyst"})
	o.addSteward("default", markup)
	sql := fmt.Sprintf("SELECT %s, '%s' FROM %[1]s -- \u202e", quoted, strings.ReplaceAll(markup, "'", "''"))
	o.agent.Call("validate_query_context", `{"sql":%q,"on_behalf_of":%q}`, sql, markup).Want(t, "verdict", "fail")
	steward := o.signIn(markup)
	screens := []screen{
		steward.post("/requests/"+o.ask("US", markup), "action", "deny"),
		steward.answer(steward.get("/drafts/"+o.propose(markup)), "reject", "reason", markup),
		steward.post("/workbench", "sql", sql).want(http.StatusOK, `\u202e`),
		steward.get("/catalog/asset?table=%3Ci%3Ex"),
		steward.get("/ledger?q=%3Ci%3E&outcome=%3Ci%3E&since=%3Ci%3E"),
	}
	for _, s := range append(screens, steward.crawl()...) {
		if strings.Contains(s.html, "<i>") || strings.Contains(s.html, "\u202e") || strings.Contains(s.html, "ZgotmplZ") || !strings.Contains(s.text(), markup) {
			t.Errorf("%s does not keep markup as text:\n%s", s.path, s.html)
		}
	}
}

func TestTheCatalogSaysWhoMayDoWhat(t *testing.T) {
	ana := newOffice(t, mcptest.SQLite(t)).signIn("ana")
	found := ana.get("/catalog?q=CUSTOMERS.email")
	ana.get(found.first(`href="([^"]*column=email[^"]*)"`)).want(http.StatusOK,
		"passsupport_agent, privacy_admin", "hash mask, by contact-details", "customer_summary.login from customers.email: unmasked")
	ana.get("/catalog/asset?table=customer_summary&column=login").want(http.StatusOK, "Its value comes from shop.public.customers.email")
	ana.get("/catalog/asset?table=custmers").want(http.StatusNotFound, "customers")
	ana.get("/catalog?q=nothing-like-it&page=9").want(http.StatusOK, "No table or column matches")
	ana.get("/policies/policy?name=contact-details").want(http.StatusOK, "downstream of customers.email", "satisfiedBy: [mask_email, sha256]")
	for _, path := range []string{"/catalog?environment=none", "/policies/policy?name=none", "/publications/production/9", "/credentials?month=x", "/requests/%00", "/drafts/x", "/none"} {
		ana.get(path).want(http.StatusNotFound)
	}
}

func TestTheLedgerIsSearchedPagedAndExplained(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		o := newOffice(t, database)
		for range 110 {
			o.agent.Call("validate_query_context", `{"sql":"select email from customers"}`)
		}
		denied := o.agent.Call("authorize_use", "{"+exportOrders+"}", "XX").Want(t, "decision", "deny")
		write(t, o.Project, "policies/order-exports.yaml", strings.Replace(transferPolicy, "defaultEffect: deny", "defaultEffect: allow", 1))
		o.Publish(mcptest.Production)

		ana := o.signIn("ana")
		today := o.Now().UTC().Format(time.DateOnly)
		pages := []screen{ana.get("/ledger?q=Customers.Email&role=Analyst&outcome=fail&since=2020-01-01&until=" + today)}
		var ids []string
		for i := 0; i < len(pages); i++ { // the list grows on the way
			ids = append(ids, pages[i].all(`href="/ledger/([0-9a-f-]+)"`)...)
			if older := pages[i].first(`rel="next" href="([^"]*)"`); older != "" {
				pages = append(pages, ana.get(older))
			}
		}
		if len(pages) != 3 || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 110 {
			t.Fatalf("%d pages hold %d records", len(pages), len(ids))
		}
		if back := ana.get(pages[2].first(`rel="prev" href="([^"]*)"`)); !slices.Equal(back.all(`href="/ledger/([0-9a-f-]+)"`), ids[50:100]) {
			t.Error("Newer does not lead back")
		}
		table, err := csv.NewReader(strings.NewReader(ana.get(pages[1].first(`href="(/ledger.csv[^"]*)"`)).html)).ReadAll()
		if err != nil || len(table) != 111 {
			t.Errorf("the download has %d rows: %v", len(table), err)
		}
		ana.get("/ledger/"+ids[0]).want(http.StatusOK, "shop.public.customers.emailoutput", "it needs the hash mask, and role analyst is not exempt", "contact-details")
		ana.get("/ledger?q="+strings.ToUpper(denied.Get("authorization_id"))).want(http.StatusOK, denied.Get("decision_reason"), "order-exports")
		ana.get("/ledger?until=2020-01-01").want(http.StatusOK, "No record matches")
		ana.get("/credentials").want(http.StatusOK, "validate_query_context110", "All111")
	})
}

func TestTheWorkbenchMarksFixesAndRecordsNothing(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	ana := o.signIn("ana")
	before := len(o.records(ledger.Filter{}))
	s := ana.post("/workbench", "role", "analyst", "sql", "\uFEFFSELECT 'é', email, count(phone)\r\nFROM customers GROUP BY 1, 2").want(http.StatusOK, "Verdict fail", "+ SELECT 'é', encode(sha256(")
	if got := fmt.Sprint(s.all(`<mark class="fail"[^>]*>([^<]*)`)[0], s.all(`<mark class="pass"[^>]*>([^<]*)`)); got != "email[phone]" {
		t.Errorf("the marks are %s", got)
	}
	if answer := s.first(`(?s)id="answer"[^>]*>([^<]*)`); !strings.Contains(answer, `"verdict": "fail"`) || strings.Contains(answer, "validation_id") || strings.Contains(answer, "finding_id") {
		t.Errorf("the answer is %s", answer)
	}
	keyed := ana.post("/workbench", "role", "analyst", "sql", "SELECT email FROM customers -- password: sesame").want(http.StatusOK, "password: ******")
	if _, shown, _ := strings.Cut(keyed.html, "</textarea>"); strings.Contains(regexp.MustCompile(`<input[^>]*>`).ReplaceAllString(shown, ""), "sesame") {
		t.Errorf("a credential is shown outside the fields of the forms:\n%s", shown)
	}
	ana.post("/workbench", "sql", "SELECT emial FROM customers").want(http.StatusOK, "query_unresolved_identifier", "email")
	ana.post("/workbench", "sql", "SELECT 1; SELECT (\x00").want(http.StatusOK, "query_parse_failed", "unparsed-sql")
	ana.post("/workbench", "sql", "-- only a comment").want(http.StatusOK, "query_parse_failed")
	ana.post("/workbench", "sql", strings.Repeat("SELECT email FROM customers;\n", 150)).want(http.StatusOK, "50 more findings")
	ana.post("/workbench", "sql", " ").want(http.StatusUnprocessableEntity, "Paste some SQL")
	ana.post("/workbench", "sql", "SELECT 'kept'", "purpose", "analytics.reportng").want(http.StatusUnprocessableEntity, "analytics.reporting", "SELECT 'kept'")
	ana.post("/workbench", "sql", strings.Repeat("1", 100_001)).want(http.StatusUnprocessableEntity, "100,000 characters")
	ana.post("/workbench", "sql", strings.Repeat("1", 1<<20)).want(http.StatusRequestEntityTooLarge, "1 MiB")
	usage, err := o.Store.Usage(t.Context(), "default", store.Month(o.Now()))
	if after := len(o.records(ledger.Filter{})); after != before || len(usage) > 0 || err != nil {
		t.Errorf("the ledger grew from %d to %d, and the usage is %v: %v", before, after, usage, err)
	}
}
