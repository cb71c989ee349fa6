"""A bare repository or clone on this machine, read in place at its commits and never written to."""

from pathlib import Path

from inferledger.errors import SourceError
from inferledger.sources.folder import FolderSource
from inferledger.sources.interface import Source, Tree
from inferledger.sources.objects import GitTree, Objects
from inferledger.sources.refs import (
    find_ref,
    parse_refs,
    require_commit_id,
    require_sha1,
    split_ref,
    unknown_commit,
    unknown_ref,
)
from inferledger.sources.repository import GitCommandError, InvalidGitRepositoryError, IsolatedRepo, reason
from inferledger.sources.urls import last_name

_REMEDY = "Check it with `git fsck`, or clone it again."


def open_repository(folder: Path) -> Source:
    """A work tree whose ``.git`` has no commits is a plain folder."""
    is_work_tree = (folder / ".git").exists()
    try:
        repo = IsolatedRepo(folder)
        if is_work_tree and not repo.git.rev_list(all=True, max_count=1):
            return FolderSource(folder)
    except InvalidGitRepositoryError:
        if is_work_tree:
            return FolderSource(folder)
        raise SourceError(f"Can't read {folder} (it is not a whole git repository). {_REMEDY}") from None
    except GitCommandError:
        pass  # This is damage, which reading reports if it matters.
    return LocalSource(folder, repo)


class LocalSource(Source):
    def __init__(self, folder: Path, repo: IsolatedRepo) -> None:
        self.location = str(folder)
        self.repository = last_name(self.location)
        self._repo = repo

    def resolve(self, ref: str | None) -> str:
        name, steps = split_ref(ref)
        commit = self._repo.find_commit(name + steps)
        if commit is None:
            refs = self.refs()
            start = find_ref(refs, name)
            commit = self._repo.find_commit(start + steps) if start else None
            if commit is None:
                raise unknown_ref(self.location, ref, refs)
        return require_sha1(commit)

    def refs(self) -> dict[str, str]:
        refs = parse_refs(self._ask("for_each_ref", "--format=%(objectname) %(refname) %(objecttype)"))
        head = self._repo.find_commit("HEAD")
        return refs | {"HEAD": head} if head else refs

    def tree(self, commit: str | None) -> Tree:
        commit = require_commit_id(commit)
        objects = Objects(Path(self._ask("rev_parse", "--git-path", "objects")).absolute(), self.location, _REMEDY)
        if objects.commit(commit) is None:
            raise unknown_commit(self.location, commit)
        return GitTree(objects, commit)

    def _ask(self, command: str, *arguments: str) -> str:
        try:
            return str(getattr(self._repo.git, command)(*arguments))
        except GitCommandError as error:
            raise SourceError(f"Can't read {self.location} ({reason(error)}). {_REMEDY}") from None
