"""Giving an older release today's tables and columns as it is read.

Stored values never change, and no file is rewritten. What an older release gets for something that came later:

- A derived table, or a column of one, is made from the release's ``results`` and ``systems``.
- A column of ``results`` that has a formula is computed, and ``lineage`` gets its rows.
- A column of ``results`` that follows from other tables is computed by its entry in ``_FROM_OTHER_TABLES``.
- Any other column is null.
- A table in ``_EMPTY_IF_ABSENT`` has no rows. Any other table is there only if the release has it.

A release that lacks nothing is read at the cost of a look at its columns, so what computes is imported late.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import polars as pl

from inferledger.schema import (
    ALL_TABLES,
    DECLARATIONS,
    DERIVED_TABLES,
    FINDINGS,
    LATENCIES,
    LINEAGE,
    RESULTS,
    SYSTEMS,
    Column,
    Table,
)
from inferledger.schema.frames import empty, polars_schema, with_declared_columns

_EMPTY_IF_ABSENT = (DECLARATIONS,)
_ResultsAndLineage = tuple[pl.DataFrame, list[pl.DataFrame]]


class Upgrade:
    """One release's tables as this version declares them. What a newer version added to them is kept."""

    def __init__(self, stored_names: Sequence[str], stored_parquet: Callable[[str], bytes]) -> None:
        self._stored_names = stored_names
        self._stored_parquet = stored_parquet
        self._upgraded: dict[str, bytes] = {}

    @property
    def table_names(self) -> list[str]:
        can_derive = RESULTS.name in self._stored_names and SYSTEMS.name in self._stored_names
        added = (*_EMPTY_IF_ABSENT, *DERIVED_TABLES) if can_derive else ()
        return list(dict.fromkeys([*self._stored_names, *(table.name for table in added)]))

    def parquet(self, name: str) -> bytes:
        """The stored file itself, unless the table gains something."""
        if name not in self._upgraded:
            gains = name in ALL_TABLES and self._gains_something(ALL_TABLES[name])
            self._upgraded[name] = self._write(ALL_TABLES[name]) if gains else self._stored_parquet(name)
        return self._upgraded[name]

    def blank_columns(self, table: Table) -> list[str]:
        """Those of a round table that are null only because the release is older than they are."""
        missing = self._missing(table)
        if table is RESULTS:
            missing = [column for column in missing if not _can_be_computed(column)]
        return [column.name for column in missing]

    def rows(self, table: Table) -> pl.DataFrame:
        return pl.read_parquet(self.parquet(table.name))

    def _missing(self, table: Table) -> list[Column]:
        stored = pl.read_parquet_schema(self._stored_parquet(table.name)) if table.name in self._stored_names else {}
        return [column for column in table.columns if column.name not in stored]

    def _gains_something(self, table: Table) -> bool:
        gains_rows = table is LINEAGE and any(map(_can_be_computed, self._missing(RESULTS)))
        return gains_rows or bool(self._missing(table))

    def _write(self, table: Table) -> bytes:
        from inferledger.release.parquet import to_parquet, to_wider_parquet

        if table.name not in self._stored_names:
            return to_parquet(table, self._derived(table) if table in DERIVED_TABLES else empty(table))
        if table is RESULTS:
            frame, _ = self._results_and_their_new_lineage
        elif table is LINEAGE:
            _, new_rows = self._results_and_their_new_lineage
            frame = pl.concat([self._with_nulls(table), *new_rows], how="diagonal").sort(table.key)
        elif table in DERIVED_TABLES:
            new_columns = self._derived(table).select(*table.key, *(column.name for column in self._missing(table)))
            frame = self._stored(table).join(new_columns, on=table.key, how="left", maintain_order="left")
        else:
            frame = self._with_nulls(table)
        return to_wider_parquet(table, frame, self._stored_parquet(table.name))

    def _stored(self, table: Table) -> pl.DataFrame:
        return pl.read_parquet(self._stored_parquet(table.name))

    def _with_nulls(self, table: Table) -> pl.DataFrame:
        types = polars_schema(table)
        nulls = (pl.lit(None, types[column.name]).alias(column.name) for column in self._missing(table))
        return self._stored(table).with_columns(nulls)

    def _derived(self, table: Table) -> pl.DataFrame:
        from inferledger.derived import derived_tables

        inputs = {each.name: with_declared_columns(each, self.rows(each)) for each in (RESULTS, SYSTEMS)}
        return derived_tables(inputs, wanted=[table])[table.name]

    @cached_property
    def _results_and_their_new_lineage(self) -> _ResultsAndLineage:
        from inferledger.curate.values import derive_column

        results, lineage = self._with_nulls(RESULTS), []
        rounds = results.select("result_id", "round")
        for column in self._missing(RESULTS):
            if column.name in _FROM_OTHER_TABLES:
                results, inputs = _FROM_OTHER_TABLES[column.name](results, self)
            elif column.formula:
                results, inputs = derive_column(results, column, column.formula)
            else:
                continue
            lineage += [rows.join(rounds, on="result_id", validate="1:1") for rows in inputs]
        return results, lineage


def _can_be_computed(column: Column) -> bool:
    return bool(column.formula) or column.name in _FROM_OTHER_TABLES


def _with_caveats(results: pl.DataFrame, release: Upgrade) -> _ResultsAndLineage:
    from inferledger.curate.caveats import with_caveats

    return with_caveats(results, release.rows(FINDINGS)), []


def _with_concurrent_samples(results: pl.DataFrame, release: Upgrade) -> _ResultsAndLineage:
    from inferledger.curate.concurrency import with_concurrent_samples

    return with_concurrent_samples(results, release.rows(LATENCIES))


_FROM_OTHER_TABLES: dict[str, Callable[[pl.DataFrame, Upgrade], _ResultsAndLineage]] = {
    "caveats": _with_caveats,
    "concurrent_samples": _with_concurrent_samples,
}
"""By column of ``results``: a function that fills it, and gives its rows of ``lineage``."""
