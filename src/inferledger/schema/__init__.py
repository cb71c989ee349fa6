"""Every table and column, declared once. Importing this loads neither Polars nor PyArrow."""

from inferledger.schema.comparisons import PREVIEW_FOLLOWUPS, PROGRESS, RANKINGS, SCALING
from inferledger.schema.curves import CURVE_POINTS, CURVE_TABLES, CURVES
from inferledger.schema.details import ACCURACY, COMPLIANCE, LATENCIES, SYSTEMS
from inferledger.schema.dimensions import DIMENSION_TABLES
from inferledger.schema.leaderboard import LEADERBOARD
from inferledger.schema.model import Column, Table
from inferledger.schema.provenance import CHANGES, DECLARATIONS, FINDINGS, LINEAGE, SOURCE_FILES
from inferledger.schema.results import NUMERIC_COLUMNS, RESULTS, SCENARIOS, TRACED_COLUMNS

FORMAT_VERSION = 1
"""Raised only when an older reader would misread a release. A new column or table doesn't raise it."""

ROUND_TABLES = (RESULTS, SYSTEMS, LATENCIES, ACCURACY, COMPLIANCE, SOURCE_FILES, LINEAGE, FINDINGS, DECLARATIONS)
"""The tables that each round contributes rows to by itself."""

COMPARISON_TABLES = (LEADERBOARD, RANKINGS, SCALING, PROGRESS, PREVIEW_FOLLOWUPS)
"""The tables that set results against each other."""

DERIVED_TABLES = (*COMPARISON_TABLES, *DIMENSION_TABLES)
"""The tables that are made from all rounds' ``results`` and ``systems`` together."""

COMPARED_TABLES = (RESULTS, SYSTEMS, LATENCIES, ACCURACY, COMPLIANCE, *DERIVED_TABLES)
"""The tables that ``changes`` covers in every release."""

COMPARED_CURVE_TABLES = (CURVES, CURVE_POINTS)
"""Those that it also covers in a dataset with Endpoints."""

TABLES = {table.name: table for table in (LEADERBOARD, *ROUND_TABLES, *DERIVED_TABLES, CHANGES)}
"""Those of every release, in the order in which readers are shown them: the one to start from is first."""

ALL_TABLES = TABLES | {table.name: table for table in CURVE_TABLES}
"""With those that only a dataset with Endpoints has."""

_LABELS = {column.name: column.label for column in (*RESULTS.columns, *SYSTEMS.columns)}


def label_of(name: str) -> str:
    """What the commands, the page and evidence packs call a column of ``results`` or ``systems``."""
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


__all__ = [
    "ACCURACY",
    "ALL_TABLES",
    "CHANGES",
    "COMPARED_CURVE_TABLES",
    "COMPARED_TABLES",
    "COMPARISON_TABLES",
    "COMPLIANCE",
    "CURVES",
    "CURVE_POINTS",
    "CURVE_TABLES",
    "DECLARATIONS",
    "DERIVED_TABLES",
    "DIMENSION_TABLES",
    "FINDINGS",
    "FORMAT_VERSION",
    "LATENCIES",
    "LEADERBOARD",
    "LINEAGE",
    "NUMERIC_COLUMNS",
    "RESULTS",
    "ROUND_TABLES",
    "SCENARIOS",
    "SOURCE_FILES",
    "SYSTEMS",
    "TABLES",
    "TRACED_COLUMNS",
    "Column",
    "Table",
    "label_of",
]
