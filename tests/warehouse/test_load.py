import json
import math
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import dagster as dg
import polars as pl
import pytest

import inferledger
from inferledger.build.settings import Settings
from inferledger.release.dataset import Dataset
from inferledger.release.parquet import describe
from inferledger.schema import RESULTS
from inferledger.warehouse.load import load_release, loaded_release
from inferledger_assets.io_manager import WorkIOManager
from inferledger_assets.release import release as release_asset
from inferledger_assets.resources import DatasetResource, WarehouseResource
from inferledger_assets.warehouse import warehouse as warehouse_asset
from support.cli import run
from support.releases import republish

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("warehouse")]


def results(dataset):
    return inferledger.open(dataset).table("results")


def test_all_tables_arrive_typed_with_keys_and_comments(warehouse, demo_dataset):
    release = inferledger.open(demo_dataset)
    said = warehouse.load(demo_dataset).stdout
    assert said.startswith(f"Loaded {release.id} into ")
    warehouse.assert_holds(release)
    column = RESULTS.column("samples_per_second_per_accelerator")
    assert warehouse.comment("results", column.name) == describe(column)
    assert warehouse.value("SELECT is_synthetic AND loaded_at > published_at FROM inferledger_release")
    with pytest.raises(Exception, match=r"(?i)duplicate key"):
        warehouse.execute("INSERT INTO latencies SELECT * FROM latencies LIMIT 1")


def test_the_corpus_keeps_its_row_counts_and_sums(warehouse, corpus_dataset):
    release = inferledger.open(corpus_dataset)
    warehouse.load(corpus_dataset)
    for name in release.table_names:
        frame = release.table(name)
        numbers = [column for column, kind in frame.schema.items() if kind.is_numeric()]
        sums = [f"coalesce(sum(CAST({column} AS DOUBLE PRECISION)), 0) AS {column}" for column in numbers]
        (found,) = warehouse.rows(f"SELECT {', '.join(['count(*) AS n', *sums])} FROM {name}")
        assert found[0] == frame.height
        assert found[1:] == pytest.approx([math.fsum(frame[column].drop_nulls()) for column in numbers], rel=1e-10)


def test_loading_again_does_nothing(warehouse, demo_dataset):
    warehouse.load(demo_dataset)
    loaded_at = warehouse.rows("SELECT CAST(loaded_at AS TEXT) FROM inferledger_release")
    assert json.loads(warehouse.load(demo_dataset, "--json").stdout)["changed"] is False
    assert warehouse.rows("SELECT CAST(loaded_at AS TEXT) FROM inferledger_release") == loaded_at


@pytest.mark.parametrize("damage", ["DROP TABLE systems", "DELETE FROM lineage", "DROP TABLE inferledger_release"])
def test_loading_again_restores_what_was_removed(warehouse, demo_dataset, damage):
    warehouse.load(demo_dataset)
    warehouse.execute(damage + " CASCADE" * damage.startswith("DROP"))
    warehouse.load(demo_dataset)
    warehouse.assert_holds(inferledger.open(demo_dataset))


def test_later_and_older_releases_load_under_a_users_views(warehouse, dataset):
    first, rows = inferledger.open(dataset), results(dataset)
    warehouse.load(dataset)
    warehouse.execute(
        "CREATE VIEW everything AS SELECT * FROM results; CREATE VIEW verdicts AS SELECT verdict FROM compliance;"
        "CREATE INDEX by_lane ON results (lane_id)"
    )
    changed = rows[3:].with_columns(pl.col("score") * 2, carbon=pl.lit(1.5), lane_id=pl.lit("it's"))
    later = republish(dataset, results=changed, forecasts=pl.DataFrame({"name": ["a"], "amount": [-(2**63)]}))
    assert f"in place of {first.id}" in warehouse.load(dataset).stdout
    warehouse.assert_holds(later)
    assert warehouse.rows("SELECT count(*), max(score) FROM everything") == [(changed.height, changed["score"].max())]
    assert warehouse.comment("results", "carbon") == "A later column, it's {{ new }}."
    warehouse.execute("CREATE VIEW footprints AS SELECT carbon, amount FROM results LEFT JOIN forecasts ON TRUE")

    older = republish(dataset, results=rows.drop("precision"), compliance=None, forecasts=None)
    warehouse.load(dataset)
    warehouse.assert_holds(older)
    assert warehouse.rows("SELECT count(*) AS a, count(precision) AS b FROM everything") == [(rows.height, 0)]
    assert warehouse.rows("SELECT DISTINCT * FROM footprints") == [(None, None)]
    assert warehouse.value("SELECT count(*) FROM verdicts") == 0

    warehouse.load(dataset, "--release", "1")
    warehouse.assert_holds(first)


@pytest.mark.parametrize(
    "mine", ["TABLE systems AS SELECT 7 AS n", "VIEW systems AS SELECT 7 AS n", "TABLE Systems AS SELECT 7 AS n"]
)
def test_a_users_table_with_one_of_our_names_is_left_alone(warehouse, demo_dataset, mine):
    warehouse.execute(f"CREATE {mine}")
    said = warehouse.load(demo_dataset, code=1).stderr
    assert "already has systems" in said and "--schema" in said
    assert warehouse.value("SELECT count(*) FROM information_schema.tables WHERE table_name = 'results'") == 0
    warehouse.load(demo_dataset, "--schema", "mlperf")
    warehouse.assert_holds(inferledger.open(demo_dataset), "mlperf")
    assert warehouse.rows("SELECT * FROM systems") == [(7,)]


