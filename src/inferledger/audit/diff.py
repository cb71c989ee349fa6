"""What changed between two releases of a dataset."""

from itertools import pairwise
from typing import NamedTuple

import polars as pl

from inferledger.errors import PrunedReleaseError, UsageError
from inferledger.release.changes import EVERY_COMPARED_TABLE, changes_between
from inferledger.release.dataset import Release
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS
from inferledger.schema import DERIVED_TABLES

_ROUND_FACTS = ("status", "commit", "code_version", "catalog_version")


class RoundChange(NamedTuple):
    round: str
    fact: str
    old: str | None
    new: str | None


class Diff(NamedTuple):
    old: Release
    new: Release
    rounds: list[RoundChange]
    changes: pl.DataFrame
    """In the shape of the ``changes`` table."""


def diff(old: Release | None, new: Release) -> Diff:
    """With no ``old``, since the parent. Neighbours need only ``changes``, which outlives pruning."""
    if (old := old or new.parent()) is None:
        raise UsageError(f"Release {new.id} is the first, so there is nothing to compare it with.")
    if old.id == new.manifest.parent:
        changes = new.table("changes")
    else:
        try:
            sides = [{table.name: side.stored_rows(table) for table in EVERY_COMPARED_TABLE} for side in (old, new)]
        except PrunedReleaseError as error:
            first = min(old.manifest.sequence, new.manifest.sequence)
            raise PrunedReleaseError(
                f"{error} A pruned release can be compared only with its neighbours, as in "
                f"`inferledger diff {first} {first + 1}`, or step by step with `inferledger diff --since {first}`."
            ) from error
        changes = changes_between(sides[0], sides[1], old.manifest.parts, new.manifest.parts)
    moved = _round_changes(old.manifest.parts, new.manifest.parts)
    return Diff(old, new, moved + _cohort_changes(old.manifest.endpoints, new.manifest.endpoints), changes)


def steps_since(old: Release, new: Release) -> list[Diff]:
    """Each release that followed ``old`` against the one before it, so a value that changed back shows twice."""
    return [diff(before, after) for before, after in pairwise([old, *new.releases_since(old)])]


def _round_changes(old: dict[str, RoundEntry], new: dict[str, RoundEntry]) -> list[RoundChange]:
    return [
        RoundChange(name, fact, before, after)
        for name in old | new
        for fact in (_ROUND_FACTS if name in old and name in new else _ROUND_FACTS[:2])
        if (before := getattr(old.get(name), fact, None)) != (after := getattr(new.get(name), fact, None))
    ]


def _cohort_changes(old: RoundEntry | None, new: RoundEntry | None) -> list[RoundChange]:
    before, after = (entry.cohorts if entry else {} for entry in (old, new))
    return [
        RoundChange(ENDPOINTS, f"cohort {name}", before.get(name), after.get(name))
        for name in sorted(before | after)
        if before.get(name) != after.get(name)
    ]


def summarize(changes: pl.DataFrame) -> pl.DataFrame:
    """Rows with the same change are one group. Added and removed rows are grouped whatever they hold."""
    is_cell = pl.col("change_type") == "changed"
    return (
        changes.with_columns(pl.when(is_cell).then(pl.col(name)).alias(name) for name in ("old_value", "new_value"))
        .group_by("round", "table_name", "change_type", "column_name", "cause", "old_value", "new_value")
        .agg(row_keys=pl.col("row_key").sort())
        .sort(
            pl.col("table_name").is_in([table.name for table in DERIVED_TABLES]),
            "round",
            pl.col("table_name") != "results",
            "table_name",
            "change_type",
            "column_name",
            pl.col("row_keys").list.first(),
        )
    )
