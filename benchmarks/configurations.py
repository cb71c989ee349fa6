"""What reading configurations adds to the build of a whole round."""

import ctypes
import os
import resource
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import INFERLEDGER, git, measure
from benchmarks.scoreboard import Scoreboard
from inferledger.curate.layout import find_layout

_BUILDS = 3
_PR_SET_CHILD_SUBREAPER = 36


def configuration_cost(board: Scoreboard, round_name: str, repo: Path, ref: str, scratch: Path) -> None:
    """The round as it is, against the same round without its configurations. Both in CPU seconds."""
    entries = git(repo, "ls-tree", "-r", "-z", ref).split(b"\0")[:-1]
    paths = [entry.partition(b"\t")[2].decode(errors="surrogateescape") for entry in entries]
    roles = find_layout(round_name, paths).roles
    others = [
        entry
        for entry, path in zip(entries, paths, strict=True)
        if roles.get(path) not in ("configuration", "instructions") and "/configs" not in path
    ]
    sources = [_repository_of(each, repo, scratch / name) for name, each in (("whole", entries), ("without", others))]
    # The two take turns, so that a change in the machine's load falls on both.
    turns = [
        [_build(round_name, source, source.with_name(f"{source.name}-{n}")) for source in sources]
        for n in range(_BUILDS)
    ]
    whole, without = (min(seconds) for seconds in zip(*turns, strict=True))
    board.ratio(f"{round_name} with its configurations", whole, without, "x the CPU time", 1.2)


def _repository_of(entries: list[bytes], original: Path, repo: Path) -> Path:
    """One commit with these entries of a tree. It borrows the original's objects, and never writes there."""
    repo.mkdir(parents=True)
    git(repo, "init", "--quiet", "--bare")
    objects = git(original, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (repo / "objects/info/alternates").write_bytes(objects)
    git(repo, "update-index", "-z", "--index-info", stdin=b"\0".join(entries) + b"\0")
    tree = git(repo, "write-tree", "--missing-ok").decode().strip()
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
    commit = git(repo, *author, "commit-tree", "-m", "A round", tree).decode().strip()
    git(repo, "update-ref", "HEAD", commit)
    return repo


def _build(round_name: str, repo: Path, out: Path) -> float:
    """A build's workers outlive it for a moment. This process adopts them, or their time would not be counted."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before = _cpu_seconds_of_children()
    places = ("--repo", f"{round_name}={repo}", "--out", out / "dataset", "--cache", out / "cache")
    measure(INFERLEDGER, "build", "--round", round_name, *places)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return _cpu_seconds_of_children() - before


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
