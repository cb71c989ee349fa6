"""Making a lakehouse hold one release. It has no transaction over tables, so each commit names its release.

The next load skips the tables that a killed one finished, and the record of the release is written last.
"""

import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from inferledger.release.dataset import Release
from inferledger.release.parquet import ARROW_TYPES
from inferledger.schema import RESULTS
from inferledger.urls import redact
from inferledger.warehouse.history_updates import CHANGE_LOG, HISTORY, RELEASE_LOG, HistoryUpdate, history_updates
from inferledger.warehouse.layout import Field, WarehouseTable, layouts, mark, row_counts, rows_of
from inferledger.warehouse.record import HELD_COLUMNS, RECORD, Held, columns_by_table
from inferledger.warehouse.session import Load, WarehouseError, refuse_foreign_tables

RELEASE_PROPERTY = "inferledger.release"
"""The key under which each commit names its release."""


@dataclass(frozen=True)
class LakeTable:
    """Whatever takes up a table's name."""

    comment: str = ""
    fields: tuple[Field, ...] = ()
    release: str | None = None
    """What its newest commit names. None if someone else made that commit."""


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
    def write(self, table: WarehouseTable, rows: pa.Table, release: Release, replaced: Sequence[str] | None) -> None:
        """In one commit, put the rows in place of all, or of those whose ``release_id`` is among ``replaced``.

        The table is made if it is missing, and takes the layout's new columns and descriptions.
        """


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


def load_into_lakehouse(lake: Lakehouse, release: Release, progress: Callable[[str], None]) -> Load:
    tables = layouts(release)
    everything = [*tables, *HISTORY, RECORD]
    found = {table.name: there for table in everything if (there := lake.find(table.name))}
    refuse_foreign_tables([name for name in found if not _is_ours(name, found[name])], lake.location)
    held = Held.of(_select(lake, found, RECORD, *HELD_COLUMNS), everything)
    held.refuse_synthetic(release, lake.location)
    for name in sorted(held.columns.keys() - {table.name for table in everything}):
        if (there := lake.find(name)) and _is_ours(name, there):
            found[name] = there
            tables.append(WarehouseTable(name, there.comment.removesuffix(mark(name)).strip(), (), ()))
    # A killed load may have added columns that the record doesn't list yet.
    managed = columns_by_table([*layouts(None), *everything], held.columns)
    for table in (*tables, *HISTORY, RECORD):
        _refuse_conflicts(lake, table, found.get(table.name, LakeTable()), managed[table.name])

    behind = _behind(tables, found, release)
    history = _history_updates(lake, found, release)
    changed = bool(behind or history) or held.release != release.id

    def write(table: WarehouseTable, rows: pa.Table, replaced: Sequence[str] | None = None) -> None:
        widened = _with_earlier_columns(table, found.get(table.name, LakeTable()))
        lake.write(widened, _conformed(widened, rows), release, replaced)

    for table in behind:
        rows = rows_of(release, table.name) if table.name in release.table_names else pa.table({})
        progress(f"{table.name}: {rows.num_rows:,} rows")
        write(table, rows)
    for update in history:
        write(update.table, update.rows, update.replaced)
    if changed:
        _require_no_other_load(lake, tables, release)
        write(RECORD, _record(release, held.columns_after([*tables, *HISTORY])))
    return Load(release.id, held.release, changed, lake.location, lake.schema, row_counts(release))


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


def _history_updates(lake: Lakehouse, found: Mapping[str, LakeTable], release: Release) -> list[HistoryUpdate]:
    """A table that is not at this release gets a commit even with no rows to add, so that time travel finds one."""
    parents = dict(_select(lake, found, RELEASE_LOG, "release_id", "parent_release_id"))
    change_counts = Counter(release_id for (release_id,) in _select(lake, found, CHANGE_LOG, "release_id"))
    updates = {
        update.table.name: update for update in history_updates(release, parents=parents, change_counts=change_counts)
    }
    for table in HISTORY:
        if found.get(table.name, LakeTable()).release != release.id:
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
    return replace(table, fields=tuple(fields.values()))


def _conformed(table: WarehouseTable, rows: pa.Table) -> pa.Table:
    schema = pa.schema((field.name, ARROW_TYPES[field.type]) for field in table.fields)
    columns = [rows[f.name] if f.name in rows.column_names else pa.nulls(rows.num_rows, f.type) for f in schema]
    return pa.table(columns, schema=schema)


def _require_no_other_load(lake: Lakehouse, tables: list[WarehouseTable], release: Release) -> None:
    for table in (*tables, *HISTORY):
        if (lake.find(table.name) or LakeTable()).release != release.id:
            raise WarehouseError(
                f"Something else wrote to {table.name} in {lake.location} during this load, so {release.id} was not "
                "recorded. Run one load at a time, and load again."
            )


def _record(release: Release, columns: Mapping[str, list[str]]) -> pa.Table:
    values = (release.id, release.published_at, datetime.now(UTC), release.manifest.synthetic, json.dumps(columns))
    return pa.Table.from_pylist([dict(zip(RECORD.names, values, strict=True))])
