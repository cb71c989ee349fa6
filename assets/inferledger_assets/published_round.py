"""The asset that an operator watches, and how other steps keep it informed."""

from contextlib import suppress
from typing import Any

import dagster as dg

from inferledger.build.due import Standing, standings
from inferledger.build.outcomes import Outcome, Outcomes, failure_of
from inferledger.errors import DatasetError
from inferledger.release.dataset import Release
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS, is_round
from inferledger_assets.failures import plain_error, plain_failures
from inferledger_assets.partitions import ROUND_TAG, ROUNDS
from inferledger_assets.resources import DatasetResource


@dg.asset(partitions_def=ROUNDS, group_name="release")
def published_round(
    context: dg.AssetExecutionContext,
    release: str | None,
    dataset: dg.ResourceParam[DatasetResource],
    outcomes: dg.ResourceParam[Outcomes],
) -> dg.Output[str]:
    """What the latest release holds of a round. It fails, with the reason, until the round's latest run is in it."""
    return as_published(context.partition_key, dataset, outcomes)


def as_published(name: str, dataset: DatasetResource, outcomes: Outcomes) -> dg.Output[str]:
    with plain_failures():
        latest = dataset.latest()
        standing = standings(latest, outcomes, [name])[name]
    facts, rows = _facts(standing, latest), standing.rows
    if standing.failure or not (latest and rows):
        reason = standing.failure or "No run of it has been published."
        message = f"{name} failed. {reason} The commit still published is {facts['commit']}."
        raise dg.Failure(message, metadata=facts, allow_retries=False)
    version = dg.DataVersion(f"{rows.inputs_digest}+{rows.code_version}+{rows.catalog_version}")
    return dg.Output(latest.id, metadata=facts, data_version=version)


def show(instance: dg.DagsterInstance, standing: Standing, latest: Release | None) -> None:
    """Tell the UI how a round stands, from a run that has no step ``published_round`` for it."""
    key, facts = published_round.key, _facts(standing, latest)
    if standing.failure:
        instance.report_runless_asset_event(dg.AssetObservation(key, standing.failure, facts, standing.round))
    elif standing.rows:
        instance.report_runless_asset_event(dg.AssetMaterialization(key, metadata=facts, partition=standing.round))


@dg.failure_hook(required_resource_keys={"dataset", "outcomes"})
def record_failure(context: dg.HookContext) -> None:
    """Whatever stops one of a round's steps becomes the round's outcome."""
    run = context.instance.get_run_by_id(context.run_id)
    assert run
    name, latest = run.tags[ROUND_TAG], None
    with suppress(DatasetError):
        latest = context.resources.dataset.latest()
    entry = latest.manifest.rounds.get(name) if latest else None
    snapshot_config = run.run_config.get("ops", {}).get("source_snapshot", {}).get("config", {})  # type: ignore[attr-defined]
    outcome = failed_outcome(context, name, entry if snapshot_config.get("as_published") else None)
    show(context.instance, Standing(name, entry, outcome), latest)
    if is_round(name):
        context.resources.outcomes.write(outcome)


def failed_outcome(context: dg.HookContext, name: str, remade: RoundEntry | None = None) -> Outcome:
    assert context.op_exception
    return Outcome(name, context.run_id, failure=failure_of(name, plain_error(context.op_exception), remade))


def _facts(standing: Standing, latest: Release | None) -> dict[str, Any]:
    rows = standing.rows
    return {
        "status": "failed" if standing.failure or not rows else "ok",
        **({"reason": standing.failure} if standing.failure else {}),
        "commit": (rows.commit or "none: a plain folder") if rows else "none: it is not published",
        "curves" if standing.round == ENDPOINTS else "dagster/partition_row_count": rows.results if rows else 0,
        "findings": rows.findings if rows else 0,
        "release": latest.id if latest else None,
    }
