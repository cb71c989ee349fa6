"""The assets of one round: its snapshot, its parsed files, and its tables with their checks."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
import polars as pl
from pydantic import Field

from inferledger.build.outcomes import ROUND_REPORT, Outcome, Passed
from inferledger.build.snapshot import FetchedRound, ParsedFiles, Snapshot
from inferledger.build.versions import rows_version
from inferledger.curate.tables import curate_round
from inferledger.errors import RoundError, SourceError
from inferledger.release.gate import Validated, require_no_shrinkage, require_passing, rows_digest
from inferledger.rounds import is_round
from inferledger.schema import RESULTS, ROUND_TABLES
from inferledger_assets.failures import plain_failures
from inferledger_assets.metadata import check_results, check_specs, column_lineage, column_schema, table_output
from inferledger_assets.partitions import ROUNDS
from inferledger_assets.published_round import record_failure
from inferledger_assets.resources import DatasetResource, SourceResource
from inferledger_expectations.naming import naming_rule
from inferledger_expectations.suites import ROUND_RULES, validate_round

_VERSION = rows_version()


class SnapshotConfig(dg.Config):
    ref: str | None = Field(None, description="A commit, branch or tag. By default the round's pin, or else its head.")
    as_published: bool = Field(
        False, description="Make the latest release's rows again, from the commit that it records."
    )


class CheckConfig(dg.Config):
    allow_shrink: bool = Field(False, description="Accept, in this run, a round that loses over 5% of its results.")


@dg.asset(partitions_def=ROUNDS, group_name="round", code_version=_VERSION, kinds={"git"}, hooks={record_failure})
def source_snapshot(
    context: dg.AssetExecutionContext,
    config: SnapshotConfig,
    source: dg.ResourceParam[SourceResource],
    dataset: dg.ResourceParam[DatasetResource],
) -> dg.Output[FetchedRound]:
    """A round pinned to a commit, with the files that we read fetched into the cache."""
    name = context.partition_key
    with plain_failures():
        if not is_round(name):
            raise SourceError(f"{name!r} is not a round. Name the partition like v6.0.")
        if config.as_published:
            fetched = source.fetch_as_published(name, dataset.entries().get(name))
        else:
            fetched = source.fetch(name, config.ref)
    snapshot = fetched.snapshot
    metadata = {"location": snapshot.location, "commit": snapshot.origin.commit or "none: a plain folder"}
    return dg.Output(fetched, metadata=metadata, data_version=dg.DataVersion(snapshot.inputs_digest))


@dg.asset(partitions_def=ROUNDS, group_name="round", code_version=_VERSION, kinds={"python"}, hooks={record_failure})
def parsed_files(source_snapshot: FetchedRound, source: dg.ResourceParam[SourceResource]) -> dg.Output[ParsedFiles]:
    """Each distinct file's values, as logged, with their line numbers."""
    with plain_failures():
        parsed = source.parse(source_snapshot)
    blob_ids = parsed.files.blob_ids
    return dg.Output(
        parsed,
        metadata={"files": len(blob_ids), "distinct_blobs": len(set(blob_ids.values()))},
        data_version=dg.DataVersion(f"{parsed.snapshot.inputs_digest[:16]}+{_VERSION}"),
    )


@dg.multi_asset(
    outs={
        **{table.name: table_output(table) for table in ROUND_TABLES},
        ROUND_REPORT: dg.AssetOut(
            dagster_type=Outcome,
            is_required=False,
            description="The run's outcome, tied to exactly the rows that passed. The release step takes it in.",
            code_version=_VERSION,
        ),
    },
    check_specs=check_specs([*ROUND_RULES, naming_rule("v0.5")], ROUNDS),
    partitions_def=ROUNDS,
    group_name="round",
    can_subset=True,
    hooks={record_failure},
)
def curated_tables(
    context: dg.AssetExecutionContext,
    config: CheckConfig,
    parsed_files: ParsedFiles,
    dataset: dg.ResourceParam[DatasetResource],
) -> Iterator[dg.Output[pl.DataFrame | Outcome] | dg.AssetCheckResult]:
    """The round's rows of each table. If the round is refused, none of them is materialized."""
    snapshot, may_shrink = parsed_files.snapshot, config.allow_shrink or dataset.allows_shrinking
    directories = [f"{snapshot.round}/{result.directory}" for result in parsed_files.files.layout.results]
    with plain_failures():
        tables = curate_round(snapshot.origin, parsed_files.files)
        verdict = validate_round(tables, directories, [naming_rule(snapshot.round)])
        yield from require_publishable(context, snapshot, Validated(tables, verdict), dataset, may_shrink)

    for name, frame in tables.items():
        if dg.AssetKey(name) in context.selected_asset_keys:
            metadata: dict[str, Any] = {"dagster/partition_row_count": frame.height, "commit": snapshot.origin.commit}
            if name == RESULTS.name:
                metadata["dagster/column_schema"] = column_schema(RESULTS)
                metadata["dagster/column_lineage"] = column_lineage(tables)
            yield dg.Output(frame, name, metadata, dg.DataVersion(rows_digest({name: frame})))
    yield from check_results(verdict, context.selected_asset_check_keys)
    if dg.AssetKey(ROUND_REPORT) in context.selected_asset_keys:
        outcome = Outcome(snapshot.round, context.run.run_id, Passed(snapshot, verdict, may_shrink))
        yield dg.Output(outcome, ROUND_REPORT, {"commit": snapshot.origin.commit, "may_shrink": may_shrink})


def require_publishable(
    context: dg.AssetExecutionContext, snapshot: Snapshot, rows: Validated, dataset: DatasetResource, may_shrink: bool
) -> Iterator[dg.AssetCheckResult]:
    """Raise if the release step would refuse the rows, after giving Dagster the checks' results."""
    try:
        require_passing(rows.report)
        if not may_shrink:
            require_no_shrinkage(snapshot.round, dataset.entries().get(snapshot.round), rows.tables)
    except RoundError:
        yield from check_results(rows.report, context.selected_asset_check_keys)
        raise
