"""Whether each Preview system came back as Available."""

import polars as pl

from inferledger.analysis.tables.fairness import SAME_TASK, best_runs, distinct_runs, have_like_scores
from inferledger.catalog.rounds import known_rounds
from inferledger.rounds import round_number

_OWNER = ("organization", "division")
_HARDWARE = ("accelerator", "accelerator_count")
_MATCHES = {
    "system_id": (("system_id", *_HARDWARE), pl.lit(True)),
    "accelerator_and_count": (
        (*_HARDWARE, "power_mode"),
        (pl.col("accelerator") != "mixed") & (pl.col("accelerator_count") > 0),
    ),
    "host_processor": (
        ("host_processor", "host_processors_per_node", "node_count", *_HARDWARE),
        (pl.col("accelerator_count") == 0) & pl.col("host_processor").is_not_null(),
    ),
}
"""Strongest first: what must be equal, and the systems for which that says enough."""


def preview_followups(results: pl.DataFrame, rounds: set[str]) -> pl.DataFrame:
    """``rounds`` are those of the dataset. Of a round that it lacks, nothing is known."""
    previews = distinct_runs(results.filter(availability="preview"), "system_key")
    available = results.filter(availability="available")
    due = pl.col("round").replace_strict({name: _round_after(name) for name in rounds}, return_dtype=pl.String)
    is_decided = pl.col("due_round").is_in(sorted(rounds))
    run = ["system_key", *SAME_TASK, "derived_from_scenario"]
    followups = best_runs(available, run).drop("round", "public_id").select(pl.all().name.prefix("followup_"))
    return (
        previews.join(_matches(previews, available), on="system_key", how="left", validate="m:1")
        .join(
            followups,
            left_on=["followup_system_key", *run[1:]],
            right_on=[f"followup_{name}" for name in run],
            how="left",
            nulls_equal=True,
            validate="m:1",
        )
        .with_columns(due_round=due)
        .with_columns(
            came_back=pl.when(is_decided | pl.col("matched_by").is_not_null()).then(pl.col("matched_by").is_not_null()),
            on_time=pl.when(is_decided).then(pl.col("followup_round").eq_missing(pl.col("due_round"))),
            score_change=pl.when(have_like_scores("followup")).then(_change("score")),
            samples_change=_change("samples_per_second"),
        )
    )


def _change(name: str) -> pl.Expr:
    return pl.col(f"followup_{name}") / pl.col(name) - 1


def _round_after(name: str) -> str:
    """Past the catalog's end, rounds go on as they have: two for each major number."""
    major, minor = round_number(name)
    later = (known for known in known_rounds() if round_number(known) > (major, minor))
    return next(later, f"v{major + 1}.0" if minor else f"v{major}.1")


def _systems(results: pl.DataFrame) -> pl.DataFrame:
    """A result for each system, those with the most results first. One on the accelerators stands for it."""
    return (
        results.with_columns(result_count=pl.len().over("system_key"))
        .sort("result_count", "accelerator_count", "result_id", descending=[True, True, False], nulls_last=True)
        .unique("system_key", keep="first", maintain_order=True)
    )


def _matches(previews: pl.DataFrame, available: pl.DataFrame) -> pl.DataFrame:
    """For each Preview system that has one: the earliest match, and of those the strongest."""
    sought, offered = _systems(previews), _systems(available)
    found = []
    for strength, (name, (fields, applies)) in enumerate(_MATCHES.items()):
        same = [*_OWNER, *fields]
        candidates = offered.unique([*same, "round"], keep="first", maintain_order=True).select(
            *same, pl.col("round", "round_order", "system_key", "public_id").name.prefix("followup_")
        )
        found.append(
            sought.filter(applies)
            .join(candidates, on=same, nulls_equal=True, validate="m:m")
            .filter(pl.col("followup_round_order") > pl.col("round_order"))
            .select("system_key", "^followup_.*$", matched_by=pl.lit(name), strength=strength)
        )
    ordered = pl.concat(found).sort("followup_round_order", "strength")
    return ordered.unique("system_key", keep="first").drop("followup_round_order", "strength")
