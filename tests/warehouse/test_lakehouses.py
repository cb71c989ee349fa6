import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import dagster as dg
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import inferledger
from inferledger.build.settings import Settings
from inferledger.errors import InferledgerError
from inferledger.release.dataset import Dataset
from inferledger.release.parquet import describe, to_parquet
from inferledger.schema import ALL_TABLES, RESULTS
from inferledger.schema.history_tables import CHANGE_HISTORY
from inferledger.warehouse import delta, iceberg
from inferledger.warehouse.load import load_release, loaded_release
from inferledger_assets.io_manager import WorkIOManager
from inferledger_assets.release import release as release_asset
from inferledger_assets.resources import DatasetResource, WarehouseResource
from inferledger_assets.warehouse import warehouse as warehouse_asset
from support.cli import run
from support.datasets import publish_round
from support.histories import all_changes, oldest_first
from support.lakehouses import Delta, Iceberg
from support.releases import republish
from support.s3 import S3Server

pytestmark = pytest.mark.slow


@pytest.fixture(params=["delta", "iceberg"])
def lake(request, tmp_path, monkeypatch):
    kind, _, on_s3 = request.param.partition(" on ")
    s3 = request.getfixturevalue("s3") if on_s3 else None
    if kind == "delta":
        return Delta(s3.url("lake") if s3 else tmp_path / "a lake")
    return Iceberg(tmp_path, monkeypatch, s3)


@pytest.fixture
def s3(monkeypatch):
    with S3Server() as server:
        for name, value in {**server.environment, "AWS_EC2_METADATA_DISABLED": "true"}.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def small(dataset):
    """Only two tables, since each costs a commit."""
    republish(dataset, **{name: None for name in ALL_TABLES if name not in ("results", "changes")})
    return dataset


@pytest.mark.parametrize("lake", ["delta", "iceberg", "delta on s3", "iceberg on s3"], indirect=True)
def test_the_newest_release_and_an_earlier_one_read_back(lake, four):
    first, *_, fourth = releases = oldest_first(four)
    lake.load(four, "--release", 1)
    assert f"in place of {first.id}" in lake.load(four).stdout
    lake.assert_holds(fourth)
    lake.assert_holds(first, back_in_time=True)
    assert_frame_equal(lake.table("change_history").sort(CHANGE_HISTORY.key), all_changes(releases))
    assert sorted(lake.table("release_history")["release_number"]) == [1, 2, 3, 4]
    assert lake.table("change_history", first.id).is_empty()

    lake.load(four, "--release", 2)
    assert_frame_equal(lake.table("change_history").sort(CHANGE_HISTORY.key), all_changes(releases[:2]))


def test_the_same_release_again_commits_nothing(lake, small):
    assert loaded_release(lake.url) is None
    lake.load(small)
    names = ("results", "changes", "release_history", "change_history", "inferledger_release")
    versions = [lake.version(name) for name in names]
    assert json.loads(lake.load(small, "--json").stdout)["changed"] is False
    assert [lake.version(name) for name in names] == versions
    assert loaded_release(lake.url) == inferledger.open(small).id
    comment, columns = lake.descriptions("results")
    assert comment.startswith(RESULTS.description)
    assert columns == {column.name: describe(column) for column in RESULTS.columns}


def test_columns_tables_and_descriptions_follow_the_release(lake, small):
    first = inferledger.open(small)
    rows = first.table("results")
    lake.load(small)
    wider = republish(small, results=rows.with_columns(carbon=pl.lit(1.5)), extra=pl.DataFrame({"a": [1]}))
    lake.load(small)
    lake.assert_holds(wider)
    assert lake.descriptions("results")[1]["carbon"] == "A later column, it's {{ new }}."

    columns = tuple(replace(column, description="Reworded.") for column in RESULTS.columns)
    republish(small, results=to_parquet(replace(RESULTS, description="Other.", columns=columns), rows), extra=None)
    lake.load(small)
    comment, described = lake.descriptions("results")
    assert comment.startswith("Other.") and described["round"] == "Reworded."
    assert lake.table("results")["carbon"].to_list() == [None] * rows.height
    assert lake.table("extra").is_empty()
    lake.assert_holds(wider, back_in_time=True)


def test_a_release_that_an_earlier_version_loaded_gains_todays_columns(lake, small, monkeypatch):
    release = republish(small, results=inferledger.open(small).table("results").drop("joules_per_token"))
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(type(release), "parquet", type(release).stored_parquet)
        lake.load(small)
    assert "joules_per_token" not in lake.table("results").columns
    lake.load(small)
    lake.assert_holds(release)


