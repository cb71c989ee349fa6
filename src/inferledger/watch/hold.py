"""The hold on a new round, for the triggers and the site. The dataset records when each round was first found."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

import msgspec

from inferledger.build.settings import Settings, round_named_by
from inferledger.build.survey import SourceState, survey
from inferledger.catalog.rounds import known_rounds
from inferledger.errors import DatasetError
from inferledger.release import local_facts
from inferledger.release.dataset import Dataset
from inferledger.rounds import ENDPOINTS, round_number

SIGHTINGS = "first_seen.json"
_PRIVATE_SIGHTINGS = f"{local_facts.FOLDER}/{SIGHTINGS}"
"""For trees of one's own, since a site publishes the other file."""
_Sightings = dict[str, Annotated[datetime, msgspec.Meta(tz=True)] | None]
"""When each round was first found. None for one that was not new then, and so is never held."""


class Found(NamedTuple):
    sources: dict[str, SourceState]
    """Each round that the source has, or has had, and Endpoints if it is followed."""
    held_until: dict[str, datetime]
    unanswered: dict[str, str]
    """The errors of rounds that have never been found, and so may not even exist."""


def find_and_hold(settings: Settings, hold: timedelta, now: datetime, patience: float) -> Found:
    """Look at the source for up to ``patience`` seconds. A round that is new there is noted, which starts its hold."""
    dataset = Dataset(settings.out)
    files = {key: _read(dataset, key) for key in (SIGHTINGS, _PRIVATE_SIGHTINGS)}
    own_trees = {name for name, location in settings.repos.items() if round_named_by(location) != name}
    noted = files[SIGHTINGS] | {name: day for name, day in files[_PRIVATE_SIGHTINGS].items() if name in own_trees}
    entries = local_facts.local_entries(dataset.latest())
    published = {name for name, entry in entries.items() if entry.inputs_digest}
    seen, sightings = {*noted, *published}, dict(noted)
    found = Found({}, {}, {})
    for name, source in survey(settings, entries, noted.keys() - published, patience).items():
        if name == ENDPOINTS:  # It is public as it comes, and was asked for by name, so it is never held.
            found.sources[name] = source
            continue
        if source.error and name not in seen:
            found.unanswered[name] = source.error
            continue
        found.sources[name] = source
        appeared = sightings.setdefault(name, now if name not in seen and is_new(name, seen) else None)
        if appeared and now < appeared + hold and name not in published and not settings.ref_of(name):
            found.held_until[name] = appeared + hold
    for key, is_private in ((_PRIVATE_SIGHTINGS, True), (SIGHTINGS, False)):
        belonging = {name: day for name, day in sightings.items() if (name in own_trees) == is_private}
        if belonging != files[key]:
            dataset.store.write(key, msgspec.json.encode(belonging) + b"\n")
    return found


def is_new(name: str, seen: Collection[str]) -> bool:
    """Whether a round that is found for the first time may have only just come out."""
    numbers = [round_number(each) for each in seen if each != ENDPOINTS]
    return name not in known_rounds() or (bool(numbers) and round_number(name) > max(numbers))


def _read(dataset: Dataset, key: str) -> _Sightings:
    try:
        return msgspec.json.decode(dataset.store.read(key) or b"{}", type=_Sightings)
    except msgspec.DecodeError as error:
        raise DatasetError(
            f"{key} in {dataset.store.location} is damaged ({error}). Delete it, which starts any hold again."
        ) from error
