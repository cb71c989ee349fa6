"""Which results count, and what two of them must share to be a fair pair."""

from collections.abc import Sequence

import polars as pl

from inferledger.catalog.benchmarks import data_sets
from inferledger.rounds import round_number

IS_VALID = pl.col("is_valid").fill_null(False)
AGREES_WITH_TABLE = pl.col("official_status").is_in(["matches", "no_table"])
IS_SOUND = IS_VALID & AGREES_WITH_TABLE
IS_MEASURED = pl.col("derived_from_scenario").is_null()
HAS_COUNTED_ACCELERATORS = pl.col("per_accelerator_note").is_null()
HAS_COMMON_TOKENS = pl.col("token_basis").is_in(["counted", "constant"])
"""False where a harness counts something else, such as words, which can't be put in one order with tokens."""

LIMITS = ("latency_limit_ms", "ttft_limit_ms", "tpot_limit_ms")
SAME_TASK = ("lane_id", "workload", *LIMITS)

SCORE_MERIT = pl.when("higher_is_better").then("score").otherwise(-pl.col("score"))
MERIT = pl.coalesce("samples_per_second", SCORE_MERIT)
"""Higher is better, among runs of one lane and size. Longer answers don't raise it."""

_SAME_TOKENIZER_GAP = 0.05
"""Whisper's runs are within 3% of each other in length where they count alike, and 18% apart where they don't."""


def _workload() -> pl.Expr:
    """The data set, for a benchmark that has changed it and kept its name."""
    newest_first = sorted(data_sets(), key=lambda entry: round_number(entry[1]), reverse=True)
    return pl.coalesce(
        *(
            pl.when(pl.col("benchmark_family") == family, pl.col("round_order") >= major * 100 + minor).then(
                pl.lit(name)
            )
            for family, since, name in newest_first
            for major, minor in [round_number(since)]
        ),
        pl.lit(None, pl.String),
    )


def _power_mode() -> pl.Expr:
    """Rows from before ``power_mode`` and ``hardware_key`` have only the system's names and notes to go by."""
    names = pl.concat_str("system_id", "system_name", separator=" ", ignore_nulls=True)
    watts = pl.coalesce(
        pl.col("accelerator_power_cap_watts").cast(pl.Int64, strict=False).cast(pl.String),
        pl.col("hardware_notes").str.extract(r"(?i)([0-9]+) ?W accelerator TDP constraint"),
        names.str.extract(r"(?i)power[ _-]?(?:cap(?:ped)?|limit(?:ed)?)[ _-]?([0-9]+) ?W"),
    )
    named = pl.when(names.str.contains(r"(?i)max[_-]?q(?:[^a-z]|$)")).then(pl.lit("MaxQ")).otherwise(watts + " W")
    return pl.coalesce("power_mode", pl.when(pl.col("hardware_key").is_null()).then(named))


def maxq_machine(machine: pl.Expr) -> pl.Expr:
    """``machine`` for a MaxQ result, since each machine is tuned to a limit of its own. A Max-Q card has one limit."""
    is_maxq_card = pl.col("accelerator").str.contains(r"(?i)max-?q").fill_null(False)
    return pl.when((pl.col("power_mode") == "MaxQ") & ~is_maxq_card).then(machine).alias("maxq_machine")


MAXQ_MACHINE = maxq_machine(pl.coalesce("hardware_key", "system_id"))
"""For pairs across rounds, which have one size."""


def with_conditions(results: pl.DataFrame, systems: pl.DataFrame) -> pl.DataFrame:
    """With what a fair pair depends on and ``results`` doesn't hold: workload, power mode and host."""
    hardware = ("host_processor", "host_processors_per_node", "hardware_key")
    facts = systems.select("system_key", *hardware, power_mode=_power_mode())
    joined = results.drop(*hardware, "power_mode", strict=False).join(
        facts, on="system_key", how="left", validate="m:1", maintain_order="left"
    )
    return joined.with_columns(workload=_workload())


def _first_of_each(results: pl.DataFrame, group: Sequence[str], *highest: pl.Expr) -> pl.DataFrame:
    """Ties go to the stricter tier and then the lowest path, as for ``is_primary``."""
    order = [*highest, pl.col("accuracy_tier").cast(pl.Float64, strict=False)]
    ordered = results.sort(*order, "result_id", descending=[*[True] * len(order), False], nulls_last=True)
    return ordered.unique(group, keep="first", maintain_order=True)


def distinct_runs(results: pl.DataFrame, *within: str) -> pl.DataFrame:
    """One row for each run, among these rows. ``is_primary`` may be on a row that a filter took."""
    return _first_of_each(results, ["round", "lane_id", "run_id", *within])


def best_runs(results: pl.DataFrame, group: Sequence[str]) -> pl.DataFrame:
    return _first_of_each(results, group, MERIT)


def count_tokens_alike(other: str) -> pl.Expr:
    """For a row that also holds another result's columns, named ``<other>_*``."""
    basis, length = pl.col("token_basis"), pl.col("measured_tokens_per_sample")
    gap = (length / pl.col(f"{other}_measured_tokens_per_sample") - 1).abs()
    is_alike = (basis == pl.col(f"{other}_token_basis")) & ((basis != "harness_defined") | (gap <= _SAME_TOKENIZER_GAP))
    return is_alike.fill_null(False)


def share_a_suite(other: str) -> pl.Expr:
    """A datacenter system and an edge one are no fair pair. v0.5 had no suites, and its results pair with both."""
    suites, other_suites = (pl.col(name).str.split(",") for name in ("suite", f"{other}_suite"))
    return (suites.list.set_intersection(other_suites).list.len() > 0).fill_null(True)


def have_like_scores(other: str) -> pl.Expr:
    return (pl.col("score_unit") != "tokens/s") | count_tokens_alike(other)
