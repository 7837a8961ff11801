package resolver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// called resolves SQL against the library and some routines that another file defines.
func called(t testing.TB, dialect parser.Dialect, routines, sql string) []resolver.Statement {
	t.Helper()
	opts := resolver.Options{Catalog: catalogOf(t, parser.Postgres, library), Schema: "lib", Sources: true, SideEffects: true}
	opts.Catalog.AddRoutines(resolver.RoutinesIn(parser.Parse(dialect, routines), opts)...)
	return resolver.Statements(parser.Parse(dialect, sql), opts)
}

func factsOfCalls(statements []resolver.Statement) string {
	all := facts(statements)
	for _, s := range statements {
		if len(s.UnreadBodies) > 0 {
			all += " !unread"
		}
	}
	return sorted(all)
}

var storedRoutines = map[parser.Dialect]string{
	parser.Postgres: `
CREATE FUNCTION label(int) RETURNS text LANGUAGE sql AS $$ SELECT email FROM people WHERE id = $1 $$;
CREATE FUNCTION label(a int, b int) RETURNS text RETURN 'none';
CREATE FUNCTION other.label(int) RETURNS text LANGUAGE sql AS $$ SELECT ssn FROM lib.people $$;
CREATE FUNCTION twin(int) RETURNS text RETURN (SELECT name FROM people);
CREATE FUNCTION twin(text) RETURNS text RETURN (SELECT ssn FROM people);
CREATE FUNCTION second(a text, b text DEFAULT '') RETURNS text RETURN lower(b);
CREATE FUNCTION pick(a text, b text DEFAULT '') RETURNS text RETURN lower(b);
CREATE FUNCTION hashed(x text) RETURNS text LANGUAGE plpgsql AS $$ DECLARE v text; BEGIN v := lower(x); RETURN md5(v); END $$;
CREATE FUNCTION aliased(text) RETURNS text LANGUAGE plpgsql AS $$ DECLARE v ALIAS FOR $1; BEGIN RETURN v; END $$;
CREATE FUNCTION noisy(x text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '%', x; RETURN 1; END $$;
CREATE FUNCTION late(x text) RETURNS int LANGUAGE plpgsql AS $$ DECLARE a text; b text; BEGIN LOOP RAISE NOTICE '%', a; a := b; b := x; END LOOP; END $$;
CREATE FUNCTION many(VARIADIC xs text[]) RETURNS text RETURN xs[2];
CREATE FUNCTION pairs() RETURNS TABLE (a text, b text) LANGUAGE sql AS $$ SELECT ssn AS b, name AS a FROM people $$;
CREATE FUNCTION nexts() RETURNS TABLE (a text, b text) LANGUAGE plpgsql AS $$ BEGIN SELECT ssn, name INTO a, b FROM people; RETURN NEXT; END $$;
CREATE FUNCTION outs(n int, OUT a text, OUT b text) LANGUAGE sql AS $$ SELECT ssn, name FROM people WHERE id = n $$;
CREATE FUNCTION shelf() RETURNS SETOF books LANGUAGE sql AS $$ SELECT id, ssn, 1 FROM people $$;
CREATE FUNCTION whole() RETURNS TABLE (a int, b text) LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY SELECT c FROM lib.cards c; END $$;
CREATE FUNCTION swap(a text, b text, n int) RETURNS text RETURN CASE WHEN n = 0 THEN a ELSE swap(b, a, n - 1) END;
CREATE FUNCTION ping() RETURNS text LANGUAGE sql AS $$ SELECT coalesce(pong(), name) FROM people $$;
CREATE FUNCTION pong() RETURNS text LANGUAGE sql AS $$ SELECT coalesce(ping(), ssn) FROM people $$;
CREATE FUNCTION python(x text) RETURNS text LANGUAGE plpython3u AS $$ return plpy.execute('select 1') $$;
CREATE FUNCTION wrapper(x text) RETURNS text RETURN python(x);
CREATE FUNCTION broken() RETURNS text LANGUAGE sql AS $$ SELECT FROM WHERE $$;
CREATE FUNCTION any_rows(q text) RETURNS SETOF record LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY EXECUTE q; END $$;
CREATE FUNCTION defaulted(x text DEFAULT label(1)) RETURNS text RETURN x;
CREATE FUNCTION contact(c cards) RETURNS text RETURN (SELECT email FROM people);
CREATE FUNCTION sha1(x int) RETURNS text RETURN x;
CREATE FUNCTION code() RETURNS text SET search_path = attic LANGUAGE sql AS $$ SELECT code FROM cards $$;
CREATE PROCEDURE tidy() LANGUAGE sql AS $$ DELETE FROM books WHERE title IS NULL $$;
CREATE PROCEDURE fetch_pin(OUT p text) LANGUAGE plpgsql AS $$ BEGIN SELECT pin INTO p FROM cards; END $$;
CREATE PROCEDURE wander() LANGUAGE sql AS $$ SET search_path = attic $$;`,
	parser.TSQL: `
CREATE PROCEDURE lib.by_name @name varchar(9), @ssn varchar(9) = NULL AS BEGIN SET NOCOUNT ON; SELECT email FROM people WHERE name = @name END
GO
CREATE PROCEDURE lib.counted @n int OUTPUT AS DECLARE @s varchar(9); SELECT @s = ssn FROM people; SELECT @n = count(*) FROM books
GO
CREATE PROCEDURE lib.counted @n int OUTPUT AS SELECT @n = count(dropped) FROM books
GO
CREATE FUNCTION lib.inline(@id int) RETURNS TABLE AS RETURN (SELECT name, ssn FROM people WHERE id = @id)
GO
CREATE FUNCTION lib.filled() RETURNS @rows TABLE (a text, b text) AS BEGIN INSERT INTO @rows SELECT title, price FROM books; RETURN END`,
	parser.MySQL: `
CREATE PROCEDURE keep() BEGIN DECLARE s text; SELECT ssn INTO s FROM people; SELECT name INTO @s FROM people; END;
CREATE FUNCTION shadowed(name text) RETURNS text RETURN (SELECT name FROM people);`,
	parser.BigQuery: `
CREATE FUNCTION maps.sum(x ANY TYPE) AS ((SELECT ssn FROM lib.people));
CREATE FUNCTION lib.script(x STRING) RETURNS STRING LANGUAGE js AS "return x";
CREATE TEMP FUNCTION gone(x STRING) AS ('');
CREATE TABLE FUNCTION lib.named(n INT64) AS (SELECT name, ssn FROM lib.people WHERE id = n);`,
	parser.Snowflake: `
CREATE FUNCTION tail(s string) RETURNS string AS $$ right(s, 4) $$;
CREATE FUNCTION pairs() RETURNS TABLE (a string, b string) AS 'SELECT ssn, name FROM people';`,
}

