"""How each warehouse spells names, text, types and tables."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from inferledger.errors import UsageError
from inferledger.warehouse.layout import Field, WarehouseTable
from inferledger.warehouse.references import Reference

_SCHEMA = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,62}")


def schema_parts(schema: str | None, most: int) -> tuple[str, ...]:
    """``SCHEMA``, or ``DATABASE.SCHEMA`` where two parts are allowed."""
    parts = tuple(schema.split(".")) if schema else ()
    if len(parts) > most or not all(_SCHEMA.fullmatch(part) for part in parts):
        form = "SCHEMA or DATABASE.SCHEMA" if most > 1 else "one name"
        raise UsageError(f"--schema takes {form}, of letters, digits, _ and -, such as mlperf.")
    return parts


@dataclass(frozen=True)
class Dialect:
    """Standard SQL, as DuckDB and PostgreSQL speak it. Names have been checked to be plain."""

    types: Mapping[str, str]
    foreign_key_mode: str = ""
    error: str = "CAST({} AS BIGINT)"
    """An expression that fails with a given text. Where no function does so, a cast quotes what it can't read."""

    def name(self, *parts: str) -> str:
        return ".".join('"' + part.replace('"', '""') + '"' for part in parts)

    def names(self, names: Iterable[str]) -> str:
        return ", ".join(map(self.name, names))

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def column(self, field: Field) -> str:
        return f"{self.name(field.name)} {self.types[field.type]}"

    def create(self, table: str, layout: WarehouseTable, foreign_keys: Iterable[str] = ()) -> str:
        """Only the key is NOT NULL: an older release leaves any other column null."""
        lines = [
            self.column(field) + " NOT NULL" * (field.name in layout.key) + self._column_comment(field.description)
            for field in layout.fields
        ]
        body = ",\n  ".join([*lines, self._key(layout), *foreign_keys])
        return f"CREATE TABLE IF NOT EXISTS {table} (\n  {body}\n){self._table_comment(layout.comment)}"

    def foreign_key(self, reference: Reference, target: str) -> str:
        """``target`` is the full name of the table that it leads to."""
        return (
            f"CONSTRAINT {self.name(reference.name)} FOREIGN KEY ({self.name(reference.column)}) "
            f"REFERENCES {target} ({self.name(reference.target_column)}) {self.foreign_key_mode}"
        ).rstrip()

    def comments(self, table: str, layout: WarehouseTable) -> list[str]:
        return [
            f"COMMENT ON TABLE {table} IS {self.text(layout.comment)}",
            *(f"COMMENT ON COLUMN {table}.{self.name(f.name)} IS {self.text(f.description)}" for f in layout.fields),
        ]

    def _key(self, layout: WarehouseTable) -> str:
        return f"PRIMARY KEY ({self.names(layout.key)})"

    def _column_comment(self, comment: str) -> str:
        return ""

    def _table_comment(self, comment: str) -> str:
        return ""


class _Cloud(Dialect):
    """Comments stand inside CREATE TABLE, and a backslash escapes."""

    def text(self, value: str) -> str:
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"

    def name(self, *parts: str) -> str:
        return ".".join(f"`{part}`" for part in parts)

    def comments(self, table: str, layout: WarehouseTable) -> list[str]:
        return []

    def _column_comment(self, comment: str) -> str:
        return f" COMMENT {self.text(comment)}"

    def _table_comment(self, comment: str) -> str:
        return f" COMMENT {self.text(comment)}"


class _Snowflake(_Cloud):
    def name(self, *parts: str) -> str:
        """In capitals, which is what a name without quotes resolves to."""
        return Dialect.name(self, *(part.upper() for part in parts))

    def _table_comment(self, comment: str) -> str:
        return f" COMMENT = {self.text(comment)}"


class _BigQuery(_Cloud):
    def _key(self, layout: WarehouseTable) -> str:
        return f"{super()._key(layout)} NOT ENFORCED"

    def _column_comment(self, comment: str) -> str:
        return f" OPTIONS (description = {self.text(comment)})"

    def _table_comment(self, comment: str) -> str:
        return self._column_comment(comment)


def _types(*names: str) -> dict[str, str]:
    return dict(zip(("string", "int64", "float64", "bool", "timestamp"), names, strict=True))


# DuckDB's and PostgreSQL's types are spelled as their catalogs report them, since a load compares the two.
DUCKDB = Dialect(_types("VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP WITH TIME ZONE"), error="error({})")
POSTGRES = Dialect(
    _types("TEXT", "BIGINT", "DOUBLE PRECISION", "BOOLEAN", "TIMESTAMP WITH TIME ZONE"), "DEFERRABLE INITIALLY DEFERRED"
)
BIGQUERY = _BigQuery(_types("STRING", "INT64", "FLOAT64", "BOOL", "TIMESTAMP"), "NOT ENFORCED", error="ERROR({})")
SNOWFLAKE = _Snowflake(_types("VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP_TZ"))
DATABRICKS = _Cloud(_types("STRING", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP"), error="raise_error({})")
