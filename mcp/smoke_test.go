package mcp_test

import (
	"testing"

	"github.com/govlint/govlint/internal/mcptest"
	"github.com/govlint/govlint/internal/store"
	"github.com/govlint/govlint/internal/testenv"
)

func TestFirstServeNeedsOnlyAToken(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		agent := mcptest.Start(t, mcptest.Copy(t, testenv.Root("examples", "shop")), database).Agent(store.Token{Role: "analyst"})
		id := agent.Call("validate_query_context", `{"sql":"select email from customers"}`).Want(t, "verdict", "warn").Get("validation_id")
		agent.Call("explain-why", `{"kind":"validation","validation_id":%q}`, id).Want(t, "verdict", "warn", "provenance.actor.bound_role", "analyst")
	})
}
