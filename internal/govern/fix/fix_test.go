package fix_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

const schema = `
CREATE TABLE people (id int, email text, born int, city text);
CREATE TABLE orders (id int, person int, total int);
CREATE TABLE archive (note text, short varchar(20), n int);
CREATE TABLE odd ("userId" int, MixedCase int, "order" int, email text);`

var now = evaluator.Context{Now: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)}

func load(t testing.TB, dialect, ddl, policy string) *project.Project {
	t.Helper()
	p, err := project.Load(fstest.MapFS{
		"govlint.yaml":    {Data: []byte("catalog: [schema.sql]\ndialect: " + dialect)},
		"schema.sql":      {Data: []byte(ddl)},
		"policies/p.yaml": {Data: []byte(policy)},
	}, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func maskPolicy(columns, allowIn, function, rewrite string) string {
	return `{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: p}, spec: {selector: {columns: [` + columns + `]},
  accessControl: {masking: {type: hash, satisfiedBy: [` + function + `], allowIn: [` + allowIn + `], rewrite: "` + rewrite + `"}}}}`
}

// outcome is the fixed text; or, after "held: ", the text with the first fix that needs a person; or "none".
func outcome(t *testing.T, dialect, allowIn, sql string, drop bool) string {
	t.Helper()
	ddl := schema
	if dialect != "postgres" {
		ddl, _, _ = strings.Cut(schema, "CREATE TABLE odd")
		ddl += "CREATE TABLE odd (email text);"
	}
	p := load(t, dialect, ddl, maskPolicy("people.email, people.born, odd.email, db.s.open.email", allowIn, "m", "m({})"))
	r, err := fix.SQL(p.Engine(), sql, now, fix.Options{Drop: drop})
	switch {
	case err != nil:
		t.Fatal(err)
	case r.SQL != sql:
		return r.SQL
	case len(r.Fixes) > 0:
		return "held: " + fix.Apply(sql, r.Fixes[0].Edits)
	}
	return "none"
}

type example struct{ dialect, allowIn, sql, want string }

func run(t *testing.T, drop bool, examples []example) {
	for _, e := range examples {
		if got := outcome(t, e.dialect, e.allowIn, e.sql, drop); got != e.want {
			t.Errorf("%s, allowIn [%s]: %q\n got %q\nwant %q", e.dialect, e.allowIn, e.sql, got, e.want)
		}
	}
}

const (
	pg      = "postgres"
	anyUses = "join, filter, group, order, count"
)

func TestMask(t *testing.T) {
	run(t, false, []example{
		{pg, "", "SELECT id, email FROM people", "SELECT id, m(email) AS email FROM people"},
		{pg, "", "select p.email e, /* why */ born -- é\r\nfrom people p", "select m(p.email) e, /* why */ m(born) as born -- é\r\nfrom people p"},
		{pg, "", "SELECT lower(email) FROM people", "SELECT m(lower(email)) AS lower FROM people"},
		{pg, "", "SELECT (email) FROM people", "SELECT (m(email)) AS email FROM people"},
		{pg, "", "SELECT m(email), email AS raw FROM people", "SELECT m(email), m(email) AS raw FROM people"},
		{pg, "", "SELECT 'to ' || email AS line FROM people", "SELECT 'to ' || m(email) AS line FROM people"},
		{pg, "", "SELECT coalesce(born, 0) AS b, coalesce(email, '-') AS e FROM people", "SELECT m(coalesce(born, 0)) AS b, coalesce(m(email), '-') AS e FROM people"},
		{pg, "", "SELECT string_agg(email, ',') FROM people", "SELECT string_agg(m(email), ',') FROM people"},
		{pg, "", "SELECT (SELECT email FROM people WHERE id = person) FROM orders", "SELECT (SELECT m(email) AS email FROM people WHERE id = person) FROM orders"},
		{pg, "", "WITH c AS (SELECT lower(email) AS e FROM people) SELECT c.e FROM c", "WITH c AS (SELECT lower(email) AS e FROM people) SELECT m(c.e) AS e FROM c"},
		{pg, "", "WITH c AS (SELECT array_agg(email) AS e FROM people) SELECT e FROM c", "WITH c AS (SELECT array_agg(m(email)) AS e FROM people) SELECT e FROM c"},
		{pg, "", "DELETE FROM people RETURNING email", "DELETE FROM people RETURNING m(email) AS email"},
		{pg, "", "SELECT email FROM people UNION ALL SELECT 'x'", "SELECT m(email) AS email FROM people UNION ALL SELECT 'x'"},
		{pg, "", "COPY (SELECT email FROM people) TO STDOUT", "COPY (SELECT m(email) AS email FROM people) TO STDOUT"},
		{pg, "", "SELECT oops FROM; SELECT email FROM people;", "SELECT oops FROM; SELECT m(email) AS email FROM people;"},
		{"tsql", "", "SELECT e = [email], [born] FROM people", "SELECT e = m([email]), m([born]) AS [born] FROM people"},

		// A mask in these places would not run, or would make nonsense.
		{pg, "", "SELECT born + 1 FROM people", "none"},
		{pg, "", "SELECT split_part(email, '@', 2) FROM people", "none"},
		{pg, "", "SELECT born FROM people UNION ALL SELECT 0", "none"},
		{pg, "", "SELECT id FROM people WHERE born > 1950", "none"},
		{pg, "", "SELECT id FROM people WHERE email LIKE 'a%'", "none"},
		{pg, "", "UPDATE people SET email = lower(email)", "none"},
		{pg, "", "TABLE people", "none"},
	})
}

func TestKeysKeepTheRawValueWhereAllowed(t *testing.T) {
	run(t, false, []example{
		{pg, anyUses, "SELECT email FROM people ORDER BY email LIMIT 5", "SELECT m(email) AS email FROM people ORDER BY people.email LIMIT 5"},
		{pg, anyUses, "SELECT p.email, count(*) FROM people p GROUP BY 1 ORDER BY 1", "SELECT m(p.email) AS email, count(*) FROM people p GROUP BY p.email ORDER BY p.email"},
		{pg, anyUses, "SELECT email || city AS k FROM people GROUP BY email || city", "SELECT m(email || city) AS k FROM people GROUP BY email || city"},
		{pg, anyUses, "SELECT DISTINCT ON (email) email FROM people ORDER BY email", "SELECT DISTINCT ON (people.email) m(email) AS email FROM people ORDER BY people.email"},
		{pg, anyUses, "SELECT email FROM people WHERE email LIKE 'a%'", "SELECT m(email) AS email FROM people WHERE email LIKE 'a%'"},
		{"bigquery", anyUses, "SELECT email FROM people GROUP BY email", "SELECT m(email) AS email FROM people GROUP BY people.email"},
		{pg, "", "SELECT email FROM people ORDER BY email", "held: SELECT m(email) AS email FROM people ORDER BY email"},
		{pg, "", "SELECT p.email FROM people p ORDER BY p.email", "held: SELECT m(p.email) AS email FROM people p ORDER BY m(p.email)"},
	})
}

func TestWhatCouldChangeRowsIsHeld(t *testing.T) {
	run(t, false, []example{
		{pg, anyUses, "SELECT DISTINCT email FROM people", "held: SELECT DISTINCT m(email) AS email FROM people"},
		{pg, anyUses, "SELECT email FROM people UNION SELECT city FROM people", "held: SELECT m(email) AS email FROM people UNION SELECT city FROM people"},
		{pg, "", "SELECT email FROM people ORDER BY 1 LIMIT 5", "held: SELECT m(email) AS email FROM people ORDER BY 1 LIMIT 5"},
		{pg, "", "SELECT email, count(*) FROM people GROUP BY email", "held: SELECT m(email) AS email, count(*) FROM people GROUP BY m(email)"},
		{pg, "", "SELECT id FROM people WHERE email IN ('a', 'b')", "held: SELECT id FROM people WHERE m(email) IN (m('a'), m('b'))"},
		{pg, "", "SELECT max(email) FROM people", "held: SELECT max(m(email)) FROM people"},
		{pg, "", "SELECT rank() OVER (ORDER BY email) FROM people", "held: SELECT rank() OVER (ORDER BY m(email)) FROM people"},
		{pg, "", "SELECT email, born FROM people WHERE born = 1", "SELECT m(email) AS email, born FROM people WHERE born = 1"},
	})
}

func TestWrites(t *testing.T) {
	run(t, false, []example{
		{pg, "", "INSERT INTO archive (note) SELECT email FROM people", "INSERT INTO archive (note) SELECT m(email) AS email FROM people"},
		{pg, "", "INSERT INTO archive (short) SELECT email FROM people", "held: INSERT INTO archive (short) SELECT m(email) AS email FROM people"},
		{pg, "", "INSERT INTO archive (n) SELECT born FROM people", "none"},
		{pg, "", "CREATE TEMP TABLE t AS SELECT email FROM people; SELECT email FROM t", "CREATE TEMP TABLE t AS SELECT m(email) AS email FROM people; SELECT email FROM t"},
		{
			pg, anyUses, "CREATE TEMP TABLE t AS SELECT email FROM people; SELECT 1 FROM t WHERE email = 'a'",
			"held: CREATE TEMP TABLE t AS SELECT m(email) AS email FROM people; SELECT 1 FROM t WHERE email = 'a'",
		},
	})
}

func TestALongScriptIsFixedInFull(t *testing.T) {
	var sql strings.Builder
	sql.WriteString("SET search_path = public; CREATE TABLE log (n int);\n")
	for i := range 1500 {
		fmt.Fprintf(&sql, "INSERT INTO log VALUES (1); CREATE TEMP TABLE t%d AS SELECT email FROM people; SELECT email FROM t%[1]d;\n", i)
	}
	if got := strings.Count(outcome(t, pg, "", sql.String(), false), "m(email)"); got != 1500 {
		t.Errorf("%d masks, want one for each table", got)
	}
}

func TestAChainOfCTEsIsFixedUnlessAbsurdlyDeep(t *testing.T) {
	for depth, fixed := range map[int]bool{1500: true, 20_000: false} {
		var sql strings.Builder
		sql.WriteString("WITH c0 AS (SELECT id, email FROM people)")
		for i := range depth {
			fmt.Fprintf(&sql, ", c%d AS (SELECT * FROM c%d)", i+1, i)
		}
		fmt.Fprintf(&sql, " SELECT email FROM c%d", depth)
		if got := outcome(t, "snowflake", "", sql.String(), false); strings.Contains(got, "SELECT m(email) AS email FROM") != fixed {
			t.Errorf("%d deep: got %.40s", depth, got)
		}
	}
}

func TestStars(t *testing.T) {
	run(t, false, []example{
		{pg, "", "SELECT * FROM people", "SELECT id, m(email) AS email, m(born) AS born, city FROM people"},
		{pg, "", "select\r\n\t*\r\nfrom people", "select\r\n\tid,\r\n\tm(email) as email,\r\n\tm(born) as born,\r\n\tcity\r\nfrom people"},
		{pg, "", "SELECT * FROM orders o JOIN people p ON p.id = person", "SELECT o.*, p.id, m(p.email) AS email, m(p.born) AS born, p.city FROM orders o JOIN people p ON p.id = person"},
		{pg, "", "SELECT * FROM orders o JOIN people p USING (id)", "SELECT id, o.person, o.total, m(p.email) AS email, m(p.born) AS born, p.city FROM orders o JOIN people p USING (id)"},
		{pg, "", "WITH c AS (SELECT * FROM odd) SELECT c.* FROM c", `WITH c AS (SELECT * FROM odd) SELECT c."userId", c.MixedCase, c."order", m(c.email) AS email FROM c`},
		{pg, "", "SELECT * FROM db.s.open", "none"},
		{"snowflake", "", "SELECT * FROM db.s.open", "SELECT * REPLACE (m(email) AS email) FROM db.s.open"},
		{"bigquery", "", "SELECT * EXCEPT (born) FROM people", "SELECT * EXCEPT (born) REPLACE (m(email) AS email) FROM people"},
		{"redshift", "", "SELECT * EXCLUDE born FROM people", "SELECT id, m(email) AS email, city FROM people"},
		{"databricks", "", "SELECT * FROM db.s.open", "held: SELECT * EXCEPT (email), m(email) AS email FROM db.s.open"},
	})
}

func TestDrop(t *testing.T) {
	run(t, true, []example{
		{pg, "", "SELECT email, id, born FROM people", "SELECT id FROM people"},
		{pg, "", "SELECT id, m(email), email, born, city FROM people", "SELECT id, m(email), city FROM people"},
		{pg, "", "SELECT\n  id, -- key\n  email,\n  city,\n  born\nFROM people", "SELECT\n  id, -- key\n  city\nFROM people"},
		{pg, "", "SELECT id, -- a, b\n  email -- c\nFROM people", "SELECT id -- a, b\n  -- c\nFROM people"},
		{pg, "", "SELECT id\r\n  , email\r\n  , city\r\nFROM people", "SELECT id\r\n  , city\r\nFROM people"},
		{pg, "", "SELECT born + 1 AS b, id, city FROM people ORDER BY 3, 2", "SELECT id, city FROM people ORDER BY 2, 1"},
		{pg, anyUses, "SELECT email AS e, count(*) FROM people GROUP BY 1 ORDER BY e, 2", "SELECT count(*) FROM people GROUP BY email ORDER BY email, 1"},
		{pg, "", "SELECT id, city FROM people UNION ALL SELECT id, email FROM people", "SELECT id FROM people UNION ALL SELECT id FROM people"},
		{pg, anyUses, "SELECT a.email, b.id FROM people a, people b ORDER BY email", "SELECT b.id FROM people a, people b ORDER BY a.email"},
		{pg, "", "SELECT * FROM people", "SELECT id, city FROM people"},
		{"snowflake", "", "SELECT * FROM people", "SELECT * EXCLUDE (email, born) FROM people"},
		{"bigquery", "", "SELECT * FROM db.s.open", "SELECT * EXCEPT (email) FROM db.s.open"},
		{"duckdb", "", "SELECT * EXCLUDE born FROM people", "SELECT * EXCLUDE (born, email) FROM people"},
		{pg, "", "SELECT DISTINCT city, email FROM people", "held: SELECT DISTINCT city FROM people"},
		{pg, "", "SELECT 1, max(email) FROM people", "held: SELECT 1 FROM people"},
		{pg, "", "SELECT email FROM people", "none"},
		{pg, "", "INSERT INTO archive (n, note) SELECT id, email FROM people", "none"},
	})
}

func TestARewriteThatIsNotTheMaskIsNotOffered(t *testing.T) {
	for _, rewrite := range []string{"upper({})", "m({}", "m({}); DROP TABLE people; SELECT 1"} {
		p := load(t, pg, schema, maskPolicy("people.email", "", "m", rewrite))
		r, err := fix.SQL(p.Engine(), "SELECT email FROM people", now, fix.Options{})
		if err != nil || len(r.Fixes) > 0 || len(r.Unfixed) != 1 {
			t.Errorf("rewrite %q: got %+v, %v", rewrite, r, err)
		}
	}
}

func TestEncodeKeepsTheEncoding(t *testing.T) {
	for original, want := range map[string]string{
		"a\xe9": "é", "\xef\xbb\xbfa": "\xef\xbb\xbfé", "\xff\xfea\x00": "\xff\xfe\xe9\x00", "\xfe\xff\x00a": "\xfe\xff\x00\xe9",
	} {
		if got, err := fix.Encode("é", []byte(original)); err != nil || string(got) != want {
			t.Errorf("like %q: got %q, %v; want %q", original, got, err, want)
		}
	}
	if _, err := fix.Encode("a", []byte("\xff\xfe\x00\xd8a\x00")); err == nil {
		t.Error("a lone surrogate would be lost, and that was not refused")
	}
}

// FuzzFix holds that any text gets an answer, and that fixing is finished in one go.
func FuzzFix(f *testing.F) {
	for i, seed := range []string{
		"SELECT * FROM orders o JOIN people p USING (id) ORDER BY 3",
		"WITH c AS (SELECT lower(email) e, born FROM people GROUP BY 1, 2) SELECT *, e || 'x' FROM c UNION ALL SELECT 'a', NULL, 'b'",
		"CREATE TEMP TABLE t AS SELECT id, email /* , */ , born FROM people; SELECT DISTINCT ON (email) * FROM t",
		"SELECT * EXCLUDE (id) REPLACE (email AS city) FROM people, db.s.open WHERE born IN (1, -2)",
	} {
		f.Add(seed, uint8(2*i), i%2 == 0)
	}
	p := load(f, pg, schema, maskPolicy("people.email, people.born, db.s.open.email", "order", "m", "m({})"))
	f.Fuzz(func(t *testing.T, sql string, dialect uint8, drop bool) {
		opts := fix.Options{Drop: drop}
		e := p.Engine().WithDialect(parser.Dialects()[int(dialect)%len(parser.Dialects())]).WithoutCrossCheck()
		r, err := fix.SQL(e, sql, now, opts)
		if err != nil {
			t.Fatal(err)
		}
		for _, made := range r.Fixes {
			if merged, ok := fix.Merge(made.Edits); !ok || fix.Apply(sql, merged) == sql {
				t.Errorf("%q: edits %+v", sql, made.Edits)
			}
		}
		if again, _ := fix.SQL(e, r.SQL, now, opts); len(again.Fixes)+len(again.Unfixed) > len(r.Fixes)+len(r.Unfixed)+1 {
			t.Errorf("%q became %q, which has more findings", sql, r.SQL)
		}
	})
}

// A trial for each column would use up the budget long before the last.
func TestWideStatement(t *testing.T) {
	const width = 1500
	columns := func(format string) string {
		list := make([]string, width)
		for i := range list {
			list[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
		}
		return strings.Join(list, ", ")
	}
	p := load(t, pg, "CREATE TABLE t ("+columns("c# text")+")", maskPolicy(columns("t.c#"), "join", "m", "m({})"))
	masked := "SELECT " + columns("m(c#) AS c#") + " FROM t"
	const filter = " WHERE c700 = 'x'"
	for _, e := range []struct{ sql, want, held string }{
		{"SELECT * FROM t", masked, ""},
		{"SELECT " + columns("c#") + " FROM t", masked, ""},
		{"SELECT " + columns("c#") + " FROM t" + filter, strings.Replace(masked, "m(c700) AS c700", "c700", 1) + filter, "mask t.c700"},
	} {
		r, err := fix.SQL(p.Engine(), e.sql, now, fix.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var held string
		for _, f := range r.Fixes {
			if f.Caution != "" {
				held += f.Summary
			}
		}
		if r.SQL != e.want || len(r.Fixes) != width || held != e.held {
			t.Fatalf("%.20s: %d fixes, held %q, and the text is right: %v", e.sql, len(r.Fixes), held, r.SQL == e.want)
		}
		// A listed column's fix changes that column alone.
		if got, want := fix.Apply(e.sql, r.Fixes[0].Edits), strings.Replace(e.sql, "c0,", "m(c0) AS c0,", 1); want != e.sql && got != want {
			t.Errorf("the first fix gives %.80s", got)
		}
	}
}
