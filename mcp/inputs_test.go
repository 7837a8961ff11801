package mcp_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
)

// variations returns what comes of making one change to a value, at any depth.
func variations(value mcptest.JSON) (all []mcptest.JSON) {
	all = []mcptest.JSON{"null", "true", "0", "201", "1.5", `""`, `"x"`, `"!"`, "[]", "{}"}
	if value[0] == '"' {
		for _, length := range []int{64, 65, 255, 256, 2000, 2001} {
			all = append(all, mcptest.JSON(`"a`+strings.Repeat("é", length-1)+`"`), mcptest.JSON(`"`+strings.Repeat("a", length)+`"`))
		}
	}
	for _, item := range value.List() {
		all = append(all, "["+item+","+item+"]")
		for _, changed := range variations(item) {
			all = append(all, "["+changed+"]")
		}
	}
	members, _ := parsed(value).(map[string]any)
	keys := slices.Sorted(maps.Keys(members))
	for _, key := range keys {
		var rest mcptest.JSON
		for _, other := range keys {
			if other != key {
				rest += mcptest.JSON(`,"`+other+`":`) + value.At(other)
			}
		}
		all = append(all, "{"+mcptest.JSON(strings.TrimPrefix(string(rest), ","))+"}", mcptest.JSON(`{"`+strings.ToUpper(key)+`":`)+value.At(key)+rest+"}")
		for _, changed := range variations(value.At(key)) {
			all = append(all, mcptest.JSON(`{"`+key+`":`)+changed+rest+"}")
		}
	}
	return all
}

// The contract leaves these rules to its descriptions, so its schemas accept what the server must refuse.
func inProseOnly(arguments, original mcptest.JSON) bool {
	return len(arguments.At("satisfied_conditions").List()) > 1 || slices.ContainsFunc([]string{"scenario_key", "purpose_key", "on_behalf_of"},
		func(key string) bool { return arguments.At(key) != original.At(key) })
}

func TestInputsAgreeWithTheContract(t *testing.T) {
	testenv.Shared(t, "contract")
	server := start(t)
	agent, own := server.Agent(analyst), advertised(server, "input")
	// Each call that brings a key not seen before is varied.
	covered, tried := map[string]bool{}, 0
	for _, e := range takeTour(t, server) {
		before := len(covered)
		for key := range parsed(e.arguments).(map[string]any) {
			covered[e.tool+key] = true
		}
		if len(covered) == before {
			continue
		}
		schema := contract(t, e.tool, "input")
		for _, arguments := range variations(e.arguments)[1:] { // null as a whole is no arguments, as tested below
			tried++
			valid := schema.Validate(parsed(arguments)) == nil
			if valid && inProseOnly(arguments, e.arguments) {
				continue
			}
			refused := agent.Call(e.tool, string(arguments)).Get("error.code") == "invalid_parameters"
			if valid == refused || valid && own[e.tool].Validate(parsed(arguments)) != nil {
				t.Errorf("%s %.300s: valid by the contract %t, refused %t", e.tool, arguments, valid, refused)
			}
		}
	}
	for _, tool := range nine {
		for key := range own[tool].Properties {
			equal(t, "varied "+tool+" "+key, covered[tool+key], true)
		}
	}
	t.Log(tried, "inputs")
}

func TestInvalidInputIsNotMetered(t *testing.T) {
	server := start(t)
	agent := server.Agent(analyst)
	claim := `{"kind":"approval","exception_id":"abcdef11-2222-4333-8444-555555555555"}`
	for _, c := range [][2]string{
		{"validate_query_context", `{"sql":"select 1","sql":"select email from customers"}`},
		{"validate_query_context", `{"sql":"select 1","\u0073ql":"select 2"}`},
		{"validate_query_context", `{"sql":"select 1","role":"admin"}`},
		{"validate_query_context", "{\"sql\":\"select '\xff'\"}"},
		{"validate_query_context", `{"sql":"select '\ud800'"}`},
		{"validate_query_context", `{"sql":"` + strings.Repeat("x", 100_001) + `"}`},
		{"validate_query_context", `{"sql":"select 1","purpose_key":"Analytics.Reporting"}`},
		{"validate_query_context", `{"sql":"select 1","purpose_key":"analytics.unknown"}`},
		{"validate_query_context", `{"sql":"select 1","scenario_key":"read"}`},
		{"validate_query_context", `{"sql":"select 1","on_behalf_of":"a\u2028b"}`},
		{"validate_query_context", `{"sql":"select 1","on_behalf_of":"  "}`},
		{"validate_query_context", `{"sql":"select 1","on_behalf_of":"` + strings.Repeat("é", 321) + `"}`},
		{"validate_query_context", `{"sql":"select 1","data_access_context":{"as_of":"2026-01-01"}}`},
		{"authorize_use", `{` + exportOrders + `,"satisfied_conditions":[` + claim + `,` + strings.Replace(claim, "abcdef", "ABCDEF", 1) + `]}`},
		{"explain_why", `{"kind":"decision","decision_id":"` + unknownID + `","validation_id":"` + unknownID + `"}`},
		{"request_access", `{"source":{"kind":"authorization","id":"` + unknownID + `"},"note":" "}`},
		{"discover_context", `{"cursor":"abc"}`},
	} {
		agent.Call(c[0], c[1]).Want(t, "error.code", "invalid_parameters")
	}
	equal(t, "metered", metered(t, server), 0)
	longest := "select 1 -- " + strings.Repeat("é", 100_000-12)
	agent.Call("validate_query_context", `{"sql":%q,"on_behalf_of":" %s "}`, longest, strings.Repeat("é", 320)).Want(t, "verdict", "pass")
}

func TestNullArgumentsAreNone(t *testing.T) {
	agent := mcptest.Start(t, estate(t), mcptest.SQLite(t)).Agent(analyst)
	agent.Call("discover_context", "null").Want(t, "state", "answered")
	agent.Call("discover_context", `{"limit":1,"limit":2}`).Want(t, "error.code", "invalid_parameters")
	agent.Call("check_request", "null").Want(t, "error.code", "invalid_parameters")
}
