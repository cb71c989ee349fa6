"""The release step: take in the rounds' outcomes, and publish whatever is good."""

import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from inferledger.build import steps
from inferledger.build.outcomes import Outcome, Outcomes, Passed, failure_of
from inferledger.build.settings import Settings
from inferledger.errors import DatasetError, SourceError
from inferledger.release.candidate import RoundUpdate
from inferledger.release.damage import find_damage
from inferledger.release.dataset import Dataset
from inferledger.release.gate import Validated, rows_digest
from inferledger.release.publish import Comparer, Publication, publish
from inferledger.revision import revision
from inferledger.schema.frames import Tables

log = logging.getLogger("inferledger.build")


class Intake(NamedTuple):
    publication: Publication
    passed: list[str]
    """The rounds that were taken in with rows, whether or not those were then accepted."""


def take_in(
    settings: Settings, round_names: Iterable[str], tables_of: Callable[[str], Tables], compare: Comparer
) -> Intake:
    dataset, outcomes = Dataset(settings.out), Outcomes(settings)
    waiting = _waiting(dataset, outcomes.read(round_names).values())
    updates, failures = [], [outcome.failure for outcome in waiting if outcome.failure]
    for outcome in waiting:
        try:
            if outcome.passed:
                updates.append(_update(settings, dataset, outcome.passed, tables_of(outcome.round)))
        except (SourceError, DatasetError) as error:
            failures.append(failure_of(outcome.round, error))
    publication = publish(dataset, updates, failures, compare=compare, synthetic=settings.synthetic)
    try:
        for outcome in waiting:
            outcomes.mark_taken_in(outcome, publication.failures.get(outcome.round))
    except DatasetError as error:
        log.warning("The release is whole, but the work store can't record that. %s", error)
    return Intake(publication, [outcome.round for outcome in waiting if outcome.passed])


def _waiting(dataset: Dataset, outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Those that are new. A damaged release also takes again the very rows that it has lost."""
    latest = dataset.latest()
    lost = latest.manifest.parts if latest and find_damage(latest) else {}

    def has_lost_rows(outcome: Outcome) -> bool:
        entry = lost.get(outcome.round)
        return bool(entry and outcome.passed and entry.gives_same_rows(outcome.passed.snapshot.entry()))

    return [outcome for outcome in outcomes if not outcome.is_taken_in or has_lost_rows(outcome)]


def _update(settings: Settings, dataset: Dataset, passed: Passed, tables: Tables) -> RoundUpdate:
    snapshot = passed.snapshot
    if rows_digest(tables) != passed.verdict.rows_digest:
        raise DatasetError("Another build replaced its tables in the work store. Build the round again.")
    steps.keep_sources(settings, dataset, snapshot)
    entry = replace(snapshot.entry(), code_commit=None if revision().is_modified else revision().commit)
    if settings.synthetic:  # The demo's repositories are temporary, so their location is not recorded.
        entry = replace(entry, location=None)
    return RoundUpdate(snapshot.round, entry, Validated(tables, passed.verdict), snapshot.replaces, passed.may_shrink)
