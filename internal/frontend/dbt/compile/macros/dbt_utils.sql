{# Lists of columns #}

{% macro get_filtered_columns_in_relation(from, except=[]) %}
  {% set unwanted = except | map('lower') | list %}
  {% set names = [] %}
  {% for column in adapter.get_columns_in_relation(from) if column.name | lower not in unwanted %}
    {% do names.append(column.name) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}

{% macro star(from, relation_alias=false, except=[], prefix='', suffix='', quote_identifiers=true, unquote_aliases=false, rename={}) -%}
  {%- set aliases = {} %}
  {%- for old, new in rename.items() %}{% do aliases.update({old | lower: new}) %}{% endfor %}
  {{- ' ' }}
  {%- for name in dbt_utils.get_filtered_columns_in_relation(from, except) %}
    {{- relation_alias ~ '.' if relation_alias }}{{ adapter.quote(name) if quote_identifiers else name }}
    {%- if name | lower in aliases %} as {{ aliases[name | lower] }}
    {%- elif prefix or suffix %} as {{ adapter.quote(prefix ~ name ~ suffix) if quote_identifiers and not unquote_aliases else prefix ~ name ~ suffix }}
    {%- endif %}{{ ',\n  ' if not loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro union_relations(relations, column_override=none, include=[], exclude=[], source_column_name='_dbt_source_relation', where=none) %}
  {% set wanted = include | map('lower') | list %}
  {% set everyone = {} %}
  {% set owned = [] %}
  {% for relation in relations %}
    {% set names = dbt_utils.get_filtered_columns_in_relation(relation, exclude) %}
    {% do owned.append(names | map('lower') | list) %}
    {% for name in names if not wanted or name | lower in wanted %}{% do everyone.setdefault(name | lower, name) %}{% endfor %}
  {% endfor %}
  {% for relation in relations %}
    {% set own = owned[loop.index0] %}
    (select {% if source_column_name is not none %}'relation' as {{ source_column_name }},{% endif %}
      {% for key, name in everyone.items() %}
        {{ adapter.quote(name) if key in own else 'null' }} as {{ adapter.quote(name) }}{{ ',' if not loop.last }}
      {% endfor %}
    from {{ relation }}{% if where %} where {{ where }}{% endif %})
    {{ 'union all' if not loop.last }}
  {% endfor %}
{% endmacro %}

{% macro unpivot(relation=none, cast_to='varchar', exclude=none, remove=none, field_name='field_name', value_name='value', quote_identifiers=false) %}
  {% for name in dbt_utils.get_filtered_columns_in_relation(relation, (exclude or []) + (remove or [])) %}
    select {% for kept in exclude or [] %}{{ kept }}, {% endfor %}'{{ name }}' as {{ field_name }}, cast({{ adapter.quote(name) }} as {{ cast_to }}) as {{ value_name }}
    from {{ relation }} {{ 'union all' if not loop.last }}
  {% endfor %}
{% endmacro %}

{% macro pivot(column, values, alias=true, agg='sum', cmp='=', prefix='', suffix='', then_value=1, else_value=0, quote_identifiers=true, distinct=false) %}
  {% for value in values %}
    {{ agg }}({{ 'distinct' if distinct }} case when {{ column }} {{ cmp }} '{{ dbt.escape_single_quotes(value) }}' then {{ then_value }} else {{ else_value }} end)
    {% if alias %} as {{ adapter.quote(prefix ~ value ~ suffix) if quote_identifiers else dbt_utils.slugify(prefix ~ value ~ suffix) }}{% endif %}
    {{ ',' if not loop.last }}
  {% endfor %}
{% endmacro %}

{% macro deduplicate(relation, partition_by, order_by) %}
  select * from {{ relation }} as deduplicated order by row_number() over (partition by {{ partition_by }} order by {{ order_by }})
{% endmacro %}

{% macro nullcheck(cols) %}
  {% for column in cols %}nullif({{ column.name }}, '') as {{ column.name }}{{ ',' if not loop.last }}{% endfor %}
{% endmacro %}
{% macro nullcheck_table(relation) %}select {{ dbt_utils.nullcheck(adapter.get_columns_in_relation(relation)) }} from {{ relation }}{% endmacro %}

{% macro group_by(n) %}group by {{ range(1, n + 1) | join(',') }}{% endmacro %}

{# Values that only the warehouse has #}

{% macro get_column_values(table, column, order_by=none, max_records=none, default=none, where=none) %}
  {{ return(run_query('select ' ~ column ~ ' from ' ~ table) if execute else default or []) }}
{% endmacro %}
{% macro get_single_value(query, default=none) %}{{ return(run_query(query)) }}{% endmacro %}
{% macro get_query_results_as_dict(query) %}{{ return(run_query(query)) }}{% endmacro %}
{% macro get_relations_by_pattern(schema_pattern, table_pattern, exclude='', database=target.database) %}
  {% set any = 'govlint_unknown_value' %}
  {{ return([api.Relation.create(database, schema_pattern | replace('%', any), table_pattern | replace('%', any))] if execute else []) }}
{% endmacro %}
{% macro get_relations_by_prefix(schema, prefix, exclude='', database=target.database) %}
  {{ return(dbt_utils.get_relations_by_pattern(schema, prefix ~ '%', exclude, database)) }}
{% endmacro %}

{# Expressions #}

{% macro generate_surrogate_key(field_list) -%}
  {%- set parts = [] %}
  {%- for field in field_list %}{% do parts.append('coalesce(cast(' ~ field ~ ' as ' ~ dbt.type_string() ~ "), '')") %}{% endfor %}
  {{- dbt.hash(dbt.concat(parts)) }}
{%- endmacro %}
{% macro surrogate_key(field_list) %}{{ dbt_utils.generate_surrogate_key([field_list] + varargs | list if field_list is string else field_list) }}{% endmacro %}
{% macro safe_add(field_list) %}{% for field in field_list %}coalesce({{ field }}, 0){{ ' + ' if not loop.last }}{% endfor %}{% endmacro %}
{% macro safe_subtract(field_list) %}{% for field in field_list %}coalesce({{ field }}, 0){{ ' - ' if not loop.last }}{% endfor %}{% endmacro %}
{% macro safe_divide(numerator, denominator) %}({{ numerator }}) / nullif(({{ denominator }}), 0){% endmacro %}
{% macro width_bucket(expr, min_value, max_value, num_buckets) %}width_bucket({{ expr }}, {{ min_value }}, {{ max_value }}, {{ num_buckets }}){% endmacro %}
{% macro haversine_distance(lat1, lon1, lat2, lon2, unit='mi') %}haversine({{ lat1 }}, {{ lon1 }}, {{ lat2 }}, {{ lon2 }}){% endmacro %}
{% macro get_url_host(field) %}split_part({{ field }}, '/', 3){% endmacro %}
{% macro get_url_path(field) %}split_part({{ field }}, '?', 1){% endmacro %}
{% macro get_url_parameter(field, url_parameter) %}split_part({{ field }}, '{{ url_parameter }}=', 2){% endmacro %}
{% macro slugify(string) %}
  {% set slug = modules.re.sub('[^a-z0-9_]+', '', modules.re.sub('[ -]+', '_', string | lower)) %}
  {{ return(modules.re.sub('^([0-9])', '_\\1', slug)) }}
{% endmacro %}
{% macro log_info(message) %}{% endmacro %}
{% macro pretty_time(format='') %}{% endmacro %}
{% macro pretty_log_format(message) %}{{ message }}{% endmacro %}
{% macro _is_relation(obj, macro) %}{% endmacro %}
{% macro _is_ephemeral(obj, macro) %}{% endmacro %}
