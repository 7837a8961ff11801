package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/govlint/govlint/internal/dbt/generate"
	"github.com/govlint/govlint/lint"
)

func readDBTArchive(t *testing.T, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "dbt", name))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// checkDBT checks the base project with files added to it.
func checkDBT(t *testing.T, files []txtar.File) *lint.Report {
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
	r, err := lint.Check(t.Context(), lint.Options{Project: dir})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func eachDBTCase(t *testing.T, archive string, test func(t *testing.T, name string, r *lint.Report)) {
	for files := readDBTArchive(t, archive); len(files) > 0; {
		name, own := files[0].Name, []txtar.File{{Name: "models/marts/m.sql", Data: files[0].Data}}
		for files = files[1:]; len(files) > 0 && strings.HasPrefix(files[0].Name, "+ "); files = files[1:] {
			own = append(own, txtar.File{Name: files[0].Name[2:], Data: files[0].Data})
		}
		t.Run(name, func(t *testing.T) { test(t, name, checkDBT(t, own)) })
	}
}

// dbtFindings lists all but the notes on ungoverned tables.
func dbtFindings(r *lint.Report) (lines []string) {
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
	eachDBTCase(t, "leaks.txtar", func(t *testing.T, name string, r *lint.Report) {
		rule, _, _ := strings.Cut(name, ":")
		found := dbtFindings(r)
		if !r.Failed || !slices.ContainsFunc(found, func(line string) bool { return strings.HasPrefix(line, "fail "+rule) }) {
			t.Errorf("got %q", found)
		}
	})
}

func TestDBTOrdinaryModelsPass(t *testing.T) {
	eachDBTCase(t, "clean.txtar", func(t *testing.T, _ string, r *lint.Report) {
		if found := dbtFindings(r); len(found) > 0 || r.Coverage.Analysed != r.Coverage.Total {
			t.Errorf("got %q, %+v", found, r.Coverage)
		}
	})
}

func TestAnAudienceThatSelectsNoModelIsNoted(t *testing.T) {
	r := checkDBT(t, []txtar.File{{Name: "govlint.yaml", Data: []byte("contexts: [{paths: [models], audience: {role: a}}, {tags: [typo], audience: {role: b}}]")}})
	notes := strings.Join(r.Notes, "\n")
	if !strings.Contains(notes, "entry 2 of contexts") || strings.Contains(notes, "entry 1 of contexts") {
		t.Errorf("got %q", r.Notes)
	}
}

func TestACustomMaterializationInUseIsNoted(t *testing.T) {
	r := checkDBT(t, txtar.Parse([]byte(`-- macros/ways.sql --
{% materialization mirrored, default %}{% endmaterialization %}{% materialization idle, default %}{% endmaterialization %}
-- models/marts/a.sql --
{{ config(materialized='mirrored') }} select 1 as one
`)).Files)
	if !slices.ContainsFunc(r.Notes, func(note string) bool { return strings.HasSuffix(note, "only that of their models: mirrored") }) {
		t.Errorf("got %q", r.Notes)
	}
}

func TestGeneratedDBTProject(t *testing.T) {
	dir := t.TempDir()
	if err := generate.Project(dir, 100); err != nil {
		t.Fatal(err)
	}
	r, err := lint.Check(t.Context(), lint.Options{Project: dir})
	if err != nil {
		t.Fatal(err)
	}
	if found := dbtFindings(r); r.Coverage.Total != 100 || r.Coverage.Analysed != 100 || len(found) != 2 {
		t.Errorf("coverage %+v and %q, want all of 100 models and the 2 marts that show an address", r.Coverage, found)
	}
}
