package mcp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

var nine = []string{
	"discover_context", "get_decision_context", "inspect_data_meaning", "inspect_governance_rules",
	"authorize_use", "validate_query_context", "explain_why", "request_access", "check_request",
}

// Arguments about testdata/estate.
const (
	customers = `{"database":"shop","schema":"public","table":"customers"}`
	email     = `{"database":"shop","schema":"public","table":"customers","column":"email"}`
	orders    = `{"database":"shop","schema":"public","table":"orders"}`

	maskedQuery       = `{"sql":"select email from customers"}`
	needsConsent      = `{"asset":` + customers + `,"use":"mail","scenario_key":"consent.required","purpose_key":"marketing.advertising"}`
	exportOrders      = `"asset":` + orders + `,"use":"send to a partner","operation":"export","destination":{"jurisdiction":"US"}`
	fromAuthorization = `{"source":{"kind":"authorization","id":%q}}`
	withException     = `{%s,"satisfied_conditions":[{"kind":"approval","exception_id":%q}]}`
	unknownID         = "11111111-2222-4333-8444-555555555555"
)

var analyst = store.Credential{Role: "analyst"}

func table(name string) string { return `{"database":"shop","schema":"public","table":"` + name + `"}` }

func estate(t testing.TB) string { return mcptest.Copy(t, filepath.Join("testdata", "estate")) }

func start(t testing.TB) *mcptest.Server { return mcptest.Start(t, estate(t), mcptest.SQLite(t)) }

func eachServer(t *testing.T, test func(t *testing.T, server *mcptest.Server)) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) { test(t, mcptest.Start(t, estate(t), database)) })
}

func names(tools []mcptest.JSON) (all []string) {
	for _, tool := range tools {
		all = append(all, tool.Get("name"))
	}
	return all
}

// edit replaces text in a project's policies.
func edit(t testing.TB, dir, old, replacement string) {
	t.Helper()
	path := filepath.Join(dir, "policies", "all.yaml")
	text := must(os.ReadFile(path))
	if !strings.Contains(string(text), old) {
		t.Fatalf("the policies lack %q", old)
	}
	mcptest.Check(t, os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// metered sums the default workspace's calls this month.
func metered(t testing.TB, server *mcptest.Server) (calls int64) {
	for _, u := range must(server.Store.Usage(t.Context(), store.DefaultWorkspace, store.Month(server.Now()))) {
		calls += u.Calls
	}
	return calls
}

func databaseBytes(path string) string {
	return string(must(os.ReadFile(path))) + string(must(os.ReadFile(path+"-wal")))
}
