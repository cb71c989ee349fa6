"""What a warehouse's two history tables need in order to end at a release."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from inferledger.release.dataset import Release
from inferledger.release.history import readable_change_rows, release_rows, releases_up_to, row_count, warn_of_removed
from inferledger.release.parquet import arrow_schema
from inferledger.schema import CHANGES, Table
from inferledger.schema.history_tables import CHANGE_HISTORY, RELEASE_HISTORY
from inferledger.warehouse.layout import WarehouseTable, layout_of

RELEASE_LOG, CHANGE_LOG = HISTORY = (layout_of(RELEASE_HISTORY), layout_of(CHANGE_HISTORY))


class HistoryUpdate(NamedTuple):
    """Delete the rows of the ``replaced`` releases, then add ``rows``. Doing so twice doubles nothing."""

    table: WarehouseTable
    replaced: list[str]
    rows: pa.Table


def history_updates(
    release: Release, *, parents: Mapping[str, str | None], change_counts: Mapping[str, int]
) -> list[HistoryUpdate]:
    """``parents`` and ``change_counts`` are what the warehouse has now, by release id. Empty if nothing is to do.

    The rows of an earlier release stay even if the dataset has lost it since. Those of a later release, or of another
    dataset, go.
    """
    releases = releases_up_to(release)
    known_parents = {**parents, **{each.id: each.manifest.parent for each in releases}}
    ancestors: set[str] = set()
    for each in releases:
        release_id: str | None = each.id
        while release_id and release_id not in ancestors:
            ancestors.add(release_id)
            release_id = known_parents.get(release_id)
    warn_of_removed(ancestors - known_parents.keys())

    unlisted = [each for each in releases if each.id not in parents]
    incomplete = [each for each in releases if change_counts.get(each.id, 0) != row_count(each, CHANGES.name)]
    updates = [
        _update(RELEASE_HISTORY, release_rows(unlisted), strangers=parents.keys() - ancestors),
        _update(CHANGE_HISTORY, readable_change_rows(incomplete), strangers=change_counts.keys() - ancestors),
    ]
    return [update for update in updates if update.replaced]


def _update(table: Table, rows: pl.DataFrame, strangers: set[str]) -> HistoryUpdate:
    replaced = sorted({*strangers, *rows["release_id"].unique()})
    return HistoryUpdate(layout_of(table), replaced, rows.to_arrow().cast(arrow_schema(table)))
