select
    {{ pseudonym('h.email_address') }} as household_key,
    h.town,
    {%- for kind in var('visit_kinds') %}
    count(*) filter (where v.kind = '{{ kind }}') as {{ kind }}_visits,
    {%- endfor %}
    sum(l.list_price) as list_value
from {{ ref('int_households') }} as h
join {{ ref('stg_visits') }} as v using (pet_id)
join {{ ref('price_list') }} as l using (kind)
group by all