def test_a_renamed_copy_and_an_added_column_stay_the_users(warehouse, dataset):
    warehouse.load(dataset)
    warehouse.execute(
        "ALTER TABLE compliance RENAME TO kept; ALTER TABLE results ADD COLUMN note TEXT; UPDATE results SET note = 'x'"
    )
    later = republish(dataset, results=results(dataset).with_columns(pl.col("score") + 1))
    warehouse.load(dataset)
    warehouse.assert_holds(later)
    assert warehouse.value("SELECT count(*) FROM kept") == later.table("compliance").height > 0

    republish(dataset, results=results(dataset).with_columns(note=pl.lit("ours")))
    assert "results.note" in warehouse.load(dataset, code=1).stderr
    assert warehouse.rows("SELECT DISTINCT note FROM results") == [("x",)]


def test_a_changed_type_is_refused_rather_than_rounded(warehouse, dataset):
    first = inferledger.open(dataset)
    warehouse.load(dataset)
    republish(dataset, results=results(dataset).with_columns(pl.col("accelerator_count") + 0.5))
    assert "results.accelerator_count is BIGINT" in warehouse.load(dataset, code=1).stderr
    warehouse.assert_holds(first)


def test_a_changed_key_is_refused(warehouse, dataset):
    republish(dataset, extra=pl.DataFrame({"a": [1], "b": [2]}))
    warehouse.load(dataset)
    republish(dataset, extra=pl.DataFrame({"b": [2, 3], "a": [1, 1]}))
    assert "The key of extra" in warehouse.load(dataset, code=1).stderr


def test_a_failure_in_the_last_table_undoes_the_first(warehouse, dataset):
    first = inferledger.open(dataset)
    warehouse.load(dataset)
    republish(dataset, results=results(dataset)[5:].with_columns(new=pl.lit(1.0)), twice=pl.DataFrame({"a": [1, 1]}))
    assert "one whole release" in warehouse.load(dataset, code=1).stderr
    warehouse.assert_holds(first)


def test_synthetic_rows_never_replace_real_ones(warehouse, dataset):
    real = republish(dataset, synthetic=False)
    warehouse.load(dataset)
    assert "holds real results" in warehouse.load(dataset, "--release", "1", code=2).stderr
    warehouse.assert_holds(real)


def test_a_name_from_a_release_never_becomes_sql(warehouse, dataset):
    republish(dataset, extra=pl.DataFrame({'a"); DROP TABLE x; --': [1]}))
    assert "is not a plain name" in warehouse.load(dataset, code=1).stderr


def test_of_loads_at_once_one_does_the_work(warehouse, demo_dataset):
    with ThreadPoolExecutor(3) as pool:
        loads = list(pool.map(lambda _: load_release(Dataset(demo_dataset), warehouse.url), range(3)))
    assert sorted(load.changed for load in loads) == [False, False, True]
    warehouse.assert_holds(inferledger.open(demo_dataset))


@pytest.mark.parametrize("adds_a_table", [False, True])
def test_readers_see_the_old_release_until_the_commit(warehouse, dataset, adds_a_table):
    first, rows = inferledger.open(dataset), results(dataset).with_columns(score=pl.lit(-1.0))
    warehouse.load(dataset)
    later = republish(dataset, results=rows, **({"extra": pl.DataFrame({"a": [1]})} if adds_a_table else {}))
    both = "SELECT release_id, (SELECT max(score) FROM results) AS n FROM inferledger_release"
    seen = []
    load_release(Dataset(dataset), warehouse.url, progress=lambda _: seen.extend(warehouse.rows(both)))
    assert len(seen) == len(later.table_names)
    assert set(seen) == {(first.id, first.table("results")["score"].max())}
    assert warehouse.rows(both) == [(later.id, -1.0)]


@pytest.mark.parametrize("url", ["mysql://me:hunter2@127.0.0.1/db", "host=127.0.0.1 password=hunter2", "duckdb:"])
def test_another_kind_of_url_is_a_wrong_call(demo_dataset, url):
    said = run("load", url, "--dataset", demo_dataset, code=2).output
    assert "duckdb:///FILE" in said and "hunter2" not in said


def test_a_schema_must_be_a_plain_name(duck, demo_dataset):
    assert "--schema takes" in duck.load(demo_dataset, "--schema", 'a"b', code=2).stderr


def test_the_asset_loads_the_latest_release(warehouse, dataset, tmp_path):
    later = republish(dataset, results=results(dataset)[:5])
    settings = Settings(out=str(dataset), cache=tmp_path / "cache")
    resources = {
        "dataset": DatasetResource(settings),
        "io_manager": WorkIOManager(settings),
        "destination": WarehouseResource(warehouse.url),
    }
    outcome = dg.materialize([warehouse_asset, *release_asset.to_source_assets()], resources=resources)
    (made,) = outcome.asset_materializations_for_node("warehouse")
    assert made.metadata["release"].value == later.id
    assert "password" not in repr(outcome.all_events)
    warehouse.assert_holds(later)


def test_a_warehouse_says_which_release_it_holds(warehouse, demo_dataset):
    assert loaded_release(warehouse.url) is None
    warehouse.load(demo_dataset, "--schema", "mlperf")
    assert loaded_release(warehouse.url, "mlperf") == inferledger.open(demo_dataset).id
    assert loaded_release(warehouse.url) is None
    warehouse.execute("DELETE FROM mlperf.inferledger_release")
    assert loaded_release(warehouse.url, "mlperf") is None


def test_a_timestamp_keeps_its_microseconds(warehouse, dataset):
    moments = [datetime(2025, 7, 1, 23, 59, 59, 123456, UTC), None]
    release = republish(dataset, extra=pl.DataFrame({"a": [1, 2], "started_at": moments}))
    warehouse.load(dataset)
    warehouse.assert_holds(release)
