"""Whether a build reads MLPerf Endpoints, and from where."""

from pathlib import Path

from inferledger.build.settings import Settings
from inferledger.release.dataset import Dataset
from inferledger.release.local_facts import local_entries
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS
from inferledger.sources import DEFAULT_BASE, locate
from inferledger.sources.urls import parse_location


def follows_endpoints(settings: Settings) -> bool:
    """It is off until it is asked for. A dataset that has its tables keeps them up to date from then on."""
    return settings.asks_for_endpoints or _published(settings) is not None


def endpoints_location(settings: Settings) -> str:
    """The place that the settings name. If they don't ask for Endpoints, the one that it was last read from."""
    if ENDPOINTS in settings.repos:
        return settings.repos[ENDPOINTS]
    entry = None if settings.endpoints else _published(settings)
    if entry and entry.location:
        place = parse_location(entry.location)
        has_moved = isinstance(place, Path) and not place.exists() and settings.source != DEFAULT_BASE
        if not has_moved:
            return settings.with_credentials(ENDPOINTS, entry.location)
    return locate(settings.source, ENDPOINTS)


def _published(settings: Settings) -> RoundEntry | None:
    entry = local_entries(Dataset(settings.out).latest()).get(ENDPOINTS)
    return entry if entry and entry.inputs_digest else None
