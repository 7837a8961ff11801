package mcp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

func parsed(text mcptest.JSON) any {
	return must(jsonschema.UnmarshalJSON(strings.NewReader(string(text))))
}

func compile(schema mcptest.JSON) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:schema", parsed(schema)); err != nil {
		panic(err)
	}
	return must(compiler.Compile("urn:schema"))
}

func contract(t *testing.T, tool, side string) *jsonschema.Schema {
	return compile(mcptest.JSON(must(os.ReadFile(testenv.Shared(t, "contract", tool+"."+side+".json")))))
}

// An exchange is a call that succeeded.
type exchange struct {
	tool              string
	arguments, answer mcptest.JSON
}

// extended reports whether an answer uses the values that consent rules and access windows add to the contract.
func (e exchange) extended() bool {
	return slices.Contains([]string{"consent_required", "data_window_required"}, e.answer.Get("conditions.0.kind")) ||
		strings.HasSuffix(e.answer.Get("reason_code"), "_context_required")
}

// A tour takes every tool through every state, and keeps what it saw.
type tour struct {
	t      *testing.T
	server *mcptest.Server
	agent  *mcptest.Client
	seen   []exchange
}

func (r *tour) call(tool, arguments string, want ...string) mcptest.JSON {
	r.t.Helper()
	result := r.agent.Post(mcptest.Message(tool, arguments)).Body.At("result")
	answer := mcptest.Payload(result).Want(r.t, want...)
	equal(r.t, "the text of "+tool, result.Get("content.0.text"), string(answer))
	if answer.At("error") != "" {
		result.Want(r.t, "isError", "true", "structuredContent", "")
		return answer
	}
	r.seen = append(r.seen, exchange{tool, mcptest.JSON(arguments), answer})
	for _, kind := range []string{"authorization", "validation"} {
		if id := answer.Get(kind + "_id"); id != "" && tool != "explain_why" {
			replay := r.call("explain_why", fmt.Sprintf(`{"kind":%q,"%s_id":%q}`, kind, kind, id), "answer_state", answer.Get("state"), "provenance.evaluated_at", answer.Get("evaluated_at"))
			for _, key := range []string{"decision", "verdict", "reason_code", "findings.0.finding_id"} {
				equal(r.t, "replayed "+key, strings.TrimSuffix(replay.Get(key), "null"), answer.Get(key))
			}
		}
	}
	return answer
}

func (r *tour) authorize(asset, more string, want ...string) mcptest.JSON {
	r.t.Helper()
	return r.call("authorize_use", `{"asset":`+asset+`,"use":"work"`+more+`}`, want...)
}

func (r *tour) query(sql, more string, want ...string) {
	r.t.Helper()
	r.call("validate_query_context", fmt.Sprintf(`{"sql":%q%s}`, sql, more), want...)
}

func (r *tour) request(authorization mcptest.JSON, want ...string) string {
	r.t.Helper()
	return r.call("request_access", fmt.Sprintf(`{"source":{"kind":"authorization","id":%q},"note":" please "}`, authorization.Get("authorization_id")), want...).Get("request_id")
}

func (r *tour) check(id string, want ...string) mcptest.JSON {
	r.t.Helper()
	return r.call("check_request", `{"request_id":"`+id+`"}`, want...)
}

func (r *tour) reading() {
	page := r.call("discover_context", `{"limit":2,"database":"SHOP","schema":"public"}`, "assets.0.ref.table", "archive", "assets.1.ref.column", "null")
	r.call("discover_context", `{"limit":1.0,"cursor":`+page.Get("next_cursor")+`}`, "assets.0.ref.column", "email")
	r.call("discover_context", `{"domain":"sales","pii":true,"sensitivity":"confidential","compliance_tag":"gdpr"}`, "assets.1.ref.column", "email", "next_cursor", "null")
	r.call("discover_context", `{"domain":"none"}`, "state", "answered", "assets", "[]")
	r.call("inspect_data_meaning", `{"ref":`+email+`}`, "meaning", "Where receipts go.", "masking.exempt_roles.0", "support", "classification.subcategory", "contact")
	r.call("inspect_data_meaning", `{"ref":`+table("SCRATCH")+`}`, "ref.table", "scratch", "classification", "null", "masking", "null")
	r.call("inspect_data_meaning", `{"ref":`+table("nothing")+`}`, "error.code", "asset_not_found")
	r.call("get_decision_context", `{"proposed_use":"train a model"}`, "error.code", "not_supported")
	r.call("get_decision_context", `{"asset":`+customers+`,"proposed_use":"train a model"}`, "effective_decision", "deny", "business_context.owner", "growth")
	for tool, rows := range map[string]string{"get_decision_context": "decisions", "inspect_governance_rules": "rules"} {
		rule := r.call(tool, `{"asset":`+email+`,"scenario_key":"masking.display"}`, "state", "answered", rows+".0.decision", "mask_partial").Get(rows + ".0.decision_id")
		r.call("explain_why", `{"kind":"decision","decision_id":"`+strings.ToUpper(rule)+`"}`, "state", "answered", "record.decision_id", rule, "current", "true")
		rule = r.call(tool, `{"asset":`+table("tickets")+`}`, "reason_code", "conflicted_published_state", "conflict.sources.0.conflicts_with.0.decision", "allow").Get(rows + ".0.decision_id")
		r.call("explain_why", `{"kind":"decision","decision_id":"`+rule+`"}`, "state", "review_required")
		r.call(tool, `{"asset":`+table("scratch")+`}`, "reason_code", "no_published_instruction_state")
		r.call(tool, `{"asset":`+table("archive")+`}`, "reason_code", "not_currently_effective")
		r.call(tool, `{"asset":`+table("surveys")+`}`, "reason_code", "unresolved_published_target", "unresolved_targets.0.reason", "no_match")
		r.call(tool, `{"asset":`+orders+`,"scenario_key":"access.raed"}`, "reason_code", "scenario_unresolved", "scenario_key", "null")
	}
}

