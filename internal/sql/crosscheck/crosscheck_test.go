package crosscheck

import (
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

func need(t testing.TB, d parser.Dialect) {
	t.Helper()
	if !Covers(d) {
		testenv.Missing(t, "PostgreSQL's grammar needs cgo")
	}
}

func TestAgreement(t *testing.T) {
	long := strings.Repeat("é", 40)
	for d, cases := range map[parser.Dialect][]string{
		parser.Postgres: {
			"\uFEFF/* a */ select a, t.*, (b).* from t; ;; select 2 -- end",
			"select 1; -- only a comment follows",
			"table t", "select count(*) from t x for update of x",
			`select "a""b", U&"\0073sn", "ColumnRef"":{" from "t\n"`,
			"select " + long + " from " + long,
			"select a::geometry(Point, 4326) from t",
			"update t set (a, b) = (select * from u) returning *",
			"create recursive view v(n) as select 1 union all select n + 1 from v",
			"create rule r as on insert to t do (insert into a values (new.x); delete from b)",
			"create function f(a int) returns int begin atomic select b from t; select a; end",
			"\\set x 1\nselect a from t \\gset\ncopy t from stdin;\nit's data\n\\.\nselect b from u;",
			"select " + strings.Repeat("1+", 5000) + "1",
			"select " + strings.Repeat("1+", 200000) + "1",
			"create index on t ((" + strings.Repeat("1+", 200000) + "1))",
			"select 1" + strings.Repeat(" union select 1", 50000),
		},
		parser.MySQL: {
			"select a, t.* from t; ;; select 2 from dual # end",
			"select 1; -- only a comment follows",
			"/*!50001 create view v as select a from t */;",
			"insert into t (a) values (1) on duplicate key update a = values(a)",
			"update t join u on t.a = u.a set t.b = u.b",
			"select timestampdiff(day, a, b), current_user, '--' from t;",
			"delimiter //\ncreate procedure p() begin declare x int; set x = 1; select a from t; end//\ndelimiter ;\nselect 1;",
			"select " + strings.Repeat("1+", 200000) + "1",
		},
	} {
		t.Run(d.String(), func(t *testing.T) {
			need(t, d)
			for _, sql := range cases {
				if r := Check(d, parser.Parse(d, sql)); r.Refusals+len(r.Disagreements)+len(r.Rewordings) > 0 {
					t.Errorf("%.80q: %+v", sql, r)
				}
			}
		})
	}
}

// Text that is parsed in another dialect stands in for a fault in govlint's parser.
func TestDisagreement(t *testing.T) {
	for _, c := range []struct {
		engine, parsedAs parser.Dialect
		sql, want        string
	}{
		{parser.Postgres, parser.MySQL, "select a # ssn\nfrom t", `finds the column "ssn"`},
		{parser.Postgres, parser.MySQL, `select 'a\', 1 from t --'`, `finds the table "t"`},
		{parser.Postgres, parser.MySQL, `select count(*), 'a\', *, '' --'` + "\nfrom t", "finds a star"},
		{parser.Postgres, parser.MySQL, `select 'a\'; select ssn from t --'`, "ends this statement elsewhere"},
		{parser.Postgres, parser.MySQL, "select 1 --1;", "ends this statement elsewhere"},
		{parser.MySQL, parser.Postgres, "select a /*! , ssn */ from t", `finds the column "ssn"`},
		{parser.MySQL, parser.Postgres, "select a from t /*! , u */", `finds the table "u"`},
		{parser.MySQL, parser.Postgres, "select a /*! , t.* */ from t", `finds a star over "t"`},
		{parser.MySQL, parser.Postgres, "select a # b;", "ends this statement elsewhere"},
		{parser.MySQL, parser.Snowflake, "select 1 --1; select ssn from t", "ends this statement elsewhere"},
	} {
		t.Run(c.sql, func(t *testing.T) {
			need(t, c.engine)
			r := Check(c.engine, parser.Parse(c.parsedAs, c.sql))
			if len(r.Disagreements) != 1 || !strings.Contains(r.Disagreements[0].Message, c.want) {
				t.Errorf("got %+v, want %q", r, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	need(t, parser.Postgres)
	for _, c := range []struct{ sql, at, want string }{
		{"select a from t where", "", ""},
		{"select a from t where and b", "", ""},
		{"select :x from t where and b", "", ""},
		{"do $$ begin select from where; end $$", "", ""},
		{"select 1; select 'é' from t where a < b < c and and", "< c", `syntax error at or near "<"`},
		{"select a from t limit 1 'secret' and", "", ""},
	} {
		r := Check(parser.Postgres, parser.Parse(parser.Postgres, c.sql))
		if c.want == "" && len(r.Rewordings) == 0 {
			continue
		}
		if len(r.Rewordings) != 1 || r.Rewordings[0].Message != c.want || !strings.HasPrefix(c.sql[r.Rewordings[0].Span.Start:], c.at) {
			t.Errorf("%s: got %+v, want %q at %q", c.sql, r, c.want, c.at)
		}
	}
}

func TestValidButUnsupported(t *testing.T) {
	for _, c := range []struct {
		engine    parser.Dialect
		sql, want string
	}{
		{parser.Postgres, "select a from t where a ilike b", "this is valid PostgreSQL, but govlint cannot analyse it yet"},
		{parser.MySQL, "select a div 2 from t", "this is valid MySQL, but govlint cannot analyse it yet"},
	} {
		t.Run(c.engine.String(), func(t *testing.T) {
			need(t, c.engine)
			statements := parser.Parse(parser.TSQL, c.sql)
			if syntax.Unit(statements[0]).Err() == nil {
				t.Fatal("the statement must be refused")
			}
			if r := Check(c.engine, statements); len(r.Rewordings) != 1 || r.Rewordings[0].Message != c.want {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func TestEngineOnlyRefusalsAreCounted(t *testing.T) {
	need(t, parser.Postgres)
	r := Check(parser.Postgres, parser.Parse(parser.Postgres, "select :name from t; select 1; select a from t where b = %s"))
	if r.Refusals != 2 || r.Disagreements != nil {
		t.Errorf("got %+v, want 2 refusals", r)
	}
}

func TestSetWithColonEqualsIsCompared(t *testing.T) {
	for _, sql := range []string{"SET @d := now()", "set @a:=':=', @b := (select @c := max(a) from t), @e = 1", "update t set a := b"} {
		if r := Check(parser.MySQL, parser.Parse(parser.MySQL, sql)); r.Refusals != 0 || r.Disagreements != nil {
			t.Errorf("%s: got %+v, want nothing", sql, r)
		}
	}
}
