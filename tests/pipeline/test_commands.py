import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import inferledger
from inferledger_cli.output import cell
from support.cli import PROGRAM, run


def test_help_loads_nothing_heavy():
    script = (
        "from inferledger_cli.main import cli; import sys; cli(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "Commands:" in said
    assert not {"polars", "dagster", "great_expectations", "pyarrow", "duckdb", "git"} & set(said.split())


def test_query(demo_dataset):
    sql = "SELECT round, count(*) AS n, 1.5 AS x, 'nan'::double AS x FROM results GROUP BY ALL ORDER BY ALL"
    assert json.loads(run("query", sql, "--dataset", demo_dataset, "--json").stdout) == [
        {"round": "v5.1", "n": 28, "x": 1.5, "x_1": None},
        {"round": "v6.0", "n": 36, "x": 1.5, "x_1": None},
    ]
    assert "lineage" in run("query", "-", "--dataset", demo_dataset, stdin="SHOW TABLES").stdout


@pytest.mark.parametrize(
    ("sql", "message"),
    [("SELECT * FROM result", "The tables are: leaderboard, results"), ("SELEC", "syntax error"), (" ", "empty")],
)
def test_bad_sql_is_a_wrong_call(demo_dataset, sql, message):
    assert message in run("query", sql, "--dataset", demo_dataset, code=2).stderr


def test_a_missing_dataset_or_release(tmp_path, demo_dataset):
    assert "There is no dataset" in run("query", "SELECT 1", "--dataset", tmp_path, code=1).stderr
    assert (
        "The newest are: 000001" in run("query", "SELECT 1", "--dataset", demo_dataset, "--release", "7", code=2).stderr
    )


def test_upstream_text_never_controls_the_terminal():
    assert cell("a\x1b[2J\nb") == "a\\x1b[2J\\nb"


def test_the_demo_says_that_it_is_synthetic_and_repeats_itself(demo_dataset, tmp_path):
    out = shutil.copytree(demo_dataset, tmp_path / "demo", symlinks=True)
    said = run("demo", "--out", out).stdout
    assert inferledger.open(out).manifest.synthetic
    assert said.startswith("SYNTHETIC DATA")
    assert "No new release" in said
    assert said.index("Fictional Nova") < said.index("Imaginary Quill") < said.index("mlperf_log_detail.txt:")
    assert "<html" in (out / "report.html").read_text()


@pytest.mark.slow
def test_the_demo_never_writes_into_a_real_dataset(source, out, tmp_path, monkeypatch):
    run("build", "--source", source, "--out", out)
    before = sorted(out.rglob("*"))
    assert "real results" in run("demo", "--out", out, code=2).stderr
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INFERLEDGER_OUT", str(out))
    run("demo")
    assert sorted(out.rglob("*")) == before
    assert inferledger.open(tmp_path / "demo-dataset").manifest.synthetic


@pytest.mark.parametrize("arguments", [["--help"], ["releases"], ["query", "SELECT * FROM lineage", "--json"]])
def test_a_full_disk_on_standard_output_is_one_plain_line(demo_dataset, monkeypatch, arguments):
    monkeypatch.setenv("INFERLEDGER_DATASET", str(demo_dataset))
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*PROGRAM, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert (
        done.stderr == "Error: Can't write the output: No space left on device. Free some space, or write elsewhere.\n"
    )


def test_an_option_with_one_value_is_refused_with_two(demo_dataset):
    call = ("query", "SELECT 1", "--dataset", demo_dataset, "--release", "1")
    assert "--release is given more than once" in run(*call, "--release", "2", code=2).stderr
    run(*call, "--release", "1")
