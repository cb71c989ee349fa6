"""A plain folder, whose files get the ids that git would give them."""

import hashlib
import os
import stat
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from inferledger import limits
from inferledger.errors import SourceError, UsageError
from inferledger.sources.interface import ABSENT, TOO_LARGE, Blob, Source, Tree, blob_id, too_many_paths
from inferledger.sources.urls import last_name, printable


class FolderSource(Source):
    def __init__(self, folder: Path) -> None:
        self.location = str(folder)
        self.repository = last_name(self.location)

    def resolve(self, ref: str | None) -> None:
        if ref is not None:
            raise UsageError(
                f"{self.location} is a plain folder, so it has no ref {ref!r}. Drop the ref, or give a git repository."
            )

    def tree(self, commit: str | None) -> Tree:
        self.resolve(commit)
        return FolderTree(self.location)


class FolderTree(Tree):
    def __init__(self, location: str) -> None:
        self._location = location
        self._root = os.path.realpath(location)
        self._names = {printable(name): name for name in self._walk()}
        self._readable: dict[str, tuple[str, int]] = {}
        self.paths = sorted(self._names)

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._identify(path) for path in paths}

    def fetch(self, blob_ids: Collection[str]) -> frozenset[str]:
        return frozenset(blob_ids).difference(self._readable)

    def read(self, blob_ids: Collection[str]) -> Iterator[Blob]:
        return (self._read(blob) for blob in dict.fromkeys(blob_ids))

    def _walk(self) -> Iterator[str]:
        folders, seen = [""], 0
        while folders:
            prefix = folders.pop()
            try:
                with os.scandir(f"{self._root}/{prefix}") as entries:
                    for entry in entries:
                        if entry.name == ".git":
                            continue
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(f"{prefix}{entry.name}/")
                            continue
                        seen += 1
                        if seen > limits.MAX_TREE_PATHS:
                            raise too_many_paths(self._location)
                        if entry.is_file(follow_symlinks=False):
                            yield prefix + entry.name
            except OSError as error:
                raise SourceError(
                    f"Can't list {printable(f'{self._location}/{prefix}')} ({error.strerror}). Check its permissions."
                ) from None

    def _identify(self, path: str) -> str:
        try:
            with self._open(path) as stream:
                size = os.fstat(stream.fileno()).st_size
                digest = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
                while chunk := stream.read(2**20):
                    digest.update(chunk)
                if stream.tell() != size:
                    raise self._changed(path)
        except OSError:
            # Its content is unknown, so it gets an id that no content has, and reads as absent.
            return hashlib.sha1(b"unreadable\0" + path.encode(), usedforsecurity=False).hexdigest()
        self._readable[digest.hexdigest()] = path, size
        return digest.hexdigest()

    def _read(self, blob: str) -> Blob:
        if blob not in self._readable:
            return Blob(blob, 0, None, ABSENT)
        path, size = self._readable[blob]
        if size > limits.MAX_FILE_BYTES:
            return Blob(blob, size, None, TOO_LARGE)
        try:
            with self._open(path) as stream:
                data = stream.read(size + 1)
        except OSError:
            return Blob(blob, 0, None, ABSENT)
        if blob_id(data) != blob:
            raise self._changed(path)
        return Blob(blob, size, data, None)

    def _open(self, path: str) -> BinaryIO:
        """Open a listed file, unless it has since gone or become a link or a pipe."""
        file = Path(self._root, self._names[path])
        try:
            if not stat.S_ISREG(file.lstat().st_mode) or os.path.realpath(file.parent) != str(file.parent):
                raise self._changed(path)
            return os.fdopen(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")
        except (FileNotFoundError, NotADirectoryError):
            raise self._changed(path) from None

    def _changed(self, path: str) -> SourceError:
        return SourceError(f"{path} in {self._location} changed while it was being read. Run again once it is at rest.")
