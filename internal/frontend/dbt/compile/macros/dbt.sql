{# SQL that a macro prints may be worded unlike dbt's, and a number or a boolean is a guess. A text that it returns is dbt's own. #}

{# Names #}

{% macro generate_schema_name(custom_schema_name=none, node=none) -%}
  {{ target.schema }}{% if custom_schema_name is not none %}_{{ custom_schema_name | trim }}{% endif %}
{%- endmacro %}

{% macro generate_schema_name_for_env(custom_schema_name=none, node=none) -%}
  {{ custom_schema_name | trim if custom_schema_name is not none and target.name == 'prod' else target.schema }}
{%- endmacro %}

{% macro generate_database_name(custom_database_name=none, node=none) -%}
  {{ custom_database_name or target.database }}
{%- endmacro %}

{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
  {{ custom_alias_name or node.name ~ ('_v' ~ node.version | replace('.', '_') if node.version else '') }}
{%- endmacro %}

{# Relations and hooks #}

{% macro load_relation(relation) %}{{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}{% endmacro %}
{% macro load_cached_relation(relation) %}{{ return(load_relation(relation)) }}{% endmacro %}
{% macro get_columns_in_relation(relation) %}{{ return(adapter.get_columns_in_relation(relation)) }}{% endmacro %}
{% macro make_temp_relation(base_relation, suffix='__dbt_tmp') %}{{ return(base_relation.replace_path(identifier=base_relation.identifier ~ suffix)) }}{% endmacro %}
{% macro should_full_refresh() %}{{ return(flags.FULL_REFRESH) }}{% endmacro %}
{% macro set_sql_header(config) %}{% do run_query(caller()) %}{% endmacro %}
{% macro make_hook_config(sql, inside_transaction) %}{{ return(sql) }}{% endmacro %}
{% macro before_begin(sql) %}{{ return(sql) }}{% endmacro %}
{% macro in_transaction(sql) %}{{ return(sql) }}{% endmacro %}
{% macro after_commit(sql) %}{{ return(sql) }}{% endmacro %}
{% macro create_table_as(temporary, relation, compiled_code, language='sql') %}create {{ 'temporary' if temporary }} table {{ relation }} as {{ compiled_code }}{% endmacro %}
{% macro create_view_as(relation, sql) %}create view {{ relation }} as {{ sql }}{% endmacro %}
{% macro create_schema(relation) %}{% endmacro %}
{% macro get_create_table_as_sql(temporary, relation, sql) %}{{ create_table_as(temporary, relation, sql) }}{% endmacro %}
{% macro get_create_view_as_sql(relation, sql) %}{{ create_view_as(relation, sql) }}{% endmacro %}
{% macro make_intermediate_relation(base_relation, suffix='__dbt_tmp') %}{{ return(make_temp_relation(base_relation, suffix)) }}{% endmacro %}
{% macro make_backup_relation(base_relation, backup_relation_type=none, suffix='__dbt_backup') %}{{ return(make_temp_relation(base_relation, suffix)) }}{% endmacro %}
{% macro rename_relation(from_relation, to_relation) %}{% do adapter.rename_relation(from_relation, to_relation) %}{% endmacro %}
{% macro get_quoted_csv(column_names) %}{% for name in column_names %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
{% macro get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) -%}
  {%- set names = get_quoted_csv(dest_columns | map(attribute='name')) -%}
  insert into {{ target }} ({{ names }}) select {{ names }} from {{ source }} as dbt_internal_source
{%- endmacro %}
{% macro get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}{{ get_merge_sql(target, source, unique_key, dest_columns) }}{% endmacro %}
{% macro get_insert_overwrite_merge_sql(target, source, dest_columns, predicates=none, include_sql_header=false) %}{{ get_merge_sql(target, source, none, dest_columns) }}{% endmacro %}
{% macro get_insert_into_sql(target_relation, temp_relation, dest_columns) %}{{ get_merge_sql(target_relation, temp_relation, none, dest_columns) }}{% endmacro %}
{% macro run_hooks(hooks, inside_transaction=true) %}{% endmacro %}
{% macro persist_docs(relation, model, for_relation=true, for_columns=true) %}{% endmacro %}
{% macro create_indexes(relation) %}{% endmacro %}
{% macro should_revoke(existing_relation, full_refresh_mode=true) %}{{ return(true) }}{% endmacro %}
{% macro apply_grants(relation, grant_config, should_revoke=true) %}{% endmacro %}
{% macro noop_statement(name=none) %}{% endmacro %}
{% macro get_or_create_relation(database, schema, identifier, type) %}
  {{ return([adapter.get_relation(database, schema, identifier) is not none, api.Relation.create(database, schema, identifier)]) }}
{% endmacro %}
{% macro get_columns_in_query(select_sql) %}{{ return(get_column_schema_from_query(select_sql) | map(attribute='name') | list) }}{% endmacro %}
{% macro get_column_schema_from_query(select_sql, select_sql_header=none) %}{{ return(adapter.get_column_schema_from_query(select_sql)) }}{% endmacro %}
{% macro get_empty_subquery_sql(select_sql, select_sql_header=none) %}select * from ({{ select_sql }}) as emptied where 1 = 0{% endmacro %}
{% macro check_schema_exists(information_schema, schema) %}{{ return(run_query('select 1')) }}{% endmacro %}
{% macro register_upstream_external_models() %}{% endmacro %}
{% macro truncate_relation(relation) %}{% endmacro %}
{% macro drop_schema(relation) %}{% endmacro %}
{% macro drop_relation(relation) %}{% do adapter.drop_relation(relation) %}{% endmacro %}
{% macro drop_relation_if_exists(relation) %}{% if relation is not none %}{% do adapter.drop_relation(relation) %}{% endif %}{% endmacro %}

{# Data tests. Only those that store their failing rows are rendered. #}

{% macro should_store_failures() %}{{ return(true) }}{% endmacro %}
{% macro get_where_subquery(relation) %}
  {{ return('(select * from ' ~ relation ~ ' where ' ~ config.get('where') ~ '\n) dbt_subquery' if config.get('where') else relation) }}
{% endmacro %}
{% macro test_not_null(model, column_name) %}select * from {{ model }} where ({{ column_name }}) is null{% endmacro %}
{% macro test_unique(model, column_name) %}select {{ column_name }} as unique_field, count(*) as n_records from {{ model }} group by {{ column_name }}{% endmacro %}
{% macro test_accepted_values(model, column_name, values, quote=true) -%}
  select {{ column_name }} as value_field, count(*) as n_records from {{ model }} group by {{ column_name }}
{%- endmacro %}
{% macro test_relationships(model, column_name, to, field) %}select {{ column_name }} as from_field from {{ model }}{% endmacro %}

{# Types #}

{% macro type_string() %}{{ return(api.Column.translate_type('string')) }}{% endmacro %}
{% macro type_timestamp() %}timestamp{% endmacro %}
{% macro type_float() %}{{ return(api.Column.translate_type('float')) }}{% endmacro %}
{% macro type_numeric() %}{{ return('numeric' if target.type == 'bigquery' else 'numeric(28,6)') }}{% endmacro %}
{% macro type_bigint() %}bigint{% endmacro %}
{% macro type_int() %}{{ return(api.Column.translate_type('integer')) }}{% endmacro %}
{% macro type_boolean() %}boolean{% endmacro %}
{% macro cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro safe_cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro cast_bool_to_text(field) %}cast({{ field }} as {{ dbt.type_string() }}){% endmacro %}

{# Text #}

{% macro concat(fields) -%}
  {%- if target.type in ('postgres', 'redshift', 'snowflake', 'bigquery') %}{{ return(fields | join(' || ')) }}{% endif -%}
  concat({{ fields | join(', ') }})
{%- endmacro %}
{% macro hash(field) %}md5(cast({{ field }} as {{ dbt.type_string() }})){% endmacro %}
{% macro length(expression) %}length({{ expression }}){% endmacro %}
{% macro position(substring_text, string_text) %}strpos({{ string_text }}, {{ substring_text }}){% endmacro %}
{% macro replace(field, old_chars, new_chars) %}replace({{ field }}, {{ old_chars }}, {{ new_chars }}){% endmacro %}
{% macro right(string_text, length_expression) %}right({{ string_text }}, {{ length_expression }}){% endmacro %}
{% macro split_part(string_text, delimiter_text, part_number) %}split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }}){% endmacro %}
{% macro string_literal(value) %}{{ return("'" ~ value ~ "'") }}{% endmacro %}
{% macro escape_single_quotes(expression) %}{{ return(expression | replace("'", "\\'" if target.type in ('bigquery', 'databricks', 'snowflake', 'spark') else "''")) }}{% endmacro %}

{# Aggregates and sets #}

{% macro any_value(expression) %}any_value({{ expression }}){% endmacro %}
{% macro bool_or(expression) %}bool_or({{ expression }}){% endmacro %}
{% macro listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  string_agg({{ measure }}, {{ delimiter_text }}){% if order_by_clause %} within group ({{ order_by_clause }}){% endif %}
{%- endmacro %}
{% macro except() %}{{ return('\n\n    except' ~ (' distinct' if target.type == 'bigquery') ~ '\n\n') }}{% endmacro %}
{% macro intersect() %}{{ return('\n\n    intersect' ~ (' distinct' if target.type == 'bigquery') ~ '\n\n') }}{% endmacro %}
{% macro equals(expr1, expr2) %}(({{ expr1 }}) = ({{ expr2 }}) or (({{ expr1 }}) is null and ({{ expr2 }}) is null)){% endmacro %}
{% macro array_construct(inputs=[], data_type=none) %}array_construct({{ inputs | join(', ') }}){% endmacro %}
{% macro array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}
{% macro array_concat(array_1, array_2) %}array_cat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{# Dates. A date part is quoted, so that no dialect takes it for a column. #}

{% macro current_timestamp() %}(current_timestamp){% endmacro %}
{% macro current_timestamp_backcompat() %}(current_timestamp){% endmacro %}
{% macro current_timestamp_in_utc() %}(current_timestamp){% endmacro %}
{% macro current_timestamp_in_utc_backcompat() %}(current_timestamp){% endmacro %}
{% macro snapshot_get_time() %}(current_timestamp){% endmacro %}
{% macro date(year, month, day) %}date_from_parts({{ year }}, {{ month }}, {{ day }}){% endmacro %}
{% macro dateadd(datepart, interval, from_date_or_timestamp) %}dateadd('{{ datepart | trim("'") }}', {{ interval }}, {{ from_date_or_timestamp }}){% endmacro %}
{% macro datediff(first_date, second_date, datepart) %}datediff('{{ datepart | trim("'") }}', {{ first_date }}, {{ second_date }}){% endmacro %}
{% macro date_trunc(datepart, date) %}date_trunc('{{ datepart | trim("'") }}', {{ date }}){% endmacro %}
{% macro last_day(date, datepart) %}last_day({{ date }}, '{{ datepart | trim("'") }}'){% endmacro %}
{% macro py_current_timestring() %}{{ return(run_started_at) }}{% endmacro %}
{% macro get_intervals_between(start_date, end_date, datepart) %}{{ return(1) }}{% endmacro %}
{% macro get_powers_of_two(upper_bound) %}{{ return(1) }}{% endmacro %}
{% macro generate_series(upper_bound) %}select 1 as generated_number{% endmacro %}
{% macro date_spine(datepart, start_date, end_date) -%}
  select * from (select {{ dbt.dateadd(datepart, 1, start_date) }} as date_{{ datepart }}) as all_periods where date_{{ datepart }} <= {{ end_date }}
{%- endmacro %}
