"""The declared tables as Polars frames."""

from collections.abc import Mapping, Sequence

import polars as pl

from inferledger.schema.ids import LANE_PATTERN, ResultId
from inferledger.schema.model import Table

Tables = Mapping[str, pl.DataFrame]

LANE = pl.col("lane_id").str.extract_groups(LANE_PATTERN)
RESULT = pl.col("result_id").str.splitn("/", 2).struct.rename_fields(ResultId._fields)
"""A row's ids as structs, with the fields of ``Lane`` and ``ResultId``."""

_TYPES: dict[str, pl.DataType] = {
    "string": pl.String(),
    "int64": pl.Int64(),
    "float64": pl.Float64(),
    "bool": pl.Boolean(),
    "timestamp": pl.Datetime("us", "UTC"),
}


def polars_schema(table: Table) -> dict[str, pl.DataType]:
    return {column.name: _TYPES[column.type] for column in table.columns}


def from_rows(table: Table, rows: Sequence[Sequence[object]], names: Sequence[str] | None = None) -> pl.DataFrame:
    """A frame of the named columns, or of all, from one tuple for each row."""
    schema = polars_schema(table)
    names = names or table.column_names
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pl.DataFrame([_series(name, values, schema[name]) for name, values in zip(names, columns, strict=True)])


def _series(name: str, values: Sequence[object], dtype: pl.DataType) -> pl.Series:
    """Ids and paths are long and repeat from row to row, so each distinct text is stored once."""
    if dtype != pl.String:
        return pl.Series(name, values, dtype)
    positions = {text: position for position, text in enumerate(dict.fromkeys(values))}
    return pl.Series(name, list(positions), dtype).gather(
        pl.Series([positions[text] for text in values], dtype=pl.UInt32)
    )


def with_declared_columns(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """Exactly the table's columns, in order and type. One that the frame lacks is null."""
    return frame.with_columns(
        pl.lit(None).alias(name) for name in table.column_names if name not in frame.columns
    ).select(pl.col(name).cast(dtype) for name, dtype in polars_schema(table).items())


def conform(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """The frame as it is published: the declared columns, sorted by key."""
    frame = with_declared_columns(table, frame)
    order = frame.select(pl.arg_sort_by(table.key, maintain_order=True)).to_series()
    if order.is_sorted():
        return frame
    # Each column is let go as soon as it is copied, so that a large table is never in memory twice.
    return pl.DataFrame([frame.drop_in_place(name).gather(order) for name in frame.columns])


def empty(table: Table) -> pl.DataFrame:
    return pl.DataFrame(schema=polars_schema(table))
