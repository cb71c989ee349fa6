"""The cache of one remote or bundle: a bare repository that holds nothing but whole, checked packs.

Git never writes to it. Each download goes to a scratch repository, and its packs are then renamed into place. A killed
download therefore leaves nothing behind that matters, and healing is deleting whatever fails its checksum.
"""

import contextlib
import errno
import hashlib
import logging
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Collection, Iterator
from pathlib import Path

from inferledger.errors import SourceError
from inferledger.sources.objects import Objects
from inferledger.sources.urls import last_name

log = logging.getLogger("inferledger.sources")

LOCK_TIMEOUT = 3600.0
_BLANK_FILES = {
    "HEAD": b"ref: refs/heads/main\n",
    "config": b"[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
}
_ABSENT_LIST = "absent"
_CHECKSUM_BYTES = 20


class PackCache:
    def __init__(self, cache: Path, location: str) -> None:
        name = re.sub(r"[^A-Za-z0-9_.-]", "_", last_name(location))[:60]
        self._cache = cache
        self._location = location
        self._root = cache / "git" / f"{name}-{hashlib.sha256(os.fsencode(location)).hexdigest()[:16]}.git"
        self._packs = self._root / "objects" / "pack"
        remedy = f"Its copy in {cache} changed while in use. Run again, and it will be fetched anew."
        self.objects = Objects(self._root, self._root / "objects", location, remedy)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the cache, in a sound state, against other processes. Reading needs no lock."""
        from filelock import FileLock, Timeout

        with writing_to(self._cache):
            self._root.parent.mkdir(parents=True, exist_ok=True)
            try:
                held = FileLock(self._root.with_suffix(".lock")).acquire(timeout=LOCK_TIMEOUT)
            except Timeout:
                raise SourceError(
                    f"Another process has held {self._root} for {LOCK_TIMEOUT:g} seconds. "
                    "End it, or give this build its own --cache."
                ) from None
            with held:
                self._heal()
                yield

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty repository to download into. Use it under the lock."""
        with tempfile.TemporaryDirectory(prefix="incoming-", dir=self._root, ignore_cleanup_errors=True) as folder:
            yield make_blank(Path(folder))

    def adopt(self, scratch: Path) -> None:
        """Take over a finished download. Git sees a pack only once its index is there, so that goes last."""
        for index in (scratch / "objects" / "pack").glob("pack-*.idx"):
            for file in (index.with_suffix(".pack"), index):
                file.replace(self._packs / file.name)

    def known_absent(self) -> set[str]:
        """The blobs that the source lacked when last asked."""
        try:
            return set((self._root / _ABSENT_LIST).read_text("ascii", errors="replace").split())
        except OSError:
            return set()

    def record_absent(self, asked: Collection[str], absent: Collection[str]) -> None:
        before = self.known_absent()
        after = before.difference(asked).union(absent)
        if after != before:
            _replace(self._root / _ABSENT_LIST, "\n".join(sorted(after)).encode(errors="replace"))

    def _heal(self) -> None:
        make_blank(self._root)
        sound: set[str] = set()
        for pack in self._packs.glob("pack-*.pack"):
            index = pack.with_suffix(".idx")
            if _is_sound(pack, index):
                sound |= {pack.name, index.name}
            else:
                log.warning("Part of the cached copy of %s is damaged, and will be fetched again.", self._location)
        _sweep(self._packs, keep=sound)
        _sweep(self._root / "objects", keep={"pack"})
        _sweep(self._root / "refs", keep=())
        _sweep(self._root, keep={*_BLANK_FILES, "objects", "refs", _ABSENT_LIST})


def make_blank(root: Path) -> Path:
    """Make or mend the skeleton of a bare repository. Several processes may do so at once."""
    for folder in (root, root / "refs", root / "objects", root / "objects" / "pack"):
        if folder.is_file():
            folder.unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    for name, content in _BLANK_FILES.items():
        file = root / name
        if not file.is_file() or file.read_bytes() != content:
            _replace(file, content)
    return root


@contextlib.contextmanager
def writing_to(cache: Path) -> Iterator[None]:
    """Turn a failure to write the cache into a message."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise SourceError(
                f"The disk that holds the cache {cache} is full. Free some space, or choose another --cache."
            ) from None
        raise SourceError(
            f"Can't write to the cache {cache} ({error.strerror or error}). Choose another --cache."
        ) from None


def _is_sound(pack: Path, index: Path) -> bool:
    """Each file ends in its own SHA-1, and the index names the pack's just before that."""
    try:
        pack_tail, index_tail = _checked_tail(pack), _checked_tail(index)
    except OSError:
        return False
    return bool(pack_tail and index_tail) and pack_tail[_CHECKSUM_BYTES:] == index_tail[:_CHECKSUM_BYTES]


def _checked_tail(file: Path) -> bytes:
    """The last two checksums' worth of bytes, or none if the file doesn't match its own."""
    digest, tail = hashlib.sha1(usedforsecurity=False), b""
    with file.open("rb") as stream:
        while chunk := stream.read(2**20):
            chunk = tail + chunk
            digest.update(chunk[: -2 * _CHECKSUM_BYTES])
            tail = chunk[-2 * _CHECKSUM_BYTES :]
    digest.update(tail[:-_CHECKSUM_BYTES])
    return tail if digest.digest() == tail[-_CHECKSUM_BYTES:] else b""


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f"{file.name}.{uuid.uuid4().hex}")
    draft.write_bytes(content)
    draft.replace(file)


def _sweep(folder: Path, keep: Collection[str]) -> None:
    for entry in folder.iterdir():
        if entry.name in keep:
            continue
        if entry.is_dir() and not entry.is_symlink():
            # The git process of a killed build may still be writing here. What remains goes next time.
            shutil.rmtree(entry, ignore_errors=True)
        else:
            entry.unlink(missing_ok=True)
