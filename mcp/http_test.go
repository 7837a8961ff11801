package mcp_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	ping       = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

func TestBadRequestsGetTheirAnswerAndTheServerLivesOn(t *testing.T) {
	server := start(t)
	agent := server.Agent(analyst)
	modernCall := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"discover-context",` + modernMeta + `}}`
	modern := func(name string) []string {
		return []string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", name}
	}
	for name, c := range map[string]struct {
		body       string
		headers    []string
		status     int
		path, want string
	}{
		"no token":            {ping, []string{"Authorization", ""}, 401, "error.code", "unauthorized"},
		"unknown token":       {ping, []string{"Authorization", "Bearer govlint_x"}, 401, "error.code", "unauthorized"},
		"other scheme":        {ping, []string{"Authorization", "Basic " + agent.Token}, 401, "error.code", "unauthorized"},
		"scheme in any case":  {ping, []string{"Authorization", "bearer  " + agent.Token}, 200, "result", "{}"},
		"foreign origin":      {ping, []string{"Origin", "https://example.com"}, 403, "error.code", "-32600"},
		"null origin":         {ping, []string{"Origin", "null"}, 403, "error.code", "-32600"},
		"another local port":  {ping, []string{"Origin", "http://127.0.0.1:1"}, 403, "error.code", "-32600"},
		"own origin":          {ping, []string{"Origin", server.URL}, 200, "result", "{}"},
		"rebinding":           {ping, []string{"Origin", "http://example.com", "Host", "example.com"}, 403, "result", ""},
		"a form":              {ping, []string{"Content-Type", "text/plain"}, 415, "error.code", "-32600"},
		"at the limit":        {ping + strings.Repeat(" ", 1<<20-len(ping)), nil, 200, "result", "{}"},
		"past the limit":      {ping + strings.Repeat(" ", 1<<20), nil, 413, "error.code", "-32600"},
		"empty":               {"", nil, 400, "error.code", "-32700"},
		"cut off":             {ping[:20], nil, 400, "error.code", "-32700"},
		"cut off arguments":   {`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":{"a":`, nil, 400, "error.code", "-32700"},
		"deep":                {strings.Repeat("[", 500_000), nil, 400, "error.code", "-32700"},
		"a number":            {"7", nil, 400, "error.code", "-32600"},
		"null id":             {`{"jsonrpc":"2.0","id":null,"method":"ping"}`, nil, 400, "error.code", "-32600"},
		"fractional id":       {`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, nil, 400, "id", ""},
		"large id":            {`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`, nil, 200, "id", "9007199254740993"},
		"text id":             {`{"jsonrpc":"2.0","id":"ping","method":"ping"}`, nil, 200, "id", "ping"},
		"two methods":         {`{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/list"}`, nil, 400, "error.code", "-32600"},
		"two arguments":       {`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"discover_context","arguments":{},"arguments":{}}}`, nil, 400, "error.code", "-32600"},
		"wrong parameter":     {`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":1}}`, nil, 400, "error.code", "-32602"},
		"unknown method":      {`{"jsonrpc":"2.0","id":1,"method":"x"}`, nil, 200, "error.code", "-32601"},
		"notification":        {`{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil, 202, "id", ""},
		"old version":         {`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`, nil, 200, "result.protocolVersion", "2025-06-18"},
		"unknown version":     {`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"1.0"}}`, nil, 200, "result.protocolVersion", "2025-11-25"},
		"bad version header":  {ping, []string{"Mcp-Protocol-Version", "1999-01-01"}, 400, "error.code", "-32022"},
		"batch":               {"[" + ping + `,{"jsonrpc":"2.0","method":"x"},7]`, nil, 200, "1.error.code", "-32600"},
		"batch, too late":     {"[" + ping + "]", []string{"Mcp-Protocol-Version", "2025-06-18"}, 400, "error.code", "-32600"},
		"batch, too long":     {"[" + strings.Repeat(ping+",", 32) + ping + "]", nil, 400, "error.code", "-32600"},
		"modern alias":        {modernCall, modern("discover-context"), 200, "result.resultType", "complete"},
		"modern, folded name": {modernCall, modern("discover_context"), 400, "error.code", "-32020"},
	} {
		t.Run(name, func(t *testing.T) {
			response := agent.Post(c.body, c.headers...)
			equal(t, "status", response.Status, c.status)
			response.Body.Want(t, c.path, c.want)
			equal(t, "has a null id", strings.Contains(string(response.Body), `"id":null`), false)
			equal(t, "challenged", strings.Contains(response.Header.Get("WWW-Authenticate"), `resource_metadata="`+server.URL), c.status == 401)
		})
	}
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		equal(t, method, must(agent.Do(method, "/mcp", "")).Status, 405)
	}
	equal(t, "a token in the URL", must(agent.Do(http.MethodPost, "/mcp?access_token="+agent.Token, ping, "Authorization", "")).Status, 401)
	equal(t, "metered", metered(t, server), 1)
}

