import json
import shutil

import pytest

import inferledger
from inferledger.errors import DamagedReleaseError, PrunedReleaseError
from inferledger.release.dataset import Dataset
from inferledger.release.retention import pin, prune
from support.cli import run
from support.datasets import assert_tidy, contents, history, publish_round, rates
from support.histories import releases


def states(location):
    return [line.split()[4] for line in run("releases", "--dataset", location).stdout.splitlines()[1:]]


def test_pruning_spares_the_newest_and_the_pinned(location):
    ids = releases(location, 4)
    assert run("releases", "pin", "1", "--dataset", location).stdout == f"Release {ids[0]} is pinned.\n"
    said = run("releases", "prune", "--keep", 2, "--dataset", location).stdout.splitlines()
    assert said[:2] == [f"Pruned {ids[1]}.", f"{ids[0]} is pinned, and stays."]
    assert states(location) == ["pinned", "pruned", "-", "latest"]
    listed = json.loads(run("releases", "--dataset", location, "--json").stdout)
    assert [(r["release"], r["pinned"], r["pruned"]) for r in listed[:2]] == [
        (ids[0], True, False),
        (ids[1], False, True),
    ]
    assert [rates(location, number)["v6.0"] for number in "134"] == [100, 300, 400]
    assert Dataset(location).store.names(f"releases/{ids[1]}") == ["changes.parquet", "manifest.json"]
    assert run("releases", "prune", "--keep", 2, "--dataset", location).stdout.endswith("nothing to prune.\n")

    run("releases", "unpin", ids[0], "--dataset", location)
    run("releases", "prune", "--keep", 0, "--dataset", location)
    assert states(location) == ["pruned", "pruned", "pruned", "latest"]
    publish_round(location, "v5.1", 50)
    assert rates(location) == {"v5.1": 50, "v6.0": 400}
    assert_tidy(location)


@pytest.mark.parametrize("gone", [0, 1])
def test_listing_pruning_and_publishing_go_on_past_a_removed_folder(tmp_path, caplog, gone):
    ids = releases(tmp_path, 3)
    leftover = f"00000{gone + 1}-000000000bad"
    for key in (f".unpublished/{leftover}", f"releases/{leftover}/results.parquet"):
        Dataset(tmp_path).store.write(key, b"")
    shutil.rmtree(tmp_path / "releases" / ids.pop(gone))
    assert states(tmp_path) == ["-", "latest"]
    assert prune(Dataset(tmp_path), 1).pruned == ids[:1]
    ids.append(publish_round(tmp_path, "v6.0", 400).release.id)
    assert (history(tmp_path), caplog.text) == (ids, "")
    assert_tidy(tmp_path)


def test_a_pruned_release_is_not_a_damaged_one(tmp_path):
    releases(tmp_path, 3)
    release = inferledger.open(tmp_path, "2")
    assert not release.is_pruned
    prune(Dataset(tmp_path), 1)
    assert release.is_pruned
    assert (
        release.table("changes")
        .filter(table_name="results", new_value="200.0", column_name="samples_per_second")
        .height
        == 1
    )
    for name in release.manifest.files.keys() - {"changes.parquet"}:
        with pytest.raises(PrunedReleaseError):
            release.read(name)
    for call in (("query", "select * from results", "--release", "2"), ("releases", "pin", "2")):
        assert f"{release.id} was pruned" in run(*call, "--dataset", tmp_path, code=1).stderr

    (tmp_path / release.key("changes.parquet")).unlink()
    with pytest.raises(DamagedReleaseError):
        inferledger.open(tmp_path, "2").table("changes")


def test_a_dry_run_tells_what_the_real_one_does(tmp_path):
    def size():
        return sum(path.stat().st_size for path in tmp_path.glob("releases/*/*"))

    ids = releases(tmp_path, 2)
    call, before, size_before = (
        ("releases", "prune", "--keep", 1, "--dataset", tmp_path, "--json"),
        contents(tmp_path),
        size(),
    )
    told = json.loads(run(*call, "--dry-run").stdout)
    assert contents(tmp_path) == before
    done = json.loads(run(*call).stdout)
    assert done == told | {"dry_run": False}
    assert (done["pruned"], done["freed_bytes"]) == (ids[:1], size_before - size())


def test_options_may_come_before_the_subcommand(tmp_path, monkeypatch):
    for name in ("meant", "other"):
        releases(tmp_path / name, 2)
    monkeypatch.setenv("INFERLEDGER_DATASET", str(tmp_path / "other"))
    assert json.loads(run("releases", "--dataset", tmp_path / "meant", "--json", "prune", "--keep", 1).stdout)["pruned"]
    assert (states(tmp_path / "meant")[0], states(tmp_path / "other")[0]) == ("pruned", "-")


@pytest.mark.parametrize(
    ("file", "complaint"),
    [("latest/lineage.parquet", "is damaged: lineage.parquet"), ("retention.json", "retention.json in")],
)
def test_a_damaged_dataset_is_not_pruned(tmp_path, file, complaint):
    releases(tmp_path, 2)
    (tmp_path / file).write_text("{")
    before = contents(tmp_path)
    assert complaint in run("releases", "prune", "--keep", 1, "--dataset", tmp_path, code=1).stderr
    assert contents(tmp_path) == before


def test_pruning_first_moves_a_link_that_a_killed_build_left_behind(tmp_path):
    old, _ = releases(tmp_path, 2)
    (tmp_path / "latest").unlink()
    (tmp_path / "latest").symlink_to(f"releases/{old}")
    prune(Dataset(tmp_path), 1)
    assert (tmp_path / "latest" / "results.parquet").is_file()


@pytest.mark.parametrize("call", [("prune",), ("prune", "--keep", "-1"), ("pin", "7"), ("pin", "../x"), ("unpin", "")])
def test_a_wrong_call_changes_nothing(tmp_path, call):
    releases(tmp_path, 2)
    before = contents(tmp_path)
    run("releases", *call, "--dataset", tmp_path, code=2)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("call", [("prune", "--keep", "1"), ("pin", "1")])
def test_no_dataset_is_made_where_there_is_none(tmp_path, call):
    assert "There is no dataset" in run("releases", *call, "--dataset", tmp_path / "none", code=1).stderr
    assert not (tmp_path / "none").exists()


def just_before_the_swap(s3, act):
    def hook(request):
        if request == ("PUT", "retention.json"):
            s3.before = lambda request: None
            act()

    s3.before = hook


def test_a_pin_that_overtakes_a_pruning_holds(s3):
    ids = releases(s3.url(), 3)
    just_before_the_swap(s3, lambda: pin(inferledger.open(s3.url(), "1")))
    assert prune(Dataset(s3.url()), 1)[:2] == ([ids[1]], [ids[0]])
    assert rates(s3.url(), "1") == {"v6.0": 100}


def test_a_pin_that_a_pruning_overtakes_fails(s3):
    releases(s3.url(), 2)
    just_before_the_swap(s3, lambda: prune(Dataset(s3.url()), 1))
    with pytest.raises(PrunedReleaseError):
        pin(inferledger.open(s3.url(), "1"))
    assert states(s3.url()) == ["pruned", "latest"]


def test_a_release_that_overtakes_a_pruning_stays(s3):
    releases(s3.url(), 2)
    just_before_the_swap(s3, lambda: publish_round(s3.url(), "v6.0", 300))
    assert prune(Dataset(s3.url()), 1).pruned == history(s3.url())[:1]
    assert rates(s3.url()) == {"v6.0": 300}
