package mcp_test

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

var keep = flag.String("keep", "", "store today's databases under this `name` in testdata/stored, for later releases to open")

// A memory is what the users of a stored database were told.
type memory struct {
	At             time.Time
	Token, Revoked string
	// Pinned is a token for the purpose marketing.advertising, from database format 4 on.
	Pinned     string
	Checkpoint string
	Calls      []rememberedCall
	// First is the publication that was served first.
	First string
	// The OAuth client wrote the drafts. Its access token is good for Resource alone.
	ClientID, ClientSecret, Access, Resource string
	ClientCalls                              []rememberedCall
	// Session is the cookie of the steward ana, and Pending a draft that she alone has approved.
	Session, Pending string
}

const (
	stewardPassword = "a long enough password"
	aboutDraft      = `{"draft_id":%q}`
)

type rememberedCall struct {
	Tool, Arguments string
	// Want holds paths and values in turn.
	Want []string
}

// TestStoredDatabasesOpenWhole upgrades the databases of earlier releases. Their files are never
// edited: a release that changes a stored format adds its own, with -keep.
func TestStoredDatabasesOpenWhole(t *testing.T) {
	if *keep != "" {
		mcptest.EachDatabase(t, keepDatabase)
	}
	for _, entry := range must(os.ReadDir(filepath.Join("testdata", "stored"))) {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			mcptest.EachDatabase(t, func(t *testing.T, database string) {
				dump, told := storedFiles(entry.Name(), database)
				var m memory
				mcptest.Check(t, json.Unmarshal(must(os.ReadFile(told)), &m))
				restore(t, must(os.ReadFile(dump)), database)
				server := mcptest.Start(t, t.TempDir(), database)
				server.Wait(time.Until(m.At))
				agent := &mcptest.Client{T: t, URL: server.URL, Token: m.Token}
				for _, c := range m.Calls {
					agent.Call(c.Tool, c.Arguments).Want(t, c.Want...)
				}
				const forAnything = `{"sql":"select id from orders","purpose_key":"analytics.reporting"}`
				agent.Call("validate_query_context", forAnything).Want(t, "verdict", "pass")
				if m.Pinned != "" {
					(&mcptest.Client{T: t, URL: server.URL, Token: m.Pinned}).Call("validate_query_context", forAnything).Want(t, "error.code", "invalid_parameters")
				}
				equal(t, "a revoked token", agent.Post(ping, "Authorization", "Bearer "+m.Revoked).Status, 401)
				resumeAuthoring(t, server, &m)
				must(server.Store.Rollback(t.Context(), mcptest.Production, m.First, "operator"))
				agent.Call("validate_query_context", maskedQuery).Want(t, "findings.0.decision", "mask_partial")
				must(server.Store.VerifyLedger(t.Context(), store.DefaultWorkspace, must(ledger.ParseCheckpoints(m.Checkpoint))...))
			})
		})
	}
}

// resumeAuthoring finishes what keepAuthoring left half done.
func resumeAuthoring(t *testing.T, server *mcptest.Server, m *memory) {
	ctx, author := t.Context(), server.Mint(m.ClientID, m.ClientSecret)
	equal(t, "the access token's client", must(server.Store.AuthenticateAccessToken(ctx, m.Access, m.Resource)).ID, m.ClientID)
	for _, c := range m.ClientCalls {
		author.Call(c.Tool, c.Arguments).Want(t, c.Want...)
	}
	cookie := "govlint_session_" + must(url.Parse(server.URL)).Port() + "=" + m.Session
	shown := must(author.Do(http.MethodGet, "/drafts/"+m.Pending, "", "Authorization", "", "Cookie", cookie)).Body
	equal(t, "the session opens the stored review", strings.Contains(string(shown), "totals"), true)
	author.Call("test_policy", aboutDraft, m.Pending).Want(t, "data.passed", "true", "data.tests.1.passed", "true")

	approve(t, server, "ben", m.Pending, 3)
	author.Call("get_approval_handoff", aboutDraft, m.Pending).Want(t, "data.status", "PUBLISHED")
}

func approve(t *testing.T, server *mcptest.Server, name, draft string, revision int) {
	steward := must(server.Store.SignIn(t.Context(), store.DefaultWorkspace, name, stewardPassword))
	must(approval.Service{Store: server.Store, Publications: release.NewCache(server.Store)}.Approve(t.Context(), steward, draft, revision))
}

func isPostgres(database string) bool { return strings.HasPrefix(database, "postgres") }

func storedFiles(name, database string) (dump, told string) {
	dir := filepath.Join("testdata", "stored", name)
	if isPostgres(database) {
		return filepath.Join(dir, "postgres.dump"), filepath.Join(dir, "postgres.json")
	}
	return filepath.Join(dir, "sqlite.db"), filepath.Join(dir, "sqlite.json")
}

func restore(t *testing.T, dump []byte, database string) {
	if !isPostgres(database) {
		mcptest.Check(t, os.WriteFile(database, dump, 0o600))
		return
	}
	db := must(sql.Open("pgx", database))
	defer db.Close()
	must(db.ExecContext(t.Context(), string(dump)))
}

// recall makes a call, and keeps what its answer has at some paths.
func recall(agent *mcptest.Client, tool, arguments string, paths ...string) rememberedCall {
	answer, call := agent.Call(tool, arguments), rememberedCall{Tool: tool, Arguments: arguments}
	for _, path := range paths {
		if answer.Get(path) == "" {
			agent.T.Fatalf("%s is missing from %s", path, answer)
		}
		call.Want = append(call.Want, path, answer.Get(path))
	}
	return call
}

