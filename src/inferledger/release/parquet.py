"""Tables as Parquet. The same rows give the same bytes."""

import json

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from inferledger.schema import Column, Table

ARROW_TYPES = {
    "string": pa.string(),
    "int64": pa.int64(),
    "float64": pa.float64(),
    "bool": pa.bool_(),
    "timestamp": pa.timestamp("us", "UTC"),
}
_ROW_GROUP = 32_768
"""Small enough that looking up one result skips most of a long table."""


def describe(column: Column) -> str:
    """A column's meaning with its unit and formula, for anywhere that takes one line of text."""
    unit = f" In {column.unit}." if column.unit else ""
    formula = f" Computed as {column.formula}." if column.formula else ""
    return f"{column.description}{unit}{formula}"


def arrow_schema(table: Table) -> pa.Schema:
    """Descriptions also stand in the footer's plain metadata, since some readers drop Arrow's."""
    fields = [
        pa.field(column.name, ARROW_TYPES[column.type], column.name not in table.key, {"description": describe(column)})
        for column in table.columns
    ]
    columns = json.dumps({column.name: describe(column) for column in table.columns})
    metadata = {"description": table.description, "key": ",".join(table.key), "column_descriptions": columns}
    return pa.schema(fields, metadata)


def to_parquet(table: Table, frame: pl.DataFrame) -> bytes:
    """``frame`` is as ``schema.frames.conform`` leaves it."""
    return _write(frame, arrow_schema(table))


def to_wider_parquet(table: Table, frame: pl.DataFrame, stored: bytes) -> bytes:
    """``frame`` has the ``stored`` file's columns, which keep their types and descriptions, and the table's others."""
    declared = arrow_schema(table)
    fields = {field.name: field for field in (*declared, *pq.read_schema(pa.BufferReader(stored)))}
    return _write(frame.select(list(fields)), pa.schema(fields.values(), declared.metadata))


def _write(frame: pl.DataFrame, schema: pa.Schema) -> bytes:
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, schema, compression="zstd") as writer:
        # Arrow's copy of a row group is made only when it is written, since text takes far more room there.
        for start in range(0, max(frame.height, 1), _ROW_GROUP):
            writer.write_table(frame.slice(start, _ROW_GROUP).to_arrow().cast(schema).combine_chunks())
    return bytes(sink.getvalue())
