"""A repository on a server, fetched in two steps: a commit's trees, then the chosen blobs in batches."""

import logging
from pathlib import Path

from inferledger.sources import network
from inferledger.sources.cache import CachedSource, check_disk
from inferledger.sources.progress import Progress
from inferledger.sources.refs import (
    find_ref,
    id_lines,
    is_abbreviated_id,
    is_object_id,
    split_ref,
    unknown_commit,
    unknown_ref,
)
from inferledger.sources.repository import scratch_repo
from inferledger.sources.urls import Url
from inferledger.sources.watching import Outcome

log = logging.getLogger("inferledger.sources")

BATCH_SIZE = 4000
"""Files in one download. Git is silent for longer the more it asks for, and a failure loses the whole download."""

_TREES_ONLY = ["--depth=1", "--filter=blob:none"]
_EVERY_REF = b"+refs/heads/*:refs/heads/*\n+refs/tags/*:refs/tags/*\n"
_NO_FILTER = "filtering not recognized by server"


class RemoteSource(CachedSource):
    def __init__(self, url: Url, cache: Path) -> None:
        super().__init__(url.address, cache)
        self._url = url
        self.repository = url.repository
        self.web_url = f"https://github.com/{url.repository}" if url.github_repository else None

    def resolve(self, ref: str | None) -> str:
        name, steps = split_ref(ref)
        if is_object_id(name) and not steps:
            return name
        refs = self.refs()
        commit = find_ref(refs, name)
        if (commit and steps) or (not commit and is_abbreviated_id(name)):
            commit = self._search_history((commit or name) + steps)
        if commit is None:
            raise unknown_ref(self.location, ref, refs)
        return commit

    def refs(self) -> dict[str, str]:
        return network.list_refs(self._url)

    def _search_history(self, revision: str) -> str | None:
        """The commits come without their trees, so they stay out of the cache."""
        found: list[str | None] = []

        def attempt() -> Outcome:
            with scratch_repo() as scratch:
                outcome = network.fetch(self._url, scratch.git, ["--filter=tree:0"], _EVERY_REF, progress)
                found.append(scratch.find_commit(revision))
            return outcome

        with Progress(self.repository) as progress:
            network.require(self._url, network.with_retries(attempt, progress))
        return found[-1]

    def _copy_commit(self, commit: str) -> None:
        with Progress(self.repository) as progress:
            progress.say(f"fetching the list of files at {commit[:12]}")
            outcome = self._download(_TREES_ONLY, id_lines([commit]), progress)
        if network.REFS_ONLY.search(outcome.stderr):
            self._copy_whole(commit)
        elif network.NOT_OURS.search(outcome.stderr):
            raise unknown_commit(self.location, commit)
        else:
            network.require(self._url, outcome)

    def _copy_blobs(self, commit: str, blob_ids: list[str]) -> None:
        batches = [blob_ids[start : start + BATCH_SIZE] for start in range(0, len(blob_ids), BATCH_SIZE)]
        with Progress(self.repository, len(blob_ids)) as progress:
            progress.say(f"fetching {len(blob_ids):,} files")
            while batches:
                batch = batches.pop(0)
                outcome = self._download(["--filter=blob:none"], id_lines(batch), progress)
                if network.REFS_ONLY.search(outcome.stderr):
                    self._copy_whole(commit)
                    return
                # One blob that the server lacks fails its whole batch. If the server doesn't name it, halving finds it.
                lacking = network.NOT_OURS.search(outcome.stderr)
                if lacking is None:
                    network.require(self._url, outcome)
                    progress.finished(len(batch))
                elif len(batch) > 1 and lacking[1] in batch:
                    batches.append([blob for blob in batch if blob != lacking[1]])
                elif len(batch) > 1:
                    batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        if self.objects.lacking(blob_ids):
            # Blobs that went with a force-pushed commit must not count as absent. This raises if the commit is gone.
            self._copy_commit(commit)

    def _copy_whole(self, commit: str) -> None:
        log.warning("%s serves no single files, so all of the round is downloaded.", self.location)
        with Progress(self.repository) as progress:
            outcome = self._download(["--depth=1"], id_lines([commit]), progress)
            if network.REFS_ONLY.search(outcome.stderr):
                outcome = self._download([], _EVERY_REF, progress)
        network.require(self._url, outcome)

    def _download(self, options: list[str], wanted: bytes, progress: Progress) -> Outcome:
        """Fetch into the cache. Each attempt has a new scratch repository, since a killed git leaves its locks."""

        def attempt() -> Outcome:
            with self._scratch() as scratch:
                outcome = network.fetch(self._url, scratch.git, options, wanted, progress)
                if outcome.ok:
                    self._keep(scratch)
            return outcome

        outcome = network.with_retries(attempt, progress)
        check_disk(outcome)
        if outcome.ok and _NO_FILTER in outcome.stderr:
            log.warning(
                "%s ignores filters, so files that are never read were downloaded too. "
                "Setting uploadpack.allowFilter on the server avoids that.",
                self.location,
            )
        return outcome
