import math
from datetime import UTC, datetime, timedelta

import dagster as dg
import duckdb
import pytest
import yaml

from inferledger.build.plan import RoundRun
from inferledger.build.versions import code_version
from inferledger.catalog.rounds import known_rounds
from inferledger.errors import UsageError
from inferledger.sources import next_rounds
from inferledger.warehouse.load import loaded_release
from inferledger_pipelines import triggers
from inferledger_pipelines.deployment import deployment
from support import cli
from support.dagster_home import REPOSITORY
from support.datasets import publish_round
from support.repos import git, remove_blob
from support.trees import DETAIL, OFFLINE, SERVER, small_round

pytestmark = pytest.mark.slow
NEXT = next_rounds(known_rounds()[-1])[0]


@pytest.fixture
def later(monkeypatch):
    """Moves the triggers' clock ahead of the real one."""

    def move(**amount):
        class Clock(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.now(zone) + timedelta(**amount)

        monkeypatch.setattr(triggers, "datetime", Clock)

    return move


def running():
    repository = deployment().get_repository_def()
    return {t.name for t in (*repository.sensor_defs, *repository.schedule_defs) if t.default_status.name == "RUNNING"}


@pytest.mark.parametrize(
    ("trigger", "also"),
    [("", set()), ("sensor", {"upstream_changes"}), ("schedule", {"upstream_daily", "endpoints_daily"})],
)
def test_nothing_contacts_the_source_unless_it_is_switched_on(upstream, monkeypatch, trigger, also):
    monkeypatch.setenv("INFERLEDGER_TRIGGER", trigger)
    assert running() == {"catalog_rounds", "publish_after_failure"} | also
    assert not upstream.requests


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TRIGGER", "hourly"),
        ("POLL_SECONDS", "0"),
        ("RETRY_SECONDS", "soon"),
        ("HOLD_DAYS", "nan"),
        ("CRON", "every day"),
        ("PIN", "v6.0"),
        ("PIN", "v5.1@other"),
        ("WEBHOOK", "hooks.example.invalid/secret"),
        ("BROKER", "redis://:secret@127.0.0.1:1"),
    ],
)
def test_a_wrong_variable_is_named_when_the_definitions_load(monkeypatch, name, value):
    monkeypatch.setenv("INFERLEDGER_ROUND", "v5.1@main")
    monkeypatch.setenv(f"INFERLEDGER_{name}", value)
    with pytest.raises(UsageError, match=f"INFERLEDGER_{name}") as error:
        deployment()
    assert "secret" not in str(error.value)


def test_the_catalogs_rounds_become_partitions_once(upstream):
    first = triggers.catalog_rounds(dg.build_sensor_context())
    assert first.dynamic_partitions_requests[0].partition_keys == known_rounds()
    assert not triggers.catalog_rounds(dg.build_sensor_context(cursor=first.cursor)).dynamic_partitions_requests
    assert not upstream.requests


def test_a_pin_rolls_a_round_back_and_holds_for_runs_started_by_hand(deployed, upstream, dataset, monkeypatch):
    first = upstream.push("v6.0", small_round())
    assert deployed.catch_up() == {"v6.0": True}
    assert deployed.skip_message() == f"v6.0 is current: commit {first[:12]}."
    second = upstream.push("v6.0", small_round(120))
    (request,) = deployed.requests()
    assert request.run_key == deployed.requests()[0].run_key
    upstream.push("v6.0", small_round(130))
    assert deployed.launch(request).success
    assert dataset.latest().manifest.rounds["v6.0"].commit == second

    monkeypatch.setenv("INFERLEDGER_PIN", f"v6.0@{first}")
    assert deployed.catch_up() == {"v6.0": True}
    assert deployed.run(name="v6.0").success
    assert dataset.latest().manifest.rounds["v6.0"].commit == first
    assert deployed.due() == []


def test_what_a_run_by_hand_published_stays_until_the_source_changes(deployed, upstream, dataset):
    first = upstream.push("v6.0", small_round())
    upstream.push("v6.0", small_round(120))
    deployed.catch_up()
    assert deployed.run(name="v6.0", run_config=RoundRun("v6.0", first).config()).success
    assert deployed.skip_message().startswith("v6.0 is held")
    upstream.push("v6.0", small_round(130))
    assert deployed.due() == ["v6.0"]


def test_a_round_whose_run_by_hand_failed_is_not_current(deployed, upstream):
    upstream.push("v6.0", small_round())
    deployed.catch_up()
    assert not deployed.run(name="v6.0", run_config=RoundRun("v6.0", "no-such-tag").config()).success
    assert deployed.shown() == {"v6.0": "FAILED"}
    assert deployed.catch_up() == {"v6.0": True}
    assert (deployed.shown(), deployed.due()) == ({"v6.0": "MATERIALIZED"}, [])


