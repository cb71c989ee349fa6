"""What every reader gets of a release from before some tables and columns."""

import json
import shutil

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import inferledger
from inferledger.schema import RESULTS, TABLES
from support.cli import run
from support.releases import republish

FORMULA_COLUMN = "accelerator_seconds_per_sample"


@pytest.fixture(scope="module")
def whole(demo_dataset):
    return inferledger.open(demo_dataset)


@pytest.fixture(scope="module")
def older(demo_dataset, whole, tmp_path_factory):
    """It lacks two computed columns with their lineage, `caveats`, two derived tables and a column of another."""
    dataset = shutil.copytree(demo_dataset, tmp_path_factory.mktemp("older") / "dataset", symlinks=True)
    computed = [FORMULA_COLUMN, "concurrent_samples"]
    republish(
        dataset,
        results=whole.table("results").drop(*computed, "caveats"),
        lineage=whole.table("lineage").filter(~pl.col("column_name").is_in(computed)),
        rankings=whole.table("rankings").drop("samples_rank"),
        lanes=None,
        leaderboard=None,
    )
    return dataset


def test_it_reads_as_a_release_that_had_them(older, whole):
    release = inferledger.open(older)
    assert whole.table("results")[FORMULA_COLUMN].count() > 0
    for name in TABLES:
        assert_frame_equal(release.table(name), whole.table(name), check_exact=True)
    assert "lanes" not in release.stored_names
    assert release.stored_rows(RESULTS)[FORMULA_COLUMN].count() == 0


def test_a_release_that_lacks_nothing_is_read_from_its_own_files(whole):
    assert all(whole.parquet(name) is whole.stored_parquet(name) for name in whole.table_names)


def test_query_load_and_csv_get_them(older, whole, tmp_path):
    sql = f"SELECT count({FORMULA_COLUMN}) AS n FROM results JOIN lanes USING (lane_id)"
    expected = whole.table("results")[FORMULA_COLUMN].count()
    assert json.loads(run("query", sql, "--dataset", older, "--json").stdout) == [{"n": expected}]
    run("load", f"duckdb:///{tmp_path / 'w.duckdb'}", "--dataset", older)
    with duckdb.connect(tmp_path / "w.duckdb") as connection:
        assert connection.sql(sql).fetchall() == [(expected,)]
    run("export", "csv", "--dataset", older, "--out", tmp_path / "csv")
    assert pl.read_csv(tmp_path / "csv" / "lanes.csv").height == whole.table("lanes").height


def test_a_script_that_reads_the_files_names_only_what_they_hold(older):
    with duckdb.connect() as connection:
        connection.execute(run("export", "ddl", "--dialect", "duckdb", "--dataset", older).stdout)
        assert connection.sql("SELECT count(*) FROM results").fetchall() == [(64,)]


def test_stored_values_and_a_newer_versions_columns_are_kept(demo_dataset, whole, tmp_path):
    dataset = shutil.copytree(demo_dataset, tmp_path / "dataset", symlinks=True)
    rankings = whole.table("rankings").drop("samples_rank").with_columns(ranked_runs=pl.lit(7, pl.Int64), later=1.5)
    read = republish(dataset, rankings=rankings).table("rankings")
    assert read.select("ranked_runs", "later").unique().rows() == [(7, 1.5)]
    assert read["samples_rank"].equals(whole.table("rankings")["samples_rank"])
