package mcp_test

import (
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

func TestAPinnedPurposeIsTheOnlyOneJudged(t *testing.T) {
	eachServer(t, func(t *testing.T, server *mcptest.Server) {
		pinned := store.Credential{EnvironmentRef: mcptest.Production, Name: "ads", Role: "analyst", Purpose: "marketing.advertising", Scopes: tool.Scopes()}
		client := pinned
		secret := must(server.Store.CreateClient(t.Context(), &client, "operator"))
		for _, agent := range []*mcptest.Client{server.Agent(pinned), server.Mint(client.ID, secret)} {
			const query, use = `"sql":"select id from orders"`, `"asset":` + orders + `,"use":"report"`
			for _, declared := range []string{"", `,"purpose_key":"marketing.advertising"`} {
				answer := agent.Call("validate_query_context", `{%s%s}`, query, declared)
				answer.Want(t, "verdict", "fail", "evaluated_purpose.purpose_key", pinned.Purpose)
				agent.Call("explain_why", `{"kind":"validation","validation_id":%q}`, answer.Get("validation_id")).Want(t, "purpose_context.purpose_key", pinned.Purpose)
				agent.Call("authorize_use", `{%s%s}`, use, declared).Want(t, "decision", "deny")
				agent.Call("suggest_query_fix", `{%s%s}`, query, declared).Want(t, "data.verdict_after", "fail")
			}
			const another = `{%s,"purpose_key":"analytics.reporting"}`
			agent.Call("validate_query_context", another, query).Want(t, "error.code", "invalid_parameters")
			agent.Call("authorize_use", another, use).Want(t, "error.code", "invalid_parameters")
			agent.Call("suggest_query_fix", another, query).Want(t, "error.code", "VALIDATION_ERROR")
			agent.Call("get_account", `{}`).Want(t, "data.purpose", pinned.Purpose)
		}
		server.Agent(analyst).Call("validate_query_context", `{"sql":"select id from orders","purpose_key":"analytics.reporting"}`).Want(t, "verdict", "pass")
	})
}