func (r *tour) authorizing() {
	r.authorize(orders, `,"purpose_key":"care.delivery","on_behalf_of":" ana "`, "can_proceed_now", "true", "evaluated_purpose.purpose_category", "custom", "evaluated_actor_role", "analyst")
	r.authorize(orders, `,"purpose_key":"marketing.advertising"`, "decision", "deny", "prohibitions.0.source", "prohibited_use")
	r.authorize(orders, `,"purpose_key":"made.up"`, "error.code", "invalid_parameters")
	r.authorize(orders, `,"scenario_key":"retention.lifecycle","purpose_key":"analytics.reporting"`, "obligations.0.projection.period", "7y", "obligations.0.target", "shop.public.orders")
	r.authorize(orders, "", "reason_code", "scenario_unresolved")
	r.authorize(email, `,"scenario_key":"masking.display"`, "obligations.0.projection.config.keep", "2", "context_facts.pii", "true")
	r.authorize(customers, `,"scenario_key":"ai.training"`, "prohibitions.0.source", "ai_governance")
	r.authorize(customers, `,"scenario_key":"ai.inference"`, "conditions.0.kind", "anonymize_first", "conditions.1.requirement", "No outside vendors.")
	r.authorize(customers, `,"scenario_key":"consent.required"`, "reason_code", "consent_context_required")
	r.call("authorize_use", needsConsent, "conditions.0.projection.basis_column", "opted_in")
	r.authorize(table("visits"), `,"scenario_key":"access.read","purpose_key":"analytics.reporting"`, "conditions.0.projection.lookback_days", "30")
	r.authorize(table("payroll"), `,"scenario_key":"access.row_filter"`, "prohibitions.0.source", "deny_decision")
	r.authorize(table("tickets"), `,"scenario_key":"ai.training"`, "state", "review_required", "conflict.sources.1.decision", "allow")
	r.authorize(table("archive"), `,"scenario_key":"access.read","data_access_context":{"as_of":"2019-06-01t00:00:00+02:00"}`, "reason_code", "not_currently_effective")
	r.authorize(table("scratch"), `,"scenario_key":"access.read","satisfied_conditions":[{"kind":"approval","exception_id":"`+unknownID+`"}]`,
		"state", "not_enough_published_state", "satisfied_conditions.0.result", "not_verified")
}

