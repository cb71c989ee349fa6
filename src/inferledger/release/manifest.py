"""``manifest.json``: what a release holds, and where it came from."""

import hashlib
import re
from typing import Literal, NamedTuple

import msgspec

from inferledger.errors import DamagedReleaseError, DatasetError
from inferledger.rounds import ENDPOINTS
from inferledger.schema import FORMAT_VERSION

MANIFEST = "manifest.json"
RELEASE_ID = re.compile(r"([0-9]{6,})-([0-9a-f]{12})")
_UNSEALED = "-" + "0" * 12

FailureKind = Literal["failed", "unreachable", "stale"]
"""``unreachable`` alone makes no release. ``stale`` is for rows of older code that can't be made again."""


class RoundFailure(NamedTuple):
    round: str
    message: str
    kind: FailureKind = "failed"


class FileEntry(msgspec.Struct, frozen=True):
    sha256: str
    size_bytes: int
    rows: int | None = None


class RoundEntry(msgspec.Struct, frozen=True, kw_only=True):
    """The rows that a release has of one round, or of Endpoints. A failure changes only ``status`` and ``error``."""

    status: Literal["ok", "failed", "stale"] = "ok"
    error: str | None = None
    location: str | None = None
    """A public URL. A local path is kept out of the manifest, by ``local_facts``."""
    repository: str | None = None
    commit: str | None = None
    cohorts: dict[str, str] = {}
    """For Endpoints, the commit of each cohort's branch. ``commit`` is that of its default branch."""
    web_url: str | None = None
    inputs_digest: str | None = None
    """A hash of the paths and blob ids that were read. None for a round that has never been published."""
    code_version: str | None = None
    catalog_version: str | None = None
    code_commit: str | None = None
    """The commit of inferledger that made the rows. None if that is unknown, or its code was modified."""
    unavailable_files: int = 0
    results: int = 0
    """Its rows of ``results``, or of ``curves``."""
    findings: int = 0

    @property
    def branches(self) -> dict[str | None, str | None]:
        """Each commit that was read, by cohort. The default branch is first, under None."""
        return dict([(None, self.commit), *self.cohorts.items()])

    def gives_same_rows(self, other: "RoundEntry") -> bool:
        """The commit may differ: one that touches no file we read changes nothing."""
        names = ("inputs_digest", "code_version", "catalog_version", "repository", "web_url")
        same_kind = (self.commit is None) == (other.commit is None)
        return same_kind and all(getattr(self, name) == getattr(other, name) for name in names)


class Checks(msgspec.Struct, frozen=True):
    passed: int = 0
    warned: int = 0


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int
    release: str
    created_at: str
    parent: str | None
    parent_manifest_sha256: str | None
    """Each manifest holds its parent's hash, so the history is a hash chain."""
    synthetic: bool
    package_version: str
    package_commit: str | None = None
    """The commit of inferledger that published the release. None if that is unknown."""
    package_modified: bool = False
    checks: Checks = Checks()
    rounds: dict[str, RoundEntry]
    endpoints: RoundEntry | None = None
    files: dict[str, FileEntry]

    @property
    def parts(self) -> dict[str, RoundEntry]:
        """All that is built from a source of its own: the rounds, and Endpoints if the dataset has it."""
        return self.rounds | ({ENDPOINTS: self.endpoints} if self.endpoints else {})

    @property
    def sequence(self) -> int:
        return int(self.release.partition("-")[0])


class _Format(msgspec.Struct):
    format_version: int


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def unsealed_id(sequence: int) -> str:
    return f"{sequence:06}{_UNSEALED}"


def seal(manifest: Manifest) -> tuple[str, bytes]:
    """The release's id and its manifest's bytes. The id ends in a hash of the manifest, with zeros in its own place."""
    data = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    release_id = f"{manifest.sequence:06}-{sha256(data)[:12]}"
    return release_id, data.replace(manifest.release.encode(), release_id.encode(), 1)


def is_sealed(release_id: str, data: bytes) -> bool:
    """Whether these are the very bytes that the id was made from."""
    number, _, digest = release_id.partition("-")
    return sha256(data.replace(release_id.encode(), (number + _UNSEALED).encode(), 1))[:12] == digest


def decode_manifest(release_id: str, data: bytes) -> Manifest:
    try:
        if (version := msgspec.json.decode(data, type=_Format).format_version) > FORMAT_VERSION:
            raise DatasetError(
                f"Release {release_id} has the newer format {version}, and this inferledger reads up to "
                f"format {FORMAT_VERSION}. Upgrade inferledger."
            )
        manifest = msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise damaged(release_id, f"its manifest can't be read ({error})") from error
    if manifest.release != release_id:
        raise damaged(release_id, f"its manifest is that of {manifest.release}")
    if manifest.parent is not None and not (
        RELEASE_ID.fullmatch(manifest.parent) and int(manifest.parent.partition("-")[0]) < manifest.sequence
    ):
        raise damaged(release_id, "its manifest names a parent that is no earlier release")
    return manifest


def damaged(release_id: str, what: str) -> DamagedReleaseError:
    return DamagedReleaseError(
        f"Release {release_id} is damaged: {what}. Restore it from a copy, or build into a new folder."
    )
