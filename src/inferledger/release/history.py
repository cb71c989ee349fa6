"""``release_history`` and ``change_history``, from the manifests and ``changes`` tables, which outlive pruning."""

import logging
from collections.abc import Iterable

import polars as pl

from inferledger.errors import DamagedReleaseError
from inferledger.release.dataset import Release
from inferledger.schema import CHANGES, RESULTS
from inferledger.schema.frames import empty, from_rows
from inferledger.schema.history_tables import CHANGE_HISTORY, RELEASE_HISTORY

log = logging.getLogger("inferledger.release")


def releases_up_to(release: Release) -> list[Release]:
    """Oldest first, without those whose folder was removed."""
    return list(release.history())[::-1]


def row_count(release: Release, table: str) -> int:
    """By the manifest, so that no file is read."""
    entry = release.manifest.files.get(f"{table}.parquet")
    return (entry.rows or 0) if entry else 0


def release_rows(releases: Iterable[Release]) -> pl.DataFrame:
    """Their rows of ``release_history``."""
    rows = [
        (
            release.id,
            release.manifest.sequence,
            release.published_at,
            release.manifest.parent,
            ",".join(name for name, entry in release.manifest.rounds.items() if entry.inputs_digest),
            row_count(release, RESULTS.name),
            row_count(release, CHANGES.name),
        )
        for release in releases
    ]
    return from_rows(RELEASE_HISTORY, rows)


def readable_change_rows(releases: Iterable[Release]) -> pl.DataFrame:
    """A damaged file of an old release only gets a warning, or it would stop every later load."""
    parts = [empty(CHANGE_HISTORY)]
    for release in releases:
        try:
            parts.append(release.change_rows())
        except DamagedReleaseError as error:
            log.warning("%s lacks the changes of release %s. %s", CHANGE_HISTORY.name, release.id, error)
    return pl.concat(parts)


def warn_of_removed(release_ids: Iterable[str]) -> None:
    for release_id in sorted(release_ids):
        log.warning("The history lacks release %s, whose folder is gone. Restore it from a copy.", release_id)


def history_table(release: Release, name: str) -> pl.DataFrame:
    """``release_history`` or ``change_history``, up to this release."""
    releases = releases_up_to(release)
    parents = {each.manifest.parent for each in releases if each.manifest.parent}
    warn_of_removed(parents - {each.id for each in releases})
    return release_rows(releases) if name == RELEASE_HISTORY.name else readable_change_rows(releases)
