"""What every kind of source offers."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from inferledger import limits
from inferledger.errors import SourceError

ABSENT = "absent"
TOO_LARGE = "too_large"


class Blob(NamedTuple):
    """A file's content, or the reason (``absent`` or ``too_large``) why ``data`` is None."""

    id: str
    size: int
    data: bytes | None
    problem: str | None


def blob_id(data: bytes) -> str:
    """The id that git gives to a file with this content."""
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


class Tree(ABC):
    """The files of one commit or folder."""

    paths: list[str]
    """Regular files, sorted, with forward slashes. A byte that is not UTF-8 is written as ``\\xff``."""

    @abstractmethod
    def blob_ids(self, paths: Iterable[str]) -> dict[str, str]:
        """The git blob id of each path."""

    @abstractmethod
    def fetch(self, blob_ids: Collection[str]) -> frozenset[str]:
        """Make the blobs readable, and return those that the source lacks."""

    @abstractmethod
    def read(self, blob_ids: Collection[str]) -> Iterator[Blob]:
        """Each distinct blob once, in the order given and checked against its id. Call ``fetch`` first."""


class Source(ABC):
    """One round's repository, bundle or folder."""

    location: str
    """A URL without credentials, or an absolute path."""

    repository: str
    """A name to publish: ``owner/name`` on GitHub, otherwise the last part of the location."""

    web_url: str | None = None
    """The repository's page, if it is on GitHub."""

    @abstractmethod
    def resolve(self, ref: str | None) -> str | None:
        """The full commit id of ``ref``, by default of HEAD. A plain folder has none."""

    def refs(self) -> dict[str, str]:
        """What HEAD and each ref point at, by their full names. A plain folder has none."""
        return {}

    @abstractmethod
    def tree(self, commit: str | None) -> Tree:
        """The files at a commit that ``resolve`` returned."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.location!r})"


def too_many_paths(location: str) -> SourceError:
    return SourceError(
        f"{location} holds more than {limits.MAX_TREE_PATHS:,} paths, far more than any round. "
        "Check that it is a results repository."
    )
