"""The tables that are made from all rounds, which are the comparisons and the dimensions, and their checks."""

from collections.abc import Iterator
from contextlib import suppress

import dagster as dg
import polars as pl

from inferledger.analysis.tables import derived_tables
from inferledger.errors import DatasetError
from inferledger.release.candidate import merged
from inferledger.release.gate import Validated, require_passing, rows_digest
from inferledger.release.validation import ComparisonReport
from inferledger.schema import DERIVED_TABLES, RESULTS, SYSTEMS
from inferledger.schema.frames import Tables
from inferledger_assets.failures import plain_failures
from inferledger_assets.io_manager import VERSION, ByRound
from inferledger_assets.metadata import check_results, check_specs, table_output
from inferledger_assets.outcomes import latest_outcomes, pending
from inferledger_assets.resources import DatasetResource
from inferledger_expectations.suites import COMPARISON_RULES, validate_comparisons


def comparison_inputs(tables: Tables) -> Tables:
    return {table.name: tables[table.name] for table in (RESULTS, SYSTEMS)}


def checked_comparisons(inputs: Tables) -> Validated:
    tables = derived_tables(inputs)
    return Validated(tables, validate_comparisons(tables, inputs))


@dg.multi_asset(
    outs={
        **{table.name: table_output(table) for table in DERIVED_TABLES},
        "comparison_report": dg.AssetOut(
            dagster_type=ComparisonReport,
            is_required=False,
            description="The outcome of these tables' checks, and a hash of the rows that they were made from.",
            code_version=VERSION,
        ),
    },
    check_specs=check_specs(COMPARISON_RULES, None),
    group_name="comparisons",
    can_subset=True,
)
def comparison_tables(
    context: dg.AssetExecutionContext, results: ByRound, systems: ByRound, dataset: dg.ResourceParam[DatasetResource]
) -> Iterator[dg.Output[pl.DataFrame | ComparisonReport] | dg.AssetCheckResult]:
    """From the latest release, with the rounds that have passed their checks since."""
    new_results, new_systems = {}, {}
    with plain_failures():
        for name, outcome in pending(context.instance, dataset, latest_outcomes(context.instance)).items():
            if not outcome.failure:
                with suppress(DatasetError):  # The release step names a round whose values are lost.
                    new_results[name], new_systems[name] = results[name], systems[name]
        latest = dataset.latest()
        inputs = {"results": merged(RESULTS, latest, new_results), "systems": merged(SYSTEMS, latest, new_systems)}
    tables, report = checked_comparisons(inputs)

    selected = set() if report.blockers else {key.to_user_string() for key in context.selected_asset_keys}
    for name in filter(selected.__contains__, tables):
        version = dg.DataVersion(rows_digest({name: tables[name]}))
        yield dg.Output(tables[name], name, {"dagster/row_count": tables[name].height}, version)
    yield from check_results(report, context.selected_asset_check_keys)
    with plain_failures():
        require_passing(report)
    if "comparison_report" in selected:
        yield dg.Output(ComparisonReport(rows_digest(inputs), report), "comparison_report")
