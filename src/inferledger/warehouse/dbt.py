"""A release's tables as dbt sources, with descriptions and tests."""

import re

import yaml

from inferledger.release.dataset import Release
from inferledger.schema import ALL_TABLES, CURVE_POINTS, CURVES, RESULTS, SYSTEMS, Table
from inferledger.warehouse.dialects import schema_parts
from inferledger.warehouse.layout import Field, WarehouseTable, layouts
from inferledger.warehouse.record import RECORD

SOURCE = "inferledger"
_DEFAULT_SCHEMA = (
    "{{ {'duckdb': 'main', 'bigquery': 'inferledger', 'databricks': 'default'}.get(target.type, 'public') }}"
)
"""Where `load` and `export ddl` put the tables when they are given no schema."""


def dbt_sources(release: Release | None, *, schema: str | None = None) -> str:
    """The text of a ``sources.yml``. With no release, the tables are today's."""
    source = source_of(release, schema, [table_entry(table) for table in (*layouts(release), RECORD)])
    return as_yaml({"version": 2, "sources": [source]})


def as_yaml(document: dict[str, object]) -> str:
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=120)


def source_of(release: Release | None, schema: str | None, tables: list[dict[str, object]]) -> dict[str, object]:
    parts = schema_parts(schema, most=2)
    return {
        "name": SOURCE,
        "description": "Synthetic results: every submitter and number is made up."
        if release and release.manifest.synthetic
        else "MLPerf Inference results, with lineage. Derived figures are not verified by MLCommons.",
        **({"database": parts[0]} if len(parts) > 1 else {}),
        "schema": parts[-1] if parts else _DEFAULT_SCHEMA,
        "tables": tables,
    }


def described(table: WarehouseTable) -> dict[str, object]:
    """A table's entry, with no tests."""
    columns = [{"name": field.name, "description": _literal(field.description)} for field in table.fields]
    return {"name": table.name, "description": _literal(table.description), "columns": columns}


def table_entry(table: WarehouseTable, declared: Table | None = None) -> dict[str, object]:
    """A table's entry, with tests. They follow from its declaration, which is by default the schema's."""
    entry: dict[str, object] = {"name": table.name, "description": _literal(table.description)}
    if len(table.key) > 1:
        key = "concat(" + ", '|', ".join(table.key) + ")"
        entry["data_tests"] = [{"unique": {"name": f"{SOURCE}_{table.name}_key", "arguments": {"column_name": key}}}]
    return entry | {
        "columns": [_column(table, field, declared or ALL_TABLES.get(table.name)) for field in table.fields]
    }


def _column(table: WarehouseTable, field: Field, declared: Table | None) -> dict[str, object]:
    column = declared.column(field.name) if declared and field.name in declared.column_names else None
    required = field.name in table.key or bool(column and column.required)
    tests: list[object] = ["not_null"] if required else []
    if table.key == (field.name,):
        tests.append("unique")
    if column and column.allowed:
        tests.append({"accepted_values": {"arguments": {"values": list(column.allowed)}}})
    for parent in (RESULTS, SYSTEMS, CURVES, CURVE_POINTS):
        # An optional id may name what has no row, such as a result that couldn't be read.
        if required and field.name.endswith(parent.key[0]) and table.name != parent.name:
            arguments = {"to": f"source('{SOURCE}', '{parent.name}')", "field": parent.key[0]}
            tests.append({"relationships": {"arguments": arguments}})
    return {"name": field.name, "description": _literal(field.description), **({"data_tests": tests} if tests else {})}


def _literal(text: str) -> str:
    """dbt runs descriptions through Jinja."""
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)
