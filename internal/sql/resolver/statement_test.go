package resolver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

func spellOutput(out resolver.Output) string {
	var sources []string
	for _, source := range out.Sources {
		sources = append(sources, spell(source))
	}
	slices.Sort(sources)
	return out.Name + "<" + strings.Join(sources, ",")
}

func TestOutputsAndWritesHaveTheirSources(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT * FROM loans JOIN books USING (book_id) LIMIT 0":                   "book_id<loans.book_id id<loans.id person_id<loans.person_id due<loans.due fine<loans.fine title<books.title price<books.price",
		"SELECT name AS a, 1 AS b FROM people UNION ALL SELECT pin, id FROM cards": "a<cards.pin,people.name b<cards.id",
		"SELECT count(ssn), CASE WHEN id > 1 THEN name END AS c FROM people":       "count<people.ssn:count c<people.id:filter,people.name(case)",
		"CREATE TEMP TABLE t (a) AS SELECT md5(ssn) FROM people; TABLE t":          "a<people.ssn(md5)",
		"SELECT *, a AS b FROM elsewhere":                                          "*<elsewhere.* b<elsewhere.a",
		"INSERT INTO cards SELECT id, ssn FROM people":                             "cards.id<people.id cards.pin<people.ssn",
		"UPDATE cards SET PIN = left(ssn, 4) FROM people":                          "cards.pin<people.ssn(left)",
		"INSERT INTO cards SELECT * FROM elsewhere":                                "cards.id<elsewhere.* cards.pin<elsewhere.*",
	} {
		statements := resolved(t, parser.Postgres, sql)
		last := statements[len(statements)-1]
		var got []string
		for _, out := range last.Outputs {
			got = append(got, spellOutput(out))
		}
		for _, write := range last.Writes {
			got = append(got, write.Table.Name+"."+spellOutput(write.Output))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\n got: %s\nwant: %s", sql, strings.Join(got, " "), want)
		}
	}
}