func (r *tour) validating() {
	r.query("select 1", "", "verdict", "pass", "findings", "[]")
	r.query("select c.email from customers c", `,"default_database":"shop","default_schema":"public","on_behalf_of":"ana"`, "verdict", "fail", "findings.1.ref.column", "email")
	r.query("select 1; select salary from payroll", "", "verdict", "fail")
	r.query("drop schema public cascade", "", "verdict", "fail", "findings.0.ref.table", "(statement)", "findings.0.decision", "deny")
	r.query("with gone as (delete from customers) select 1", "", "verdict", "fail", "findings.0.ref.table", "customers", "findings.0.decision", "deny")
	r.query("select tidy(id) from customers", "", "verdict", "fail", "state", "review_required", "findings.1.decision", "require_review")
	r.query("select id from customers where opted_in", `,"purpose_key":"marketing.advertising"`, "verdict", "pass", "findings.0.decision", "allow")
	r.query("select id from scratch", "", "verdict", "warn", "findings.0.status", "not_enough_published_state")
	r.query("select body from tickets", `,"use":"train a model"`, "state", "review_required", "findings.0.conflict.sources.0.conflict_status", "conflicted")
	r.query("select id from orders", `,"purpose_key":"fraud.detection"`, "state", "review_required", "reason_code", "decision_requires_review")
	r.query("select id from orders", `,"scenario_key":"residency.cross_border_transfer","operation":"share","destination":{"system":"s3","jurisdiction":"US"},`+
		`"consumer_jurisdiction":"EU","data_access_context":{"as_of":"2026-01-01T00:00:00Z"}`, "verdict", "fail")
	r.query("select id from orders", `,"use":"something"`, "reason_code", "scenario_unresolved", "verdict", "")
	r.query("create table copied as select email from customers; select email from copied", "", "verdict", "fail")
	r.query("select table_name from information_schema.tables", "", "verdict", "pass")
	r.query("-- govlint: ignore mask-required -- trust me\nselect email from customers", "", "verdict", "fail")
	for _, sql := range []string{"selec 1", "-- nothing", "call run()", "select 1; select (", "select nope from orders; do $$ begin execute x; end $$", "select '\\u0000'\x00"} {
		r.call("validate_query_context", `{"sql":`+strings.ReplaceAll(fmt.Sprintf("%q", sql), `\x00`, `\u0000`)+`}`, "error.code", "query_parse_failed")
	}
	for _, sql := range []string{"select nope from orders", "select * from nothing", "insert into nothing select id from orders", "create view v as select * from nothing"} {
		r.query(sql, "", "error.code", "query_unresolved_identifier")
	}
}

func (r *tour) requesting() {
	ctx, desk := r.t.Context(), r.server.Store.Reviewer(store.DefaultWorkspace, "steward")
	r.request(r.authorize(orders, `,"purpose_key":"analytics.reporting"`), "state", "not_eligible", "reason_code", "use_not_blocked", "evaluated_decision", "allow")
	banned := r.request(r.authorize(orders, `,"purpose_key":"marketing.advertising"`), "eligibility", "not_waiverable", "purpose_category", "marketing", "note_recorded", "false")
	r.check(banned, "status", "open", "resolved_at", "null")
	must(desk.NeedPolicyChange(ctx, banned))
	r.check(banned, "status", "resolved", "resolution_kind", "policy_change_required", "exception", "null")
	unclear := r.request(r.call("authorize_use", `{"asset":`+orders+`,"use":"export it and train on it","purpose_key":"analytics.reporting"}`), "eligibility", "not_waiverable", "scenario_key", "null")
	must(desk.Withdraw(ctx, unclear))
	r.check(unclear, "status", "withdrawn")
	forgotten := r.request(r.authorize(table("tickets"), `,"scenario_key":"ai.training"`), "eligibility", "not_waiverable")

	for more, state := range map[string]string{`,"operation":"export","destination":{"system":"s3"},"consumer_jurisdiction":"EU","purpose_key":"care.delivery"`: "answered", `,"purpose_key":"fraud.detection"`: "review_required"} {
		id := r.request(r.authorize(orders, more), "eligibility", "exception_grantable", "resubmitted", "false", "asset", "shop.public.orders")
		r.request(r.authorize(orders, more), "request_id", id, "resubmitted", "true")
		must(desk.Grant(ctx, id, time.Time{}))
		exception := r.check(id, "resolution_kind", "exception_granted", "exception.state", "active").Get("exception.exception_id")
		r.authorize(orders, more+`,"satisfied_conditions":[{"kind":"approval","exception_id":"`+exception+`"}]`,
			"state", state, "can_proceed_now", "true", "conditions.0.satisfied_by_exception_id", exception, "satisfied_exceptions.0.exception_id", exception)
		must(desk.Revoke(ctx, exception))
		r.check(id, "exception.state", "revoked")
	}
	r.server.Wait(store.RequestLifetime)
	r.check(forgotten, "status", "expired")
	for i := range store.MaxOpenRequests {
		r.request(r.authorize(orders, fmt.Sprintf(`,"operation":"op%d"`, i)), "state", "submitted")
	}
	r.request(r.authorize(table("scratch"), ""), "reason_code", "open_request_limit", "evaluated_decision", "null")
}

func (r *tour) unpublished() {
	place := store.EnvironmentRef{Workspace: store.DefaultWorkspace, Environment: "empty"}
	mcptest.Check(r.t, r.server.Store.CreateEnvironment(r.t.Context(), place, "operator"))
	r.agent = r.server.Agent(store.Credential{EnvironmentRef: place})
	want := []string{"reason_code", "no_current_publication"}
	r.call("discover_context", `{}`, want...)
	r.call("get_decision_context", `{"asset":`+email+`}`, want...)
	r.call("inspect_governance_rules", `{"asset":`+email+`}`, want...)
	r.query("select email from customers", "", want...)
	r.request(r.authorize(email, `,"purpose_key":"care.delivery"`, want...), "eligibility", "not_waiverable")
}