@pytest.mark.parametrize("at", ["change_history", "inferledger_release"])
def test_the_next_load_finishes_a_killed_one(lake, four, monkeypatch, at):
    others = set(inferledger.open(four).stored_names) - {"results", "changes"}
    first = republish(four, **dict.fromkeys(others))
    lake.load(four)
    later = republish(four, results=first.table("results")[1:].with_columns(carbon=pl.lit(1.5)))
    kind = delta.DeltaLake if isinstance(lake, Delta) else iceberg.IcebergNamespace
    write = kind.write
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(
            kind, "write", lambda self, table, *rest: sys.exit() if table.name == at else write(self, table, *rest)
        )
        load_release(Dataset(four), lake.url)
    assert lake.table("inferledger_release")["release_id"].to_list() == [first.id]
    assert loaded_release(lake.url) is None

    finished = lake.version("results")
    lake.load(four)
    lake.assert_holds(later)
    assert lake.version("results") == finished
    assert_frame_equal(lake.table("change_history").sort(CHANGE_HISTORY.key), all_changes(oldest_first(four)))


def test_a_load_that_another_overtakes_records_nothing(lake, small):
    first = inferledger.open(small)
    republish(small, results=first.table("results")[1:])
    lake.load(small, "--release", first.id)

    def overtake(line):
        if line.startswith("changes"):
            load_release(Dataset(small), lake.url, first.id)

    with pytest.raises(InferledgerError, match="Something else wrote to results"):
        load_release(Dataset(small), lake.url, progress=overtake)
    assert lake.table("inferledger_release")["release_id"].to_list() == [first.id]


@pytest.mark.parametrize("moment", ["between two tables", "during a write"])
def test_a_slow_load_of_an_earlier_release_stops_when_overtaken(lake, small, monkeypatch, moment):
    first = inferledger.open(small)
    later = republish(small, results=first.table("results")[1:], changes=first.table("changes").clear())
    lake.load(small)
    kind = delta.DeltaLake if isinstance(lake, Delta) else iceberg.IcebergNamespace
    write, recorded = kind.write, []

    def overtake(name):
        if name.startswith("changes") and not recorded:
            recorded.extend(lake.table("inferledger_release")["release_id"])
            load_release(Dataset(small), lake.url)

    if moment == "during a write":
        monkeypatch.setattr(kind, "write", lambda self, table, *rest: overtake(table.name) or write(self, table, *rest))
    progress = overtake if moment == "between two tables" else print
    with pytest.raises(InferledgerError, match=r"(?i)something else|another load"):
        load_release(Dataset(small), lake.url, first.id, progress=progress)
    assert recorded == [None], "The record was ahead of the tables."
    lake.assert_holds(later)
    assert lake.load(small).stdout.endswith("Nothing was changed.\n")


@pytest.mark.parametrize("lake", ["iceberg"], indirect=True)
def test_an_iceberg_commit_has_one_snapshot_and_keeps_its_tag_when_retried(lake, small, monkeypatch):
    from pyiceberg.exceptions import CommitFailedException

    first = inferledger.open(small)
    lake.load(small)
    later = republish(small, results=first.table("results")[1:])
    commit, snapshot_counts, refused = type(lake.catalog).commit_table, [], set()

    def unreliable(catalog, table, requirements, updates):
        name = table.name()[-1]
        snapshot_counts.append(sum(update.action == "add-snapshot" for update in updates))
        if snapshot_counts[-1] and name in {"results", "release_history"} - refused:
            refused.add(name)
            if name == "release_history":  # Only the answer is lost.
                commit(catalog, table, requirements, updates)
            raise CommitFailedException("Try again.")
        return commit(catalog, table, requirements, updates)

    monkeypatch.setattr(type(lake.catalog), "commit_table", unreliable)
    lake.load(small)
    assert (max(snapshot_counts), len(refused)) == (1, 2)
    lake.assert_holds(later, back_in_time=True)
    assert sorted(lake.table("release_history", later.id)["release_number"]) == [1, 2, 3]

    lake.open("results").manage_snapshots().remove_tag(later.id).commit()
    lake.load(small)
    lake.assert_holds(later, back_in_time=True)


@pytest.mark.parametrize("lake", ["iceberg"], indirect=True)
@pytest.mark.parametrize("rows_of_the_other", [0, 1])
def test_an_iceberg_retry_never_goes_on_top_of_another_load(lake, small, monkeypatch, rows_of_the_other):
    one_row = pl.DataFrame({"a": [1]})
    republish(small, extra=one_row.clear())
    lake.load(small)
    slow = republish(small, extra=one_row + 1)
    newest = republish(small, extra=one_row.head(rows_of_the_other))
    commit, overtaken = type(lake.catalog).commit_table, []

    def overtake(catalog, table, *rest):
        if table.name()[-1] == "extra" and not overtaken:
            overtaken.append(True)
            load_release(Dataset(small), lake.url)
        return commit(catalog, table, *rest)

    monkeypatch.setattr(type(lake.catalog), "commit_table", overtake)
    with pytest.raises(InferledgerError, match="Can't write extra"):
        load_release(Dataset(small), lake.url, slow.id)
    lake.assert_holds(newest)


