package baseline

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/gate/report"
)

// format1 is a file as the first release wrote it. It must open, whole, for ever: never edit it.
func format1(t testing.TB) string {
	data, err := os.ReadFile("testdata/format1.baseline")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestFormat1AlwaysOpens(t *testing.T) {
	want := []Entry{
		{ID: ID{"opaque-sql", report.Key{Node: `reports/it's "new".sql`, Column: "tidy", Use: "#2"}}},
		{
			ID:    ID{"mask-required", report.Key{Node: "exports/crm.sql", Column: "customers.email", Use: "output"}},
			Until: time.Date(2027, 3, 31, 0, 0, 0, 0, time.UTC), Owner: "growth", Reason: "moves to tokens",
			Comments: []string{"# Agreed with the privacy team."},
		},
		{ID: ID{"mask-required", report.Key{Node: "model.shop.outreach", Column: "contact", Origin: "customers.email", Use: "output:left"}}},
	}
	text := format1(t)
	for name, variant := range map[string]string{
		"as written":  text,
		"CRLF":        strings.ReplaceAll(text, "\n", "\r\n"),
		"blank lines": strings.ReplaceAll(text, "\n", " \n\n"),
		"aligned":     strings.ReplaceAll(text, " mask-required ", "\tMASK-REQUIRED   "),
		"slash dates": strings.ReplaceAll(text, "2027-03-31", "2027/3/31"),
	} {
		got, err := Parse("b", variant)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	if got := Format(append(want, want[2])); strings.TrimPrefix(got, header) != strings.TrimPrefix(text, format1Header) {
		t.Errorf("written as:\n%s", got)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for line, want := range map[string]string{
		"=======":                                   "merge conflict",
		"# govlint baseline, format 3":              "upgrade",
		"a.sql mask-required t.c":                   "five fields",
		"a.sql mask-requird t.c - output":           "did you mean mask-required",
		`"a.sql mask-required t.c - output`:         "not closed",
		"a.sql opaque-sql - - - until=01/02/2027":   "not a date",
		"a.sql opaque-sql - - - reason=two words":   "quotes around spaces",
		"a.sql opaque-sql - - - expires=2027-01-01": "only in=",
		"a.sql opaque-sql - - - seen=":              "digests",
	} {
		if _, err := Parse("b", "\n"+line); err == nil || !strings.HasPrefix(err.Error(), "b:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

// Whatever opens is written back so that it opens again with the same entries.
func FuzzParse(f *testing.F) {
	f.Add(format1(f))
	f.Add("# a\n# a\na opaque-sql - - - in=x seen=0a,0B\n# a\na opaque-sql - - - in=x seen=0a")
	f.Add(`"#a" opaque-sql "-" "\n" "=======" owner="" reason=-`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := Parse("b", text)
		if err != nil {
			return
		}
		written := Format(entries)
		again, err := Parse("b", written)
		if err != nil || Format(again) != written {
			t.Fatalf("%v\n%q\n%q", err, written, Format(again))
		}
		kept := map[ID]bool{}
		for _, e := range again {
			kept[e.ID] = true
		}
		for _, e := range entries {
			if !kept[e.ID] {
				t.Fatalf("lost %q", e.ID)
			}
		}
	})
}

// A folder that moves renames every file in it at once.
func TestEachOldNameServesOneRenamedFile(t *testing.T) {
	const files = 20000
	key := func(folder string, i int) report.Key {
		return report.Key{Node: folder + strconv.Itoa(i), Column: "t.c" + strconv.Itoa(i%2), Use: "output"}
	}
	var entries []Entry
	for i := range files {
		entries = append(entries, Entry{ID: ID{"mask-required", key("old/", i)}, In: "select", Seen: []string{"0a"}})
	}
	set := NewSet(entries, time.Time{}, func(string) bool { return false })
	for i := files; i >= 0; i-- { // one more than there were
		f := &report.Finding{Rule: "mask-required", Key: key("new/", i), Usage: report.Usage{In: "select", Digest: "0a"}}
		if set.Silences(f, set.Match([]*report.Finding{f})) != (i > 0) {
			t.Fatalf("file %d", i)
		}
	}
}

// Baselines store digests, so this value must never change.
func TestADigestIgnoresLayout(t *testing.T) {
	const want = "fdc0a43339bb"
	for _, sql := range []string{"select a.b, 'X -- y' from t", "-- why\r\nSELECT\r\n\ta . B /* c */ ,'X -- y'\r\nFROM T;{# d #}"} {
		if got := Digest(Words(sql)); got != want {
			t.Errorf("%q: got %s", sql, got)
		}
	}
	if Digest(Words("select a.b, 'x -- y' from t")) == want {
		t.Error("a string's letter case is not layout")
	}
}
