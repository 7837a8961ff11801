package mcp_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

// granted takes an agent through a request for exportOrders.
func granted(t *testing.T, server *mcptest.Server, agent *mcptest.Client) (authorization, request, exception string) {
	t.Helper()
	authorization = agent.Call("authorize_use", `{%s}`, exportOrders).Get("authorization_id")
	request = agent.Call("request_access", fromAuthorization, authorization).Get("request_id")
	return authorization, request, must(server.Store.Reviewer(store.DefaultWorkspace, "steward").Grant(t.Context(), request, time.Time{})).Exception.ID
}

func TestAnothersIDLooksUnknown(t *testing.T) {
	eachServer(t, func(t *testing.T, server *mcptest.Server) {
		ctx, owner := t.Context(), server.Agent(analyst)
		authorization, request, exception := granted(t, server, owner)
		validation := owner.Call("validate_query_context", maskedQuery)
		cursor := owner.Call("discover_context", `{"limit":1}`).Get("next_cursor")

		staging, tenant := store.EnvironmentRef{Workspace: store.DefaultWorkspace, Environment: "staging"}, store.EnvironmentRef{Workspace: "emea", Environment: store.DefaultEnvironment}
		mcptest.Check(t, server.Store.CreateEnvironment(ctx, staging, "operator"))
		mcptest.Check(t, server.Store.CreateWorkspace(ctx, store.Workspace{Name: tenant.Workspace}, "operator"))
		server.Publish(tenant) // the same files, and so the same publication id
		twin := server.Agent(store.Credential{EnvironmentRef: tenant})
		twin.Call("discover_context", `{"cursor":%s}`, cursor).Want(t, "error.code", "cursor_expired")

		for _, place := range []store.EnvironmentRef{mcptest.Production, staging, tenant} {
			if place == staging {
				edit(t, server.Project, "keep: 2", "keep: 3")
				server.Publish(staging)
			}
			other := server.Agent(store.Credential{EnvironmentRef: place, Role: "analyst"}) // the owner's name and role
			hidden := [][3]string{
				{"explain_why", `{"kind":"authorization","authorization_id":%q}`, authorization},
				{"explain_why", `{"kind":"validation","validation_id":%q}`, validation.Get("validation_id")},
				{"request_access", fromAuthorization, authorization},
				{"check_request", `{"request_id":%q}`, request},
			}
			if place == staging {
				hidden = append(hidden, [3]string{"explain_why", `{"kind":"decision","decision_id":%q}`, validation.Get("findings.0.instructions.0.decision_id")})
				other.Call("discover_context", `{"cursor":%s}`, cursor).Want(t, "error.code", "cursor_expired")
			}
			for _, c := range hidden {
				owner.Call(c[0], c[1], c[2]).Want(t, "error", "")
				equal(t, fmt.Sprint(place, c[0]), other.Call(c[0], c[1], c[2]), other.Call(c[0], c[1], unknownID).Want(t, "error.code", "asset_not_found"))
			}
			other.Call("authorize_use", withException, exportOrders, exception).Want(t, "satisfied_conditions.0.result", "not_verified", "can_proceed_now", "false")
		}

		theirs := server.Agent(store.Credential{EnvironmentRef: staging}).Call("inspect_governance_rules", `{"asset":%s,"scenario_key":"masking.display"}`, email).Want(t, "rules.0.parameters.config.keep", "3")
		twin.Call("explain_why", `{"kind":"decision","decision_id":%q}`, theirs.Get("rules.0.decision_id")).Want(t, "error.code", "asset_not_found")
		_, err := server.Store.Reviewer(tenant.Workspace, "steward").Revoke(ctx, exception)
		equal(t, "another workspace's steward", strings.Contains(fmt.Sprint(err), "not found"), true)
		mcptest.Check(t, server.Store.SetWorkspace(ctx, tenant.Workspace, new(int64(1)), nil, "operator"))
		twin.Call("discover_context", `{}`).Want(t, "error.code", "quota_exceeded")
		owner.Call("authorize_use", withException, exportOrders, exception).Want(t, "can_proceed_now", "true")
	})
}

func TestAnIDServesOnlyItsOwnKind(t *testing.T) {
	server := start(t)
	agent := server.Agent(analyst)
	authorization, request, exception := granted(t, server, agent)
	validation := agent.Call("validate_query_context", maskedQuery).Get("validation_id")
	agent.Call("explain_why", `{"kind":"validation","validation_id":%q}`, authorization).Want(t, "error.code", "asset_not_found")
	agent.Call("request_access", fromAuthorization, validation).Want(t, "error.code", "asset_not_found")
	agent.Call("check_request", `{"request_id":%q}`, exception).Want(t, "error.code", "asset_not_found")
	agent.Call("authorize_use", withException, exportOrders, request).Want(t, "satisfied_conditions.0.result", "not_verified")
}

