package resolver_test

import (
	"os"
	"strings"
	"testing"

	"github.com/govlint/govlint/parser"
)

type readCase struct {
	dialect   parser.Dialect
	sql, want string
}

// Each dialect's file holds paragraphs of SQL that end in a line "=> facts". A read is
// table.column, then its use unless that is output, or else the function that changes it.
func readCases(t testing.TB) []readCase {
	t.Helper()
	var cases []readCase
	for _, dialect := range parser.Dialects() {
		text, err := os.ReadFile("testdata/reads/" + dialect.String() + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for paragraph := range strings.SplitSeq(string(text), "\n\n") {
			sql, want, _ := strings.Cut(paragraph, "\n=>")
			cases = append(cases, readCase{dialect, sql, sorted(want)})
		}
	}
	return cases
}

func TestReads(t *testing.T) {
	for _, c := range readCases(t) {
		statements := resolved(t, c.dialect, c.sql)
		if got := facts(statements); got != c.want {
			t.Errorf("%s: %s\n got: %s\nwant: %s\n%v", c.dialect, c.sql, got, c.want, statements[len(statements)-1].Problems)
		}
	}
}
