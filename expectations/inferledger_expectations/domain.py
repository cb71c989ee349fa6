"""Rules about what a round's numbers mean."""

from collections.abc import Callable

import polars as pl

from inferledger.curate.doubts import LENGTH_TOLERANCE, length_gap
from inferledger.curate.values import evaluate
from inferledger.schema import ACCURACY, COMPLIANCE, LATENCIES, LINEAGE, NUMERIC_COLUMNS, RESULTS, TRACED_COLUMNS
from inferledger.schema.frames import Tables
from inferledger_expectations.rule import Expect, Rule, Subject, between, has_rows, null, one_of, true
from inferledger_expectations.structure import table_subject

DIRECTORIES = "result_directories"
"""Beside the tables, rules are given the ``result_id`` of each result directory in the tree."""

_ROUNDING = 1e-9
_LARGE = 1e300
_UNITS = {
    "Offline": ("samples/s", "tokens/s"),
    "Server": ("queries/s", "tokens/s"),
    "Interactive": ("queries/s", "tokens/s"),
    "SingleStream": ("ms",),
    "MultiStream": ("ms", "streams"),
}
_POSITIVE = ("score", "samples_per_second", "tokens_per_second", "tokens_per_sample", "power_watts", "node_count")
_NOT_NEGATIVE = ("accelerator_count", "accuracy_value", "latency_p99_ms", "ttft_p99_ms", "tpot_p99_ms")
_RESULTS = table_subject(RESULTS)


def _of(expression: pl.Expr) -> Callable[[Tables], pl.Expr]:
    return lambda _: expression


def _gap(value: pl.Expr, expected: pl.Expr) -> pl.Expr:
    return (value - expected).abs() / pl.max_horizontal(expected.abs(), 1e-300)


def _per_accelerator_gap(rate: str) -> pl.Expr:
    """A figure that should be there and isn't, or the reverse, counts as wholly wrong."""
    each, total = pl.col(f"{rate}_per_accelerator"), pl.col(rate)
    is_due = total.is_not_null() & pl.col("per_accelerator_note").is_null()
    gap = _gap(each * pl.col("accelerator_count"), total).fill_null(1)
    return pl.when(is_due).then(gap).otherwise(each.is_not_null().cast(pl.Float64))


def _traced_values(tables: Tables) -> pl.DataFrame:
    """Each published value that must have lineage, beside what its lineage computes from the published inputs."""
    results, lineage, value = tables["results"], tables["lineage"], ["result_id", "column_name"]
    as_numbers = results.select(
        "result_id",
        *(
            pl.col(name).cast(pl.Float64)
            if name in NUMERIC_COLUMNS
            else pl.when(pl.col(name).is_not_null()).then(0.0).alias(name)
            for name in TRACED_COLUMNS
        ),
    )
    published = as_numbers.unpivot(index="result_id", variable_name="column_name", value_name="published").drop_nulls()
    is_column = (pl.col("input_kind") == "column") & pl.col("formula").is_not_null()
    inputs = lineage.join(published, left_on=["result_id", "input_name"], right_on=value, how="left").with_columns(
        input_value=pl.when(is_column).then("published").otherwise("input_value")
    )
    from_numbers = pl.col("column_name").is_in(NUMERIC_COLUMNS) & (pl.col("column_name") != "round_order")
    recomputed = evaluate(inputs.filter(from_numbers).unique([*value, "input_index"]))
    firsts = lineage.filter(pl.col("input_index") == 0).unique(value).select(*value, "path", has_lineage=True)
    return (
        published.join(firsts, on=value, how="left")
        .join(recomputed, on=value, how="left")
        .join(results.select("result_id", score_path="source_path").unique("result_id"), on="result_id", how="left")
        .with_columns(
            pl.col("path").fill_null(pl.col("score_path")),
            pl.col("has_lineage").fill_null(False),
            gap=pl.when(from_numbers & pl.col("has_lineage")).then(
                _gap(pl.col("value"), pl.col("published")).fill_null(1)
            ),
        )
    )


def _references(tables: Tables) -> pl.DataFrame:
    """Each distinct thing that one table names in another."""
    result_ids, paths = tables["results"]["result_id"], tables["source_files"]["path"]
    links = [("results", "system_key", tables["systems"]["system_key"]), ("results", "source_path", paths)]
    links += [(table.name, "result_id", result_ids) for table in (LINEAGE, LATENCIES, ACCURACY, COMPLIANCE)]
    links += [(table.name, "source_path", paths) for table in (LATENCIES, ACCURACY, COMPLIANCE)]
    links += [("lineage", "path", paths)]
    return pl.concat(
        tables[name]
        .select(target=pl.col(column).drop_nulls().unique())
        .with_columns(table_name=pl.lit(name), resolves=pl.col("target").is_in(known.implode()))
        for name, column, known in links
    )


