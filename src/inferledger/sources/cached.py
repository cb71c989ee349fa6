"""Sources whose objects are copied to the cache before they are read."""

import errno
from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path

from inferledger.sources.cache import PackCache
from inferledger.sources.interface import Source, Tree
from inferledger.sources.network import DISK_FULL
from inferledger.sources.objects import GitTree
from inferledger.sources.process import Outcome
from inferledger.sources.refs import require_commit_id, unknown_commit


class CachedSource(Source):
    def __init__(self, location: str, cache: Path) -> None:
        self.location = location
        self.cache = PackCache(cache, location)

    def tree(self, commit: str | None) -> Tree:
        commit = require_commit_id(commit)
        with self.cache.locked():
            self._ensure_commit(commit)
        return _CachedTree(self, commit)

    def fetch(self, commit: str, blob_ids: Collection[str]) -> frozenset[str]:
        """Bring in the blobs that the cache lacks, and return those that the source lacks too."""
        with self.cache.locked():
            missing = self._missing(blob_ids)
            if missing:
                self._copy_blobs(commit, sorted(missing))
                missing = self._missing(missing)
            self.cache.record_absent(blob_ids, missing)
        return missing

    def _missing(self, blob_ids: Collection[str]) -> frozenset[str]:
        return frozenset(blob_ids).difference(self.cache.objects.sizes(blob_ids))

    def _ensure_commit(self, commit: str) -> None:
        # A commit arrives in one pack with all its trees, and packs are whole or gone.
        if self.cache.objects.commit(commit) is None:
            self._copy_commit(commit)
            if self.cache.objects.commit(commit) is None:
                raise unknown_commit(self.location, commit)

    @abstractmethod
    def _copy_commit(self, commit: str) -> None:
        """Put the commit and its trees in the cache, if the source has them."""

    @abstractmethod
    def _copy_blobs(self, commit: str, blob_ids: list[str]) -> None:
        """Put in the cache as many of these blobs as the source has."""


class _CachedTree(GitTree):
    def __init__(self, source: CachedSource, commit: str) -> None:
        super().__init__(source.cache.objects, commit)
        self._source = source

    def fetch(self, blob_ids: Collection[str]) -> frozenset[str]:
        return self._source.fetch(self._commit, blob_ids)

    def _confirm_absent(self, ids: set[str]) -> None:
        # Calling a blob absent because the cache lost it would silently drop results.
        if ids and (lost := ids - self._source.cache.known_absent()):
            raise self._objects.damaged(f"blob {min(lost)} has not been fetched")


def check_disk(outcome: Outcome) -> None:
    """Raise git's report of a full disk as the error that Python would have met."""
    if not outcome.ok and any(
        DISK_FULL.search(line) for line in outcome.stderr.splitlines() if "remote" not in line[:6]
    ):
        raise OSError(errno.ENOSPC, outcome.reason)