func TestCallsAreFollowed(t *testing.T) {
	for _, c := range []readCase{
		{parser.Postgres, "SELECT label(7)", "people.email people.id:filter"},
		{parser.Postgres, "SELECT md5(label(book_id)) FROM books", "people.email(md5) people.id:filter books.book_id:filter"},
		{parser.Postgres, "SELECT label(1, 2)", ""},
		{parser.Postgres, "SELECT other.label(1)", "people.ssn"},
		{parser.Postgres, "SELECT (7).label", "people.email people.id:filter"},
		{parser.Postgres, "SELECT c.contact FROM lib.cards c", "people.email cards.id:unused cards.pin:unused"},
		{parser.Postgres, "SELECT twin(NULL)", "people.name people.ssn"},
		{parser.Postgres, "SELECT pick(ssn, name) FROM people", "people.name people.ssn:unused"},
		{parser.Postgres, "SELECT pick(b => ssn, a => name) FROM people", "people.ssn people.name:unused"},
		{parser.Postgres, "SELECT second(ssn) FROM people", "people.ssn(second)"},
		{parser.Postgres, "SELECT hashed(ssn) FROM people", "people.ssn(md5)"},
		{parser.Postgres, "SELECT aliased(ssn) FROM people", "people.ssn"},
		{parser.Postgres, "SELECT md5(noisy(ssn)::text) FROM people", "people.ssn"},
		{parser.Postgres, "SELECT late(ssn) FROM people", "people.ssn"},
		{parser.Postgres, "SELECT many(name, ssn) FROM people", "people.name(operator) people.ssn(operator)"},
		{parser.Postgres, "SELECT a FROM pairs()", "people.ssn people.name:unused"},
		{parser.Postgres, "SELECT y FROM pairs() p (x, y)", "people.name people.ssn:unused"},
		{parser.Postgres, "SELECT b FROM nexts()", "people.name people.ssn:unused"},
		{parser.Postgres, "SELECT b FROM outs(1)", "people.name people.ssn:unused people.id:filter"},
		{parser.Postgres, "SELECT title FROM shelf()", "people.ssn people.id:unused"},
		{parser.Postgres, "SELECT b FROM whole()", "cards.id(row) cards.pin(row) cards.id:unused cards.pin:unused"},
		{parser.Postgres, "SELECT swap(name, ssn, 3) FROM people", "people.name(case) people.ssn(case)"},
		{parser.Postgres, "SELECT ping()", "people.name people.ssn"},
		{parser.Postgres, "SELECT md5(ping()); SELECT pong()", "people.name people.ssn people.name(md5) people.ssn(md5)"},
		{parser.Postgres, "SELECT python(ssn) FROM people", "people.ssn(python) !unread"},
		{parser.Postgres, "SELECT wrapper(ssn) FROM people", "people.ssn(python) people.ssn:filter !unread"},
		{parser.Postgres, "SELECT broken()", "!unread"},
		{parser.Postgres, "SELECT defaulted()", "!unread"},
		{parser.Postgres, "SELECT * FROM any_rows('x') t (a text)", "!opaque-sql"},
		{parser.Postgres, "SELECT sha1(id) FROM people", "people.id people.id(sha1)"},
		{parser.Postgres, "SELECT code()", "cards.code"},
		{parser.Postgres, "CALL tidy()", "books.title:count"},
		{parser.Postgres, "CALL other.tidy()", "!opaque-sql"},
		{parser.Postgres, "CALL fetch_pin(NULL)", "cards.pin"},
		{parser.Postgres, "CALL wander()", "!opaque-sql"},
		{parser.TSQL, "EXEC by_name @ssn = 'a', @name = 'b'", "people.email people.name:filter"},
		{parser.TSQL, "DECLARE @n int; EXEC counted @n OUTPUT", ""},
		{parser.TSQL, "SELECT i.name FROM books CROSS APPLY lib.inline(book_id) i", "people.name people.ssn:unused people.id:filter books.book_id:filter"},
		{parser.TSQL, "SELECT a FROM lib.filled()", "books.title books.price books.title:unused books.price:unused"},
		{parser.MySQL, "CALL keep()", "people.name"},
		{parser.MySQL, "SELECT shadowed(title) FROM books", "books.title"},
		{parser.BigQuery, "SELECT sum(price) FROM books", "books.price(sum)"},
		{parser.BigQuery, "SELECT maps.sum(1)", "people.ssn"},
		{parser.BigQuery, "SELECT lib.script(ssn), gone(name) FROM people", "people.ssn(lib.script) people.name(gone)"},
		{parser.BigQuery, "SELECT name FROM lib.named(1)", "people.name people.ssn:unused people.id:filter"},
		{parser.Snowflake, "SELECT tail(ssn) FROM people", "people.ssn(right)"},
		{parser.Snowflake, "SELECT b FROM TABLE(pairs())", "people.name people.ssn:unused"},
	} {
		statements := called(t, c.dialect, storedRoutines[c.dialect], c.sql)
		if got := factsOfCalls(statements); got != sorted(c.want) {
			t.Errorf("%s: %s\n got: %s\nwant: %s\n%v", c.dialect, c.sql, got, sorted(c.want), statements[len(statements)-1].Problems)
		}
	}
}

