package detect_test

import (
	"testing"

	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/parser"
)

func TestDoubleQuotesAmongBigQueryFiles(t *testing.T) {
	for text, want := range map[string]parser.Dialect{
		`SELECT "email" FROM members`:                        parser.Postgres,
		`SELECT "a" AS b`:                                    parser.BigQuery,
		`SELECT a FROM t WHERE a LIKE "%b%"`:                 parser.BigQuery,
		`SELECT AS STRUCT a FROM t WHERE a = "b"`:            parser.BigQuery,
		`SELECT "email" FROM members WHERE "% of a" IS NULL`: parser.Postgres,
	} {
		if got := detect.Choose([]string{text}, parser.BigQuery).Dialect; got != want {
			t.Errorf("%s is taken for %s, want %s", text, got, want)
		}
	}
}
