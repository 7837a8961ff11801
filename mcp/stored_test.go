package mcp_test

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/mcptest"
	"github.com/govlint/govlint/internal/store"
)

var keep = flag.String("keep", "", "store today's databases under this `name` in testdata/stored, for later releases to open")

// A memory is what the users of a stored database were told.
type memory struct {
	At             time.Time
	Token, Revoked string
	Checkpoint     string
	Calls          []rememberedCall
}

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
				equal(t, "a revoked token", agent.Post(ping, "Authorization", "Bearer "+m.Revoked).Status, 401)
				must(server.Store.Rollback(t.Context(), mcptest.Production, "", "operator"))
				agent.Call("validate_query_context", maskedQuery).Want(t, "findings.0.decision", "mask_partial")
				must(server.Store.Verify(t.Context(), store.DefaultWorkspace, must(store.ParseCheckpoints(m.Checkpoint))...))
			})
		})
	}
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

func keepDatabase(t *testing.T, database string) {
	ctx, server := t.Context(), mcptest.Start(t, estate(t), database)
	agent, revoked := server.Agent(analyst), server.Agent(analyst)
	must(server.Store.RevokeToken(ctx, store.DefaultWorkspace, revoked.Subject, "operator"))
	authorization, request, exception := granted(t, server, agent)
	validation := agent.Call("validate_query_context", maskedQuery)
	edit(t, server.Project, "type: partial", "type: full")
	server.Publish(mcptest.Production)

	m := memory{At: server.Now().UTC(), Token: agent.Token, Revoked: revoked.Token}
	remember := func(tool, arguments string, paths ...string) {
		answer, call := agent.Call(tool, arguments), rememberedCall{Tool: tool, Arguments: arguments}
		for _, path := range paths {
			equal(t, path+" is missing", answer.Get(path) == "", false)
			call.Want = append(call.Want, path, answer.Get(path))
		}
		m.Calls = append(m.Calls, call)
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
