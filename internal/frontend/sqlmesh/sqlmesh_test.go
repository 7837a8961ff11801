package sqlmesh

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

const testConfig = `
gateways:
  dev: {connection: {type: duckdb, database: {{ env_var('DB') }}}}
  prod: {variables: {contact: email}}
model_defaults: {dialect: duckdb}
variables: {raw: landing, masked: true, contact: phone, kinds: [a, b]}
`

const testMacros = `
from sqlmesh import macro

@macro()
def hide(evaluator, column):
    """Hashes a column, such as an email."""
    return f"sha256(lower({column}))"

@macro()
def hide_twice(evaluator, column):
    return hide(evaluator, hide(evaluator, column))

@macro()
def secret(evaluator):
    return "ssn"

@macro("made")
def from_text(evaluator, name):
    return exp.column(name.name)

@macro()
def imported(evaluator, column):
    return helper(column)
`

func read(files map[string]string) *reader.Project {
	fsys := fstest.MapFS{
		"config.yaml":      {Data: []byte(testConfig)},
		"macros/python.py": {Data: []byte(testMacros)},
		"macros/jinja.sql": {Data: []byte("{% macro twice(x) %}{{ x }} + {{ x }}{% endmacro %}")},
	}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return Read(fsys, ".", Options{})
}

// branches gives each rendering on one line, after its condition.
func branches(t reader.Template) (all []string) {
	columns := func(_, _, table string) ([]reader.Column, bool) {
		return map[string][]reader.Column{"t": {{Name: "a"}, {Name: "b"}, {Name: "c"}}, "u": {{Name: "c"}, {Name: "a"}}}[table], true
	}
	for _, r := range t.Render(columns) {
		text := strings.ReplaceAll(strings.Join(strings.Fields(r.SQL), " "), jinja.UnknownText, "?")
		if r.Fault != nil {
			text = "fault: " + r.Fault.Message
		}
		if r.Supposed != "" {
			text = "supposing " + r.Supposed + ": " + text
		}
		if r.When != "" {
			text = r.When + ": " + text
		}
		all = append(all, text)
	}
	return all
}