func takeTour(t *testing.T, server *mcptest.Server) []exchange {
	r := &tour{t: t, server: server, agent: server.Agent(analyst)}
	r.reading()
	r.authorizing()
	r.validating()
	r.requesting()
	r.agent = server.Agent(store.Credential{Role: "HR"})
	r.authorize(table("payroll"), `,"scenario_key":"access.row_filter"`, "conditions.0.projection.rules.0.expression", "salary < 100000")
	r.unpublished()
	return r.seen
}

func advertised(server *mcptest.Server, side string) map[string]*jsonschema.Schema {
	schemas := map[string]*jsonschema.Schema{}
	for _, tool := range server.Agent(analyst).Post(listTools).Body.At("result.tools").List() {
		schemas[tool.Get("name")] = compile(tool.At(side + "Schema"))
	}
	return schemas
}

func TestEveryAnswerFitsItsSchemas(t *testing.T) {
	eachServer(t, func(t *testing.T, server *mcptest.Server) {
		seen, own := takeTour(t, server), advertised(server, "output")
		for _, e := range seen {
			if err := own[e.tool].Validate(parsed(e.answer)); err != nil {
				t.Errorf("%s %s: %v", e.tool, e.arguments, err)
			}
		}
		t.Run("contract", func(t *testing.T) {
			for _, tool := range nine {
				holdToContract(t, tool, seen)
			}
		})
	})
}

// holdToContract also requires that each of the contract's variants was seen.
func holdToContract(t *testing.T, tool string, seen []exchange) {
	schema := contract(t, tool, "output")
	unseen := slices.Clone(schema.OneOf)
	for _, e := range seen {
		if e.tool != tool || e.extended() {
			continue
		}
		if err := schema.Validate(parsed(e.answer)); err != nil {
			t.Errorf("%s %s: %v", tool, e.arguments, err)
		}
		unseen = slices.DeleteFunc(unseen, func(variant *jsonschema.Schema) bool { return variant.Validate(parsed(e.answer)) == nil })
	}
	for _, variant := range unseen {
		t.Errorf("%s never answered as %q", tool, variant.Title)
	}
}

func TestListedToolsArePortable(t *testing.T) {
	server := start(t)
	tools := server.Agent(analyst).Post(listTools).Body.At("result.tools").List()
	equal(t, "names", fmt.Sprint(names(tools)), fmt.Sprint(nine))
	for _, tool := range tools {
		tool.Want(t, "inputSchema.type", "object", "outputSchema.type", "object", "inputSchema.additionalProperties", "false")
		hints := `{"readOnlyHint":true}`
		if tool.Get("name") == "request_access" {
			hints = `{"readOnlyHint":false,"destructiveHint":false,"idempotentHint":true}`
		}
		tool.Want(t, "annotations", hints)
		for _, word := range []string{"$ref", "oneOf", "anyOf", "allOf"} {
			equal(t, tool.Get("name")+" has "+word, strings.Contains(tool.Get("inputSchema"), word), false)
		}
	}
	reader := server.Agent(store.Credential{Scopes: []string{"read"}}).Post(listTools).Body.At("result.tools").List()
	equal(t, "a reader sees request_access", slices.Contains(names(reader), "request_access"), false)
	agent := server.Agent(analyst)
	for _, name := range nine {
		agent.Call(strings.ReplaceAll(name, "_", "-"), `{"x":1}`).Want(t, "error.code", "invalid_parameters")
	}
	agent.Call("validate-query_context", maskedQuery).Want(t, "error.code", "-32602")
}

func TestAnswerThatBreaksItsSchemaIsWithheld(t *testing.T) {
	dir := estate(t)
	long := strings.Repeat("t", 300) // no answer can name this table
	mcptest.Check(t, os.WriteFile(filepath.Join(dir, "more.sql"), []byte("create table "+long+" (id int);"), 0o600))
	mcptest.Check(t, os.WriteFile(filepath.Join(dir, "govlint.yaml"), []byte("dialect: duckdb\ncatalog: [catalog.yaml, more.sql]\n"), 0o600))
	server := mcptest.Start(t, dir, mcptest.SQLite(t))
	server.Agent(analyst).Call("validate_query_context", `{"sql":"select id from %s"}`, long).Want(t, "error.code", "output_validation_failed")
	equal(t, "metered", metered(t, server), 1)
	equal(t, "recorded", len(must(server.Store.Records(t.Context(), ledger.Filter{Workspace: store.DefaultWorkspace, Kind: ledger.KindValidation}, 1))), 0)
}
