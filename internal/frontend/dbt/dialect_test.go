package dbt

import (
	"testing"

	"github.com/govlint/govlint/parser"
)

func TestGuessedDialect(t *testing.T) {
	const bigQueryOnly = "select * except (email) from {{ ref('stg') }} where country in unnest(['nl'])"
	for _, c := range []struct {
		name, files string
		want        parser.Dialect
	}{
		{"nothing fails", "-- models/a.sql --\nselect safe_divide(id, 2) as half from {{ ref('stg') }}", parser.Postgres},
		{"a plain model shows it", "-- models/a.sql --\n{{ config(tags=['x']) }} {# note #}\n" + bigQueryOnly, parser.BigQuery},
		{"only a rendered model shows it", "-- models/a.sql --\n{% if true %}" + bigQueryOnly + "{% endif %}", parser.BigQuery},
		{"the model is for another warehouse", "-- models/a.sql --\n{{ config(enabled=target.type == 'bigquery') }}\n" + bigQueryOnly, parser.Postgres},
		{"the model is broken everywhere", "-- models/a.sql --\nselect from from {{ ref('stg') }}", parser.Postgres},
		{"backticks are not MySQL's first", "-- models/a.sql --\nselect `id` from {{ ref('stg') }}", parser.BigQuery},
		{"the guess breaks as much as it mends", "-- models/a.sql --\n" + bigQueryOnly + `
-- models/b.sql --
{% if true %}select distinct on (id) id from {{ ref('stg') }} where email ~* 'a' and id::text <> $$1$$ for update{% endif %}`, parser.Postgres},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := analyseFiles(t, c.files, Options{})
			if g.Dialect != c.want || (g.DialectFrom == "") != (c.want == parser.Postgres) {
				t.Errorf("read as %s (%s), want %s", g.Dialect, g.DialectFrom, c.want)
			}
		})
	}
}
