"""The assets of MLPerf Endpoints. They run a round's steps on all its branches at once, and have no partitions.

While Endpoints is off they contact nothing and hand on nothing, so that materializing every asset doesn't turn it on.
"""

from collections.abc import Iterator

import dagster as dg
import polars as pl
from pydantic import Field

from inferledger.build.outcomes import Outcome, Outcomes, Passed
from inferledger.build.snapshot import FetchedRound, ParsedFiles
from inferledger.build.versions import rows_version
from inferledger.curate.curves.tables import curate_curves
from inferledger.errors import RoundError
from inferledger.release.gate import Validated, rows_digest
from inferledger.rounds import ENDPOINTS
from inferledger.schema import CURVE_TABLES
from inferledger.schema.frames import empty
from inferledger_assets.failures import plain_failures
from inferledger_assets.metadata import check_results, check_specs, table_output
from inferledger_assets.published_round import as_published, failed_outcome
from inferledger_assets.resources import DatasetResource, SourceResource
from inferledger_assets.rounds import CheckConfig, require_publishable
from inferledger_expectations.curves import CURVE_RULES, validate_curves

ENDPOINTS_REPORT = "endpoints_report"

_VERSION = rows_version()
_OFF = {"status": "off: set INFERLEDGER_ENDPOINTS=1 to read it"}


class BranchesConfig(dg.Config):
    commit: str | None = Field(None, description="The default branch's commit. By default, each branch's head is read.")
    cohorts: dict[str, str] = Field({}, description="With `commit`, the commit of each cohort's branch.")


@dg.failure_hook(required_resource_keys={"outcomes"})
def record_endpoints_failure(context: dg.HookContext) -> None:
    """Whatever stops one of Endpoints' steps becomes its outcome."""
    context.resources.outcomes.write(failed_outcome(context, ENDPOINTS))


@dg.asset(group_name=ENDPOINTS, code_version=_VERSION, kinds={"git"}, hooks={record_endpoints_failure})
def endpoints_snapshot(
    config: BranchesConfig, source: dg.ResourceParam[SourceResource], dataset: dg.ResourceParam[DatasetResource]
) -> dg.Output[FetchedRound | None]:
    """The default branch and each cohort's, pinned to commits, with the files that we read fetched into the cache."""
    with plain_failures():
        if not dataset.follows_endpoints():
            return dg.Output(None, metadata=_OFF)
        fetched = source.fetch(ENDPOINTS, config.commit, config.cohorts)
    snapshot = fetched.snapshot
    metadata = {
        "location": dg.MetadataValue.text(snapshot.location),
        "commit": dg.MetadataValue.text(snapshot.origin.commit or "none: a plain folder"),
        "cohorts": dg.MetadataValue.json(snapshot.cohorts),
    }
    return dg.Output(fetched, metadata=metadata, data_version=dg.DataVersion(snapshot.inputs_digest))


@dg.asset(group_name=ENDPOINTS, code_version=_VERSION, kinds={"python"}, hooks={record_endpoints_failure})
def endpoints_files(
    endpoints_snapshot: FetchedRound | None,
    source: dg.ResourceParam[SourceResource],
    dataset: dg.ResourceParam[DatasetResource],
) -> dg.Output[ParsedFiles | None]:
    """The values of each branch's files, as written, with their line numbers."""
    with plain_failures():
        if endpoints_snapshot is None:
            _require_off(dataset, "endpoints_snapshot")
            return dg.Output(None, metadata=_OFF)
        parsed = source.parse(endpoints_snapshot)
    return dg.Output(parsed, data_version=dg.DataVersion(f"{parsed.snapshot.inputs_digest[:16]}+{_VERSION}"))


@dg.multi_asset(
    outs={
        **{table.name: table_output(table) for table in CURVE_TABLES},
        ENDPOINTS_REPORT: dg.AssetOut(
            is_required=False,
            description="The run's outcome, tied to exactly the rows that passed. The release step takes it in.",
            code_version=_VERSION,
        ),
    },
    check_specs=check_specs(CURVE_RULES, None),
    group_name=ENDPOINTS,
    can_subset=True,
    hooks={record_endpoints_failure},
)
def curated_curves(
    context: dg.AssetExecutionContext,
    config: CheckConfig,
    endpoints_files: ParsedFiles | None,
    dataset: dg.ResourceParam[DatasetResource],
) -> Iterator[dg.Output[pl.DataFrame | Outcome | None] | dg.AssetCheckResult]:
    """Endpoints' tables, with each result once. If they are refused, none of them is materialized."""
    if endpoints_files is None:
        with plain_failures():
            _require_off(dataset, "endpoints_files")
        yield from _nothing(context)
        return
    may_shrink = config.allow_shrink or dataset.allows_shrinking
    with plain_failures():
        tables = curate_curves(endpoints_files.branches())
        published = dataset.entries().get(ENDPOINTS)
        verdict = validate_curves(tables, is_published=bool(published and published.inputs_digest))
        yield from require_publishable(
            context, endpoints_files.snapshot, Validated(tables, verdict), dataset, may_shrink
        )

    for name, frame in tables.items():
        if dg.AssetKey(name) in context.selected_asset_keys:
            version = dg.DataVersion(rows_digest({name: frame}))
            yield dg.Output(frame, name, {"dagster/row_count": frame.height}, version)
    yield from check_results(verdict, context.selected_asset_check_keys)
    if dg.AssetKey(ENDPOINTS_REPORT) in context.selected_asset_keys:
        outcome = Outcome(ENDPOINTS, context.run.run_id, Passed(endpoints_files.snapshot, verdict, may_shrink))
        yield dg.Output(outcome, ENDPOINTS_REPORT, {"may_shrink": may_shrink})


def _nothing(
    context: dg.AssetExecutionContext,
) -> Iterator[dg.Output[pl.DataFrame | Outcome | None] | dg.AssetCheckResult]:
    """Dagster would skip the release step if any output or blocking check were left out."""
    for name, value in ({table.name: empty(table) for table in CURVE_TABLES} | {ENDPOINTS_REPORT: None}).items():
        if dg.AssetKey(name) in context.selected_asset_keys:
            yield dg.Output(value, name, _OFF)
    for check in context.selected_asset_check_keys:
        yield dg.AssetCheckResult(passed=True, asset_key=check.asset_key, check_name=check.name, metadata=_OFF)


@dg.asset(group_name=ENDPOINTS)
def published_endpoints(
    release: str | None, dataset: dg.ResourceParam[DatasetResource], outcomes: dg.ResourceParam[Outcomes]
) -> dg.Output[str]:
    """What the latest release holds of Endpoints. It fails, with the reason, until the latest run is in it."""
    with plain_failures():
        if not dataset.follows_endpoints():
            return dg.Output("off", metadata=_OFF)
    return as_published(ENDPOINTS, dataset, outcomes)


def _require_off(dataset: DatasetResource, lacking: str) -> None:
    if dataset.follows_endpoints():
        raise RoundError(f"The work store has no {lacking} that this code made. Build Endpoints from its first step.")
