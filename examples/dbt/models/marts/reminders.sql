select h.addressee, h.species, max(v.visited_on) + 365 as due_on
from {{ ref('int_households') }} as h
join {{ ref('stg_visits') }} as v using (pet_id)
where v.kind = 'vaccination'
group by all
