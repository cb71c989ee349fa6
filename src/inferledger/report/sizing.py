"""What ``size`` chooses from, for each benchmark. The page's Sizing view only counts the copies of each system."""

from collections.abc import Iterator

import polars as pl

from inferledger.analysis import sizing
from inferledger.analysis.budget import USER_SPEED
from inferledger.analysis.fleet import MEASURES, MOST_HEADROOM, MOST_LOAD
from inferledger.analysis.runs import LANE_BENCHMARK, RATE, lanes_with_unlike_tokens
from inferledger.analysis.scope import every_round, rounds_of
from inferledger.analysis.selection import Selection, values_of
from inferledger.derived.counting import Runs
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block
from inferledger.report.standings import AMONG, without_option

_BEYOND_THE_CORE = ("tokens_per_second", "concurrent_samples", USER_SPEED, "accelerator_memory_gb")


def sizing_block(release: Release, results: pl.DataFrame) -> Block:
    """Each choice has the runs that ``size`` chooses from, best first. Its ``round`` is null where none is pinned."""
    rounds = every_round(release, results, {}) if results.height else []
    is_batch = (pl.col("scenario") == "Offline").alias("is_batch")
    sizable = results.filter(
        pl.col("round").is_in(rounds), is_batch | pl.col("scenario").is_in(sizing.SERVING_SCENARIOS), division="closed"
    )
    unlike_tokens = set(lanes_with_unlike_tokens(results))
    choices, offered = [], set[int]()
    for benchmark, batch in sizable.select(LANE_BENCHMARK, is_batch).unique().sort(pl.all()).rows():
        asked: Selection = {"benchmark": benchmark, "scenario": "Offline" if batch else None}
        try:
            scope = sizing.sizing_scope(results.filter(division="closed"), asked, rounds)
        except UsageError:  # The command asks for more options here, so the page offers no answer.
            continue
        for among in AMONG:
            for pinned_round, its_scope, runs in _each_pin(asked | {"availability": among}, scope, results):
                question = {"benchmark": benchmark, "is_batch": batch, "among": among, "round": pinned_round}
                counts_tokens_alike = unlike_tokens.isdisjoint(runs.rows["lane_id"])
                choices.append(question | _choice(its_scope, runs, results) | {"prices_tokens": counts_tokens_alike})
                offered.update(runs.rows["result_row"])
    memories = release.table("systems", ["system_key", "accelerator_memory_gb"])
    figures = results.filter(pl.col("result_row").is_in(offered)).join(memories, on="system_key", validate="m:1")
    return {
        "choices": choices,
        "figures": figures.select("result_row", *_BEYOND_THE_CORE).sort("result_row"),
        "measures": [measure._asdict() for measure in MEASURES],
        "most_load": MOST_LOAD,
        "most_headroom": MOST_HEADROOM,
        "notes": {
            "assumptions": sizing.WHAT_A_SIZING_ASSUMES,
            "miss": sizing.WHAT_A_MISS_SHOWS,
            "user": sizing.WHAT_A_USER_IS,
            "several_rounds": sizing.OF_SEVERAL_ROUNDS,
        },
    }


def _each_pin(
    selection: Selection, scope: pl.DataFrame, results: pl.DataFrame
) -> Iterator[tuple[str | None, pl.DataFrame, Runs]]:
    """The runs of all rounds that compare with the newest, and then those of each round that this leaves out."""
    covered: set[str] = set()
    for pinned_round in (None, *reversed(rounds_of(scope))):
        if pinned_round in covered:
            continue
        its_scope = scope.filter(round=pinned_round) if pinned_round else scope
        try:
            runs = sizing.sizing_runs(selection, its_scope, results)
        except UsageError:  # The command asks for more options here, too.
            continue
        if runs.rows.height:
            covered.update(runs.rows["round"])
            yield pinned_round, its_scope, runs


def _choice(scope: pl.DataFrame, runs: Runs, results: pl.DataFrame) -> dict[str, object]:
    return {
        "rows": runs.rows["result_row"].to_list(),
        "accelerators": values_of(scope.filter(RATE.is_not_null()), "accelerator"),
        "left_out": {without_option(reason): count for reason, count in runs.left_out.items()},
        "why_unmeasured": {each.column: sizing.why_unmeasured(each.column, scope, results) for each in MEASURES},
    }
