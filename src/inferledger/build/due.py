"""How a round stands, and whether it is due. ``build``, the triggers and ``published_round`` all ask here."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from inferledger.build import steps
from inferledger.build.outcomes import Outcome, Outcomes
from inferledger.build.settings import Settings
from inferledger.build.snapshot import Snapshot
from inferledger.build.survey import SourceState
from inferledger.build.versions import is_outdated
from inferledger.release.dataset import Dataset, Release
from inferledger.release.local_facts import local_entries
from inferledger.release.manifest import RoundEntry


class Standing(NamedTuple):
    """What the latest release holds of a round, and how the round's latest run ended."""

    round: str
    entry: RoundEntry | None
    outcome: Outcome | None

    @property
    def rows(self) -> RoundEntry | None:
        """The entry, if the round has ever been published."""
        return self.entry if self.entry and self.entry.inputs_digest else None

    @property
    def failure(self) -> str | None:
        if self.outcome and self.outcome.failure:
            return self.outcome.failure.message
        return self.entry.error if self.entry else None


def standings(latest: Release | None, outcomes: Outcomes, round_names: Iterable[str]) -> dict[str, Standing]:
    """Of these rounds, and of all others that the release names."""
    entries = local_entries(latest)
    names = list(dict.fromkeys([*round_names, *entries]))
    records = outcomes.read(names)
    return {name: Standing(name, entries.get(name), records.get(name)) for name in names}


class Cause(Enum):
    FAILED = auto()
    BEHIND = auto()
    MOVED = auto()
    """The commit is another, though the files that are read may be the same."""
    INCOMPLETE = auto()
    """The source lacked some files, and may have them by now."""


class Due(NamedTuple):
    cause: Cause
    reason: str


def why_due(
    settings: Settings, dataset: Dataset, standing: Standing, source: SourceState | None, damaged_file: str | None
) -> Due | None:
    """None if a run would change nothing. It contacts no source.

    A round with no ``source`` is not selected. It stays at its published commit, and is only ever made again.
    """
    rows = standing.rows
    if source is None and not (rows and (damaged_file or is_outdated(rows))):
        return None
    if failure := (source and source.error) or standing.failure:
        return Due(Cause.FAILED, failure)
    if rows is None:
        return Due(Cause.BEHIND, "it has not been published")
    if damaged_file:
        return Due(Cause.BEHIND, f"the latest release is damaged in {damaged_file}")
    if source is None or is_outdated(rows):
        return Due(Cause.BEHIND, "other code or another catalog made its rows")
    if steps.owes_sources(settings, dataset, str(rows.inputs_digest)):
        return Due(Cause.BEHIND, "its source files are not kept yet")

    known = _last_read_at(source, standing)
    files_digest = source.files_digest or (known and known.inputs_digest)
    if files_digest != rows.inputs_digest:
        return Due(Cause.MOVED, f"it is not yet built from {describe(source)}")
    opened = steps.open_round(settings, standing.round)
    origin = steps.origin_of(settings, standing.round, opened, source.commit)
    if not rows.gives_same_rows(Snapshot(origin, opened.location, str(files_digest), 0).entry()):
        return Due(Cause.BEHIND, "its rows name another repository")
    if rows.unavailable_files and not source.files_digest:
        return Due(Cause.INCOMPLETE, f"the source lacked {rows.unavailable_files:,} of its files")
    return None


def describe(source: SourceState) -> str:
    cohorts = f" and the cohorts up to {max(source.cohorts)}" if source.cohorts else ""
    return f"commit {source.commit[:12]}{cohorts}" if source.commit else "its present files"


def _last_read_at(source: SourceState, standing: Standing) -> RoundEntry | None:
    """A commit that touches no file we read makes no release, so only the outcome remembers it."""
    passed = standing.outcome.passed if standing.outcome else None
    read = (standing.rows, passed.snapshot.entry() if passed else None)
    return next(
        (entry for entry in read if entry and (entry.commit, entry.cohorts) == (source.commit, source.cohorts)), None
    )
