"""One accelerator against itself: across sizes, and across rounds."""

import polars as pl

from inferledger.derived.differences import with_differences
from inferledger.derived.fairness import (
    HAS_COUNTED_ACCELERATORS,
    IS_MEASURED,
    MAXQ_MACHINE,
    SAME_TASK,
    best_runs,
    count_tokens_alike,
    have_like_scores,
    maxq_machine,
    share_a_suite,
)

_SAME_PART = ("accelerator", "power_mode", "maxq_machine")
_SCALING_SERIES = (*SAME_TASK, *_SAME_PART, "round", "submitter", "precision", "availability")
_PROGRESS_SERIES = (*SAME_TASK, *_SAME_PART, "organization", "accelerator_count")

_BRACKETS_AND_COUNTS = r"\(.*|\b\d+ ?x|x\d{1,2}\b|[\W_]"
_CHASSIS = pl.coalesce("system_name", "system_id").str.to_lowercase().str.replace_all(_BRACKETS_AND_COUNTS, "")
"""What one round's names of one machine share, however many accelerators it holds."""


def scaling(results: pl.DataFrame) -> pl.DataFrame:
    rated = results.filter(IS_MEASURED, pl.col("samples_per_second_per_accelerator").is_not_null())
    rated = rated.with_columns(maxq_machine(_CHASSIS))
    sizes = best_runs(rated, [*_SCALING_SERIES, "accelerator_count"]).sort("accelerator_count")
    result_id = pl.col("result_id")
    sizes = sizes.with_columns(smallest=result_id.first().over(_SCALING_SERIES))
    bases = (pl.col("smallest"), result_id.shift().over(_SCALING_SERIES))
    pairs = pl.concat(sizes.with_columns(base_result_id=base) for base in bases).unique(["result_id", "base_result_id"])
    return _beside_base(pairs, sizes).with_columns(
        base_is_smallest=pl.col("base_result_id") == pl.col("smallest"),
        samples_efficiency=_ratio("samples_per_second_per_accelerator"),
        tokens_efficiency=pl.when(count_tokens_alike("base")).then(_ratio("tokens_per_second_per_accelerator")),
    )


def progress(results: pl.DataFrame) -> pl.DataFrame:
    counted = results.filter(IS_MEASURED, HAS_COUNTED_ACCELERATORS).with_columns(MAXQ_MACHINE)
    rounds = best_runs(counted, [*_PROGRESS_SERIES, "round"]).sort("round_order")
    pairs = rounds.with_columns(base_result_id=pl.col("result_id").shift().over(_PROGRESS_SERIES))
    in_one_suite = _beside_base(pairs, rounds).filter(share_a_suite("base"))
    return in_one_suite.with_columns(
        score_change=pl.when(have_like_scores("base")).then(_ratio("score") - 1),
        samples_change=_ratio("samples_per_second") - 1,
        tokens_change=pl.when(count_tokens_alike("base")).then(_ratio("tokens_per_second") - 1),
        power_change=_ratio("power_watts") - 1,
        host_changed=pl.col("host_changed") | (pl.col("node_count") != pl.col("base_node_count")),
    )


def _beside_base(pairs: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """One log filed for two systems or rounds is one measurement, and so no pair."""
    joined = pairs.join(results.select(pl.all().name.prefix("base_")), on="base_result_id", validate="m:1")
    return with_differences(joined.filter(pl.col("run_id") != pl.col("base_run_id")), "base")


def _ratio(name: str) -> pl.Expr:
    return pl.col(name) / pl.col(f"base_{name}")
