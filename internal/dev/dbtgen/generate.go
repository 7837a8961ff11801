// Package dbtgen writes a dbt project of any size, for benchmarks.
package dbtgen

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Project writes a project of the given number of models into dir, the same each time. A fifth are staging
// models over documented sources; the rest join two earlier ones, in four layers. It has marks, macros, loops,
// incremental models and tests, and a profile for dbt's duckdb adapter. Each tenth mart shows an address.
func Project(dir string, models int) error {
	const layers = 5
	width := (models + layers - 1) / layers
	files := map[string]string{
		"dbt_project.yml": projectFile, "profiles.yml": profiles, "macros/common.sql": macros, "govlint.yaml": "dialect: duckdb\n",
	}
	for i := range models {
		layer, n := i/width, i%width
		folder := "intermediate"
		if layer == 0 {
			folder = "staging"
		} else if i >= models-width {
			folder = "marts"
		}
		path := fmt.Sprintf("models/%s/layer%d/%s", folder, layer, name(layer, n))
		files[path+".yml"] = fmt.Sprintf(properties, name(layer, n))
		if layer == 0 {
			files[path+".sql"] = fmt.Sprintf(staging, n)
			files[path+".yml"] += fmt.Sprintf(source, n)
			continue
		}
		contact := "a.contact"
		if i >= models-width && n%10 != 0 {
			contact = "{{ hashed('a.contact') }}"
		}
		materialized := []string{"table", "view", "table", "incremental"}[n%4]
		files[path+".sql"] = strings.NewReplacer(
			"LEFT", name(layer-1, n), "RIGHT", name(layer-1, (n*7+3)%width), "CONTACT", contact, "MATERIALIZED", materialized,
		).Replace(join)
	}
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func name(layer, n int) string { return fmt.Sprintf("m%d_%04d", layer, n) }

const (
	projectFile = `name: generated
version: "1.0.0"
profile: generated
vars:
  measures: [amount, tax, discount, shipping, refunded, fees]
`
	profiles = `generated:
  target: dev
  outputs:
    dev: {type: duckdb, path: ":memory:"}
`
	macros = `{% macro hashed(column) %}sha256(lower(trim({{ column }}))){% endmacro %}
{% macro money(column) %}round(coalesce({{ column }}, 0), 2){% endmacro %}
`
	properties = `version: 2
models:
  - name: %s
    description: A generated model.
    columns:
      - name: id
        description: The key.
        data_tests: [not_null]
      - name: contact
        description: How to reach the customer.
      - name: amount
        description: What was paid.
`
	source = `sources:
  - name: app%d
    tables:
      - name: orders
        columns:
          - name: id
          - name: email
            config:
              meta: {contains_pii: true}
`
	staging = `with source as (
    select * from {{ source('app%d', 'orders') }}
)
select
    id,
    customer_id,
    lower(email) as contact,
    country,
    status,
    {%%- for measure in var('measures') %%}
    {{ money(measure ~ '_cents / 100') }} as {{ measure }},
    {%%- endfor %%}
    cast(created as timestamp) as created_at
from source
where not deleted
`
	join = `{{ config(materialized='MATERIALIZED') }}

with a as (
    select * from {{ ref('LEFT') }}
    {% if is_incremental() %}
    where created_at > (select max(created_at) from {{ this }})
    {% endif %}
),

b as (
    select
        customer_id,
        {%- for measure in var('measures') %}
        sum({{ measure }}) as {{ measure }},
        {%- endfor %}
        count(*) as orders
    from {{ ref('RIGHT') }}
    group by 1
),

final as (
    select
        a.id,
        a.customer_id,
        CONTACT as contact,
        a.country,
        case when b.orders > 10 then 'regular' else a.status end as status,
        {%- for measure in var('measures') %}
        {{ money('a.' ~ measure ~ ' + b.' ~ measure) }} as {{ measure }},
        {%- endfor %}
        a.created_at
    from a
    left join b on b.customer_id = a.customer_id
)

select * from final
`
)
