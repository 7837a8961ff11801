select
    id as owner_id,
    full_name,
    lower(email) as email_address,
    phone,
    town,
    updated_at
from {{ source('practice', 'owners') }}
