package web_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	password = "a long enough password"

	transferPolicy = `apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: order-exports
  description: Orders leave the EU only with a steward's approval.
  businessContext: {steward: privacy@example.com}
spec:
  selector: {tables: [orders]}
  transferGovernance:
    defaultEffect: deny
    rules:
      - {effect: allow, destinationJurisdictions: [EU]}
      - {effect: conditional, destinationJurisdictions: [UK, CH, US], requiresApproval: true}
`
	exportOrders = `"asset":{"database":"shop","schema":"public","table":"orders"},"use":"a report","scenario_key":"residency.cross_border_transfer",` +
		`"purpose_key":"analytics.reporting","operation":"export","destination":{"jurisdiction":%q}`
)

// An office is a server for the shop example, with the stewards ana and ben, and an agent that is an analyst.
type office struct {
	*mcptest.Server
	t     *testing.T
	agent *mcptest.Client
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, filepath.FromSlash(name))
	mcptest.Check(t, os.MkdirAll(filepath.Dir(path), 0o750))
	mcptest.Check(t, os.WriteFile(path, []byte(text), 0o600))
}

func newOffice(t *testing.T, database string) *office {
	t.Helper()
	return officeFor(t, shop(t), database)
}

// edit replaces some text in one of the project's files, and publishes the project.
func (o *office) edit(name, old, replacement string) {
	o.t.Helper()
	text, err := os.ReadFile(filepath.Join(o.Project, name))
	mcptest.Check(o.t, err)
	if !strings.Contains(string(text), old) {
		o.t.Fatalf("%s lacks %q", name, old)
	}
	write(o.t, o.Project, name, strings.Replace(string(text), old, replacement, 1))
	o.Publish(mcptest.Production)
}

// partitionPayments gives the table payments two partitions and a view, and publishes that.
func (o *office) partitionPayments() {
	o.t.Helper()
	o.edit("schema.sql", "CREATE TABLE support_tickets", `CREATE TABLE payments_2025 PARTITION OF payments FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE payments_2026 PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE VIEW takings AS SELECT id, amount AS taken FROM payments;
CREATE TABLE support_tickets`)
}

// shop returns a copy of the shop example, with a policy that asks for approvals.
func shop(t *testing.T) string {
	t.Helper()
	dir := mcptest.Copy(t, testenv.Root("examples", "shop"))
	write(t, dir, "policies/order-exports.yaml", transferPolicy)
	return dir
}

func officeFor(t *testing.T, dir, database string) *office {
	t.Helper()
	return officeAt(t, mcptest.Start(t, dir, database))
}

func officeAt(t *testing.T, server *mcptest.Server) *office {
	t.Helper()
	o := &office{Server: server, t: t}
	keep := true
	mcptest.Check(t, o.Store.SetWorkspace(t.Context(), store.DefaultWorkspace, nil, &keep, "operator"))
	o.addSteward(store.DefaultWorkspace, "ana")
	o.addSteward(store.DefaultWorkspace, "ben")
	o.agent = o.Agent(store.Credential{Name: "report-writer", Role: "analyst"})
	return o
}

func (o *office) addSteward(workspace, name string) {
	o.t.Helper()
	_, err := o.Store.AddSteward(o.t.Context(), workspace, name, password, "operator")
	mcptest.Check(o.t, err)
}

// ask has the agent request an export of orders, and returns the request's id.
func (o *office) ask(jurisdiction, note string) string {
	o.t.Helper()
	return o.askAs(o.agent, jurisdiction, note)
}

// A toolCaller is an agent, over plain HTTP or through an official client.
type toolCaller interface {
	Call(tool, arguments string, values ...any) mcptest.JSON
}

func (o *office) askAs(agent toolCaller, jurisdiction, note string) string {
	o.t.Helper()
	blocked := agent.Call("authorize_use", "{"+exportOrders+"}", jurisdiction).Want(o.t, "can_proceed_now", "false")
	return agent.Call("request_access", `{"source":{"kind":"authorization","id":%q},"note":%q}`, blocked.Get("authorization_id"), note).
		Want(o.t, "state", "submitted").Get("request_id")
}

// export tries an export of orders under an exception.
func export(agent toolCaller, exception string) mcptest.JSON {
	return agent.Call("authorize_use", "{"+exportOrders+`,"satisfied_conditions":[{"kind":"approval","exception_id":%q}]}`, "US", exception)
}

