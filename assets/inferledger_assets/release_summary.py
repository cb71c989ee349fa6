"""What the asset ``release`` shows of a release."""

from collections.abc import Mapping
from typing import Any

import dagster as dg
import polars as pl

from inferledger.release.changes import WHOLE_ROW
from inferledger.release.dataset import Release
from inferledger.release.publish import Publication
from inferledger.schema import COMPARED_TABLES, RESULTS, SYSTEMS

_FIRST_CHANGES = 12
_MOST_OF_ONE_TABLE = 6
_LONGEST_VALUE = 120
# A correction is usually of a system, and the other tables only follow it.
_TABLE_ORDER = list(dict.fromkeys(table.name for table in (SYSTEMS, RESULTS, *COMPARED_TABLES)))


def release_metadata(release: Release, publication: Publication, failures: Mapping[str, str]) -> dict[str, Any]:
    manifest = release.manifest
    return {
        "release": release.id,
        "is_new": publication.is_new,
        "dataset": release.dataset.store.location,
        "dagster/row_count": manifest.files["results.parquet"].rows or 0,
        "rebuilt": dg.MetadataValue.json(publication.rebuilt),
        **(_changes(release.table("changes")) if manifest.parent else {"changes": "This is the first release."}),
        "commits": dg.MetadataValue.json({name: entry.commit for name, entry in manifest.rounds.items()}),
        "failures": dg.MetadataValue.json(dict(failures)),
    }


def _changes(changes: pl.DataFrame) -> dict[str, Any]:
    if changes.is_empty():
        return {"changes": "No row changed."}
    counts = changes.group_by("table_name", "change_type").len().sort("table_name", "change_type")
    lines = [
        f"- `{table}`: {count:,} {'value' if kind == 'changed' else 'row'}{'' if count == 1 else 's'} {kind}"
        for table, kind, count in counts.rows()
    ]
    records = [dg.TableRecord(row) for row in _first_changes(changes).iter_rows(named=True)]
    return {"changes": dg.MetadataValue.md("\n".join(lines)), "first_changes": dg.MetadataValue.table(records)}


def _first_changes(changes: pl.DataFrame) -> pl.DataFrame:
    """Changed values come before rows that were added or removed."""
    is_whole_row = pl.col("column_name") == WHOLE_ROW
    table_rank = pl.col("table_name").replace_strict(_TABLE_ORDER, range(len(_TABLE_ORDER)), default=len(_TABLE_ORDER))
    ordered = changes.sort(is_whole_row, table_rank, maintain_order=True)
    first = ordered.group_by("table_name", maintain_order=True).head(_MOST_OF_ONE_TABLE).head(_FIRST_CHANGES)

    def shown(column: str) -> pl.Expr:
        value = pl.col(column).str.head(_LONGEST_VALUE).fill_null("null")
        return pl.when(is_whole_row).then(pl.lit("")).otherwise(value)

    return first.select(
        table="table_name",
        row="row_key",
        column=pl.when(is_whole_row).then("row " + pl.col("change_type")).otherwise("column_name"),
        old=shown("old_value"),
        new=shown("new_value"),
    )