func TestColumnsTakeTheEnginesNamesAndPlaces(t *testing.T) {
	const pivot = "SELECT * FROM (SELECT name, ssn FROM people) PIVOT "
	for _, c := range []struct {
		dialect   parser.Dialect
		sql, want string
	}{
		{parser.BigQuery, pivot + "(max(ssn) FOR name IN ('a', 1, -1.5, 'b' AS c))", "a _1 minus_1_point_5 c"},
		{parser.BigQuery, pivot + "(max(ssn) m, min(ssn) n FOR name IN ('a', 1))", "m_a n_a m_1 n_1"},
		{parser.Snowflake, pivot + "(max(ssn) FOR name IN ('a', 1, 'b' AS c))", "'a' 1 c"},
		{parser.Snowflake, pivot + "(max(ssn) AS m FOR name IN ('a'))", "'a_m'"},
		{parser.Databricks, pivot + "(max(ssn) AS m FOR name IN ('a'))", "a"},
		{parser.Databricks, pivot + "(max(ssn) AS m, min(ssn) AS n FOR name IN ('a'))", "a_m a_n"},
		{parser.DuckDB, pivot + "(max(ssn) AS m FOR name IN ('a'))", "a_m"},
		{parser.Redshift, pivot + "(max(ssn) AS m FOR name IN ('a'))", "a_m"},
		{parser.BigQuery, "SELECT AS VALUE any_value(c) FROM cards c", "id pin"},
		{parser.BigQuery, "SELECT (SELECT AS STRUCT b.* EXCEPT (price)).* FROM books b", "book_id title"},
		{parser.BigQuery, "SELECT AS VALUE prefs FROM people", "*"},
		{parser.BigQuery, "SELECT e.* FROM people, UNNEST(prefs) e", "*"},
		{parser.BigQuery, "SELECT e.* FROM people p, p.prefs e", "*"},
		{parser.BigQuery, "SELECT * FROM cards, UNNEST(pin) e", "id pin e *"},
		{parser.BigQuery, "SELECT * FROM cards, UNNEST(pin)", "id pin *"},
		{parser.BigQuery, "SELECT * FROM cards, UNNEST(SPLIT(pin)) e WITH OFFSET", "id pin e OFFSET"},
		{parser.BigQuery, "SELECT * FROM UNNEST([STRUCT(1 AS a, 2 AS b), (3, 4)])", "a b"},
		{parser.BigQuery, "SELECT * FROM UNNEST(ARRAY(SELECT AS STRUCT * FROM cards))", "id pin"},
		{parser.Databricks, "SELECT posexplode(tags) FROM people", "pos col"},
		{parser.Databricks, "INSERT INTO books PARTITION (title = 'a', price) SELECT 1, 2", "book_id price"},
	} {
		s := resolved(t, c.dialect, c.sql)[0]
		var got []string
		for _, out := range s.Outputs {
			got = append(got, out.Name)
		}
		for _, write := range s.Writes {
			got = append(got, write.Name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %s\n got: %s\nwant: %s", c.dialect, c.sql, strings.Join(got, " "), c.want)
		}
	}
}

func TestTheCatalogsTypesNameAStructsFields(t *testing.T) {
	for _, c := range []struct {
		dialect         parser.Dialect
		kind, sql, want string
	}{
		{parser.BigQuery, "STRUCT<a INT64, b STRUCT<c INT64, d NUMERIC(4, 2)>>", "SELECT x.* FROM t", "a b"},
		{parser.BigQuery, "ARRAY<STRUCT<a INT64, b INT64>>", "SELECT e.* EXCEPT (a) FROM t, UNNEST(x) e", "b"},
		{parser.BigQuery, "ARRAY<STRUCT<a INT64, b INT64>>", "SELECT * FROM t, t.x", "x a b"},
		{parser.BigQuery, "JSON", "SELECT x.* FROM t", "*"},
		{parser.Databricks, "ARRAY<STRUCT<a: INT, b: INT>>", "SELECT inline(x) FROM t", "a b"},
		{parser.Trino, "ARRAY(ROW(a int, b int))", "SELECT u.* FROM t, UNNEST(x) u", "a b"},
		{parser.DuckDB, "STRUCT(a int, b int)", "SELECT unnest(x) FROM t", "a b"},
		{parser.DuckDB, "STRUCT(a int, b int)[]", "SELECT unnest(x) AS e FROM t", "e"},
	} {
		opts := resolver.Options{Catalog: catalogOf(t, c.dialect, "CREATE TABLE t (x "+c.kind+")")}
		var got []string
		for _, out := range resolver.Statements(parser.Parse(c.dialect, c.sql), opts)[0].Outputs {
			got = append(got, out.Name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s on %s: %v", c.sql, c.kind, got)
		}
	}
}

func TestAReadHasItsPlaceAndPath(t *testing.T) {
	const sql = "WITH c AS (SELECT lower(p.email) AS contact FROM people p) SELECT * FROM c"
	read := resolved(t, parser.Postgres, sql)[0].Reads[0]
	if place := sql[read.Span.Start:read.Span.End]; place != "p.email" {
		t.Errorf("the read is at %q", place)
	}
	var path []string
	for hop := read.Path; hop != nil; hop = hop.Next {
		path = append(path, sql[hop.Span.Start:hop.Span.End])
	}
	if diff := cmp.Diff([]string{"p.email", "lower(p.email)", "contact", "*"}, path); diff != "" {
		t.Error(diff)
	}
}

func TestAJoinNamesItsPeers(t *testing.T) {
	reads := resolved(t, parser.Postgres, "SELECT 1 FROM people JOIN (SELECT pin AS k FROM cards) c ON ssn = k")[0].Reads
	if got := fmt.Sprint(reads[0].Ref(), reads[0].Peers, reads[1].Ref(), reads[1].Peers); got != "lib.cards.pin [lib.people.ssn] lib.people.ssn [lib.cards.pin]" {
		t.Error(got)
	}
}

func TestWhereProvesBounds(t *testing.T) {
	const day = 24 * time.Hour
	june := time.Date(2024, 6, 1, 0, 0, 0, 0, time.UTC)
	for where, want := range map[string][]resolver.Bound{
		"due >= now() - interval '30 days'":         {{Column: "due", Offset: -30 * day}},
		"current_date - interval '1 month' < due":   {{Column: "due", Offset: -32 * day}},
		"due BETWEEN DATE '2024-06-01' AND now()":   {{Column: "due", At: june}, {Column: "due", Upper: true}},
		"id = 1 AND due < '2024-06-01 02:00:00+02'": {{Column: "due", Upper: true, At: june}},
		"due > '2024-06-01' OR true":                nil,
		"NOT due > '2024-06-01'":                    nil,
		"due + interval '9 years' > now()":          nil,
		"due > now() + interval '9999999 days'":     nil,
		"EXISTS (SELECT WHERE due > '2024-06-01')":  nil,
	} {
		got := resolved(t, parser.Postgres, "SELECT 1 FROM loans WHERE "+where)[0].Tables[0].Bounds
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s\n%s", where, diff)
		}
	}
}

func TestProblemsSayWhatIsMeant(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT emial FROM people":         `no table here has a column "emial"; did you mean "email"?`,
		"SELECT peple.id FROM people":      `no table here is called "peple"; did you mean "people"?`,
		"SELECT sum(id) OVER w FROM loans": `no window is called "w"`,
		"SELECT 1 FROM cards":              `"cards" may be any of attic.cards, lib.cards`,
	} {
		opts := resolver.Options{Catalog: catalogOf(t, parser.Postgres, library)}
		if got := resolver.Statements(parser.Parse(parser.Postgres, sql), opts)[0].Problems; len(got) != 1 || got[0].Message != want {
			t.Errorf("%s: %v", sql, got)
		}
	}
}

