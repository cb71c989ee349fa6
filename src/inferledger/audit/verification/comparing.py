"""A published table against the same table, computed again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl
from msgspec.structs import replace

from inferledger.audit.verification.consistency import unequal
from inferledger.audit.verification.outcome import Discrepancy, Verification, in_row
from inferledger.audit.verification.published import Published
from inferledger.catalog.spellings import is_placeholder
from inferledger.release.changes import row_key
from inferledger.rounds import ENDPOINTS
from inferledger.schema import DERIVED_TABLES, LINEAGE, RESULTS, ROUND_TABLES, SYSTEMS, Table
from inferledger.schema.curves import CURVE_LINEAGE, CURVE_POINTS, CURVE_TABLES

Row = Mapping[str, Any]
Placer = Callable[[Table, Row, str], tuple[str | None, int | None] | None]
"""The file and line of a recomputed cell, where its row doesn't give them."""

_KEY = "row key"
_MOST_PAIRED = 50
_COMPUTED = (RESULTS, LINEAGE, CURVE_POINTS, CURVE_LINEAGE, *DERIVED_TABLES)


def _is_kept_placeholder(published: pl.Series) -> pl.Expr:
    """Releases from before ``hardware_key`` kept a text such as "N/A", which is null today and says the same."""
    if published.dtype != pl.String:
        return pl.lit(False)
    placeholders = pl.Series(
        [text for text in published.drop_nulls().unique() if is_placeholder(text)], dtype=pl.String
    )
    is_a_placeholder = pl.col(f"{published.name} published").is_in(placeholders.implode()).fill_null(False)
    return pl.col(published.name).is_null() & is_a_placeholder


@dataclass
class TableCheck:
    published: Published
    verification: Verification
    basis: str
    """What the rows were computed from, as the subject of "give"."""
    place: Placer = lambda *_: None

    def run(self, table: Table, actual: pl.DataFrame, expected: pl.DataFrame, ignore: tuple[str, ...] = ()) -> None:
        skipped = {*self.published.absent_columns[table.name], *ignore}
        if not (names := [name for name in table.column_names if name not in skipped]):
            return
        actual, expected = (side.with_columns(row_key(table).alias(_KEY)) for side in (actual, expected))
        self.verification.checked[f"rows against what {self.basis} give"] += actual.height
        both = expected.join(actual, on=_KEY, suffix=" published", maintain_order="left")
        differs = {name: self._differs(table, name) for name in names}
        if table in (RESULTS, SYSTEMS) and "hardware_key" in self.published.absent_columns[SYSTEMS.name]:
            for name in names:
                differs[name] &= ~_is_kept_placeholder(actual[name])
        both = both.filter(pl.any_horizontal(differs.values()))
        for name in names if both.height else ():
            self.verification.add_each(both.filter(differs[name]), partial(self._changed_cell, table, name))
        missing, extra = expected.join(actual, on=_KEY, how="anti"), actual.join(expected, on=_KEY, how="anti")
        paired = self._pair_by_all_but_one(table, names, missing, extra)
        for rows, what in (
            (missing, f"is missing, though {self.basis} give it"),
            (extra, f"is not one that {self.basis} give"),
        ):
            unpaired = rows.filter(~pl.col(_KEY).is_in(paired)).sort(_KEY)
            self.verification.add_each(unpaired, partial(self._problem, table, None, f"the row {what}"))

    def _differs(self, table: Table, name: str) -> pl.Expr:
        ours, theirs = pl.col(name), pl.col(f"{name} published")
        is_computed = table in _COMPUTED and table.column(name).type == "float64"
        return unequal(theirs, ours) if is_computed else ours.ne_missing(theirs)

    def _pair_by_all_but_one(
        self, table: Table, names: list[str], missing: pl.DataFrame, extra: pl.DataFrame
    ) -> list[str]:
        """An altered key looks like one row missing and another added. Name the cell instead."""
        paired: list[str] = []
        strangers = extra.head(_MOST_PAIRED).to_dicts()
        for ours in missing.head(_MOST_PAIRED).to_dicts():
            for theirs in strangers:
                apart = [name for name in names if ours[name] != theirs[name]]
                if len(apart) == 1 and theirs[_KEY] not in paired:
                    row = ours | {f"{apart[0]} published": theirs[apart[0]]}
                    self.verification.add(self._changed_cell(table, apart[0], row))
                    paired += [ours[_KEY], theirs[_KEY]]
                    break
        return paired

    def _changed_cell(self, table: Table, name: str, row: Row) -> Discrepancy:
        message = f"it is {row[f'{name} published']!r:.300}, but {self.basis} give {row[name]!r:.300}"
        problem = self._problem(table, name, message, row)
        place = self.place(table, row, name)
        return replace(problem, path=place[0], line=place[1]) if place else problem

    def _problem(self, table: Table, name: str | None, message: str, row: Row) -> Discrepancy:
        round_name = row["round"] if table in ROUND_TABLES else ENDPOINTS if table in CURVE_TABLES else None
        if other := self.published.other_version(round_name):
            return in_row(table, row, name, f"{message} ({other})", "differs")
        return in_row(table, row, name, message)