def test_loads_at_once_double_no_row(lake, small):
    with ThreadPoolExecutor(3) as pool:
        loads = [pool.submit(load_release, Dataset(small), lake.url) for _ in range(3)]
    assert all(isinstance(load.exception(), InferledgerError | None) for load in loads)
    lake.load(small)
    lake.assert_holds(inferledger.open(small))
    assert sorted(lake.table("release_history")["release_number"]) == [1, 2]


def test_the_asset_loads_a_lakehouse(lake, small, tmp_path):
    settings = Settings(out=str(small), cache=tmp_path / "cache")
    resources = {
        "dataset": DatasetResource(settings),
        "io_manager": WorkIOManager(settings),
        "destination": WarehouseResource(lake.url),
    }
    assets = [warehouse_asset, *release_asset.to_source_assets()]
    dg.materialize(assets, resources=resources)
    lake.assert_holds(held := inferledger.open(small))

    publish_round(tmp_path / "another", "v6.0", 1.0)
    another = DatasetResource(replace(settings, out=str(tmp_path / "another")))
    with pytest.raises(dg.Failure, match="load --replace"):
        dg.materialize(assets, resources=resources | {"dataset": another})
    lake.assert_holds(held)


def test_another_dataset_is_loaded_only_with_replace(lake, small, tmp_path):
    lake.load(small)
    publish_round(another := tmp_path / "another", "v6.0", 1.0)
    versions = [lake.version(name) for name in ("results", "change_history", "inferledger_release")]
    assert "--replace" in lake.load(another, code=2).stderr
    assert [lake.version(name) for name in ("results", "change_history", "inferledger_release")] == versions
    lake.load(another, "--replace")
    lake.assert_holds(release := inferledger.open(another))
    assert lake.table("release_history")["release_id"].to_list() == [release.id]


def test_a_users_table_is_refused_before_anything_is_written(lake, small):
    lake.append("changes", pa.table({"n": [7]}))
    assert "already has changes" in lake.load(small, code=1).stderr
    assert lake.table("changes").rows() == [(7,)]
    with pytest.raises(Exception, match=r"(?i)results|no files"):
        lake.open("results")
    lake.load(small, "--schema", "mlperf")
    assert loaded_release(lake.url, "mlperf") == inferledger.open(small).id


def test_what_would_lose_or_round_values_is_refused(lake, small):
    real = republish(small, synthetic=False)
    lake.load(small)
    assert "holds real results" in lake.load(small, "--release", 2, code=2).stderr
    republish(small, results=real.table("results").with_columns(pl.col("accelerator_count") + 0.5))
    assert "results.accelerator_count is int64" in lake.load(small, code=1).stderr
    lake.assert_holds(real)
    lake.append("changes", pa.table({"note": ["mine"]}))
    assert "changes.note" in lake.load(small, "--release", real.id, code=1).stderr


def test_delta_tells_a_users_files_from_those_of_a_killed_first_load(small, tmp_path):
    lake = Delta(tmp_path / "lake")
    (lake.place / "results").mkdir(parents=True)
    pl.DataFrame({"n": [7]}).write_parquet(lake.place / "results" / "part-00000.parquet")
    assert "already has results" in lake.load(small, code=1).stderr
    (lake.place / "results" / "_inferledger").touch()
    lake.load(small)
    lake.assert_holds(inferledger.open(small))


@pytest.mark.parametrize(
    ("url", "code", "words"),
    [
        ("delta://", 2, "give a folder"),
        ("delta://ftp://me:hunter2@127.0.0.1/lake", 2, "give a folder"),
        ("delta://./50%20off", 2, "path with %"),
        ("iceberg://", 2, "name of a catalog"),
        ("iceberg://me:hunter2@127.0.0.1/namespace", 2, "name of a catalog"),
        ("iceberg://unknown", 1, "PYICEBERG_CATALOG__UNKNOWN__"),
        ("iceberg://down", 1, "Can't open iceberg://down"),
    ],
)
def test_a_bad_url_gets_one_line_and_writes_nothing(demo_dataset, tmp_path, monkeypatch, url, code, words):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PYICEBERG_CATALOG__DOWN__URI", f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}")
        Iceberg(tmp_path, monkeypatch)
        monkeypatch.chdir(tmp_path)
        before = set(tmp_path.iterdir())
        (line,) = run("load", url, "--dataset", demo_dataset, code=code).stderr.splitlines()
    assert words in line and "hunter2" not in line
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(("extra", "library"), [("delta", "deltalake"), ("iceberg", "pyiceberg")])
def test_a_missing_library_names_the_extra(demo_dataset, monkeypatch, extra, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert f"inferledger[{extra}]" in run("load", f"{extra}://lake", "--dataset", demo_dataset, code=1).stderr
