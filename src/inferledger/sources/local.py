"""A bare repository or clone on this machine, read in place at its commits and never written to."""

import os
from pathlib import Path

from inferledger.errors import SourceError
from inferledger.sources.cache import make_blank, writing_to
from inferledger.sources.interface import Source, Tree
from inferledger.sources.objects import GitTree, Objects
from inferledger.sources.process import Git
from inferledger.sources.refs import (
    find_commit,
    find_ref,
    is_object_id,
    require_commit_id,
    split_ref,
    unknown_commit,
    unknown_ref,
)
from inferledger.sources.urls import last_name

_REMEDY = "Check it with `git fsck`, or clone it again."


class LocalSource(Source):
    def __init__(self, folder: Path, git_dir: Path, cache: Path) -> None:
        self.location = str(folder)
        self.repository = last_name(self.location)
        self._git = Git(git_dir)
        self._cache = cache

    def has_commits(self) -> bool:
        outcome = self._git.run("rev-list", "--max-count=1", "--all")
        # Any other failure is damage, which `resolve` reports.
        return bool(outcome.stdout) if outcome.ok else "not a git repository" not in outcome.stderr

    def resolve(self, ref: str | None) -> str:
        name, steps = split_ref(ref)
        commit = find_commit(self._git, name + steps)
        if commit is None:
            refs = self._refs()
            start = find_ref(refs, name)
            commit = find_commit(self._git, start + steps) if start else None
            if commit is None:
                raise unknown_ref(self.location, ref, refs)
        if not is_object_id(commit):
            raise SourceError(f"{self.location} uses SHA-256 object ids. Give a SHA-1 repository, or a plain folder.")
        return commit

    def tree(self, commit: str | None) -> Tree:
        commit = require_commit_id(commit)
        directory = Path(os.fsdecode(self._ask("rev-parse", "--git-path", "objects").removesuffix(b"\n")))
        with writing_to(self._cache):
            blank = make_blank(self._cache / "git" / "blank.git")
        objects = Objects(blank, directory.absolute(), self.location, _REMEDY)
        if objects.commit(commit) is None:
            raise unknown_commit(self.location, commit)
        return GitTree(objects, commit)

    def _refs(self) -> dict[str, str]:
        listing = self._ask("for-each-ref", "--format=%(refname) %(objectname) %(objecttype)")
        rows = (line.decode(errors="backslashreplace").split(" ") for line in listing.splitlines())
        return {row[0]: row[1] for row in rows}

    def _ask(self, *arguments: str) -> bytes:
        outcome = self._git.run(*arguments)
        if not outcome.ok:
            raise SourceError(f"Can't read {self.location} ({outcome.reason}). {_REMEDY}")
        return outcome.stdout
