"""Each rule passes on good rows, and has a fault that makes it fail and name the rows."""

import great_expectations.expectations as gxe
import msgspec
import polars as pl
import pytest

from inferledger.demo.logs import Run
from inferledger.release.validation import RuleOutcome, Verdict
from inferledger.schema import RESULTS, ROUND_TABLES
from inferledger_assets.metadata import check_results, check_specs
from inferledger_expectations.measures import DIRECTORIES, FEWEST_RUNS
from inferledger_expectations.naming import naming_rule
from inferledger_expectations.rule import Rule
from inferledger_expectations.run import run_rules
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
    (judged,) = run_rules([RULES[name]], {**tables, DIRECTORIES: directories})
    return judged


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
    ("lengths_agree", setting(tokens_per_sample=280.0)),
    ("accelerator_count_known", setting(accelerator_count=None)),
    ("values_have_lineage", without_lineage("score")),
    ("values_have_lineage", without_lineage("precision")),
    ("references_resolve", lambda t: {"results": t["results"].remove(result_id=RESULT)}),
    (
        "directories_accounted_for",
        lambda t: {DIRECTORIES: t["results"], "results": t["results"].remove(result_id=RESULT)},
    ),
]
WHOLE_TABLE_FAULTS = [
    ("round_has_results", lambda t: {"results": t["results"].clear()}),
    ("references_resolve", lambda t: {"source_files": t["source_files"].remove(path=f"{OFFLINE}/{DETAIL}")}),
    *(
        (f"{table.name}_structure", lambda t, n=table.name: {n: pl.concat([t[n], t[n].head(1)])})
        for table in ROUND_TABLES
    ),
]


def test_good_rows_pass_every_rule(good):
    report = validate_round(good, good["results"]["result_id"].to_list())
    assert [(rule.rule, rule.passed) for rule in report.rules] == [(rule.name, True) for rule in ROUND_RULES]
    assert all(rule.rows_checked for rule in report.rules)


def test_every_rule_has_a_fault():
    has_its_own_test = {"tokens_are_samples_times_length"}
    assert {name for name, _ in FAULTS + WHOLE_TABLE_FAULTS} == set(RULES) - has_its_own_test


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
    (row,) = outcome("results_structure", good | setting(run_id=None)(good)).examples
    assert row.key == f"{RESULT} | run_id is null"


def test_every_failing_row_is_counted(good):
    many = pl.concat([good["results"]] * 300).with_columns(score=-1.0)
    failed = outcome("values_in_range", good | {"results": many})
    assert (failed.failing_rows, len(failed.examples)) == (900, 20)


def test_a_rule_that_cannot_run_blocks_even_if_it_only_warns(good):
    failed = outcome("lengths_agree", good | {"results": good["results"].drop("tokens_per_sample")})
    assert (failed.passed, failed.blocking) == (False, True)


def test_an_expectation_that_crashes_blocks(good):
    nonsense = {"never shown": gxe.ExpectColumnValuesToBeBetween(column="scenario", min_value=1)}
    (failed,) = run_rules([Rule("nonsense", "Compares text with a number.", RESULTS, nonsense, blocking=False)], good)
    assert (failed.passed, failed.blocking) == (False, True)


def test_a_passing_check_shows_its_expectations_with_columns_and_bounds(good):
    verdict = Verdict("", [outcome("values_in_range", good), outcome("results_structure", good)])
    keys = {spec.key for spec in check_specs(ROUND_RULES, None)}
    ranges, structure = (
        [tuple(record.data.values()) for record in check.metadata["expectations"].records]
        for check in check_results(verdict, keys)
    )
    assert ("expect_column_values_to_be_between", "score", "above 0", "score is out of range") in ranges
    assert ("expect_column_values_to_be_between", "ttft_p99_ms", "at least 0", "ttft_p99_ms is out of range") in ranges
    assert structure[0] == ("expect_column_values_to_be_unique", "result_id", "", "the key repeats")
    assert "score is null" in structure[1][-1] and "harness is none of loadgen, endpoints" in structure[1][-1]


def test_an_outcome_from_before_expectations_were_recorded_still_reads():
    older = b'{"rule": "one_primary_row", "description": "", "blocking": true, "passed": true, "rows_checked": 3}'
    assert msgspec.json.decode(older, type=RuleOutcome).expectations == []


@pytest.mark.parametrize(("runs", "passes"), [(FEWEST_RUNS - 1, True), (FEWEST_RUNS, False)])
def test_a_rate_that_is_misread_in_every_run_is_caught_by_the_accuracy_runs(runs, passes):
    files = {}
    for number in range(runs):
        files |= result(OFFLINE.replace("box", f"box{number}"), Run("Offline", 100 + number, 290))
    tables = curate(files)
    assert outcome("tokens_are_samples_times_length", tables).passed
    misread = tables["results"].with_columns(pl.col("samples_per_second") * 2, pl.col("measured_tokens_per_sample") / 2)
    assert outcome("tokens_are_samples_times_length", tables | {"results": misread}).passed == passes


@pytest.mark.parametrize(
    ("name", "public_id", "passes"),
    [
        ("v6.0", "6.0-0002", True),
        ("v6.0", "v6.0-0002", True),
        ("v6.0", None, True),
        ("v5.1", "6.0-0002", False),
        ("v5.1", "v6.0-0002", False),
        ("v99.0", "6.0-0002", True),
    ],
)
def test_the_public_ids_show_which_round_it_is(good, name, public_id, passes):
    results = good["results"].with_columns(public_id=pl.lit(public_id, pl.String))
    (as_named,) = run_rules([naming_rule(name)], good | {"results": results})
    assert as_named.passed == passes
