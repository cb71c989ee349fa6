import os

import pytest

from support import corpus
from support.shared_folder import made_once
from support.workers import without_workers

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
# No test may ask a cloud's metadata service for credentials. Google's library reads its switch as it is imported.
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
_KEPT = ("INFERLEDGER_CORPUS", "INFERLEDGER_TEST_")


def pytest_collection_modifyitems(items):
    for item in items:
        if "corpus_dataset" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path):
    """No test sees the user's settings or cache, and none can fall back to the default source."""
    for name in list(os.environ):
        if name.startswith("INFERLEDGER_") and not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    monkeypatch.setenv("INFERLEDGER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("INFERLEDGER_SOURCE", str(tmp_path / "no-source"))
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture
def in_one_process(monkeypatch):
    """A build runs its jobs in the test's process, so that they see its patches and start at once."""
    without_workers(monkeypatch.setattr)


@pytest.fixture(scope="session")
def demo_dataset(tmp_path_factory):
    """The demo's dataset. Copy it, with symlinks=True, before changing it."""
    from inferledger_pipelines.demo import build_demo

    return made_once(tmp_path_factory, "demo", lambda folder: build_demo(str(folder)))


@pytest.fixture(scope="session")
def corpus_dataset(tmp_path_factory):
    """The eight real rounds of the corpus, built. Copy it, with symlinks=True, before changing it."""
    from inferledger.build.settings import Settings
    from inferledger_pipelines.build import build

    source = str(corpus.corpus_mirror())

    def make(folder):
        outcome = build(Settings(source=source, out=str(folder), cache=tmp_path_factory.mktemp("corpus-cache")))
        assert not outcome.failures

    return made_once(tmp_path_factory, "corpus", make)
