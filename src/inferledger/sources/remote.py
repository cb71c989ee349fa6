"""A repository on a server, fetched in two steps: a commit's trees, then the chosen blobs."""

import contextlib
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from inferledger.sources import network
from inferledger.sources.cached import CachedSource, check_disk
from inferledger.sources.objects import id_lines
from inferledger.sources.process import Git, Outcome
from inferledger.sources.refs import (
    find_commit,
    find_ref,
    is_abbreviated_id,
    is_object_id,
    split_ref,
    unknown_commit,
    unknown_ref,
)
from inferledger.sources.urls import Url, last_name

log = logging.getLogger("inferledger.sources")

# Progress lines are how a slow download is told from a stalled one.
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin")
_EVERY_REF = b"+refs/heads/*:refs/heads/*\n+refs/tags/*:refs/tags/*\n"
_NOT_OURS = re.compile(r"not our ref ?([0-9a-f]{40})?")
_REFS_ONLY = "does not allow request for unadvertised object"
_NO_FILTER = "filtering not recognized by server"


class RemoteSource(CachedSource):
    def __init__(self, url: Url, cache: Path) -> None:
        super().__init__(url.address, cache)
        self._url = url
        github = url.github_repository
        self.repository = github or last_name(url.path) or url.host
        self.web_url = f"https://github.com/{github}" if github else None

    def resolve(self, ref: str | None) -> str:
        name, steps = split_ref(ref)
        if is_object_id(name) and not steps:
            return name
        refs = network.list_refs(self._url)
        commit = find_ref(refs, name)
        if (commit and steps) or (not commit and is_abbreviated_id(name)):
            commit = self._search_history((commit or name) + steps)
        if commit is None:
            raise unknown_ref(self.location, ref, refs)
        return commit

    def _search_history(self, revision: str) -> str | None:
        # These commits come without trees, so they stay out of the cache.
        with self.cache.locked(), self._download(["--filter=tree:0"], _EVERY_REF) as (outcome, scratch):
            self._require(outcome)
            return find_commit(Git(scratch), revision)

    def _copy_commit(self, commit: str) -> None:
        outcome = self._copy(["--depth=1", "--filter=blob:none"], id_lines([commit]))
        if _REFS_ONLY in outcome.stderr:
            self._copy_whole(commit)
        elif not _NOT_OURS.search(outcome.stderr):
            self._require(outcome)

    def _copy_blobs(self, commit: str, blob_ids: list[str]) -> None:
        # One blob that the server lacks fails its whole batch. If the server names it, the rest can go again at once.
        batches = [blob_ids]
        while batches:
            batch = batches.pop()
            outcome = self._copy(["--filter=blob:none"], id_lines(batch))
            if _REFS_ONLY in outcome.stderr:
                self._copy_whole(commit)
                return
            refused = None if outcome.ok else _NOT_OURS.search(outcome.stderr)
            if refused is None:
                self._require(outcome)
            elif len(batch) > 1 and refused[1] in batch:
                batches.append([blob for blob in batch if blob != refused[1]])
            elif len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        if self._missing(blob_ids):
            self._confirm_commit(commit)

    def _confirm_commit(self, commit: str) -> None:
        """Blobs that went with a force-pushed commit are no fact about the round, so they must not count as absent."""
        with self._download(["--depth=1", "--filter=blob:none"], id_lines([commit])) as (outcome, _):
            if _NOT_OURS.search(outcome.stderr):
                raise unknown_commit(self.location, commit)
            self._require(outcome)

    def _copy_whole(self, commit: str) -> None:
        log.warning("%s serves no single files, so all of the round is downloaded.", self.location)
        outcome = self._copy(["--depth=1"], id_lines([commit]))
        self._require(self._copy([], _EVERY_REF) if _REFS_ONLY in outcome.stderr else outcome)

    def _copy(self, options: Sequence[str], wanted: bytes) -> Outcome:
        with self._download(options, wanted) as (outcome, scratch):
            if outcome.ok:
                self.cache.adopt(scratch)
            return outcome

    @contextlib.contextmanager
    def _download(self, options: Sequence[str], wanted: bytes) -> Iterator[tuple[Outcome, Path]]:
        """Fetch into a scratch repository: a new one for each attempt, since a killed git leaves its locks behind."""
        attempt = 1
        while True:
            with self.cache.scratch() as scratch:
                outcome = network.call(self._url, scratch, *_FETCH, *options, "--", self.location, stdin=wanted)
                check_disk(outcome)
                if not network.should_retry(self._url, outcome, attempt):
                    if outcome.ok and _NO_FILTER in outcome.stderr:
                        log.warning(
                            "%s ignores filters, so files that are never read were downloaded too. "
                            "Setting uploadpack.allowFilter on the server avoids that.",
                            self.location,
                        )
                    yield outcome, scratch
                    return
            attempt += 1

    def _require(self, outcome: Outcome) -> None:
        if not outcome.ok:
            raise network.failure(self._url, outcome)
