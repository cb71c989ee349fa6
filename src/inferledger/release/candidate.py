"""What the next release would hold: the latest one, with some rounds replaced."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal, NamedTuple

import polars as pl
from msgspec.structs import replace

from inferledger.errors import RoundError
from inferledger.release.dataset import Release
from inferledger.release.declared import declared
from inferledger.release.gate import Validated, require_no_shrinkage, require_valid
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import round_number
from inferledger.schema import ROUND_TABLES, Table
from inferledger.schema.frames import Tables, conform, empty

_ROUND_TABLES = {table.name: table for table in ROUND_TABLES}


class RoundUpdate(NamedTuple):
    round: str
    entry: RoundEntry
    rows: Validated | None
    """None where the published rows were found to be still right."""
    replaces: RoundEntry | None = None
    """Set for a rebuild of published rows, which is dropped if another build has replaced them since."""


class RoundFailure(NamedTuple):
    round: str
    message: str
    kind: Literal["failed", "unreachable", "stale"] = "failed"
    """``failed``; ``unreachable``, which alone changes nothing; or ``stale``, for old rows that can't be rebuilt."""


class _OnDemand(Mapping[str, pl.DataFrame]):
    """The round tables, each made when it is first asked for."""

    def __init__(self, make: Callable[[Table], pl.DataFrame]) -> None:
        self._make = cache(make)

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self._make(_ROUND_TABLES[name])

    def __iter__(self) -> Iterator[str]:
        return iter(_ROUND_TABLES)

    def __len__(self) -> int:
        return len(_ROUND_TABLES)


@dataclass
class Candidate:
    parent: Release | None
    rounds: dict[str, RoundEntry]
    accepted: dict[str, Validated] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    is_new: bool = False

    @cached_property
    def parent_tables(self) -> Tables:
        """With today's columns: those that the parent lacks are null."""
        return _OnDemand(self._published)

    @cached_property
    def tables(self) -> Tables:
        return _OnDemand(self._merged)

    def _merged(self, table: Table) -> pl.DataFrame:
        kept = self.parent_tables[table.name].filter(~pl.col("round").is_in(list(self.accepted)))
        return conform(table, pl.concat([kept, *(rows.tables[table.name] for rows in self.accepted.values())]))

    def _published(self, table: Table) -> pl.DataFrame:
        return declared(self.parent, table.name) if self.parent else empty(table)


def next_release(
    parent: Release | None,
    updates: Sequence[RoundUpdate],
    failures: Sequence[RoundFailure] = (),
    *,
    allow_shrink: bool = False,
) -> Candidate:
    """Let through the updates that pass the gate. A round that doesn't keeps its earlier rows."""
    before: Mapping[str, RoundEntry] = parent.manifest.rounds if parent else {}
    candidate = Candidate(parent, dict(before))
    failures = list(failures)
    for update in updates:
        try:
            _admit(candidate, update, before.get(update.round), allow_shrink=allow_shrink)
        except RoundError as error:
            failures.append(RoundFailure(update.round, str(error)))
    for name, message, kind in failures:
        old = before.get(name)
        if kind != "stale":
            candidate.failures[name] = message
        if old or kind == "failed":
            status = "stale" if kind == "stale" else "failed"
            candidate.rounds[name] = replace(old or RoundEntry(), status=status, error=message)
        candidate.is_new |= old is not None and kind != "unreachable" and old.status != candidate.rounds[name].status
    candidate.rounds = dict(sorted(candidate.rounds.items(), key=lambda item: round_number(item[0])))
    return candidate


def _admit(candidate: Candidate, update: RoundUpdate, old: RoundEntry | None, *, allow_shrink: bool) -> None:
    if update.rows:
        require_valid(update.rows, ROUND_TABLES)
    if old and old.gives_same_rows(update.entry):
        candidate.rounds[update.round] = replace(old, status="ok", error=None)
        candidate.is_new |= old.status != "ok"
        return
    if update.rows is None or (update.replaces and old and not old.gives_same_rows(update.replaces)):
        return  # Another build published this round meanwhile, and its rows are the newer ones.
    tables = update.rows.tables
    if any((frame["round"] != update.round).any() for frame in tables.values()):
        raise RoundError("The rows are of another round.")
    if not allow_shrink:
        require_no_shrinkage(old, tables["results"].height)
    counts = {"results": tables["results"].height, "findings": tables["findings"].height}
    candidate.rounds[update.round] = replace(update.entry, **counts)
    candidate.accepted[update.round] = update.rows
    candidate.is_new = True
