"""Making a lakehouse hold one release. It has no transaction over tables, so each commit names its release.

The next load skips the tables that a killed one finished, and the record of the release is written last. Nor is there a
lock, so each commit is conditional, and a load stops as soon as it sees that another has begun.
"""

import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from inferledger.release.dataset import Dataset, Release
from inferledger.release.manifest import RELEASE_ID
from inferledger.release.parquet import ARROW_TYPES
from inferledger.schema import RESULTS
from inferledger.urls import redact
from inferledger.warehouse.history_updates import CHANGE_LOG, HISTORY, RELEASE_LOG, HistoryUpdate, history_updates
from inferledger.warehouse.layout import Field, WarehouseTable, layouts, mark, row_counts, rows_of
from inferledger.warehouse.record import HELD_COLUMNS, RECORD, Held, columns_by_table, refuse_another_dataset
from inferledger.warehouse.session import Load, WarehouseError, refuse_foreign_tables

RELEASE_PROPERTY = "inferledger.release"
"""The key under which each commit names its release."""
UNFINISHED = "unfinished"
"""What the record's commit names while the tables are taken back from a later release, or from another dataset."""


@dataclass(frozen=True)
class LakeTable:
    """Whatever takes up a table's name."""

    comment: str = ""
    fields: tuple[Field, ...] = ()
    release: str | None = None
    """What its newest commit names. None if someone else made that commit."""
    version: int | None = None
    """It changes with each commit of rows. None before the first."""
    lacks_tag: bool = False


class Lakehouse(ABC):
    """Failures are ``WarehouseError``s of one line."""

    location: str
    """Fit to print: it holds no credentials."""
    schema: str

    @abstractmethod
    def find(self, name: str) -> LakeTable | None: ...

    @abstractmethod
    def read(self, name: str, columns: Sequence[str]) -> pa.Table: ...

    @abstractmethod
    def write(
        self, table: WarehouseTable, rows: pa.Table, label: str, replaced: Sequence[str] | None, version: int | None
    ) -> int:
        """In one commit, put the rows in place of all, or of those whose ``release_id`` is among ``replaced``.

        The commit names ``label``, and fails unless the table is still at ``version``. It gives the new version.
        The table is made if it is missing, and takes the layout's new columns and descriptions.
        """

    def restore_tag(self, name: str) -> None:  # noqa: B027
        """Tag the newest commit with its release, where the format has tags."""