def _directories(tables: Tables) -> pl.DataFrame:
    excused = tables["findings"].filter(code="result_unreadable")["result_id"]
    accounted = pl.concat([tables["results"]["result_id"], excused])
    return tables[DIRECTORIES].with_columns(
        path=pl.col("result_id").str.replace("^[^/]*/", ""), is_accounted=pl.col("result_id").is_in(accounted.implode())
    )


_VALUES = Subject("traced_values", _traced_values, ("result_id", "column_name"))

DOMAIN_RULES = (
    Rule(
        "round_has_results",
        "The source yields at least one result.",
        _RESULTS,
        (has_rows("the source yields no result; check that it holds <division>/<submitter>/results/"),),
    ),
    Rule(
        "values_in_range",
        "Scores, rates and power are positive; counts and latencies are not negative; every number is finite.",
        _RESULTS,
        (
            *(between(name, 0, _LARGE, strict=True) for name in _POSITIVE),
            *(between(name, 0, _LARGE) for name in _NOT_NEGATIVE),
            true("is_finite", "a number is NaN or infinite"),
        ),
        {"is_finite": _of(pl.all_horizontal(pl.col(pl.Float64).is_finite().fill_null(True)))},
    ),
    Rule(
        "unit_fits_scenario",
        "The unit is one that the scenario is scored in, and latency scenarios have no rates.",
        _RESULTS,
        (
            one_of(
                "scenario_unit", tuple(f"{s} {u}" for s in _UNITS for u in _UNITS[s]), "the unit is another scenario's"
            ),
            true("direction_fits", "higher_is_better contradicts the unit"),
            null("stream_rate", "a latency scenario has a rate"),
        ),
        {
            "scenario_unit": _of(pl.concat_str("scenario", "score_unit", separator=" ")),
            "direction_fits": _of(pl.col("higher_is_better") == (pl.col("score_unit") != "ms")),
            "stream_rate": _of(
                pl.when(pl.col("scenario").str.ends_with("Stream")).then(
                    pl.coalesce("samples_per_second", "tokens_per_second")
                )
            ),
        },
    ),
    Rule(
        "tokens_are_samples_times_length",
        "Tokens/s is samples/s times the timed run's mean length.",
        _RESULTS,
        (between("token_gap", 0, _ROUNDING, "tokens/s is not samples/s times the length"),),
        {
            "token_gap": _of(
                _gap(pl.col("samples_per_second") * pl.col("measured_tokens_per_sample"), pl.col("tokens_per_second"))
            )
        },
    ),
    Rule(
        "lengths_agree",
        "Tokens/s is within 2% of samples/s times the accuracy run's length.",
        _RESULTS,
        (between("length_gap", -LENGTH_TOLERANCE, LENGTH_TOLERANCE, "the two runs' lengths are over 2% apart"),),
        {"length_gap": _of(length_gap())},
        blocking=False,
    ),
    Rule(
        "per_accelerator_adds_up",
        "A rate per accelerator times the count is the total, and is null exactly where a note says why.",
        _RESULTS,
        (
            between("samples_gap", 0, _ROUNDING, "samples/s per accelerator times the count is not the total"),
            between("tokens_gap", 0, _ROUNDING, "tokens/s per accelerator times the count is not the total"),
        ),
        {
            "samples_gap": _of(_per_accelerator_gap("samples_per_second")),
            "tokens_gap": _of(_per_accelerator_gap("tokens_per_second")),
        },
    ),
    Rule(
        "one_primary_row",
        "Each run has exactly one primary row in each of its lanes.",
        _RESULTS,
        (between("primary_rows", 1, 1, "a run has no primary row, or several"),),
        {"primary_rows": _of(pl.col("is_primary").sum().over("run_id", "lane_id"))},
    ),
    Rule(
        "accelerator_count_known",
        "Each result's accelerator count is known.",
        _RESULTS,
        (Expect("ExpectColumnValuesToNotBeNull", {"column": "accelerator_count"}, "the count is unknown"),),
        blocking=False,
    ),
    Rule(
        "values_have_lineage",
        "Each number in `results`, and its accelerator, precision and availability, has lineage.",
        _VALUES,
        (true("has_lineage", "a value has no lineage"),),
    ),
    Rule(
        "values_recompute",
        "Each number is what its lineage computes.",
        _VALUES,
        (between("gap", 0, _ROUNDING, "a value is not what its lineage computes"),),
    ),
    Rule(
        "references_resolve",
        "Each result, system and file that a row names is in its own table.",
        Subject("references", _references, ("table_name", "target")),
        (true("resolves", "a row names something that its table lacks"),),
    ),
    Rule(
        "directories_accounted_for",
        "Each result directory is a row or a finding.",
        Subject(DIRECTORIES, _directories, ("result_id",)),
        (true("is_accounted", "a result directory is neither a row nor a finding"),),
    ),
)
