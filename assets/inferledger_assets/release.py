"""The one step that publishes. It also makes and checks the tables that are derived from all rounds."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
import polars as pl
from pydantic import Field

from inferledger.build.due import Standing, standings
from inferledger.build.intake import Intake
from inferledger.build.outcomes import ROUND_REPORT, Outcomes
from inferledger.build.versions import rows_version
from inferledger.derived import derived_tables
from inferledger.errors import DatasetError, RoundError
from inferledger.release.dataset import Release
from inferledger.release.gate import Validated, rows_digest, tables_of_part
from inferledger.rounds import ENDPOINTS, is_round
from inferledger.schema import CURVE_TABLES, DERIVED_TABLES, RESULTS, ROUND_TABLES, SYSTEMS
from inferledger.schema.frames import Tables
from inferledger_assets.endpoints import ENDPOINTS_REPORT
from inferledger_assets.failures import plain_failures
from inferledger_assets.io_manager import ByRound
from inferledger_assets.metadata import check_results, check_specs, table_output
from inferledger_assets.partitions import ROUND_TAG, round_names
from inferledger_assets.published_round import published_round, show
from inferledger_assets.release_summary import release_metadata
from inferledger_assets.resources import DatasetResource
from inferledger_expectations.suites import COMPARISON_RULES, validate_comparisons

RELEASE = dg.AssetKey("release")

_DERIVED_FROM = {dg.AssetKey(table.name) for table in (RESULTS, SYSTEMS)}
_REPORTS = [ROUND_REPORT, ENDPOINTS_REPORT]
_TAKEN_IN = (*ROUND_TABLES, *CURVE_TABLES)
_RELEASED = {dg.AssetKey(name) for name in (*_REPORTS, *(table.name for table in (*_TAKEN_IN, *DERIVED_TABLES)))}


class ReleaseConfig(dg.Config):
    endpoints: bool = Field(True, description="Take in Endpoints' outcome too, if the dataset follows it.")


@dg.multi_asset(
    ins={table.name: dg.AssetIn(dagster_type=ByRound) for table in _TAKEN_IN},
    deps=_REPORTS,
    outs={
        **{table.name: table_output(table, group_name="comparisons") for table in DERIVED_TABLES},
        "release": dg.AssetOut(
            dagster_type=str,
            is_required=False,
            description="The latest release's id. It takes in each round that passed, and a bad one stops no other.",
            group_name="release",
            kinds={"parquet"},
            code_version=rows_version(),
        ),
    },
    internal_asset_deps={table.name: _DERIVED_FROM for table in DERIVED_TABLES} | {"release": _RELEASED},
    check_specs=check_specs(COMPARISON_RULES, None),
    can_subset=True,
)
def release(
    context: dg.AssetExecutionContext,
    config: ReleaseConfig,
    dataset: dg.ResourceParam[DatasetResource],
    outcomes: dg.ResourceParam[Outcomes],
    **round_tables: Any,
) -> Iterator[dg.Output[pl.DataFrame | str] | dg.AssetCheckResult]:
    """Unless the asset ``release`` is selected, it publishes nothing, and gives the latest release's derived tables."""
    names, intake = round_names(context.instance), None
    derived: Validated | None = None

    def derive(rows: Tables) -> Validated:
        nonlocal derived
        tables = derived_tables(rows)
        derived = Validated(tables, validate_comparisons(tables, rows))
        return derived

    def tables_of(round_name: str) -> Tables:
        return {table.name: round_tables[table.name][round_name] for table in tables_of_part(round_name)}

    with plain_failures():
        if config.endpoints and dataset.follows_endpoints():
            names.append(ENDPOINTS)
        try:
            if RELEASE in context.selected_asset_keys:
                intake = dataset.take_in(names, tables_of, derive)
        except RoundError:
            if derived:
                yield from check_results(derived.report, context.selected_asset_check_keys)
            raise
        latest = intake.publication.release if intake else dataset.latest()
        rounds = standings(latest, outcomes, names)
        failures = {name: standing.failure for name, standing in rounds.items() if standing.failure}
        if intake:
            failures |= {name: failure.message for name, failure in intake.publication.failures.items()}
            _show_on_each_round(context, intake, rounds)
        if latest is None:
            reasons = "".join(f" {name}: {reason}" for name, reason in failures.items())
            raise DatasetError(f"Nothing is published: no round has passed its checks.{reasons}")
        tables, verdict = derived if derived and intake and intake.publication.is_new else _derived_of(latest)

    for name, frame in tables.items():
        if dg.AssetKey(name) in context.selected_asset_keys:
            version = dg.DataVersion(rows_digest({name: frame}))
            yield dg.Output(frame, name, {"dagster/row_count": frame.height}, version)
    yield from check_results(verdict, context.selected_asset_check_keys)
    if intake:
        metadata = release_metadata(latest, intake.publication, failures)
        yield dg.Output(latest.id, "release", metadata, dg.DataVersion(latest.id))


def _derived_of(latest: Release) -> Validated:
    tables = {table.name: latest.table(table.name) for table in DERIVED_TABLES}
    return Validated(tables, latest.validation().comparisons)


def _show_on_each_round(context: dg.AssetExecutionContext, intake: Intake, rounds: dict[str, Standing]) -> None:
    """One release may take in many rounds, while its run has ``published_round`` for one at most."""
    has_own_step = published_round.key in context.job_def.asset_layer.selected_asset_keys
    for name in filter(is_round, intake.passed):
        if not (has_own_step and context.run.tags.get(ROUND_TAG) == name):
            show(context.instance, rounds[name], intake.publication.release)
