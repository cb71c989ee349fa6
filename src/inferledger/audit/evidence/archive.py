"""A pack as a zip file, with a ``SHA256SUMS``. A pack comes from a stranger, and is never unpacked to disk."""

import re
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from inferledger import limits
from inferledger.audit.verification.outcome import Discrepancy, Verification
from inferledger.errors import InferledgerError, UsageError
from inferledger.release.manifest import sha256

SUMS = "SHA256SUMS"
MAX_PACK_BYTES = 2**30
"""Unpacked."""
MAX_PACK_MEMBERS = 20_000

_AWKWARD = re.compile(r'[\x00-\x1f\x7f\\%:*?"<>|]')
_SUM = re.compile(r"([0-9a-f]{64}) [ *](.+)")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError, RuntimeError)


class PackError(InferledgerError):
    def __init__(self, path: Path, what: str) -> None:
        super().__init__(f"{path} can't be used as an evidence pack: {what}. Ask for a new copy.")


def source_member(round_name: str, path: str) -> str:
    """Characters that ``sha256sum`` or a file system would trip over are written as in a URL."""
    return f"sources/{round_name}/" + _AWKWARD.sub(lambda match: f"%{ord(match[0]):02X}", path)


def _leaves_the_pack(name: str) -> bool:
    return bool(re.search(r"[\x00-\x1f\\:]", name)) or any(part in ("", ".", "..") for part in name.split("/"))


def write_archive(path: Path, members: Mapping[str, bytes]) -> None:
    """The same members give the same bytes."""
    if outside := next(filter(_leaves_the_pack, members), None):
        raise InferledgerError(f"{outside!r} would be outside the pack, so no pack is written. Verify the release.")
    sums = "".join(f"{sha256(data)}  {name}\n" for name, data in members.items())
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in {SUMS: sums.encode(), **members}.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)


class Archive:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._zip = path, archive
        self._members: dict[str, zipfile.ZipInfo] = {}
        entries = archive.infolist()
        if len(entries) > MAX_PACK_MEMBERS:
            raise PackError(path, f"it has over {MAX_PACK_MEMBERS:,} members")
        if sum(entry.file_size for entry in entries) > MAX_PACK_BYTES:
            raise PackError(path, f"it unpacks to over {MAX_PACK_BYTES:,} bytes")
        for entry in entries:
            if fault := self._fault(entry):
                raise PackError(path, f"{entry.orig_filename!r:.200} {fault}")
            if not entry.is_dir():
                self._members[entry.filename] = entry

    def _fault(self, entry: zipfile.ZipInfo) -> str | None:
        if _leaves_the_pack(entry.orig_filename.removesuffix("/")):
            return "is a path that leaves the pack"
        if stat.S_ISLNK(entry.external_attr >> 16):
            return "is a link"
        if entry.filename in self._members:
            return "is in it twice"
        # zipfile can't bound what the other methods unpack to.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return "is compressed in a way that packs never are"
        return f"is over {limits.MAX_FILE_BYTES:,} bytes" if entry.file_size > limits.MAX_FILE_BYTES else None

    @property
    def names(self) -> set[str]:
        return set(self._members)

    def read(self, name: str) -> bytes | None:
        if (entry := self._members.get(name)) is None:
            return None
        try:
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except _ZIP_ERRORS as error:
            raise PackError(self.path, f"{name} is damaged ({error})") from error

    def require(self, name: str) -> bytes:
        """A member that describes the pack."""
        if name in self._members and self._members[name].file_size > limits.MAX_SMALL_FILE_BYTES:
            raise PackError(self.path, f"{name} is over {limits.MAX_SMALL_FILE_BYTES:,} bytes")
        if (data := self.read(name)) is None:
            raise PackError(self.path, f"it has no {name}")
        return data

    def check_sums(self, verification: Verification) -> None:
        lines = [_SUM.fullmatch(line) for line in self.require(SUMS).decode(errors="replace").split("\n") if line]
        sums = {line[2]: line[1] for line in lines if line}
        if len(sums) != len(lines):
            verification.add(
                Discrepancy("mismatch", "it has lines that are repeated, or that are no hash and name", path=SUMS)
            )
        for name in sorted((sums.keys() | self.names) - {SUMS}):
            verification.checked[f"files against {SUMS}"] += 1
            if (data := self.read(name)) is None:
                verification.add(Discrepancy("mismatch", "it is missing from the pack", path=name))
            elif sha256(data) != sums.get(name):
                verification.add(
                    Discrepancy("mismatch", f"its sha256, {sha256(data)}, is not the one in {SUMS}", path=name)
                )


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Give the pack's path.")
    if path.stat().st_size > MAX_PACK_BYTES:
        raise PackError(path, f"it is over {MAX_PACK_BYTES:,} bytes")
    try:
        archive = zipfile.ZipFile(path)
    except _ZIP_ERRORS as error:
        raise PackError(path, f"it is no zip file, or a damaged one ({error})") from error
    with archive:
        yield Archive(path, archive)
