"""Pinning releases, and pruning the tables of old ones."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from inferledger.errors import PrunedReleaseError, UsageError
from inferledger.release.commit import retrying_conflicts
from inferledger.release.dataset import RELEASES, RETENTION, SURVIVES_PRUNING, Dataset, Release, Retention
from inferledger.release.housekeeping import tidy


class Pruning(NamedTuple):
    pruned: list[str]
    """The releases that lost files, oldest first."""
    spared: list[str]
    """Those that only a pin saved."""
    freed_bytes: int


def pin(release: Release) -> None:
    """Spare a release from pruning."""

    def add(state: Retention) -> Retention:
        if release.id in state.pruned:
            raise PrunedReleaseError(
                f"Release {release.id} was pruned already, so it can't be pinned. "
                "`inferledger releases` shows which ones are whole."
            )
        return replace(state, pinned=state.pinned | {release.id})

    with release.dataset.store.lock("publish"):
        update_retention(release.dataset, add)


def unpin(release: Release) -> None:
    with release.dataset.store.lock("publish"):
        update_retention(release.dataset, lambda state: replace(state, pinned=state.pinned - {release.id}))


def prune(dataset: Dataset, keep: int, *, dry_run: bool = False) -> Pruning:
    """Leave only the manifest and ``changes`` table of each release but the ``keep`` newest, the latest and the pinned.

    The releases are marked first and their files deleted after, so the next pruning finishes a killed one.
    """
    if keep < 0:
        raise UsageError(f"Can't keep {keep} releases. Give a number from 0 up.")
    history = list(dataset.history())
    _require_whole(history[0])
    old = {release.id for release in history[max(keep, 1) :]}

    def mark(state: Retention) -> Retention:
        return replace(state, pruned=state.pruned | (old - state.pinned))

    if dry_run:
        state = mark(dataset.retention()[1])
    else:
        with dataset.store.lock("publish"):
            tidy(dataset)  # After a killed build, the link may still lead to a release that is about to go.
            state = update_retention(dataset, mark)
    pruned, freed_bytes = [], 0
    for release in reversed(history):
        if release.id in state.pruned - state.pinned and (files := _prunable_files(release)):
            pruned.append(release.id)
            freed_bytes += sum(release.manifest.files[name].size_bytes for name in files)
            for name in () if dry_run else files:
                dataset.store.delete(release.key(name))
    return Pruning(pruned, sorted(old & state.pinned), freed_bytes)


def _require_whole(latest: Release) -> None:
    """If the latest release is damaged, the older ones may be the only good copies."""
    with suppress(PrunedReleaseError):  # A newer one has come, and another pruning has checked that.
        for name in latest.manifest.files:
            latest.read(name)


def _prunable_files(release: Release) -> list[str]:
    present = release.dataset.store.names(f"{RELEASES}/{release.id}")
    return [name for name in present if name in release.manifest.files and name not in SURVIVES_PRUNING]


def update_retention(dataset: Dataset, change: Callable[[Retention], Retention]) -> Retention:
    def attempt() -> Retention:
        stored, before = dataset.retention()
        if (after := change(before)) != before:
            data = msgspec.json.format(msgspec.json.encode(after, order="deterministic")) + b"\n"
            dataset.store.swap(RETENTION, data, stored)
        return after

    return retrying_conflicts(dataset)(attempt)
