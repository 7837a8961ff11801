package template_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/template"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

func TestRead(t *testing.T) {
	files := fstest.MapFS{
		"templates/macros.sql": {Data: []byte("{% set key = 'id' %}{% macro masked(c) %}md5({{ c }}){% endmacro %}")},
		"dags/filter.sql":      {Data: []byte("where {{ column }} = 1")},
		"dags/self.sql":        {Data: []byte("{% include 'self.sql' %}")},
	}
	// With no SQL to expect, the file is plain. § is the stand-in for a name, and ! starts a unit with a hole or a fault.
	for _, c := range []struct {
		dialect parser.Dialect
		text    string
		want    []string
	}{
		{parser.Postgres, "select '{{1,2},{3,4}}', '{a}', '{%', $1, @a, $$ {b} $$ from t -- {{ c }} ${d}", nil},
		{parser.DuckDB, "select {a: b}, {'c': 1} from t", nil},
		{parser.Snowflake, "select {*}, $a, a & b from t", nil},
		{parser.Postgres, "select {% if a %}b{% else %}c{% endif %} from t", []string{"select b from t", "select c from t"}},
		{parser.Postgres, "select {{ a | default('b') }} from t", []string{"!select § from t", "select b from t"}},
		{parser.Postgres, "select {{ ds }}, {{ n | int }}, {{ macros.ds_add(ds, 1) }} from t", []string{"select $1, $1, $1 from t"}},
		{parser.Postgres, "select {{ macros.mine() }}, {{ a | mine }} from t", []string{"!select §, § from t"}},
		{parser.Postgres, "select a from t where {% if a %}b{% endif %}", []string{"select a from t where b"}},
		{parser.Postgres, "{% import 'macros.sql' as m %}select {{ m.masked(m.key) }} from t", []string{"select md5(id) from t"}},
		{parser.Postgres, "{% set column = 'b' %}select a from t {% include 'filter.sql' %}", []string{"select a from t where b = 1"}},
		{parser.Postgres, "select a from t {% include '../../outside.sql' %}", []string{"!select a from t"}},
		{parser.Postgres, "{% include 'self.sql' %}", []string{"!"}},
		{parser.Postgres, "select {% if a %}", []string{"!"}},
		{parser.Postgres, "select a from {% raw %}{{ s }}{% endraw %}.t", []string{"select a from §.t"}},
		{parser.Postgres, "select a from {{ .Schema }}.t where b = {{ start date }}", []string{"select a from §.t where b = $1"}},
		{parser.Postgres, "select a from ${s}.t join $s.u on b = {c} and d = '{e}' and f in %(f)s", []string{"select a from §.t join §.u on b = $1 and d = $1 and f in ($1)"}},
		{parser.Postgres, "-- name: A :one\nselect @a::int, sqlc.embed(t) from t where b=@b and c <@ d and e = sqlc.narg('e')", []string{
			"-- name: A :one select $1::int, t.* from t where b=$1 and c <@ d and e = $1",
		}},
		{parser.BigQuery, "select a from `{project}.d.t` where b = @b", []string{"select a from `§.d.t` where b = @b"}},
		{parser.TSQL, "select a from [$(db)].dbo.t where b = $(b)", []string{"select a from [§].dbo.t where b = ?"}},
		{parser.Snowflake, "select &a from <% db %>.s.t", []string{"!select § from §.s.t"}},
	} {
		var got []string
		if doc := template.NewFrontend(files).Read(&source.File{Path: "dags/a.sql", Text: c.text}, c.dialect); doc != nil {
			for _, unit := range doc.Units {
				sql := strings.ReplaceAll(strings.Join(strings.Fields(unit.SQL), " "), resolver.AnyName, "§")
				got = append(got, strings.Repeat("!", min(1, len(unit.Holes)))+sql)
			}
			for range doc.Faults {
				got = append(got, "!")
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func TestManyTestsThatChooseTextAreAHole(t *testing.T) {
	text := "select 1{% for i in range(12) %}, {% if a[i] %}b{% else %}c{% endif %}{% endfor %} from t"
	doc := template.NewFrontend(nil).Read(&source.File{Path: "a.sql", Text: text}, parser.Postgres)
	if last := doc.Units[len(doc.Units)-1]; len(last.Holes) == 0 {
		t.Errorf("the last of %d units has no hole: %s", len(doc.Units), last.SQL)
	}
}
