"""The answers of ``versus`` for every two accelerators, so that the page's Compare view restates none of its rules."""

from collections.abc import Iterator

import polars as pl

from inferledger.analysis.cautions import cautions
from inferledger.analysis.duels import duels, each_log_once, entrants, with_tasks
from inferledger.analysis.qualifiers import MAIN_QUALIFIERS, with_system_qualifiers
from inferledger.analysis.runs import RATE
from inferledger.analysis.scope import every_round, rounds_of
from inferledger.analysis.selection import sound_runs
from inferledger.derived.fairness import count_tokens_alike
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block
from inferledger.report.standings import AMONG

_DUEL = {
    **dict.fromkeys(("among", "round"), pl.String),
    **dict.fromkeys(("a_row", "b_row", "a_slowest_row", "b_slowest_row", "pair_count"), pl.UInt32),
    "cautions": pl.String,
}


def versus_block(release: Release, results: pl.DataFrame) -> Block:
    """Each duel, and what its two runs may differ in. A duel's ``round`` is null where no round is pinned.

    Its cautions are the lines of one text, since a column of repeated texts packs small.
    """
    every_duel = pl.DataFrame(_every_duel(release, results), _DUEL, orient="row")
    tokens = results.select("result_row", "token_basis", "measured_tokens_per_sample")
    with_tokens = every_duel.join(
        tokens, left_on="a_row", right_on="result_row", validate="m:1", maintain_order="left"
    ).join(
        tokens.select(pl.all().name.prefix("b_")),
        left_on="b_row",
        right_on="b_result_row",
        validate="m:1",
        maintain_order="left",
    )
    bests = results.filter(pl.col("result_row").is_in(every_duel["a_row"].implode()))
    return {
        "duels": with_tokens.select(*_DUEL, count_tokens_alike=count_tokens_alike("b")),
        "qualifiers": with_system_qualifiers(bests, release.table("systems")).select("result_row", *MAIN_QUALIFIERS),
    }


def _every_duel(release: Release, results: pl.DataFrame) -> Iterator[tuple[object, ...]]:
    if results.is_empty():
        return
    row_of = dict(results.select("result_id", "result_row").rows())
    rounds_by_pin = {None: every_round(release, results, {})} | {name: [name] for name in rounds_of(results)}
    for among in AMONG:
        counted = sound_runs({"availability": among}, results, results).rows.filter(RATE.is_not_null())
        runs = with_tasks(counted, results)
        for pinned_round, rounds in rounds_by_pin.items():
            bests = entrants(each_log_once(runs.filter(pl.col("round").is_in(rounds))))
            best_by_id = {best["result_id"]: best for best in bests.iter_rows(named=True)}
            for _, a_id, b_id in duels(bests, bests).iter_rows():
                a, b = best_by_id[a_id], best_by_id[b_id]
                rows = (row_of[result_id] for result_id in (a_id, b_id, a["slowest_id"], b["slowest_id"]))
                yield among, pinned_round, *rows, a["run_count"] * b["run_count"], "\n".join(cautions(a, b))
