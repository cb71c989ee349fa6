"""Each check of the Endpoints tables passes sound rows, and fails for its own fault."""

import polars as pl
import pytest

from inferledger.demo.curves import MadeUpCurve, demo_curve_files
from inferledger_expectations.curves import CURVE_RULES, validate_curves
from inferledger_expectations.run import run_rules
from support.curves import curated

RULES = {rule.name: rule for rule in CURVE_RULES}
OLDER = {"Old/uuid/results/box/model/r1/run_metadata.json": {}, "Old/uuid/results/box/model/r1/point.yaml": {"a": 1}}


@pytest.fixture(scope="module")
def tables():
    return curated(demo_curve_files() | OLDER | {f"{MadeUpCurve().curve_id}/r48/point.yaml": "a: ["})


def failures(tables):
    return [rule.rule for rule in validate_curves(tables).rules if not rule.passed]


def test_upstreams_faults_fail_no_check(tables):
    assert failures(tables) == []


def test_a_source_with_only_older_curves_passes_and_one_with_nothing_fails():
    assert failures(curated(OLDER)) == []
    assert failures(curated({"README.md": "no results"})) == ["endpoints_has_files"]


@pytest.mark.parametrize(
    ("rule", "table", "damage"),
    [
        ("curves_structure", "curves", lambda rows: rows.with_columns(review_status=pl.lit("final"))),
        ("curve_points_structure", "curve_points", lambda rows: pl.concat([rows, rows])),
        ("curve_values_in_range", "curve_points", lambda rows: rows.with_columns(provisioned_kw=0.0)),
        ("curve_values_in_range", "curve_points", lambda rows: rows.with_columns(accuracy_percent=8115.0)),
        ("curve_values_in_range", "curve_points", lambda rows: rows.with_columns(ttft_p90_ms=float("inf"))),
        ("curve_values_have_lineage", "curve_lineage", lambda rows: rows.remove(column_name="provisioned_kw")),
        ("curve_references_resolve", "curves", lambda rows: rows.head(1)),
        ("curve_references_resolve", "curve_files", lambda rows: rows.remove(file_role="curve_power")),
        ("points_accounted_for", "curve_points", lambda rows: rows.slice(1)),
    ],
)
def test_each_fault_fails_its_check(tables, rule, table, damage):
    (outcome,) = run_rules([RULES[rule]], tables | {table: damage(tables[table])})
    assert not outcome.passed
    assert outcome.failing_rows
