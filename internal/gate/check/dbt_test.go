package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/govlint/govlint/internal/dev/dbtgen"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
)

func readDBTArchive(t *testing.T, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "dbt", name))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// writeDBT writes the base project with files added to it.
func writeDBT(t *testing.T, files []txtar.File) string {
	t.Helper()
	dir := t.TempDir()
	for _, f := range slices.Concat(readDBTArchive(t, "base.txtar"), files) {
		path := filepath.Join(dir, filepath.FromSlash(f.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func checkDBT(t *testing.T, files []txtar.File) *report.Report {
	t.Helper()
	r, err := check.Check(t.Context(), check.Options{Project: writeDBT(t, files)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func eachDBTCase(t *testing.T, archive string, test func(t *testing.T, name string, r *report.Report)) {
	for files := readDBTArchive(t, archive); len(files) > 0; {
		name, own := files[0].Name, []txtar.File{{Name: "models/marts/m.sql", Data: files[0].Data}}
		for files = files[1:]; len(files) > 0 && strings.HasPrefix(files[0].Name, "+ "); files = files[1:] {
			own = append(own, txtar.File{Name: files[0].Name[2:], Data: files[0].Data})
		}
		t.Run(name, func(t *testing.T) { test(t, name, checkDBT(t, own)) })
	}
}

// dbtFindings lists all but the notes on ungoverned tables.
func dbtFindings(r *report.Report) (lines []string) {
	for _, file := range r.Files {
		for _, f := range file.Findings {
			if f.Rule != "ungoverned-table" {
				lines = append(lines, fmt.Sprintf("%s %s %s:%d %s", f.Severity, f.Rule, filepath.Base(f.Path), f.Line, f.Message))
			}
		}
	}
	return lines
}

func TestDBTLeaksFail(t *testing.T) {
	eachDBTCase(t, "leaks.txtar", func(t *testing.T, name string, r *report.Report) {
		rule, _, _ := strings.Cut(name, ":")
		found := dbtFindings(r)
		if !r.Failed || !slices.ContainsFunc(found, func(line string) bool { return strings.HasPrefix(line, "fail "+rule) }) {
			t.Errorf("got %q", found)
		}
	})
}

func TestDBTOrdinaryModelsPass(t *testing.T) {
	eachDBTCase(t, "clean.txtar", func(t *testing.T, _ string, r *report.Report) {
		if found := dbtFindings(r); len(found) > 0 || r.Coverage.Analysed != r.Coverage.Total {
			t.Errorf("got %q, %+v", found, r.Coverage)
		}
	})
}

func TestDBTLeaksOfOtherRunsWarn(t *testing.T) {
	eachDBTCase(t, "warnings.txtar", func(t *testing.T, name string, r *report.Report) {
		condition, _, _ := strings.Cut(name, ":")
		found := dbtFindings(r)
		warns := func(line string) bool {
			return strings.HasPrefix(line, "warn ") && strings.Contains(line, "when "+condition)
		}
		if r.Failed || !slices.ContainsFunc(found, warns) || r.Coverage.Analysed != r.Coverage.Total {
			t.Errorf("got %q, %+v", found, r.Coverage)
		}
		for f := range r.Findings() {
			if f.Fix != nil {
				t.Errorf("%s has a fix, which would change what every run builds", f.Message)
			}
		}
	})
}

func TestASupposedLeakHasAKeyOfItsOwn(t *testing.T) {
	keys := map[string]bool{}
	for _, hidden := range []string{"true", "false"} {
		model := "select {{ 'id' if var('hide', " + hidden + ") else 'contact' }} as c from {{ ref('stg') }}"
		for _, file := range checkDBT(t, []txtar.File{{Name: "models/marts/m.sql", Data: []byte(model)}}).Files {
			for _, f := range file.Findings {
				keys[fmt.Sprint(f.Key)] = true
			}
		}
	}
	if len(keys) != 2 {
		t.Errorf("got the keys %v", keys)
	}
}

func TestAnAudienceThatSelectsNoModelStopsTheRun(t *testing.T) {
	for selector, want := range map[string]string{
		"paths: [models/mart]":                        `did you mean "models/marts"`,
		"paths: [macros]":                             "this audience selects no dbt model",
		"tags: [restrcted]":                           `did you mean "restricted"`,
		"exposures: [bord]":                           `did you mean "board"`,
		"paths: [models/stg.sql], tags: [restricted]": "none matches all",
	} {
		dir := writeDBT(t, txtar.Parse([]byte(`-- govlint.yaml --
contexts: [{`+selector+`, audience: {role: a}}]
-- models/marts/m.sql --
{{ config(tags='restricted') }} select 1 as one
-- models/e.yml --
exposures: [{name: board, depends_on: ["ref('m')"]}]
`)).Files)
		if _, err := check.Check(t.Context(), check.Options{Project: dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", selector, err, want)
		}
	}
}

func TestModelsWithGovernedDataAndNoAudienceAreCounted(t *testing.T) {
	r := checkDBT(t, txtar.Parse([]byte(`-- models/staging/ids.sql --
select id from {{ ref('stg') }}
-- models/marts/m.sql --
select * from {{ ref('ids') }}
`)).Files)
	if !slices.ContainsFunc(r.Notes, func(note string) bool {
		return strings.Contains(note, "no audience was judged for 1 model with governed data")
	}) {
		t.Errorf("got %q", r.Notes)
	}
}

func TestAMartIsNotFoldedIntoStoredTests(t *testing.T) {
	r := checkDBT(t, txtar.Parse([]byte(`-- govlint.yaml --
dialect: snowflake
-- models/a.yml --
models:
  - name: stg
    data_tests:
`+strings.Repeat("      - not_null: {column_name: id, store_failures: true}\n", 8)+`-- models/z.sql --
select contact from {{ ref('stg') }}
`)).Files)
	if found := dbtFindings(r); !slices.ContainsFunc(found, func(line string) bool { return strings.Contains(line, "z.sql") }) {
		t.Errorf("got %q", found)
	}
}

func TestClassesHoldUnderOtherVariables(t *testing.T) {
	for name, source := range map[string]string{
		"a part of the schema": `schema: "landing_{{ var('stage') }}", tables: [{name: pets}]`,
		"a branch":             `schema: "{{ 'landing_dev' if var('stage') == 'dev' else 'live' }}", tables: [{name: pets}]`,
		"the database":         `database: "{{ var('stage') }}", schema: landing_dev, tables: [{name: pets}]`,
		"the identifier":       `schema: landing_dev, tables: [{name: pets, identifier: "pets{{ '' if var('stage') == 'dev' else '_all' }}"}]`,
	} {
		for _, stages := range [][2]string{{"dev", "prod"}, {"prod", "qa"}, {"prod", "dev"}} {
			dir := writeDBT(t, txtar.Parse([]byte(`-- dbt_project.yml --
{name: p, vars: {stage: `+stages[0]+`}}
-- govlint.yaml --
{dialect: snowflake, catalog: [catalog.yaml], dbt: {vars: {stage: `+stages[1]+`}}}
-- catalog.yaml --
tables: [{database: dev, schema: landing_dev, name: pets, columns: [{name: id}, {name: keeper, classification: {dataTypeId: pii.contact.email}}]}]
-- models/more.yml --
sources: [{name: app, `+source+`}]
-- models/m.sql --
select keeper from {{ source('app', 'pets') }}
`)).Files)
			if r, err := check.Check(t.Context(), check.Options{Project: dir}); err != nil {
				t.Errorf("%s, %s: %v", name, stages, err)
			} else if found := dbtFindings(r); len(found) != 1 || !strings.HasPrefix(found[0], "fail mask-required m.sql") {
				t.Errorf("%s, %s: got %q", name, stages, found)
			}
		}
	}
}

func TestGeneratedDBTProject(t *testing.T) {
	dir := t.TempDir()
	if err := dbtgen.Project(dir, 100); err != nil {
		t.Fatal(err)
	}
	r, err := check.Check(t.Context(), check.Options{Project: dir})
	if err != nil {
		t.Fatal(err)
	}
	if found := dbtFindings(r); r.Coverage.Total != 100 || r.Coverage.Analysed != 100 || len(found) != 2 {
		t.Errorf("coverage %+v and %q, want all of 100 models and the 2 marts that show an address", r.Coverage, found)
	}
}
