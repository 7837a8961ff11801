package testenv

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// A Case is some SQL from the outside corpus.
type Case struct{ ID, Dialect, SQL string }

// Corpus returns the cases in the corpus files that match a pattern.
func Corpus(t testing.TB, pattern string) (cases []Case) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(Shared(t, "corpus"), pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c Case
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}