// keepAuthoring leaves one draft published, and one with a sample that waits for its second approval.
func keepAuthoring(t *testing.T, server *mcptest.Server, m *memory) {
	ctx, client := t.Context(), store.Credential{EnvironmentRef: mcptest.Production, Name: "author", Scopes: tool.Scopes()}
	m.ClientSecret = must(server.Store.CreateClient(ctx, &client, "operator"))
	author := server.Mint(client.ID, m.ClientSecret)
	m.ClientID, m.Access, m.Resource = client.ID, author.Token, server.URL+"/mcp"
	for _, name := range []string{"ana", "ben"} {
		must(server.Store.AddSteward(ctx, store.DefaultWorkspace, name, stewardPassword, "operator"))
	}
	form := url.Values{"name": {"ana"}, "password": {stewardPassword}}
	browser := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	signedIn, err := browser.PostForm(server.URL+"/signin", form)
	mcptest.Check(t, err)
	defer signedIn.Body.Close()
	m.Session = signedIn.Cookies()[slices.IndexFunc(signedIn.Cookies(), func(c *http.Cookie) bool { return c.Path == "/" })].Value

	published := author.Propose("no-interns")
	approve(t, server, "ana", published, 2)
	mcptest.Check(t, server.Store.SetApprovers(ctx, mcptest.Production, 2, "operator"))
	m.Pending = author.Draft("still-no-interns")
	sample := fmt.Sprintf(`{"idempotency_key":"1","draft_id":%q,"expected_revision":2,"name":"totals","sql":"select total from orders","role":"intern","expect":"fail"}`, m.Pending)
	author.Data(author.Call("put_sample", sample))
	report := author.Data(author.Call("dry_run", aboutDraft, m.Pending)).Get("report_id")
	author.Submit(m.Pending)
	approve(t, server, "ana", m.Pending, 3)
	m.ClientCalls = []rememberedCall{
		recall(author, "put_sample", sample, "data.deduplicated"),
		recall(author, "get_policy", fmt.Sprintf(aboutDraft, m.Pending), "data.draft.revision", "data.samples.0.name"),
		recall(author, "get_test_report", fmt.Sprintf(`{"report_id":%q}`, report), "data.passed", "data.stale", "data.tests.1.name"),
		recall(author, "get_approval_handoff", fmt.Sprintf(aboutDraft, m.Pending), "data.status", "data.approved_by.0", "data.blockers.0"),
		recall(author, "get_approval_handoff", fmt.Sprintf(aboutDraft, published), "data.status", "data.publication_id"),
	}
}

func keepDatabase(t *testing.T, database string) {
	ctx, server := t.Context(), mcptest.Start(t, estate(t), database)
	agent, revoked := server.Agent(analyst), server.Agent(analyst)
	must(server.Store.RevokeToken(ctx, store.DefaultWorkspace, revoked.Subject, "operator"))
	authorization, request, exception := granted(t, server, agent)
	validation := agent.Call("validate_query_context", maskedQuery)
	edit(t, server.Project, "type: partial", "type: full")
	server.Publish(mcptest.Production)

	m := memory{At: server.Now().UTC(), Token: agent.Token, Revoked: revoked.Token, First: validation.Get("publication.publication_id")}
	m.Pinned = server.Agent(store.Credential{Role: "analyst", Purpose: "marketing.advertising"}).Token
	keepAuthoring(t, server, &m)
	remember := func(tool, arguments string, paths ...string) {
		m.Calls = append(m.Calls, recall(agent, tool, arguments, paths...))
	}
	remember("explain_why", fmt.Sprintf(`{"kind":"authorization","authorization_id":%q}`, authorization), "decision", "cited_decision_ids.0", "provenance.evaluated_at")
	remember("explain_why", fmt.Sprintf(`{"kind":"validation","validation_id":%q}`, validation.Get("validation_id")), "verdict", "findings.0.finding_id", "query_fingerprint")
	remember("explain_why", fmt.Sprintf(`{"kind":"decision","decision_id":%q}`, validation.Get("findings.0.instructions.0.decision_id")), "record.decision", "current")
	remember("check_request", fmt.Sprintf(`{"request_id":%q}`, request), "status", "exception.exception_id", "exception.state")
	remember("authorize_use", fmt.Sprintf(withException, exportOrders, exception), "can_proceed_now")
	remember("validate_query_context", maskedQuery, "findings.0.decision", "findings.0.instructions.0.decision_id", "findings.0.instructions.0.provenance.version_number")
	m.Checkpoint = must(server.Store.Checkpoint(ctx, store.DefaultWorkspace)).String()

	dump, told := storedFiles(*keep, database)
	mcptest.Check(t, os.MkdirAll(filepath.Dir(dump), 0o750))
	if isPostgres(database) {
		text := must(exec.Command(mcptest.PostgresProgram(t, "pg_dump"), "--inserts", "--no-owner", database).Output())
		// Its settings and psql's commands would tie the dump to one version of PostgreSQL.
		mcptest.Check(t, os.WriteFile(dump, regexp.MustCompile(`(?m)^(SET .*|\\.*|--.*|)\n`).ReplaceAll(text, nil), 0o600))
	} else {
		mcptest.Check(t, server.Store.Backup(ctx, dump))
	}
	mcptest.Check(t, os.WriteFile(told, append(must(json.MarshalIndent(m, "", "  ")), '\n'), 0o600))
}
