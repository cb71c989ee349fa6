"""A site, a pack and a manifest tell nothing of private rounds or of the machine that built them."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import inferledger
from inferledger.build.settings import Settings
from inferledger.demo.logs import Run
from inferledger.derived import derived_tables
from inferledger.release.candidate import RoundUpdate
from inferledger.release.dataset import Dataset
from inferledger.release.local_facts import local_entries, publishable
from inferledger.release.manifest import RoundEntry, RoundFailure, sha256
from inferledger.release.publish import publish
from inferledger.watch.hold import find_and_hold
from support import trees
from support.audited import official_table
from support.cli import run
from support.datasets import waved_through
from support.forgery import forge, members_of
from support.repos import commit_files
from support.trees import OFFLINE, SERVER, result, small_round

OFFICIAL = small_round() | {"summary_results.json": official_table({OFFLINE: "6.0-0001", SERVER: "6.0-0001"})}
PRIVATE = result("closed/Stealth/results/proto/llama2-70b-99/Offline", Run("Offline", 500, 290))


def compare(tables):
    return waved_through(derived_tables(tables))


def add(dataset, name, files, repository=None, location=None):
    digest = sha256(repr(files).encode())
    entry = RoundEntry(repository=repository or f"inference_results_{name}", location=location, inputs_digest=digest)
    update = RoundUpdate(name, entry, waved_through(trees.curate(files, name)), may_shrink=True)
    return publish(Dataset(dataset), [update], compare=compare).release


def export(dataset, *arguments, code=0):
    return run("export", "site", "--dataset", dataset, "--out", dataset.with_name("site"), *arguments, code=code)


def published_bytes(folder):
    """With Parquet unpacked, since compression would hide a text."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return b"".join(
        pl.read_parquet(path).write_csv().encode() if path.suffix == ".parquet" else path.read_bytes() for path in files
    )


@pytest.mark.parametrize(
    ("name", "files", "repository", "reason"),
    [
        ("v7.0", PRIVATE, "lab", "no table of official results"),
        ("v6.0", PRIVATE, None, "no table of official results"),
        ("v4.1", PRIVATE, "lab", "it has one submitter"),
        ("v6.0", OFFICIAL | PRIVATE, None, "has no result of Stealth"),
    ],
)
def test_a_private_tree_is_refused_under_any_name(tmp_path, name, files, repository, reason):
    add(tmp_path / "d", name, files, repository)
    refusal = export(tmp_path / "d", code=2).stderr
    assert f"{name} is unofficial" in refusal and reason in refusal and "a dataset of their own" in refusal
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("private", [PRIVATE, small_round(500.0)], ids=["other results", "the same ids"])
def test_a_replaced_private_round_is_still_refused_even_once_pruned(tmp_path, private, monkeypatch):
    dataset = tmp_path / "d"
    first = add(dataset, "v6.0", private)
    add(dataset, "v6.0", OFFICIAL)
    monkeypatch.setenv("INFERLEDGER_INCLUDE_UNOFFICIAL", "true")  # That one is for the questions.
    assert f"unofficial in release {first.id}" in export(dataset, code=2).stderr
    run("releases", "prune", "--keep", 1, "--dataset", dataset)
    assert f"unofficial in release {first.id}" in export(dataset, code=2).stderr
    export(dataset, "--include-unofficial")


def test_the_demo_exports(demo_dataset, tmp_path):
    run("export", "site", "--dataset", demo_dataset, "--out", tmp_path / "site")
    assert inferledger.open(tmp_path / "site").manifest.synthetic


