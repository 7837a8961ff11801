package mcp_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/mcp"
)

// A local is a govlint mcp process.
type local struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Reader
	// end closes its input, and returns its log.
	end func() string
}

func startLocal(t *testing.T, dir, role string) *local {
	cmd, log := exec.Command(testenv.Binary(t), "mcp", "--project", dir, "--role", role), new(mcptest.Log)
	cmd.Stderr = log
	in := must(cmd.StdinPipe())
	l := &local{t, in, bufio.NewReader(must(cmd.StdoutPipe())), sync.OnceValue(func() string {
		mcptest.Check(t, in.Close())
		mcptest.Check(t, cmd.Wait())
		return log.String()
	})}
	mcptest.Check(t, cmd.Start())
	t.Cleanup(func() { l.end() })
	return l
}

func (l *local) call(tool, arguments string, values ...any) mcptest.JSON {
	must(io.WriteString(l.in, mcptest.Message(tool, arguments, values...)+"\n"))
	return mcptest.Payload(mcptest.JSON(must(l.out.ReadString('\n'))).At("result"))
}

func TestStdioFollowsTheWorkingFiles(t *testing.T) {
	dir := estate(t)
	agent := startLocal(t, dir, "analyst")
	first := agent.call("validate_query_context", maskedQuery).Want(t, "verdict", "fail")
	edit(t, dir, "[support]", "[analyst]") // the same size
	agent.call("validate_query_context", maskedQuery).Want(t, "verdict", "pass")

	added := filepath.Join(dir, "policies", "more", "ban.yaml")
	mcptest.Check(t, os.Mkdir(filepath.Dir(added), 0o700))
	mcptest.Check(t, os.WriteFile(added, []byte("apiVersion: ["), 0o600))
	for range 2 {
		agent.call("validate_query_context", maskedQuery).Want(t, "verdict", "pass")
	}
	mcptest.Check(t, os.WriteFile(added, []byte("{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: ban},\n"+
		"spec: {selector: {tables: [customers]}, accessControl: {deniedRoles: [analyst]}}}"), 0o600))
	agent.call("validate_query_context", maskedQuery).Want(t, "verdict", "fail")
	mcptest.Check(t, os.RemoveAll(filepath.Join(dir, "policies")))
	agent.call("validate_query_context", maskedQuery).Want(t, "reason_code", "no_current_publication")
	equal(t, "load errors logged", strings.Count(agent.end(), "ban.yaml"), 1)

	const explain = `{"kind":"validation","validation_id":%q}`
	startLocal(t, dir, "ANALYST").call("explain_why", explain, first.Get("validation_id")).Want(t, "verdict", "fail", "provenance.actor.kind", "local")
	startLocal(t, dir, "support").call("explain_why", explain, first.Get("validation_id")).Want(t, "error.code", "asset_not_found")
}

func TestStdioFollowsWhatScriptsStore(t *testing.T) {
	dir := estate(t)
	agent := startLocal(t, dir, "analyst")
	const query = `{"sql":"SELECT reach FROM copied"}`
	for expression, fails := range map[string]bool{"email": true, "'none'": false} {
		sql := "CREATE TABLE copied AS SELECT " + expression + " AS reach FROM customers"
		mcptest.Check(t, os.WriteFile(filepath.Join(dir, "copy.sql"), []byte(sql), 0o600))
		if answer := agent.call("validate_query_context", query); (answer.Get("verdict") == "fail") != fails {
			t.Errorf("after %s, the verdict is %v", sql, answer.Get("verdict"))
		}
	}
}

func TestProcessesShareAProject(t *testing.T) {
	dir := estate(t)
	var agents []*local
	for range 4 {
		agents = append(agents, startLocal(t, dir, "analyst"))
	}
	var all sync.WaitGroup
	for _, agent := range agents {
		all.Go(func() {
			for range 25 {
				agent.call("validate_query_context", maskedQuery).Want(t, "verdict", "fail")
			}
		})
	}
	all.Wait()
	equal(t, "verify", mcptest.Run(t, "ledger", "verify", "--project", dir), "The ledger is whole: 101 records, 0 checkpoints.")
}

func TestStdioSurvivesBadLines(t *testing.T) {
	lines := []string{"\uFEFF" + ping + "\r", "", "nonsense", strings.Repeat("x", 3<<20), `{"jsonrpc":"2.0","method":"notifications/cancelled"}`,
		mcptest.Message("validate_query_context", `{"sql":"select 1 -- %s"}`, strings.Repeat("é", 90_000))}
	var out strings.Builder
	mcptest.Check(t, mcp.ServeStdio(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out, "", mcp.Options{Project: estate(t)}))
	mcptest.JSON("["+strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", ",")+"]").
		Want(t, "0.result", "{}", "1.error.code", "-32700", "2.error.code", "-32600", "3.result.structuredContent.verdict", "pass", "4", "")
}

func TestBrokenProjectDoesNotStart(t *testing.T) {
	dir := estate(t)
	edit(t, dir, "exemptRoles", "exemptRole")
	err := mcp.ServeStdio(t.Context(), strings.NewReader(ping), io.Discard, "", mcp.Options{Project: dir})
	if err == nil || !strings.Contains(err.Error(), "all.yaml:9") {
		t.Errorf("got %v, want the place of the mistake", err)
	}
}