func TestTokensEnd(t *testing.T) {
	eachServer(t, func(t *testing.T, server *mcptest.Server) {
		brief, revoked := server.Agent(store.Credential{ExpiresAt: time.Now().Add(time.Hour)}), server.Agent(analyst)
		equal(t, "before", brief.Post(ping).Status+revoked.Post(ping).Status, 400)
		must(server.Store.RevokeToken(t.Context(), store.DefaultWorkspace, revoked.Subject, "operator"))
		server.Wait(time.Hour)
		for _, agent := range []*mcptest.Client{brief, revoked} {
			response := agent.Post(ping)
			equal(t, "status", response.Status, 401)
			equal(t, "challenge", strings.HasPrefix(response.Header.Get("WWW-Authenticate"), `Bearer error="invalid_token"`), true)
		}
	})
}

func TestScopeComesBeforeInput(t *testing.T) {
	server := start(t)
	response := server.Agent(store.Credential{Scopes: []string{"read"}}).Post(mcptest.Message("request-access", `{"a":1,"a":2}`))
	equal(t, "status", response.Status, 403)
	response.Body.Want(t, "error.code", "insufficient_scope")
	challenge := response.Header.Get("WWW-Authenticate")
	equal(t, challenge, strings.Contains(challenge, `error="insufficient_scope"`) && strings.Contains(challenge, `scope="request"`), true)
	equal(t, "metered", metered(t, server), 0)
}

func TestRateLimitIsPerToken(t *testing.T) {
	server := start(t)
	slow, other := server.Agent(store.Credential{Rate: 2}), server.Agent(store.Credential{Rate: 2})
	call := mcptest.Message("discover_context", "{}")
	batch := slow.Post("[" + call + "," + call + "," + call + "]").Body
	mcptest.Payload(batch.At("1.result")).Want(t, "state", "answered")
	mcptest.Payload(batch.At("2.result")).Want(t, "error.code", "rate_limited")
	response := slow.Post(call)
	equal(t, "status", response.Status, 429)
	response.Body.Want(t, "error.code", "rate_limited")
	if wait := must(strconv.Atoi(response.Header.Get("Retry-After"))); wait < 1 || wait > 30 {
		t.Errorf("Retry-After is %d", wait)
	}
	equal(t, "another token", other.Post(call).Status, 200)
	equal(t, "metered", metered(t, server), 3)
}