def test_files_that_the_source_lacked_are_asked_for_again(deployed, upstream, dataset, later):
    upstream.push("v6.0", small_round())
    remove_blob(repo := upstream.root / "inference_results_v6.0", f"{OFFLINE}/{DETAIL}")
    assert deployed.catch_up() == deployed.catch_up() == {"v6.0": True}
    assert "the source lacked 1 of its files; attempt 2 waits" in deployed.skip_message()
    git(repo, "hash-object", "-w", f"{OFFLINE}/{DETAIL}")
    later(minutes=10)
    assert deployed.catch_up() == {"v6.0": True}
    assert dataset.latest().manifest.rounds["v6.0"].unavailable_files == 0
    assert deployed.due() == []


def test_what_build_has_published_is_current(deployed, upstream):
    upstream.push("v6.0", small_round())
    cli.run("build")
    assert deployed.due() == []


def test_the_sensor_and_the_site_share_one_hold(deployed, upstream, monkeypatch, later, tmp_path):
    monkeypatch.setenv("INFERLEDGER_HOLD_DAYS", "14")
    upstream.push("v6.0", small_round())
    upstream.push(NEXT, small_round())
    assert cli.run("site", "due", "--dataset", tmp_path / "dataset").stdout == "v6.0\n"
    later(days=14)
    assert deployed.due() == ["v6.0", NEXT]


def test_a_new_round_is_held_and_an_old_one_is_not(deployed, upstream, monkeypatch, later):
    monkeypatch.setenv("INFERLEDGER_HOLD_DAYS", "14")
    upstream.push("v6.0", small_round())
    upstream.push(NEXT, small_round())
    assert deployed.due() == ["v6.0"]
    assert deployed.instance.get_dynamic_partitions("round") == ["v6.0", NEXT]
    later(days=13)
    commit = upstream.push(NEXT, small_round(120))
    assert deployed.due() == ["v6.0"]
    upstream.withdraw(NEXT)
    assert deployed.due() == ["v6.0"]
    upstream.restore(NEXT)
    later(days=14)
    assert deployed.due() == ["v6.0", NEXT]
    later(days=0)
    monkeypatch.setenv("INFERLEDGER_PIN", f"{NEXT}@{commit}")
    assert deployed.due() == ["v6.0", NEXT]


def test_a_known_round_that_vanishes_fails_a_run_and_stops_no_other(deployed, upstream, dataset):
    upstream.missing_status = 401
    assert "No round is at" in deployed.skip_message()
    commit = upstream.push("v5.1", small_round())
    assert deployed.catch_up() == {"v5.1": True}
    upstream.withdraw("v5.1")
    upstream.push("v6.0", small_round())
    assert deployed.catch_up() == {"v5.1": False, "v6.0": True}
    assert "inference_results_v5.1" in deployed.skip_message()
    assert dataset.latest().manifest.rounds["v5.1"].commit == commit
    assert upstream.token not in deployed.stored() + deployed.skip_message()
    upstream.restore("v5.1")
    assert deployed.due() == ["v5.1"]


def test_a_source_that_has_never_answered_fails_the_tick(deployed, upstream):
    upstream.errors = math.inf
    with pytest.raises(dg.Failure, match="503"):
        deployed.tick()


def test_a_failed_run_is_tried_again_after_a_growing_wait(deployed, upstream, dataset, later):
    commit, upstream.drop_packs = upstream.push("v6.0", small_round()), 2
    assert deployed.catch_up() == {"v6.0": False}
    assert "attempt 2 waits until" in deployed.skip_message()
    later(minutes=10)
    assert deployed.catch_up() == {"v6.0": False}
    assert deployed.due() == []
    later(minutes=20)
    assert deployed.catch_up() == {"v6.0": True}
    assert dataset.latest().manifest.rounds["v6.0"].commit == commit


@pytest.mark.parametrize(("removed", "why"), [("closed/Acme/results", "round_has_results"), (SERVER, "would shrink")])
def test_a_refused_round_fails_its_run_and_is_recorded(deployed, upstream, dataset, removed, why):
    good = upstream.push("v6.0", small_round())
    assert deployed.catch_up() == {"v6.0": True}
    upstream.push("v6.0", {path: None for path in small_round() if path.startswith(removed)})
    assert deployed.catch_up() == {"v6.0": False}
    deployed.follow_up()
    failed = dataset.latest()
    entry = failed.manifest.rounds["v6.0"]
    assert (entry.status, entry.commit, failed.table("results").height) == ("failed", good, 2)
    assert why in entry.error
    assert not deployed.run(name="v6.0").success
    deployed.follow_up()
    assert dataset.latest().id == failed.id

    upstream.push("v6.0", small_round())
    assert deployed.catch_up() == {"v6.0": True}
    assert dataset.latest().manifest.rounds["v6.0"].status == "ok"


def test_a_failed_load_is_tried_again_though_the_release_is_out(
    deployed, upstream, dataset, monkeypatch, later, tmp_path
):
    file = tmp_path / "warehouse.duckdb"
    file.mkdir()
    monkeypatch.setenv("INFERLEDGER_WAREHOUSE", f"duckdb:///{file}")
    upstream.push("v6.0", small_round())
    assert deployed.catch_up() == {"v6.0": False}
    published = dataset.latest()
    file.rmdir()
    later(minutes=10)
    assert deployed.catch_up() == {"v6.0": True}
    assert dataset.latest().id == published.id
    with duckdb.connect(file) as connection:
        assert connection.sql("SELECT count(*) FROM results").fetchall() == [(2,)]


