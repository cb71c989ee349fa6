with placed as (
    select
        h.*,
        row_number() over (
            partition by h.accelerator, h.benchmark, h.lane_id
            order by h.samples_per_second_per_accelerator desc, h.round_order desc
        ) as nth_best
    from {{ ref('accelerator_history') }} as h
)

select
    $columns
from placed
where placed.nth_best = 1
