{% macro pseudonym(column) -%}
    sha256('{{ env_var("CLINIC_SALT", "development") }}' || lower({{ column }}))
{%- endmacro %}
