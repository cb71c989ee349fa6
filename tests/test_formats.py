"""Datasets that earlier versions wrote must open, whole, in this one.

Each archive in tests/formats is a dataset that `inferledger demo` made, without its report. Never change or remove
one. When the format changes, add another.
"""

import json
import tarfile
from pathlib import Path

import pytest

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


def test_every_table_opens_and_its_columns_are_still_declared(dataset):
    release = inferledger.open(dataset)
    for name in release.table_names:
        frame = release.table(name)
        assert frame.height == release.manifest.files[f"{name}.parquet"].rows
        assert set(frame.columns) <= set(TABLES[name].column_names)
    assert release.table("results").height == 64


def test_the_commands_read_it(dataset, tmp_path):
    ranked = json.loads(
        run("rank", "--benchmark", "llama2-70b", "--scenario", "Server", "--dataset", dataset, "--json").stdout
    )
    assert (ranked[0]["accelerator"], ranked[0]["samples_per_second_per_accelerator"]) == ("Fictional Nova", 29.76)
    assert "mlperf_log_detail.txt:" in run("lineage", ranked[0]["result_id"], "--dataset", dataset).stdout
    run("verify", "--dataset", dataset)
    run("load", f"duckdb:///{tmp_path / 'warehouse.duckdb'}", "--dataset", dataset)


def test_a_build_carries_on_from_it(dataset):
    before = inferledger.open(dataset)
    run("demo", "--out", dataset)
    assert before.id in [release.id for release in before.dataset.history()]
    assert inferledger.open(dataset).table("results").height == 64
