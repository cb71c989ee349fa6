import json
import os
import shlex
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

import inferledger
from support.cli import PROGRAM, run
from support.datasets import history, publish_round
from support.programs import program
from support.repos import commit_files
from support.trees import small_round

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
WORKFLOW = yaml.safe_load((ROOT / ".github/workflows/site.yml").read_text())


@pytest.fixture
def source(tmp_path, monkeypatch):
    commit_files(tmp_path / "source/inference_results_v6.0", small_round())
    monkeypatch.setenv("INFERLEDGER_SOURCE", str(tmp_path / "source"))
    return tmp_path / "source"


def backdate(folder, round_name, days):
    path = folder / "first_seen.json"
    moment = datetime.now(UTC) - timedelta(days=days)
    path.write_text(json.dumps(json.loads(path.read_text()) | {round_name: moment.isoformat()}))


def test_actionlint_passes_the_workflows():
    command = [program("actionlint", ROOT / ".tools/bin"), *(ROOT / ".github/workflows").glob("*.yml")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_job_runs_until_the_owner_turns_it_on():
    first_jobs = [job for job in WORKFLOW["jobs"].values() if "needs" not in job]
    assert [job["if"] for job in first_jobs] == ["vars.PUBLISH_SITE == 'true'"]


def test_a_new_round_is_due_after_its_hold_or_when_pinned(source, tmp_path, monkeypatch):
    def due(code=0):
        return run("site", "due", "--dataset", tmp_path / "d", code=code)

    monkeypatch.setenv("INFERLEDGER_HOLD_DAYS", "14")
    publish_round(tmp_path / "d", "v6.0", 100.0)
    commit_files(source / "inference_results_v6.1", small_round())
    assert "v6.1 is held until" in due().stderr
    backdate(tmp_path / "d", "v6.1", 13.9)
    assert due().stdout == "v6.0\n"
    with monkeypatch.context() as patch:
        patch.setenv("INFERLEDGER_ROUND", "v6.1")
        assert due(code=1).stdout == ""
        patch.setenv("INFERLEDGER_PIN", "v6.1@main")
        assert due().stdout == "v6.1@main\n"
    backdate(tmp_path / "d", "v6.1", 14.1)
    assert due().stdout == "v6.0 v6.1\n"


def test_the_workflows_steps_keep_the_history_and_the_hold(source, host, tmp_path_factory):
    folder, url = host
    steps = [step["run"].split() for step in WORKFLOW["jobs"]["build"]["steps"] if "run" in step]

    def scheduled_run(start):
        """On a fresh machine, which has only what it restores."""
        machine = tmp_path_factory.mktemp("runner")
        settings = ["-f", ROOT / "deploy/site.mk", f"SITE_PROGRAM={shlex.join(PROGRAM)}", "SITE_NEEDS="]
        variables = os.environ | {"SITE_URL": url, "SITE_START": start, "INFERLEDGER_CACHE": str(machine / "cache")}
        variables["INFERLEDGER_SITE_INCLUDE_UNOFFICIAL"] = "true"  # The made-up rounds have no official table.
        for command in steps:
            done = subprocess.run([*command, *settings], cwd=machine, env=variables, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(machine / "public", folder, ignore=shutil.ignore_patterns(".*"))
        return history(url), list(inferledger.open(url).manifest.rounds)

    first, rounds = scheduled_run("true")
    assert (len(first), rounds) == (1, ["v6.0"])
    commit_files(source / "inference_results_v6.1", small_round())
    assert scheduled_run("false") == (first, ["v6.0"])
    backdate(folder, "v6.1", 15)
    later, rounds = scheduled_run("false")
    assert (later[:-1], rounds) == (first, ["v6.0", "v6.1"])


@pytest.mark.parametrize(("keep", "pruned"), [("", 0), ("2", 3)])
def test_an_export_prunes_only_when_told_to(tmp_path, keep, pruned):
    for rate in range(1, 6):
        publish_round(tmp_path / "site-dataset", "v6.0", float(rate))
    settings = ["-f", ROOT / "deploy/site.mk", f"SITE_PROGRAM={shlex.join(PROGRAM)}", "SITE_NEEDS="]
    variables = os.environ | {"SITE_URL": "https://example.org/a", "INFERLEDGER_SITE_INCLUDE_UNOFFICIAL": "true"}
    variables |= {"SITE_KEEP": keep} if keep else {}
    done = subprocess.run(["make", "site-export", *settings], cwd=tmp_path, env=variables, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert len(list((tmp_path / "public/releases").glob("*/results.parquet"))) == 5 - pruned
