package lint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/govlint/govlint/internal/testenv"
)

func checkText(t *testing.T, sql string) *Report {
	t.Helper()
	r, err := Check(t.Context(), Options{Project: testenv.Root("examples", "shop"), Paths: []string{"-"}, Stdin: strings.NewReader(sql)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func encode(t testing.TB, r *Report) string {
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
