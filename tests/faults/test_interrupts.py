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


def test_in_a_query(demo_dataset):
    sql = "SELECT count(*) FROM range(10000000000000) a WHERE hash(a.range) = 1"
    query = start("query", sql, "--dataset", demo_dataset)
    while psutil.Process(query.pid).cpu_times().user < 4:
        time.sleep(0.1)
    assert press_ctrl_c(query) == "Interrupted.\n"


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
