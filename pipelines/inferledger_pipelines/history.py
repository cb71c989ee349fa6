"""What the triggers remember. It is all in Dagster's instance, so that the sensor and the schedule share it."""

from datetime import UTC, datetime
from typing import Literal

import dagster as dg

from inferledger.watch.decision import Attempt
from inferledger.watch.survey import Head
from inferledger_assets.partitions import ROUND_TAG
from inferledger_assets.resources import BUILD_AND_PUBLISH
from inferledger_assets.rounds import source_snapshot

GOAL_TAG = "inferledger/goal"
COMMIT_TAG = "inferledger/commit"

_MOST_RUNS = 20
_MOST_SIGHTINGS = 1000
_IS_NEW = "is_new_round"
_STATES: dict[dg.DagsterRunStatus, Literal["queued", "succeeded", "failed"]] = {
    dg.DagsterRunStatus.QUEUED: "queued",
    dg.DagsterRunStatus.SUCCESS: "succeeded",
    dg.DagsterRunStatus.FAILURE: "failed",
    dg.DagsterRunStatus.CANCELED: "failed",
}


def sightings(instance: dg.DagsterInstance) -> dict[str, datetime | None]:
    """Each round that has been found, with the time if it was then a new round."""
    found: dict[str, datetime | None] = {}
    for record in instance.fetch_observations(source_snapshot.key, _MOST_SIGHTINGS, ascending=True).records:
        seen = record.asset_observation
        if seen and seen.partition and _IS_NEW in seen.metadata:
            found.setdefault(seen.partition, _moment(record.timestamp) if seen.metadata[_IS_NEW].value else None)
    return found


def record_sighting(instance: dg.DagsterInstance, name: str, head: Head, *, is_new: bool) -> None:
    metadata: dict[str, str | bool] = {"first_commit": head.commit or "none: a plain folder", _IS_NEW: is_new}
    instance.report_runless_asset_event(
        dg.AssetObservation(source_snapshot.key, "First found at the source.", metadata, partition=name)
    )


def recent_runs(instance: dg.DagsterInstance, name: str) -> list[dg.RunRecord]:
    """Newest first."""
    runs = dg.RunsFilter(job_name=BUILD_AND_PUBLISH, tags={ROUND_TAG: name})
    return list(instance.get_run_records(runs, limit=_MOST_RUNS))


def as_attempt(record: dg.RunRecord) -> Attempt:
    run, moment = record.dagster_run, record.end_time or record.start_time
    since = _moment(moment) if moment else record.update_timestamp
    return Attempt(run.tags.get(GOAL_TAG), _STATES.get(run.status, "running"), since)


def _moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)
