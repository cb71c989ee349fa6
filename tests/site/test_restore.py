"""A restore adds to a dataset, and takes nothing from it."""

import json
import shutil

import pytest

from inferledger.release.dataset import Dataset
from support.cli import run
from support.datasets import contents, history, publish_round


@pytest.mark.parametrize("is_pinned", [True, False])
def test_what_the_publisher_pruned_stays_whole_in_my_copy(four, tmp_path, is_pinned):
    mine = shutil.copytree(four, tmp_path / "mine", symlinks=True)
    if is_pinned:
        run("releases", "pin", 1, "--dataset", mine)
    (mine / "first_seen.json").write_text('{"v7.0": "2026-01-01T00:00:00Z"}')
    before = contents(mine / "releases")
    (four / "first_seen.json").write_text('{"v7.1": "2026-02-01T00:00:00Z"}')
    for rate in (5.0, 6.0):
        publish_round(four, "v6.0", rate)
    run("releases", "pin", 2, "--dataset", four)
    run("releases", "prune", "--keep", 1, "--dataset", four)

    run("site", "restore", four, "--dataset", mine)
    ids = history(mine)
    assert ids == history(four)
    assert contents(mine / "releases").items() >= before.items()
    _, retention = Dataset(mine).retention()
    assert retention.pinned == set(ids[:2] if is_pinned else ids[1:2])
    assert retention.pruned == {ids[4]}
    assert sorted(json.loads((mine / "first_seen.json").read_text())) == ["v7.0", "v7.1"]
