select id as visit_id, pet_id, kind, visited_on, findings
from {{ source('practice', 'visits') }}
