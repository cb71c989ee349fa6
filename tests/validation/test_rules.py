"""Each rule passes on good rows, and has a fault that makes it fail and name the rows."""

import polars as pl
import pytest

from inferledger.demo.logs import Run
from inferledger.schema import ROUND_TABLES
from inferledger_expectations.domain import DIRECTORIES
from inferledger_expectations.rule import Expect, Rule
from inferledger_expectations.run import run_rules
from inferledger_expectations.structure import table_subject
from inferledger_expectations.suites import ROUND_RULES, validate_round
from support.trees import DETAIL, OFFLINE, SERVER, curate, result, small_round

RESULT = f"v6.0/{OFFLINE}"
RULES = {rule.name: rule for rule in ROUND_RULES}


@pytest.fixture(scope="module")
def good():
    files = small_round() | {
        f"{SERVER}/TEST06/verify_accuracy.txt": "TEST PASS\n",
        "closed/Acme/systems/spare.json": "{}",
    }
    files |= result("closed/Acme/results/box/resnet50/SingleStream", Run("SingleStream", watts=40))
    return curate(files)


def outcome(name, tables):
    directories = tables.get(DIRECTORIES, tables["results"].select("result_id"))
    return run_rules([RULES[name]], {**tables, DIRECTORIES: directories})[0]


def setting(**values):
    """Change these columns on the Offline result."""
    is_target = pl.col("result_id") == RESULT
    changes = {name: pl.when(is_target).then(pl.lit(value)).otherwise(name) for name, value in values.items()}
    return lambda tables: {"results": tables["results"].with_columns(**changes)}


def without_lineage(column):
    return lambda t: {"lineage": t["lineage"].remove(result_id=RESULT, column_name=column)}


FAULTS = [
    ("results_structure", setting(scenario="Sideways")),
    ("results_structure", setting(score=None)),
    ("values_in_range", setting(score=0.0)),
    ("values_in_range", setting(accelerator_count=-1)),
    ("values_in_range", setting(joules_per_token=float("nan"))),
    ("unit_fits_scenario", setting(score_unit="queries/s")),
    ("unit_fits_scenario", setting(higher_is_better=False)),
    ("unit_fits_scenario", setting(scenario="SingleStream", score_unit="ms", higher_is_better=False)),
    ("tokens_are_samples_times_length", setting(tokens_per_second=29001.0)),
    ("lengths_agree", setting(tokens_per_sample=280.0)),
    ("per_accelerator_adds_up", setting(accelerator_count=7)),
    ("per_accelerator_adds_up", setting(tokens_per_second_per_accelerator=None)),
    ("per_accelerator_adds_up", setting(per_accelerator_note="mixed accelerators")),
    ("one_primary_row", setting(is_primary=False)),
    ("accelerator_count_known", setting(accelerator_count=None)),
    ("values_have_lineage", without_lineage("score")),
    ("values_have_lineage", without_lineage("precision")),
    ("values_recompute", setting(score=29000.1)),
    ("values_recompute", setting(implied_samples_per_second=3.0)),
    ("references_resolve", lambda t: {"results": t["results"].remove(result_id=RESULT)}),
    (
        "directories_accounted_for",
        lambda t: {DIRECTORIES: t["results"], "results": t["results"].remove(result_id=RESULT)},
    ),
]
WHOLE_TABLE_FAULTS = [
    ("round_has_results", lambda t: {"results": t["results"].clear()}),
    ("columns_as_declared", lambda t: {"systems": t["systems"].drop("suite")}),
    ("columns_as_declared", lambda t: {"results": t["results"].cast({"accelerator_count": pl.Float64})}),
    ("references_resolve", lambda t: {"source_files": t["source_files"].remove(path=f"{OFFLINE}/{DETAIL}")}),
    *(
        (f"{table.name}_structure", lambda t, n=table.name: {n: pl.concat([t[n], t[n].head(1)])})
        for table in ROUND_TABLES
    ),
]


def test_good_rows_pass_every_rule(good):
    report = validate_round(good, good["results"]["result_id"].to_list())
    assert [(rule.rule, rule.passed) for rule in report.rules] == [(name, True) for name in RULES]
    assert all(rule.rows_checked for rule in report.rules)


def test_every_rule_has_a_fault():
    assert {name for name, _ in FAULTS + WHOLE_TABLE_FAULTS} == set(RULES)


@pytest.mark.parametrize(("name", "fault"), FAULTS)
def test_a_fault_fails_its_rule_and_names_the_row(good, name, fault):
    failed = outcome(name, good | fault(good))
    assert (failed.passed, failed.blocking) == (False, RULES[name].blocking)
    assert all(RESULT in row.key for row in failed.examples)
    assert failed.examples
    assert name == "references_resolve" or all(row.path.startswith(OFFLINE) for row in failed.examples)


@pytest.mark.parametrize(("name", "fault"), WHOLE_TABLE_FAULTS)
def test_a_fault_in_a_table_fails_its_rule(good, name, fault):
    failed = outcome(name, good | fault(good))
    assert (failed.passed, failed.blocking) == (False, True)
    assert "crashed" not in failed.explain()


def test_a_null_is_named_by_its_column(good):
    assert "is null: run_id, in" in outcome("results_structure", good | setting(run_id=None)(good)).explain()


def test_every_failing_row_is_counted(good):
    many = pl.concat([good["results"]] * 300).with_columns(score=-1.0)
    failed = outcome("values_in_range", good | {"results": many})
    assert (failed.failing_rows, len(failed.examples)) == (900, 20)


def test_a_rule_that_cannot_run_blocks_even_if_it_only_warns(good):
    failed = outcome("lengths_agree", good | {"results": good["results"].drop("tokens_per_sample")})
    assert (failed.passed, failed.blocking) == (False, True)


def test_an_expectation_that_crashes_blocks(good):
    nonsense = Expect("ExpectColumnValuesToBeBetween", {"column": "scenario", "min_value": 1}, "never shown")
    rule = Rule("nonsense", "Compares text with a number.", table_subject(ROUND_TABLES[0]), (nonsense,), blocking=False)
    (failed,) = run_rules([rule], good)
    assert (failed.passed, failed.blocking) == (False, True)
