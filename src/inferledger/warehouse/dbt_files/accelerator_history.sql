with placed as (
    select
        l.result_id,
        count(*) over (partition by l.accelerator, l.lane_id, l.round) as run_count,
        row_number() over (
            partition by l.accelerator, l.lane_id, l.round order by l.place, l.samples_per_second desc, l.result_id
        ) as nth_best
    from {{ source('inferledger', 'leaderboard') }} as l
    where l.accelerator is not null and l.samples_per_second_per_accelerator is not null
)

select
    placed.run_count,
    $columns
from placed
join {{ source('inferledger', 'leaderboard') }} as leaderboard on leaderboard.result_id = placed.result_id
join {{ source('inferledger', 'results') }} as results on results.result_id = placed.result_id
join {{ source('inferledger', 'lanes') }} as lanes on lanes.lane_id = results.lane_id
join {{ source('inferledger', 'rounds') }} as rounds on rounds.round = results.round
where placed.nth_best = 1
