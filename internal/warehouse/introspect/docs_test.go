package introspect

import (
	"database/sql"
	"encoding/csv"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// documentedQuery returns the export query under a heading of docs/catalog.md.
func documentedQuery(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile(testenv.Root("docs", "catalog.md"))
	if err != nil {
		t.Fatal(err)
	}
	found := regexp.MustCompile("(?s)### " + heading + "[^#]*?```sql(.*?)```").FindSubmatch(page)
	if found == nil {
		t.Fatalf("docs/catalog.md has no query for %s", heading)
	}
	return string(found[1])
}

func TestDocumentedQueriesNameWhatIsRead(t *testing.T) {
	for heading, dialect := range map[string]parser.Dialect{
		"PostgreSQL": parser.Postgres, "MySQL": parser.MySQL, "Snowflake": parser.Snowflake, "BigQuery": parser.BigQuery,
		"Databricks": parser.Databricks, "Redshift": parser.Redshift, "DuckDB": parser.DuckDB, "Trino": parser.Trino, "SQL Server": parser.TSQL,
	} {
		var names []string
		for _, output := range resolver.Statements(parser.Parse(dialect, documentedQuery(t, heading)), resolver.Options{Sources: true})[0].Outputs {
			names = append(names, output.Name)
		}
		if h, ok := readHeader(names); !ok || min(h.schema, h.position, h.dataType, h.tableType, h.definition) < 0 {
			t.Errorf("%s: a field is missing from %q", heading, names)
		}
	}
}

func TestDocumentedQueriesRun(t *testing.T) {
	for _, server := range []struct {
		heading, driver string
		dialect         parser.Dialect
		dsn             func(*testing.T) string
	}{
		{"PostgreSQL", "pgx", parser.Postgres, func(t *testing.T) string { return testenv.Postgres(t) }},
		{"MySQL", "mysql", parser.MySQL, func(t *testing.T) string { return testenv.MySQL(t).FormatDSN() }},
	} {
		t.Run(server.heading, func(t *testing.T) {
			dsn := server.dsn(t)
			execute(t, server.driver, dsn, "CREATE TABLE people (id int, email text, tagged text GENERATED ALWAYS AS (replace(email, 'a', 'b')) STORED)")
			execute(t, server.driver, dsn, "CREATE VIEW contacts AS SELECT id, reverse(email) AS k FROM people WHERE email <> 'a,\"b'")
			text := exportCSV(t, server.driver, dsn, documentedQuery(t, server.heading))
			r, err := Files([]source.File{{Path: "columns.csv", Text: text}}, Options{Dialect: &server.dialect})
			expect(t, r, err, "contacts: id<people.id k<reverse:people.email", "people: id email tagged<replace:people.email")
		})
	}
}

func TestPostgresExportHasWhatALiveImportHas(t *testing.T) {
	dsn := testenv.Postgres(t)
	execute(t, "pgx", dsn, `CREATE SCHEMA marts; CREATE SCHEMA sys; CREATE TABLE sys.keys (secret text);
		CREATE TABLE people (id int, note text) PARTITION BY RANGE (id); CREATE TABLE people_1 PARTITION OF people DEFAULT;
		CREATE TABLE marts.people (note text);
		CREATE VIEW marts.notes AS SELECT note AS x FROM public.people;
		CREATE MATERIALIZED VIEW marts.kept AS SELECT note AS y FROM public.people`)
	live, err := Server(t.Context(), dsn, Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := read("columns.csv", exportCSV(t, "pgx", dsn, documentedQuery(t, "PostgreSQL")))
	expect(t, r, err, outline(live)...)
	for _, view := range []string{"notes", "kept"} {
		if got := originsOf(r, view); got != "public.people.note" {
			t.Errorf("%s comes from %s", view, got)
		}
	}
}

func TestDuckDBExport(t *testing.T) {
	script := `CREATE SCHEMA marts; CREATE TABLE people (note text); CREATE TABLE marts.people (note text);
		CREATE VIEW marts.notes AS SELECT note AS x FROM people;` + documentedQuery(t, "DuckDB")
	text, err := exec.CommandContext(t.Context(), testenv.Program(t, "duckdb"), "-csv", "-c", script).Output()
	if err != nil {
		t.Fatal(err)
	}
	r, err := Files([]source.File{{Path: "columns.csv", Text: string(text)}}, Options{Dialect: new(parser.DuckDB)})
	expect(t, r, err, "notes: x<people.note", "people: note", "people: note")
	if got := originsOf(r, "notes"); got != "marts.people.note" {
		t.Errorf("the view comes from %s", got)
	}
}

func exportCSV(t *testing.T, driver, dsn, query string) string {
	t.Helper()
	db, err := sql.Open(driver, dsn)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	names, _ := rows.Columns()
	records, into := [][]string{names}, make([]any, len(names))
	for i := range into {
		into[i] = new(sql.NullString)
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			t.Fatal(err)
		}
		record := make([]string, len(into))
		for i, value := range into {
			record[i] = value.(*sql.NullString).String
		}
		records = append(records, record)
	}
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(records); err != nil || rows.Err() != nil {
		t.Fatal(err, rows.Err())
	}
	return text.String()
}
