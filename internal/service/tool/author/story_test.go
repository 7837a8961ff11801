package author_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
)

// TestWholeStory uses only what people have: the built binary and an official client, which gets its own token.
func TestWholeStory(t *testing.T) {
	for _, way := range []string{"1/http", "2/http", "1/bridge", "2-modern/bridge"} {
		t.Run(way, func(t *testing.T) {
			mcptest.EachDatabase(t, func(t *testing.T, database string) {
				story(t, database, filepath.Dir(way), filepath.Base(way) == "bridge")
			})
		})
	}
}

func story(t *testing.T, database, sdk string, bridged bool) {
	dir := shop(t)
	t.Setenv("GOVLINT_DATABASE", database)
	run := func(args ...string) string { return mcptest.Run(t, append(args, "--project", dir)...) }
	client := mcptest.JSON(run("client", "create", "--name", "author", "--role", "intern", "--scopes", allScopes, "--format", "json"))
	t.Setenv("GOVLINT_STEWARD_PASSWORD", run("steward", "add", "privacy"))
	server := mcptest.Spawn(t, dir, database)
	target := mcptest.Target{SDK: sdk, URL: server.URL + "/mcp", ClientID: client.Get("client_id"), ClientSecret: client.Get("client_secret")}
	if bridged {
		target = mcptest.Target{SDK: sdk, Command: []string{testenv.Binary(t), "mcp", "--remote", target.URL},
			Env: map[string]string{"GOVLINT_CLIENT_ID": target.ClientID, "GOVLINT_CLIENT_SECRET": target.ClientSecret}}
	}
	agent := mcptest.TypeScript(t, target)
	equal(t, "tools", len(agent.Tools), 9+25)
	data := func(tool, arguments string, values ...any) mcptest.JSON {
		t.Helper()
		return agent.Call(tool, arguments, values...).Want(t, "ok", "true").At("data")
	}
	const query = `{"sql":"select total from orders"}`
	run1 := agent.Call("validate_query_context", query).Want(t, "verdict", "pass").Get("validation_id")

	// The client holds every answer to its tool's schema, so all 25 are called.
	data("get_account", `{}`).Want(t, "kind", "client", "role", "intern")
	data("list_environments", `{}`).Want(t, "environments.0.name", "production", "environments.1", "")
	data("get_policy_schema", `{}`).Want(t, "schema.properties.kind.enum.0", "DataPolicy")
	data("list_policy_templates", `{}`).Want(t, "templates.0.name", "personal-data")
	data("list_catalog_sources", `{"table":"orders"}`).Want(t, "tables.0.columns.0.name", "id")
	data("list_runs", `{}`).Want(t, "runs.0.run_id", run1)
	data("get_run", `{"run_id":%q}`, run1).Want(t, "outcome", "pass", "steps.0.asset", "shop.public.orders")
	data("suggest_query_fix", `{"sql":"select email from customers"}`).Want(t, "verdict_before", "fail", "verdict_after", "pass")

	id := data("create_draft", `{"policy_name":"no-interns","idempotency_key":"1"}`).Get("draft_id")
	data("validate_draft", aboutDraft, id).Want(t, "valid", "false")
	agent.Call("update_draft", `{"draft_id":%q,"expected_revision":9,"section":"selector","body":{},"idempotency_key":"2"}`, id).Want(t, "error.code", "REVISION_CONFLICT")
	data("update_draft", `{"draft_id":%q,"expected_revision":1,"section":"selector","body":{"tables":["orders"]},"idempotency_key":"2"}`, id)
	plan := data("plan_policy", `{"draft_id":%q,"changes":{"access_control":{"deniedRoles":["intern"]}}}`, id).Want(t, "valid", "true")
	data("apply_plan", `{"draft_id":%q,"expected_revision":%s,"sections":%s,"idempotency_key":"3"}`, id, plan.Get("expected_revision"), plan.At("sections"))
	data("put_sample", `{"draft_id":%q,"expected_revision":3,"name":"totals","sql":"select total from orders","role":"intern","expect":"fail","idempotency_key":"4"}`, id)
	data("list_policies", `{}`).Want(t, "drafts.0.draft_id", id)
	data("get_policy", aboutDraft, id).Want(t, "draft.revision", "4", "draft.next_task", "dry_run", "samples.0.name", "totals")
	data("get_policy_lineage", aboutDraft, id).Want(t, "selected.0.asset", "shop.public.orders")
	data("compare_draft", aboutDraft, id).Want(t, "never_published", "true", "sections.2.change", "added")
	data("test_policy", aboutDraft, id).Want(t, "passed", "true")
	report := data("dry_run", aboutDraft, id).Want(t, "effect.flipped_queries.0.after", "fail").Get("report_id")
	data("get_publish_readiness", aboutDraft, id).Want(t, "ready", "true")
	action := data("prepare_publish_request", `{"draft_id":%q,"expected_revision":4,"idempotency_key":"5"}`, id).Get("prepared_action_id")
	data("request_publish", `{"draft_id":%q,"expected_revision":4,"prepared_action_id":%q,"idempotency_key":"5"}`, id, action).
		Want(t, "status", "PENDING_APPROVAL", "approval_url", server.URL+"/drafts/"+id)
	agent.Call("validate_query_context", query).Want(t, "verdict", "pass")

	contains(t, run("draft", "list"), "pending, 0 of 1 approvals")
	shown := run("draft", "show", id)
	for _, part := range []string{"+    deniedRoles: [intern]", "ok  sample: totals", "pass -> fail", "shop.public.orders.total"} {
		contains(t, shown, part)
	}
	run("draft", "approve", id, "--revision", "4", "--steward", "privacy")
	agent.Call("validate_query_context", query).Want(t, "verdict", "fail")
	data("get_approval_handoff", aboutDraft, id).Want(t, "status", "PUBLISHED", "blockers", "[]")
	data("get_test_report", `{"report_id":%q}`, report).Want(t, "stale", "true")

	refusal, _ := exec.Command(testenv.Binary(t), "publish", "--project", dir).CombinedOutput()
	contains(t, string(refusal), "Run govlint pull")
	run("pull")
	contains(t, string(must(os.ReadFile(filepath.Join(dir, "policies", "no-interns.yaml")))), "deniedRoles: [intern]")
	contains(t, run("publish"), "Nothing changed")
	run("ledger", "verify")

	run("client", "revoke", "author")
	if thrown := agent.Call("get_account", `{}`); thrown.Get("thrown") == "" {
		t.Errorf("a revoked client got %s", thrown)
	}
}
