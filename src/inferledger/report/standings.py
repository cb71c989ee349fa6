"""Which runs count, and in what order. These are the rules of the commands; the page only picks among their rows."""

import re

import polars as pl

from inferledger.analysis.matrix import HAS_ONE_ACCELERATOR
from inferledger.analysis.runs import RATE
from inferledger.analysis.selection import filters
from inferledger.derived.counting import IS_LATENCY_SCENARIO, PLACE, REPEATED_RUN, counted_runs

AMONG = ("available", "any")
"""The two values of ``--availability`` that the page offers."""

_LANE = ("round", "lane_id")
_RUN = (*_LANE, "run_id")
_OPTION = re.compile(r" \(--[\w-]+\)$")


def with_standings(results: pl.DataFrame) -> pl.DataFrame:
    """Adds, for each of ``AMONG``, the columns ``<among>_place``, ``<among>_rank`` and ``<among>_left_out``.

    The place sorts a lane as ``rank`` does. A result with no place has the reason why. Ties share a rank, and so do
    the results that file one run.
    """
    for among in AMONG:
        standing = _standing(results, among)
        results = results.join(standing, on="result_id", how="left", validate="1:1", maintain_order="left")
    return results.with_columns(is_by_score=IS_LATENCY_SCENARIO, has_one_accelerator=HAS_ONE_ACCELERATOR)


def _standing(results: pl.DataFrame, among: str) -> pl.DataFrame:
    first_reason = []
    for (division,), scope in results.group_by("division"):
        for keeps, others in filters({"division": division, "availability": among}, scope, results):
            fails = (pl.col("division") == division) & ~keeps.fill_null(False)
            first_reason.append(pl.when(fails).then(pl.lit(without_option(others))))
    judged = results.with_columns(reason=pl.coalesce(*first_reason, pl.lit(None, pl.String)))
    placed = counted_runs(judged.filter(pl.col("reason").is_null()), filters=()).rows.select(
        *_RUN,
        placed_id="result_id",
        place=pl.int_range(pl.len()).over(_LANE),
        rank=PLACE,
    )
    is_placed = pl.col("placed_id") == pl.col("result_id")
    return judged.join(placed, on=_RUN, how="left", validate="m:1").select(
        "result_id",
        pl.when(is_placed).then("place").alias(f"{among}_place"),
        pl.when(pl.col("reason").is_null()).then("rank").alias(f"{among}_rank"),
        pl.coalesce("reason", pl.when(~is_placed).then(pl.lit(REPEATED_RUN))).alias(f"{among}_left_out"),
    )


def contenders(results: pl.DataFrame) -> pl.DataFrame:
    """Each accelerator's best closed run in each round and lane, which ``matrix`` rests on."""
    rated = results.filter(RATE.is_not_null(), division="closed")
    return pl.concat(
        rated.drop_nulls(f"{among}_place")
        .sort(*_LANE, f"{among}_place")
        .group_by(*_LANE, "accelerator", maintain_order=True)
        .agg(best_row=pl.col("result_row").first())
        .select("best_row", among=pl.lit(among))
        for among in AMONG
    )


def without_option(reason: str) -> str:
    """Why a command leaves a result out, less the option that would keep it."""
    return _OPTION.sub("", reason)
