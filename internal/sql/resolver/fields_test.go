package resolver_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// fieldsUsed spells what the last statement uses: column/field, with its use unless that is output, and then what is applied to the field.
func fieldsUsed(t *testing.T, dialect parser.Dialect, sql string) string {
	t.Helper()
	statements := resolved(t, dialect, sql)
	last := statements[len(statements)-1]
	if len(last.Problems) > 0 {
		t.Errorf("%s: %v", sql, last.Problems)
	}
	var all []string
	for _, read := range last.Reads {
		text := strings.TrimSuffix(read.Column+"/"+string(read.Field), "/")
		if read.Use != resolver.UseOutput {
			text += ":" + read.Use.String()
		}
		if slices.Contains(slices.Collect(read.OnField.All()), "md5") {
			text += "(md5)"
		}
		if read.Use != resolver.UseUnused {
			all = append(all, text)
		}
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

func TestAReadNamesItsField(t *testing.T) {
	for _, c := range []readCase{
		{parser.Postgres, "prefs->'a'->>'B', prefs#>>'{c,d}', prefs['e'][0], jsonb_extract_path(prefs, 'f', 'g')", "prefs/a.b prefs/c.d prefs/e.[] prefs/f.g"},
		{parser.Postgres, "prefs->'a'->>name", "prefs/a name"},
		{parser.Postgres, "prefs->>'a' || '!'", "prefs/a"},
		{parser.Postgres, "prefs || '{}' -> 'a'", "prefs"},
		{parser.Postgres, "prefs->'a'->'b.c'->'d'", "prefs/a.b.c.d"},
		{parser.Postgres, "prefs->'govlint_unknown_value'", "prefs"},
		{parser.Postgres, "prefs->$1", "prefs"},
		{parser.Postgres, "md5(lower(prefs->>'a')), md5(left(prefs->>'b', 1)), count(prefs->'c')", "prefs/a(md5) prefs/b prefs/c:count"},
		{parser.Postgres, "(SELECT e->>'n' FROM jsonb_array_elements(prefs->'kids') e)", "prefs/kids.[].n"},
		{parser.Postgres, "(SELECT value->>'n' FROM jsonb_each(prefs))", "prefs/*.n"},
		{parser.Postgres, "(SELECT key FROM jsonb_each(prefs->'a'))", "prefs/a.*"},
		{parser.Postgres, "to_jsonb(people)->>'name'", "name"},
		{parser.MySQL, `prefs->>'$.a[1]."b c"', json_extract(prefs, '$.d.*.e'), json_extract(prefs, '$.f', '$.g')`, "prefs/a.[].b_c prefs"},
		{parser.Snowflake, `prefs:a."B"[0].c::string, get_path(prefs, 'd.e'), prefs['f']:g, parse_json(name):h`, "prefs/a.b.[].c prefs/d.e prefs/f.g name/h"},
		{parser.BigQuery, "prefs.a.b, json_value(name, '$.c'), tags[OFFSET(0)].d", "prefs/a.b name/c tags/[].d"},
		{parser.BigQuery, "prefs.* EXCEPT (a) REPLACE (md5(prefs.B) AS B)", "prefs/*!a!b prefs/b(md5)"},
		{parser.BigQuery, "prefs[OFFSET(0)].d", "prefs/*.d"},
		{parser.BigQuery, "(SELECT max(k.n) FROM UNNEST(prefs.kids) k WHERE k.age > 3)", "prefs/kids.[].n prefs/kids.[].age:filter"},
		{parser.BigQuery, "(SELECT max(json_value(k, '$.n')) FROM UNNEST(json_query_array(prefs, '$.kids')) k)", "prefs/kids.[].n"},
		{parser.Databricks, "prefs:a[*].b, get_json_object(name, '$.c')", "prefs/a.[].b name/c"},
		{parser.TSQL, "JSON_VALUE(prefs, 'strict $.a'), JSON_QUERY(name, '$..b')", "prefs/a name"},
	} {
		if got := fieldsUsed(t, c.dialect, "SELECT "+c.sql+" FROM people"); strings.ReplaceAll(got, "b c", "b_c") != sorted(c.want) {
			t.Errorf("%s: %s\n got: %s\nwant: %s", c.dialect, c.sql, got, sorted(c.want))
		}
	}
}

// Each case puts a value s together from people, and then reads it: at once, and by way of a view.
func TestFieldsAreTracedApart(t *testing.T) {
	const pair = "STRUCT(name AS a, ssn AS b)"
	for _, c := range []struct {
		dialect           parser.Dialect
		build, read, want string
	}{
		{parser.BigQuery, "SELECT " + pair + " s FROM people", "SELECT s.a FROM v", "name"},
		{parser.BigQuery, "SELECT " + pair + " s FROM people", "SELECT md5(s.b) FROM v WHERE s.a = ''", "ssn name:filter"},
		{parser.BigQuery, "SELECT " + pair + " s FROM people", "SELECT s FROM v", "name ssn"},
		{parser.BigQuery, "SELECT " + pair + " s FROM people", "SELECT s[OFFSET(0)] FROM v", "name ssn"},
		{parser.BigQuery, "SELECT STRUCT(name, STRUCT(ssn, id + 1) AS inner_one) s FROM people", "SELECT s.name, s.inner_one.ssn FROM v", "name ssn id"},
		{parser.BigQuery, "SELECT STRUCT(IF(ssn = '', 1, 2) AS a, name AS b) s FROM people", "SELECT s.b FROM v", "name"},
		{parser.BigQuery, "SELECT STRUCT(IF(ssn = '', 1, 2) AS a, name AS b) s FROM people", "SELECT s.a FROM v", "ssn:filter"},
		{parser.BigQuery, "SELECT array_agg(" + pair + ") s FROM people", "SELECT e.a FROM v, UNNEST(s) e", "name"},
		{parser.BigQuery, "SELECT array_agg(" + pair + ") s FROM people", "SELECT s[SAFE_OFFSET(0)].a FROM v", "name"},
		{parser.BigQuery, "SELECT ARRAY(SELECT AS STRUCT name, ssn FROM people) s", "SELECT name FROM v, v.s", "name"},
		{parser.BigQuery, "SELECT (SELECT AS STRUCT " + pair + " AS x) s FROM people", "SELECT s.x.b FROM v", "ssn"},
		{parser.BigQuery, "SELECT p AS s FROM people p", "SELECT s.email FROM v", "email"},
		{parser.BigQuery, "SELECT prefs.* FROM people", "SELECT a.b FROM v", "prefs/a.b"},
		{parser.BigQuery, "SELECT s.* FROM (SELECT IF(id = 1, " + pair + ", NULL) s FROM people)", "SELECT a FROM v", "name id:filter"},
		{parser.BigQuery, "SELECT " + pair + " s FROM people UNION ALL SELECT STRUCT(title AS a, price AS b) FROM books", "SELECT s.a FROM v", "name title"},
		{parser.BigQuery, "SELECT STRUCT('' AS b, '' AS a) s UNION ALL SELECT " + pair + " FROM people", "SELECT s.a FROM v", "name ssn"},
		{parser.BigQuery, "SELECT STRUCT('' AS b, '' AS a) s UNION ALL SELECT prefs FROM people", "SELECT s.a FROM v", "prefs"},
		{parser.BigQuery, "SELECT COALESCE(CAST(NULL AS STRUCT<b STRING, a STRING>), " + pair + ") s FROM people", "SELECT s.a FROM v", "name ssn"},
		{parser.BigQuery, "SELECT ARRAY<STRUCT<b STRING, a STRING>>[" + pair + "] s FROM people", "SELECT e.a FROM v, UNNEST(s) e", "name ssn"},
		{parser.Databricks, "SELECT collect_list(struct(name, ssn)) s FROM people", "SELECT e.name FROM v LATERAL VIEW explode(s) x AS e", "name"},
		{parser.Databricks, "SELECT collect_list(struct(name, ssn)) s FROM people", "SELECT s.name FROM v", "name"},
		{parser.DuckDB, "SELECT {'a': name, 'b': ssn} s FROM people", "SELECT s['a'] FROM v", "name"},
		{parser.Snowflake, "SELECT array_agg(object_construct('a', name, 'b', ssn)) s FROM people", "SELECT f.value:a FROM v, LATERAL FLATTEN(s) f", "name"},
		{parser.Snowflake, "SELECT array_agg(object_construct('a', name, 'b', ssn)) s FROM people", "SELECT f.this[0]:a FROM v, LATERAL FLATTEN(s) f", "name ssn"},
		{parser.Snowflake, "SELECT {'a': {'x': name}, 'b': {'x': ssn}} s FROM people", "SELECT f.value:x FROM v, LATERAL FLATTEN(s) f", "name ssn"},
		{parser.Snowflake, "SELECT object_construct(name, ssn) s FROM people", "SELECT s:a FROM v", "name ssn"},
		{parser.Snowflake, "SELECT {'a': name, 'b': ssn} s FROM people UNION ALL SELECT {'b': title, 'a': price} FROM books", "SELECT s:a FROM v", "name price"},
		{parser.MySQL, "SELECT json_object('a', name, 'b', ssn) s FROM people", "SELECT s->>'$.a' FROM v", "name"},
		{parser.MySQL, "SELECT json_object('a', name, 'b', ssn) s FROM people", "SELECT s->>'$[0].a' FROM v", "name ssn"},
	} {
		for _, sql := range []string{"WITH v AS (" + c.build + ") " + c.read, "CREATE TEMPORARY TABLE v AS " + c.build + "; " + c.read} {
			got := strings.ReplaceAll(fieldsUsed(t, c.dialect, sql), "(md5)", "")
			if got != sorted(c.want) {
				t.Errorf("%s: %s\n got: %s\nwant: %s", c.dialect, sql, got, sorted(c.want))
			}
		}
	}
}

func TestAMaskIsOnAFieldOnlyIfItIsGivenAllOfItAndNoMore(t *testing.T) {
	const view = "CREATE TEMP TABLE v AS SELECT {'a': ssn} s, {'a': lower(name)} l FROM people; SELECT "
	for read, want := range map[string]string{
		"md5(s.a)":    "ssn(md5)",
		"md5(l.a)":    "name(md5)",
		"md5(s)":      "ssn",
		"md5(s.a[1])": "ssn/*(md5)", // the field says that it is a part
		"md5(l.a[1])": "name",
	} {
		if got := fieldsUsed(t, parser.DuckDB, view+read+" FROM v"); got != want {
			t.Errorf("%s: got %s, want %s", read, got, want)
		}
	}
}

func TestPathsThatARuleNames(t *testing.T) {
	for _, c := range []struct {
		read, field     resolver.FieldPath
		shows, onlyPart bool
	}{
		{"", "a.b", true, false}, {"a", "a.b", true, false}, {"a.b", "a.b", true, false}, {"a.[].b", "a.b", true, false},
		{"a.b.c", "a.b", true, true}, {"a.b.[]", "a.b", true, true}, {"a.*.c", "a.b", true, true}, {"a", "", true, true},
		{"a.c", "a.b", false, true}, {"a.[].c", "a.b", false, true}, {"ab", "a", false, true},
	} {
		if shows, onlyPart := c.read.Reads(c.field); shows != c.shows || onlyPart != c.onlyPart {
			t.Errorf("%q of %q: %t %t", c.read, c.field, shows, onlyPart)
		}
	}
}

// A documents makes expressions that put JSON together and take it apart.
type documents struct{ *rand.Rand }

func (g documents) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g documents) expr(leaves []string, depth int) string {
	if depth == 0 {
		return g.pick(leaves...)
	}
	form := g.pick(
		"jsonb_build_object('K', #, 'K', #)", "jsonb_build_object('a', #, 'b', #)", "jsonb_build_object('b', #, 'a', #)", "jsonb_build_array(#, #)",
		"(#)->'K'", "(#)->'K'", "(#)->'K'->'K'", "(#)->0", "(#)['K']", "(#)#>'{K,0}'", "(#)#>'{K,K}'", "jsonb_extract_path(#, 'K', 'K')", "(#)->lower('K')",
		"jsonb_path_query_first(#, '$.K')", "jsonb_path_query_first(#, '$[0].K')", "jsonb_path_query_first(#, '$.*.K')", "jsonb_path_query_first(#, '$.**.K')",
		"coalesce(#, #)", "CASE WHEN true THEN # ELSE # END", "(# || #)", "(#)::text::jsonb", "(SELECT to_jsonb(r) FROM (SELECT # AS a, # AS b) r)",
		"(SELECT jsonb_agg(x) FROM (SELECT # UNION ALL SELECT #) u (x))", "to_jsonb(ARRAY(SELECT #))",
		"(SELECT e FROM jsonb_array_elements(jsonb_build_array(#, #)) e OFFSET 1)", "(SELECT value FROM jsonb_each(jsonb_build_object('a', #, 'b', #)) OFFSET 1)",
	)
	for strings.Contains(form, "K") {
		form = strings.Replace(form, "K", g.pick("a", "b"), 1)
	}
	parts := strings.Split(strings.ReplaceAll(form, "#>", "\x00"), "#")
	for i := range parts[1:] {
		parts[i] += g.expr(leaves, g.IntN(depth))
	}
	return strings.ReplaceAll(strings.Join(parts, ""), "\x00", "#>")
}

// Each leaf of the documents is its own column and path, so the engine's result says what was read.
func TestNoFieldThatPostgresReturnsIsMissed(t *testing.T) {
	db, err := sql.Open("pgx", testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const table = `CREATE TABLE docs (p jsonb, q jsonb);`
	const row = `{"a": {"a": "@/a.a", "b": [{"a": "@/a.b.a", "b": "@/a.b.b"}]}, "b": [{"a": "@/b.a", "b": {"a": "@/b.b.a"}}]}`
	if _, err := db.ExecContext(t.Context(), table+"INSERT INTO docs VALUES ('"+strings.ReplaceAll(row, "@", "p")+"', '"+strings.ReplaceAll(row, "@", "q")+"')"); err != nil {
		t.Fatal(err)
	}
	opts := resolver.Options{Catalog: catalogOf(t, parser.Postgres, table)}
	g := documents{rand.New(rand.NewPCG(1, 2))}
	returned, narrowed := 0, 0
	for range 600 {
		first := fmt.Sprintf("SELECT %s AS x, %s AS y FROM docs", g.expr([]string{"p", "q"}, 3), g.expr([]string{"p", "q"}, 2))
		second := fmt.Sprintf("SELECT %s AS z FROM v", g.expr([]string{"x", "y"}, 2))
		third := fmt.Sprintf("SELECT %s FROM w", g.expr([]string{"z"}, 2))
		query := fmt.Sprintf("WITH v AS (%s), w AS (%s) %s", first, second, third)
		var result sql.NullString
		if err := db.QueryRowContext(t.Context(), query).Scan(&result); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		for _, text := range []string{query, fmt.Sprintf("CREATE TEMP VIEW v AS %s; CREATE TEMP VIEW w AS %s; %s", first, second, third)} {
			statements := resolver.Statements(parser.Parse(parser.Postgres, text), opts)
			for _, leaf := range strings.Fields("p/a.a p/a.b.a p/a.b.b p/b.a p/b.b.a q/a.a q/a.b.a q/a.b.b q/b.a q/b.b.a") {
				isShown := strings.Contains(result.String, `"`+leaf+`"`)
				isRead := slices.ContainsFunc(statements[len(statements)-1].Reads, func(read resolver.Read) bool {
					shows, _ := read.Field.Reads(resolver.FieldPath(leaf[2:]))
					return shows && read.Column == leaf[:1] && read.Use == resolver.UseOutput
				})
				switch {
				case isShown && !isRead:
					t.Fatalf("%s returns %s", text, leaf)
				case isShown:
					returned++
				case !isRead:
					narrowed++
				}
			}
		}
	}
	t.Logf("%d fields returned, and %d rightly left out", returned, narrowed)
	if returned < 1000 || narrowed < 3000 {
		t.Error("the queries test too little")
	}
}

func TestIdiomsThatShowNothingOfAValue(t *testing.T) {
	for _, c := range []readCase{
		{parser.Postgres, "SELECT num_nulls(ssn, name), count(DISTINCT (email, id)), pg_typeof(tags), count(DISTINCT lower(prefs::text)) FROM people", "ssn:count name:count email:count id:count prefs:count"},
		{parser.Postgres, "SELECT pg_typeof(ssn::int), num_nulls(nullif(name, 'a')) FROM people", "ssn name:filter"},
		{parser.Postgres, "SELECT count(DISTINCT lower(x)) FROM (SELECT ssn FROM people UNION ALL SELECT 'guess') u (x)", "ssn:filter"},
		{parser.Postgres, "SELECT count(DISTINCT (x, 1)) FROM (SELECT ssn FROM people UNION ALL SELECT 'guess') u (x)", "ssn:filter"},
		{parser.Snowflake, "SELECT typeof(prefs) FROM people JOIN books ON equal_null(ssn, title) WHERE equal_null(name, 'a')", "prefs ssn:join title:join name:filter"},
		{parser.BigQuery, "SELECT name, _CHANGE_TYPE FROM APPENDS(TABLE people, NULL, NULL)", "name"},
		{parser.Trino, "SELECT * FROM TABLE(exclude_columns(input => TABLE(books), columns => DESCRIPTOR(title, PRICE)))", "book_id"},
		{parser.DuckDB, "SELECT COLUMNS(c -> c NOT IN ('title', 'PRICE')) FROM books", "book_id price"},
		{parser.Postgres, "DO $$ DECLARE r record; BEGIN FOR r IN SELECT * FROM books LOOP RAISE NOTICE '%', r.title; END LOOP; END $$", "title"},
		{parser.Postgres, "DO $$ DECLARE r record; BEGIN FOR r IN SELECT * FROM books LOOP NULL; END LOOP; RAISE NOTICE '%', r; END $$", "book_id title price"},
		{parser.Postgres, "DO $$ DECLARE r books; BEGIN FOR r IN SELECT id, ssn AS price FROM people LOOP RAISE NOTICE '%', r.title; END LOOP; END $$", "id ssn"},
		{parser.Postgres, "DO $$ DECLARE r record; BEGIN LOOP RAISE NOTICE '%', r.ssn; FOR r IN SELECT ssn FROM people LOOP NULL; END LOOP; END LOOP; END $$", "ssn"},
	} {
		if got := fieldsUsed(t, c.dialect, c.sql); got != sorted(c.want) {
			t.Errorf("%s: %s\n got: %s\nwant: %s", c.dialect, c.sql, got, sorted(c.want))
		}
	}
}

func TestATableInAnotherSchemaHasItsOwnColumns(t *testing.T) {
	if got := facts(resolved(t, parser.Postgres, "SELECT lane FROM south.books")); got != "books.lane" {
		t.Error(got)
	}
}
