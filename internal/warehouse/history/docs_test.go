package history

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

func TestDocumentedQueriesGiveWhatIsRead(t *testing.T) {
	page, err := os.ReadFile(testenv.Root("docs", "audit.md"))
	if err != nil {
		t.Fatal(err)
	}
	for heading, source := range map[string]Source{"Snowflake": Snowflake, "BigQuery": BigQuery, "Databricks": Databricks, "Redshift": Redshift} {
		query := regexp.MustCompile("(?s)### " + heading + "[^#]*?```sql(.*?)```").FindSubmatch(page)
		if query == nil {
			t.Fatalf("docs/audit.md has no query for %s", heading)
		}
		var names, cells []string
		for _, output := range resolver.Statements(parser.Parse(dialects[source], string(query[1])), resolver.Options{})[0].Outputs {
			names = append(names, output.Name)
			cell := "0"
			if strings.HasSuffix(output.Name, "_time") {
				cell = "2026-01-05"
			}
			cells = append(cells, cell)
		}
		entries, _, err := readAll(t, Options{}, strings.Join(names, ",")+"\n"+strings.Join(cells, ",")+"\n")
		if err != nil || len(entries) != 1 {
			t.Fatalf("%s: %v, %v", heading, entries, err)
		}
		if e := entries[0]; e.Dialect != dialects[source] || e.SQL != "0" || e.User != "0" || e.Connection != "0" || e.Time.IsZero() {
			t.Errorf("%s: %+v", heading, e)
		}
	}
}
