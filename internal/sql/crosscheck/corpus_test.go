package crosscheck

import (
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/parser"
)

// Every case goes through both grammars, whatever its dialect: the others make good strange input.
func TestCorpusAgrees(t *testing.T) {
	for _, c := range testenv.Corpus(t, "*/*.jsonl") {
		for _, d := range []parser.Dialect{parser.Postgres, parser.MySQL} {
			report := Check(d, parser.Parse(d, c.SQL))
			for _, f := range report.Disagreements {
				t.Errorf("%s as %s: %s: %.300s", c.ID, d, f.Message, c.SQL)
			}
		}
	}
}
