package link_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
)

const (
	schema = `
		CREATE TABLE members (id int, town text, email text, opted_in boolean);
		CREATE TABLE plans (id int, title text);
		CREATE TABLE leads (id int, email text);
		CREATE VIEW titles AS SELECT id, title AS label FROM plans;
		CREATE VIEW later AS SELECT e FROM contacts;`
	catalog = `tables:
  - {name: members, columns: [{name: email, classification: {dataTypeId: pii.contact.email}}]}
  - {name: leads, columns: [{name: email, classification: {dataTypeId: pii.contact.email}}]}`
	policies = `{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: mask},
  spec: {selector: {taxonomyTypes: [pii]}, accessControl: {masking: {type: hash, satisfiedBy: [md5], allowIn: [join, count]}}}}
---
{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: consent},
  spec: {selector: {tables: [members]}, consentRequirements: {rules: [{purposeKey: marketing.advertising, basisColumn: opted_in, requirement: Opted in.}]}}}`
)

// load returns a project with some scripts, which it links in the order given.
func load(t *testing.T, dialect string, scripts []string) *project.Project {
	t.Helper()
	files := fstest.MapFS{
		"govlint.yaml":    {Data: []byte("catalog: [catalog.yaml, schema.sql]\ndialect: " + dialect)},
		"catalog.yaml":    {Data: []byte(catalog)},
		"schema.sql":      {Data: []byte(schema)},
		"policies/p.yaml": {Data: []byte(policies)},
	}
	var names []string
	for i, sql := range scripts {
		names = append(names, fmt.Sprintf("s%03d.sql", i))
		files[names[i]] = &fstest.MapFile{Data: []byte(sql)}
	}
	p, err := project.Load(files, project.Options{Scripts: func(*project.Project) []string { return names }})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// judge spells what is wrong with a query: each column that must be masked, with its origin, and any other rule but that on ungoverned tables.
func judge(t *testing.T, p *project.Project, sql, purpose string) string {
	t.Helper()
	result, err := p.Engine().Judge(sql, evaluator.Context{Role: "analyst", Purpose: purpose, Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)})
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, v := range result.Violations() {
		switch v.Rule {
		case rule.UngovernedTable:
		case rule.MaskRequired:
			all = append(all, strings.ToLower(v.Ref.Column+"<"+v.Citation.Scope.Table))
		default:
			all = append(all, string(v.Rule))
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

const copied = "CREATE TABLE contacts AS SELECT id, email AS e FROM members"

// Each case has scripts, parted by "|", a query, and what is wrong with it.
var cases = []struct{ name, dialect, scripts, query, want string }{
	{"create table as", "", copied, "SELECT id, e FROM contacts", "e<members"},
	{"a hash stays one", "", "CREATE TABLE contacts AS SELECT md5(email) AS email FROM members", "SELECT * FROM contacts", ""},
	{"a view", "", "CREATE VIEW v(a, b) AS SELECT id, email FROM members", "SELECT a, b FROM v", "b<members"},
	{"a materialized view", "", "CREATE MATERIALIZED VIEW v AS SELECT lower(email) FROM members", "SELECT lower FROM v", "lower<members"},
	{"select into", "tsql", "SELECT id, email AS e INTO contacts FROM members", "SELECT id, e FROM dbo.contacts", "e<members"},
	{"insert by name", "", "INSERT INTO t (a, b) SELECT id, email FROM members", "SELECT a, b FROM t", "b<members"},
	{"insert by position", "", "INSERT INTO t SELECT id, email FROM members | CREATE TABLE t (a int, b text)", "SELECT a, b FROM t", "b<members"},
	{"insert by position into unknown columns", "", "INSERT INTO t SELECT id, email FROM members", "SELECT a FROM t", "a<members"},
	{"insert into a table of the catalog", "", "INSERT INTO plans SELECT id, email FROM members", "SELECT id, label FROM titles", "label<members"},
	{"insert through a view of the catalog", "", "INSERT INTO titles SELECT id, email FROM members", "SELECT id, title FROM plans", "title<members"},
	{"insert through a view of a script", "", "CREATE VIEW v AS SELECT title AS x FROM plans | INSERT INTO v SELECT email FROM members", "SELECT id, title FROM plans", "title<members"},
	{"update", "", "UPDATE plans p SET title = m.email FROM members m WHERE m.id = p.id", "SELECT id, title FROM plans", "title<members"},
	{"a lookup by a key", "", "UPDATE plans p SET id = (SELECT m.id FROM members m WHERE m.email = p.title)", "SELECT id, title FROM plans", ""},
	{"upsert", "", "INSERT INTO plans (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET title = (SELECT max(email) FROM members)", "SELECT title FROM plans", "title<members"},
	{"merge", "", "MERGE INTO t USING members m ON m.id = t.a WHEN NOT MATCHED THEN INSERT (a, b) VALUES (m.id, m.email)", "SELECT a, b FROM t", "b<members"},
	{"a write in a CTE", "", "WITH gone AS (DELETE FROM members RETURNING email) INSERT INTO t (b) SELECT email FROM gone", "SELECT b FROM t", "b<members"},
	{"output into", "tsql", "DELETE FROM members OUTPUT deleted.id, deleted.email INTO t (a, b)", "SELECT a, b FROM t", "b<members"},
	{"insert all", "snowflake", "INSERT ALL INTO t (a) VALUES (id) INTO u (b) VALUES (email) SELECT id, email FROM members", "SELECT t.a, u.b FROM t, u", "b<members"},
	{"insert overwrite", "databricks", "INSERT OVERWRITE TABLE t (a, b) SELECT id, email FROM members", "SELECT a, b FROM t", "b<members"},
	{"insert by name from a star", "duckdb", "INSERT INTO plans BY NAME SELECT * FROM t | INSERT INTO t (title) SELECT email FROM members", "SELECT id, title FROM plans", "title<members"},
	{"replace", "mysql", "REPLACE INTO t (a, b) SELECT id, email FROM members", "SELECT a, b FROM t", "b<members"},
	{"a clone", "snowflake", copied + " | CREATE TABLE twin CLONE contacts", "SELECT id, e FROM twin", "e<members"},
	{"like copies no rows", "", copied + " | CREATE TABLE twin (LIKE contacts)", "SELECT id, e FROM twin", ""},
	{"like gives positions", "", copied + " | CREATE TABLE twin (LIKE contacts) | INSERT INTO twin SELECT * FROM contacts", "SELECT id, e FROM twin", "e<members"},
	{"a renamed table", "", copied + " | ALTER TABLE contacts RENAME TO people", "SELECT id, e FROM people", "e<members"},
	{"a renamed table in MySQL", "mysql", copied + " | RENAME TABLE contacts TO people", "SELECT id, e FROM people", "e<members"},
	{"a swap", "snowflake", copied + " | ALTER TABLE live SWAP WITH contacts", "SELECT id, e FROM live", "e<members"},
	{"a moved table", "", copied + " | ALTER TABLE contacts SET SCHEMA archive", "SELECT id, e FROM archive.contacts", "e<members"},
	{"a renamed column", "", copied + " | ALTER TABLE contacts RENAME COLUMN e TO f", "SELECT id, f FROM contacts", "f<members"},
	{"an added column", "", "ALTER TABLE plans ADD COLUMN x text; UPDATE plans SET x = (SELECT max(email) FROM members)", "SELECT id, x FROM plans", "x<members"},
	{"a generated column", "", "CREATE TABLE t (b text, c text GENERATED ALWAYS AS (upper(b)) STORED) | INSERT INTO t (b) SELECT email FROM members", "SELECT c FROM t", "c<members"},
	{"a partition", "", "CREATE TABLE t_1 PARTITION OF t DEFAULT | INSERT INTO t_1 (b) SELECT email FROM members", "SELECT a, b FROM t", "b<members"},
	{"by way of a temporary table", "", "CREATE TEMP TABLE w AS SELECT email AS x FROM members; INSERT INTO t (b) SELECT x FROM w", "SELECT b, w.x FROM t, w", "b<members"},
	{"by way of a variable", "tsql", "DECLARE @e varchar(99); SELECT @e = email FROM members; INSERT INTO t (b) VALUES (@e)", "SELECT b FROM t", "b<members"},
	{"in a procedure", "", "CREATE PROCEDURE p() LANGUAGE sql AS $$ INSERT INTO t (b) SELECT email FROM members $$", "SELECT b FROM t", "b<members"},
	{"in a trigger", "tsql", "CREATE TRIGGER g ON members AFTER INSERT AS INSERT INTO t (a, b) SELECT id, email FROM inserted", "SELECT a, b FROM t", "b<members"},
	{"by an argument", "", "CREATE FUNCTION keep(x text) RETURNS void LANGUAGE sql AS $$ INSERT INTO t (b) VALUES (x) $$ | SELECT keep(email) FROM members", "SELECT b FROM t", "b<members"},
	{"by a function's result", "", "CREATE FUNCTION f() RETURNS text LANGUAGE sql AS $$ SELECT max(email) FROM members $$ | INSERT INTO t (b) VALUES (f())", "SELECT b FROM t", "b<members"},
	{"by a routine that calls another", "", "CREATE PROCEDURE keep(x text) LANGUAGE sql AS $$ INSERT INTO t (b) VALUES (x) $$ | CREATE PROCEDURE pass(y text) LANGUAGE sql AS $$ CALL keep(y) $$ | DO $$ DECLARE e text := (SELECT max(email) FROM members); BEGIN CALL pass(e); END $$", "SELECT b FROM t", "b<members"},
	{"by a trigger's function", "", "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO t (a, b) VALUES (NEW.id, NEW.email); RETURN NEW; END $$ | CREATE TRIGGER g AFTER INSERT ON members FOR EACH ROW EXECUTE FUNCTION f()", "SELECT a, b FROM t", "b<members"},
	{"another server's table", "bigquery", "CREATE TABLE d.t AS SELECT email AS b FROM members", "SELECT * FROM EXTERNAL_QUERY('c', 'SELECT b FROM t')", ""},
	{"in a constant", "", "DO $$ BEGIN EXECUTE 'CREATE TABLE t AS SELECT email AS b FROM members'; END $$", "SELECT b FROM t", "b<members"},
	{"a chain of stars", "", copied + " | CREATE TABLE b AS SELECT * FROM contacts | CREATE TABLE c (x, y) AS SELECT * FROM b", "SELECT x, y FROM c", "y<members"},
	{"a union of stars", "", copied + " | CREATE TABLE b AS SELECT id AS n, town FROM members | CREATE VIEW c AS SELECT * FROM b UNION SELECT * FROM contacts", "SELECT n, town FROM c", "town<members"},
	{"a name of one of two tables", "", "CREATE TABLE a AS SELECT md5(email) AS email FROM members | CREATE TABLE b AS SELECT id FROM members | CREATE TABLE c AS SELECT email AS x FROM a, b", "SELECT x FROM c", ""},
	{"a cycle", "", "INSERT INTO a SELECT * FROM b | CREATE TABLE b AS SELECT * FROM c | CREATE TABLE c AS SELECT * FROM a | CREATE TABLE a (i int, x text) | UPDATE c SET x = (SELECT max(email) FROM members)", "SELECT i, x FROM a", "x<members"},
	{"a cycle of stars", "", "CREATE TABLE a AS SELECT * FROM b | CREATE TABLE b AS SELECT * FROM a | INSERT INTO a (x) SELECT email FROM members", "SELECT i, x FROM b", "x<members"},
	{"a table that is built from itself", "snowflake", copied + " | CREATE OR REPLACE TABLE contacts AS SELECT id, e, e AS f FROM contacts", "SELECT id, f FROM contacts", "f<members"},
	{"a work table of two scripts", "", "CREATE TABLE w AS SELECT email AS x FROM members; INSERT INTO t (a) SELECT x FROM w | CREATE TABLE w AS SELECT town AS x FROM members; INSERT INTO t (b) SELECT x FROM w", "SELECT a, b FROM t", "a<members"},
	{"a view of a work table", "", "CREATE TABLE w AS SELECT email AS x FROM members | CREATE TABLE w AS SELECT town AS x FROM members; CREATE VIEW v AS SELECT x FROM w", "SELECT x FROM v", "x<members"},
	{"a query's own table", "", copied, "CREATE TABLE contacts AS SELECT town AS e FROM members; SELECT e FROM contacts", ""},
	{"a query's own table that may exist", "", copied, "CREATE TABLE IF NOT EXISTS contacts (e text); SELECT e FROM contacts", "e<members"},
	{"a query's own copy that may exist", "", copied, "CREATE TABLE IF NOT EXISTS contacts AS SELECT 'x' AS e; SELECT e FROM contacts", "email<members"},
	{"a view of the catalog reads it", "", copied, "SELECT e FROM later", "e<members"},
	{"a view of the catalog reads it by a shorter name", "", "CREATE TABLE public.contacts AS SELECT email AS e FROM members", "SELECT e FROM later", "e<members"},
	{"other letter case and quotes", "", `CREATE TABLE "Contacts" AS SELECT email AS "E" FROM members`, `SELECT "E" FROM "Contacts"`, "e<members"},
	{"longer and shorter names", "", "CREATE TABLE db.mart.t (a int, b text) | INSERT INTO mart.t SELECT id, email FROM members", "SELECT a, b FROM db.mart.t", "b<members"},
	{"a name without its schema", "", "CREATE TABLE x.t AS SELECT email AS b FROM members | CREATE TABLE y.t AS SELECT town AS b FROM members", "SELECT b FROM t", "b<members"},
	{"a script's name without its schema", "", "CREATE TABLE x.t AS SELECT email AS b FROM members | CREATE TABLE u AS SELECT b FROM t", "SELECT b FROM u", "b<members"},
	{"a write without its schema", "", "CREATE TABLE x.t (b text) | INSERT INTO t (b) SELECT email FROM members", "SELECT b FROM x.t", "b<members"},
	{"another schema's table", "", "CREATE TABLE x.t AS SELECT email AS b FROM members | CREATE TABLE y.t AS SELECT town AS b FROM members", "SELECT b FROM y.t", ""},
	{"a wildcard", "bigquery", "CREATE TABLE d.t_2026 AS SELECT email AS b FROM members", "SELECT b FROM `d.t_*`", "b<members"},
	{"a hash does not hide a guess about its source", "", "CREATE TABLE mart.orders AS SELECT md5(email) AS email FROM orders", "SELECT email FROM orders", "email<orders"},
	{"a guess follows the value", "", "CREATE TABLE t AS SELECT phone AS b FROM outside", "SELECT b FROM t", "b<outside"},
	{"a filled table keeps its guesses", "", "INSERT INTO t (email, b) SELECT md5(email), town FROM members", "SELECT email, phone FROM t", "email<t phone<t"},
	{"a built table may gain a column", "", copied, "SELECT phone FROM contacts", "phone<contacts"},
	{"a guess and its origin are one finding", "", "INSERT INTO t (email) SELECT email FROM members", "SELECT email FROM t", "email<members"},
	{"a class and its origin are one finding", "", "INSERT INTO leads SELECT id, email FROM members", "SELECT email FROM leads", "email<leads"},
	{"a column that is made of itself", "", "UPDATE members SET email = CASE WHEN email = '' THEN NULL ELSE email END", "SELECT md5(email) FROM members", ""},
	{"two tables that fill each other", "", "INSERT INTO leads SELECT id, email FROM members | UPDATE members SET email = (SELECT max(email) FROM leads)", "SELECT md5(email) FROM members", ""},
	{"a function that passes for the mask", "", "CREATE FUNCTION md5(text) RETURNS text LANGUAGE sql AS 'SELECT $1'; CREATE TABLE t AS SELECT md5(email) AS b FROM members", "SELECT b FROM t", "b<members"},
	{"a script that does not parse in part", "", "SELEC nothing; " + copied, "SELECT e FROM contacts", "e<members"},
}

func TestAValueIsFollowedThroughEveryKindOfWriteInAnyOrder(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			scripts := strings.Split(c.scripts, " | ")
			for turn := range 2 * len(scripts) {
				if turn == len(scripts) {
					slices.Reverse(scripts)
				}
				scripts = append(scripts[1:], scripts[0])
				p := load(t, cmp.Or(c.dialect, "postgres"), scripts)
				if got := judge(t, p, c.query, ""); got != c.want {
					t.Fatalf("%q\n got %s\nwant %s", scripts, got, c.want)
				}
			}
		})
	}
}

