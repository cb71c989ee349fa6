"""What the next release would hold: the latest one, with some rounds replaced."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from inferledger.errors import RoundError
from inferledger.release.damage import find_damage
from inferledger.release.dataset import Release
from inferledger.release.gate import Validated, counted_tables, require_no_shrinkage, require_valid, tables_of_part
from inferledger.release.manifest import RoundEntry, RoundFailure
from inferledger.rounds import ENDPOINTS, part_order
from inferledger.schema import CURVE_TABLES, ROUND_TABLES, Table
from inferledger.schema.frames import Tables, conform, empty


class RoundUpdate(NamedTuple):
    round: str
    entry: RoundEntry
    rows: Validated
    replaces: RoundEntry | None = None
    """Set for a rebuild of published rows, which is dropped if another build has replaced them since."""
    may_shrink: bool = False


@dataclass
class Candidate:
    parent: Release | None
    rounds: dict[str, RoundEntry]
    """With Endpoints among them."""
    mends_parent: bool
    """The parent's files are damaged, so even rows that it has are published again."""
    accepted: dict[str, Validated] = field(default_factory=dict)
    failures: dict[str, RoundFailure] = field(default_factory=dict)
    is_new: bool = False

    @cached_property
    def tables(self) -> Tables:
        return {table.name: merged(table, self.parent, self._new_rows(table)) for table in ROUND_TABLES}

    @cached_property
    def curve_tables(self) -> Tables:
        """Endpoints' tables are replaced whole. A dataset that has never had them gets none."""
        if ENDPOINTS in self.accepted:
            return self.accepted[ENDPOINTS].tables
        if self.parent and ENDPOINTS in kept_rounds(self.parent, ()):
            return {table.name: self.parent.stored_rows(table) for table in CURVE_TABLES}
        return {}

    def _new_rows(self, table: Table) -> dict[str, pl.DataFrame]:
        return {name: rows.tables[table.name] for name, rows in self.accepted.items() if name != ENDPOINTS}


def kept_rounds(parent: Release | None, replaced: Container[str]) -> list[str]:
    """The rounds whose rows come from the parent. With none, the parent's files aren't needed."""
    entries = parent.manifest.parts if parent else {}
    return [name for name, entry in entries.items() if entry.inputs_digest and name not in replaced]


def merged(table: Table, parent: Release | None, new_rows: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """The parent's table with some rounds' rows replaced. Columns that the parent lacks are null."""
    kept = kept_rounds(parent, {*new_rows, ENDPOINTS})
    old_rows = parent.stored_rows(table).filter(pl.col("round").is_in(kept)) if parent and kept else empty(table)
    return conform(table, pl.concat([old_rows, *new_rows.values()]))


def next_release(
    parent: Release | None, updates: Sequence[RoundUpdate], failures: Sequence[RoundFailure] = ()
) -> Candidate:
    """Let through the updates that pass the gate. A round that doesn't keeps its earlier rows."""
    before: Mapping[str, RoundEntry] = parent.manifest.parts if parent else {}
    is_damaged = find_damage(parent) is not None
    candidate = Candidate(parent, dict(before), mends_parent=is_damaged, is_new=is_damaged)
    failures = list(failures)
    for update in updates:
        try:
            _admit(candidate, update, before.get(update.round))
        except RoundError as error:
            failures.append(RoundFailure(update.round, str(error)))
    candidate.failures = {failure.round: failure for failure in failures}
    for name, message, kind in failures:
        old = before.get(name)
        if old or kind == "failed":
            status = "stale" if kind == "stale" else "failed"
            candidate.rounds[name] = replace(old or RoundEntry(), status=status, error=message)
        candidate.is_new |= old is not None and kind != "unreachable" and old.status != candidate.rounds[name].status
    candidate.rounds = dict(sorted(candidate.rounds.items(), key=lambda item: part_order(item[0])))
    return candidate


def _admit(candidate: Candidate, update: RoundUpdate, old: RoundEntry | None) -> None:
    require_valid(update.rows, tables_of_part(update.round))
    if old and old.gives_same_rows(update.entry) and not candidate.mends_parent:
        candidate.rounds[update.round] = replace(old, status="ok", error=None)
        candidate.is_new |= old.status != "ok"
        return
    if update.replaces and old and not old.gives_same_rows(update.replaces):
        return  # Another build published this round meanwhile, and its rows are the newer ones.
    tables = update.rows.tables
    if update.round != ENDPOINTS and any((frame["round"] != update.round).any() for frame in tables.values()):
        raise RoundError("The rows are of another round.")
    if not update.may_shrink:
        require_no_shrinkage(update.round, old, tables)
    counts = {count: tables[name].height for count, name in counted_tables(update.round).items()}
    candidate.rounds[update.round] = replace(update.entry, **counts)
    candidate.accepted[update.round] = update.rows
    candidate.is_new = True
