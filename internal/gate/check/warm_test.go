package check

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
	"github.com/govlint/govlint/internal/project/warm"
)

// chainsProject has many short chains of models. The versions of a model bring in each way in which one can bear on another.
func chainsProject(settings string) editable {
	const chains = 14
	files := editable{
		"dbt_project.yml":       {"name: club\nmodels: {club: {marts: {+materialized: table}}}"},
		"govlint.yaml":          {settings},
		"policies/p.yaml":       {strings.Replace(maskEmail, "pii.contact.email", "pii", 1)},
		"macros/pick.sql":       {"{% macro pick() %}id{% endmacro %}", "{% macro pick() %}nick{% endmacro %}"},
		"models/twins.yml":      {"sources: [{name: old, tables: [{name: people1}]}, {name: same, schema: crm, tables: [{name: people3, columns: [{name: id, meta: {contains_pii: true}}]}]}]"},
		"models/off.sql":        {"{{ config(enabled=false) }} select 1 as id"},
		"models/stg_unread.sql": {"select nick from {{ source('crm', 'people0') }}"},
		"models/sink.sql":       {"select 1 as id, 'a' as handle"},
		"models/uses.yml":       {"exposures: [{name: board, depends_on: [\"ref('stg_1')\"], meta: {govlint: {role: analyst}}}]"},
		"reports/plain.sql":     {"CREATE TABLE copied AS SELECT handle FROM mart_13", "SELECT 1"},
	}
	sources := func(marked int) string {
		text := "sources:\n  - name: crm\n    tables:\n"
		for i := range chains {
			text += fmt.Sprintf("      - name: people%d\n        columns:\n          - {name: id}\n          - {name: nick, meta: {contains_pii: %t}}\n", i, i != marked)
		}
		return text
	}
	files["models/src.yml"] = []string{sources(-1), "\n" + sources(-1), sources(2)}
	for i := range chains {
		other := (i + 1) % chains
		fill := strings.NewReplacer("SOURCE", fmt.Sprintf("{{ source('crm', 'people%d') }}", i), "STG", fmt.Sprintf("{{ ref('stg_%d') }}", i),
			"MART", fmt.Sprintf("{{ ref('mart_%d') }}", i), "OWN", fmt.Sprint(i), "OTHER", fmt.Sprint(other))
		add := func(name string, versions ...string) {
			for _, text := range versions {
				files[fill.Replace(name)] = append(files[fill.Replace(name)], fill.Replace(text))
			}
		}
		add("models/staging/stg_OWN.sql",
			"select id, nick as handle from SOURCE", "\n\nselect id,\n nick as handle from SOURCE", "select id, id as handle from SOURCE",
			"select id, {{ pick() }} as handle from SOURCE", "select id from SOURCE", "select id, nick as from SOURCE where", "select *, nick as handle from SOURCE",
			"select id, nick as handle from {{ source('old', 'peopleOWN') }}",
			"select id, handle from crm.peopleOWN, mart_OWN", "select id, `nick` as handle from SOURCE", "select id, nick as handle from crm.peopleOTHER")
		add("models/marts/mart_OWN.sql",
			"select id, handle from STG", "select * from STG", "select id, md5(handle) as handle from STG", "select 1 as id, 'a' as handle",
			"select a.id, b.handle from STG a join {{ ref('stg_' ~ OTHER) }} b using (id)", "select id, handle from STG union all select id, handle from mart_OTHER",
			"select id, handle from STG, {{ ref('stg_OWNx') }}", "select id, handle from STG, {{ ref('off') }}", "select id, handle, nick from STG, {{ ref('stg_unread') }}",
			"{{ config(alias='mart_OTHER') }} select id, handle from STG", "select id, handle from STG, copied",
			"{{ config(post_hook=\"insert into {{ ref('sink') }} select id, handle from {{ this }}\") }} select id, handle from STG",
			"select id, handle, {{ graph.nodes | length }} as n from STG", "select handle, 1 as id from {{ var('table') }}, STG")
		add("models/marts/last_OWN.sql",
			"select handle from MART", "select id from MART", "select handle from MART, {{ ref('sink') }} s (a, b)",
			"select {% for c in adapter.get_columns_in_relation(api.Relation.create(schema=target.schema, identifier='stg_OTHER')) %}{{ c.name }}, {% endfor %} 1 as n from MART")
		add("models/marts/last_OWN.yml",
			"models: [{name: last_OWN}]", "models: [{name: last_OWN, description: more}]", "models: [{name: last_OWN, columns: [{name: handle, meta: {contains_pii: true}}]}]",
			"models: [{name: last_OWN, columns: [{name: handle, data_tests: [{not_null: {config: {store_failures: true}}}]}]}]", "models: [{name: mart_OWN}]")
	}
	return files
}