func chain(n int, link string) string {
	var sql strings.Builder
	sql.WriteString("WITH c0 AS (SELECT id, pin FROM cards)")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&sql, ", c%d AS (%s)", i, strings.ReplaceAll(link, "@", fmt.Sprint("c", i-1)))
	}
	return fmt.Sprintf("%s SELECT * FROM c%d", sql.String(), n)
}

// Each of these would outlast the test's deadline, or its stack, if the work grew faster than the text.
func TestLongStatements(t *testing.T) {
	for name, c := range map[string]struct{ sql, want string }{
		"each CTE read twice": {chain(50, "SELECT * FROM @ UNION ALL SELECT * FROM @"), "cards.id cards.pin"},
		"long chain":          {chain(20_000, "SELECT * FROM @"), "cards.id cards.pin"},
		"doubling stars":      {chain(50, "SELECT *, * FROM @"), "!unparsed-sql"},
		"many arms":           {"SELECT pin FROM cards" + strings.Repeat(" UNION SELECT pin FROM cards", 20_000), "cards.pin cards.pin:group"},
		"many terms":          {"SELECT id" + strings.Repeat(" + id", 50_000) + " FROM cards", "cards.id(operator)"},
	} {
		if got := facts(resolved(t, parser.Postgres, c.sql)); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func FuzzStatements(f *testing.F) {
	for _, c := range readCases(f) {
		f.Add(uint8(c.dialect), c.sql)
	}
	opts := resolver.Options{Catalog: catalogOf(f, parser.Postgres, library), Schema: "lib", Sources: true}
	f.Fuzz(func(t *testing.T, dialect uint8, sql string) {
		parsed := parser.Parse(parser.Dialects()[int(dialect)%len(parser.Dialects())], sql)
		for _, s := range resolver.Statements(parsed, opts) {
			for _, read := range s.Reads {
				if read.Span.Start < 0 || read.Span.Start > read.Span.End || int(read.Span.End) > len(sql) {
					t.Errorf("%s is read at %v", read.Ref(), read.Span)
				}
			}
		}
		resolver.NewCatalog().Define([][]parser.Statement{parsed}, resolver.Options{})
	})
}

// Each of these costs the square of its length.
func TestCostlyStatementsAreRefused(t *testing.T) {
	many := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i+1)
		}
		return text.String()
	}
	for name, sql := range map[string]string{
		"joins":     "SELECT 1 FROM cards" + many(15_000, " JOIN books b%[1]d ON b%[1]d.price = 0"),
		"natural":   "SELECT 1 FROM cards" + many(4000, " NATURAL JOIN (SELECT 1 AS c%[1]d) s%[1]d"),
		"positions": "SELECT 0" + many(11_000, ", %d") + " ORDER BY 1" + many(11_000, ", %d"),
		"excluded":  "SELECT * EXCLUDE (c0" + many(11_000, ", c%d") + ") FROM (SELECT 0 AS c0" + many(11_000, ", 0 AS c%d") + ")",
	} {
		problems := resolved(t, parser.Snowflake, sql)[0].Problems
		if len(problems) != 1 || !strings.Contains(problems[0].Message, "100 million steps") {
			t.Errorf("%s: got %.200v", name, problems)
		}
	}
}
