"""MLPerf Endpoints, from a git server's branches to releases, by `build` and by the triggers."""

import json

import dagster as dg
import pytest

from inferledger.demo.curves import MadeUpCurve
from inferledger.schema import CURVE_TABLES
from inferledger_pipelines.deployment import deployment
from support.cli import run
from support.repos import commit_files, git
from support.trees import small_round

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_one_process")]

FIRST, SECOND, THIRD = (MadeUpCurve(entry=entry, nodes=entry) for entry in (1, 2, 3))
TABLE_NAMES = {table.name for table in CURVE_TABLES}


def build(*arguments, code=0):
    return json.loads(run("build", "--json", *arguments, code=code).stdout)


def cohorts(dataset):
    return dict(dataset.latest().table("curves", ["curve_id", "cohort"]).rows())


def test_a_cohort_makes_one_release_and_a_withdrawal_shows_in_diff(upstream, dataset, tmp_path):
    place = ["--dataset", dataset.store.location]
    upstream.push("v6.0", small_round(100))
    older = upstream.push_cohort("2026-11-C0", FIRST.files() | SECOND.files())
    upstream.push_cohort("under-review", THIRD.files())
    assert "endpoints" not in build()
    assert not any("endpoints" in request.path for request in upstream.requests)
    assert TABLE_NAMES.isdisjoint(dataset.latest().table_names)

    assert build("--endpoints", "--keep-sources")["endpoints"]["cohorts"] == {"2026-11-C0": older}
    assert list(dataset.latest().manifest.rounds) == ["v6.0"]
    assert upstream.token.encode() not in dataset.latest().manifest_bytes

    upstream.push_cohort("2026-11-C1", FIRST.files() | THIRD.files())
    assert build("--round", "v6.0")["release"].startswith("000003")
    assert cohorts(dataset) == {
        FIRST.curve_id: "2026-11-C0",
        SECOND.curve_id: "2026-11-C0",
        THIRD.curve_id: "2026-11-C1",
    }
    added = dataset.latest().table("changes").filter(table_name="curves")
    assert added.select("row_key", "change_type").rows() == [(THIRD.curve_id, "added")]
    upstream.push_cohort("2026-11-C1", {"NOTES.md": "Nothing that is read\n"})
    assert not build()["is_new"]

    withdrawal = upstream.push_cohort("2026-11-C0", dict.fromkeys(SECOND.files()))
    assert build("--keep-sources")["release"].startswith("000004")
    said = run("diff", *place).stdout
    assert f"endpoints cohort 2026-11-C0: {older} -> {withdrawal}" in said
    assert f"endpoints curves: 1 removed (cause: source)\n    {SECOND.curve_id}\n" in said
    assert "endpoints curve_points: 7 removed" in said
    assert f"removed {SECOND.curve_id}/r48" in run("lineage", f"{SECOND.curve_id}/r48", *place, code=2).stderr
    assert "endpoints curves: 2 added" in run("diff", 1, 4, *place).stdout
    assert "PASSED" in run("verify", *place).stdout

    (upstream.root / "endpoints_results").rename(upstream.root / "gone")
    assert "the copies kept in the dataset" in run("verify", *place, "--cache", tmp_path / "empty").stdout
    upstream.push("v6.0", small_round(110))
    built = build(code=1)
    assert (list(built["failures"]), built["rounds"]["v6.0"]["state"]) == (["endpoints"], "built")
    assert list(cohorts(dataset)) == [FIRST.curve_id, THIRD.curve_id]
    assert "endpoints" not in dataset.latest().table("changes")["round"]


