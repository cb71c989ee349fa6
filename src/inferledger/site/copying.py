"""Copying a dataset's history: into a site, and back out of one."""

import logging

import msgspec

from inferledger.errors import DamagedReleaseError, DatasetError, UsageError
from inferledger.release.dataset import LATEST, RETENTION, SURVIVES_PRUNING, Dataset, Pointer, Release, Retention
from inferledger.release.history import releases_up_to
from inferledger.release.housekeeping import tidy
from inferledger.release.manifest import MANIFEST, sha256
from inferledger.release.retention import update_retention
from inferledger.storage import Store
from inferledger.watch.hold import SIGHTINGS

log = logging.getLogger("inferledger.site")


def require_earlier_copy(target: Dataset, release: Release) -> None:
    """Copying over anything else would cut published releases out of the target's history."""
    held = target.latest()
    if held and held.id not in {each.id for each in release.history()}:
        raise UsageError(
            f"{target.store.location} holds release {held.id}, which is neither {release.id} nor one before it. "
            "Nothing was changed. Choose an empty folder."
        )


def copy_history(release: Release, target: Store, *, allow_gaps: bool) -> None:
    """Make a site's history that of this release, with its dataset's pins and prunings. ``latest.json`` goes last.

    With ``allow_gaps``, a damaged file of an earlier release gets a warning, not an error.
    """
    retention = _copy_releases(release, target, allow_gaps=allow_gaps)
    # Always written, since some hosts answer a request for a missing file with their front page.
    target.write(RETENTION, msgspec.json.encode(retention, order="deterministic"))
    target.write(SIGHTINGS, release.dataset.store.read(SIGHTINGS) or b"{}")
    target.write(LATEST, msgspec.json.encode(Pointer(release.id)) + b"\n")
    for each in release.history():
        for name in each.manifest.files if each.id in retention.pruned else ():
            if name not in SURVIVES_PRUNING:
                target.delete(each.key(name))


def restore(site: Dataset, target: Dataset, *, start: bool = False) -> Release | None:
    """Add what a site publishes to the target, which loses no file, pin or hold.

    With ``start``, a site that has no dataset yet is no error.
    """
    if (release := site.latest()) is None:
        if start:
            return None
        raise DatasetError(
            f"There is no site at {site.store.location}: it has no {LATEST}. Publishing without it would drop its "
            "history. If this is the first run, say so with --start."
        )
    with target.store.lock("publish"):
        require_earlier_copy(target, release)
        published = _copy_releases(release, target.store, allow_gaps=False)
        lacking = {each.id for each in release.history() if each.id in published.pruned and not _has_all(target, each)}
        update_retention(target, lambda own: Retention(own.pinned | published.pinned, frozenset(lacking - own.pinned)))
        target.store.write(SIGHTINGS, msgspec.json.encode(_sightings(site) | _sightings(target)) + b"\n")
        target.store.write(LATEST, msgspec.json.encode(Pointer(release.id)) + b"\n")
        tidy(target)
    return release


def _sightings(dataset: Dataset) -> dict[str, str | None]:
    try:
        return msgspec.json.decode(dataset.store.read(SIGHTINGS) or b"{}", type=dict[str, str | None])
    except msgspec.DecodeError as error:
        raise DatasetError(f"{SIGHTINGS} in {dataset.store.location} is damaged ({error}). Mend it first.") from error


def _has_all(dataset: Dataset, release: Release) -> bool:
    return all(dataset.store.exists(release.key(name)) for name in release.manifest.files)


def _copy_releases(release: Release, target: Store, *, allow_gaps: bool) -> Retention:
    """Copy this release and the earlier ones, checking each file's hash. Gives those that are pinned and pruned."""
    releases = releases_up_to(release)
    ids = frozenset(each.id for each in releases)
    if not allow_gaps and (lost := {each.manifest.parent for each in releases} - {*ids, None}):
        raise DatasetError(f"{release.dataset.store.location} lacks release {lost.pop()}. Restore it from a copy.")
    _, retention = release.dataset.retention()
    pruned = (retention.pruned & ids) - {release.id}
    for each in releases:
        # Loaded anew, so that only one release's files are in memory at a time.
        fresh = Release(each.dataset, each.id, each.manifest_bytes)
        _copy_release(fresh, target, is_pruned=each.id in pruned, allow_gaps=allow_gaps and each.id != release.id)
    return Retention(retention.pinned & ids, pruned)


def _copy_release(release: Release, target: Store, *, is_pruned: bool, allow_gaps: bool) -> None:
    for name, entry in release.manifest.files.items():
        if is_pruned and name not in SURVIVES_PRUNING:
            continue
        if (copied := target.read(release.key(name))) is not None and sha256(copied) == entry.sha256:
            continue
        try:
            target.write(release.key(name), release.read(name))
        except DamagedReleaseError as error:
            if not allow_gaps:
                raise
            log.warning("%s is left out. %s", release.key(name), error)
    target.write(release.key(MANIFEST), release.manifest_bytes)
