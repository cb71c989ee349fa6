import dagster as dg
import pytest

from inferledger.catalog.rounds import known_rounds
from inferledger.demo.curves import MadeUpCurve
from inferledger.sources import next_rounds
from support.cli import run as command
from support.dagster_home import WORKSPACE, finished_runs, machine
from support.postgres import PASSWORD, PostgresServer
from support.trees import small_round

pytestmark = pytest.mark.slow
pytest.importorskip("adbc_driver_postgresql")

NEXT = next_rounds(known_rounds()[-1])[0]
CURVES = "SELECT curve_id FROM curves ORDER BY 1"
RATES = "SELECT round, samples_per_second FROM results WHERE scenario = 'Offline' ORDER BY round_order"


def test_pushes_reach_the_warehouse_with_no_one_touching_it(upstream, dataset, tmp_path, monkeypatch):
    upstream.missing_status = 401
    old = upstream.push("v6.0", small_round(100))
    with PostgresServer() as postgres:
        monkeypatch.setenv("INFERLEDGER_WAREHOUSE", postgres.url)
        monkeypatch.setenv("INFERLEDGER_TRIGGER", "sensor")
        monkeypatch.setenv("INFERLEDGER_POLL_SECONDS", "5")
        daemon = machine(tmp_path / "daemon", ["dagster-daemon", "run", "-w", WORKSPACE])
        with dg.DagsterInstance.from_config(daemon.environment["DAGSTER_HOME"]) as instance, daemon:

            def rounds_run(count):
                runs = finished_runs(daemon, instance, count)
                assert all(run.is_success for run in runs), daemon.output()[-6000:]
                assert all("dagster/max_runtime" in run.tags for run in runs)
                return [run.tags.get("dagster/partition", "endpoints") for run in runs]

            assert rounds_run(1) == ["v6.0"]

            upstream.push(NEXT, small_round(200))
            assert rounds_run(2) == ["v6.0", NEXT]
            assert postgres.psql(RATES).split() == ["v6.0|100", f"{NEXT}|200"]

            correction = upstream.push(NEXT, small_round(210))
            assert rounds_run(3) == ["v6.0", NEXT, NEXT]
            assert postgres.psql(RATES).split() == ["v6.0|100", f"{NEXT}|210"]
            corrected = dataset.latest()
            assert [entry.commit for entry in corrected.manifest.rounds.values()] == [old, correction]
            assert set(corrected.table("changes")["round"]) == {NEXT}

            upstream.push(NEXT, {"README.md": "A word on the results\n"})
            assert rounds_run(4) == ["v6.0", NEXT, NEXT, NEXT]
            assert dataset.latest().id == corrected.id

            first, second = MadeUpCurve(entry=1), MadeUpCurve(entry=2, nodes=4)
            third = MadeUpCurve(entry=3, nodes=8)
            upstream.push_cohort("2026-11-C0", first.files() | second.files())
            assert "curves" not in dataset.latest().table_names
            command("build", "--endpoints")  # The daemon has no such setting, and learns of it from the dataset.
            assert rounds_run(5)[4:] == ["endpoints"]  # It loads the warehouse.
            before = dataset.latest()

            upstream.push_cohort("2026-11-C1", third.files())
            assert rounds_run(6)[5:] == ["endpoints"]
            assert dataset.latest().manifest.parent == before.id
            assert postgres.psql(CURVES).split() == [each.curve_id for each in (first, second, third)]

            upstream.push_cohort("2026-11-C0", dict.fromkeys(second.files()))
            assert rounds_run(7)[6:] == ["endpoints"]
            assert postgres.psql(CURVES).split() == [first.curve_id, third.curve_id]
            said = command("diff", "--dataset", dataset.store.location).stdout
            assert f"endpoints curves: 1 removed (cause: source)\n    {second.curve_id}\n" in said

            since = len(daemon.output())
            daemon.wait_for(lambda: "endpoints is current" in daemon.output()[since:], "a quiet tick")
            assert instance.get_runs_count() == 7

    kept = b"".join(file.read_bytes() for file in daemon.folder.rglob("*") if file.is_file())
    assert correction.encode() in kept
    assert upstream.token.encode() not in kept
    assert PASSWORD.encode() not in kept
