package check

import (
	"context"
	"errors"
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
	"github.com/govlint/govlint/internal/project/session"
)

// editable is a project whose files each have several versions. The empty one stands for no file.
type editable map[string][]string

const maskEmail = "{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: p}, spec: {selector: {taxonomyTypes: [pii.contact.email]}, accessControl: {masking: {type: full}}}}"

func scriptsProject() editable {
	queries := []string{
		"SELECT email FROM people", "SELECT town FROM people", "SELECT * FROM contacts", "SELECT reach FROM mailing",
		"SELECT handle FROM copied", "SELECT nothing FROM people", "SELEC broken", "SELECT n FROM log", "SELECT * FROM second",
		"SELECT email FROM people -- govlint: ignore mask-required -- approved", "SELECT {% include 'q/part.sql' %} FROM people", "",
	}
	views := func(reach string) string {
		return "CREATE VIEW contacts AS SELECT " + reach + " AS reach FROM people; CREATE VIEW mailing AS SELECT reach FROM contacts;"
	}
	const tables = "CREATE TABLE people (email text, town text); CREATE TABLE log (n int);"
	class := func(column string) string {
		return "tables: [{name: people, columns: [{name: " + column + ", classification: {dataTypeId: pii.contact.email}}]}]"
	}
	return editable{
		"govlint.yaml":     {"catalog: [catalog.yaml, schema.sql]", "catalog: [catalog.yaml, schema.sql]\nrules: {mask-required: fail}", "catalog: ["},
		"catalog.yaml":     {class("email"), class("town")},
		"schema.sql":       {tables + views("email"), tables + views("town"), tables + views("md5(email)") + "CREATE TABLE more (n int);"},
		"policies/p.yaml":  {maskEmail, strings.Replace(maskEmail, "full", "partial", 1)},
		"govlint.baseline": {"", "# govlint baseline, format 1\nq/a.sql mask-required people.email - output\n"},
		"q/a.sql":          queries,
		"q/b.sql":          append(queries[2:], queries[:2]...),
		"q/c.sql":          append(queries[3:], queries[:3]...),
		"q/reader.sql":     {"SELECT * FROM second", "SELECT handle FROM copied"},
		"jobs/helper.py":   {"def fetch(cur, column):\n    cur.execute(f'SELECT {column} FROM people')\n", "QUERY = 'SELECT email FROM people'\n"},
		"jobs/main.py":     {"x = 1\n", "from helper import fetch\nfetch(cur, 'email')\n", "from helper import fetch\nfetch(cur, 'town')\n", "from helper import QUERY\ncur.execute(QUERY)\n"},
		"q/part.sql":       {"town", "email"},
		"new/folder/d.sql": {"", queries[0], queries[3]},
		"etl/copy.sql":     {"CREATE TABLE copied AS SELECT town AS handle FROM people", "CREATE TABLE copied AS SELECT email AS handle FROM people", "SELECT 1", ""},
		"etl/second.sql":   {"CREATE TABLE second AS SELECT handle FROM copied", "\n\nCREATE TABLE second AS SELECT handle FROM copied", "CREATE TABLE second AS SELECT 1 AS handle"},
	}
}

// pythonProject has no file that comes or goes, so that most of what is known is kept from one edit to the next.
func pythonProject() editable {
	files := scriptsProject()
	for name, versions := range files {
		if !strings.HasPrefix(name, "jobs/") {
			files[name] = versions[:1]
		}
	}
	files["q/a.sql"] = scriptsProject()["q/a.sql"][:5]
	maps.DeleteFunc(files, func(name string, _ []string) bool {
		return strings.HasPrefix(name, "etl/") || strings.HasPrefix(name, "new/") || strings.HasPrefix(name, "q/") && name != "q/a.sql"
	})
	return files
}

func modelsProject() editable {
	source := func(marked string) string {
		return "version: 2\nsources: [{name: crm, tables: [{name: people, columns: [{name: id}, {name: " + marked + ", meta: {contains_pii: true}}]}]}]"
	}
	return editable{
		"dbt_project.yml":       {"name: club\nmodel-paths: [models]", "name: club\nmodel-paths: [models]\nmodels: {+materialized: ephemeral}"},
		"govlint.yaml":          {"dialect: postgres"},
		"models/src.yml":        {source("nick"), source("town"), "version: ["},
		"macros/pick.sql":       {"{% macro pick() %}id{% endmacro %}", "{% macro pick() %}nick{% endmacro %}"},
		"models/stg_people.sql": {"select nick as handle from {{ source('crm', 'people') }}", "select {{ pick() }} as handle from {{ source('crm', 'people') }}", "select from ("},
		"models/mailing.sql":    {"select handle from {{ ref('stg_people') }}", "select 1 as n", "select * from {{ ref('stg_people') }}"},
		"models/later.sql":      {"", "select * from {{ ref('mailing') }}"},
		"reports/plain.sql":     {"SELECT handle FROM stg_people", "SELECT 1", ""},
	}
}