def test_the_last_curve_is_withdrawn_only_when_that_is_allowed(upstream, dataset):
    upstream.push("v6.0", small_round(100))
    upstream.push_cohort("2026-11-C0", FIRST.files())
    build("--endpoints")
    upstream.push_cohort("2026-11-C0", dict.fromkeys(FIRST.files()))
    assert "--allow-shrink" in build(code=1)["failures"]["endpoints"]
    assert list(cohorts(dataset)) == [FIRST.curve_id]
    build("--allow-shrink")
    assert cohorts(dataset) == {}
    assert "endpoints curves: 1 removed" in run("diff", "--dataset", dataset.store.location).stdout
    run("verify", "--dataset", dataset.store.location)
    upstream.push_cohort("2026-11-C1", SECOND.files())
    build()
    assert list(cohorts(dataset)) == [SECOND.curve_id]


def test_a_plain_folder_is_remembered_and_neither_side_holds_back_the_other(upstream, dataset, tmp_path):
    folder = tmp_path / "my curves"
    commit_files(folder, {"README.md": "No result yet\n"})
    (folder / ".git").rename(tmp_path / "unused")
    upstream.push("v6.0", small_round(100))
    built = build("--repo", f"endpoints={folder}", code=1)
    assert "holds no curve" in built["failures"]["endpoints"]
    assert built["rounds"]["v6.0"]["state"] == "built"
    assert TABLE_NAMES.isdisjoint(dataset.latest().table_names)

    def write(curve):
        for path, text in curve.files().items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)

    write(FIRST)
    build("--repo", f"endpoints={folder}")
    assert str(tmp_path).encode() not in dataset.latest().manifest_bytes
    write(SECOND)
    upstream.withdraw("v6.0")
    assert list(build(code=1)["failures"]) == ["v6.0"]
    assert cohorts(dataset) == {FIRST.curve_id: None, SECOND.curve_id: None}
    refusal = run("export", "site", "--dataset", dataset.store.location, "--out", tmp_path / "site", code=2)
    assert "endpoints is unofficial" in refusal.stderr


def test_the_triggers_follow_it_and_retry_a_failure_later(upstream, deployed, dataset, monkeypatch):
    def scheduled(name):
        definitions = deployment()
        context = dg.build_schedule_context(on_disk, repository_def=definitions.get_repository_def())
        return [each.job_name for each in definitions.resolve_schedule_def(name).evaluate_tick(context).run_requests]

    upstream.push("v6.0", small_round(100))
    upstream.push_cohort("2026-11-C0", FIRST.files())
    with dg.instance_for_test() as on_disk:  # A schedule needs an instance on disk.
        assert scheduled("endpoints_daily") == []
        monkeypatch.setenv("INFERLEDGER_ENDPOINTS", "1")
        assert scheduled("upstream_daily") == ["build_and_publish"]
        assert scheduled("endpoints_daily") == ["build_and_publish_endpoints"]
    assert run("site", "due", "--dataset", dataset.store.location).stdout.split() == ["v6.0"]
    assert deployed.catch_up() == {"v6.0": True, "endpoints": True}
    assert deployed.instance.get_dynamic_partitions("round") == ["v6.0"]

    monkeypatch.delenv("INFERLEDGER_ENDPOINTS")
    assert "endpoints is current" in deployed.skip_message()
    git(upstream.root / "endpoints_results", "branch", "-D", "2026-11-C0")
    upstream.push("v6.0", small_round(110))
    assert deployed.catch_up() == {"v6.0": True, "endpoints": False}
    assert deployed.follow_up().success
    assert dataset.latest().manifest.endpoints.status == "failed"
    assert list(cohorts(dataset)) == [FIRST.curve_id]
    assert "attempt 2 waits until" in deployed.skip_message()


def test_materializing_every_asset_does_not_turn_it_on(upstream, deployed, dataset):
    upstream.push("v6.0", small_round(100))
    upstream.push_cohort("2026-11-C0", FIRST.files())
    deployed.instance.add_dynamic_partitions("round", ["v6.0"])
    everything = deployment().resolve_implicit_global_asset_job_def()
    assert everything.execute_in_process(instance=deployed.instance, partition_key="v6.0").success
    assert list(dataset.latest().manifest.parts) == ["v6.0"]
    assert not any("endpoints" in request.path for request in upstream.requests)