func TestAnExceptionServesOnlyWhatWasGranted(t *testing.T) {
	server := start(t)
	agent := server.Agent(analyst)
	_, request, exception := granted(t, server, agent)
	present := func(arguments, result string) {
		t.Helper()
		agent.Call("authorize_use", withException, arguments, exception).Want(t, "satisfied_conditions.0.result", result, "can_proceed_now", fmt.Sprint(result == "verified"))
	}
	present(strings.Replace(exportOrders, "US", "us", 1), "verified")
	present(strings.Replace(exportOrders, "US", "CN", 1), "not_verified")
	present(strings.Replace(exportOrders, `"orders"`, `"orders","column":"total"`, 1), "not_verified")
	present(exportOrders+`,"purpose_key":"analytics.reporting"`, "not_verified")
	present(exportOrders+`,"consumer_jurisdiction":"EU"`, "not_verified")
	agent.Call("validate_query_context", `{"sql":"select id from orders","operation":"export","destination":{"jurisdiction":"US"}}`).Want(t, "verdict", "fail")

	edit(t, server.Project, "effect: conditional, operations: [export], requiresApproval: true, requiredRole: privacy", "effect: deny, operations: [export]")
	server.Publish(mcptest.Production)
	present(exportOrders, "not_verified")
	must(server.Store.Rollback(t.Context(), mcptest.Production, "", "operator"))
	present(exportOrders, "verified")
	server.Wait(store.DefaultExceptionLifetime)
	present(exportOrders, "not_verified")
	agent.Call("check_request", `{"request_id":%q}`, request).Want(t, "exception.state", "expired")
}

func TestARequestIsJudgedAfresh(t *testing.T) {
	server := start(t)
	agent := server.Agent(analyst)
	blocked := agent.Call("authorize_use", `{"asset":%s,"use":"x","purpose_key":"fraud.detection"}`, orders).Want(t, "state", "review_required").Get("authorization_id")
	custom := agent.Call("authorize_use", `{"asset":%s,"use":"x","purpose_key":"care.delivery"}`, orders).Want(t, "decision", "allow").Get("authorization_id")
	edit(t, server.Project, "[analytics, care.delivery]", "[fraud]")
	server.Publish(mcptest.Production)
	agent.Call("request_access", fromAuthorization, blocked).Want(t, "reason_code", "use_not_blocked")
	agent.Call("request_access", fromAuthorization, custom).Want(t, "eligibility", "not_waiverable", "purpose_category", "custom")
}

func TestOldIDsStayExplainable(t *testing.T) {
	eachServer(t, func(t *testing.T, server *mcptest.Server) {
		agent := server.Agent(analyst)
		old := agent.Call("validate_query_context", maskedQuery).Want(t, "findings.0.instructions.0.provenance.version_number", "1")
		cursor := agent.Call("discover_context", `{"limit":1}`).Get("next_cursor")
		explain := func(current string) {
			t.Helper()
			agent.Call("explain_why", `{"kind":"decision","decision_id":%q}`, old.Get("findings.0.instructions.0.decision_id")).
				Want(t, "record.decision", "mask_partial", "current", current, "publication", old.Get("publication"))
			agent.Call("explain_why", `{"kind":"validation","validation_id":%q}`, old.Get("validation_id")).
				Want(t, "findings.0.decision", "mask_partial", "provenance.publication.is_current", current)
		}
		edit(t, server.Project, "type: partial", "type: full")
		mcptest.Start(t, server.Project, server.Database) // a later start publishes nothing
		explain("true")
		server.Publish(mcptest.Production)
		agent.Call("validate_query_context", maskedQuery).Want(t, "findings.0.decision", "mask_full", "findings.0.instructions.0.provenance.version_number", "2")
		agent.Call("discover_context", `{"cursor":%s}`, cursor).Want(t, "error.code", "cursor_expired")
		explain("false")
		must(server.Store.Rollback(t.Context(), mcptest.Production, "", "operator"))
		explain("true")
	})
}

func TestPagesCoverEveryAssetOnce(t *testing.T) {
	agent := start(t).Agent(analyst)
	var paged []mcptest.JSON
	for cursor := ""; cursor != `,"cursor":null`; {
		page := agent.Call("discover_context", `{"limit":2%s}`, cursor).Want(t, "state", "answered")
		paged, cursor = append(paged, page.At("assets").List()...), `,"cursor":`+page.Get("next_cursor")
		if t.Failed() {
			return
		}
	}
	equal(t, "assets", fmt.Sprint(paged), fmt.Sprint(agent.Call("discover_context", `{}`).Want(t, "assets.6.ref.table", "visits").At("assets").List()))
}

func TestFingerprintNamesTheEvaluation(t *testing.T) {
	server := start(t)
	fingerprint := func(agent *mcptest.Client, more string) string {
		id := agent.Call("validate_query_context", `{"sql":"select 1"%s}`, more).Get("validation_id")
		return agent.Call("explain_why", `{"kind":"validation","validation_id":%q}`, id).Want(t, "statement_kind", "select").Get("query_fingerprint")
	}
	agent := server.Agent(analyst)
	seen := map[string]bool{fingerprint(server.Agent(store.Credential{}), ""): true}
	for _, more := range []string{"", `,"on_behalf_of":"ana"`, `,"purpose_key":"fraud.detection"`, `,"scenario_key":"access.read"`, `,"operation":"x"`, `,"consumer_jurisdiction":"x"`,
		`,"data_access_context":{"as_of":"2026-01-01T00:00:00Z"}`, `,"data_access_context":{"as_of":"2026-01-01T01:00:00+01:00"}`} {
		seen[fingerprint(agent, more)] = true
	}
	equal(t, "fingerprints", len(seen), 7)
}
