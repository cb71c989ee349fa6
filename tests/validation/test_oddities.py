"""Whatever upstream's files hold becomes findings. It never breaks a rule, which would stop the whole round.

Nor does it upset curation's arithmetic, which no rule checks.
"""

import os
import re

import duckdb
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inferledger.demo.logs import Run
from inferledger.schema import NUMERIC_COLUMNS
from inferledger_expectations.suites import validate_round
from support.trees import ENDPOINTS, curate, endpoints_summary, every_kind_of_file, parse, result

FILES = every_kind_of_file("summary_results.json") | {
    f"{ENDPOINTS.replace('Offline', 'Server')}/performance/result_summary.json": endpoints_summary(
        "poisson", without=("qps", "tps"), legacy_loadgen_window_duration_ns=9e9
    )
}
for scenario, logged in [("MultiStream", "MultiStream"), ("Offline", "MultiStream"), ("SingleStream", "SingleStream")]:
    FILES |= result(f"closed/Acme/results/edge/resnet50/{scenario}", Run(logged, watts=9))
ODD_NUMBERS = [
    "0",
    "1",
    "-1",
    "0.5",
    "1e-17",
    "1e-300",
    "9e18",
    "1e300",
    "NaN",
    "null",
    "true",
    '""',
    "[]",
    "{}",
    '"x"',
]
INTACT = result("closed/Other/results/box/resnet50/Offline", Run())
EXAMPLES = int(os.environ.get("INFERLEDGER_TEST_EXAMPLES", "3"))


def spoiled(random, copy):
    def number(match):
        return random.choice(ODD_NUMBERS) if random.random() < 0.15 else match[0]

    files = {path.replace("Acme", f"Acme{copy}"): text for path, text in FILES.items() if random.random() < 0.95}
    return {path: re.sub(r"(?<=[ ,=])\d[\d.]*(?=[,}\n])", number, text) for path, text in files.items()}


def assert_numbers_follow_from_lineage(results, lineage):
    """DuckDB computes each number again from the published inputs. Curation uses Polars."""
    value = ["result_id", "column_name"]
    numbers = [name for name in NUMERIC_COLUMNS if name != "round_order"]
    published = (
        results.select("result_id", pl.col(numbers).cast(pl.Float64))
        .unpivot(index="result_id", variable_name="column_name", value_name="published")
        .drop_nulls()
    )
    is_column = (pl.col("input_kind") == "column") & pl.col("formula").is_not_null()
    inputs = (
        lineage.filter(pl.col("column_name").is_in(numbers))
        .join(published, left_on=["result_id", "input_name"], right_on=value, how="left")
        .with_columns(input_value=pl.when(is_column).then("published").otherwise("input_value"))
    )
    computed = [inputs.filter(pl.col("formula").is_null(), input_index=0).select(*value, computed="input_value")]
    for (formula,), rows in inputs.drop_nulls("formula").partition_by("formula", as_dict=True).items():
        named = rows.pivot("input_name", index=value, values="input_value", aggregate_function="first")
        answers = duckdb.from_arrow(named.to_arrow()).select(f"CAST({formula} AS DOUBLE) AS computed").pl()
        computed.append(named.select(*value, answers["computed"]))
    both = published.join(pl.concat(computed), on=value, how="left")
    agrees = pl.col("computed").is_close(pl.col("published"), rel_tol=1e-9).fill_null(False)
    assert both.filter(~agrees).rows() == []


def assert_rates_per_accelerator_add_up(results):
    for rate in ("samples_per_second", "tokens_per_second"):
        each = pl.col(f"{rate}_per_accelerator")
        is_due = pl.col(rate).is_not_null() & pl.col("per_accelerator_note").is_null()
        adds_up = (each * pl.col("accelerator_count")).is_close(pl.col(rate), rel_tol=1e-9).fill_null(False)
        assert results.filter(~pl.when(is_due).then(adds_up).otherwise(each.is_null())).rows() == []


def assert_tokens_are_as_logged(results, lineage):
    as_logged = lineage.filter(pl.col("formula").is_null(), column_name="tokens_per_second", input_index=0)
    both = results.join(as_logged.select("result_id", logged=pl.col("raw_text").cast(pl.Float64)), on="result_id")
    tokens = pl.col("samples_per_second") * pl.col("measured_tokens_per_sample")
    assert both.filter(~tokens.is_close(pl.col("logged"), rel_tol=1e-9)).rows() == []


def assert_the_arithmetic_holds(results, lineage):
    assert_numbers_follow_from_lineage(results, lineage)
    assert_rates_per_accelerator_add_up(results)
    assert_tokens_are_as_logged(results, lineage)
    primary_rows = results.group_by("round", "run_id", "lane_id").agg(pl.col("is_primary").sum())
    assert set(primary_rows["is_primary"]) == {1}


@pytest.mark.slow
def test_the_arithmetic_holds_in_the_real_rounds(corpus_dataset):
    results, lineage = (pl.read_parquet(corpus_dataset / f"latest/{name}.parquet") for name in ("results", "lineage"))
    assert_the_arithmetic_holds(results, lineage)


@settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True), st.sampled_from(["v6.1", "v2.0", "v1.0", "v0.7"]))
def test_odd_numbers_never_stop_a_round(random, round_name):
    files = INTACT | {path: text for copy in range(80) for path, text in spoiled(random, copy).items()}
    directories = [f"{round_name}/{each.directory}" for each in parse(files, round_name).layout.results]
    tables = curate(files, round_name)
    assert [rule.explain() for rule in validate_round(tables, directories).blockers] == []
    assert 1 < tables["results"].height < len(directories)
    assert_the_arithmetic_holds(tables["results"], tables["lineage"])