// grant has ana grant a request, and returns the exception's id.
func (o *office) grant(request string) string {
	o.t.Helper()
	granted, err := o.Store.Reviewer(store.DefaultWorkspace, "ana").Grant(o.t.Context(), request, time.Time{})
	mcptest.Check(o.t, err)
	return granted.Exception.ID
}

func (o *office) records(f ledger.Filter) []ledger.Record {
	o.t.Helper()
	f.Workspace = store.DefaultWorkspace
	records, err := o.Store.Records(o.t.Context(), f, 1000)
	mcptest.Check(o.t, err)
	return records
}

// propose leaves a publish request that lets analysts read contact details, and returns the draft's id.
func (o *office) propose(summary string) string {
	o.t.Helper()
	author := o.Author(store.Credential{Name: "policy-writer"})
	id := author.Data(author.Write("create_draft", `{"policy_name":"contact-details","summary":%q}`, summary)).Get("draft_id")
	author.Data(author.Write("apply_plan", `{"draft_id":%q,"expected_revision":1,"sections":[
		{"section":"access_control","body":{"masking":{"type":"hash","exemptRoles":["analyst","support_agent","privacy_admin"],"satisfiedBy":["mask_email","sha256"]}}},
		{"section":"tests","body":{"tests":[{"name":"analysts may list them","sql":"SELECT email FROM customers","role":"analyst","expect":"pass"}]}}]}`, id))
	author.Submit(id)
	return id
}

// A person holds cookies, and follows redirects.
type person struct {
	t      *testing.T
	url    string
	client *http.Client
	header http.Header
}

func visitor(t *testing.T, url string) *person {
	jar, err := cookiejar.New(nil)
	mcptest.Check(t, err)
	client := &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
	return &person{t, url, client, http.Header{}}
}

func (o *office) signIn(name string) *person {
	o.t.Helper()
	p := visitor(o.t, o.URL)
	p.post("/signin", "name", name, "password", password).want(http.StatusOK, "Inbox")
	return p
}

// A screen is the page that a request ended on.
type screen struct {
	t                  *testing.T
	status             int
	header             http.Header
	origin, path, html string
}

func (p *person) get(path string) screen { p.t.Helper(); return p.do(http.MethodGet, path, "") }

// post sends a form, whose names and values are given in turn.
func (p *person) post(path string, pairs ...string) screen {
	p.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return p.do(http.MethodPost, path, form.Encode())
}

func (p *person) do(method, path, body string) screen {
	p.t.Helper()
	r, err := http.NewRequest(method, p.url+path, strings.NewReader(body))
	mcptest.Check(p.t, err)
	r.Header = p.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := p.client.Do(r)
	mcptest.Check(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	mcptest.Check(p.t, err)
	return screen{p.t, response.StatusCode, response.Header, "http://" + response.Request.URL.Host, response.Request.URL.RequestURI(), string(text)}
}

var tags = regexp.MustCompile(`<[^>]*>`)

// text is what a person reads.
func (s screen) text() string { return html.UnescapeString(tags.ReplaceAllString(s.html, "")) }

func (s screen) want(status int, texts ...string) screen {
	s.t.Helper()
	if s.status != status {
		s.t.Errorf("%s has status %d, want %d:\n%s", s.path, s.status, status, s.text())
	}
	for _, text := range texts {
		if !strings.Contains(s.text(), text) {
			s.t.Errorf("%s lacks %q:\n%s", s.path, text, s.text())
		}
	}
	return s
}

// all returns the first group of each match of a pattern in the page's source, unescaped.
func (s screen) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(s.html, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (s screen) first(pattern string) string {
	return append(s.all(pattern), "")[0]
}

// crawl follows every link from the inbox, and returns each page once.
func (p *person) crawl() (screens []screen) {
	p.t.Helper()
	queue, seen := []string{"/"}, map[string]bool{"/": true}
	for ; len(queue) > 0; queue = queue[1:] {
		s := p.get(queue[0]).want(http.StatusOK)
		screens = append(screens, s)
		for _, link := range s.all(`<a [^>]*href="(/[^"]*)"`) {
			if !seen[link] && !strings.Contains(link, "month=") && !strings.Contains(link, ".csv") { // months never end
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	return screens
}
