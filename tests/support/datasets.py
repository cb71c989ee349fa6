"""Publishing made-up rounds without a build, and checking what a dataset's readers see."""

import hashlib
from functools import cache
from pathlib import Path

import inferledger
from inferledger.derived import derived_tables
from inferledger.release.candidate import RoundUpdate
from inferledger.release.dataset import Dataset
from inferledger.release.gate import Validated, rows_digest
from inferledger.release.manifest import RoundEntry
from inferledger.release.publish import publish
from inferledger.release.validation import RuleOutcome, Verdict
from support import trees


def waved_through(tables):
    return Validated(tables, Verdict(rows_digest(tables), [RuleOutcome("stand_in", "For the suites.", True, True, 0)]))


@cache
def _update(round_name, rate):
    entry = RoundEntry(
        repository=f"mlcommons/inference_results_{round_name}", commit="c" * 40, inputs_digest=f"rate-{rate}"
    )
    return RoundUpdate(round_name, entry, waved_through(trees.curate(trees.small_round(rate), round_name)))


def publish_round(location, round_name, rate, meanwhile=lambda: None):
    """Publish `trees.small_round(rate)`. `meanwhile` runs in each attempt, after the parent release was read."""

    def compare(tables):
        meanwhile()
        return waved_through(derived_tables(tables))

    return publish(Dataset(location), [_update(round_name, rate)], compare=compare)


def rates(location, release=None):
    """Each round's Offline samples/s, once every file of the release has been checked against its manifest."""
    opened = inferledger.open(location, release)
    for name in opened.manifest.files:
        opened.read(name)
    return dict(opened.table("results").filter(scenario="Offline").select("round", "samples_per_second").rows())


def history(location):
    """The ids of the published releases, oldest first."""
    return [release.id for release in Dataset(location).history()][::-1]


def assert_tidy(location):
    """Nothing is there but published releases, and the link leads to the latest."""
    published = history(location)
    assert Dataset(location).store.names("releases") == published
    if isinstance(location, Path):
        assert (location / "latest").readlink() == Path("releases", published[-1])
        assert list(location.rglob(".staging-*")) == []


def contents(folder):
    """Each file's hash and each link's target, lock files aside."""
    return {
        str(path.relative_to(folder)): path.readlink()
        if path.is_symlink()
        else hashlib.sha256(path.read_bytes()).digest()
        for path in folder.rglob("*")
        if (path.is_symlink() or path.is_file()) and ".locks" not in path.parts
    }