// editor makes seeded edits, most of which it soon takes back, so that the project stays one of separate chains.
type editor struct {
	files   editable
	names   []string
	random  *rand.Rand
	changed []string
}

func newEditor(files editable, seed uint64) *editor {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return len(files[name]) == 1 })
	return &editor{files: files, names: names, random: rand.New(rand.NewPCG(seed, 7))}
}

func (e *editor) next() (name, text string) {
	if len(e.changed) > 3 {
		name = e.changed[0]
		e.changed = e.changed[1:]
		return name, e.files[name][0]
	}
	name = e.names[e.random.IntN(len(e.names))]
	e.changed = append(e.changed, name)
	return name, e.files[name][e.random.IntN(len(e.files[name]))]
}

var (
	chainSettings = map[string]string{"dialect given": "dialect: postgres", "dialect guessed": "rules: {}"}
	chainContext  = evaluator.Context{Now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}
)

func warmLoader(t *testing.T, opts Options) *warm.Loader {
	ws, err := locate.OpenOne("")
	if err != nil {
		t.Fatal(err)
	}
	return &warm.Loader{Workspace: ws, Options: opts.loadOptions(), Files: opts.Paths}
}

func loadsInPart(t *testing.T, opts Options) bool {
	return warmLoader(t, opts).Part(t.Context()) != nil
}

func TestWarmCacheEqualsCold(t *testing.T) {
	for label, settings := range chainSettings {
		t.Run(label, func(t *testing.T) {
			files := chainsProject(settings)
			if strings.HasPrefix(settings, "rules") { // so that few of the models are the sample for the guess
				for i := range 150 {
					files[fmt.Sprintf("models/filler/f%d.sql", i)] = []string{"select 1 as id"}
				}
			}
			t.Chdir(files.write(t))
			cache := t.TempDir()
			edits := newEditor(files, 1)
			const steps = 200
			inPart := 0
			for step := range steps {
				name, text := edits.next()
				writeVersion(t, ".", name, text)
				opts := Options{Context: chainContext, Paths: []string{name}, Columns: step%7 == 0}
				if step%5 == 0 {
					opts.Paths = []string{edits.names[edits.random.IntN(len(edits.names))]}
				}
				t.Setenv("GOVLINT_CACHE_DIR", "off")
				cold, err := Check(t.Context(), opts)
				want := outcome(t, cold, err)
				if step == steps/2 {
					if _, err := UpdateBaseline(t.Context(), Options{Context: chainContext}, BaselineOptions{}); err != nil {
						t.Fatal(err)
					}
					continue
				}
				t.Setenv("GOVLINT_CACHE_DIR", cache)
				if step%2 == 0 && loadsInPart(t, opts) {
					inPart++
				}
				got, err := Check(t.Context(), opts)
				if diff := cmp.Diff(want, outcome(t, got, err)); diff != "" {
					t.Fatalf("step %d, checking %v after %s became %q (-cold +warm):\n%s", step, opts.Paths, name, text, diff)
				}
			}
			if inPart < steps/10 {
				t.Errorf("only %d of %d checks loaded a part: the edits prove little", inPart, steps/2)
			}
		})
	}
}

