"""A release's files against its manifest, and the manifest against its id and its ancestors."""

import polars as pl

from inferledger.audit.verification.outcome import Discrepancy, Verification
from inferledger.errors import DamagedReleaseError
from inferledger.release.dataset import Release
from inferledger.release.manifest import MANIFEST, damaged, is_sealed, sha256


def check_chain(release: Release, verification: Verification) -> None:
    """From the latest release to the first: later ones vouch for this one, as it does for earlier ones."""
    child = None
    try:
        for each in release.dataset.history():
            path = each.key(MANIFEST)
            if not is_sealed(each.id, each.manifest_bytes):
                verification.add(
                    Discrepancy("mismatch", "it is not the manifest that the release's id was made from", path=path)
                )
            if child and child.manifest.parent != each.id:
                verification.add(_lost_parent(child))
            elif child and child.manifest.parent_manifest_sha256 != sha256(each.manifest_bytes):
                verification.add(
                    Discrepancy("mismatch", f"it doesn't have the hash that release {child.id} records", path=path)
                )
            if each.manifest.parent is None and each.manifest.sequence != 1:
                verification.add(Discrepancy("mismatch", "it names no parent, and is not the first release", path=path))
            verification.checked["manifests in the hash chain"] += 1
            child = each
        if child and child.manifest.parent:
            verification.add(_lost_parent(child))
    except DamagedReleaseError as error:
        verification.add(Discrepancy("mismatch", str(error), path=MANIFEST))


def _lost_parent(child: Release) -> Discrepancy:
    return Discrepancy("mismatch", str(damaged(str(child.manifest.parent), "its manifest is missing")), path=MANIFEST)


def read_tables(release: Release, verification: Verification) -> dict[str, pl.DataFrame] | None:
    """A table with the wrong hash is still read, so that the altered value can be named. None if one can't be."""
    frames = {}
    for name, entry in release.manifest.files.items():
        path = release.key(name)
        verification.checked["files against the manifest"] += 1
        try:
            data: bytes | None = release.read(name)
        except DamagedReleaseError:
            data = release.dataset.store.read(path)
            what = "is missing" if data is None else f"has the sha256 {sha256(data)}, not the manifest's {entry.sha256}"
            verification.add(Discrepancy("mismatch", f"the release is damaged: the file {what}", path=path))
        if data is None or not name.endswith(".parquet"):
            continue
        try:
            frame = frames[name.removesuffix(".parquet")] = pl.read_parquet(data)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            verification.add(
                Discrepancy("mismatch", "the release is damaged: the file is not valid Parquet", path=path)
            )
            continue
        if frame.height != entry.rows:
            verification.add(
                Discrepancy("mismatch", f"it has {frame.height} rows, not the manifest's {entry.rows}", path=path)
            )
    _check_latest_folder(release, verification)
    return frames if len(frames) == len(release.stored_names) else None


def _check_latest_folder(release: Release, verification: Verification) -> None:
    """People read ``latest/``, which copying a dataset turns from a link into files of its own."""
    store = release.dataset.store
    if store.read(f"latest/{MANIFEST}") != release.manifest_bytes:
        return
    for name in release.manifest.files:
        if store.read(f"latest/{name}") != store.read(release.key(name)):
            verification.add(
                Discrepancy("mismatch", f"it is not the same as {release.key(name)}", path=f"latest/{name}")
            )
