"""Running one job in a worker, on a throw-away Dagster instance: no daemon and no set-up."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

os.environ.setdefault("DAGSTER_DISABLE_TELEMETRY", "1")

import dagster as dg

warnings.filterwarnings("ignore", category=dg.PreviewWarning)

from inferledger.build.plan import RoundRun  # noqa: E402
from inferledger.build.settings import Settings  # noqa: E402
from inferledger.build.work import WorkStore  # noqa: E402
from inferledger.rounds import ENDPOINTS  # noqa: E402
from inferledger_assets.failures import plain_error  # noqa: E402
from inferledger_assets.partitions import ROUNDS  # noqa: E402
from inferledger_assets.release import RELEASE  # noqa: E402
from inferledger_pipelines.pipeline import BUILD_ENDPOINTS, BUILD_ROUND, PUBLISH_RELEASE, pipeline  # noqa: E402
from inferledger_pipelines.runs import failure_cause  # noqa: E402


def run_round(settings: Settings, run: RoundRun, debug: bool) -> str | None:
    """Why it failed, if it did. The outcome record says so too, unless the work store is what failed."""
    job_name, partition = (BUILD_ENDPOINTS, None) if run.round == ENDPOINTS else (BUILD_ROUND, run.round)
    job = pipeline(settings).resolve_job_def(job_name)
    # Two builds of one round would otherwise hand each other their steps' values.
    with throw_away_instance([run.round]) as instance, WorkStore(settings).store.lock(run.round):
        config = run.config() | _loggers(debug)
        result = job.execute_in_process(config, instance, partition_key=partition, raise_on_error=False)
    return None if result.success else failure_cause(result.all_events)


def run_release(settings: Settings, round_names: Sequence[str], debug: bool) -> dict[str, Any]:
    """Take in the outcomes of just these rounds, and return the metadata of the asset ``release``."""
    job = pipeline(settings).resolve_job_def(PUBLISH_RELEASE)
    config = {"ops": {"release": {"config": {"endpoints": ENDPOINTS in round_names}}}} | _loggers(debug)
    with throw_away_instance(round_names) as instance:
        try:
            result = job.execute_in_process(config, instance)
        except Exception as error:
            raise plain_error(error) from error
    (made,) = (event for event in result.asset_materializations_for_node("release") if event.asset_key == RELEASE)
    return {key: value.value for key, value in made.metadata.items()}


def throw_away_instance(round_names: Sequence[str]) -> dg.DagsterInstance:
    instance = dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
    instance.add_dynamic_partitions(str(ROUNDS.name), round_names)
    return instance


def _loggers(debug: bool) -> dict[str, object]:
    return {"loggers": {"console": {"config": {"log_level": "DEBUG" if debug else "CRITICAL"}}}}