func TestSomeModelsGetTheFindingsOfAll(t *testing.T) {
	t.Setenv("GOVLINT_CACHE_DIR", "off")
	files := chainsProject("dialect: postgres\ncontexts: [{paths: [models], audience: {role: analyst}}]")
	t.Chdir(files.write(t))
	edits := newEditor(files, 3)
	found := 0
	for step := range 60 {
		name, text := edits.next()
		writeVersion(t, ".", name, text)
		opts := Options{Context: chainContext, Unfolded: true, SkipFixes: true}
		all, err := Check(t.Context(), opts)
		opts.Paths = []string{name}
		some, someErr := Check(t.Context(), opts)
		if err != nil || someErr != nil {
			t.Fatal(step, err, someErr)
		}
		for _, file := range some.Files {
			i := slices.IndexFunc(all.Files, func(other report.File) bool { return other.Node == file.Node })
			if file.Node == "" || i < 0 {
				continue
			}
			found += len(file.Findings)
			if diff := cmp.Diff(encode(t, &report.Report{Files: all.Files[i : i+1]}), encode(t, &report.Report{Files: []report.File{file}})); diff != "" {
				t.Fatalf("step %d, after %s became %q (-all +some):\n%s", step, name, text, diff)
			}
		}
	}
	if found < 5 {
		t.Errorf("only %d findings were compared", found)
	}
}

func TestWritersOfOneLogAreNotReportedTogether(t *testing.T) {
	files := chainsProject("dialect: postgres")
	files["dbt_project.yml"] = []string{"name: club\nmodels: {+post-hook: \"insert into audit.runs (name) values ('{{ this.name }}')\"}"}
	t.Chdir(files.write(t))
	r, err := Check(t.Context(), Options{Context: chainContext, Paths: []string{"models/marts/mart_3.sql"}})
	if err != nil {
		t.Fatal(err)
	}
	if r.Coverage.Total != 2 {
		t.Errorf("%d models were reported, and not just the one and its reader", r.Coverage.Total)
	}
}

