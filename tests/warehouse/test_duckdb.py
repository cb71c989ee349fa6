import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

import inferledger
from inferledger.errors import UsageError
from inferledger.release.dataset import Dataset
from inferledger.warehouse import duckdb_file
from inferledger.warehouse.duckdb_file import duckdb_path
from inferledger.warehouse.load import load_release
from support.cli import run
from support.releases import republish


@pytest.fixture
def here(tmp_path, monkeypatch):
    (tmp_path / "work" / "sub").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("url", "file"),
    [
        ("duckdb:///a.duckdb", "work/a.duckdb"),
        ("duckdb://a.duckdb", "work/a.duckdb"),
        ("duckdb:///sub/a b%20.duckdb", "work/sub/a b%20.duckdb"),
        ("duckdb:///./a.duckdb", "work/a.duckdb"),
        ("duckdb:///../a.duckdb", "a.duckdb"),
        ("duckdb:///~/a.duckdb", "a.duckdb"),
        ("duckdb:///md:a", "work/md:a"),
        ("duckdb:///{here}/a.duckdb", "a.duckdb"),
        ("duckdb://{here}/a.duckdb", "a.duckdb"),
    ],
)
def test_a_url_names_the_file_that_was_meant(here, url, file):
    assert duckdb_path(url.format(here=here).removeprefix("duckdb://")) == here / file


def test_a_url_with_two_readings_is_refused_with_a_spelling_for_each(here):
    (here / "work" / here.relative_to("/")).mkdir(parents=True)
    with pytest.raises(UsageError) as refusal:
        duckdb_path(f"{here}/a.duckdb")
    assert f"duckdb:///.{here}/a.duckdb" in str(refusal.value) and f"duckdb:///{here}/a.duckdb" in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "message"),
    [("duckdb:///", "names no file"), ("duckdb:///:memory:", "names no file"), ("duckdb:///no/a.db", "no folder")],
)
def test_a_url_that_leads_nowhere_is_a_wrong_call(here, demo_dataset, url, message):
    assert message in run("load", url, "--dataset", demo_dataset, code=2).stderr


def test_the_file_used_is_printed_and_may_share_the_schemas_name(here, demo_dataset):
    said = run("load", "duckdb:///mlperf.duckdb", "--schema", "mlperf", "--dataset", demo_dataset).stdout
    assert f"into {here}/work/mlperf.duckdb (schema mlperf)" in said


def test_another_kind_of_file_is_left_alone(here, demo_dataset):
    (here / "work" / "a.csv").write_text("a,b\n1,2\n")
    assert "not a DuckDB database" in run("load", "duckdb:///a.csv", "--dataset", demo_dataset, code=2).stderr
    assert (here / "work" / "a.csv").read_text() == "a,b\n1,2\n"


def test_no_file_is_made_without_a_dataset(duck, tmp_path):
    assert "There is no dataset" in duck.load(tmp_path / "absent", code=1).stderr
    assert not duck.path.exists()


@contextmanager
def held_open(path):
    code = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        yield other


def test_a_load_waits_for_another_program_and_then_takes_the_latest(duck, dataset):
    later = []

    def progress(message):
        if message.startswith("Waiting"):
            later.append(republish(dataset))
            other.stdin.close()

    with held_open(duck.path) as other:
        load_release(Dataset(dataset), duck.url, progress=progress)
    duck.assert_holds(*later)


def test_it_gives_up_on_a_program_that_stays(duck, demo_dataset, monkeypatch):
    monkeypatch.setattr(duckdb_file, "WAIT_SECONDS", 0)
    with held_open(duck.path):
        assert "Another program has" in duck.load(demo_dataset, code=1).stderr


@pytest.mark.slow
def test_two_processes_can_create_one_file_at_once(tmp_path):
    code = (
        "import pathlib, sys; from inferledger.warehouse.duckdb_file import duckdb_session\n"
        "while print(flush=True) or (name := sys.stdin.readline().strip()):\n"
        "    with duckdb_session(pathlib.Path(name), None, lambda _: None) as session:\n"
        "        session.execute('CREATE TABLE IF NOT EXISTS t (a INT); INSERT INTO t VALUES (1)')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    files = [tmp_path / f"{number:02}.duckdb" for number in range(15)]
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        for file in (*files, ""):
            assert one.stdout.readline() and two.stdout.readline()
            for process in (one, two):
                print(file, file=process.stdin, flush=True)
    assert sorted(tmp_path.iterdir()) == files
    for file in files:
        with duckdb.connect(file) as connection:
            assert connection.execute("SELECT count(*) FROM t").fetchall() == [(2,)]


@pytest.mark.slow
def test_a_load_that_is_killed_leaves_the_old_release(duck, dataset):
    first = inferledger.open(dataset)
    duck.load(dataset)
    later = republish(dataset, results=first.table("results")[:5])
    code = (
        "import os, sys; from inferledger.warehouse.load import Dataset, load_release;"
        "die = lambda said: said.startswith('lineage') and os.kill(os.getpid(), 9);"
        "load_release(Dataset(sys.argv[1]), sys.argv[2], progress=die)"
    )
    assert subprocess.run([sys.executable, "-c", code, dataset, duck.url], timeout=300).returncode == -9
    duck.assert_holds(first)
    duck.load(dataset)
    duck.assert_holds(later)
