"""An audit after upstream, the dataset and the code have all moved on."""

import json
import shlex
import shutil

import polars as pl
import pytest

import inferledger
from support.audited import BIG, OFFLINE_ID, SERVER_ID
from support.cli import run
from support.forgery import forge, made_by_other_code, members_of, repack, setting
from support.releases import republish
from support.repos import commit_files
from support.trees import SERVER

BIG_ID = f"v6.0/{BIG}"
FIRST_RELEASE = {"code_version": "2085a9b31cbcfce4", "catalog_version": "a89943fba6638858"}
CAUSES_THAT_FIT = {"changes": setting("cause", "source+catalog+code", cause="source")}


def made_by_the_first_release(manifest):
    for entry in manifest["rounds"].values():
        entry |= FIRST_RELEASE | {"code_commit": None}


@pytest.fixture
def pack(dataset, tmp_path):
    """Of release 1, which release 2 corrects."""
    run("evidence", SERVER_ID, "v5.1 Offline", "--release", 1, "--out", tmp_path / "pack.zip")
    return tmp_path / "pack.zip"


def statuses(verification):
    return {since["result_id"][:4]: since["status"] for since in verification["since"]}


def test_a_pack_passes_and_says_first_what_was_corrected(pack, dataset, verify):
    verification, latest = verify(pack, "--dataset", dataset, code=0), inferledger.open(dataset)
    assert statuses(verification) == {"v5.1": "unchanged", "v6.0": "changed"}
    printed = run("verify", pack).stdout
    assert printed.startswith("Since the pack was made") and f"release {latest.id} of" in printed
    assert "results.public_id: 6.0-0001 -> 6.0-0002" in printed
    assert set(statuses(verify(pack, "--release", 1, code=0)).values()) == {"unchanged"}
    run("releases", "prune", "--keep", 1)
    assert verify(pack, code=0)["since"] == verification["since"]


@pytest.mark.slow
def test_a_withdrawn_result_is_named_with_the_release_that_removed_it(pack, dataset, source, tmp_path, verify):
    repo = shutil.copytree(source / "inference_results_v6.0", tmp_path / "inference_results_v6.0")
    shutil.rmtree(repo / SERVER)
    commit_files(repo, {})
    run("build", "--repo", f"v6.0={repo}", "--out", dataset, "--allow-shrink")
    latest = inferledger.open(dataset)
    assert statuses(verify(pack, code=0))["v6.0"] == "removed"
    assert f"{SERVER_ID} was WITHDRAWN" in run("verify", pack).stdout.partition("Verifying")[0]
    for name in (SERVER_ID, SERVER, "box Server"):
        refusal = run("lineage", name, code=2).stderr
        assert f"Release {latest.id} of {latest.published_at:%Y-%m-%d} removed {SERVER_ID}" in refusal
    run("lineage", SERVER_ID, "--release", latest.manifest.parent)


def test_a_dataset_without_the_packs_release_is_compared_as_it_stands(pack, dataset, demo_dataset, verify):
    shutil.rmtree(dataset / "releases" / inferledger.open(dataset).manifest.parent)
    assert statuses(verify(pack, code=0)) == {"v5.1": "unchanged", "v6.0": "different"}
    assert set(statuses(verify(pack, "--dataset", demo_dataset, code=0)).values()) == {"absent"}


def test_only_a_dataset_that_is_asked_for_has_to_be_there(pack, dataset, verify):
    shutil.rmtree(dataset)
    assert verify(pack, code=0)["since"] is None
    assert "There is no dataset" in run("verify", pack, "--dataset", dataset, code=1).stderr


def test_the_dataset_refutes_a_pack_that_borrows_its_releases_id(dataset, tmp_path, verify):
    honest = shutil.copytree(dataset, tmp_path / "honest", symlinks=True)
    forge(dataset, {"findings": lambda frame: frame.remove(result_id=SERVER_ID, code="stray_log")}, made_by_other_code)
    forge(dataset, {"results": setting("is_primary", False, result_id=SERVER_ID)})
    run("evidence", SERVER_ID, "--out", pack := tmp_path / "pack.zip")
    ids = [inferledger.open(each).id.encode() for each in (dataset, honest)]
    repack(pack, {name: data.replace(*ids) for name, data in members_of(pack).items()})
    problems = verify(pack, "--dataset", honest)["problems"]
    assert {"results", None} <= {problem["table"] for problem in problems if ids[1].decode() in problem["message"]}


