"""The one asset that publishes."""

from collections.abc import Mapping
from typing import Any

import dagster as dg
from msgspec.structs import replace

from inferledger.build.snapshot import RoundReport
from inferledger.errors import DatasetError, SourceError
from inferledger.release.candidate import RoundFailure, RoundUpdate
from inferledger.release.dataset import Release
from inferledger.release.gate import Validated, rows_digest
from inferledger.release.manifest import FailureKind
from inferledger.release.publish import Publication, publish
from inferledger.release.validation import ComparisonReport
from inferledger.schema import DERIVED_TABLES, ROUND_TABLES
from inferledger.schema.frames import Tables
from inferledger_assets import outcomes
from inferledger_assets.comparisons import checked_comparisons, comparison_inputs
from inferledger_assets.failures import plain_failures
from inferledger_assets.io_manager import ByRound
from inferledger_assets.outcomes import RoundOutcome
from inferledger_assets.partitions import ROUND_TAG
from inferledger_assets.published_round import published_facts
from inferledger_assets.resources import DatasetResource, SourceResource

NOTHING_PUBLISHED = "Nothing is published: no round has passed its checks."


@dg.asset(
    ins={table.name: dg.AssetIn(dagster_type=ByRound) for table in ROUND_TABLES}
    | {table.name: dg.AssetIn() for table in DERIVED_TABLES},
    group_name="release",
    kinds={"parquet"},
)
def release(
    context: dg.AssetExecutionContext,
    round_report: ByRound,
    comparison_report: ComparisonReport | None,
    source: dg.ResourceParam[SourceResource],
    dataset: dg.ResourceParam[DatasetResource],
    **tables: Any,
) -> dg.Output[str]:
    """The latest release's id. It takes in each round that has passed its checks, and a bad one stops no other."""
    instance, latest_outcomes = context.instance, outcomes.latest_outcomes(context.instance)
    updates, failures = [], []
    with plain_failures():
        pending = outcomes.pending(instance, dataset, latest_outcomes)
        for name, outcome in pending.items():
            try:
                if outcome.failure:
                    failures.append(outcome.failure)
                else:
                    updates.append(_update(round_report[name], outcome, tables, source, dataset))
            except (SourceError, DatasetError) as error:
                failures.append(RoundFailure(name, str(error), "unreachable"))
        published = publish(
            dataset,
            updates,
            failures,
            compare=lambda rows: _comparisons(rows, tables, comparison_report),
            synthetic=dataset.is_synthetic,
        )
    _show_on_each_round(context, published, passed=[name for name, outcome in pending.items() if not outcome.failure])

    reasons = {name: each.failure.message for name, each in latest_outcomes.items() if each.failure}
    if published.release is None:
        explained = " ".join(f"{name}: {why}" for name, why in (reasons | published.failures).items())
        raise dg.Failure(f"{NOTHING_PUBLISHED} {explained}".strip())
    manifest = published.release.manifest
    recorded = {name: entry.error for name, entry in manifest.rounds.items() if entry.error}
    metadata = {
        "release": manifest.release,
        "is_new": published.is_new,
        "dataset": dataset.store.location,
        "dagster/row_count": manifest.files["results.parquet"].rows or 0,
        "rebuilt": dg.MetadataValue.json(published.rebuilt),
        "changes": dg.MetadataValue.md(_summary_of_changes(published.release)),
        "commits": dg.MetadataValue.json({name: entry.commit for name, entry in manifest.rounds.items()}),
        "failures": dg.MetadataValue.json(recorded | reasons | published.failures),
        outcomes.EVENTS_SEEN: dg.MetadataValue.json({name: each.event_id for name, each in latest_outcomes.items()}),
    }
    return dg.Output(manifest.release, metadata=metadata, data_version=dg.DataVersion(manifest.release))  # type: ignore[arg-type]


def _update(
    checked: RoundReport,
    outcome: RoundOutcome,
    tables: Mapping[str, ByRound],
    source: SourceResource,
    dataset: DatasetResource,
) -> RoundUpdate:
    snapshot = checked.snapshot
    if checked.report.rows_digest != outcome.rows_digest:
        raise DatasetError("Another build replaced its tables in the work store. Build the round again.")
    rows = {table.name: tables[table.name][snapshot.round] for table in ROUND_TABLES}
    source.keep_in(dataset, snapshot)
    # The demo's repositories are temporary, so their location is not recorded.
    entry = replace(snapshot.entry(), location=None) if dataset.is_synthetic else snapshot.entry()
    return RoundUpdate(snapshot.round, entry, Validated(rows, checked.report), snapshot.replaces, checked.may_shrink)


def _comparisons(rows: Tables, tables: Mapping[str, Any], checked: ComparisonReport | None) -> Validated:
    """Those that were given, unless they are of other rows, as when another build has published meanwhile."""
    inputs, given = comparison_inputs(rows), {table.name: tables[table.name] for table in DERIVED_TABLES}
    is_complete = all(frame is not None for frame in given.values())
    digests = (rows_digest(inputs), rows_digest(given)) if is_complete else None
    if checked and digests == (checked.inputs_digest, checked.report.rows_digest):
        return Validated(given, checked.report)
    return checked_comparisons(inputs)


def _show_on_each_round(context: dg.AssetExecutionContext, published: Publication, passed: list[str]) -> None:
    """One release may take in many rounds, while its run has ``published_round`` for one at most."""
    for name in passed:
        entry = published.release.manifest.rounds.get(name) if published.release else None
        if name in published.failures:
            kind: FailureKind = "failed" if entry and entry.status == "failed" else "unreachable"
            failure = RoundFailure(name, published.failures[name], kind)
            outcomes.report_failure(context.instance, failure, entry, context.run.run_id)
        elif published.release and entry and not _run_shows(context, name):
            facts = published_facts(published.release, entry)
            event = dg.AssetMaterialization(outcomes.PUBLISHED_ROUND, metadata=facts, partition=name)
            context.instance.report_runless_asset_event(event)


def _run_shows(context: dg.AssetExecutionContext, name: str) -> bool:
    is_selected = outcomes.PUBLISHED_ROUND in context.job_def.asset_layer.selected_asset_keys
    return is_selected and context.run.tags.get(ROUND_TAG) == name


def _summary_of_changes(release: Release) -> str:
    if release.manifest.parent is None:
        return "This is the first release."
    counts = release.table("changes").group_by("table_name", "change_type").len().sort("table_name", "change_type")
    lines = [
        f"- `{table}`: {count:,} {'value' if kind == 'changed' else 'row'}{'' if count == 1 else 's'} {kind}"
        for table, kind, count in counts.rows()
    ]
    return "\n".join(lines) or "No row changed."
