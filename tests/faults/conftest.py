import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from inferledger.sources import network
from support import trees
from support.cli import run
from support.datasets import assert_tidy, contents, rates
from support.git_server import GitServer
from support.repos import commit_files
from support.shared_folder import made_once
from support.store_fixtures import location, no_retries, s3  # noqa: F401


@dataclass
class Site:
    """A git server, a dataset that has its v6.0 at 100 samples/s, and a correction to 200 that is not built yet."""

    server: GitServer
    out: Path
    cache: Path

    @property
    def repo(self):
        return self.server.root / "inference_results_v6.0"

    def push(self, round_name, rate):
        return commit_files(self.server.root / f"inference_results_{round_name}", trees.small_round(rate))

    def call(self, *more, rounds=("v6.0",)):
        chosen = [part for name in rounds for part in ("--round", name)]
        return ("build", "--source", self.server.url, "--out", self.out, "--cache", self.cache, *chosen, *more)

    def build(self, *more, rounds=("v6.0",), code=0):
        return run(*self.call(*more, rounds=rounds), code=code)

    def refusal(self, *more, rounds=("v6.0",), code=1):
        """The one message of a build that must fail and leave the dataset as it was."""
        before = contents(self.out)
        stderr = self.build(*more, rounds=rounds, code=code).stderr
        assert contents(self.out) == before
        (message,) = [line for line in stderr.splitlines() if line.startswith("Error: ")]
        assert stderr.endswith(f"{message}\n")
        return message

    def recovers(self):
        """The next build publishes the correction, with no clean-up by hand."""
        self.build()
        assert rates(self.out) == {"v6.0": 200}
        assert_tidy(self.out)


@pytest.fixture(scope="session")
def first_build(tmp_path_factory):
    def make(folder):
        with GitServer(folder / "upstream") as server:
            site = Site(server, folder / "dataset", folder / "first-cache")
            site.push("v6.0", 100)
            site.build()
            site.push("v6.0", 200)

    return made_once(tmp_path_factory, "faults", make)


@pytest.fixture
def site(first_build, tmp_path, monkeypatch, in_one_process):
    monkeypatch.setattr(network, "FIRST_BACKOFF", 0.01)
    for name in ("upstream", "dataset"):
        shutil.copytree(first_build / name, tmp_path / "site" / name, symlinks=True)
    with GitServer(tmp_path / "site" / "upstream") as server:
        yield Site(server, tmp_path / "site" / "dataset", tmp_path / "cache")
