"""What an evidence pack holds, beside the source files."""

from collections.abc import Collection, Sequence

import msgspec
from msgspec.structs import replace

from inferledger.audit.evidence.archive import Archive, PackError
from inferledger.audit.evidence.plan import Plan
from inferledger.audit.verification.outcome import Verification
from inferledger.audit.verification.published import Published, admit
from inferledger.errors import InferledgerError
from inferledger.release.dataset import Release
from inferledger.release.manifest import Checks, Manifest
from inferledger.schema import ROUND_TABLES

PACK_FORMAT = 3
"""Format 1 has no rows of ``declarations``, no planned interconnect, and a page that says less.

Formats 1 and 2 hold the release's whole manifest. Format 2 has another list of what differs between two results.
The page of format 3 has the explorer's styles.
"""
CONTENTS = "pack.json"
PAGE = "index.html"


class Contents(msgspec.Struct, frozen=True, kw_only=True):
    pack_format: int
    release: str
    result_ids: list[str]
    retrieved: dict[str, str]
    """The day on which each round's commit first came into the dataset."""
    plan: Plan
    page_version: str
    package_commit: str | None = None
    """The commit of inferledger that wrote the pack. None if that is unknown, or its code was modified."""
    manifest_sha256: str | None = None
    """From format 3, whose ``manifest.json`` is an excerpt that the release's id can't vouch for."""


class _PackFormat(msgspec.Struct):
    pack_format: int


def excerpt(manifest: Manifest, round_names: Collection[str]) -> Manifest:
    """What a pack tells of its release. Even the counts of rows and checks would give away another round."""
    rounds = {
        name: replace(entry, status="ok", error=None, location=None)
        for name, entry in manifest.rounds.items()
        if name in round_names
    }
    return replace(
        manifest, parent=None, parent_manifest_sha256=None, checks=Checks(), rounds=rounds, endpoints=None, files={}
    )


def packed_rows(release: Release, result_ids: Sequence[str]) -> Published:
    """What a pack of these results holds: their rows as they were stored."""
    stored = [table.name for table in ROUND_TABLES if table.name in release.stored_names]
    frames = {name: release.scan_stored(name).collect() for name in stored}
    return admit(release.manifest, ROUND_TABLES, frames, Verification(release.id)).narrowed(result_ids)


def rows_member(table: str) -> str:
    return f"rows/{table}.json"


def read_contents(archive: Archive) -> Contents:
    data = archive.require(CONTENTS)
    try:
        if (version := msgspec.json.decode(data, type=_PackFormat).pack_format) > PACK_FORMAT:
            raise InferledgerError(
                f"{archive.path} has the newer format {version}, and this inferledger reads packs up to "
                f"format {PACK_FORMAT}. Upgrade inferledger."
            )
        contents = msgspec.json.decode(data, type=Contents)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise PackError(archive.path, f"{CONTENTS} can't be read ({error})") from error
    if not contents.result_ids:
        raise PackError(archive.path, f"{CONTENTS} names no result")
    return contents
