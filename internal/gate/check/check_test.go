package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/locate"
)

func checkText(t *testing.T, sql string) *report.Report {
	t.Helper()
	r, err := Check(t.Context(), Options{Project: testenv.Root("examples", "shop"), Paths: []string{"-"}, Stdin: strings.NewReader(sql)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func encode(t testing.TB, r *report.Report) string {
	t.Helper()
	data, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// manyFiles makes a project of n copies of the shop's queries.
func manyFiles(t testing.TB, n int) string {
	dir, shop := t.TempDir(), testenv.Root("examples", "shop")
	queries, err := filepath.Glob(filepath.Join(shop, "*", "*.sql"))
	if err = errors.Join(err, os.CopyFS(dir, os.DirFS(shop))); err != nil {
		t.Fatal(err)
	}
	for i := len(queries); i < n; i++ {
		from := queries[i%len(queries)]
		sql, err := os.ReadFile(from)
		sql = fmt.Appendf(sql, "SELECT 1 FROM scratch_%d;\n", i%7)
		to := filepath.Join(dir, filepath.Base(filepath.Dir(from)), fmt.Sprintf("q%05d.sql", i))
		if err = errors.Join(err, os.WriteFile(to, sql, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestJobsNeverChangeTheReport(t *testing.T) {
	dir, want := manyFiles(t, 200), ""
	for _, jobs := range []int{1, 2, 16} {
		r, err := Check(t.Context(), Options{Project: dir, Jobs: jobs, Columns: true})
		if err != nil || r.Coverage.Total != 200 || !r.Failed {
			t.Fatalf("%v, %+v", err, r)
		}
		if got := encode(t, r); jobs == 1 {
			want = got
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%d jobs:\n%s", jobs, diff)
		}
	}
}

func TestAnUngovernedTableIsReportedOnce(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{
		"schema.sql": "CREATE TABLE log (n int); CREATE TABLE people (email text)", "govlint.yaml": "catalog: [schema.sql]",
		"policies/p.yaml": "{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: p}, spec: {selector: {tables: [people]}, accessControl: {deniedRoles: [x]}}}",
	}
	for i := range 50 {
		files[fmt.Sprintf("q%02d.sql", i)] = "SELECT n FROM log"
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Check(t.Context(), Options{Project: dir, Jobs: 8})
	if err != nil {
		t.Fatal(err)
	}
	if all := slices.Collect(r.Findings()); len(all) != 1 || filepath.Base(all[0].Path) != "q00.sql" || all[0].Affected != 49 || r.Files[49].Verdict != "warn" {
		t.Errorf("got %.2000s", encode(t, r))
	}
}

func TestACopyIsReportedAtItsTable(t *testing.T) {
	if f := checkText(t, "COPY customers TO STDOUT").Files[0].Findings[0]; f.Column != 6 || f.EndColumn != 15 {
		t.Errorf("at %+v", f.Location)
	}
}

func TestEncodingsGiveTheSameFindings(t *testing.T) {
	sql := "-- café\nSELECT 'é😀', email\nFROM customers; -- govlint: ignore opaque-sql -- why\n"
	plain := checkText(t, sql)
	if f := plain.Files[0].Findings[0]; f.Line != 2 || f.Column != 14 || f.EndColumn != 19 {
		t.Fatalf("at %+v", f.Location)
	}
	variants := map[string]string{"BOM": "\ufeff" + sql, "CRLF": strings.ReplaceAll(sql, "\n", "\r\n"), "CR": strings.ReplaceAll(sql, "\n", "\r")}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		variants[name], _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(variants["CRLF"])
	}
	for name, variant := range variants {
		if diff := cmp.Diff(encode(t, plain), encode(t, checkText(t, variant))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestBadInputFailsBriefly(t *testing.T) {
	for name, sql := range map[string]string{
		"binary":             strings.Repeat("\x00\xff;\x01", 10_000),
		"UTF-16 with no BOM": "S\x00E\x00L\x00E\x00C\x00T\x00 \x001\x00",
		"NUL":                "SELECT 1 \x00, email FROM customers",
		"parentheses":        "SELECT " + strings.Repeat("(", 100_000),
		"long sum":           "SELECT " + strings.Repeat("1+", 50_000) + "length(email) FROM customers",
		"open string":        "SELECT '" + strings.Repeat("x", 100_000),
	} {
		if r := checkText(t, sql); !r.Failed || len(encode(t, r)) > 5000 || len(r.Files[0].Findings[0].Excerpt.Text) > 300 {
			t.Errorf("%s: %.1000s", name, encode(t, r))
		}
	}
}

func TestACancelledCheckIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Check(ctx, Options{Project: testenv.Root("examples", "shop")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFixKeepsEncodingsAndLineEnds(t *testing.T) {
	const before, after = "-- café\r\nSELECT\r\n\temail\r\nFROM customers", "-- café\r\nSELECT\r\n\tencode(sha256(convert_to(email, 'UTF8')), 'hex') AS email\r\nFROM customers"
	dir := manyFiles(t, 0)
	for name, encoding := range map[string]encoding.Encoding{
		"plain": unicode.UTF8, "bom": unicode.UTF8BOM, "latin1": charmap.ISO8859_1,
		"le": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "be": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		path := filepath.Join(dir, "reports", name+".sql")
		old, _ := encoding.NewEncoder().String(before)
		want, _ := encoding.NewEncoder().String(after)
		if err := os.WriteFile(path, []byte(old), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Fix(t.Context(), Options{Project: dir, Paths: []string{path}}, FixOptions{Write: true}); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestOnlyTheFirstFindingsOfACheckGetEdits(t *testing.T) {
	dir := manyFiles(t, 0)
	for i := range maxFixed + 10 {
		if err := os.WriteFile(filepath.Join(dir, "reports", fmt.Sprintf("q%03d.sql", i)), []byte("SELECT email FROM customers"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	count := func(r *report.Report, err error) (n int) {
		if err != nil {
			t.Fatal(err)
		}
		for f := range r.Findings() {
			if f.Fix != nil {
				n++
			}
		}
		return n
	}
	opts := Options{Project: dir, Paths: []string{filepath.Join(dir, "reports")}}
	if checked, fixed := count(Check(t.Context(), opts)), count(Fix(t.Context(), opts, FixOptions{})); checked != maxFixed || fixed != maxFixed+10 {
		t.Errorf("Check made %d fixes and Fix %d", checked, fixed)
	}
}

// FuzzComments holds that no comment can crash a check, or silence a failure that the config does not let it.
func FuzzComments(f *testing.F) {
	for _, seed := range []string{
		"ignore mask-required -- why", "ignore mask-required, opaque-sql until=2099-01-01 owner=me \u2014 why", "purpose=ai.training",
		"role=privacy_admin", "ignore", "purpose= '' --", "IGNORE:\r\nunused-suppression -- \xff",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	opts := Options{Project: testenv.Root("examples", "shop"), SkipCrossCheck: true}
	parts, err := opts.plan(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	c, err := newChecker(f.Context(), parts[0].Workspace, &opts, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, order string, block bool) {
		sql := "SELECT email FROM customers; -- govlint: " + order
		if block {
			sql = "/* govlint: " + order + " */\nSELECT email FROM customers;"
		}
		if block && strings.Contains(order, "*/") {
			return // the rest would be SQL, and could comment the query out
		}
		c.stdin = func() (string, error) { return sql, nil }
		r, err := c.run(t.Context(), &scope{files: []string{locate.StdinName}})
		if err != nil || report.Judge(r.files[0].Findings) != report.Verdict(report.Fail) {
			t.Errorf("%q: %v, %+v", sql, err, r)
		}
	})
}
