"""Packs and a dataset that earlier releases made from the demo's data. Never change the files in tests/formats."""

import shutil
import tarfile
from pathlib import Path

import pytest

import inferledger
from inferledger.schema import TABLES
from support.cli import run
from support.forgery import members_of, repack

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture(params=["pack-1.zip", "pack-2.zip"])
def old_pack(request, tmp_path):
    return shutil.copy(FORMATS / request.param, tmp_path / "pack.zip")


@pytest.fixture
def old_dataset(tmp_path):
    with tarfile.open(FORMATS / "format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "dataset"


def test_an_old_pack_passes_with_its_page(old_pack, verify):
    verification = verify(old_pack, code=0)
    assert (verification["verdict"], verification["problems"]) == ("passed", [])
    assert verification["checked"]["page against the rows"] == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "verdict"),
    [
        ("index.html", b"Does not match.", b"Matches.", "inconclusive"),
        ("rows/results.json", b'"node_count": 1', b'"node_count": 2', "failed"),
    ],
)
def test_an_altered_old_pack_does_not_pass(old_pack, verify, name, old, new, verdict):
    members = members_of(old_pack)
    assert verify(repack(old_pack, members | {name: members[name].replace(old, new)}))["verdict"] == verdict


def test_a_new_pack_cannot_pass_for_an_old_one_or_drop_its_declarations(demo_dataset, tmp_path, verify):
    pack = tmp_path / "pack.zip"
    run("evidence", "v6.0 Cometx8/llama2-70b-99/Offline", "--dataset", demo_dataset, "--out", pack)
    members = members_of(pack)
    del members["rows/declarations.json"]
    members["pack.json"] = members["pack.json"].replace(b'"pack_format": 3', b'"pack_format": 1')
    places = verify(repack(pack, members))["places"]
    assert ("mismatch", None, None, None, "pack.json", None) in places
    assert ("mismatch", "declarations", None, None, None, None) in places


def test_a_pack_of_an_old_dataset_passes_and_says_what_it_lacks(old_dataset, tmp_path, verify):
    pack, results = tmp_path / "pack.zip", [f"v6.0 {name}/llama2-70b-99/Server" for name in ("Cometx8", "Novax4")]
    assert "A over B" in run("evidence", *results, "--dataset", old_dataset, "--out", pack).stdout
    assert verify(pack, code=0)["problems"] == []
    assert b"This release was built before" in members_of(pack)["index.html"]


@pytest.mark.slow
def test_the_next_build_upgrades_an_old_dataset(old_dataset, demo_dataset):
    before = inferledger.open(old_dataset)
    assert "lanes" not in before.stored_names and "caveats" not in before.scan_stored("rankings").collect_schema()
    run("demo", "--out", old_dataset)
    after, fresh = inferledger.open(old_dataset), inferledger.open(demo_dataset)
    assert after.manifest.parent == before.id
    for name in TABLES.keys() - {"changes"}:
        assert after.table(name).equals(fresh.table(name)), name
    run("verify", "--dataset", old_dataset)
    run("verify", "--dataset", old_dataset, "--release", before.id)
