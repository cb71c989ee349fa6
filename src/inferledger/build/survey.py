"""Where each round stands at its source."""

from collections.abc import Collection, Mapping
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from inferledger.build import steps
from inferledger.build.endpoints import follows_endpoints
from inferledger.build.settings import Settings, round_named_by
from inferledger.build.versions import is_outdated
from inferledger.catalog.rounds import known_rounds
from inferledger.errors import SourceError
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS
from inferledger.sources import Head, find_rounds
from inferledger.sources.cohorts import find_cohorts
from inferledger.sources.discovery import unanswered
from inferledger.sources.stopping import stoppable_pool
from inferledger.sources.urls import parse_location


class SourceState(NamedTuple):
    """What a round's ref leads to, or why that is unknown."""

    commit: str | None = None
    files_digest: str | None = None
    """A hash of the files that are read, if they were looked at. In a plain folder they always are."""
    error: str | None = None
    cohorts: Mapping[str, str] = {}
    """For Endpoints, the commit of each cohort's branch."""


def survey(
    settings: Settings, published: Mapping[str, RoundEntry], expected: Collection[str], patience: float | None = None
) -> dict[str, SourceState]:
    """Each round that the settings mean, oldest first, and then Endpoints if it is followed.

    An absent round has an error if it was ``expected`` there.
    """
    rounds = {name: entry for name, entry in published.items() if name != ENDPOINTS}
    started = monotonic()
    with stoppable_pool(1) as pool:  # Side by side, so that neither uses up the other's time.
        endpoints = pool.submit(_ask_endpoints, settings) if follows_endpoints(settings) else None
        heads = _ask_rounds(settings, rounds, expected, patience) if settings.asks_for_rounds else {}
        if endpoints:
            try:
                heads[ENDPOINTS] = endpoints.result(None if patience is None else started + patience - monotonic())
            except TimeoutError:
                heads[ENDPOINTS] = unanswered(patience)
    states = {name: SourceState(head.commit, error=head.error, cohorts=head.cohorts) for name, head in heads.items()}
    return {
        name: state if state.commit or state.error else look_at(settings, name, state) for name, state in states.items()
    }


def _ask_rounds(
    settings: Settings, published: Mapping[str, RoundEntry], expected: Collection[str], patience: float | None
) -> dict[str, Head]:
    return find_rounds(
        settings.source,
        cache=settings.cache,
        asked=settings.selected,
        repos=settings.repos,
        refs={name: ref for name in (*settings.rounds, *settings.pins) if (ref := settings.ref_of(name))},
        known={*known_rounds(), *published},
        expected={*expected, *(name for name, entry in published.items() if _belongs_here(settings, name, entry))},
        patience=patience,
    )


def _ask_endpoints(settings: Settings) -> Head:
    try:
        return find_cohorts(steps.open_round(settings, ENDPOINTS))
    except SourceError as error:
        return Head(error=str(error))


def look_at(settings: Settings, name: str, source: SourceState) -> SourceState:
    """Fetch the files that are read, to learn whether they have changed."""
    try:
        fetched = steps.fetch_round(settings, name, source.commit, source.cohorts)
    except SourceError as error:
        return SourceState(error=str(error))
    return source._replace(files_digest=fetched.snapshot.inputs_digest)


def _belongs_here(settings: Settings, name: str, entry: RoundEntry) -> bool:
    """Whether it is a fault if the source lacks this published round.

    A server's word can't be trusted. A folder's listing can, and an outdated round that has left it becomes stale.
    """
    if name in settings.selected:
        return True
    place = parse_location(settings.source)
    if entry.location is None or round_named_by(entry.location) != name:
        return False
    return not isinstance(place, Path) or (Path(entry.location).parent == place and not is_outdated(entry))