def test_the_schedule_and_the_sensor_share_what_has_been_done(deployed, upstream, dataset):
    def scheduled():
        definitions, at = deployment(), datetime(2026, 5, 1, 6, tzinfo=UTC)
        context = dg.build_schedule_context(deployed.instance, at, repository_def=definitions.get_repository_def())
        return definitions.resolve_schedule_def("upstream_daily").evaluate_tick(context).run_requests

    commit = upstream.push(NEXT, small_round())
    with dg.instance_for_test() as deployed.instance:  # A schedule needs an instance on disk.
        (request,) = scheduled()
        assert deployed.launch(request).success
        assert dataset.latest().manifest.rounds[NEXT].commit == commit
        assert not scheduled()
        assert deployed.due() == []


def test_a_tick_names_each_round_with_its_state_and_cause(deployed, upstream, monkeypatch):
    monkeypatch.setenv("INFERLEDGER_HOLD_DAYS", "14")
    commit = upstream.push("v5.1", small_round())
    upstream.push("v6.0", {"README.md": "Coming soon\n"})
    upstream.push(NEXT, small_round())
    assert deployed.catch_up() == {"v5.1": True, "v6.0": False}
    said = deployed.skip_message()
    assert said.startswith(f"v5.1 is current: commit {commit[:12]}. v6.0 is failed: Validation failed. round_has_res")
    assert f"{NEXT} is held: it is new, and waits until" in said

    under_way = {"dagster/partition": "v5.1"}
    deployed.instance.create_run_for_job(deployment().resolve_job_def("build_and_publish"), tags=under_way)
    assert deployed.skip_message().startswith("v5.1 is behind: a run is under way.")


def test_a_deleted_warehouse_is_loaded_again_at_the_next_tick(deployed, upstream, dataset, monkeypatch, tmp_path):
    file = tmp_path / "warehouse.duckdb"
    monkeypatch.setenv("INFERLEDGER_WAREHOUSE", f"duckdb:///{file}")
    upstream.push("v6.0", small_round())
    assert deployed.catch_up() == {"v6.0": True}
    assert deployed.due() == []
    file.unlink()
    assert deployed.catch_up() == {"v6.0": True}
    assert loaded_release(f"duckdb:///{file}") == dataset.latest().id
    assert deployed.due() == []


def test_the_sensor_never_replaces_another_datasets_warehouse(deployed, upstream, monkeypatch, tmp_path):
    url = f"duckdb:///{tmp_path / 'warehouse.duckdb'}"
    held = publish_round(tmp_path / "earlier", "v6.0", 1.0).release
    cli.run("load", url, "--dataset", tmp_path / "earlier")
    monkeypatch.setenv("INFERLEDGER_WAREHOUSE", url)
    upstream.push("v6.0", small_round())
    assert deployed.catch_up() == {"v6.0": False}
    assert (loaded_release(url), deployed.due()) == (held.id, [])


def test_a_damaged_release_is_made_again(deployed, upstream, dataset, later, tmp_path):
    upstream.push("v5.1", small_round())
    upstream.push("v6.0", small_round())
    deployed.catch_up()
    whole = dataset.latest().parquet("results")
    (tmp_path / "dataset/latest/results.parquet").unlink()
    later(minutes=10)
    assert deployed.catch_up() == {"v5.1": True, "v6.0": True}
    assert dataset.latest().parquet("results") == whole


def test_new_code_runs_a_round_that_is_not_selected_as_a_partition(deployed, upstream, dataset, monkeypatch):
    published = upstream.push("v5.1", small_round())
    with monkeypatch.context() as older:
        older.setattr("inferledger.build.snapshot.code_version", lambda: "older")
        assert deployed.catch_up() == {"v5.1": True}
    upstream.push("v5.1", small_round(120))
    upstream.push("v6.0", small_round())
    monkeypatch.setenv("INFERLEDGER_ROUND", "v6.0")
    assert deployed.catch_up() == {"v6.0": True, "v5.1": True}
    entry = dataset.latest().manifest.rounds["v5.1"]
    assert (entry.commit, entry.code_version) == (published, code_version())
    assert deployed.due() == []


def test_every_job_has_a_longest_run():
    """Dagster's launcher can't tell that a process is gone. The instance's limit also covers runs made in Lineage."""
    for configuration in ("dagster.yaml", "deploy/dagster.yaml"):
        monitoring = yaml.safe_load((REPOSITORY / configuration).read_text())["run_monitoring"]
        assert monitoring["enabled"] and monitoring["max_runtime_seconds"] == 7200
    jobs = [job for job in deployment().resolve_all_job_defs() if not job.name.startswith("__")]
    assert {job.run_tags["dagster/max_runtime"] for job in jobs} == {"7200"}
