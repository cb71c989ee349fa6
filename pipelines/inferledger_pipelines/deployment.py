"""The pipeline with its triggers, as the ``INFERLEDGER_*`` variables ask for them. Loading it contacts nothing."""

from importlib import import_module

import dagster as dg

from inferledger.build.settings import Settings
from inferledger.environment import variable
from inferledger.errors import UsageError
from inferledger.watch.policy import Policy
from inferledger.watch.webhook import webhook_url
from inferledger_assets.resources import WarehouseResource
from inferledger_pipelines.alerts import webhook_sensor
from inferledger_pipelines.follow_up import follow_up_sensor
from inferledger_pipelines.pipeline import pipeline
from inferledger_pipelines.triggers import catalog_rounds, upstream_schedules, upstream_sensor


def deployment() -> dg.Definitions:
    policy, webhook = Policy.from_environment(), webhook_url()
    settings = Settings.from_environment()
    destination = WarehouseResource(policy.warehouse, policy.schema or None) if policy.warehouse else None
    graph = pipeline(settings, destination, _executor(settings))
    sensors = [catalog_rounds, upstream_sensor(policy, graph), follow_up_sensor(settings, policy)]
    triggers = dg.Definitions(
        sensors=[*sensors, *([webhook_sensor(webhook, policy)] if webhook else [])],
        schedules=upstream_schedules(policy),
    )
    return dg.Definitions.merge(graph, triggers)


def _executor(settings: Settings) -> dg.ExecutorDefinition:
    if not variable("BROKER"):
        return dg.in_process_executor
    if not settings.work or not (variable("OUT") or variable("DATASET")):
        raise UsageError(
            "With INFERLEDGER_BROKER, steps run on several machines. Set INFERLEDGER_WORK and INFERLEDGER_OUT "
            "to places that all of them reach, such as s3://bucket/work and s3://bucket/dataset."
        )
    try:
        celery: dg.ExecutorDefinition = import_module("dagster_celery").celery_executor
    except ImportError:
        raise UsageError("INFERLEDGER_BROKER needs Celery. Install inferledger[celery], or unset it.") from None
    # By name, so that the broker's password stays out of what Dagster stores.
    return celery.configured({"broker": {"env": "INFERLEDGER_BROKER"}, "backend": {"env": "INFERLEDGER_BROKER"}})
