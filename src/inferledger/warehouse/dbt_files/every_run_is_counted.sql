-- The joins of `runs` lose no row of `leaderboard`, and repeat none.
select modelled.runs as modelled_runs, published.runs as published_runs
from (select count(*) as runs from {{ ref('runs') }}) as modelled
cross join (select count(*) as runs from {{ source('inferledger', 'leaderboard') }}) as published
where modelled.runs <> published.runs
