package mcp_test

import (
	"path/filepath"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

func TestToolsSeeTheDBTGraph(t *testing.T) {
	const (
		validate = "validate_query_context"
		leaking  = `{"sql":"select reference from insurer_recent"}`
		hashed   = `{"sql":"select household_key from households"}`
		origin   = "findings.1.instructions.0.scope."
	)
	dir := mcptest.Copy(t, filepath.Join("..", "examples", "dbt"))
	server := mcptest.Start(t, dir, mcptest.SQLite(t))
	agent := server.Agent(analyst)
	for _, answer := range []mcptest.JSON{agent.Call(validate, leaking), startLocal(t, dir, "analyst").call(validate, leaking)} {
		answer.Want(t, "verdict", "fail", "findings.1.ref.column", "reference", "findings.1.decision", "mask_full",
			origin+"schema", "raw", origin+"table", "owners", origin+"column", "email")
	}
	agent.Call(validate, hashed).Want(t, "verdict", "pass", origin+"table", "owners", origin+"column", "email")
	server.Agent(store.Credential{Role: "front_desk"}).Call(validate, leaking).Want(t, "verdict", "pass")
}