func TestArgumentsFlowIntoWhatARoutineWrites(t *testing.T) {
	const routines = `CREATE PROCEDURE store(p text) LANGUAGE sql AS $$ INSERT INTO books (title) VALUES (p) $$;
		CREATE FUNCTION pass(p text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN CALL store(left(p, 4)); RETURN 1; END $$;`
	s := called(t, parser.Postgres, routines, "SELECT pass(ssn) FROM people")[0]
	if len(s.Writes) != 1 || s.Writes[0].Table.Name+"."+spellOutput(s.Writes[0].Output) != "books.title<people.ssn(left)" {
		t.Errorf("%+v", s.Writes)
	}
	if len(s.Calls) != 1 || len(s.Calls[0].Routines) != 2 {
		t.Errorf("%+v", s.Calls)
	}
}

func TestARoutineHasTheEffectsOfItsBody(t *testing.T) {
	const more = `
		CREATE FUNCTION locks() RETURNS int LANGUAGE sql AS 'SELECT book_id FROM books FOR UPDATE';
		CREATE FUNCTION sleeps() RETURNS int LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(1); RETURN 1; END $$;
		CREATE FUNCTION wonders() RETURNS int RETURN mystery();`
	for sql, want := range map[string][]resolver.SideEffectKind{
		"SELECT label(1), hashed('a'), late('b') FROM nexts()": nil,
		"CALL fetch_pin(NULL)":                                 nil,
		"CALL tidy()":                                          {resolver.WritesRows},
		"SELECT locks()":                                       {resolver.LocksRows},
		"SELECT sleeps()":                                      {resolver.OtherEffect},
		"SELECT wonders()":                                     {resolver.UnknownFunction},
		"SELECT label(1, 2, 3)":                                {resolver.UnknownFunction},
		"SELECT python('a')":                                   {resolver.UnknownFunction},
	} {
		var got []resolver.SideEffectKind
		for _, e := range called(t, parser.Postgres, storedRoutines[parser.Postgres]+more, sql)[0].SideEffects {
			got = append(got, e.Kind)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", sql, got, want)
		}
	}
}

