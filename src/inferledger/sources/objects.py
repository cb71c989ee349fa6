"""Reading trees and blobs from a git object directory on this machine."""

import contextlib
from collections.abc import Collection, Generator, Iterable, Iterator
from pathlib import Path

from inferledger import limits
from inferledger.errors import SourceError, UsageError
from inferledger.sources.interface import ABSENT, TOO_LARGE, Blob, Tree, blob_id, too_many_paths
from inferledger.sources.process import Git
from inferledger.sources.refs import find_commit, is_object_id


class Objects:
    """An object directory, seen through a blank repository of ours.

    Git thus reads none of the owner's configuration. Above all it knows of no promisor remote, so it reports a blob
    that a partial clone lacks as missing, and neither fetches it nor dies.
    """

    def __init__(self, blank: Path, directory: Path, location: str, remedy: str) -> None:
        self.location = location
        self._remedy = remedy
        self._git = Git(blank, environment={"GIT_OBJECT_DIRECTORY": str(directory)})

    def commit(self, revision: str) -> str | None:
        return find_commit(self._git, revision)

    def files(self, commit: str) -> dict[str, str]:
        """The blob id of each regular file."""
        listing = self._git.run("ls-tree", "-r", "-z", commit, max_records=limits.MAX_TREE_PATHS)
        if listing.stdout.count(0) > limits.MAX_TREE_PATHS:
            raise too_many_paths(self.location)
        if not listing.ok:
            raise self.damaged(listing.reason)
        # An entry is "100644 blob <id>\t<path>". Symlinks have mode 120000 and submodules 160000.
        entries = listing.stdout.decode(errors="backslashreplace").split("\0")
        return {entry[53:]: entry[12:52] for entry in entries if entry.startswith("100")}

    def sizes(self, ids: Collection[str]) -> dict[str, int]:
        """The size of each of these blobs that is present."""
        if not ids:
            return {}
        outcome = self._git.run("cat-file", "--batch-check", "--buffer", stdin=id_lines(ids))
        # Git calls an object that it can't unpack missing, and tells the difference only on stderr.
        if not outcome.ok or "error:" in outcome.stderr:
            raise self.damaged(outcome.reason)
        rows = (line.split() for line in outcome.stdout.decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def contents(self, ids: Collection[str]) -> Generator[bytes, None, None]:
        """The content of each blob in turn. All must be present."""
        with self._git.start("cat-file", "--batch", "--buffer", stdin=id_lines(ids)) as running:
            stream = running.stdout
            for wanted in ids:
                size = stream.readline().rpartition(b" ")[2].strip()
                data = stream.read(int(size)) if size.isdigit() else None
                # Git doesn't compare what it unpacks with the id.
                if data is None or blob_id(data) != wanted:
                    raise self.damaged(f"blob {wanted} is damaged")
                stream.read(1)
                yield data

    def damaged(self, reason: str) -> SourceError:
        return SourceError(f"Can't read {self.location} ({reason}). {self._remedy}")


class GitTree(Tree):
    """A commit whose blobs are either at hand or not to be had."""

    def __init__(self, objects: Objects, commit: str) -> None:
        self._objects = objects
        self._commit = commit
        self._ids = objects.files(commit)
        self.paths = sorted(self._ids)

    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._ids[path] for path in paths}

    def fetch(self, blob_ids: Collection[str]) -> frozenset[str]:
        return frozenset(blob_ids).difference(self._objects.sizes(blob_ids))

    def read(self, blob_ids: Collection[str]) -> Iterator[Blob]:
        ids = dict.fromkeys(blob_ids)
        sizes = self._objects.sizes(ids)
        self._confirm_absent(ids.keys() - sizes.keys())
        limit = limits.MAX_FILE_BYTES
        readable = [blob for blob in ids if blob in sizes and sizes[blob] <= limit]
        with contextlib.closing(self._objects.contents(readable)) as contents:
            for blob in ids:
                if blob not in sizes:
                    yield Blob(blob, 0, None, ABSENT)
                elif sizes[blob] > limit:
                    yield Blob(blob, sizes[blob], None, TOO_LARGE)
                else:
                    yield Blob(blob, sizes[blob], next(contents), None)

    def _confirm_absent(self, ids: set[str]) -> None:
        """Raise unless the source itself lacks these blobs, as it does whenever it is read in place."""


def id_lines(ids: Collection[str]) -> bytes:
    """Object ids for git's standard input, where any other text would be taken as a ref or a refspec."""
    for text in ids:
        if not is_object_id(text):
            raise UsageError(f"{text!r} is not a blob id. Take ids from Tree.blob_ids().")
    return "".join(f"{text}\n" for text in ids).encode()
