package crosscheck

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/govlint/govlint/internal/testenv"
	"github.com/govlint/govlint/parser"
)

type corpusCase struct{ ID, Dialect, SQL string }

func corpus(t testing.TB, pattern string) (cases []corpusCase) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus"), pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c corpusCase
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// Every case goes through both grammars, whatever its dialect: the others make good strange input.
func TestCorpusAgrees(t *testing.T) {
	for _, c := range corpus(t, "*/*.jsonl") {
		for _, d := range []parser.Dialect{parser.Postgres, parser.MySQL} {
			report := Check(d, parser.Parse(d, c.SQL))
			for _, f := range report.Disagreements {
				t.Errorf("%s as %s: %s: %.300s", c.ID, d, f.Message, c.SQL)
			}
		}
	}
}
