package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/parser"
)

// files makes a project of paths and texts in turn.
func files(pairs ...string) fstest.MapFS {
	all := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return all
}

const (
	smallCatalog = "connector: {kind: snowflake}\ndatabase: db\nschema: s\ntables:\n  - name: people\n    columns:\n      - {name: email, classification: {dataTypeId: pii.contact.email}}\n"
	maskPolicy   = "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: mask}\nspec:\n  selector: {taxonomyTypes: [pii]}\n  accessControl: {masking: {type: hash}}\n"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// judge returns a query's verdict and what its violations say.
func judge(t testing.TB, p *Project, sql string) string {
	t.Helper()
	r := must(p.Engine().WithoutCrossCheck().Judge(sql, evaluator.Context{Now: time.Now()}))(t)
	text := r.Verdict.String()
	for _, v := range r.Violations() {
		text += "; " + string(v.Rule) + " " + v.Ref.Column
	}
	return strings.TrimSpace(text)
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct {
		files fstest.MapFS
		want  string
	}{
		{files("govlint.yaml", "dialekt: mysql"), `govlint.yaml:1:1: unknown key "dialekt" in the file; did you mean "dialect"?`},
		{files("govlint.yaml", "dialect: oracle"), `govlint.yaml:1:10: unknown dialect "oracle"`},
		{files("govlint.yaml", "rules: {mask-requird: fail}"), `did you mean "mask-required"?`},
		{files("govlint.yaml", "rules: {mask-required: error}"), "use one of fail, warn, note, off"},
		{files("govlint.yaml", "suppressible: [opaque]"), `unknown rule "opaque"`},
		{files("govlint.yaml", "exclude: ['a[']"), "not a valid glob"},
		{files("govlint.yaml", "contexts:\n  - purpose: analytics.reportng"), `govlint.yaml:2:14: unknown purpose "analytics.reportng"; did you mean "analytics.reporting"?`},
		{files("govlint.yaml", "policies: [polices]", "policies/a.yaml", maskPolicy), `govlint.yaml:1:12: policies: no file or folder matches "polices"`},
		{files("govlint.yaml", "catalog: [schema/*.sql]", "schema/a.txt", ""), `no file or folder matches "schema/*.sql"`},
		{files("govlint.yaml", "fail_on: warn\n---\nfail_on: fail"), "one YAML document"},
		{files("govlint.yaml", "", "govlint.yml", ""), "keep one"},
		{files("catalog.yaml", smallCatalog+"  - name: PEOPLE\n"), `catalog.yaml:8:5: "db.s.PEOPLE" is already among the tables, at catalog.yaml:5:5`},
		{files("catalog.yaml", smallCatalog+"      - name: Email\n"), `catalog.yaml:8:9: table people lists column "Email" twice`},
		{files("catalog.yaml", "customTypes: [{id: score}]"), `as in "custom.score"`},
		{files("govlint.yaml", "catalog: a.sql", "a.sql", "CREATE TABLE t (id int);\nCREATE TABEL u (id int);"), "a.sql:2:"},
		{files("govlint.yaml", "catalog: [catalog.yaml, a.sql]", "catalog.yaml", smallCatalog, "a.sql", "CREATE TABLE people (e_mail text)"), "email"},
	} {
		if _, err := Load(c.files, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

func TestFilesAreFound(t *testing.T) {
	p := must(Load(files(
		"govlint.yaml", "\xef\xbb\xbfcatalog: [catalog.yml, '.\\ddl\\*.sql']\r\n",
		"catalog.yml", smallCatalog,
		"ddl/a.sql", "CREATE VIEW v AS SELECT email AS e FROM people;", "ddl/b.sql", "CREATE TABLE people (id int, email text);",
		"policies/deep/MASK.YML", maskPolicy, "policies/.#draft.yaml", "{", "policies/README.md", "{",
	), Options{Schema: "elsewhere"}))(t)
	if p.Dialect != parser.Snowflake || p.DialectAssumed || p.Schema != "elsewhere" {
		t.Errorf("dialect %v, assumed %t, schema %s", p.Dialect, p.DialectAssumed, p.Schema)
	}
	if got := judge(t, p, "SELECT e FROM s.v"); !strings.Contains(got, "mask-required e") {
		t.Errorf("got %s", got)
	}
}

func TestLinkedFoldersAndPathsAbove(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, files("shared/a.yaml", maskPolicy, "catalog.yaml", smallCatalog, "app/govlint.yaml", "catalog: ../catalog.yaml", "app/policies/.keep", ""))
	if err = errors.Join(err, os.Symlink(filepath.Join(root, "shared"), filepath.Join(root, "app", "policies", "shared"))); err != nil {
		t.Fatal(err)
	}
	dir, _ := Find(filepath.Join(root, "app", "policies"))
	if got := judge(t, must(Load(Dir(dir), Options{}))(t), "SELECT email FROM people"); got != "fail; mask-required email" {
		t.Errorf("got %s", got)
	}
}

func TestContexts(t *testing.T) {
	c := must(Load(files("govlint.yaml", `
exclude: [./legacy/]
contexts:
  - {role: anyone, purpose: fraud.detection}
  - {paths: [reports], role: analyst}
  - {paths: ["reports/**"], tags: [public], audience: {role: guest}}
`), Options{}))(t).Config
	report := Place{Path: "reports/q/a.sql"}
	for _, pair := range [][2]evaluator.Context{
		{c.Context(Place{Path: "a.sql"}, evaluator.Context{}), {Role: "anyone", Purpose: "fraud.detection"}},
		{c.Context(report, evaluator.Context{}), {Role: "analyst", Purpose: "fraud.detection"}},
		{c.Context(report, evaluator.Context{Role: "flag"}), {Role: "flag", Purpose: "fraud.detection"}},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %+v, want %+v", pair[0], pair[1])
		}
	}
	if _, found := c.Audience(report, evaluator.Context{}); found {
		t.Error("a model without the tag has an audience")
	}
	if report.Tags = []string{"public"}; !c.Excluded("legacy/a.sql") || c.Excluded("legacy.sql") {
		t.Error("exclude does not name just the folder")
	}
	if audience, _ := c.Audience(report, evaluator.Context{}); audience.Role != "guest" {
		t.Errorf("audience %+v", audience)
	}
}

func TestDefaultPolicy(t *testing.T) {
	bare := must(Load(nil, Options{DefaultPolicy: true}))(t)
	listed := must(Load(files("govlint.yaml", "catalog: [catalog.yaml, a.sql]",
		"a.sql", "CREATE TABLE users (id int, phone text); CREATE VIEW v AS SELECT md5(phone) AS phone, phone AS p FROM users",
		"catalog.yaml", `
customTypes: [{id: custom.note, isPii: true}]
tables: [{name: t, columns: [{name: a, tags: [PII]}, {name: b, classification: {dataTypeId: custom.note}}, {name: email, classification: {dataTypeId: none}}]}]
`), Options{DefaultPolicy: true}))(t)
	for _, c := range []struct {
		p         *Project
		sql, want string
	}{
		{bare, "SELECT name, email_opt_in, ssn FROM customers", "warn; mask-required name; mask-required ssn"},
		{bare, "SELECT name FROM products", "pass"},
		{bare, "SELECT md5(a.email), count(b.phone) FROM a JOIN b ON a.email = b.email", "pass"},
		{bare, "CALL refresh()", "warn; opaque-sql"},
		{listed, "SELECT * FROM t", "warn; mask-required a; mask-required b"},
		{listed, "SELECT * FROM v", "warn; mask-required p"},
	} {
		if got := judge(t, c.p, c.sql); got != c.want {
			t.Errorf("%s: got %s, want %s", c.sql, got, c.want)
		}
	}
	if !bare.DefaultPolicy || len(bare.Snapshot().Policies) > 0 {
		t.Error("the default policy is not marked, or is in the snapshot")
	}
}

// storedSnapshot is in format 1. Every later release must read it.
const storedSnapshot = `{"version":1,"dialect":"snowflake","database":"db","schema":"s",` +
	`"policies":[{"path":"policies/a.yaml","text":"apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: mask}\nspec:\n  selector: {taxonomyTypes: [pii]}\n  accessControl: {masking: {type: hash}}\n"}],` +
	`"tables":[{"database":"db","schema":"s","name":"people","columns":[{"name":"email","class":"pii.contact.email"}]},` +
	`{"database":"db","schema":"s","name":"v","columns":[{"name":"e","origins":[{"database":"db","schema":"s","table":"people","column":"email"}]}],"derived":true}]}`

func TestSnapshot(t *testing.T) {
	loaded := must(Load(files("govlint.yaml", "catalog: [catalog.yaml, v.sql]", "catalog.yaml", smallCatalog,
		"v.sql", "CREATE VIEW v AS SELECT email AS e FROM people", "policies/a.yaml", maskPolicy), Options{}))(t)
	// The format gains only optional keys.
	const scans = `,"scans":[{"table":{"database":"db","schema":"s","table":"people"},"row_wise":true}],"view":true}]}`
	if data := must(loaded.Snapshot().Encode())(t); string(data) != strings.TrimSuffix(storedSnapshot, "}]}")+scans {
		t.Errorf("the same files now give another publication:\n%s", data)
	}
	s := must(DecodeSnapshot([]byte(storedSnapshot)))(t)
	draft := s.WithPolicy("policies/a.yaml", strings.Replace(maskPolicy, "{masking: {type: hash}}", "{deniedRoles: [PUBLIC]}", 1))
	for snapshot, want := range map[*Snapshot]string{s: "mask-required e", draft: "access-denied e", s.WithPolicy("policies/a.yaml", ""): "ungoverned-table"} {
		if got := judge(t, must(snapshot.Compile("id"))(t), "SELECT e FROM v"); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for data, want := range map[string]string{`{"version":3,"tables":7}`: "upgrade govlint", `{}`: "damaged", storedSnapshot[:40]: "damaged"} {
		if _, err := DecodeSnapshot([]byte(data)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", data, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("catalog: [catalog.yaml]\nrules: {opaque-sql: off}\ncontexts: [{paths: [a/**], audience: {role: a}}]", smallCatalog+"collections: [{id: c, members: [people]}]", maskPolicy)
	f.Add("", smallCatalog, maskPolicy+"  rowFilter: &r {rules: [{roles: [a], expression: x}]}\n  usage: {prohibitedUses: [ai]}\n  validity: {effectiveFrom: 2020-01-01}\n"+
		"  accessWindows: {timeColumn: t, rules: [{purposeKey: a.b, type: rolling, lookbackDays: 1}]}\n  transferGovernance: {rules: [{effect: deny}]}\nextensions: {x: {<<: *r}}\n")
	f.Fuzz(func(t *testing.T, config, catalog, policy string) {
		p, err := Load(files("govlint.yaml", config, "catalog.yaml", catalog, "policies/a.yaml", policy), Options{})
		if err != nil {
			return
		}
		// What loads must publish, and mean the same there.
		data := must(p.Snapshot().Encode())(t)
		published := must(must(DecodeSnapshot(data))(t).Compile(SnapshotID(data)))(t)
		if got, want := judge(t, published, "SELECT * FROM people"), judge(t, p, "SELECT * FROM people"); got != want {
			t.Errorf("published: %s, loaded: %s", got, want)
		}
		for row := range published.Publication.Rows() {
			if cited, _ := published.Publication.Explain(published.Publication.RowID(row)); cited.Reason() == "" || len(row.Parameters()) == 0 {
				t.Errorf("row %s is not explained", row.Key)
			}
		}
	})
}
