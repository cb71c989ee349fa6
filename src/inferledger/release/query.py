"""SQL over a release, with DuckDB."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import count
from types import FrameType

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.release.history import history_table
from inferledger.schema import ALL_TABLES, Table
from inferledger.schema.history_tables import HISTORY_TABLES

BATCH_ROWS = 10_000

Rows = list[tuple[object, ...]]

_DECLARED = ALL_TABLES | {table.name: table for table in HISTORY_TABLES}
_DESCRIBE = re.compile(r'\s*(?:describe|desc|show)\s+(?:table\s+)?"?(\w+)"?[\s;]*', re.IGNORECASE)


@contextmanager
def run_query(release: Release, sql: str) -> Iterator[tuple[list[str], Iterator[Rows]]]:
    """The column names, and the rows in batches. Only the tables that the text mentions are read."""
    words = set(re.findall(r"\w+", sql.lower()))
    lists_tables = words & {"show", "information_schema", "duckdb_tables", "duckdb_views", "duckdb_columns"}
    tables = [*release.table_names, *(table.name for table in HISTORY_TABLES)]
    described = match[1].lower() if (match := _DESCRIBE.fullmatch(sql)) else ""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection, _stoppable(connection):
        connection.execute("SET TimeZone = 'UTC'")  # Else a timestamp's day would depend on who asks.
        for name in tables:
            if lists_tables or name in words:
                connection.register(name, rows := _rows(release, name))
                if name in _DECLARED and (lists_tables or described == name):
                    _add_comments(connection, _DECLARED[name], rows.column_names)
        try:
            cursor = connection.execute(_with_descriptions(described) if described in tables else sql)
            if cursor is None or cursor.description is None:
                raise UsageError("The SQL is empty. Try: SELECT * FROM leaderboard LIMIT 5")
            yield _distinct([column[0] for column in cursor.description]), _batches(cursor)
        except duckdb.Error as error:
            hint = f"\nThe tables are: {', '.join(tables)}." * isinstance(error, duckdb.CatalogException)
            raise UsageError(f"{error}{hint}") from error


@contextmanager
def _stoppable(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """A signal stops the query first. Left to itself, DuckDB waits for its threads without stopping them."""
    current = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    handlers = {int(number): handler for number, handler in current.items() if callable(handler)}

    def stop(number: int, frame: FrameType | None) -> None:
        connection.interrupt()
        handlers[number](number, frame)

    for number in handlers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _add_comments(connection: duckdb.DuckDBPyConnection, table: Table, column_names: list[str]) -> None:
    """DuckDB's catalog then shows the descriptions, as a loaded warehouse does."""
    comments = {f'VIEW "{table.name}"': table.description}
    for column in table.columns:
        if column.name in column_names:
            comments[f'COLUMN "{table.name}"."{column.name}"'] = column.description
    for target, description in comments.items():
        connection.execute(f"COMMENT ON {target} IS {duckdb.ConstantExpression(description)}")


def _with_descriptions(table: str) -> str:
    """DuckDB's own DESCRIBE leaves the comments out."""
    return f"""
        SELECT described.*, catalog.comment AS description
        FROM (DESCRIBE "{table}") AS described JOIN duckdb_columns() AS catalog USING (column_name)
        WHERE catalog.table_name = '{table}'
        ORDER BY catalog.column_index"""


def _batches(cursor: duckdb.DuckDBPyConnection) -> Iterator[Rows]:
    while rows := cursor.fetchmany(BATCH_ROWS):
        yield [tuple(float(value) if isinstance(value, Decimal) else value for value in row) for row in rows]


def _rows(release: Release, table: str) -> pa.Table:
    if table in release.table_names:
        return pq.read_table(pa.BufferReader(release.parquet(table)))
    return history_table(release, table).to_arrow()


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and JSON would keep only one of them."""
    taken, distinct = set(names), []
    for position, name in enumerate(names):
        if name in names[:position]:
            name = next(numbered for number in count(1) if (numbered := f"{name}_{number}") not in taken)
            taken.add(name)
        distinct.append(name)
    return distinct