def test_an_older_manifest_with_a_path_is_exported_only_when_asked_for(tmp_path):
    dataset, place = tmp_path / "d", "/home/pat/mirror/inference_results_v6.0"
    add(dataset, "v6.0", OFFICIAL)
    forge(dataset, manifest_edit=lambda manifest: manifest["rounds"]["v6.0"].update(location=place))
    old = inferledger.open(dataset)
    assert "/home/pat" not in run("export", "openlineage", "--dataset", dataset).stdout

    new = add(dataset, "v4.1", small_round())
    assert b"/home/pat" not in new.manifest_bytes and local_entries(new)["v6.0"].location == place
    refusal = export(dataset, code=2).stderr
    assert old.id in refusal and new.id not in refusal and "--include-local-paths" in refusal
    export(dataset, "--include-local-paths")


@pytest.mark.parametrize(
    ("error", "kept"),
    [
        ("There is no folder at /home/pat smith/tree. Check the path.", "There is no folder at "),
        ("Can't write ('../pat/work')", "Can't write "),
        ("fatal: file:///home/pat/x is gone", "fatal: "),
        ("Can't reach pat@box:trees/x", "Can't reach "),
        ("Validation failed. keys, in v7.0/closed/pat/results/x", "Validation failed. keys, in "),
    ],
)
def test_a_failures_private_part_stays_beside_the_manifest(tmp_path, error, kept):
    release = add(tmp_path, "v6.0", OFFICIAL, location="/home/pat/v6")
    release = publish(release.dataset, [], [RoundFailure("v6.0", error)], compare=compare).release
    assert release.manifest.rounds["v6.0"].error.startswith(f"{kept}[") and b"pat" not in release.manifest_bytes
    entry = local_entries(release)["v6.0"]
    assert (entry.error, entry.location) == (error, "/home/pat/v6")


@pytest.mark.parametrize("text", ["https://github.com/mlcommons/x", "git@github.com:mlcommons/x", "0 tokens/s / 2"])
def test_a_public_address_stays_in_the_manifest(text):
    assert publishable(entry := RoundEntry(location=text, error=text)) == entry


def test_a_private_trees_hold_is_not_noted_in_the_published_file(tmp_path):
    commit_files(tmp_path / "base/inference_results_v6.0", OFFICIAL)
    commit_files(tmp_path / "lab", PRIVATE)
    places = {"source": str(tmp_path / "base"), "out": str(tmp_path / "d"), "cache": tmp_path / "cache"}
    settings = Settings(**places, rounds={"v6.0": None}, repos={"v7.0": str(tmp_path / "lab")})
    now, hold = datetime.now(UTC), timedelta(days=14)
    for moment in (now, now + timedelta(days=1)):
        assert find_and_hold(settings, hold, moment, 60).held_until == {"v7.0": now + hold}
    assert list(json.loads((tmp_path / "d/first_seen.json").read_text())) == ["v6.0"]


@pytest.mark.slow
def test_a_build_publishes_no_path_and_a_pack_no_other_round(tmp_path):
    home, dataset = tmp_path / "pats home", tmp_path / "d"
    commit_files(home / "inference_results_v6.0", OFFICIAL)
    private_commit = commit_files(home / "skunkworks", PRIVATE)
    run("build", "--source", home, "--out", dataset)
    export(dataset)
    assert str(tmp_path).encode() not in published_bytes(tmp_path / "site") + published_bytes(dataset / "releases")

    run("build", "--repo", f"v7.0={home / 'skunkworks'}", "--out", dataset)
    moved = shutil.move(dataset, tmp_path / "moved")
    assert f"{home}/skunkworks at commit" in run("verify", "--dataset", moved).stdout
    run("evidence", f"v6.0/{SERVER}", "--dataset", moved, "--out", pack := tmp_path / "pack.zip")
    run("verify", pack, "--dataset", moved)
    packed, manifest = b"".join(members_of(pack).values()), inferledger.open(moved).manifest
    hashes = (manifest.parent, manifest.parent_manifest_sha256, manifest.files["results.parquet"].sha256)
    secrets = ("v7.0", "skunkworks", "Stealth", private_commit, "pats home", *hashes)
    assert [secret for secret in secrets if secret.encode() in packed] == []