func writeVersion(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	err := os.RemoveAll(path)
	if text != "" {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (e editable) write(t *testing.T) string {
	dir := t.TempDir()
	for name, versions := range e {
		writeVersion(t, dir, name, versions[0])
	}
	return dir
}

func outcome(t *testing.T, r *report.Report, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var text strings.Builder
	if err := report.Formats()[0].Write(&text, r, false); err != nil {
		t.Fatal(err)
	}
	return encode(t, r) + text.String()
}

// Each edit reaches the session as an overlay or through its own folder. The cold check has a second folder.
func TestIncrementalEqualsCold(t *testing.T) {
	now := evaluator.Context{Now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}
	for name, files := range map[string]editable{"scripts": scriptsProject(), "python": pythonProject(), "models": modelsProject()} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			names := slices.Sorted(maps.Keys(files))
			dir := files.write(t)
			t.Chdir(files.write(t))
			s, err := NewSession(Options{Project: dir})
			if err != nil {
				t.Fatal(err)
			}
			outcomes := map[string]bool{}
			for step := range 250 {
				name := names[random.IntN(len(names))]
				text := files[name][random.IntN(len(files[name]))]
				writeVersion(t, ".", name, text)
				snapshot := edit(t, s, dir, name, text, random)
				if random.IntN(4) == 0 {
					continue // several edits may come between two checks
				}
				opts := Options{Context: now, Columns: step%50 > 40}
				warm, err := Snapshot(t.Context(), snapshot, opts)
				got := outcome(t, warm, err)
				cold, err := Check(t.Context(), opts)
				if diff := cmp.Diff(outcome(t, cold, err), got); diff != "" {
					t.Fatalf("step %d, after %s became %q (-cold +incremental):\n%s", step, name, text, diff)
				}
				outcomes[got] = true
			}
			if len(outcomes) < 20 {
				t.Errorf("only %d different outcomes: the edits prove little", len(outcomes))
			}
		})
	}
}

func edit(t *testing.T, s *session.Session, dir, name, text string, random *rand.Rand) *session.Snapshot {
	if text != "" && random.IntN(2) == 0 {
		return s.Update(session.Change{Path: name, Text: text})
	}
	if random.IntN(2) == 0 {
		writeVersion(t, dir, name, text)
		return s.Update(session.Change{Path: name, FromDisk: true})
	}
	s.Update(session.Change{Path: name, FromDisk: true})
	writeVersion(t, dir, name, text)
	return s.Refresh()
}

// judgedAnew checks a snapshot, and returns the files whose judgement was not kept from an earlier one.
func judgedAnew(t *testing.T, snapshot *session.Snapshot, known map[string]*judgedFile) []string {
	t.Helper()
	opts := Options{Context: evaluator.Context{Now: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}}
	r, err := Snapshot(t.Context(), snapshot, opts)
	if err != nil {
		t.Fatal(err)
	}
	c := &checker{snapshot: snapshot}
	var fresh []string
	for _, file := range r.Files {
		asked := question{who: opts.Context, document: c.digestDocument(file.Path).sum}
		j, err := session.Derive(snapshot, session.Key{Kind: "file", Name: file.Path}, asked, func() (*judgedFile, session.Inputs, error) {
			return nil, session.Inputs{}, errors.New("it was not kept")
		})
		if err != nil {
			t.Fatal(file.Path, err)
		}
		if known[file.Path] != j && strings.HasPrefix(file.Path, "q/") {
			fresh = append(fresh, file.Path)
		}
		known[file.Path] = j
	}
	return fresh
}

func TestAChangeRedoesOnlyWhatItReaches(t *testing.T) {
	files := scriptsProject()
	files["q/a.sql"] = []string{"SELECT n FROM log"}
	delete(files, "q/part.sql")
	s, err := NewSession(Options{Project: files.write(t)})
	if err != nil {
		t.Fatal(err)
	}
	known := map[string]*judgedFile{}
	first := s.Snapshot()
	judgedAnew(t, first, known)
	loaded, _ := first.Project(t.Context())

	edited := s.Update(session.Change{Path: "q/a.sql", Text: "SELECT n + 1 FROM log"})
	if got := judgedAnew(t, edited, known); !slices.Equal(got, []string{"q/a.sql"}) {
		t.Errorf("an edit of one query redid %v", got)
	}
	if again, _ := edited.Project(t.Context()); again != loaded {
		t.Error("an edit of one query loaded the project again")
	}
	changedView := s.Update(session.Change{Path: "schema.sql", Text: files["schema.sql"][1]})
	if got := judgedAnew(t, changedView, known); !slices.Equal(got, []string{"q/b.sql", "q/c.sql"}) {
		t.Errorf("an edit of a view redid %v, and not just its readers", got)
	}
	if text, _ := first.Workspace().Read("q/a.sql"); text != "SELECT n FROM log" {
		t.Errorf("the first snapshot now has %q", text)
	}
}

func TestACancelledLoadIsBegunAgain(t *testing.T) {
	s, err := NewSession(Options{Project: scriptsProject().write(t)})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Snapshot(ctx, s.Snapshot(), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled check gave %v", err)
	}
	if r, err := Snapshot(t.Context(), s.Snapshot(), Options{}); err != nil || r.Verdict == report.Pass {
		t.Errorf("the next check gave %v, %v", r, err)
	}
}
