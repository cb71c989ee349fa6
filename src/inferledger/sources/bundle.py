"""A git bundle, unpacked into the cache once."""

import re
from pathlib import Path

from inferledger.errors import SourceError
from inferledger.sources.cached import CachedSource, check_disk
from inferledger.sources.process import Git
from inferledger.sources.refs import find_ref, is_abbreviated_id, is_object_id, split_ref, unknown_ref
from inferledger.sources.urls import last_name

_SIGNATURES = (b"# v2 git bundle\n", b"# v3 git bundle\n")
_LINE_BYTES = 2**16
_UNPACK_PATIENCE = 3600.0


class BundleSource(CachedSource):
    def __init__(self, file: Path, cache: Path) -> None:
        super().__init__(str(file), cache)
        self._file = file
        self.repository = last_name(self.location)

    def resolve(self, ref: str | None) -> str:
        name, steps = split_ref(ref)
        if is_object_id(name) and not steps:
            return name
        refs = self._header()
        # The header gives an annotated tag's own id, so only a branch's can be taken as it stands.
        branch_tips = {
            commit for listed, commit in refs.items() if listed == "HEAD" or listed.startswith("refs/heads/")
        }
        commit = find_ref(refs, name)
        if commit in branch_tips and not steps:
            return commit
        if commit or is_abbreviated_id(name):
            with self.cache.locked():
                if any(self.cache.objects.commit(tip) is None for tip in ([commit] if commit else branch_tips)):
                    self._unpack()
                commit = self.cache.objects.commit((commit or name) + steps)
        if commit is None:
            raise unknown_ref(self.location, ref, refs)
        return commit

    def _copy_commit(self, commit: str) -> None:
        self._unpack()

    def _copy_blobs(self, commit: str, blob_ids: list[str]) -> None:
        self._unpack()
        self._ensure_commit(commit)

    def _unpack(self) -> None:
        self._header()
        with self.cache.scratch() as scratch:
            outcome = Git(scratch).run("bundle", "unbundle", self.location, patience=_UNPACK_PATIENCE)
            check_disk(outcome)
            if not outcome.ok:
                raise SourceError(f"The bundle {self.location} is damaged ({outcome.reason}). Copy or create it again.")
            self.cache.adopt(scratch)

    def _header(self) -> dict[str, str]:
        """The refs that the bundle lists ahead of its pack."""
        refs = {}
        try:
            with self._file.open("rb") as stream:
                if stream.readline(_LINE_BYTES) not in _SIGNATURES:
                    raise SourceError(f"{self.location} is not a git bundle. Give a bundle, a repository or a folder.")
                while line := stream.readline(_LINE_BYTES).rstrip(b"\n"):
                    if line.startswith(b"-"):
                        raise SourceError(
                            f"The bundle {self.location} builds on commits that it doesn't hold. "
                            "Create a whole one with `git bundle create FILE --all`."
                        )
                    if entry := re.fullmatch(r"([0-9a-f]{40,}) (.+)", line.decode(errors="backslashreplace")):
                        refs[entry[2]] = entry[1]
        except OSError as error:
            raise SourceError(f"Can't read {self.location} ({error.strerror}). Check its permissions.") from None
        return refs
