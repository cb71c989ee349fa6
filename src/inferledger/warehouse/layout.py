"""Tables as a warehouse gets them. They come from the release, which may be newer than this code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from inferledger.release.dataset import Release
from inferledger.release.manifest import damaged
from inferledger.release.parquet import arrow_schema
from inferledger.schema import TABLES, Table

_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
_TYPES = {
    pa.string(): "string",
    pa.large_string(): "string",
    pa.int64(): "int64",
    pa.float64(): "float64",
    pa.bool_(): "bool",
    pa.timestamp("us", "UTC"): "timestamp",
}


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    description: str


@dataclass(frozen=True)
class WarehouseTable:
    name: str
    description: str
    key: tuple[str, ...]
    fields: tuple[Field, ...]

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def comment(self) -> str:
        return f"{self.description} {mark(self.name)}".lstrip()


def mark(table: str) -> str:
    """What ends the comment of a table that loads may write to. It names the table, so a renamed copy is spared."""
    return f"Loaded by inferledger as {table}."


def layout_of(table: Table) -> WarehouseTable:
    return _layout(table.name, arrow_schema(table))


def layouts(release: Release | None) -> list[WarehouseTable]:
    """The release's tables or, with no release, those that this version writes."""
    if release is None:
        return [layout_of(table) for table in TABLES.values()]
    return [_layout_in(release, name, release.parquet(name)) for name in release.table_names]


def stored_layouts(release: Release) -> list[WarehouseTable]:
    """For a warehouse that reads the release's files itself."""
    return [_layout_in(release, name, release.stored_parquet(name)) for name in release.stored_names]


def rows_of(release: Release, table: str) -> pa.Table:
    with _reading(release, table):
        return pq.read_table(pa.BufferReader(release.parquet(table)))


def row_counts(release: Release) -> dict[str, int]:
    return {name: pq.read_metadata(pa.BufferReader(release.parquet(name))).num_rows for name in release.table_names}


def _layout_in(release: Release, table: str, parquet: bytes) -> WarehouseTable:
    with _reading(release, table):
        return _layout(table, pq.read_schema(pa.BufferReader(parquet)))


@contextmanager
def _reading(release: Release, table: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise damaged(release.id, f"{table}.parquet can't be used ({error})") from error


def _layout(table: str, schema: pa.Schema) -> WarehouseTable:
    for name in (table, *schema.names):
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a plain name")
    for column in schema:
        if column.type not in _TYPES:
            raise ValueError(f"{column.name} has the unknown type {column.type}")
    key = tuple(_metadata(schema, "key").split(","))
    if not set(key) <= set(schema.names):
        raise ValueError("it declares no key among its columns")
    fields = tuple(Field(column.name, _TYPES[column.type], _metadata(column, "description")) for column in schema)
    return WarehouseTable(table, _metadata(schema, "description"), key, fields)


def _metadata(owner: pa.Schema | pa.Field, key: str) -> str:
    """As one line of text."""
    text = (owner.metadata or {}).get(key.encode(), b"").decode()
    return re.sub(r"[\x00-\x1f\x7f]+", " ", text)
