"""The sensor that publishes after a round has failed, since Dagster skips all that is downstream of a failure."""

import dagster as dg

from inferledger.build.outcomes import Outcome, Outcomes
from inferledger.build.settings import Settings
from inferledger.release.dataset import Dataset
from inferledger.rounds import ENDPOINTS
from inferledger.watch.policy import Policy
from inferledger_assets.failures import plain_failures
from inferledger_assets.partitions import round_names
from inferledger_assets.release import RELEASE
from inferledger_pipelines.pipeline import BUILD_ENDPOINTS, BUILD_ROUND, PUBLISH_RELEASE

_BACKFILL_TAG = "dagster/backfill"
_UNDER_WAY = ("REQUESTED", "FAILING")
_CANCELLED = ("CANCELING", "CANCELED")


def follow_up_sensor(settings: Settings, policy: Policy) -> dg.SensorDefinition:
    @dg.sensor(
        description="After a round fails, publishes the good rounds and records the failure. It contacts no source.",
        job_name=PUBLISH_RELEASE,
        minimum_interval_seconds=min(int(policy.poll.total_seconds()), 15),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def publish_after_failure(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        with plain_failures():
            outcomes = Outcomes(settings).read([*round_names(context.instance), ENDPOINTS]).values()
            waiting = [outcome for outcome in outcomes if not outcome.is_taken_in]
            failed = [outcome for outcome in waiting if outcome.failure and _missed_release(context.instance, outcome)]
            if not failed:
                return dg.SkipReason("No failure has kept a release from being made.")
            if not any(outcome.passed for outcome in waiting) and Dataset(settings.out).latest() is None:
                return dg.SkipReason("No round has passed its checks, so there is nothing to publish.")
        return dg.RunRequest(run_key=" ".join(f"{outcome.round}:{outcome.run_id}" for outcome in failed))

    return publish_after_failure


def _missed_release(instance: dg.DagsterInstance, outcome: Outcome) -> bool:
    """Whether its run was meant to end in a release, and all that was started with it has ended."""
    run = instance.get_run_by_id(outcome.run_id) if outcome.run_id else None
    if run is None or not run.is_finished:
        return False
    if backfill := instance.get_backfill(run.tags.get(_BACKFILL_TAG, "")):
        has_ended = backfill.status.name not in (*_UNDER_WAY, *_CANCELLED)
        if not has_ended or backfill.is_asset_backfill:
            return has_ended and RELEASE in (backfill.asset_selection or ())
    return RELEASE in run.asset_selection if run.asset_selection else run.job_name not in (BUILD_ROUND, BUILD_ENDPOINTS)
