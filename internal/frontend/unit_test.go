package frontend

import (
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/parser"
)

// cells makes a unit of each line of a file, all in one session.
func cells(file string) *Document {
	doc := &Document{}
	start := 0
	for line := range strings.Lines(file) {
		var b source.Builder
		b.Copy(line, start)
		doc.Units = append(doc.Units, Unit{SQL: b.String(), Map: b.Map(), Session: "main"})
		start += len(line)
	}
	return doc
}

func TestTheUnitsOfASessionAreJoined(t *testing.T) {
	const file = "CREATE TEMP VIEW v AS SELECT 1 -- no semicolon\nSELECT unknown FROM v\n"
	doc := cells(file)
	doc.Units[1].Holes = []Hole{{Span: source.Span{Start: 7, End: 14}}}
	scripts := doc.Scripts()
	if len(scripts) != 1 || len(parser.Parse(parser.Postgres, scripts[0].SQL)) != 2 {
		t.Fatalf("got %+v", scripts)
	}
	hole := scripts[0].Map.Source(scripts[0].Holes[0].Span)
	if got := file[hole.Start:hole.End]; got != "unknown" {
		t.Errorf("the hole is now at %q", got)
	}
}

func TestAUnitThatIsLeftOpenHidesNoOther(t *testing.T) {
	for _, file := range []string{
		"SELECT '\nSELECT email FROM people\nSELECT 1 --'\n",
		"SELECT 1 /*\nSELECT email FROM people\nSELECT 1 --*/\n",
		"/*\nSELECT email FROM people\nSELECT 1 --*/\n",
	} {
		for _, dialect := range parser.Dialects() {
			doc := cells(file)
			for i := range doc.Units {
				doc.Units[i].Dialect = dialect
			}
			seen := false
			for _, script := range doc.Scripts() {
				for _, s := range parser.Parse(dialect, script.SQL) {
					seen = seen || script.SQL[s.Span().Start:s.Span().End] == "SELECT email FROM people"
				}
			}
			if !seen {
				t.Errorf("%s: the second cell of %q was swallowed", dialect, file)
			}
		}
	}
}
