package author_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/author"
)

// A call is a valid call of one tool. byID is set if it names something of the agent's.
type call struct {
	tool, arguments string
	byID            bool
}

// everyCall returns a call of each authoring tool, in an order in which all succeed for w's agent.
func everyCall(t *testing.T, w *world) []call {
	id := w.agent.Draft("no-interns")
	report := w.agent.Call("test_policy", aboutDraft, id).Get("data.report_id")
	run := w.agent.Call("validate_query_context", `{"sql":"select 1 from orders"}`).Get("validation_id")
	request, draft := w.agent.Prepare(id), fmt.Sprintf(aboutDraft, id)
	at := func(revision int, rest string) string {
		return fmt.Sprintf(`{"draft_id":%q,"expected_revision":%d,%s}`, id, revision, rest)
	}
	calls := []call{
		{"get_account", `{}`, false}, {"list_environments", `{}`, false}, {"get_policy_schema", `{}`, false}, {"list_policy_templates", `{}`, false},
		{"list_catalog_sources", `{}`, false}, {"list_policies", `{}`, false}, {"list_runs", `{}`, false},
		{"suggest_query_fix", `{"sql":"select email from customers"}`, false},
		{"create_draft", `{"policy_name":"contact-details","idempotency_key":"a"}`, false},
		{"get_run", `{"run_id":"` + run + `"}`, true}, {"get_test_report", `{"report_id":"` + report + `"}`, true},
		{"get_policy", draft, true}, {"compare_draft", draft, true}, {"get_policy_lineage", draft, true}, {"get_publish_readiness", draft, true},
		{"get_approval_handoff", draft, true}, {"validate_draft", draft, true}, {"test_policy", draft, true}, {"dry_run", draft, true},
		{"plan_policy", `{"draft_id":"` + id + `","changes":{"usage":{}}}`, true},
		{"prepare_publish_request", at(2, `"idempotency_key":"b"`), true},
		{"request_publish", `{"idempotency_key":"c",` + request[1:], true},
		{"update_draft", at(2, `"section":"usage","body":{},"idempotency_key":"d"`), true},
		{"apply_plan", at(3, `"sections":[{"section":"usage","body":{}}],"idempotency_key":"e"`), true},
		{"put_sample", at(4, `"name":"q","sql":"select 1","idempotency_key":"f"`), true},
	}
	for _, known := range author.Tools() {
		if !slices.ContainsFunc(calls, func(c call) bool { return c.tool == known.Name }) {
			t.Fatalf("%s is not called", known.Name)
		}
	}
	return calls
}

func (w *world) metered(tool string) (calls int64) {
	for _, u := range must(w.Store.Usage(w.t.Context(), store.DefaultWorkspace, store.Month(w.Now()))) {
		if u.Tool == tool {
			calls += u.Calls
		}
	}
	return calls
}

func TestNoToolPublishesAndEachIsMetered(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		const customers = `{"database":"shop","schema":"public","table":"customers"}`
		w.steward("privacy")
		published := w.serving()
		blocked := `{"asset":{"database":"shop","schema":"public","table":"payments"},"use":"read","scenario_key":"access.read"}`
		authorization := w.agent.Call("authorize_use", blocked).Get("authorization_id")
		source := `{"source":{"kind":"authorization","id":"` + authorization + `"}}`
		calls := append(everyCall(t, w), call{tool: "discover_context", arguments: `{}`}, call{tool: "authorize_use", arguments: blocked},
			call{tool: "get_decision_context", arguments: `{"asset":` + customers + `}`}, call{tool: "inspect_data_meaning", arguments: `{"ref":` + customers + `}`},
			call{tool: "inspect_governance_rules", arguments: `{"asset":` + customers + `}`}, call{tool: "validate_query_context", arguments: `{"sql":"select 1 from orders"}`},
			call{tool: "explain_why", arguments: `{"kind":"authorization","authorization_id":"` + authorization + `"}`}, call{tool: "request_access", arguments: source},
			call{tool: "describe_tables", arguments: `{}`}, call{tool: "check_query", arguments: `{"sql":"select 1 from orders"}`},
			call{tool: "check_request", arguments: `{"request_id":"` + w.agent.Call("request_access", source).Get("request_id") + `"}`})
		equal(t, "tools", len(w.agent.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body.At("result.tools").List()), len(calls))
		for _, c := range calls {
			before := w.metered(c.tool)
			w.agent.Call(c.tool, c.arguments).Want(t, "error", "")
			equal(t, c.tool+" metered", w.metered(c.tool), before+1)
			// No argument can name an environment, and a refused input is free.
			moved := w.agent.Call(c.tool, strings.Replace(`{"environment":"local",`+c.arguments[1:], ",}", "}", 1))
			contains(t, "VALIDATION_ERROR invalid_parameters", cmp.Or(moved.Get("error.code"), "accepted"))
			equal(t, c.tool+" metered when refused", w.metered(c.tool), before+1)
			equal(t, "the publication after "+c.tool, w.serving(), published)
		}
		equal(t, "releases", len(must(w.Store.Releases(t.Context(), mcptest.Production))), 1)
	})
}

