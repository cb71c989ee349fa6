"""Whether each Preview system came back as Available."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from inferledger.catalog.rounds import known_rounds
from inferledger.derived.differences import Row, with_differences
from inferledger.derived.fairness import MAXQ_MACHINE, SAME_TASK, best_runs, distinct_runs, have_like_scores
from inferledger.derived.followup_match import best_match
from inferledger.rounds import round_number

_MATCH_COLUMNS = ("system_key", "matched_by", "followup_round", "followup_system_key", "followup_public_id")
_FAIR_PAIR = (*SAME_TASK, "derived_from_scenario", "accelerator", "power_mode", "maxq_machine")


def preview_followups(results: pl.DataFrame, rounds: set[str]) -> pl.DataFrame:
    """``rounds`` are those of the dataset. Of a round that it lacks, nothing is known."""
    results = results.with_columns(MAXQ_MACHINE)
    previews = distinct_runs(results.filter(availability="preview"), "system_key")
    available = results.filter(availability="available")
    due = pl.col("round").replace_strict({name: _round_after(name) for name in rounds}, return_dtype=pl.String)
    is_decided = pl.col("due_round").is_in(sorted(rounds))
    followups = best_runs(available, ["system_key", *_FAIR_PAIR]).select(pl.all().name.prefix("followup_"))
    pairs = (
        previews.join(_matches(previews, available), on="system_key", how="left", validate="m:1")
        .join(
            followups.drop("followup_round", "followup_public_id"),
            left_on=["followup_system_key", *_FAIR_PAIR],
            right_on=["followup_system_key", *(f"followup_{name}" for name in _FAIR_PAIR)],
            how="left",
            nulls_equal=True,
            validate="m:1",
        )
        .with_columns(due_round=due)
    )
    is_matched = pl.col("matched_by").is_not_null()
    return with_differences(pairs, "followup").with_columns(
        came_back=pl.when(is_decided | is_matched).then(is_matched),
        on_time=pl.when(is_decided).then(pl.col("followup_round").eq_missing(pl.col("due_round"))),
        score_change=pl.when(have_like_scores("followup")).then(_change("score")),
        samples_change=_change("samples_per_second"),
    )


def _change(name: str) -> pl.Expr:
    return pl.col(f"followup_{name}") / pl.col(name) - 1


def _round_after(name: str) -> str:
    """Past the catalog's end, rounds go on as they have: two for each major number."""
    major, minor = round_number(name)
    later = (known for known in known_rounds() if round_number(known) > (major, minor))
    return next(later, f"v{major + 1}.0" if minor else f"v{major}.1")


def _systems(results: pl.DataFrame) -> Sequence[Row]:
    """A result for each system. One on the accelerators stands for it."""
    ordered = results.sort("accelerator_count", "result_id", descending=[True, False], nulls_last=True)
    return ordered.unique("system_key", keep="first", maintain_order=True).to_dicts()


def _matches(previews: pl.DataFrame, available: pl.DataFrame) -> pl.DataFrame:
    """A row for each Preview system that came back. A tie names the round, and no system."""
    owned = defaultdict(list)
    for system in _systems(available):
        owned[system["organization"]].append(system)
    rows = []
    for preview in _systems(previews):
        if match := best_match(preview, owned[preview["organization"]]):
            system = match.systems[0] if len(match.systems) == 1 else {}
            found = (match.matched_by, match.round, system.get("system_key"), system.get("public_id"))
            rows.append((preview["system_key"], *found))
    return pl.DataFrame(rows, dict.fromkeys(_MATCH_COLUMNS, pl.String), orient="row")
