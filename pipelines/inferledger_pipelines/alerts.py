"""The sensor that reports failed runs to a webhook."""

import dagster as dg

from inferledger.watch.policy import Policy
from inferledger.watch.webhook import post
from inferledger_assets.failures import plain_failures
from inferledger_assets.partitions import ROUND_TAG
from inferledger_pipelines.runs import COMMIT_TAG, failure_cause

_LONGEST_MESSAGE = 1500


def webhook_sensor(url: str, policy: Policy) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        description="Posts each failed run to INFERLEDGER_WEBHOOK.",
        default_status=dg.DefaultSensorStatus.RUNNING,
        minimum_interval_seconds=min(int(policy.poll.total_seconds()), 60),
    )
    def failure_webhook(context: dg.RunFailureSensorContext) -> None:
        run = context.dagster_run
        name = run.tags.get(ROUND_TAG)
        message = failure_cause([*context.get_step_failure_events(), context.failure_event])[:_LONGEST_MESSAGE]
        facts = {"round": name, "commit": run.tags.get(COMMIT_TAG), "job": run.job_name, "run_id": run.run_id}
        with plain_failures():
            post(url, {"text": f"inferledger: {name or run.job_name} failed. {message}", "message": message, **facts})

    return failure_webhook
