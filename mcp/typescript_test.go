package mcp_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/store"
)

func TestOfficialClients(t *testing.T) {
	for _, sdk := range []string{"1", "2", "2-modern"} {
		t.Run(sdk+"/stdio", func(t *testing.T) {
			dir := estate(t)
			story(t, dir, mcptest.Target{SDK: sdk, Command: []string{testenv.Binary(t), "mcp", "--project", dir, "--role", "analyst"}})
		})
		t.Run(sdk+"/http", func(t *testing.T) {
			dir := estate(t)
			token := mcptest.Run(t, "token", "create", "--project", dir, "--name", "agent", "--scopes", "read,request", "--role", "analyst")
			server := mcptest.Spawn(t, dir, filepath.Join(dir, ".govlint", "state.db"))
			story(t, dir, mcptest.Target{SDK: sdk, URL: server.URL + "/mcp", Token: token})
		})
	}
}

// story calls all nine tools, through the loop of authorize, request, grant and authorize again.
func story(t *testing.T, dir string, target mcptest.Target) {
	agent := mcptest.TypeScript(t, target)
	if got := names(agent.Tools); !slices.Equal(got, nine) {
		t.Fatalf("the tools are %v", got)
	}
	agent.Call("discover_context", `{"limit":1}`).Want(t, "state", "answered")
	agent.Call("get_decision_context", `{"asset":%s}`, customers).Want(t, "business_context.steward", "privacy@example.com")
	agent.Call("inspect_data_meaning", `{"ref":%s}`, email).Want(t, "pii", "true")
	rule := agent.Call("inspect_governance_rules", `{"asset":%s}`, email).Get("rules.0.decision_id")
	agent.Call("explain_why", `{"kind":"decision","decision_id":%q}`, rule).Want(t, "current", "true")
	agent.Call("validate_query_context", `{"sql":"select email from customers"}`).Want(t, "verdict", "fail")
	agent.Call("validate_query_context", `{"sql":"select from from"}`).Want(t, "error.code", "query_parse_failed")
	agent.Call("authorize_use", needsConsent).Want(t, "conditions.0.projection.kind", "consent")

	blocked := agent.Call("authorize_use", `{%s}`, exportOrders).Want(t, "can_proceed_now", "false").Get("authorization_id")
	request := agent.Call("request_access", fromAuthorization, blocked).Want(t, "eligibility", "exception_grantable").Get("request_id")
	mcptest.Run(t, "request", "grant", request, "--project", dir)
	exception := agent.Call("check_request", `{"request_id":%q}`, request).Want(t, "exception.state", "active").Get("exception.exception_id")
	allowed := agent.Call("authorize_use", withException, exportOrders, exception).Want(t, "can_proceed_now", "true").Get("authorization_id")
	agent.Call("explain_why", `{"kind":"authorization","authorization_id":%q}`, allowed).Want(t, "satisfied_exception_ids.0", exception)
	mcptest.Run(t, "ledger", "verify", "--project", dir)
}

func TestDriverIsWellTyped(t *testing.T) {
	tsc := mcptest.Node(t, "node_modules/typescript/bin/tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node", "driver.mts", "provider.mts")
	if out, err := tsc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestConformance(t *testing.T) {
	server := start(t)
	target, err := url.Parse(server.URL)
	mcptest.Check(t, err)
	token := server.Agent(store.Credential{}).Token
	// The runner cannot send a token, so a proxy adds one. It leaves Host alone.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	defer proxy.Close()
	for era, scenarios := range map[string][]string{
		"legacy": {"server-initialize", "ping", "tools-list", "dns-rebinding-protection"},
		"modern": {"tools-list", "http-header-validation", "caching", "dns-rebinding-protection", "server-stateless"},
	} {
		for _, scenario := range scenarios {
			t.Run(era+"/"+scenario, func(t *testing.T) {
				results := t.TempDir()
				runner := mcptest.Node(t, "node_modules/conformance-"+era+"/dist/index.js", "server", "--url", proxy.URL+"/mcp", "--scenario", scenario, "-o", results)
				if era == "modern" {
					runner.Args = append(runner.Args, "--spec-version", "2026-07-28")
				}
				out, _ := runner.CombinedOutput() // the checks say more than the exit status
				files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
				if len(files) != 1 {
					t.Fatalf("no results:\n%s", out)
				}
				checks, err := os.ReadFile(files[0])
				mcptest.Check(t, err)
				count := map[string]int{}
				for _, check := range mcptest.JSON(checks).List() {
					count[check.Get("status")]++
					needsFixture := strings.Contains(check.Get("errorMessage"), "does not list the diagnostic tool")
					if status := check.Get("status"); (status == "FAILURE" || status == "WARNING") && !needsFixture {
						t.Errorf("%s %s: %s", status, check.Get("id"), check.Get("errorMessage"))
					}
				}
				if t.Log(count); count["SUCCESS"] == 0 {
					t.Errorf("no check passed:\n%s", out)
				}
			})
		}
	}
}