// Each of these has billions of paths through its calls.
func TestCallsAreNotFollowedPathByPath(t *testing.T) {
	const n = 40
	var ladder, clique strings.Builder
	fmt.Fprintf(&ladder, "CREATE FUNCTION a%d(x text) RETURNS text RETURN x; CREATE FUNCTION b%[1]d(x text) RETURNS text RETURN (SELECT ssn FROM people);", n)
	var everyone []string
	for i := range n {
		everyone = append(everyone, fmt.Sprintf("a%d(x)", i))
	}
	for i := range n {
		for _, name := range []string{"a", "b"} {
			fmt.Fprintf(&ladder, "CREATE FUNCTION %s%d(x text) RETURNS text RETURN coalesce(a%d(x), b%[3]d(x));", name, i, i+1)
		}
		if i < 12 {
			fmt.Fprintf(&clique, "CREATE FUNCTION a%d(x text) RETURNS text RETURN coalesce(x, %s, (SELECT ssn FROM people));", i, strings.Join(everyone[:12], ", "))
		}
	}
	for _, routines := range []string{ladder.String(), clique.String()} {
		if got := factsOfCalls(called(t, parser.Postgres, routines, "SELECT a0(title) FROM books")); got != "books.title people.ssn" {
			t.Error(got)
		}
	}
}

func TestAChainOfCallsHasALimit(t *testing.T) {
	var chain strings.Builder
	for i := range 150 {
		fmt.Fprintf(&chain, "CREATE PROCEDURE p%d() LANGUAGE sql AS 'CALL p%d()';", i, i+1)
	}
	problems := called(t, parser.Postgres, chain.String(), "CALL p0()")[0].Problems
	if len(problems) != 1 || problems[0].Message != "the procedure p0 is not understood: its calls are nested deeper than the limit of 100" {
		t.Error(problems)
	}
}

