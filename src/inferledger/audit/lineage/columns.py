"""Which fields each published column comes from, over all rows of a release."""

from collections import defaultdict
from typing import NamedTuple

import polars as pl

from inferledger.analysis.curves.points import has_curves
from inferledger.release.dataset import Release
from inferledger.rounds import ENDPOINTS
from inferledger.schema import COMPARISON_TABLES, CURVE_POINTS, RESULTS, SYSTEMS
from inferledger.schema.details import TRACED_SYSTEM_COLUMNS

_READ_COLUMNS = {"latencies": "latency_ms", "accuracy": "metric_value"}


class Edge(NamedTuple):
    round: str | None
    """Set where the input is a log key of that round's repository."""
    table: str | None
    """Set where the input is a column of the release. With neither, it is a fact of the catalog."""
    field: str
    formula: str | None
    is_copy: bool
    is_context: bool = False


def column_lineage(release: Release) -> dict[str, dict[str, list[Edge]]]:
    """By table, then column. A column whose inputs the release doesn't record has no entry."""
    tables: dict[str, dict[str, list[Edge]]] = defaultdict(lambda: defaultdict(list))
    names = ("column_name", "round", "input_kind", "input_name", "log_key", "formula", "is_first")
    scans = [release.scan("lineage")]
    if has_curves(release):
        scans.append(release.scan("curve_lineage").with_columns(round=pl.lit(ENDPOINTS)))
    inputs = pl.concat(scan.with_columns(is_first=pl.col("input_index") == 0).select(names) for scan in scans).unique()
    for column, round_name, kind, name, key, formula, is_first in inputs.sort(names).collect().rows():
        traced = CURVE_POINTS if round_name == ENDPOINTS else RESULTS
        is_context = name not in formula if formula else not is_first
        is_copy = (
            formula is None and kind == "file" and column in traced.column_names and traced.column(column).is_numeric
        )
        if kind in ("file", "span"):
            edge = Edge(round_name, None, key, formula, is_copy, is_context)
        else:
            edge = Edge(None, traced.name if kind == "column" else None, name, formula, False, is_context)
        edges = tables[SYSTEMS.name if traced is RESULTS and column in TRACED_SYSTEM_COLUMNS else traced.name][column]
        if edge not in edges:
            edges.append(edge)
    for table, column in _READ_COLUMNS.items():
        keys = release.table(table, ["round", "log_key"]).unique().sort("round", "log_key")
        tables[table][column] = [Edge(round_name, None, key, None, False) for round_name, key in keys.rows()]
    for comparison in COMPARISON_TABLES:
        for name in comparison.column_names:
            origin = next((t for t in (RESULTS, SYSTEMS) if name in t.column_names), None)
            if origin and origin.column(name).description == comparison.column(name).description:
                tables[comparison.name][name].append(Edge(None, origin.name, name, None, True))
    return tables