class _Writer:
    """One load's commits. Any other load shows itself first in ``results`` or in the record."""

    def __init__(self, lake: Lakehouse) -> None:
        self._lake = lake
        self._watched = (RESULTS.name, RECORD.name)
        self.found: dict[str, LakeTable] = {}
        """The tables as they were before this load."""
        self._versions: dict[str, int | None] = {}
        self.look_at(self._watched)

    def look_at(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._versions:
                there = self._lake.find(name)
                self._versions[name] = there.version if there else None
                if there:
                    self.found[name] = there

    def write(self, table: WarehouseTable, rows: pa.Table, label: str, replaced: Sequence[str] | None = None) -> None:
        self.require_untouched([*self._watched, table.name])
        widened = _with_earlier_columns(table, self.found.get(table.name, LakeTable()))
        conformed = _conformed(widened, rows)
        self._versions[table.name] = self._lake.write(widened, conformed, label, replaced, self._versions[table.name])

    def require_untouched(self, names: Iterable[str]) -> None:
        for name in dict.fromkeys(names):
            if (self._lake.find(name) or LakeTable()).version != self._versions[name]:
                raise WarehouseError(
                    f"Something else wrote to {name} in {self._lake.location} during this load, which has stopped and "
                    "recorded no release. Run one load at a time, and load again."
                )


@contextmanager
def failing_as_one_line(action: str, advice: str = "Mend the cause, then load again to finish.") -> Iterator[None]:
    """The libraries pass on the errors of any catalog client or file system, so no narrower class covers them."""
    try:
        yield
    except Exception as error:
        words = re.sub(r"\x1b\[[0-9;]*m|↳", " ", redact(str(error))).split()
        cause = textwrap.shorten(" ".join(words), 400).rstrip(".") or type(error).__name__
        raise WarehouseError(f"Can't {action}: {cause}. {advice}") from error


def lakehouse_release(lake: Lakehouse) -> str | None:
    """None also while a load is unfinished: ``results`` is written first, and the record last."""
    record, first = lake.find(RECORD.name), lake.find(RESULTS.name)
    return record.release if record and first and first.release == record.release else None


def load_into_lakehouse(
    lake: Lakehouse, dataset: Dataset, release_id: str | None, progress: Callable[[str], None], *, replace: bool
) -> Load:
    writer = _Writer(lake)
    release = dataset.release(release_id)  # Only now, so that a load of a newer release can't have passed unseen.
    tables = layouts(release)
    everything = [*tables, *HISTORY, RECORD]
    writer.look_at(table.name for table in everything)
    found = dict(writer.found)
    refuse_foreign_tables([name for name in found if not _is_ours(name, found[name])], lake.location)
    held = Held.of(_select(lake, found, RECORD, *HELD_COLUMNS), everything)
    held.refuse_synthetic(release, lake.location)
    parents = dict(_select(lake, found, RELEASE_LOG, "release_id", "parent_release_id"))
    in_tables = {there.release for there in found.values() if there.release and RELEASE_ID.fullmatch(there.release)}
    if not replace:
        refuse_another_dataset(release, [held.release, max(parents, default=None), *in_tables], lake.location)
    for name in sorted(held.columns.keys() - {table.name for table in everything}):
        writer.look_at([name])
        if (there := writer.found.get(name)) and _is_ours(name, there):
            found[name] = there
            tables.append(WarehouseTable(name, there.comment.removesuffix(mark(name)).strip(), (), ()))
    # A killed load may have added columns that the record doesn't list yet.
    managed = columns_by_table([*layouts(None), *everything], held.columns)
    for table in (*tables, *HISTORY, RECORD):
        _refuse_conflicts(lake, table, found.get(table.name, LakeTable()), managed[table.name])

    untagged = [name for name, there in found.items() if there.lacks_tag]
    for name in untagged:
        lake.restore_tag(name)
    columns = held.columns_after([*tables, *HISTORY])
    goes_back = bool(in_tables) and max(in_tables) not in {each.id for each in release.history()}
    if goes_back:  # The record must not go on naming a release that the tables are about to lose.
        writer.write(RECORD, _record(None, columns, synthetic=not held.is_real), UNFINISHED)
    # A load that goes back may still be running, and only a commit of ours keeps it out of a table.
    trusts_tables = found.get(RECORD.name, LakeTable()).release != UNFINISHED
    behind = _behind(tables, found, release) if trusts_tables else tables
    history = _history_updates(lake, found, release, parents, trusts_tables=trusts_tables)
    writes = bool(goes_back or behind or history) or held.release != release.id

    for table in behind:
        rows = rows_of(release, table.name) if table.name in release.table_names else pa.table({})
        progress(f"{table.name}: {rows.num_rows:,} rows")
        writer.write(table, rows, release.id)
    for update in history:
        writer.write(update.table, update.rows, release.id, update.replaced)
    if writes:
        writer.require_untouched(table.name for table in (*tables, *HISTORY))
        writer.write(RECORD, _record(release, columns, synthetic=release.manifest.synthetic), release.id)
    return Load(release.id, held.release, writes or bool(untagged), lake.location, lake.schema, row_counts(release))


def _behind(tables: list[WarehouseTable], found: Mapping[str, LakeTable], release: Release) -> list[WarehouseTable]:
    """Those to write. All of them, if an earlier version loaded this same release with fewer columns."""
    loaded = [table for table in tables if found.get(table.name, LakeTable()).release == release.id]
    lacks_columns = any(set(table.names) - {field.name for field in found[table.name].fields} for table in loaded)
    return [table for table in tables if lacks_columns or table not in loaded]


def _is_ours(name: str, there: LakeTable) -> bool:
    return there.comment.endswith(mark(name))


def _select(
    lake: Lakehouse, found: Mapping[str, LakeTable], table: WarehouseTable, *columns: str
) -> list[tuple[Any, ...]]:
    """No rows, where the table has yet to be made."""
    if table.name not in found:
        return []
    rows = lake.read(table.name, columns)
    return list(zip(*(rows[name].to_pylist() for name in columns), strict=True))


def _history_updates(
    lake: Lakehouse,
    found: Mapping[str, LakeTable],
    release: Release,
    parents: Mapping[str, str | None],
    *,
    trusts_tables: bool,
) -> list[HistoryUpdate]:
    """A table that is not at this release gets a commit even with no rows to add, so that time travel finds one."""
    change_counts = Counter(release_id for (release_id,) in _select(lake, found, CHANGE_LOG, "release_id"))
    updates = {
        update.table.name: update for update in history_updates(release, parents=parents, change_counts=change_counts)
    }
    for table in HISTORY:
        if not trusts_tables or found.get(table.name, LakeTable()).release != release.id:
            updates.setdefault(table.name, HistoryUpdate(table, [], pa.table({})))
    return list(updates.values())


def _refuse_conflicts(lake: Lakehouse, table: WarehouseTable, there: LakeTable, managed: list[str]) -> None:
    wanted = {field.name: field.type for field in table.fields}
    for field in there.fields:
        column = f"{table.name}.{field.name}"
        if field.name not in managed:
            raise WarehouseError(
                f"{column} in {lake.location} is a column that inferledger didn't add, and a load would replace its "
                "values. Nothing was changed. Move it to a table of your own, then load again."
            )
        if field.type != wanted.get(field.name, field.type) or field.type not in ARROW_TYPES:
            raise WarehouseError(
                f"{column} is {field.type} in {lake.location}, which is not its type in the release. Nothing was "
                "changed. Drop that table and load again, or load into another --schema."
            )


def _with_earlier_columns(table: WarehouseTable, there: LakeTable) -> WarehouseTable:
    """Columns keep their places and new ones go last. One that the release lacks stays, so that views still run."""
    fields = {field.name: field for field in (*there.fields, *table.fields)}
    return WarehouseTable(table.name, table.description, table.key, tuple(fields.values()))


def _conformed(table: WarehouseTable, rows: pa.Table) -> pa.Table:
    schema = pa.schema((field.name, ARROW_TYPES[field.type]) for field in table.fields)
    columns = [rows[f.name] if f.name in rows.column_names else pa.nulls(rows.num_rows, f.type) for f in schema]
    return pa.table(columns, schema=schema)


def _record(release: Release | None, columns: Mapping[str, list[str]], *, synthetic: bool) -> pa.Table:
    release_id, published_at = (release.id, release.published_at) if release else (None, None)
    values = (release_id, published_at, datetime.now(UTC), synthetic, json.dumps(columns))
    return pa.Table.from_pylist([dict(zip(RECORD.names, values, strict=True))])
