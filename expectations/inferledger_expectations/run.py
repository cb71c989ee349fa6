"""Running rules: one named suite for each table, and one for each subject that is measured from the tables."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import great_expectations as gx
import polars as pl
from great_expectations.data_context.types.base import ProgressBarsConfig

from inferledger.release.validation import FailingRow, RuleOutcome
from inferledger.schema import Table
from inferledger.schema.frames import Tables
from inferledger_expectations.describing import columns_read, described
from inferledger_expectations.rule import Rule, Subject

_MOST_EXAMPLES = 20


class RuleExpectation(NamedTuple):
    """One expectation of a rule."""

    rule: Rule
    failure: str
    expectation: gx.expectations.Expectation


class _Breach(NamedTuple):
    """An expectation that was not met."""

    problem: str
    rows: pl.DataFrame | None = None
    """The ``key`` and ``path`` of each failing row. None if the expectation could not be run."""


def run_rules(rules: Sequence[Rule], tables: Tables) -> list[RuleOutcome]:
    suites: dict[Subject, list[RuleExpectation]] = defaultdict(list)
    for rule in rules:
        for subject, expectations in ((_as_published(rule.table), rule.published), (rule.subject, rule.measured)):
            if subject and expectations:
                suites[subject] += [RuleExpectation(rule, *each) for each in expectations.items()]

    breaches: dict[Rule, list[_Breach]] = defaultdict(list)
    rows_checked: dict[Rule, int] = defaultdict(int)
    for subject, claims in suites.items():
        try:
            rows = subject.rows(tables)
        except pl.exceptions.PolarsError as error:
            for claim in claims:
                breaches[claim.rule] = [_Breach("the rule can't be run: " + str(error).partition("\n")[0])]
            continue
        rows_checked.update({claim.rule: max(rows.height, rows_checked[claim.rule]) for claim in claims})
        for claim, result in _validate(subject.name, claims, rows):
            breaches[claim.rule].append(_breach(claim, result, rows, subject.key))
    return [_outcome(rule, rows_checked[rule], breaches[rule]) for rule in rules]


@cache
def _as_published(table: Table) -> Subject:
    return Subject(table.name, lambda tables: tables[table.name], table.key)


@cache
def batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("inferledger").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("all")


def _validate(name: str, claims: list[RuleExpectation], rows: pl.DataFrame) -> list[tuple[RuleExpectation, Any]]:
    """Naming rows is the slow part, so only the expectations that fail are run again to name them."""
    named = {column for claim in claims for column in columns_read(claim.expectation)}
    needed = rows.select(named.intersection(rows.columns) or rows.columns)  # Great Expectations hashes a whole batch.
    batch = batch_definition().get_batch({"dataframe": needed.to_pandas(use_pyarrow_extension_array=True)})

    def failures(among: list[RuleExpectation], result_format: str) -> list[tuple[RuleExpectation, Any]]:
        # Results come back in another order, so each expectation carries its position.
        numbered = [claim.expectation.copy(update={"meta": {"position": index}}) for index, claim in enumerate(among)]
        results = batch.validate(gx.ExpectationSuite(name, numbered), result_format=result_format).results
        by_position = {result.expectation_config.meta["position"]: result for result in results}
        return [(claim, by_position[index]) for index, claim in enumerate(among) if not by_position[index].success]

    failed = [claim for claim, _ in failures(claims, "BOOLEAN_ONLY")]
    return failures(failed, "COMPLETE") if failed else []


def _breach(claim: RuleExpectation, result: Any, rows: pl.DataFrame, key: tuple[str, ...]) -> _Breach:
    if not result.result:
        return _Breach(f"{claim.expectation.expectation_type} crashed")
    positions = pl.Series(result.result.get("unexpected_index_list") or [], dtype=pl.Int64)
    path = next((pl.col(name) for name in ("source_path", "path") if name in rows.columns), pl.lit(None))
    key_parts = [pl.col(name) for name in key if name in rows.columns] or [pl.lit("?")]
    named_rows = rows[positions].with_columns(
        position=positions,
        key=pl.concat_str(key_parts, separator=" | ", ignore_nulls=True),
        path=path.cast(pl.String),
    )
    return _Breach(claim.failure, named_rows.select("position", "key", "path"))


def _outcome(rule: Rule, rows_checked: int, breaches: list[_Breach]) -> RuleOutcome:
    """An expectation that could not be run says nothing about the rows, so it blocks even in a rule that only warns."""
    named = [breach.rows for breach in breaches if breach.rows is not None]
    failing = pl.concat(named).unique().sort("position").select("key", "path") if named else pl.DataFrame()
    return RuleOutcome(
        rule.name,
        rule.description,
        blocking=rule.blocking or len(named) < len(breaches),
        passed=not breaches,
        rows_checked=rows_checked,
        failing_rows=failing.height,
        problems=[breach.problem for breach in breaches],
        examples=[FailingRow(*row) for row in failing.head(_MOST_EXAMPLES).rows()],
        table=rule.table.name,
        expectations=[described(*each) for each in (*rule.published.items(), *rule.measured.items())],
    )
