package enforce_test

import (
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// These tests are about the SQL that is written. Package query's run it on the real engines.

const policies = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: own-team}
spec:
  selector: {tables: [tickets, replies]}
  rowFilter: {rules: [{roles: [support], expression: "team = {caller.team}"}]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: contact}
spec:
  selector: {columns: [tickets.email]}
  accessControl: {masking: {type: hash, satisfiedBy: [md5], rewrite: "md5({})"}}
`

func rewrite(t *testing.T, sql string) *enforce.Plan {
	t.Helper()
	loaded, err := project.Load(fstest.MapFS{
		"govlint.yaml": {Data: []byte("dialect: postgres\ncatalog: [schema.sql]\ndefault_schema: public\n")},
		"schema.sql": {Data: []byte("CREATE TABLE tickets (id integer, team text, email text, opened date, tags text[]);" +
			"CREATE TABLE replies (id integer, ticket_id integer, team text);")},
		"policies/all.yaml": {Data: []byte(policies)},
	}, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	query, err := enforce.Read(loaded.Engine().ForCaller(map[string]string{"team": "red"}), sql, evaluator.Context{Role: "support", Now: time.Now()})
	if err != nil || len(query.Obstacles()) > 0 {
		t.Fatalf("%s: %v %+v", sql, err, query.Obstacles())
	}
	return query.Rewrite(func(table *resolver.Table) *enforce.Relation {
		relation := &enforce.Relation{Schema: "live", Name: table.Name}
		for _, column := range table.Columns {
			relation.Columns = append(relation.Columns, enforce.Column{Name: column.Name, Type: column.Type})
		}
		return relation
	})
}

func TestATableBecomesAFencedSubquery(t *testing.T) {
	plan := rewrite(t, "SELECT email, -id FROM tickets WHERE id = 7;")
	const want = `SELECT email, -id FROM (SELECT "tickets"."id", md5("tickets"."email") AS "email" FROM "live"."tickets" ` +
		`WHERE ("tickets".team = 'red') AND "tickets"."id" = 7 OFFSET 0) AS tickets WHERE id = 7`
	if plan.SQL != want || len(plan.Violations) > 0 {
		t.Errorf("got %s, %+v", plan.SQL, plan.Violations)
	}
}

func TestOnlyAQueryThatCannotFailGoesWithoutAFence(t *testing.T) {
	for sql, fenced := range map[string]bool{
		"SELECT * FROM tickets WHERE id = 7": false,
		"SELECT t.team, count(*) FROM tickets t JOIN replies r ON r.ticket_id = t.id WHERE opened > '2026-01-01' GROUP BY 1 ORDER BY 2 LIMIT 5": false,

		"SELECT id FROM tickets WHERE id = 7 AND team::int = 1":            true,
		"SELECT team FROM tickets GROUP BY team HAVING team::int = 1":      true,
		"SELECT min(team::int) FROM tickets":                               true,
		"SELECT id FROM tickets ORDER BY 1 / id":                           true,
		"SELECT t.id FROM tickets t JOIN replies r ON r.id = t.team::int":  true,
		"SELECT n FROM (SELECT team::int AS n FROM tickets) x WHERE n = 1": true,
		"SELECT id FROM tickets, generate_series(1, 1 / id)":               true,
	} {
		if plan := rewrite(t, sql); strings.Contains(plan.SQL, "OFFSET 0") != fenced || len(plan.Violations) > 0 {
			t.Errorf("got %s, %+v", plan.SQL, plan.Violations)
		}
	}
}

func TestOnlyComparisonsThatCannotFailGoInsideTheFence(t *testing.T) {
	inside := regexp.MustCompile(`'red'\) AND (.*?) OFFSET 0`)
	for from, want := range map[string]string{
		"tickets WHERE 7 = id AND id IN (1, -2) AND team < 'x'":                     "7 = tickets.id AND tickets.id IN (1, -2) AND tickets.team < 'x'",
		"tickets WHERE opened BETWEEN DATE '2026-01-01' AND current_date":           "tickets.opened BETWEEN DATE '2026-01-01' AND current_date",
		"tickets WHERE opened > now() - INTERVAL '7 days'":                          "tickets.opened > now() - INTERVAL '7 days'",
		"tickets t LEFT JOIN replies r ON r.ticket_id = t.id WHERE t.id = 7":        "tickets.id = 7; replies.ticket_id = 7",
		"tickets JOIN replies USING (id) WHERE id = 7":                              "tickets.id = 7; replies.id = 7",
		"tickets t LEFT JOIN replies r ON r.id = 7 AND t.id = 8":                    "replies.id = 7",
		"tickets t WHERE 1 < (SELECT count(*) FROM replies WHERE ticket_id = t.id)": "replies.ticket_id = t.id",

		"tickets WHERE team::int = 7 AND 1 / id = 1 AND id + 1 = 2 AND team LIKE 'a%'": "",
		"tickets WHERE id = 7 OR id = 8":                                               "",
		"tickets WHERE id IS NOT DISTINCT FROM 7 AND id = ANY ('{7}')":                 "",
		"tickets WHERE tags = '{a}' AND id = 7::float8 AND id = length(team)":          "",
		"tickets FULL JOIN replies USING (id) WHERE id = 7":                            "",
		"tickets AS t (team, id) WHERE id = 'x'":                                       "",
	} {
		plan := rewrite(t, "SELECT random() FROM "+from)
		var copies []string
		for _, match := range inside.FindAllStringSubmatch(plan.SQL, -1) {
			copies = append(copies, strings.ReplaceAll(match[1], `"`, ""))
		}
		if got := strings.Join(copies, "; "); got != want || len(plan.Violations) > 0 {
			t.Errorf("%s\n got %s %+v\nwant %s", from, got, plan.Violations, want)
		}
	}
}
