package fix_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/govern/fix"
)

const clinic = `
CREATE TABLE people (id int, email text, born date, city text, phone varchar(20));
CREATE TABLE archive (id int, note text);
CREATE TABLE contacts (id int, address text);
CREATE TABLE shown (id int, note text);
CREATE VIEW notes AS SELECT note FROM shown;
CREATE VIEW ages AS SELECT born FROM people;
CREATE VIEW either AS SELECT email AS x FROM people UNION ALL SELECT md5(email) FROM people;`

// A situation is a script in a project whose other file is other. Want is the fixed
// script, or else a part of the reason why nothing is applied, after "held: " or "none: ".
type situation struct{ dialect, sql, other, want string }

func expect(t *testing.T, drop bool, situations []situation) {
	t.Helper()
	for _, s := range situations {
		p := load(t, s.dialect, clinic, maskPolicy("people.email, people.born, people.phone, contacts.address, db.s.fresh.email", anyUses, "md5", "md5({})"))
		files := map[string]string{"own.sql": s.sql, "other.sql": s.other}
		opts := fix.Options{Drop: drop, Path: "own.sql"}
		list := func() ([]string, error) { return slices.Sorted(maps.Keys(files)), nil }
		opts.Project = fix.NewProject(p.Engine(), list, func(path string) (string, error) { return files[path], nil })
		r, err := fix.SQL(p.Engine(), s.sql, now, opts)
		if err != nil {
			t.Fatal(err)
		}
		got := r.SQL
		switch {
		case r.SQL != s.sql:
		case len(r.Fixes) > 0:
			got = "held: " + r.Fixes[0].Caution
		case len(r.Unfixed) > 0:
			got = "none: " + r.Unfixed[0].Reason
		}
		kind, reason, _ := strings.Cut(s.want, ": ")
		if got != s.want && (!strings.HasPrefix(got, kind+": ") || !strings.Contains(got, reason)) {
			t.Errorf("%s: %s\n got %s\nwant %s", s.dialect, s.sql, got, s.want)
		}
	}
}

const (
	makeTable = "CREATE TEMP TABLE t AS SELECT id, email FROM people;\n"
	maskedIt  = "CREATE TEMP TABLE t AS SELECT id, md5(email) AS email FROM people;\n"
)

func TestRowsThatGoWhereTheyAreNotFollowedAreHeld(t *testing.T) {
	situations := []situation{
		{pg, "DO $$ DECLARE a int; b text; BEGIN SELECT id, email INTO a, b FROM people; END $$", "", "held: DO"},
		{pg, "CREATE FUNCTION f() RETURNS TABLE (a int, b date) LANGUAGE sql AS $$ SELECT id, born FROM people $$", "", "held: return type"},
		{pg, "DECLARE c CURSOR FOR SELECT id, email FROM people", "", "held: cursor"},
		{pg, "PREPARE q AS SELECT id, email FROM people", "", "held: PREPARE"},
		{pg, "SELECT id, email FROM people \\gset", "", `held: \gset`},
		{pg, "COPY (SELECT id, email FROM people) TO STDOUT (FORMAT csv, FORCE_QUOTE (email))", "", "held: options"},
		{pg, "COPY (SELECT id, email FROM people) TO '/x/a.csv'", "COPY archive FROM '/x/a.csv'", "held: other.sql:1 may read the exported file"},
		{pg, "CREATE OR REPLACE VIEW v AS SELECT id, phone FROM people", "", "held: OR REPLACE"},
		{"mysql", "SELECT id, email INTO @a, @b FROM people", "", "held: variables"},
		{"tsql", "SELECT @a = id, @b = email FROM people", "", "held: variables"},
		{"tsql", "CREATE PROCEDURE p AS SELECT id, email FROM people", "", "held: callers"},
		{"snowflake", "SELECT id, email FROM people; SELECT $2 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))", "", "held: RESULT_SCAN"},
		{"snowflake", "BEGIN SELECT id, email FROM people; END", "", "held: block"},
		{"bigquery", "CREATE TABLE d.t PARTITION BY born AS SELECT id, born FROM people", "", "held: options"},
		{"redshift", "CREATE TABLE t DISTKEY(2) AS SELECT id, email, city FROM people", "", "held: options"},
	}
	expect(t, false, situations)
	expect(t, true, situations)
}

