package query_test

import (
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

func TestRepairedSQLPasses(t *testing.T) {
	t.Parallel()
	agent := coach(mcptest.Start(t, gymProject(t, "postgres"), mcptest.SQLite(t)), "kim")
	const filter = "club_id IN (SELECT club_id FROM staff WHERE login = 'kim')"
	for sql, repaired := range map[string]string{
		"SELECT m.twon FROM members m":                    "SELECT m.town FROM members m",
		"SELECT member.town FROM members":                 "SELECT members.town FROM members",
		"SELECT titel FROM public.plan":                   "SELECT title FROM plans",
		"SELECT emial FROM members":                       "SELECT left(encode(sha256(convert_to(email, 'UTF8')), 'hex'), 6) AS email FROM members",
		"SELECT id, ssn FROM members":                     "SELECT id FROM members",
		"SELECT l.size FROM lockers l":                    "SELECT l.size FROM (SELECT * FROM lockers WHERE " + filter + ") l",
		"SELECT login FROM staff":                         "",
		"SELECT nothing_like_it FROM members":             "",
		"SELECT id FROM members WHERE ssn = 'x'":          "",
		"SELECT id FROM plans; DROP TABLE plans":          "",
		"SELECT id FROM members WHERE email LIKE '%.org'": "",
	} {
		ask(agent, "check_query", arguments{SQL: sql}).Want(t, "verdict", "fail", "repaired_sql", repaired, "next", "")
		if repaired != "" {
			ask(agent, "check_query", arguments{SQL: repaired}).Want(t, "verdict", "pass", "findings", "[]")
		}
	}
}

func TestAFindingHasItsPlace(t *testing.T) {
	t.Parallel()
	agent := coach(mcptest.Start(t, gymProject(t, "postgres"), mcptest.SQLite(t)), "kim")
	ask(agent, "check_query", arguments{SQL: "SELECT id,\r\n  'é', towm\nFROM members"}).
		Want(t, "findings.0.rule", "unresolved-name", "findings.0.line", "2", "findings.0.column", "8", "findings.0.nearest", "town")
	wantText(t, ask(agent, "check_query", arguments{SQL: "SELECT 1", Purpose: "reporting"}).Want(t, "error.code", "invalid_parameters"), "analytics.reporting")
}

func TestValidateQueryContextBindsAttributesToo(t *testing.T) {
	t.Parallel()
	server := mcptest.Start(t, gymProject(t, "postgres"), mcptest.SQLite(t))
	question := arguments{SQL: "SELECT id FROM lockers WHERE club_id IN (SELECT club_id FROM staff WHERE login = 'kim')"}
	for login, verdict := range map[string]string{"kim": "pass", "lee": "fail"} {
		ask(server.Agent(store.Credential{Role: "coach", Attributes: store.Attributes{"login": login}}), "validate_query_context", question).Want(t, "verdict", verdict)
	}
}

func TestWithoutPoliciesNothingPasses(t *testing.T) {
	t.Parallel()
	dir := configure(t, t.TempDir(), "postgres")
	write(t, dir, "schema.sql", "CREATE TABLE plans (id int);")
	agent := coach(mcptest.Start(t, dir, mcptest.SQLite(t)), "")
	ask(agent, "check_query", arguments{SQL: "SELECT id FROM plans"}).Want(t, "verdict", "fail", "findings.0.reason", "no policies are published")
	agent.Call("describe_tables", "{}").Want(t, "tables", "[]")
}
