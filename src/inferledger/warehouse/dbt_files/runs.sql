-- leaderboard decides which runs count, and holds each once. This model only adds columns to it.
with filings as (
    select r.round, r.lane_id, r.run_id, count(*) as filing_count
    from {{ source('inferledger', 'results') }} as r
    group by r.round, r.lane_id, r.run_id
)

select
    concat(results.round, '|', results.lane_id, '|', results.run_id) as run_key,
    filings.filing_count,
    $columns
from {{ source('inferledger', 'leaderboard') }} as leaderboard
join {{ source('inferledger', 'results') }} as results on results.result_id = leaderboard.result_id
join filings
    on filings.round = results.round and filings.lane_id = results.lane_id and filings.run_id = results.run_id
join {{ source('inferledger', 'lanes') }} as lanes on lanes.lane_id = results.lane_id
join {{ source('inferledger', 'rounds') }} as rounds on rounds.round = results.round
join {{ source('inferledger', 'systems') }} as systems on systems.system_key = results.system_key