func TestLaterStatements(t *testing.T) {
	const harmless = "ANALYZE t; CREATE INDEX ON t (id); SELECT count(*) FROM t; SELECT * FROM t ORDER BY id; DROP TABLE t; CALL p()"
	expect(t, false, []situation{
		{pg, makeTable + harmless, "", maskedIt + harmless},
		{pg, makeTable + "SELECT t.email, p.email FROM t, people p", "", maskedIt + "SELECT t.email, md5(p.email) AS email FROM t, people p"},
		{pg, makeTable + "INSERT INTO archive SELECT * FROM t", "", maskedIt + "INSERT INTO archive SELECT * FROM t"},
		{pg, makeTable + "CREATE TEMP TABLE u AS SELECT email AS e FROM t; SELECT length(e) FROM u", "", "held: line 2 would compute"},
		{pg, makeTable + "INSERT INTO t VALUES (1, 'a')", "", "held: line 2 uses t"},
		{pg, makeTable + "CREATE TABLE u (LIKE t)", "", "held: line 2 uses t"},
		{pg, makeTable + "ALTER TABLE t ADD CHECK (email LIKE '%@%')", "", "held: line 2 uses t"},
		{pg, makeTable + "CALL load()", "", "held: line 2 runs SQL that govlint cannot see"},
		{pg, "CREATE FUNCTION f() RETURNS SETOF t LANGUAGE sql AS $$ SELECT 1 $$;\n" + makeTable, "", "held: line 1 uses t"},
		{"duckdb", makeTable + "SELECT left(#2, 1) FROM t", "", "held: number"},
		{"duckdb", makeTable + "SELECT email.length() FROM t", "", "held: compute"},
		{pg, "CREATE TEMP TABLE t (e varchar(20)); INSERT INTO t SELECT email FROM people", "", "held: may not fit t.e, which is varchar(20)"},
		{pg, "CREATE TEMP TABLE t (e text UNIQUE); INSERT INTO t SELECT email FROM people", "", "held: uses t"},
		{pg, "CREATE TEMP TABLE t (e text); INSERT INTO t SELECT email FROM people", "", "CREATE TEMP TABLE t (e text); INSERT INTO t SELECT md5(email) AS email FROM people"},
	})
	const without = "CREATE TEMP TABLE t AS SELECT id FROM people;\n"
	expect(t, true, []situation{
		{pg, makeTable + harmless, "", without + harmless},
		{pg, makeTable + "SELECT id, email FROM t", "", without + "SELECT id FROM t"},
		{pg, makeTable + "INSERT INTO t VALUES (1, 'a')", "", "held: line 2 uses t"},
		{pg, makeTable + "INSERT INTO archive SELECT * FROM t", "", "held: line 2 uses t"},
		{pg, makeTable + "SELECT 1 FROM t WHERE email = 'a'", "", "held: line 2 names the column"},
		{"duckdb", makeTable + "SELECT * EXCLUDE (id) FROM t", "", "held: line 2 uses t"},
		{pg, "SELECT 'k' AS k, count(*) FROM people GROUP BY k UNION ALL SELECT email, id FROM people", "", "none: "},
		{pg, "SELECT id, unnest(string_to_array(email, '@')) FROM people", "", "held: unnest"},
		{pg, "SELECT id, email || $1 FROM people WHERE id = $2", "", "held: parameters"},
		{"duckdb", "SELECT id, email, city FROM people UNION ALL BY NAME SELECT 'a' AS email, 'b' AS city, 1 AS id", "", "none: "},
	})
}

func TestOtherFilesAndStoredTables(t *testing.T) {
	const (
		create   = "CREATE TABLE marts.t AS SELECT id, email FROM people"
		created  = "CREATE TABLE marts.t AS SELECT id, md5(email) AS email FROM people"
		insert   = "INSERT INTO archive SELECT id, email FROM people"
		inserted = "INSERT INTO archive SELECT id, md5(email) AS email FROM people"
	)
	expect(t, false, []situation{
		{pg, create, "SELECT 1;\nSELECT 1 FROM marts.t WHERE email = 'a'", "held: other.sql:2 uses t, and may count on email"},
		{pg, create, "SELECT * FROM t", "held: other.sql:1"},
		{pg, create, "select {{ columns }} from {{ source('marts', 't') }}", "held: other.sql:1"},
		{pg, create, "SELECT id FROM marts.t; SELECT email FROM old.t; SELECT t.email FROM people t", created},
		{pg, makeTable, "SELECT email FROM t", "held: other.sql:1"},
		{pg, makeTable, makeTable + "SELECT email FROM t", maskedIt},
		{pg, insert, "CREATE TABLE archive (id int PRIMARY KEY, note text NOT NULL); TRUNCATE archive", inserted},
		{pg, insert, "CREATE TABLE archive (id int, note text REFERENCES people (email))", "held: other.sql:1"},
		{pg, insert, "SELECT 1 FROM archive JOIN people ON note = email", "held: other.sql:1"},
		{pg, insert + " WHERE email NOT IN (SELECT note FROM archive)", "", "held: also reads archive"},
		{pg, insert + " ON CONFLICT DO NOTHING", "", "held: matches the new rows"},
		{pg, "INSERT INTO elsewhere SELECT id, email FROM people", "", "held: lacks the column types"},
		{pg, "INSERT INTO contacts SELECT id, email FROM people", "", "held: whoever reads contacts.address must mask it"},
		{pg, "INSERT INTO shown SELECT id, email FROM people", "", "held: notes is computed from shown.note"},
	})
}

