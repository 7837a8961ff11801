select * from {{ ref('insurer_feed') }}
where visited_on > current_date - 30