func TestDamagedIndexIsAMiss(t *testing.T) {
	t.Chdir(chainsProject("dialect: postgres").write(t))
	cache := t.TempDir()
	t.Setenv("GOVLINT_CACHE_DIR", cache)
	opts := Options{Context: chainContext, Paths: []string{"models/marts/mart_3.sql"}}
	first, err := Check(t.Context(), opts)
	want := outcome(t, first, err)
	entries, _ := filepath.Glob(filepath.Join(cache, "*"))
	if len(entries) != 1 || !loadsInPart(t, opts) {
		t.Fatalf("the first check left %v, and no index that can be used", entries)
	}
	data, _ := os.ReadFile(entries[0])
	flipped := slices.Clone(data)
	flipped[len(data)/2] ^= 1
	for _, damaged := range [][]byte{nil, data[:len(data)/2], flipped} {
		if err := os.WriteFile(entries[0], damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if loadsInPart(t, opts) {
			t.Error("a damaged index was used")
		}
		if again, err := Check(t.Context(), opts); outcome(t, again, err) != want {
			t.Error("a damaged index changed the report")
		}
	}
}

func TestIndexKeepsTheArtifacts(t *testing.T) {
	files := chainsProject("rules: {}")
	files["models/marts/mart_3.sql"] = []string{"select nick from {{ source('crm', 'people3') }} {{ lost() }}"}
	files["target/manifest.json"] = []string{`{"metadata": {"dbt_schema_version": "/manifest/v12.json", "adapter_type": "snowflake"}, "nodes": {"model.club.mart_3": {
		"name": "mart_3", "resource_type": "model", "package_name": "club", "raw_code": "` + files["models/marts/mart_3.sql"][0] + `",
		"compiled_code": "select * from crm.people3", "depends_on": {"nodes": ["source.club.crm.people3"]}}}}`}
	files["target/catalog.json"] = []string{`{"sources": {"source.club.crm.people3": {"columns": {"nick": {"name": "nick"}, "email": {"name": "email"}}}}}`}
	t.Chdir(files.write(t))
	t.Setenv("GOVLINT_CACHE_DIR", t.TempDir())
	opts := Options{Context: chainContext, Paths: []string{"models/marts/last_3.sql", "models/marts/mart_3.sql"}}
	cold, err := Check(t.Context(), opts)
	want := outcome(t, cold, err)
	if !strings.Contains(want, "people3.email") || !strings.Contains(want, "the manifest's SQL stood in") || !loadsInPart(t, opts) {
		t.Fatalf("the artifacts were not used, or left no index:\n%s", want)
	}
	again, err := Check(t.Context(), opts)
	if diff := cmp.Diff(want, outcome(t, again, err)); diff != "" {
		t.Errorf("-cold +warm:\n%s", diff)
	}
}

func TestMisspeltTableHasItsRulesInAPart(t *testing.T) {
	files := chainsProject("dialect: postgres")
	files["models/members.yml"] = []string{"sources: [{name: crm2, tables: [{name: subscribers, columns: [{name: nick, meta: {contains_pii: true}}]}]}]"}
	t.Chdir(files.write(t))
	t.Setenv("GOVLINT_CACHE_DIR", t.TempDir())
	opts := Options{Context: chainContext, Paths: []string{"models/marts/last_3.sql"}}
	if _, err := Check(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
	writeVersion(t, ".", opts.Paths[0], "select nick from {{ ref('mart_3') }}, crm2.subscribres")
	r, err := Check(t.Context(), opts)
	if got := outcome(t, r, err); !loadsInPart(t, opts) || !strings.Contains(got, "subscribers.nick") {
		t.Errorf("the mark was not applied, or all was loaded:\n%s", got)
	}
}

func TestIndexDependsOnTheEnvironment(t *testing.T) {
	t.Chdir(chainsProject("dialect: postgres\ndbt: {env: [CLUB_COLUMN]}").write(t))
	t.Setenv("GOVLINT_CACHE_DIR", t.TempDir())
	t.Setenv("CLUB_COLUMN", "id")
	opts := Options{Context: chainContext, Paths: []string{"models/marts/mart_3.sql"}}
	if _, err := Check(t.Context(), opts); err != nil || !loadsInPart(t, opts) {
		t.Fatal("the first check left no index:", err)
	}
	t.Setenv("CLUB_COLUMN", "nick")
	if loadsInPart(t, opts) {
		t.Error("the index was used with another value of a variable")
	}
}

// listFindings leaves out what a Watch does not keep up to date.
func listFindings(files []report.File) (lines []string) {
	for f := range (&report.Report{Files: files}).Findings() {
		lines = append(lines, fmt.Sprint(f.Path, f.Line, f.Column, f.Rule, f.Severity, f.Message, f.Help, f.Lineage))
	}
	slices.Sort(lines)
	return lines
}

func TestWatchEqualsCold(t *testing.T) {
	t.Setenv("GOVLINT_CACHE_DIR", "off")
	files := chainsProject("dialect: postgres")
	delete(files, "reports/plain.sql")
	s, err := NewSession(Options{Project: files.write(t)})
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(files.write(t))
	edits := newEditor(files, 2)
	open := func(*project.Project) []string { return edits.names }
	var watch Watch
	kept := 0
	const steps = 200
	for step := range steps {
		name, text := edits.next()
		writeVersion(t, ".", name, text)
		snapshot := s.Update(session.Change{Path: name, Text: text})
		if step%4 == 3 {
			if step%8 == 3 { // as a hover between two rounds may
				_, _ = snapshot.Project(t.Context())
			}
			continue
		}
		loaded, got, err := watch.Check(t.Context(), snapshot, Options{Context: chainContext}, open)
		cold, coldErr := Check(t.Context(), Options{Context: chainContext, Paths: edits.names, Unfolded: true, SkipFixes: true})
		if err != nil || coldErr != nil {
			t.Fatal(step, err, coldErr)
		}
		if diff := cmp.Diff(listFindings(cold.Files), listFindings(got)); diff != "" {
			t.Fatalf("step %d, after %s became %q (-cold +watched):\n%s", step, name, text, diff)
		}
		if loaded.IsPartial() {
			kept++
		}
	}
	if kept < steps/5 {
		t.Errorf("only %d of %d rounds loaded a part: the edits prove little", kept, steps)
	}
}
