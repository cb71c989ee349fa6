"""Running rules as Great Expectations suites: one suite for each subject."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")

import great_expectations as gx
import polars as pl
from great_expectations.data_context.types.base import ProgressBarsConfig

from inferledger.release.report import FailingRow, RuleOutcome
from inferledger.schema.frames import Tables
from inferledger_expectations.rule import Expect, Rule, Subject

_MOST_EXAMPLES = 20


@cache
def _batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    return (
        context.data_sources.add_pandas("inferledger")
        .add_dataframe_asset("rows")
        .add_batch_definition_whole_dataframe("all")
    )


def run_rules(rules: Sequence[Rule], tables: Tables) -> list[RuleOutcome]:
    by_subject: dict[Subject, list[Rule]] = defaultdict(list)
    for rule in rules:
        by_subject[rule.subject].append(rule)
    outcomes = {outcome.rule: outcome for each in by_subject.items() for outcome in _run_suite(*each, tables)}
    return [outcomes[rule.name] for rule in rules]


def _run_suite(subject: Subject, rules: list[Rule], tables: Tables) -> Iterator[RuleOutcome]:
    expectations = [(rule, expect) for rule in rules for expect in rule.expectations]
    try:
        measures = {name: measure(tables) for rule in rules for name, measure in rule.measures.items()}
        rows = subject.rows(tables).with_columns(**measures)
        judged = rows.select(sorted({name for _, expect in expectations for name in _columns(expect)}))
    except pl.exceptions.PolarsError as error:
        problem = "the rule can't be run: " + str(error).partition("\n")[0]
        yield from (RuleOutcome(rule.name, rule.description, True, False, 0, problems=[problem]) for rule in rules)
        return
    batch = _batch_definition().get_batch({"dataframe": judged.to_pandas(use_pyarrow_extension_array=True)})
    results = _validate(batch, subject.name, expectations, "BOOLEAN_ONLY")
    # Naming rows is the slow part, so only what failed is asked for them.
    failed = [each for each, result in zip(expectations, results, strict=True) if not result.success]
    details = _validate(batch, subject.name, failed, "COMPLETE") if failed else []
    for rule in rules:
        unmet = [(expect, result) for (owner, expect), result in zip(failed, details, strict=True) if owner is rule]
        yield _outcome(rule, rows, unmet)


def _columns(expect: Expect) -> list[str]:
    named = [expect.arguments.get(name) for name in ("column", "column_A", "column_B")]
    listed = expect.arguments.get("column_list")
    return [name for name in (listed if isinstance(listed, list) else named) if isinstance(name, str)]


def _validate(batch: Any, name: str, expectations: list[tuple[Rule, Expect]], result_format: str) -> list[Any]:
    """Results come back in another order, so each expectation carries its position."""
    suite = gx.ExpectationSuite(
        name,
        expectations=[
            getattr(gx.expectations, expect.kind)(
                **expect.arguments,
                severity="critical" if rule.blocking else "warning",
                meta={"rule": rule.name, "position": position},
            )
            for position, (rule, expect) in enumerate(expectations)
        ],
    )
    results = batch.validate(suite, result_format=result_format).results
    return sorted(results, key=lambda result: result.expectation_config.meta["position"])


def _problem(expect: Expect, result: Any) -> str:
    if not result.result:
        return f"{expect.kind} crashed"
    values = sorted({str(value) for value in result.result.get("partial_unexpected_list") or ()})
    return expect.failure.replace("{values}", ", ".join(values))


def _outcome(rule: Rule, rows: pl.DataFrame, unmet: list[tuple[Expect, Any]]) -> RuleOutcome:
    """An expectation that crashed says nothing about the rows, so it blocks even in a rule that only warns."""
    crashed = any(not result.result for _, result in unmet)
    positions = sorted({index for _, result in unmet for index in result.result.get("unexpected_index_list") or ()})
    path = next((pl.col(name) for name in ("source_path", "path") if name in rows.columns), pl.lit(None))
    key = pl.concat_str(rule.subject.key, separator=" | ", ignore_nulls=True)
    examples = rows[positions[:_MOST_EXAMPLES]].select(key=key, path=path).rows() if positions else []
    return RuleOutcome(
        rule.name,
        rule.description,
        blocking=rule.blocking or crashed,
        passed=not unmet,
        rows_checked=rows.height,
        failing_rows=len(positions),
        problems=[_problem(expect, result) for expect, result in unmet],
        examples=[FailingRow(*example) for example in examples],
    )
