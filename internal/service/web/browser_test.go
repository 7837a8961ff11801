package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/govlint/govlint/internal/dev/dbtgen"
	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

func TestInABrowser(t *testing.T) {
	b := newTab(t)
	o := newOffice(t, mcptest.SQLite(t))
	grantARequest(b, o)
	tryTheWorkbench(b, o)
	approveAsTwo(b, o)
	browse(b, o)
	browseNothing(b)
	readTheReport(b)
}

func grantARequest(b *tab, o *office) {
	id := o.ask("US", "The board's pack is put together in New York.\nIt needs last quarter's orders.")
	b.open(o.URL + "/requests/" + id)
	b.inspect("signin")
	b.signIn("ana")
	b.see("Access to orders", "put together in New York")
	b.inspect("request")
	b.press("Grant an exception")
	b.see("Done: an exception was granted by ana")
	b.inspect("request-granted")
	exception := o.agent.Call("check_request", `{"request_id":%q}`, id).Get("exception.exception_id")
	o.agent.Call("authorize_use", "{"+exportOrders+`,"satisfied_conditions":[{"kind":"approval","exception_id":%q}]}`, "US", exception).Want(b.t, "can_proceed_now", "true")
}

func tryTheWorkbench(b *tab, o *office) {
	b.press("Workbench")
	b.inspect("workbench-blank")
	b.fill("Role", "analyst")
	b.fill("SQL", "SELECT c.email, count(c.phone) AS phones,\r       sum(o.total) AS spent\rFROM customers c\rJOIN orders o ON o.customer_id = c.id\rGROUP BY c.id")
	o.Wait(13 * time.Hour)
	b.enter(chromedp.KeyModifiers(chromedp.ModifierCtrl))
	b.see("Your session has ended")
	b.signIn("ana")
	b.press("Check") // what was typed is still there
	b.see("customers.email must be masked", "role analyst is not exempt")
	if got := b.eval(`[...document.querySelectorAll("mark")].map(m => m.className + " " + m.innerText)`); got != "fail c.email,pass c.phone" {
		b.t.Errorf("the marks are %s", got)
	}
	b.inspect("workbench")
	b.press("Apply the fix")
	b.see("Verdict pass")
}

func approveAsTwo(b *tab, o *office) {
	const query = `{"sql":"select email from customers"}`
	mcptest.Check(b.t, o.Store.SetApprovers(b.t.Context(), mcptest.Production, 2, "operator"))
	o.ask("XX", "please")
	o.ask("UK", "please")
	id := o.propose("Analysts now write to the customers in the churn study, so they need addresses.")
	b.press("Inbox")
	b.inspect("inbox")
	b.press("Change to policy contact-details")
	b.see("exemptRoles: [support_agent", "analysts may list them", "looser", "0 of 2 approvals")
	b.inspect("draft")
	b.press("Approve revision")
	b.see("A second steward must approve it", "1 of 2 approvals")
	o.agent.Call("validate_query_context", query).Want(b.t, "verdict", "fail")
	b.press("Sign out")
	b.open(o.URL + "/drafts/" + id)
	b.signIn("ben")
	b.press("Approve and publish revision")
	b.see("is published in production", "2 of 2 approvals")
	b.inspect("draft-published")
	o.agent.Call("validate_query_context", query).Want(b.t, "verdict", "pass")
}

var sections = []string{"catalog", "policies", "workbench", "ledger", "publications", "credentials"}

func browse(b *tab, o *office) {
	quota := int64(50)
	mcptest.Check(b.t, o.Store.SetWorkspace(b.t.Context(), "default", &quota, nil, "operator"))
	o.Publish(store.EnvironmentRef{Workspace: "default", Environment: store.LocalEnvironment})
	pages := map[string]string{
		"closed": "/?show=closed", "table": "/catalog/asset?table=customers", "column": "/catalog/asset?table=customers&column=email",
		"policy": "/policies/policy?name=contact-details", "publication": "/publications/production/2", "missing": "/none",
	}
	for _, kind := range []ledger.Kind{ledger.KindAction, ledger.KindAuthorization, ledger.KindValidation} {
		pages["record-"+string(kind)] = "/ledger/" + o.records(ledger.Filter{Kind: kind})[1].ID
	}
	for _, section := range sections {
		pages["all-"+section] = "/" + section
	}
	for name, path := range pages {
		b.open(o.URL + path)
		b.inspect(name)
	}
}

func browseNothing(b *tab) {
	dir := b.t.TempDir()
	write(b.t, dir, "govlint.yaml", "")
	o := &office{Server: mcptest.Start(b.t, dir, mcptest.SQLite(b.t)), t: b.t}
	b.open(o.URL)
	b.inspect("empty-signin")
	o.addSteward("default", "ana")
	b.press("sign in")
	b.signIn("ana")
	b.inspect("empty-inbox")
	for _, section := range sections {
		b.open(o.URL + "/" + section)
		b.inspect("empty-" + section)
	}
	b.openReport(dir)
	b.see("No SQL was checked")
	b.inspect("empty-report")
}

func (b *tab) openReport(project string) {
	file := filepath.Join(b.t.TempDir(), "report.html")
	mcptest.Run(b.t, "report", "--project", project, "--output", file)
	b.open("file://" + filepath.ToSlash(file))
}

// search uses the shortcut. chromedp types a key even when the page cancels it, so the slash is taken back.
func (b *tab) search(words string) { b.keys("/" + kb.Backspace + words) }

func readTheReport(b *tab) {
	b.openReport(testenv.Root("examples", "dbt"))
	b.see("8 of 8", "insurer_feed.reference", "masked by pseudonym", "not allowed for partner")
	b.inspect("report")
	b.search("Household_Key")
	if b.see("owners.email", "1 match"); strings.Contains(b.eval("document.body.innerText"), "owners.phone") {
		b.t.Error("the search leaves a flow that does not match")
	}

	big := b.t.TempDir()
	mcptest.Check(b.t, dbtgen.Project(big, 1000))
	b.openReport(big)
	b.see("1,000 of 1,000")
	b.search("m4_0130")
	b.see("models/marts/layer4/m4_0130.sql")
	b.inspect("report-1000-searched")
	if n := b.eval(`document.querySelectorAll("#verdicts tbody tr:not([hidden])").length`); n != "1" {
		b.t.Errorf("%s models match", n)
	}
}

func TestTheScriptIsWellTyped(t *testing.T) {
	script, err := os.ReadFile(testenv.Root("internal", "render", "page", "static", "page.js"))
	mcptest.Check(t, err)
	tsc := mcptest.Node(t, "node_modules/typescript/bin/tsc", "--noEmit", "--strict", "--allowJs", "--skipLibCheck", "--target", "es2022", "page.js")
	write(t, tsc.Dir, "page.js", string(script))
	if out, err := tsc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