def test_a_pack_is_written_though_an_earlier_releases_folder_is_gone(dataset, tmp_path):
    shutil.rmtree(dataset / "releases" / inferledger.open(dataset).manifest.parent)
    run("evidence", SERVER_ID, "--out", tmp_path / "pack.zip")


def test_the_verdict_gives_what_is_proven_then_the_values_then_the_command(dataset, source, verify):
    forge(dataset, {"results": setting("software", "Other", result_id=OFFLINE_ID)}, made_by_the_first_release)
    printed = run("verify", "--source", source, code=1).stdout
    parts = ("Proven", "with the same scores", "results.software: 1", "it is 'Other'", "commit b0df703", "To settle it")
    assert sorted(parts, key=printed.index) == list(parts)
    (command,) = verify("--source", source)["settle"]
    assert "@b0df703ce71d1dfc221252d443e8cf180067b96e" in command
    release = inferledger.open(dataset).id
    assert shlex.split(command)[-6:] == ["--dataset", str(dataset), "--release", release, "--source", str(source)]


@pytest.mark.parametrize(("recorded", "commands"), [("a" * 40, 1), ('x"; echo "', 0)])
def test_only_a_commits_id_gets_from_a_manifest_into_the_command(dataset, verify, recorded, commands):
    def edit(manifest):
        manifest["rounds"]["v6.0"] |= {"code_version": "other", "code_commit": recorded}

    forge(dataset, {"results": setting("software", "Other", result_id=OFFLINE_ID)}, edit)
    assert sum(recorded in command for command in verify()["settle"]) == commands


def test_what_later_code_adds_is_no_difference(dataset, verify):
    older = {
        "findings": lambda frame: frame.remove(code="stray_log"),
        "results": lambda frame: frame.drop("engine"),
        "lineage": lambda frame: frame.remove(column_name="engine"),
    }
    forge(dataset, older | CAUSES_THAT_FIT, made_by_the_first_release)
    assert "Findings that are no caveat, that today's code adds: 1 stray_log." in verify(code=0)["not_covered"]


@pytest.mark.parametrize(
    "edits",
    [
        {"results": lambda frame: frame.drop("is_valid")},
        {"results": setting("precision", None, result_id=BIG_ID)},
        {"findings": lambda frame: frame.remove(code="not_in_official_table")},
        {"findings": setting("message", "A record.", code="stray_log")},
        {"compliance": lambda frame: frame.clear()},
        {"declarations": lambda frame: frame.tail(-1)},
        {"lineage": lambda frame: frame.remove(result_id=BIG_ID, column_name="score")},
    ],
    ids=["column", "value", "caveat", "remark", "test", "declaration", "lineage"],
)
def test_claiming_a_released_version_makes_no_alteration_pass(dataset, verify, edits):
    forge(dataset, edits | CAUSES_THAT_FIT, made_by_the_first_release)
    assert verify()["verdict"] in ("failed", "inconclusive")


def test_a_column_that_a_later_release_adds_is_no_news(pack, dataset, verify):
    members = members_of(pack)
    rows = [{k: v for k, v in row.items() if k != "engine"} for row in json.loads(members["rows/results.json"])]
    repack(pack, members | {"rows/results.json": json.dumps(rows).encode()})
    changes = inferledger.open(dataset).table("changes").filter(table_name="results").head(1)
    republish(dataset, changes=changes.with_columns(row_key=pl.lit(SERVER_ID), column_name=pl.lit("engine")))
    columns = {change["column_name"] for since in verify(pack)["since"] for change in since["changes"]}
    assert "public_id" in columns and "engine" not in columns
