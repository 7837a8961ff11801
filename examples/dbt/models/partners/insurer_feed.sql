{{ config(materialized='incremental', unique_key='visit_id') }}

select
    v.visit_id,
    v.visited_on,
    h.species,
    {% if target.name == 'prod' %}h.addressee{% else %}'test'{% endif %} as reference
from {{ ref('stg_visits') }} as v
join {{ ref('int_households') }} as h using (pet_id)
{% if is_incremental() %}
where v.visited_on > (select max(visited_on) from {{ this }})
{% endif %}
