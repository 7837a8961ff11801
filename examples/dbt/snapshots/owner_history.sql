{% snapshot owner_history %}
{{ config(unique_key='owner_id', strategy='timestamp', updated_at='updated_at') }}
select * from {{ ref('stg_owners') }}
{% endsnapshot %}
