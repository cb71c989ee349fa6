select
    runs.run_key,
    $columns
from {{ ref('runs') }} as runs
join {{ source('inferledger', 'results') }} as results
    on results.round = runs.round and results.lane_id = runs.lane_id and results.run_id = runs.run_id
