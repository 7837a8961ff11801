package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

// The tests in this file hold the pages to what really happened, in a browser.

func TestTheLedgerFindsEveryReadAndSaysWhy(t *testing.T) {
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	o.agent.Call("validate_query_context", `{"sql":"select amount, card_number from payments","on_behalf_of":"Ida@example.com"}`).Want(t, "verdict", "fail")
	o.agent.Call("validate_query_context", `{"sql":"select country from customer_summary"}`)
	export(o.agent, o.grant(o.ask("US", "please")))
	const results = "tbody .badge"

	b.visit(o, "/ledger")
	b.inspect("ledger")
	for _, search := range []string{"q=payments.amount", "q=Amount", "actor=ida@EXAMPLE.com", "actor=Report-Writer&q=PAYMENTS"} {
		b.open(o.URL + "/ledger?" + search)
		b.want(texts(results), "refused")
	}
	b.open(o.URL + b.eval(`document.querySelector("tbody a").pathname`))
	b.see("only finance may read it, not analyst", "shop.public.payments.amount", "output")
	b.want(texts("#reads td:first-child small"), "deny, deny")
	b.inspect("record-refused")

	b.open(o.URL + "/ledger?kind=authorization")
	b.want(texts(results), "allowed by exception, refused")
	b.open(o.URL + "/ledger")
	b.fill("Result", "refused")
	b.press("Search")
	b.want(texts(results), "refused, refused")
	o.signIn("ben").get(b.eval(`document.querySelector("a[href*='.csv']").getAttribute("href")`)).
		want(http.StatusOK, `,refused,"Policy payments-access on shop.public.payments: only finance may read it, not analyst."`)
}

func TestOnePageSaysWhoCouldReadAColumn(t *testing.T) {
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	o.partitionPayments()
	o.edit("policies/payments.yaml", "apiVersion: govlint/v1", `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: takings}
spec:
  selector: {tables: [takings]}
  classification: {sensitivity: internal, category: operations}
---
apiVersion: govlint/v1`)
	o.Agent(store.Credential{Name: "bookkeeper", Role: "finance"}).Call("validate_query_context", `{"sql":"select sum(amount) from payments_2026"}`)
	o.agent.Call("validate_query_context", `{"sql":"select * from payments"}`)
	o.Wait(time.Hour)
	o.edit("policies/payments.yaml", "[finance]", "[finance, auditor]")

	b.visit(o, "/ledger")
	b.press("Who could read a column")
	b.fill("Column", "Payments.Amount")
	b.enter()
	b.want(texts("#callers .badge"), "allowed, refused")
	b.see("bookkeeper", "not analyst", "auditor, finance", "could also be read as shop.public.takings.taken")
	b.inspect("access")
	b.open(o.URL + "/ledger/access?column=payments.amuont")
	b.see("amount")
}

func TestAPolicysPageHasPartitionsAndColumns(t *testing.T) {
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	o.partitionPayments()
	b.visit(o, "/policies/policy?name=payments-access")
	b.want(texts("tbody code"), "shop.public.payments, shop.public.payments_2025, shop.public.payments_2026, "+
		"shop.public.takings.id, shop.public.takings.taken")
	b.see("with its columns id, order_id, card_number, amount, paid_at", "as a partition of payments")
	b.inspect("policy-partitions")
	b.open(o.URL + "/policies/policy?name=card-numbers")
	b.see("shop.public.payments_2026.card_number")
}

func TestARequestIsJudgedByWhatHoldsNow(t *testing.T) {
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	cannotGrant := func(request, why string) {
		t.Helper()
		b.visit(o, "/requests/"+request)
		b.see("No exception can be granted: " + why)
		b.miss("Grant an exception")
		if status := b.post("/requests/"+request, "action=grant&until=2999-01-01"); status != "422" {
			t.Errorf("granting it all the same has status %s", status)
		}
	}
	overtaken := o.ask("US", "please")
	needless := o.ask("CH", "please")
	o.edit("policies/order-exports.yaml", "[UK, CH, US]", "[UK]")
	o.edit("policies/order-exports.yaml", "[EU]", "[EU, CH]")
	cannotGrant(overtaken, "only a change of policy")
	b.see("the transfer is not allowed", "When it was asked")
	b.inspect("request-overtaken")
	cannotGrant(needless, "no policy asks for approval")

	leaked := o.Agent(store.Credential{Name: "leaked", Role: "analyst"})
	orphan := o.askAs(leaked, "UK", "please")
	_, err := o.Store.RevokeToken(t.Context(), store.DefaultWorkspace, "leaked", "operator")
	mcptest.Check(t, err)
	cannotGrant(orphan, "the credential that asked is revoked")

	b.open(o.URL + "/requests/" + o.ask("UK", "please"))
	b.fill("Reason", "Use the copy in Dublin.")
	b.press("Deny")
	repeated := o.ask("UK", "please, again")
	b.open(o.URL + "/requests/" + repeated)
	b.see("This was asked before", "denied by ana", "Use the copy in Dublin.")
	b.inspect("request-repeated")

	_, err = o.Store.Reviewer(store.DefaultWorkspace, "ben").Grant(t.Context(), repeated, time.Time{})
	mcptest.Check(t, err)
	b.open(o.URL + "/requests/" + repeated)
	b.press("Revoke the exception")
	b.see("revoked by ana", "Granted by ben")
}

