import json
import shutil
import tarfile
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

import inferledger
from inferledger.schema.history_tables import CHANGE_HISTORY
from support.cli import run
from support.datasets import publish_round
from support.histories import all_changes, oldest_first
from support.replay import assert_replays, tables_of

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("warehouse")]
FORMATS = Path(__file__).parent.parent / "formats"


def assert_history(warehouse, releases, changes=None):
    held = warehouse.frame("SELECT * FROM change_history").sort(CHANGE_HISTORY.key)
    assert_frame_equal(held, all_changes(releases) if changes is None else changes)
    listed = warehouse.rows("SELECT release_id, parent_release_id, published_at FROM release_history ORDER BY 1")
    assert listed == [(release.id, release.manifest.parent, release.published_at) for release in releases]
    return held


def test_the_history_is_complete_across_skipped_and_pruned_releases(warehouse, four):
    releases = oldest_first(four)
    before = tables_of(releases[0])
    warehouse.load(four, "--release", 1)
    run("releases", "prune", "--keep", 1, "--dataset", four)
    warehouse.load(four)
    assert json.loads(warehouse.load(four, "--json").stdout)["changed"] is False
    assert_replays(assert_history(warehouse, releases), before, tables_of(releases[-1]))


def test_the_history_ends_at_the_loaded_release_and_is_never_doubled(warehouse, four):
    releases = oldest_first(four)
    for number in (4, 2, 4):
        warehouse.load(four, "--release", number)
        assert_history(warehouse, releases[:number])
    warehouse.execute("DELETE FROM change_history WHERE table_name = 'results'")
    warehouse.load(four)
    assert_history(warehouse, releases)


def test_another_dataset_is_loaded_only_with_replace(warehouse, four, tmp_path):
    older_copy = shutil.copytree(four, tmp_path / "older", symlinks=True)
    publish_round(four, "v6.0", 7.0)
    publish_round(tmp_path / "another", "v6.0", 1.0)
    releases = oldest_first(four)
    warehouse.load(four)
    for other in (tmp_path / "another", older_copy):
        said = warehouse.load(other, code=2).stderr
        assert releases[-1].id in said and "--replace" in said
    warehouse.assert_holds(releases[-1])
    warehouse.execute("DELETE FROM inferledger_release")
    warehouse.load(tmp_path / "another", code=2)
    assert_history(warehouse, releases)

    warehouse.load(tmp_path / "another", "--replace")
    assert_history(warehouse, oldest_first(tmp_path / "another"))


def test_a_warehouse_keeps_the_history_that_the_dataset_has_lost(warehouse, four, caplog):
    releases = oldest_first(four)
    changes = all_changes(releases)
    warehouse.load(four, "--release", 3)
    for release in releases[:2]:
        shutil.rmtree(four / "releases" / release.id)
    warehouse.load(four)
    assert_history(warehouse, releases, changes)
    assert "lacks" not in caplog.text


def test_damaged_old_changes_get_a_warning_and_arrive_once_restored(duck, four, caplog):
    releases = oldest_first(four)
    path = four / "releases" / releases[1].id / "changes.parquet"
    path.rename(four / "aside")
    duck.load(four)
    assert f"lacks the changes of release {releases[1].id}" in caplog.text
    assert duck.rows("SELECT DISTINCT release_number FROM change_history ORDER BY 1") == [(3,), (4,)]
    (four / "aside").rename(path)
    duck.load(four)
    assert_history(duck, releases)


def test_a_warehouse_of_version_0_1_is_upgraded(warehouse, tmp_path):
    """The archive has what that version's `load` made of format-1.tar.gz: its DuckDB file, and a PostgreSQL dump."""
    for name in ("format-1.tar.gz", "warehouses/0.1.0.tar.xz"):
        with tarfile.open(FORMATS / name) as archive:
            archive.extractall(tmp_path, filter="data")
    warehouse.restore(tmp_path / "warehouses")
    dataset = tmp_path / "dataset"
    old = inferledger.open(dataset)
    assert warehouse.value("SELECT release_id FROM inferledger_release") == old.id
    warehouse.execute("CREATE VIEW mine AS SELECT * FROM results")

    warehouse.load(dataset)
    warehouse.assert_holds(old)
    assert_history(warehouse, [old])

    run("demo", "--out", dataset)
    warehouse.load(dataset)
    new = inferledger.open(dataset)
    warehouse.assert_holds(new)
    assert_replays(assert_history(warehouse, oldest_first(dataset)), tables_of(old), tables_of(new))
    assert warehouse.value("SELECT count(*) FROM mine") == 64

    warehouse.load(dataset, "--release", old.id)
    warehouse.assert_holds(old)
