"""Where each round stands at its source."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from inferledger.build import steps
from inferledger.build.settings import Settings, round_named_by
from inferledger.build.versions import is_outdated
from inferledger.catalog.rounds import known_rounds
from inferledger.errors import SourceError
from inferledger.release.manifest import RoundEntry
from inferledger.sources import find_rounds
from inferledger.sources.urls import parse_location


class SourceState(NamedTuple):
    """What a round's ref leads to, or why that is unknown."""

    commit: str | None = None
    files_digest: str | None = None
    """A hash of the files that are read, if they were looked at. In a plain folder they always are."""
    error: str | None = None


def survey(
    settings: Settings, published: Mapping[str, RoundEntry], expected: Collection[str], patience: float | None = None
) -> dict[str, SourceState]:
    """Each round that the settings mean, oldest first. An absent one has an error if it was ``expected`` there."""
    heads = find_rounds(
        settings.source,
        cache=settings.cache,
        asked=settings.selected,
        repos=settings.repos,
        refs={name: ref for name in (*settings.rounds, *settings.pins) if (ref := settings.ref_of(name))},
        known={*known_rounds(), *published},
        expected={*expected, *(name for name, entry in published.items() if _belongs_here(settings, name, entry))},
        patience=patience,
    )
    return {
        name: SourceState(head.commit, error=head.error) if head.commit or head.error else look_at(settings, name, None)
        for name, head in heads.items()
    }


def look_at(settings: Settings, name: str, commit: str | None) -> SourceState:
    """Fetch the files that are read, to learn whether they have changed."""
    try:
        return SourceState(commit, steps.fetch_round(settings, name, commit).snapshot.inputs_digest)
    except SourceError as error:
        return SourceState(error=str(error))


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
