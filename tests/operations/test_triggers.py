import math
from datetime import UTC, datetime, timedelta

import dagster as dg
import duckdb
import pytest

from inferledger.catalog.rounds import known_rounds
from inferledger.errors import UsageError
from inferledger.sources import next_rounds
from inferledger_pipelines import triggers
from inferledger_pipelines.deployment import deployment
from support.trees import SERVER, small_round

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
    ("trigger", "also"), [("", set()), ("sensor", {"upstream_changes"}), ("schedule", {"upstream_daily"})]
)
def test_nothing_contacts_the_source_unless_it_is_switched_on(upstream, monkeypatch, trigger, also):
    monkeypatch.setenv("INFERLEDGER_TRIGGER", trigger)
    assert running() == {"catalog_rounds"} | also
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
    assert deployed.skip_message() == "Up to date: v6.0."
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
    failed = dataset.latest()
    entry = failed.manifest.rounds["v6.0"]
    assert (entry.status, entry.commit, failed.table("results").height) == ("failed", good, 2)
    assert why in entry.error
    assert not deployed.run(name="v6.0").success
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


def test_a_run_publishes_only_its_own_round_and_supersedes_an_older_build_of_it(deployed, upstream, dataset):
    upstream.push("v5.1", small_round())
    upstream.push("v6.0", small_round())
    assert deployed.run("build_round", "v5.1").success
    assert deployed.run("build_round", "v6.0").success
    newer = upstream.push("v6.0", small_round(120))
    assert deployed.run(name="v6.0").success
    assert list(dataset.latest().manifest.rounds) == ["v6.0"]
    assert deployed.run("publish_release").success
    assert list(dataset.latest().manifest.rounds) == ["v5.1", "v6.0"]
    assert dataset.latest().manifest.rounds["v6.0"].commit == newer


def test_a_run_fails_if_its_release_step_finds_no_report(deployed, upstream, dataset, monkeypatch):
    upstream.push("v6.0", small_round())
    monkeypatch.setattr("inferledger.build.builder.Builder.stored_report", lambda *_: None)
    run = deployed.run(name="v6.0")
    assert "Its checks have not run" in run.failure_data_for_node("release").user_failure_data.description
    assert dataset.latest() is None
