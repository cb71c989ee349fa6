from contextlib import ExitStack

import dagster as dg
import pytest

from inferledger.demo.rounds import demo_rounds
from inferledger.release.dataset import Dataset
from support import cli, redis_server
from support.dagster_home import REPOSITORY, WORKSPACE, finished_runs, machine
from support.postgres import PASSWORD, PostgresServer
from support.s3 import S3Server

pytestmark = pytest.mark.slow
pytest.importorskip("dagster_celery")

DEPLOY = REPOSITORY / "deploy"


def test_two_workers_with_no_shared_folder_publish_the_same_bytes(upstream, dataset, tmp_path, monkeypatch):
    from support import forgetful_worker  # It imports Celery, which is optional.

    for name, files in demo_rounds().items():
        upstream.push(name, files)
    cli.run("build")

    with ExitStack() as stack:
        s3, postgres = stack.enter_context(S3Server()), stack.enter_context(PostgresServer())
        shared = {
            **s3.environment,
            "DAGSTER_POSTGRES_URL": postgres.url.replace("postgresql:", "postgresql+psycopg2:"),
            "INFERLEDGER_BROKER": stack.enter_context(redis_server.redis_server(tmp_path / "redis")),
            "INFERLEDGER_OUT": s3.url("dataset"),
            "INFERLEDGER_WORK": s3.url("work"),
            "INFERLEDGER_TRIGGER": "sensor",
            "PYTHONPATH": str(REPOSITORY / "tests"),
        }
        for name, value in shared.items():
            monkeypatch.setenv(name, value)

        daemon = machine(tmp_path / "daemon", ["dagster-daemon", "run", "-w", WORKSPACE], DEPLOY / "dagster.yaml")
        instance = stack.enter_context(dg.DagsterInstance.from_config(daemon.environment["DAGSTER_HOME"]))
        start = ["dagster-celery", "worker", "start", "-A", "dagster_celery.app", "-y", DEPLOY / "celery.yaml"]
        # It is chance which worker takes a step, so no step may find the files or the process of an earlier one.
        forgetting = ["--includes", forgetful_worker.__name__, "--", "--concurrency=1", "--max-tasks-per-child=1"]
        workers = [
            stack.enter_context(machine(tmp_path / name, [*start, "-n", name, *forgetting], DEPLOY / "dagster.yaml"))
            for name in ("one", "two")
        ]
        for worker in workers:
            worker.wait_for(lambda worker=worker: " ready." in worker.output(), "being ready")
        runs = finished_runs(stack.enter_context(daemon), instance, 2)

        assert [run.is_success for run in runs] == [True, True], daemon.output()[-6000:]
        theirs, ours = Dataset(s3.url("dataset")).latest(), dataset.latest()
        assert theirs.table_names == ours.table_names
        assert theirs.table("results").height > 50
        for table in set(ours.table_names) - {"changes"}:
            assert theirs.parquet(table) == ours.parquet(table), table

        logs = [instance.all_logs(run.run_id) for run in runs]
        steps = sum(len(instance.get_run_step_stats(run.run_id)) for run in runs)
        assert sum(worker.output().count(forgetful_worker.EMPTIED) for worker in workers) == steps
        assert not (tmp_path / "daemon" / "cache").exists()
        said = dg.serialize_value([runs, logs]) + "".join(service.output() for service in (daemon, *workers))
        for secret in (upstream.token, redis_server.PASSWORD, PASSWORD, s3.environment["AWS_SECRET_ACCESS_KEY"]):
            assert secret not in said