func TestMacros(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT a FROM @raw.t WHERE d > @start_ds":                                 "SELECT a FROM landing.t WHERE d > '2000-01-01'",
		"SELECT 'me@raw.com', @raw AS x_@{raw} FROM @this_model":                   "SELECT 'me@raw.com', 'landing' AS x_landing FROM s.m",
		"SELECT a FROM @one.t, @two.t WHERE b = @three":                            "SELECT a FROM ?.t, ??.t WHERE b = ?",
		"@DEF(n, 1); @DEF(inc, x -> x + @n); SELECT @inc(a) AS b":                  "SELECT a + 1 AS b",
		"SELECT @EACH(@kinds, k -> k = x AS is_@k) FROM t":                         "SELECT 'a' = x AS is_a, 'b' = x AS is_b FROM t",
		"SELECT @EACH([(a, p), (b, q)], (x, y) -> x AS y)":                         "SELECT a AS p, b AS q",
		"SELECT @REDUCE(@FILTER([1, 2, 3], x -> x > 1), (x, y) -> x + y)":          "SELECT 2 + 3",
		"SELECT @IF(1 = 2, a), b, @IF('x' IN ('y'), c), FROM t WHERE @IF(0, d)":    "SELECT b FROM t WHERE 1 = 1",
		"SELECT @IF(@gateway = 'dev', a, b)":                                       "@gateway = 'dev': SELECT a | not @gateway = 'dev': SELECT b",
		"SELECT @IF(@masked, md5(a), a)":                                           "SELECT md5(a) | supposing not @masked: SELECT a",
		"SELECT @SQL(@contact)":                                                    "SELECT phone | a gateway sets @contact to email: SELECT email",
		"SELECT @{contact} FROM t":                                                 "SELECT phone FROM t | a gateway sets @contact to email: SELECT email FROM t",
		"SELECT a FROM t @WHERE(FALSE) b = 1 @GROUP_BY(TRUE) a":                    "SELECT a FROM t where 1 = 1 OR b = 1 group by a",
		"SELECT @STAR(s.t, x, exclude := [b], prefix := 'p_') FROM s.t AS x":       "SELECT x.a AS p_a, x.c AS p_c FROM s.t AS x",
		"@UNION('all', s.t, s.u)":                                                  "SELECT a, c FROM s.t UNION ALL SELECT a, c FROM s.u",
		"SELECT @PIVOT(a, ['x y'], then_value := b)":                               `SELECT SUM(CASE WHEN a = 'x y' THEN b ELSE 0 END) AS "x y"`,
		"SELECT @SAFE_DIV(a, b), @VAR('absent', 7), @AND(a, @IF(FALSE, b))":        "SELECT (a) / NULLIF(b, 0), 7, ((a))",
		"SELECT t.a::INT, CAST(b AS TEXT), c::INT d, f(x::INT, y), 1::INT":         "SELECT t.a::INT AS a, CAST(b AS TEXT) AS b, c::INT d, f(x::INT, y), 1::INT",
		"SELECT @hide(a), @hide_twice(column := a)":                                "SELECT hide(a), hide_twice(a)",
		"SELECT @secret(), @made(a), @imported(a), @hide('ssn'), @absent(a)":       "SELECT ?, ?, ?, ?, ?",
		"{# it's; #} SELECT a {# b, #} FROM t":                                     "SELECT a FROM t",
		"@secret()":                                                                "fault: this macro is not known, or is Python, and may give any statement",
		"@DEF(f, x -> @f(x)); SELECT @f(1)":                                        "fault: its macros call each other too deeply",
		"JINJA_QUERY_BEGIN;\n{# it's; #}SELECT {{ twice('a') }}, @raw\nJINJA_END;": "SELECT a + a, 'landing'",
		"JINJA_QUERY_BEGIN; SELECT {% for i in range(2) %}c{{ i }}, {% endfor %}{{ 'a' if var('masked') else 'b' }} JINJA_END;": "SELECT c0, c1, a | supposing not var('masked'): SELECT c0, c1, b",
	} {
		p := read(map[string]string{"models/m.sql": "MODEL (name s.m);\n" + sql})
		if got := strings.Join(branches(p.Nodes[0].Definition.Query), " | "); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestDefinitions(t *testing.T) {
	p := read(map[string]string{
		"models/a.sql": "\ufeff/* it's first */\r\nmodel (\r\n  name @{area}.people, dialect bigquery, tags (pii, \"x\"),\r\n" +
			"  kind SCD_TYPE_2 (valid_to_name ended), grants ('select' = ['bi'], 'insert' = ['etl']),\r\n" +
			"  blueprints ((area := eu), (area := 'us')),\r\n);\r\nSET x = 'a\\';'; SELECT 1 AS a;\r\n" +
			"ON_VIRTUAL_UPDATE_BEGIN; GRANT SELECT ON @this_model TO bi; ON_VIRTUAL_UPDATE_END;",
		"models/inferred/name.sql": "MODEL (kind EMBEDDED, enabled false); SELECT 1",
		"models/seed.sql":          "MODEL (name s.seed, kind SEED (path '../seeds/s.csv', csv_settings (delimiter = ';')))",
		"models/empty.sql":         "-- nothing yet",
		"models/p.py":              "@model(\n    \"s.python\",\n    kind=\"full\",\n)\ndef execute(context): ...",
		"seeds/s.csv":              "id;email\n1;x\n",
		"external_models.yaml":     "- name: '\"db\".\"raw\".\"users\"'\n  columns: {id: int}",
		"audits/x.sql":             "AUDIT (name x, defaults (c = id)); SELECT * FROM @this_model WHERE @c IS NULL",
	})
	var ids []string
	for _, n := range p.Nodes {
		ids = append(ids, n.ID)
	}
	want := []string{
		"model.sqlmesh.eu.people", "model.sqlmesh.us.people", "model.sqlmesh.inferred.name", "seed.sqlmesh.s.seed",
		"model.sqlmesh.s.python", "test.sqlmesh.audits.x", "source.sqlmesh.raw.users",
	}
	if !slices.Equal(ids, want) || len(p.Faults) > 0 {
		t.Fatalf("got %q with %d faults, want %q", ids, len(p.Faults), want)
	}
	d := p.Nodes[1].Definition
	for _, c := range []struct {
		got  []string
		want string
	}{
		{d.Tags, "pii x"},
		{d.Grantees, "bi"},
		{d.Added, "valid_from ended"},
		{[]string{d.Dialect, p.Nodes[2].Definition.Materialized}, "bigquery ephemeral"},
		{branches(d.Before), `SET x = 'a\';'`},
		{branches(d.After), "GRANT SELECT ON us.people TO bi"},
		{[]string{p.Nodes[3].Listed[1].Name}, "email"},
		{branches(p.Nodes[5].Definition.Query), "SELECT * FROM this_model WHERE id IS NULL"},
	} {
		if got := strings.Join(c.got, " "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if !p.Nodes[2].Definition.Disabled || p.Nodes[4].Fault == nil {
		t.Error("a disabled model is enabled, or a Python model has no fault")
	}
}

// Any part of a model is a file that someone is still typing.
func TestHalfTypedModels(t *testing.T) {
	const text = `MODEL (name @{a}.b, kind SEED (path 'x'), columns (a STRUCT<b INT, c INT>), blueprints ((a := 1)), audits (f(x := 1)), grants ('select' = ['r']));
MODEL (name s.m, dialect tsql); @DEF(f, (x, y) -> [x]); SELECT @EACH([a], x -> @'@x'), CAST(a AS INT), @STAR(t), @IF(@a IN (1) OR NOT 2 > 1, $$;$$), @UNION(), @PIVOT() FROM t;
AUDIT (name f); JINJA_QUERY_BEGIN; {{ x }} JINJA_END;`
	for start := 0; start < len(text); start += strings.IndexByte(text[start:]+"\n", '\n') + 1 {
		for end := start; end <= len(text); end++ {
			for _, n := range read(map[string]string{"models/m.sql": text[start:end]}).Nodes {
				if n.Kind == reader.Model && n.Fault == nil && len(branches(n.Definition.Query)) == 0 {
					t.Errorf("%q has neither a query nor a fault", text[start:end])
				}
			}
		}
	}
}
