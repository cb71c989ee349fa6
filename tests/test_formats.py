"""Datasets that earlier versions wrote must open, whole, in this one.

Each archive in tests/formats is a dataset that `inferledger demo` made, without its report. Never change or remove
one. When the format changes, add another. format-1 is from the first release, and format-1-more-tables from the second.
"""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest
from polars.testing import assert_frame_equal

import inferledger
from inferledger.schema import FORMAT_VERSION, TABLES
from support.cli import run

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=sorted(FORMATS.glob("*.tar.gz")), ids=lambda path: path.name)
def dataset(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "dataset"


def test_todays_format_has_an_archive():
    assert (FORMATS / f"format-{FORMAT_VERSION}.tar.gz").exists()


def test_every_stored_value_is_read_among_todays_tables_and_columns(dataset):
    release = inferledger.open(dataset)
    assert sorted(release.table_names) == sorted(TABLES)
    for name in release.table_names:
        assert release.table(name).columns == TABLES[name].column_names
    for name in release.stored_names:
        stored = release.scan_stored(name).collect()
        assert stored.height == release.manifest.files[f"{name}.parquet"].rows
        read = release.table(name, stored.columns)
        if name == "lineage":  # It gains the rows of later formula columns.
            read = read.join(stored, on=TABLES[name].key, how="semi", maintain_order="left")
        assert_frame_equal(read, stored, check_exact=True)
    assert release.table("results").height == 64


def test_the_commands_read_it(dataset, tmp_path):
    ranked = json.loads(
        run("rank", "--benchmark", "llama2-70b", "--scenario", "Server", "--dataset", dataset, "--json").stdout
    )
    assert (ranked[0]["accelerator"], ranked[0]["samples_per_second_per_accelerator"]) == ("Fictional Nova", 29.76)
    assert "mlperf_log_detail.txt:" in run("lineage", ranked[0]["result_id"], "--dataset", dataset).stdout
    run("verify", "--dataset", dataset)
    run("load", f"duckdb:///{tmp_path / 'warehouse.duckdb'}", "--dataset", dataset)


@pytest.mark.slow
def test_the_second_releases_warehouse_opens_and_is_upgraded(tmp_path):
    """The warehouse is what that release's `load` made of its dataset."""
    for name in ("format-1-more-tables.tar.gz", "warehouses/format-1-more-tables.tar.xz"):
        with tarfile.open(FORMATS / name) as archive:
            archive.extractall(tmp_path, filter="data")
    warehouse = tmp_path / "warehouses" / "warehouse.duckdb"
    with duckdb.connect(warehouse) as connection:
        connection.execute("CREATE VIEW mine AS SELECT result_id FROM results")

    dataset = tmp_path / "dataset"
    for builds_first in (False, True):
        if builds_first:
            run("demo", "--out", dataset)
        run("load", f"duckdb:///{warehouse}", "--dataset", dataset)
        release = inferledger.open(dataset)
        with duckdb.connect(warehouse) as connection:
            connection.execute("SET TimeZone = 'UTC'")
            assert connection.sql("SELECT release_id FROM inferledger_release").fetchall() == [(release.id,)]
            assert connection.sql("SELECT count(*) FROM mine").fetchall() == [(64,)]
            for name in release.table_names:
                expected = release.table(name)
                held = connection.sql(f"SELECT {', '.join(expected.columns)} FROM {name}").pl()
                assert_frame_equal(held, expected, check_row_order=False, check_exact=True)


@pytest.mark.slow
def test_a_build_carries_on_from_it(dataset):
    before = inferledger.open(dataset)
    run("demo", "--out", dataset)
    assert before.id in [release.id for release in before.dataset.history()]
    assert inferledger.open(dataset).table("results").height == 64