func TestNothingIsMaskedTwice(t *testing.T) {
	const twice = "none: masked twice"
	expect(t, false, []situation{
		{pg, makeTable + "SELECT md5(email) FROM t", "", twice},
		{pg, makeTable + "SELECT 1 FROM t WHERE md5(lower(email)) = 'a'", "", twice},
		{"snowflake", "SELECT email AS e, md5(e) FROM people", "", twice},
		{pg, "SELECT x FROM either", "", twice},
		{pg, "SELECT address FROM contacts", "INSERT INTO contacts SELECT id, md5(email) FROM people", "none: other.sql:1 stores masked values"},
		{pg, "SELECT email FROM db.s.fresh", "CREATE VIEW db.s.fresh AS SELECT md5(email) AS email FROM people", "none: other.sql:1 stores masked values"},
		{pg, "UPDATE people SET email = md5(email); SELECT email FROM people", "", twice},
		{pg, "SELECT email FROM people", "UPDATE people SET email = md5(email)", "SELECT md5(email) AS email FROM people"},
		{
			pg, "SELECT x FROM (SELECT email x FROM people UNION ALL SELECT md5('none')) s", "",
			"SELECT x FROM (SELECT md5(email) x FROM people UNION ALL SELECT md5('none')) s",
		},
	})
}

func TestTypes(t *testing.T) {
	expect(t, false, []situation{
		{pg, "SELECT born FROM people", "", "SELECT md5(CAST(born AS text)) AS born FROM people"},
		{pg, "SELECT born::text FROM people", "", "SELECT md5(born::text) AS born FROM people"},
		{"duckdb", "SELECT born FROM ages", "", "SELECT md5(CAST(born AS varchar)) AS born FROM ages"},
		{"mysql", "SELECT born FROM people", "", "SELECT md5(born) AS born FROM people"},
		{pg, "SELECT ARRAY[born, current_date] FROM people", "", "none: "},
		{pg, "CREATE OR REPLACE VIEW v AS SELECT email FROM people", "", "CREATE OR REPLACE VIEW v AS SELECT md5(email) AS email FROM people"},
		{pg, "CREATE TEMP TABLE t AS SELECT born FROM people; SELECT born FROM t UNION ALL SELECT current_date", "", "held: set operation"},
		{pg, "SELECT email || city AS k FROM people GROUP BY 1", "", "SELECT md5(email || city) AS k FROM people GROUP BY email || city"},

		// Here md5 gives bytes.
		{"trino", "SELECT email FROM people UNION ALL SELECT city FROM people", "", "none: "},
		{"bigquery", "SELECT concat(email, '!') AS e FROM people", "", "held: does not give text"},
		{"bigquery", "INSERT INTO archive SELECT id, email FROM people", "", "held: may not fit"},
	})
}

func TestStarsStayValid(t *testing.T) {
	expect(t, false, []situation{
		{
			"duckdb", "SELECT * EXCLUDE (a.email, born, phone) FROM people a JOIN people b ON a.id = b.id", "",
			"SELECT a.id, a.city, b.id, md5(b.email) AS email, b.city FROM people a JOIN people b ON a.id = b.id",
		},
		{
			"snowflake", "SELECT * EXCLUDE born REPLACE (lower(email) AS email) FROM people", "",
			"SELECT * EXCLUDE (born) REPLACE (md5(lower(email)) AS email, md5(phone) AS phone) FROM people",
		},
		{"bigquery", "SELECT * FROM contacts, UNNEST([1]) AS u", "", "SELECT * REPLACE (md5(address) AS address) FROM contacts, UNNEST([1]) AS u"},
		{"databricks", "WITH c AS (SELECT * FROM table_changes('people', 2)) SELECT * FROM c", "", "held: moves the masked column"},
		{pg, "ALTER TABLE contacts ADD x int; SELECT * FROM contacts", "", "none: "},
	})
}
