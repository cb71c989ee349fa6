"""What Dagster knows of runs: which were tried and when, and what a failed one said."""

from collections.abc import Iterable
from datetime import UTC, datetime

import dagster as dg

from inferledger.rounds import ENDPOINTS
from inferledger.urls import redact
from inferledger.watch.decision import Attempt
from inferledger_assets.partitions import ROUND_TAG
from inferledger_pipelines.pipeline import BUILD_AND_PUBLISH, BUILD_AND_PUBLISH_ENDPOINTS

GOAL_TAG = "inferledger/goal"
COMMIT_TAG = "inferledger/commit"

_MOST_RUNS = 20


def recent_runs(instance: dg.DagsterInstance, name: str) -> list[dg.RunRecord]:
    """Newest first."""
    if name == ENDPOINTS:
        runs = dg.RunsFilter(job_name=BUILD_AND_PUBLISH_ENDPOINTS)
    else:
        runs = dg.RunsFilter(job_name=BUILD_AND_PUBLISH, tags={ROUND_TAG: name})
    return list(instance.get_run_records(runs, limit=_MOST_RUNS))


def as_attempt(record: dg.RunRecord) -> Attempt:
    run = record.dagster_run
    since = datetime.fromtimestamp(record.end_time, UTC) if record.end_time else record.update_timestamp
    if not run.is_finished:
        return Attempt(run.tags.get(GOAL_TAG), "running", since)
    return Attempt(run.tags.get(GOAL_TAG), "succeeded" if run.is_success else "failed", since)


def failure_cause(events: Iterable[dg.DagsterEvent]) -> str:
    """What a failed run's steps said. A run that was killed has only its own last word."""
    causes, last_word = [], "The run failed."
    for event in events:
        failure = event.step_failure_data if event.is_step_failure else None
        if failure and failure.user_failure_data and failure.user_failure_data.description:
            causes.append(failure.user_failure_data.description)
        elif failure and failure.error:
            causes.append(redact((failure.error.cause or failure.error).message.strip()))
        elif event.is_job_failure and event.message:
            last_word = redact(event.message)
    return " ".join(causes) or last_word
