select * from {{ source('practice', 'pets') }}
