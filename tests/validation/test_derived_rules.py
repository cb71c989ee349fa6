"""The checks on the derived tables: keys, nulls and references."""

import polars as pl
import pytest

from inferledger import derived
from inferledger.demo.logs import Run
from inferledger.schema import DERIVED_TABLES, DIMENSION_TABLES
from inferledger_expectations.run import run_rules
from inferledger_expectations.suites import COMPARISON_RULES, validate_comparisons
from support import trees
from support.cli import run
from support.repos import commit_files

RULES = {rule.name: rule for rule in COMPARISON_RULES}
REFERENCES = [
    ("rankings", "result_id"),
    ("rankings", "system_key"),
    ("scaling", "base_result_id"),
    ("progress", "base_result_id"),
    ("preview_followups", "followup_result_id"),
    ("preview_followups", "followup_system_key"),
    *((table.name, table.key[0]) for table in DIMENSION_TABLES),
]


@pytest.fixture(scope="module")
def good():
    earlier = trees.result(trees.OFFLINE, Run("Offline", 80, 290), status="preview")
    later = trees.small_round() | trees.result(trees.OFFLINE.replace("box", "big"), Run("Offline", 190, 290), nodes=2)
    rounds = [trees.curate(earlier, "v5.1"), trees.curate(later)]
    inputs = {name: pl.concat(tables[name] for tables in rounds) for name in ("results", "systems")}
    return inputs | derived.derived_tables(inputs)


def problems(name, tables):
    (outcome,) = run_rules([RULES[name]], tables)
    assert outcome.blocking and outcome.examples
    return outcome.problems


def test_computed_tables_pass(good):
    verdict = validate_comparisons({table.name: good[table.name] for table in DERIVED_TABLES}, good)
    assert [rule.explain() for rule in verdict.rules if not (rule.passed and rule.rows_checked)] == []


@pytest.mark.parametrize("name", [table.name for table in DERIVED_TABLES])
def test_a_repeated_key_and_a_null_are_blocked(good, name):
    required = "result_count" if "result_count" in good[name].columns else "round_order"
    broken = pl.concat([good[name]] * 2).with_columns(pl.lit(None, pl.Int64).alias(required))
    found = problems(f"{name}_structure", good | {name: broken})
    assert found == ["the key repeats", "a value is not as its column declares"]


@pytest.mark.parametrize(("name", "column"), REFERENCES)
def test_a_name_that_results_lacks_is_blocked(good, name, column):
    broken = good[name].head(1).with_columns(pl.lit("gone").alias(column))
    (problem,) = problems(f"{name}_structure", good | {name: broken})
    assert problem.startswith(f"{column} is no ")


@pytest.mark.parametrize("name", [table.name for table in DIMENSION_TABLES])
def test_a_dimension_that_lacks_a_row_is_blocked(good, name):
    (problem,) = problems(f"{name}_match_results", good | {name: good[name].slice(1)})
    assert problem.endswith(f"has no row in {name}")


@pytest.mark.slow
def test_a_broken_derived_table_stops_the_release_and_names_the_rule(in_one_process, tmp_path, monkeypatch):
    right = derived.rankings
    monkeypatch.setattr(derived, "rankings", lambda results: right(results).with_columns(system_key=pl.lit("gone")))
    commit_files(tmp_path / "repo", trees.small_round())
    failed = run("build", "--repo", f"v6.0={tmp_path / 'repo'}", "--out", tmp_path / "out", code=1)
    assert "rankings_structure" in failed.stderr and "system_key is no system_key of results" in failed.stderr
    assert not (tmp_path / "out" / "latest.json").exists()


@pytest.mark.slow
def test_a_run_that_falls_to_almost_nothing_is_published(tmp_path):
    """Its change is -1 to within rounding, so adding 1 to it doesn't give back the ratio."""
    for name, rate in (("v5.1", 100_000), ("v6.0", 0.0003)):
        commit_files(
            tmp_path / f"source/inference_results_{name}",
            trees.result("closed/Acme/results/box/resnet50/Offline", Run("Offline", rate)),
        )
    run("build", "--source", tmp_path / "source", "--out", tmp_path / "out")
    (pair,) = pl.read_parquet(tmp_path / "out/latest/progress.parquet").to_dicts()
    assert (pair["base_score"], pair["score"]) == (100_000, 0.0003)
    assert pair["samples_change"] == pytest.approx(3e-9 - 1, abs=1e-15)


def test_with_no_passing_round_the_build_says_why(tmp_path):
    commit_files(tmp_path / "repo", {"README.md": "No results.\n"})
    failed = run("build", "--repo", f"v6.0={tmp_path / 'repo'}", "--out", tmp_path / "out", code=1)
    assert "yields no result" in failed.stderr