func TestToolsAreBlindToOtherPlaces(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		calls := everyCall(t, w)
		other, staging := store.EnvironmentRef{Workspace: "other", Environment: "production"}, store.EnvironmentRef{Workspace: "default", Environment: "staging"}
		mcptest.Check(t, w.Store.CreateWorkspace(t.Context(), store.Workspace{Name: "other"}, "operator"))
		mcptest.Check(t, w.Store.CreateEnvironment(t.Context(), staging, "operator"))
		unknown := w.agent.Call("get_policy", aboutDraft, "11111111-2222-4333-8444-555555555555").Want(t, "error.code", "NOT_FOUND")
		for _, place := range []store.EnvironmentRef{other, staging} {
			stranger := w.Author(store.Credential{EnvironmentRef: place})
			stranger.Call("list_policies", `{}`).Want(t, "data.policies", "[]", "data.drafts", "[]")
			stranger.Call("list_catalog_sources", `{}`).Want(t, "data.tables", "[]")
			stranger.Call("list_runs", `{}`).Want(t, "data.runs", "[]")
			w.Publish(place)
			for _, c := range calls {
				if c.byID {
					equal(t, c.tool, stranger.Call(c.tool, c.arguments), unknown)
				}
			}
		}
		// A colleague can read a draft, and neither change it nor see its author's runs.
		colleague := w.Author(store.Credential{})
		colleague.Call("list_runs", `{}`).Want(t, "data.runs", "[]")
		for _, c := range calls {
			want := ""
			if c.tool == "get_run" {
				want = "NOT_FOUND"
			} else if slices.Contains(strings.Fields("plan_policy test_policy dry_run update_draft apply_plan put_sample prepare_publish_request request_publish"), c.tool) {
				want = "NOT_AUTHOR"
			}
			equal(t, c.tool, colleague.Call(c.tool, c.arguments).Get("error.code"), want)
		}
	})
}

func TestScopeRateAndQuota(t *testing.T) {
	w := start(t)
	calls := everyCall(t, w)
	for scope, tools := range map[string]int{"agent.read": 15, "agent.test": 4, "agent.draft": 4, "agent.request_publish": 2} {
		list := w.Agent(store.Credential{Scopes: []string{scope}}).Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		equal(t, scope, len(list.Body.At("result.tools").List()), tools)
	}
	hasty := w.Author(store.Credential{Rate: 1})
	hasty.Call("get_account", `{}`).Want(t, "ok", "true")
	for _, known := range author.Tools() {
		lacking := w.Agent(store.Credential{Scopes: slices.DeleteFunc(tool.Scopes(), func(s string) bool { return s == known.Scope })})
		refused := lacking.Post(mcptest.Message(known.Name, `{"not":"parsed"}`))
		equal(t, known.Name, refused.Status, http.StatusForbidden)
		refused.Body.Want(t, "ok", "false", "error.code", "FORBIDDEN_SCOPE")
		contains(t, refused.Header.Get("WWW-Authenticate"), `scope="`+known.Scope+`"`)

		limited := hasty.Post(mcptest.Message(known.Name, `{}`))
		equal(t, known.Name, limited.Status, http.StatusTooManyRequests)
		equal(t, "Retry-After is missing", limited.Header.Get("Retry-After") == "", false)
		limited.Body.Want(t, "error.code", "RATE_LIMITED")
	}
	mcptest.Check(t, w.Store.SetWorkspace(t.Context(), store.DefaultWorkspace, new(int64(1)), nil, "operator"))
	for _, c := range calls {
		w.agent.Call(c.tool, c.arguments).Want(t, "error.code", "QUOTA_EXCEEDED")
	}
}
