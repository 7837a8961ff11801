select
    p.id as pet_id,
    p.species,
    o.owner_id,
    o.town,
    o.email_address,
    o.full_name || ' <' || o.email_address || '>' as addressee
from {{ ref('stg_pets') }} as p
join {{ ref('stg_owners') }} as o on o.owner_id = p.owner_id
