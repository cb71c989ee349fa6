"""A git bundle, unpacked into the cache once."""

from pathlib import Path

from inferledger.errors import SourceError
from inferledger.sources.cache import CachedSource, check_disk
from inferledger.sources.progress import Progress
from inferledger.sources.refs import find_ref, is_abbreviated_id, is_object_id, parse_refs, split_ref, unknown_ref
from inferledger.sources.repository import GitCommandError, IsolatedGit, reason, running
from inferledger.sources.urls import last_name
from inferledger.sources.watching import watch

_UNPACK_TIMEOUT = 3600.0


class BundleSource(CachedSource):
    def __init__(self, file: Path, cache: Path) -> None:
        super().__init__(str(file), cache)
        self.repository = last_name(self.location)

    def resolve(self, ref: str | None) -> str:
        name, steps = split_ref(ref)
        if is_object_id(name) and not steps:
            return name
        refs = self.refs()
        # A bundle lists an annotated tag's own id, so only a branch's can be taken as it stands.
        branch_tips = {tip for listed, tip in refs.items() if listed == "HEAD" or listed.startswith("refs/heads/")}
        commit = find_ref(refs, name)
        if commit in branch_tips and not steps:
            return commit
        if commit or is_abbreviated_id(name):
            with self._locked():
                if any(self.objects.commit(tip) is None for tip in ([commit] if commit else branch_tips)):
                    self._unpack()
                commit = self.objects.commit((commit or name) + steps)
        if commit is None:
            raise unknown_ref(self.location, ref, refs)
        return commit

    def _copy_commit(self, commit: str) -> None:
        self._unpack()

    def _copy_blobs(self, commit: str, blob_ids: list[str]) -> None:
        self._unpack()
        self._ensure_commit(commit)

    def refs(self) -> dict[str, str]:
        try:
            return parse_refs(IsolatedGit().bundle("list-heads", self.location))
        except GitCommandError as error:
            raise SourceError(
                f"{self.location} is not a git bundle ({reason(error)}). Give a bundle, a repository or a folder."
            ) from None

    def _unpack(self) -> None:
        self.refs()
        with self._scratch() as scratch, Progress(self.repository) as progress:
            progress.say("unpacking the bundle")
            with running(scratch.git.bundle, "unbundle", self.location) as process:
                outcome = watch(process, _UNPACK_TIMEOUT, progress)
            check_disk(outcome)
            if "prerequisite commit" in outcome.stderr:
                raise SourceError(
                    f"The bundle {self.location} builds on commits that it doesn't hold. "
                    "Create a whole one with `git bundle create FILE --all`."
                )
            if not outcome.ok:
                raise SourceError(
                    f"The bundle {self.location} is damaged ({reason(outcome.stderr)}). Copy or create it again."
                )
            self._keep(scratch)