func TestDraftsAndPublicationsSayWhatChanged(t *testing.T) {
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	author := o.Author(store.Credential{Name: "policy-writer"})
	id := author.Data(author.Write("create_draft", `{"policy_name":"order-exports","summary":"other countries"}`)).Get("draft_id")
	allow := func(revision int, countries string) {
		author.Data(author.Write("apply_plan", `{"draft_id":%q,"expected_revision":%d,"sections":[{"section":"transfer_governance","body":{"defaultEffect":"deny","rules":[
			{"effect":"deny","destinationJurisdictions":["US"]}, {"effect":"allow","operations":["export"],"destinationJurisdictions":%s}]}}]}`, id, revision, countries))
		author.Submit(id)
		b.visit(o, "/drafts/"+id)
	}
	allow(1, `["EU"]`)
	b.miss("This lets more through")
	b.fill("Reason", "Brazil needs them too.")
	b.press("Reject")
	allow(2, `["EU","BR"]`)
	b.see("This lets more through", "to BR are now allowed, and were denied", "Revision 2 was rejected", "Brazil needs them too.")
	b.inspect("draft-revised")

	b.press("Approve and publish")
	b.want(texts("h1 .badge"), "published")
	_, err := o.Store.Rollback(t.Context(), mcptest.Production, "", "operator")
	mcptest.Check(t, err)
	b.open(o.URL + "/drafts/" + id)
	b.want(texts("h1 .badge"), "rolled back")
	b.open(o.URL + "/?show=closed")
	b.want(texts("tbody .badge"), "rolled back")

	o.edit("catalog.yaml", "pii.contact.phone", "none")
	b.open(o.URL + "/publications/production/4")
	b.see("the class of shop.public.customers.phone changes from pii.contact.phone to none", "This may let more through")
	b.inspect("publication-class")
}

func TestAStewardCreatesAndRevokesCredentials(t *testing.T) {
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	b.visit(o, "/credentials")
	b.unfold("New credential")
	b.fill("Name", "Ben")
	b.fill("Role", "finance")
	b.fill("Attributes", "team=north")
	b.press("Create")
	b.see(`steward "ben" already exists`)
	b.inspect("credentials-refused")
	b.fill("Name", "bookkeeper") // reaching a field selects its text
	b.press("Create")
	b.see("team=north")
	b.inspect("credentials-issued")
	agent := &mcptest.Client{T: t, URL: o.URL, Token: b.eval(texts("#secret"))}
	const query = `{"sql":"select amount from payments"}`
	agent.Call("validate_query_context", query).Want(t, "verdict", "pass")

	b.do(chromedp.Reload())
	b.miss(agent.Token, "already exists")
	b.unfold("Revoke")
	b.press("Yes, for good")
	b.see("bookkeeper is revoked")
	if status := agent.Post(mcptest.Message("validate_query_context", query)).Status; status != http.StatusUnauthorized {
		t.Errorf("a revoked token gets status %d", status)
	}
	if _, err := o.Store.AddSteward(t.Context(), store.DefaultWorkspace, "Report-Writer", password, "operator"); err == nil || !strings.Contains(err.Error(), "cannot share") {
		t.Errorf("a steward with a token's name gives %v", err)
	}
}

func TestTheWorkbenchKeepsTheQuery(t *testing.T) {
	const typed = `document.querySelector("textarea").value`
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	o.Publish(store.EnvironmentRef{Workspace: store.DefaultWorkspace, Environment: store.LocalEnvironment})
	b.visit(o, "/workbench")
	b.fill("SQL", "SELECT email FROM customers")
	b.fill("Role", "analyst")
	b.press("Check")
	b.eval(typed + ` += " LIMIT 7"`)
	b.press("Apply the fix")
	const fixed = "SELECT encode(sha256(convert_to(email, 'UTF8')), 'hex') AS email FROM customers LIMIT 7"
	b.want(typed, fixed)

	b.press("local")
	b.want(typed, fixed)
	b.see("Verdict pass")
	b.inspect("workbench-environment")
	for _, section := range []string{"Inbox", "Credentials", "Catalog"} {
		b.press(section)
	}
	b.want(texts(".tabs [aria-current]"), "local")

	b.press("Workbench")
	b.press("Check")
	b.press("Policies")
	b.back()
	b.want(typed, fixed)

	b.press("Sign out")
	b.visit(o, "/workbench")
	b.want(typed, fixed)
	b.press("Sign out")
	b.signIn("ben")
	b.press("Workbench")
	b.want(typed, "")
}
