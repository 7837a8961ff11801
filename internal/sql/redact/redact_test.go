package redact

import (
	"os"
	"strings"
	"testing"
)

func lines(t testing.TB, name string) []string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			all = append(all, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return all
}

// Each line must lose every ZZ, wherever it stands, and must keep the query after it.
func TestCredentialsAreHidden(t *testing.T) {
	const query = "\n\nSELECT email FROM members WHERE town = 'Leeds';"
	for _, sql := range lines(t, "secrets.txt") {
		for _, before := range []string{"", "SELECT 1;\n", "-- it's a note\n", "SELECT a FROM b\nGO\n", "SELECT 'C:\\';\n", "SELECT 'cut short;\n"} {
			texts := []string{before + sql, strings.ReplaceAll(before+sql, "\n", "\r\n")}
			if !strings.Contains(sql, "AKIA") && !strings.Contains(sql, "-----") { // these have one spelling
				texts = append(texts, before+strings.ToLower(sql))
			}
			for _, text := range texts {
				shown := SQL(text)
				if strings.Contains(strings.ToLower(shown), "zz") || strings.Count(shown, "\n") != strings.Count(text, "\n") {
					t.Errorf("%q is shown as %q", before, shown)
					break
				}
			}
		}
		if shown := SQL(sql + ";" + query); !strings.HasSuffix(shown, query) && !strings.Contains(sql, "unclosed") {
			t.Errorf("too much is hidden: %s", shown)
		}
	}
}

func TestOrdinarySQLIsShown(t *testing.T) {
	for _, sql := range lines(t, "ordinary.txt") {
		if shown := SQL(sql); shown != sql {
			t.Errorf("%s\nis shown as %s", sql, shown)
		}
	}
}

func TestAMessageLosesOnlyTheCredentialThatItQuotes(t *testing.T) {
	const sql = `CREATE USER ann PASSWORD "open sesame" VALID`
	if got := Message(`syntax error at or near "\"open sesame\"": expected a string`, sql, 25, 38); got != `syntax error at or near "***": expected a string` {
		t.Error(got)
	}
	if got := Message(`syntax error at or near "VALID"`, sql, 39, 44); !strings.Contains(got, "VALID") {
		t.Error(got)
	}
}

func FuzzSQL(f *testing.F) {
	for _, sql := range lines(f, "secrets.txt") {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, text string) {
		shown := SQL(text)
		if len(shown) != len(text) {
			t.Fatalf("%q became %q", text, shown)
		}
		for i := range len(text) {
			if shown[i] != text[i] && (shown[i] != '*' || text[i] == '\n') {
				t.Fatalf("%q became %q", text, shown)
			}
		}
	})
}

func BenchmarkSQL(b *testing.B) {
	for _, piece := range []string{
		"SELECT c.customer_id, sum(o.total) AS spent FROM customers c JOIN orders o ON o.date_key = c.first_day WHERE town = 'x';\n",
		"password 'a", "password ", "password=", "password $a$", "crypt(", "token, values ", "://a:", "openrowset('", "password ''' ", "pwd=\"\"a", "/*", "pwd 'a' ",
	} {
		text := strings.Repeat(piece, 1<<20/len(piece))
		b.Run(piece[:min(len(piece), 12)], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				SQL(text)
			}
		})
	}
}
