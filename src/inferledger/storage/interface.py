"""What every store offers. Keys are relative paths with forward slashes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from inferledger.errors import DatasetError


class ConflictError(DatasetError):
    """Someone else changed the key first."""


class Versioned(NamedTuple):
    data: bytes
    version: object
    """For ``swap``; it means nothing to the caller."""


def checked_key(key: str) -> str:
    """Keys come from manifests too, so one must never lead out of the store."""
    if "\\" in key or "\0" in key or any(part in ("", ".", "..") for part in key.split("/")):
        raise DatasetError(f"{key!r} is not a path inside the dataset, so it is not used.")
    return key


class Store(ABC):
    """Failures are ``DatasetError``s that name the store and the cause."""

    location: str
    """Fit to print: it holds no credentials."""

    @abstractmethod
    def read_versioned(self, key: str) -> Versioned | None:
        """None if there is no such key."""

    def read(self, key: str) -> bytes | None:
        found = self.read_versioned(key)
        return None if found is None else found.data

    @abstractmethod
    def exists(self, key: str) -> bool: ...

    @abstractmethod
    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        """Readers see the old content or the new, never a part. ``durable`` also survives a power cut."""

    @abstractmethod
    def write_folder(self, folder: str, files: Mapping[str, bytes]) -> None:
        """Create a folder that must not exist yet. Its last file is never seen before the others."""

    @abstractmethod
    def swap(self, key: str, data: bytes, expected: Versioned | None) -> None:
        """Write only if the key is still as it was read, or still absent. Else raise ``ConflictError``.

        Over a network, any error may also follow a write that took effect and whose answer was lost.
        """

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The files and folders directly in a folder, sorted."""

    @abstractmethod
    def delete(self, key: str) -> None:
        """Remove a file, or a folder and all in it. An absent one is no error."""

    def check_writable(self) -> None:
        """Fail now rather than after the work is done."""
        self.write(".probe", b"", durable=False)
        self.delete(".probe")

    def lock(self, name: str) -> AbstractContextManager[object]:
        """Keep other processes out, where the store can. Correctness rests on ``swap``, never on this."""
        return nullcontext()

    def discard_unfinished(self, pattern: str) -> None:  # noqa: B027
        """Remove what killed writes of the keys that match a glob left. Hold the lock that their writers take."""

    def link(self, name: str, folder: str) -> None:  # noqa: B027
        """Point a name at a folder, where the store has links."""
