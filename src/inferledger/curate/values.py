"""Computing the numbers of ``results`` from their lineage, and the lineage of derived columns."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from inferledger.catalog.rounds import formula_inputs
from inferledger.curate.draft import Derivation, Draft, Input
from inferledger.schema import LINEAGE, NUMERIC_COLUMNS, RESULTS, TRACED_COLUMNS, Column
from inferledger.schema.details import TRACED_SYSTEM_COLUMNS
from inferledger.schema.frames import from_rows, polars_schema, with_declared_columns

_VALUE = ["result_id", "column_name"]
_CONSTANT_DIVISOR = re.compile(r"/ *([0-9][0-9.e]*)")
_DRAFTS_AT_ONCE = 2000
"""Rows take several times less memory in a frame than as tuples."""


def results_and_lineage(round_name: str, drafts: Sequence[Draft]) -> tuple[pl.DataFrame, pl.DataFrame]:
    starts = range(0, max(len(drafts), 1), _DRAFTS_AT_ONCE)
    own = (_inputs((d.result_id, d.traces) for d in drafts[start : start + _DRAFTS_AT_ONCE]) for start in starts)
    lineage = [pl.concat([*own, _shared_inputs(drafts)])]
    schema = polars_schema(RESULTS)
    plain = [name for name in RESULTS.column_names if name not in NUMERIC_COLUMNS]
    refuse_other_columns(set().union(*(draft.cells for draft in drafts)), plain)
    refuse_other_columns(lineage[0]["column_name"].unique(), [*TRACED_COLUMNS, *TRACED_SYSTEM_COLUMNS])
    results = pl.DataFrame([pl.Series(name, [d.cells.get(name) for d in drafts], schema[name]) for name in plain])

    numbers = evaluate(lineage[0].filter(pl.col("column_name").is_in(NUMERIC_COLUMNS)))
    wide = numbers.pivot("column_name", on_columns=NUMERIC_COLUMNS, index="result_id", values="value")
    results = with_declared_columns(RESULTS, results.join(wide, on="result_id", how="left", validate="1:1"))
    for column in RESULTS.columns:
        if column.formula:
            results, inputs = derive_column(results, column, column.formula)
            lineage += inputs
    whole = pl.concat(lineage, how="diagonal").with_columns(round=pl.lit(round_name))
    return results, whole


def refuse_other_columns(names: Iterable[str], expected: Iterable[str]) -> None:
    """A mistyped name would otherwise leave its column null, and nothing would show it."""
    if unexpected := sorted(set(names).difference(expected)):
        raise KeyError(f"Curation set {', '.join(unexpected)}, which the schema doesn't declare as such a column.")


def _shared_inputs(drafts: Sequence[Draft]) -> pl.DataFrame:
    """Each shared part's rows are made for its first result, and a join copies them to the others."""
    firsts: dict[int, Draft] = {}
    pairs = [(firsts.setdefault(id(draft.shared), draft).result_id, draft.result_id) for draft in drafts]
    users = pl.DataFrame(pairs, {"first": pl.String, "result_id": pl.String}, orient="row")
    rows = _inputs((draft.result_id, draft.shared.traces) for draft in firsts.values())
    return users.join(rows, left_on="first", right_on="result_id", validate="m:m").select(rows.columns)


def _inputs(traces_by_result: Iterable[tuple[str, dict[str, Derivation]]]) -> pl.DataFrame:
    rows = [
        (result_id, column, index, formula, *value)
        for result_id, traces in traces_by_result
        for column, (inputs, formula) in traces.items()
        for index, value in enumerate(inputs)
    ]
    return from_rows(LINEAGE, rows, [*_VALUE, "input_index", "formula", *Input._fields])


def evaluate(lineage: pl.DataFrame, key: str = "result_id") -> pl.DataFrame:
    """The row's ``key``, ``column_name`` and ``value``: each formula over its inputs, or else input 0."""
    value_key = [key, "column_name"]
    as_read = lineage.filter(pl.col("formula").is_null(), pl.col("input_index") == 0)
    values = [as_read.select(*value_key, value="input_value")]
    computed = lineage.select(*value_key, "formula", "input_name", "input_value").drop_nulls("formula")
    for (formula,), rows in computed.partition_by("formula", as_dict=True).items():
        names = formula_inputs(formula)
        if len(names) == 1:
            inputs = rows.filter(pl.col("input_name") == names[0]).select(
                *value_key, pl.col("input_value").alias(names[0])
            )
        else:
            inputs = rows.pivot("input_name", on_columns=names, index=value_key, values="input_value")
        values.append(_computed(inputs, formula, value_key))
    return pl.concat(values)


def _computed(inputs: pl.DataFrame, formula: str, value_key: list[str]) -> pl.DataFrame:
    """Polars divides by a constant by multiplying with its reciprocal, which changes the last bit.

    So each constant divisor is made a column, and a value is the same whatever rows are computed with it.
    """
    divisors = [pl.Series(text, [float(text)] * inputs.height) for text in set(_CONSTANT_DIVISOR.findall(formula))]
    value = pl.sql_expr(_CONSTANT_DIVISOR.sub(r'/ "\1"', formula))
    return inputs.with_columns(divisors).select(*value_key, value=value.cast(pl.Float64))


def formula_value(column: Column) -> pl.Expr:
    """What a derived column's formula gives for a row of ``results``."""
    value = pl.sql_expr(column.formula or "NULL")
    if column.type == "float64":  # An absurd number in a log can overflow, and must not fail its round.
        value = pl.when(value.cast(pl.Float64).is_finite()).then(value)
    return pl.when(pl.sql_expr(column.only_where)).then(value) if column.only_where else value


def derive_column(results: pl.DataFrame, column: Column, formula: str) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    """Fill the column where its logs gave no value of their own."""
    names = formula_inputs(formula)
    filled = results.filter(pl.col(column.name).is_null(), formula_value(column).is_not_null()).select(
        "result_id", *names
    )
    inputs = [
        filled.select(
            "result_id",
            column_name=pl.lit(column.name),
            input_index=pl.lit(index, pl.Int64),
            input_kind=pl.lit("column"),
            input_name=pl.lit(name),
            input_value=pl.col(name).cast(pl.Float64) if name in NUMERIC_COLUMNS else pl.lit(None, pl.Float64),
            formula=pl.lit(formula),
        )
        for index, name in enumerate(names)
    ]
    return results.with_columns(pl.col(column.name).fill_null(formula_value(column))), inputs