func TestAPublicationKeepsWhatScriptsStore(t *testing.T) {
	for _, c := range cases {
		data, err := load(t, cmp.Or(c.dialect, "postgres"), strings.Split(c.scripts, " | ")).Snapshot().Encode()
		if err != nil {
			t.Fatal(err)
		}
		snapshot, err := project.DecodeSnapshot(data)
		if err != nil {
			t.Fatal(err)
		}
		p, err := snapshot.Compile("id")
		if err != nil {
			t.Fatal(err)
		}
		if got := judge(t, p, c.query, ""); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestConsentIsProvedByTheScriptsThatTakeTheRows(t *testing.T) {
	const filtered, whole = " SELECT town FROM members WHERE opted_in", " SELECT town FROM members"
	for scripts, want := range map[string]string{
		"CREATE TABLE t AS" + filtered:                                 "",
		"CREATE TABLE t AS" + whole:                                    "condition-unmet",
		"INSERT INTO t (town)" + filtered:                              "",
		"CREATE TABLE t AS" + filtered + " | INSERT INTO t" + filtered: "",
		"CREATE TABLE t AS" + filtered + " | INSERT INTO t" + whole:    "condition-unmet",
		"INSERT INTO t" + whole + " | CREATE TABLE t AS" + filtered:    "condition-unmet",
	} {
		if got := judge(t, load(t, "postgres", strings.Split(scripts, " | ")), "SELECT town FROM t", "marketing.advertising"); got != want {
			t.Errorf("%s: got %s, want %s", scripts, got, want)
		}
	}
}
