"""``datapackage.json``: a release described as a Frictionless Data Package."""

import json
from collections.abc import Mapping

from inferledger.release.manifest import FileEntry, RoundEntry
from inferledger.release.parquet import describe
from inferledger.schema import ALL_TABLES, Column, Table

DATAPACKAGE = "datapackage.json"
_TYPES = {"string": "string", "int64": "integer", "float64": "number", "bool": "boolean", "timestamp": "datetime"}
_CREDIT = (
    "Public data of MLCommons and the submitters. MLPerf is a trademark of MLCommons Association. "
    "Derived figures are not verified by MLCommons."
)


def datapackage(files: Mapping[str, FileEntry], rounds: Mapping[str, RoundEntry], *, synthetic: bool) -> bytes:
    package = {
        "$schema": "https://datapackage.org/profiles/2.0/datapackage.json",
        "name": "inferledger",
        "title": "Synthetic results for a demonstration" if synthetic else "MLPerf Inference results, with lineage",
        "description": "Every submitter and number is made up." if synthetic else _CREDIT,
        "sources": [
            {"title": entry.repository, **({"path": entry.web_url} if entry.web_url else {})}
            for entry in rounds.values()
            if entry.repository
        ],
        "resources": [
            _resource(table, file) for name, table in ALL_TABLES.items() if (file := files.get(f"{name}.parquet"))
        ],
    }
    return json.dumps(package, indent=2).encode() + b"\n"


def _resource(table: Table, file: FileEntry) -> dict[str, object]:
    """With no ``bytes``: frictionless doesn't measure Parquet files, and takes that for a mismatch."""
    return {
        "name": table.name,
        "type": "table",
        "description": table.description,
        "path": f"{table.name}.parquet",
        "format": "parquet",
        "mediatype": "application/vnd.apache.parquet",
        "hash": f"sha256:{file.sha256}",
        "schema": {
            "fields": [_field(column) for column in table.columns],
            "primaryKey": list(table.key),
        },
    }


def _field(column: Column) -> dict[str, object]:
    field: dict[str, object] = {"name": column.name, "type": _TYPES[column.type], "description": describe(column)}
    if column.type == "int64":
        field["missingValues"] = ["", "nan"]  # frictionless reads through pandas, where a null integer is NaN.
    return field