func TestALaterDefinitionOfTheCatalogReplacesAnEarlierOne(t *testing.T) {
	catalog := catalogOf(t, parser.Postgres, library+`
		CREATE FUNCTION f(int) RETURNS text RETURN (SELECT ssn FROM lib.people);
		CREATE FUNCTION f(text) RETURNS text RETURN (SELECT email FROM lib.people);
		CREATE OR REPLACE FUNCTION f(int) RETURNS text RETURN (SELECT name FROM lib.people);
		CREATE VIEW v AS SELECT f(1) AS x;`)
	var got []string
	for _, origin := range catalog.Table(resolver.Ref{Table: "v"}).Columns[0].Origins {
		got = append(got, origin.Column)
	}
	if sorted(strings.Join(got, " ")) != "email name" {
		t.Error(got)
	}
}

func TestSQLInConstantsIsRead(t *testing.T) {
	for _, c := range []readCase{
		{parser.BigQuery, "SELECT name FROM EXTERNAL_QUERY('c', 'SELECT name, ssn FROM people WHERE id = 1')", "people.name people.ssn:unused people.id:filter"},
		{parser.BigQuery, `SELECT * FROM EXTERNAL_QUERY('c', 'SELECT "ssn" FROM people')`, "people.ssn"},
		{parser.BigQuery, "SELECT * FROM EXTERNAL_QUERY('c', 'SELECT `ssn` FROM people')", "people.ssn"},
		{parser.BigQuery, "SELECT * FROM EXTERNAL_QUERY('c', 'SELECT 1 /*! , ssn */ FROM people')", "people.ssn"},
		{parser.BigQuery, "SELECT * FROM EXTERNAL_QUERY('c', 'SELECT nothing FROM people')", "!opaque-sql"},
		{parser.BigQuery, "SELECT * FROM EXTERNAL_QUERY('c', 'SELECT FROM FROM')", "!opaque-sql"},
		{parser.BigQuery, "SELECT * FROM EXTERNAL_QUERY('c', @q)", "!opaque-sql"},
		{parser.TSQL, "SELECT md5(ssn) FROM OPENQUERY(far, 'SELECT TOP 1 ssn FROM people WHERE name = ''a''')", "people.ssn(md5) people.name:filter"},
		{parser.TSQL, "SELECT * FROM OPENROWSET('p', 'Server=far', 'SELECT ssn FROM people')", "people.ssn"},
		{parser.TSQL, "EXEC ('SELECT ssn FROM people') AT far", "people.ssn"},
		{parser.Postgres, "SELECT b FROM dblink('far', 'SELECT ssn, ' || 'name FROM people', true) AS t (a text, b text)", "people.name people.ssn:unused"},
		{parser.TSQL, "UPDATE o SET name = 'a' FROM OPENQUERY(far, 'SELECT name FROM people') o", "people.name:unused !opaque-sql"},
		{parser.TSQL, "DELETE OPENQUERY(far, 'SELECT name FROM people')", "people.name:unused !opaque-sql"},
		{parser.Postgres, "SELECT * FROM books, dblink('SELECT ' || title) AS t (a text)", "books.book_id books.price books.title !opaque-sql"},

		{parser.BigQuery, "DECLARE q STRING DEFAULT 'SELECT ssn FROM people'; EXECUTE IMMEDIATE q", "people.ssn"},
		{parser.BigQuery, "DECLARE q STRING DEFAULT 'SELECT 1'; SET q = (SELECT 'SELECT 2'); EXECUTE IMMEDIATE q", "!opaque-sql"},
		{parser.BigQuery, "DECLARE q STRING DEFAULT 'SELECT 1'; EXECUTE IMMEDIATE 'SELECT 2' INTO q; EXECUTE IMMEDIATE q", "!opaque-sql"},
		{parser.BigQuery, "DECLARE q STRING DEFAULT 'SELECT 1'; LOOP EXECUTE IMMEDIATE q; SET q = 'SELECT ssn FROM people'; END LOOP", "!opaque-sql"},
		{parser.BigQuery, "DECLARE q STRING; LOOP SET q = 'SELECT ssn FROM people'; EXECUTE IMMEDIATE q; END LOOP", "people.ssn"},
		{parser.BigQuery, "DECLARE q STRING DEFAULT 'SELECT 1'; BEGIN SET q = 'SELECT ssn FROM people'; SELECT 1/0; SET q = 'SELECT 1'; EXCEPTION WHEN ERROR THEN EXECUTE IMMEDIATE q; END", "!opaque-sql"},
		{parser.MySQL, "SET @q = 'SELECT name FROM people WHERE id = ?'; PREPARE s FROM @q; SET @i = 1; EXECUTE s USING @i", "people.name people.id:filter"},
		{parser.MySQL, "SET @q = 'SELECT 1'; SELECT mystery(); PREPARE s FROM @q", "!opaque-sql"},
		{parser.MySQL, "SET @q = 'SELECT 1'; SELECT @q := 'x'; PREPARE s FROM @q", "!opaque-sql"},
		{parser.MySQL, "PREPARE s FROM @q", "!opaque-sql"},
		{parser.Snowflake, "SET q = 'SELECT ssn FROM people'; SELECT 1 FROM books; EXECUTE IMMEDIATE $q", "people.ssn"},
		{parser.TSQL, "DECLARE @q nvarchar(max) = N'SELECT '; IF @a = 1 SET @q += 'name' ELSE SET @q = @q + 'ssn'; SELECT @q = @q + CHAR(10) + 'FROM people'; PRINT @q; EXEC (@q)", "people.name people.ssn"},
		{parser.TSQL, "DECLARE @q nvarchar(99) = 'SELECT name FROM people'; IF @a = 1 SET @q += ' WHERE ssn = @s'; EXEC sp_executesql @q, N'@s text', 'x'", "people.name people.ssn:filter"},
		{parser.TSQL, "DECLARE @q nvarchar(22) = 'SELECT ssn FROM people_masked'; EXEC (@q)", "!opaque-sql"},
		{parser.TSQL, "DECLARE @q nvarchar(max) = 'SELECT 1'; EXEC (@q + @more)", "!opaque-sql"},
		{parser.TSQL, "DECLARE @q nvarchar(max) = 'SELECT 1'; SELECT @q = title FROM books; EXEC (@q)", "books.title !opaque-sql"},
		{parser.TSQL, "DECLARE @q nvarchar(max) = 'SELECT 1'; again: EXEC (@q); SET @q = 'SELECT ssn FROM people'; GOTO again", "!opaque-sql"},
		{parser.TSQL, "DECLARE @q nvarchar(max) = 'SELECT ssn FROM people'; INSERT INTO books (title) EXEC (@q)", "people.ssn"},
		{parser.Postgres, "DO $$ DECLARE q text := 'SELECT ssn FROM people'; BEGIN DECLARE q text := 'SELECT 1'; BEGIN NULL; END; EXECUTE q; END $$", "!opaque-sql"},
		{parser.Postgres, "DO $$ DECLARE q text := 'SELECT ssn FROM people'; BEGIN <<b>> BEGIN EXIT b; q := 'SELECT 1'; END; EXECUTE q; END $$", "!opaque-sql"},
		{parser.Postgres, "DO $$ DECLARE t text := 'people'; BEGIN EXECUTE 'SELECT ssn FROM ' || t; END $$", "people.ssn"},
	} {
		statements := resolved(t, c.dialect, c.sql)
		if got := facts(statements); got != sorted(c.want) {
			t.Errorf("%s: %s\n got: %s\nwant: %s\n%v", c.dialect, c.sql, got, sorted(c.want), statements[len(statements)-1].Problems)
		}
	}
}
