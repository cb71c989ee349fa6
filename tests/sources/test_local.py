"""Clones, bundles and plain folders."""

import os
import shutil
import zlib

import pytest

from inferledger.errors import RoundNotFoundError, SourceError, UsageError
from inferledger.sources import blob_id, open_source
from support.repos import commit_files, git


@pytest.fixture
def folder(repo):
    shutil.rmtree(repo / ".git")
    return repo


@pytest.fixture
def bundle(repo, tmp_path):
    git(repo, "bundle", "create", tmp_path / "round.bundle", "--all")
    return tmp_path / "round.bundle"


def test_a_clone_is_read_at_its_commit_and_left_alone(repo, files, read_all):
    (repo / "README.md").write_text("not committed")
    before = {file: file.stat().st_mtime_ns for file in repo.rglob("*")}
    assert read_all(repo) == files
    assert {file: file.stat().st_mtime_ns for file in repo.rglob("*")} == before


def test_a_linked_work_tree_and_a_branch_of_origin(repo, files, read_all, tmp_path):
    git(repo, "branch", "old")
    commit_files(repo, {"new": "new"})
    git(tmp_path, "clone", repo, "clone")
    git(repo, "worktree", "add", tmp_path / "linked", "old")
    assert read_all(tmp_path / "clone", "old") == read_all(tmp_path / "linked") == files


def test_a_partial_clone_never_fetches(server, url, files, read_all, tmp_path):
    git(tmp_path, "clone", "--bare", "--filter=blob:limit=1k", url, "partial.git")
    server.reset_counts()
    expected = {path: "absent" if len(data) > 1024 else data for path, data in files.items()}
    assert read_all(tmp_path / "partial.git") == expected
    with pytest.raises(SourceError, match="no branch, tag or commit"):
        read_all(tmp_path / "partial.git", "1" * 40)
    assert server.requests == []


@pytest.mark.parametrize("stored", [zlib.compress(b"blob 6\0jello\n"), b"not zlib"], ids=["swapped", "garbled"])
def test_a_damaged_clone_gives_no_wrong_bytes(repo, read_all, stored):
    blob = blob_id(b"hello\n")
    file = repo / ".git" / "objects" / blob[:2] / blob[2:]
    file.unlink()
    file.write_bytes(stored)
    with pytest.raises(SourceError, match="git fsck"):
        read_all(repo)


def test_a_replace_ref_changes_nothing(repo, files, read_all):
    git(repo, "replace", blob_id(b"hello\n"), blob_id(b""))
    assert read_all(repo) == files


def test_an_empty_bare_repository(tmp_path, read_all):
    git(tmp_path, "init", "--bare", "empty.git")
    with pytest.raises(SourceError, match="no commits yet"):
        read_all(tmp_path / "empty.git")


def test_a_relative_path_is_recorded_as_absolute(repo, cache, monkeypatch):
    monkeypatch.chdir(repo / "closed")
    source = open_source("..", cache)
    assert (source.location, source.repository) == (str(repo), repo.name)


def test_a_path_that_looks_like_an_option_is_a_path(repo, files, read_all, monkeypatch):
    repo.rename(repo.with_name("--help"))
    monkeypatch.chdir(repo.parent)
    assert read_all("--help") == files


def test_a_missing_path(tmp_path, cache):
    with pytest.raises(RoundNotFoundError, match="no repository, bundle or folder"):
        open_source(str(tmp_path / "nothing"), cache)


def test_a_folder_inside_a_work_tree_is_plain(repo, cache):
    source = open_source(str(repo / "closed"), cache)
    assert source.resolve(None) is None
    assert source.tree(None).paths[0] == "Acme/log0.txt"
    with pytest.raises(UsageError, match="plain folder"):
        source.resolve("main")


def test_a_folder_whose_git_has_no_commits_is_plain(folder, files, read_all):
    git(folder, "init")
    os.mkfifo(folder / "pipe")
    assert read_all(folder) == files


@pytest.mark.parametrize("change", ["rewritten", "grown", "deleted", "linked", "folder linked"])
def test_a_file_that_changes_while_it_is_read(folder, cache, tmp_path, change):
    file = folder / "closed" / "Acme" / "log0.txt"
    tree = open_source(str(folder), cache).tree(None)
    ids = tree.blob_ids(["closed/Acme/log0.txt"]).values()
    if change == "deleted":
        file.unlink()
    elif change.endswith("linked"):
        moved = file if change == "linked" else file.parent
        moved.symlink_to(moved.rename(tmp_path / "moved"))
    else:
        file.write_bytes(bytes(20_000) if change == "rewritten" else file.read_bytes() + b"more")
    with pytest.raises(SourceError, match="changed while it was being read"):
        list(tree.read(ids))


def test_an_unreadable_file_is_absent(folder, files, read_all, monkeypatch):
    # Modes don't stop root, so the refusal is simulated.
    real_open = os.open

    def refuse(path, *arguments):
        if os.fspath(path).endswith("/README.md"):
            raise PermissionError(13, "Permission denied")
        return real_open(path, *arguments)

    monkeypatch.setattr(os, "open", refuse)
    assert read_all(folder) == files | {"README.md": "absent"}


def test_a_bundles_branch_comes_from_its_header(repo, bundle, cache):
    source = open_source(str(bundle), cache)
    assert source.resolve(None) == source.resolve("main") == git(repo, "rev-parse", "HEAD")
    assert not cache.exists()


def test_a_bundle_that_is_replaced(repo, bundle, files, read_all):
    assert read_all(bundle) == files
    commit_files(repo, {"new": "new"})
    git(repo, "bundle", "create", bundle, "main")
    assert read_all(bundle) == files | {"new": b"new"}


def test_bundles_that_cannot_be_used(repo, bundle, read_all):
    bundle.write_bytes(bundle.read_bytes()[:-5000])
    with pytest.raises(SourceError, match="is damaged"):
        read_all(bundle)
    bundle.write_text("<html>")
    with pytest.raises(SourceError, match="not a git bundle"):
        read_all(bundle)
    commit_files(repo, {"new": "new"})
    git(repo, "bundle", "create", bundle, "main~1..main")
    with pytest.raises(SourceError, match="commits that it doesn't hold"):
        read_all(bundle)
