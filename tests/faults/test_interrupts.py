"""Ctrl-C stops a command at once, with one line. A worker that dies fails its own round alone."""

import math
import os
import signal
import subprocess
import time

import psutil
import pytest

from inferledger_pipelines.workers import worker_count
from support.children import PATIENCE
from support.cli import PROGRAM
from support.datasets import history, rates

pytestmark = pytest.mark.slow


def start(*arguments):
    command = [*PROGRAM, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


def press_ctrl_c(process, number=signal.SIGINT):
    """What the process says from now on. None of its descendants may stay."""
    descendants = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, number)
    _, said = process.communicate(timeout=PATIENCE)
    _, alive = psutil.wait_procs(descendants, timeout=30)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert process.returncode == 130, said
    assert "Traceback" not in said
    return said


@pytest.mark.parametrize("rounds", [["v4.1"], ["v4.1", "v5.1"]], ids=["one round", "two rounds"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_while_a_round_is_fetched(site, rounds, number):
    for name in rounds:
        site.push(name, 50)
    site.server.stall_packs = math.inf
    build = start(*site.call(rounds=rounds))
    assert site.server.stalled.wait(PATIENCE)
    said = press_ctrl_c(build, number)
    assert said.endswith("\nInterrupted.\n") and "failed" not in said
    assert len(history(site.out)) == 1


@pytest.mark.parametrize("rounds", [["v6.0"], ["v5.1", "v6.0"]], ids=["one round", "two rounds"])
@pytest.mark.parametrize("after", ["v6.0: reading", "publishing"])
def test_while_dagster_loads_or_publishes(site, rounds, after):
    site.push("v5.1", 50)
    build = start(*site.call(rounds=rounds))
    assert any(line.startswith(after) for line in build.stderr)
    time.sleep(0.2)
    assert press_ctrl_c(build) == "Interrupted.\n"
    assert len(history(site.out)) == 1


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM range(10000000000000) a WHERE hash(a.range) = 1",
        "SELECT * FROM range(10000000000000) a WHERE a.range < 200000 OR hash(a.range) = 1",
    ],
    ids=["before its first row", "between its rows"],
)
def test_in_a_query(demo_dataset, sql):
    """Several at once, since it is chance which of DuckDB's threads takes the work."""
    queries = [start("query", sql, "--csv", "--dataset", demo_dataset) for _ in range(3)]
    try:
        while any(psutil.Process(query.pid).cpu_times().user < 3 for query in queries):
            assert all(query.poll() is None for query in queries)
            time.sleep(0.1)
        assert [press_ctrl_c(query) for query in queries] == ["Interrupted.\n"] * 3
    finally:
        for query in queries:
            query.kill()


@pytest.mark.skipif(worker_count() < 2, reason="rounds run one at a time on one core")
def test_a_worker_that_is_killed_fails_only_its_round(site):
    site.push("v4.1", 40)
    site.push("v5.1", 50)
    site.server.stall_packs = 1
    build = start(*site.call(rounds=["v4.1", "v5.1"]))
    assert site.server.stalled.wait(PATIENCE)
    assert any("parsed, curated" in line for line in build.stderr)
    fetch = next(each for each in psutil.Process(build.pid).children(recursive=True) if each.name() == "git")
    fetch.parent().kill()
    os.killpg(fetch.pid, signal.SIGKILL)
    _, said = build.communicate(timeout=PATIENCE)
    assert (build.returncode, "Its process was killed" in said) == (1, True)
    assert len(rates(site.out)) == 2
