"""Foreign keys: which columns name a row of another table."""

import logging
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import polars as pl

from inferledger.release.dataset import Release
from inferledger.schema import COMPARISON_TABLES, DIMENSION_TABLES, LEADERBOARD, RESULTS, SYSTEMS, Table
from inferledger.schema.curves import CURVE_LINEAGE, CURVE_POINTS, CURVES
from inferledger.schema.dimensions import BENCHMARKS
from inferledger.warehouse.layout import WarehouseTable

log = logging.getLogger("inferledger.warehouse")

_DETAILS = ("latencies", "accuracy", "compliance", "lineage")
"""They reach the dimensions through ``results``. ``findings`` has no keys: it also names what couldn't be read."""


class Reference(NamedTuple):
    table: str
    column: str
    target: str
    target_column: str

    @property
    def name(self) -> str:
        return f"inferledger_{self.table}_{self.column}_reference"


def references(release: Release | None, tables: Sequence[WarehouseTable]) -> list[Reference]:
    """Those that hold in the release. A key needs both of its ends among the tables."""
    columns = {table.name: table.names for table in tables}
    keys = {table.name: table.key for table in tables}
    return [
        reference
        for reference in _declared()
        if reference.column in columns.get(reference.table, ())
        and keys.get(reference.target) == (reference.target_column,)
        and (release is None or _holds(release, reference))
    ]


def targets_first(tables: Sequence[WarehouseTable], keys: Sequence[Reference]) -> list[WarehouseTable]:
    """In an order in which they can be created."""
    by_name = {table.name: table for table in tables}
    needs = {name: [key.target for key in keys if key.table == name] for name in by_name}
    return [by_name[name] for name in TopologicalSorter(needs).static_order()]


def _declared() -> list[Reference]:
    found = [_reference(name, "result_id", RESULTS) for name in _DETAILS]
    for table in (RESULTS, SYSTEMS, *COMPARISON_TABLES):
        for target in (RESULTS, SYSTEMS, *DIMENSION_TABLES):
            (key,) = target.key
            names = (key, f"base_{key}", f"followup_{key}")
            names_it_otherwise = table is LEADERBOARD and target is BENCHMARKS  # Mostly without the tier.
            if table is not target and not names_it_otherwise:
                found += [_reference(table.name, name, target) for name in names if name in table.column_names]
    of_curves = [
        _reference(CURVE_POINTS.name, "curve_id", CURVES),
        _reference(CURVE_LINEAGE.name, "point_dir", CURVE_POINTS),
    ]
    return found + of_curves


def _reference(table: str, column: str, target: Table) -> Reference:
    return Reference(table, column, target.name, target.key[0])


def _holds(release: Release, reference: Reference) -> bool:
    named = release.scan(reference.table).select(key=reference.column).unique().drop_nulls()
    known = release.scan(reference.target).select(key=reference.target_column)
    orphans = named.join(known, on="key", how="anti").select(pl.len()).collect().item()
    if orphans:
        log.warning(
            "%s.%s gets no foreign key: %s lacks %d of its values.",
            reference.table,
            reference.column,
            reference.target,
            orphans,
        )
    return not orphans
