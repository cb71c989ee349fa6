"""The schema, and validation outcomes, as Dagster shows them."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

import dagster as dg
import polars as pl

from inferledger.build.versions import rows_version
from inferledger.catalog.rounds import formula_inputs
from inferledger.release.parquet import describe
from inferledger.release.validation import RuleOutcome, Verdict
from inferledger.schema import RESULTS, Table
from inferledger.schema.frames import Tables
from inferledger_expectations.rule import Rule


def column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name,
                column.type,
                describe(column),
                dg.TableColumnConstraints(nullable=not column.required, unique=(column.name,) == table.key),
            )
            for column in table.columns
        ]
    )


def table_output(table: Table, group_name: str | None = None) -> dg.AssetOut:
    return dg.AssetOut(
        dagster_type=pl.DataFrame,
        is_required=False,
        description=table.description,
        code_version=rows_version(),
        group_name=group_name,
        kinds={"polars"},
        metadata={"dagster/column_schema": column_schema(table)},
    )


def column_lineage(tables: Tables) -> dg.TableColumnLineage:
    """The inputs of each column of ``results``: those of its formula, and the logged keys that it was read from."""
    inputs = {
        column.name: [dg.TableColumnDep(RESULTS.name, name) for name in formula_inputs(column.formula)]
        for column in RESULTS.columns
        if column.formula
    }
    read = tables["lineage"].lazy().drop_nulls("path").select("column_name", "log_key").unique().collect()
    for column, key in sorted(read.drop_nulls().rows()):
        inputs.setdefault(column, []).append(dg.TableColumnDep("parsed_files", key))
    return dg.TableColumnLineage(inputs)


def check_specs(rules: Iterable[Rule], partitions: dg.PartitionsDefinition | None) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(
            rule.name,
            asset=rule.table.name,
            description=rule.description,
            blocking=rule.blocking,
            partitions_def=partitions,
        )
        for rule in rules
    ]


def check_results(report: Verdict, selected: Container[dg.AssetCheckKey]) -> Iterator[dg.AssetCheckResult]:
    for outcome in report.rules:
        if dg.AssetCheckKey(dg.AssetKey(str(outcome.table)), outcome.rule) not in selected:
            continue
        metadata: dict[str, Any] = {"rows_checked": outcome.rows_checked, "expectations": _expectations(outcome)}
        if not outcome.passed:
            examples = [{"key": row.key, "path": row.path} for row in outcome.examples]
            metadata |= {"failing_rows": outcome.failing_rows, "examples": dg.MetadataValue.json(examples)}
        yield dg.AssetCheckResult(
            asset_key=outcome.table,
            check_name=outcome.rule,
            passed=outcome.passed,
            severity=dg.AssetCheckSeverity.ERROR if outcome.blocking else dg.AssetCheckSeverity.WARN,
            description=None if outcome.passed else outcome.explain(),
            metadata=metadata,
        )


def _expectations(outcome: RuleOutcome) -> dg.TableMetadataValue:
    rows = [
        {
            "expectation": each.expectation_type,
            "columns": ", ".join(each.columns),
            "bounds": each.bounds,
            "fails when": each.fails_when,
        }
        for each in outcome.expectations
    ]
    header = dg.TableSchema([dg.TableColumn(name) for name in ("expectation", "columns", "bounds", "fails when")])
    return dg.MetadataValue.table([dg.TableRecord(dict(row)) for row in rows], header)
