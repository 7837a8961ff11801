package syntax

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

func dialectNamed(t testing.TB, name string) *Dialect {
	t.Helper()
	for _, d := range Dialects {
		if d.Name == name {
			return d
		}
	}
	t.Fatalf("no dialect %q", name)
	return nil
}

// mustParse reports each refused statement with the text around the fault.
func mustParse(t *testing.T, d *Dialect, id, sql string) {
	t.Helper()
	for _, u := range Parse(d, sql) {
		if err := u.Err(); err != nil {
			at := int(err.Start)
			near := sql[max(at-70, 0):at] + "‸" + sql[at:min(at+50, len(sql))]
			t.Errorf("%s %s: %s: %s", d.Name, id, err.Message, strings.Join(strings.Fields(near), " "))
		}
	}
}

// invalidCase has a comma before FROM, which the engine refuses too.
const invalidCase = "trino/athena/select_cast_withtimezone/1"

func TestCorpusParses(t *testing.T) {
	for _, c := range testenv.Corpus(t, "*/*.jsonl") {
		if c.ID != invalidCase {
			mustParse(t, dialectNamed(t, c.Dialect), c.ID, c.SQL)
		}
	}
}

func TestCorpusSchemasParse(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus", "reads", "schemas"), "*.sql"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no schemas: %v", err)
	}
	for _, file := range append(files, testenv.Shared(t, "estates", "clinic", "schema.sql")) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		dialect := "postgres"
		if parts := strings.Split(filepath.Base(file), "."); len(parts) == 3 {
			dialect = parts[1]
		} else if parts[0] == "sakila" {
			dialect = "mysql"
		}
		mustParse(t, dialectNamed(t, dialect), filepath.Base(file), string(data))
	}
}
