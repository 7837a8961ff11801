package evaluator_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

type ctx = evaluator.Context

var now = time.Date(2026, 7, 30, 0, 0, 0, 0, time.UTC)

func year(n int) time.Time { return time.Date(n, 1, 1, 0, 0, 0, 0, time.UTC) }

const catalog = `
database: db
schema: s
customTypes: [{id: custom.known}]
collections:
  - {id: crm, members: [people, s.leads]}
  - {id: stale, members: [people, gone]}
  - {id: empty}
tables:
  - name: people
    description: One row per person.
    columns:
      - {name: email, description: Where we write., classification: {dataTypeId: pii.contact.email}}
      - {name: ssn, tags: [secret]}
  - name: leads
    tags: [sales]
    columns: [{name: email, classification: {dataTypeId: pii.contact.email}}]
  - {name: events, partial: true, columns: [{name: id}]}
  - {name: people, schema: archive, columns: [{name: id}]}
`

const ddl = `
CREATE TABLE people (id int, email text, ssn text, city text, at timestamptz);
CREATE TABLE leads (id int, email text, note text);
CREATE TABLE people_2026 PARTITION OF people FOR VALUES FROM (1) TO (9);
CREATE VIEW directory AS SELECT id, city, email AS contact, md5(email) AS hashed FROM people;
`

// native and vendor write a policy from the inside of its spec. Keys beside the spec follow a "|".
func native(name, spec string) string { return policyText("govlint/v1", name, spec) }
func vendor(name, spec string) string { return policyText("metatate.io/v1", name, spec) }

func policyText(version, name, body string) string {
	spec, rest, _ := strings.Cut(body, "|")
	return fmt.Sprintf("apiVersion: %s\nkind: DataPolicy\nmetadata: {name: %s}\nspec: {%s}\n%s\n", version, name, spec, strings.TrimSpace(rest))
}

// Pieces of specs.
const (
	people    = "selector: {tables: [s.people]}, "
	email     = "selector: {columns: [db.s.people.email]}, "
	described = "classification: {sensitivity: internal, category: ops}"
	bannedKey = "usage_guidance:spec.usage.prohibitedUses:prohibited"
	expired   = ", validity: {effectiveUntil: 2025-01-01}"
)

// moved files the ban on uses under another scenario.
func moved(scenario string) string {
	return fmt.Sprintf("| extensions: {scenarioMap: {%q: {scenarioKey: %s}}}", bannedKey, scenario)
}

func tryLoad(policies ...string) (*project.Project, error) {
	files := fstest.MapFS{
		"govlint.yaml": {Data: []byte("catalog: [catalog.yaml, schema.sql]")},
		"catalog.yaml": {Data: []byte(catalog)},
		"schema.sql":   {Data: []byte(ddl)},
	}
	for i, text := range policies {
		files[fmt.Sprintf("policies/%02d.yaml", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	return project.Load(files, project.Options{})
}

func load(t *testing.T, policies ...string) *project.Project {
	t.Helper()
	p, err := tryLoad(policies...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func check(t fataler, p *project.Project, sql string, c ctx) *engine.Result {
	t.Helper()
	c.Now = now
	r, err := p.Engine().WithoutCrossCheck().Judge(sql, c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// summary is a verdict followed by each violation's rule and asset.
func summary(r *engine.Result) string {
	parts := []string{r.Verdict.String()}
	for _, v := range r.Violations() {
		parts = append(parts, strings.TrimSpace(string(v.Rule)+" "+resolver.Ref{Table: v.Ref.Table, Column: v.Ref.Column}.String()))
	}
	return strings.Join(parts, "; ")
}

// asset names a table or column of db.s.
func asset(name string) resolver.Ref {
	table, column, _ := strings.Cut(name, ".")
	return resolver.Ref{Database: "db", Schema: "s", Table: table, Column: column}
}

func authorize(t fataler, p *project.Project, name string, c ctx) *evaluator.Authorization {
	t.Helper()
	c.Now = now
	a, err := p.Publication.Authorize(asset(name), c)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
