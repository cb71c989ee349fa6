"""Which runs of two accelerators are set against each other. ``versus`` and the explorer page both ask here.

A ``side`` is a number that an accelerator's runs share in the rounds that are searched for it.
"""

import polars as pl

from inferledger.analysis.runs import RATE
from inferledger.derived.fairness import IS_MEASURED, LIMITS, MAXQ_MACHINE, SAME_TASK, share_a_suite

_ROUNDS_LANE = ("round", "lane_id", "workload")


def with_tasks(runs: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Adds ``task``, a number that runs share if their rounds set the lane the same data set and latency limits.

    A round's limits are those that most of its ``results`` in the lane logged, so one round's runs always compare.
    The task that ran last has the highest number.
    """
    rules = results.group_by(*_ROUNDS_LANE, "round_order").agg(pl.col(LIMITS).drop_nulls().mode().max())
    last_run = pl.col("round_order").max().over(SAME_TASK)
    tasks = rules.with_columns(last_run=last_run).select(
        *_ROUNDS_LANE, task=pl.struct("last_run", *SAME_TASK).rank("dense")
    )
    return runs.join(tasks, on=_ROUNDS_LANE, how="left", validate="m:1", nulls_equal=True, maintain_order="left")


def each_log_once(runs: pl.DataFrame) -> pl.DataFrame:
    """A log that is filed again in a later round is no second measurement. The order stays."""
    return runs.unique(["task", "side", "run_id"], keep="first", maintain_order=True)


def entrants(runs: pl.DataFrame) -> pl.DataFrame:
    """Of runs that come best first, each side's best in each task, with ``run_count`` and ``slowest_id``."""
    own = ("task", "side")
    described = runs.with_columns(run_count=pl.len().over(own), slowest_id=pl.col("result_id").last().over(own))
    return described.unique(own, keep="first", maintain_order=True)


def duels(on_a: pl.DataFrame, on_b: pl.DataFrame) -> pl.DataFrame:
    """Of two frames of ``entrants``, those that meet: ``task``, ``a_side`` and ``b_side``.

    Two sides meet once in a lane, in the last task that both ran.
    """
    one = on_a.select("task", "lane_id", a_side="side", a_result_id="result_id")
    other = on_b.select("task", b_side="side", b_result_id="result_id")
    meetings = one.join(other, on="task", validate="m:m")
    is_last = pl.col("task") == pl.col("task").max().over("a_side", "b_side", "lane_id")
    last_meetings = meetings.filter(is_last, pl.col("a_result_id") != pl.col("b_result_id"))
    return last_meetings.select("task", "a_side", "b_side")


def like_for_like(on_a: pl.DataFrame, on_b: pl.DataFrame) -> pl.DataFrame:
    """Two sides' fastest pair of measured runs in each task, with one organization, count, power mode and suite.

    Fastest is by the product of the two rates, so that B over A picks the same pair as A over B.
    """
    shared = ["task", "organization", "accelerator_count", "power_mode", "maxq_machine"]
    own = ["side", "result_id", "run_id", "round", "suite", "caveats", "rate"]
    one, other = (
        runs.filter(IS_MEASURED).with_columns(MAXQ_MACHINE, rate=RATE).select(*shared, *own) for runs in (on_a, on_b)
    )
    pairs = one.join(other.rename({name: f"b_{name}" for name in own}), on=shared, validate="m:m", nulls_equal=True)
    fair = pairs.filter(share_a_suite("b"), pl.col("run_id") != pl.col("b_run_id"))
    fastest_first = fair.sort(-pl.col("rate") * pl.col("b_rate"), "result_id", "b_result_id")
    return fastest_first.unique(["task", "side", "b_side"], keep="first")
