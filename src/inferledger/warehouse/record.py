"""The table in which a warehouse says which release it holds."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from inferledger.errors import UsageError
from inferledger.release.dataset import Dataset, Release
from inferledger.warehouse.dialects import Dialect
from inferledger.warehouse.layout import Field, WarehouseTable, layouts

RECORD = WarehouseTable(
    "inferledger_release",
    "The one row is the release that the other tables hold.",
    key=("release_id",),
    fields=(
        Field("release_id", "string", "The release's id in its dataset."),
        Field("published_at", "timestamp", "When the release was published."),
        Field("loaded_at", "timestamp", "When it was loaded."),
        Field("is_synthetic", "bool", "True for the demo's made-up results."),
        Field("managed_columns", "string", "JSON: for each table, the columns that loads write. Others are yours."),
    ),
)
HELD_COLUMNS = ("release_id", "is_synthetic", "managed_columns")


class Held(NamedTuple):
    """What a warehouse's record says."""

    release: str | None
    is_real: bool
    columns: dict[str, list[str]]
    """For each table, the columns that loads write."""
    has_row: bool

    @classmethod
    def of(cls, rows: Sequence[tuple[Any, ...]], tables: Iterable[WarehouseTable]) -> "Held":
        """From the record's ``HELD_COLUMNS``. With no row, any column that a load might write counts as managed."""
        if not rows:
            return cls(None, False, columns_by_table([*layouts(None), *tables], {}), has_row=False)
        release, is_synthetic, columns = rows[0]
        return cls(release, not is_synthetic, json.loads(columns), has_row=True)

    def refuse_synthetic(self, release: Release, location: str) -> None:
        if release.manifest.synthetic and self.is_real:
            raise UsageError(
                f"{location} holds real results, and this release is synthetic. "
                "Load it into another database or --schema."
            )

    def columns_after(self, tables: Iterable[WarehouseTable]) -> dict[str, list[str]]:
        return columns_by_table(tables, self.columns if self.has_row else {})


def refuse_another_dataset(release: Release, held_ids: Iterable[str | None], location: str) -> None:
    """A load would take the other dataset's history out, and start the release numbers again."""
    dataset = release.dataset
    strangers = set(filter(None, held_ids))
    for release_id in _release_ids(dataset):
        strangers.discard(release_id)
        if not strangers:
            return
    raise UsageError(
        f"{location} holds release {max(strangers)}, which the dataset at {dataset.store.location} doesn't have: it is "
        "another dataset, an older copy, or one built again from nothing. Nothing was changed. Load from the dataset "
        "that has that release, or into another --schema. `inferledger load --replace` replaces the tables and their "
        "history, after which incremental jobs must start again."
    )


def refusing_statements(dialect: Dialect, table: str, release: Release | None, *, replace: bool) -> list[str]:
    """The same two refusals for a script, which learns what the warehouse holds only when it is run."""
    refusals = {}
    if release and release.manifest.synthetic:
        refusals["NOT is_synthetic"] = "This warehouse holds real results, and the release is synthetic. It holds "
    if not replace:
        own_ids = sorted(set(_release_ids(release.dataset))) if release else []
        is_stranger = f"release_id NOT IN ({', '.join(map(dialect.text, own_ids))})" if own_ids else "TRUE"
        refusals[is_stranger] = (
            "This warehouse holds a release that the dataset of this script lacks. Export the script from the dataset "
            "that has it, for another --schema, or with --replace. The release is "
        )
    # The message ends in the row's id, so that no planner can compute the error while the table has no such row.
    return [
        f"SELECT {dialect.error.format(f'{dialect.text(message)} || release_id')} FROM {table} WHERE {condition}"
        for condition, message in refusals.items()
    ]


def _release_ids(dataset: Dataset) -> Iterator[str]:
    """Newest first. Its child names a release even when its folder is gone."""
    for release in dataset.history():
        yield from filter(None, (release.id, release.manifest.parent))


def columns_by_table(tables: Iterable[WarehouseTable], known: Mapping[str, list[str]]) -> dict[str, list[str]]:
    columns = dict(known)
    for table in tables:
        columns[table.name] = sorted({*columns.get(table.name, ()), *table.names})
    return columns


def record_statements(
    dialect: Dialect, table: str, release: Release | None, columns: Mapping[str, Iterable[str]]
) -> list[str]:
    """With no release, they leave the table empty rather than wrong."""
    statements = [f"DELETE FROM {table} WHERE TRUE"]
    if release:
        values = (
            dialect.text(release.id),
            f"CAST({dialect.text(release.manifest.created_at)} AS {dialect.types['timestamp']})",
            "CURRENT_TIMESTAMP",
            str(release.manifest.synthetic).upper(),
            dialect.text(json.dumps({name: sorted(names) for name, names in columns.items()})),
        )
        statements.append(f"INSERT INTO {table} ({dialect.names(RECORD.names)})\nVALUES ({', '.join(values)})")
    return statements
