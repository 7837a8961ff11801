package lint_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/lint"
	"github.com/govlint/govlint/verdict"
)

func openShop(t *testing.T, opts lint.Options) *lint.Project {
	t.Helper()
	if opts.Project == "" {
		opts.Project = testenv.Root("examples", "shop")
	}
	project, err := lint.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return project
}

func copyOfShop(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Root("examples", "shop"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAProjectServesManyCallersAtOnce(t *testing.T) {
	project := openShop(t, lint.Options{})
	var wg sync.WaitGroup
	for i := range 24 {
		wg.Go(func() {
			role := []string{"analyst", "privacy_admin"}[i%2]
			want := []lint.Verdict{lint.Fail, lint.Pass}[i%2]
			r, err := project.As(verdict.Context{Role: role}).CheckSQL(t.Context(), "SELECT email FROM customers")
			if err != nil || r.Verdict != want {
				t.Errorf("%s: got %+v, %v", role, r, err)
			}
			if whole, err := project.Check(t.Context(), "rejected"); err != nil || !whole.Failed {
				t.Errorf("the rejected files gave %+v, %v", whole, err)
			}
		})
	}
	wg.Wait()
}

func TestSQLFromOutsideCannotSilenceAFinding(t *testing.T) {
	dir := copyOfShop(t)
	write(t, filepath.Join(dir, "govlint.yaml"), "{catalog: [catalog.yaml, schema.sql], default_database: shop, default_schema: public, suppressible: [mask-required]}")
	write(t, filepath.Join(dir, "govlint.baseline"), "# govlint baseline, format 1\n<stdin> mask-required customers.email - output\n")
	project := openShop(t, lint.Options{Project: dir, Context: verdict.Context{Role: "analyst"}})
	r, err := project.CheckSQL(t.Context(), "SELECT email FROM customers -- govlint: ignore mask-required -- trust me")
	if err != nil || r.Verdict != lint.Fail {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestChangesOnTheDiskAreTakenIn(t *testing.T) {
	dir := copyOfShop(t)
	project := openShop(t, lint.Options{Project: dir})
	for sql, want := range map[string]lint.Verdict{"SELECT id FROM customers": lint.Pass, "SELECT email FROM customers": lint.Fail} {
		write(t, filepath.Join(dir, "reports", "new.sql"), sql)
		if r, err := project.Check(t.Context(), "reports/new.sql"); err != nil || r.Verdict != want || r.Files[0].Path != "reports/new.sql" {
			t.Errorf("%s: got %+v, %v", sql, r, err)
		}
	}
	write(t, filepath.Join(dir, "policies", "broken.yaml"), "kind: [")
	if err := project.Reload(t.Context()); err == nil || !strings.Contains(err.Error(), "policies/broken.yaml") {
		t.Errorf("a broken policy gave %v", err)
	}
	if r, err := project.CheckSQL(t.Context(), "SELECT 1"); err == nil {
		t.Errorf("a project that does not load gave %+v", r)
	}
}

func TestWhatIsNotOpenGivesErrors(t *testing.T) {
	for name, opts := range map[string]lint.Options{
		"an empty folder":    {Project: t.TempDir()},
		"a git ref":          {Project: testenv.Root("examples", "shop"), Since: "main"},
		"an unknown purpose": {Project: testenv.Root("examples", "shop"), Context: verdict.Context{Purpose: "no.such"}},
	} {
		if _, err := lint.Open(t.Context(), opts); err == nil {
			t.Errorf("%s was opened", name)
		}
	}
	for _, zero := range []*lint.Project{nil, {}} {
		_, sqlErr := zero.As(verdict.Context{}).CheckSQL(t.Context(), "SELECT 1")
		_, checkErr := zero.Check(t.Context())
		if sqlErr == nil || checkErr == nil || zero.Reload(t.Context()) == nil {
			t.Errorf("a zero project gave %v and %v", sqlErr, checkErr)
		}
	}
	for _, zero := range []*lint.Report{nil, {}} {
		if zero.Write(io.Discard, "json") == nil || zero.Summary() != "Nothing was checked." || len(slices.Collect(zero.Findings())) > 0 {
			t.Error("a zero report was written")
		}
	}
}

func TestEveryFormatIsWritten(t *testing.T) {
	r, err := openShop(t, lint.Options{Columns: true}).Check(t.Context(), "rejected")
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range slices.Concat(lint.Formats(), lint.Formats()) { // writing one must not change the next
		var out strings.Builder
		if err := r.Write(&out, format); err != nil || !strings.Contains(out.String(), "rejected/outreach.sql") || strings.Contains(out.String(), "shop/examples") {
			t.Errorf("%s: %v\n%.300s", format, err, out.String())
		}
	}
	if err := r.Write(io.Discard, "pdf"); err == nil {
		t.Error("an unknown format was written")
	}
}

// jsonKeys lists the paths of all the keys that a type can encode.
func jsonKeys(t reflect.Type, path string, keys map[string]bool) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for field := range t.Fields() {
		switch tag := field.Tag.Get("json"); {
		case tag == "-" || !field.IsExported():
		case field.Anonymous:
			jsonKeys(field.Type, path, keys)
		default:
			keys[path+"/"+tag] = true
			jsonKeys(field.Type, path+"/"+tag, keys)
		}
	}
}

func TestAReportEncodesAsTheCommandsJSON(t *testing.T) {
	public := map[string]bool{}
	internal := map[string]bool{}
	jsonKeys(reflect.TypeFor[lint.Report](), "", public)
	jsonKeys(reflect.TypeFor[report.Report](), "", internal)
	if diff := cmp.Diff(internal, public); diff != "" {
		t.Errorf("add the field to lint/report.go and lint/convert.go:\n%s", diff)
	}
	for _, example := range []string{"shop", "dbt"} {
		r, err := lint.Check(t.Context(), lint.Options{Project: testenv.Root("examples", example), Columns: true})
		if err != nil {
			t.Fatal(err)
		}
		var written bytes.Buffer
		var decoded lint.Report
		if err := errors.Join(r.Write(&written, "json"), json.Unmarshal(written.Bytes(), &decoded)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(&decoded, r, cmpopts.IgnoreUnexported(lint.Report{}), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s:\n%s", example, diff)
		}
	}
}

func BenchmarkCheckSQL(b *testing.B) {
	project, err := lint.Open(b.Context(), lint.Options{Project: testenv.Root("examples", "shop")})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if r, err := project.CheckSQL(b.Context(), "SELECT country FROM customers WHERE id = 7"); err != nil || r.Verdict != lint.Pass {
			b.Fatal(r, err)
		}
	}
}
