"""How each round's latest run ended: one record in the work store, which the release step takes in."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from inferledger.build.settings import Settings
from inferledger.build.snapshot import Snapshot
from inferledger.build.versions import is_outdated
from inferledger.build.work import WorkStore, decode, encode
from inferledger.errors import DatasetError, InferledgerError, SourceError
from inferledger.release.manifest import RoundEntry, RoundFailure
from inferledger.release.validation import Verdict
from inferledger.storage import ConflictError

ROUND_REPORT = "round_report"


class Passed(msgspec.Struct, frozen=True):
    """What the release step must be shown before it publishes a round's tables."""

    snapshot: Snapshot
    verdict: Verdict
    may_shrink: bool


class Outcome(msgspec.Struct, frozen=True):
    """It has either ``passed`` or ``failure``."""

    round: str
    run_id: str | None = None
    passed: Passed | None = None
    failure: RoundFailure | None = None
    is_taken_in: bool = False
    """The release step has dealt with it. It counts only once, so an old run never undoes a newer release."""


class Outcomes:
    """The records of one dataset."""

    def __init__(self, settings: Settings) -> None:
        self._work = WorkStore(settings)

    def read(self, round_names: Iterable[str]) -> dict[str, Outcome]:
        records = {name: decode(self._work.store.read(self._key(name)), Outcome) for name in round_names}
        return {name: outcome for name, outcome in records.items() if outcome}

    def write(self, outcome: Outcome) -> None:
        # A folder's swap is conditional only among those that hold this lock.
        with self._work.store.lock("swap"):
            self._work.store.write(self._key(outcome.round), encode(outcome), durable=False)

    def mark_taken_in(self, outcome: Outcome, refusal: RoundFailure | None) -> None:
        """Rows that the release step refused become a failure. A newer run's record is left as it is."""
        key = self._key(outcome.round)
        stored = self._work.store.read_versioned(key)
        if stored and decode(stored.data, Outcome) == outcome:
            ended = Outcome(outcome.round, outcome.run_id, failure=refusal) if refusal else outcome
            with suppress(ConflictError):
                self._work.store.swap(key, encode(replace(ended, is_taken_in=True)), stored)

    def _key(self, round_name: str) -> str:
        return self._work.key(ROUND_REPORT, round_name)


def failure_of(name: str, error: InferledgerError, remade: RoundEntry | None = None) -> RoundFailure:
    """Whose fault an error is. ``remade`` is the published entry, if the run was only to make its rows again."""
    if remade and is_outdated(remade):
        return RoundFailure(name, f"Made by older code, and not rebuilt: {error}", "stale")
    is_outside_fault = isinstance(error, SourceError | DatasetError)
    return RoundFailure(name, str(error), "unreachable" if is_outside_fault else "failed")