func TestEachAcceptedCallIsMeteredOnce(t *testing.T) {
	eachServer(t, func(t *testing.T, server *mcptest.Server) {
		agent := server.Agent(analyst)
		calls := [][3]string{
			{"discover_context", `{}`, ""},
			{"discover_context", `{"cursor":{"publication_id":"` + unknownID + `","last_asset_key":"x"}}`, "cursor_expired"},
			{"get_decision_context", `{"proposed_use":"x"}`, "not_supported"},
			{"inspect_data_meaning", `{"ref":` + email + `}`, ""},
			{"inspect_governance_rules", `{"asset":` + email + `}`, ""},
			{"authorize_use", needsConsent, ""},
			{"authorize_use", `{"asset":` + table("nothing") + `,"use":"x"}`, "asset_not_found"},
			{"validate_query_context", maskedQuery, ""},
			{"validate_query_context", `{"sql":"("}`, "query_parse_failed"},
			{"explain_why", `{"kind":"decision","decision_id":"` + unknownID + `"}`, "asset_not_found"},
			{"request_access", fmt.Sprintf(fromAuthorization, unknownID), "asset_not_found"},
			{"check_request", `{"request_id":"` + unknownID + `"}`, "asset_not_found"},
		}
		mcptest.Check(t, server.Store.SetWorkspace(t.Context(), store.DefaultWorkspace, new(int64(len(calls))), nil, "operator"))
		for i, c := range calls {
			agent.Call(c[0], c[1]).Want(t, "error.code", c[2])
			equal(t, "metered", metered(t, server), int64(i+1))
		}
		before := must(server.Store.Checkpoint(t.Context(), store.DefaultWorkspace))
		for _, c := range calls {
			agent.Call(c[0], c[1]).Want(t, "error.code", "quota_exceeded")
		}
		equal(t, "metered past the quota", metered(t, server), int64(len(calls)))
		equal(t, "the ledger", must(server.Store.Checkpoint(t.Context(), store.DefaultWorkspace)), before)
		server.Wait(32 * 24 * time.Hour)
		agent.Call("validate_query_context", maskedQuery).Want(t, "verdict", "fail")
	})
}

func TestNoTextOrSecretIsKeptOrEchoed(t *testing.T) {
	server := start(t)
	agent := server.Agent(analyst)
	id := agent.Call("authorize_use", `{"asset":%s,"use":"export zebra","on_behalf_of":"ana@example.com"}`, orders).Get("authorization_id")
	answers := fmt.Sprint(
		agent.Call("validate_query_context", `{"sql":"select email as zebra from customers where region = 'zebra'","use":"zebra report"}`).Want(t, "verdict", "fail"),
		agent.Call("validate_query_context", `{"sql":"select zebra from customers"}`),
		agent.Call("validate_query_context", `{"sql":"zebra"}`),
		agent.Call("validate_query_context", `{"sql":["zebra"],"zebra":1}`),
		agent.Call("zebra", `{}`),
		agent.Call("request_access", `{"source":{"kind":"authorization","id":%q},"note":"zebra"}`, id).Want(t, "note_recorded", "false"),
		agent.Call("explain_why", `{"kind":"authorization","authorization_id":%q}`, id).Want(t, "evaluated.scenario_key", "export.external"),
	)
	_, metrics, err := server.Get("/metrics")
	mcptest.Check(t, err)
	stored := databaseBytes(server.Database)
	for place, text := range map[string]string{"answers": answers, "log": server.Log.String(), "metrics": metrics, "database": stored} {
		equal(t, "text in the "+place, strings.Contains(text, "zebra"), false)
		equal(t, "the token in the "+place, strings.Contains(text, agent.Token), false)
		equal(t, "on_behalf_of in the "+place, strings.Contains(text, "ana@example.com"), place == "database")
	}
	equal(t, "a metric", strings.Contains(metrics, `govlint_tool_calls_total{outcome="query_parse_failed",tool="validate_query_context"} 1`), true)
	equal(t, "a workspace in the metrics", strings.Contains(metrics, `"default"`), false)

	mcptest.Check(t, server.Store.SetWorkspace(t.Context(), store.DefaultWorkspace, nil, new(true), "operator"))
	request := agent.Call("request_access", `{"source":{"kind":"authorization","id":%q},"note":" zebra "}`, id).Want(t, "note_recorded", "true").Get("request_id")
	equal(t, "the note", must(server.Store.Request(t.Context(), store.DefaultWorkspace, request)).Note, "zebra")
	equal(t, "the note is returned", strings.Contains(string(agent.Call("check_request", `{"request_id":%q}`, request)), "zebra"), false)
}
