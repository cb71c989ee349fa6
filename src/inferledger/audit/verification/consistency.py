"""Whether the published values follow from their published lineage. It needs no source and none of the parsers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from msgspec.structs import replace

from inferledger.audit.verification.formulas import parse_formula
from inferledger.audit.verification.outcome import FROM_LINEAGE, Discrepancy, Verification, in_row
from inferledger.audit.verification.published import Published
from inferledger.schema import ACCURACY, COMPLIANCE, LATENCIES, LINEAGE, NUMERIC_COLUMNS, RESULTS, SOURCE_FILES, Table
from inferledger.schema.curves import CURVE_FILES, CURVE_LINEAGE, CURVE_POINTS, CURVES, TRACED_POINT_COLUMNS
from inferledger.schema.details import SYSTEMS, TRACED_SYSTEM_COLUMNS
from inferledger.schema.frames import RESULT, Tables

_LAST_BITS = 1e-14
_VALUE = ["result_id", "column_name"]
_AS_DECLARED = {
    "accelerator": "declared_accelerator",
    "availability": "declared_availability",
    "precision": "declared_precision",
    "public_id": "public_id",
}
_IS_READ_NUMBER = (pl.col("input_kind") == "file") & pl.col("input_value").is_not_null()
_NOT_ITS_TEXT = "it is {input_value}, but its text is {raw_text!r}"
_SPELLED = pl.col("raw_text").str.extract(r"^\s*(?:[\w.]+\()?([^()\s]+)\)?\s*$").cast(pl.Float64, strict=False)


def unequal(left: pl.Expr, right: pl.Expr) -> pl.Expr:
    """For computed numbers. Their last bits depend on how Polars batches the arithmetic."""
    is_close = right.is_finite() & ((left - right).abs() <= _LAST_BITS * right.abs())
    return left.ne_missing(right) & ~is_close.fill_null(False)


def input_place(
    lineage: pl.DataFrame, result_id: str, column: str, key: str = "result_id"
) -> tuple[str | None, int | None]:
    """The first line that a value is read from, through any columns that it is computed from."""
    own = lineage.filter(pl.col(key).eq_missing(result_id))
    rows = own.select("column_name", "input_name", "path", "line").rows()
    columns = [column]
    for name in columns:
        for _, input_name, path, line in (row for row in rows if row[0] == name):
            if path:
                return path, line
            if input_name not in columns:
                columns.append(input_name)
    return None, None


def check_consistency(published: Published, verification: Verification) -> None:
    checks = _Checks(published.tables, verification)
    checks.values_follow_from_inputs()
    checks.declared_texts_follow_from_inputs()
    checks.system_numbers_follow_from_inputs()
    checks.inputs_follow_from_text()
    checks.details_follow_from_text()
    checks.rows_name_listed_files()
    for name, entry in published.rounds.items():
        for table in (RESULTS, SOURCE_FILES):
            wrong = published.rows(table.name, name).filter(pl.col("source_commit").ne_missing(entry.commit))
            checks.flag(table, wrong, "source_commit", "it is {source_commit}, which is not the manifest's commit")


def check_point_consistency(tables: Tables, commits: Sequence[str | None], verification: Verification) -> None:
    """The same for the points of Endpoints' curves. ``commits`` are those of its branches."""
    checks = _Checks(tables, verification, CURVE_POINTS, CURVE_LINEAGE, TRACED_POINT_COLUMNS)
    checks.values_follow_from_inputs()
    checks.inputs_follow_from_text()
    cited = tables[CURVE_LINEAGE.name].drop_nulls(["path", "line"])
    unlisted = cited.join(tables[CURVE_FILES.name], on="path", how="anti")
    checks.flag(CURVE_LINEAGE, unlisted, "path", "curve_files has no such file")
    for table in (CURVES, CURVE_POINTS, CURVE_FILES):
        is_pinned = pl.any_horizontal(pl.col("source_commit").eq_missing(commit) for commit in commits)
        wrong = tables[table.name].filter(~is_pinned)
        checks.flag(table, wrong, "source_commit", "it is {source_commit}, which is no commit in the manifest")


def check_primary_rows(results: pl.DataFrame, result_ids: list[str], verification: Verification) -> None:
    """``is_primary`` depends on other results, so a check of some results can't recompute it."""
    counted = results.with_columns(primaries=pl.col("is_primary").sum().over("round", "run_id", "lane_id"))
    wrong = counted.filter(pl.col("result_id").is_in(result_ids), pl.col("primaries") != 1)
    verification.add_each(
        wrong, lambda row: in_row(RESULTS, row, "is_primary", f"its run has {row['primaries']} primary rows, not 1")
    )


@dataclass
class _Checks:
    tables: Tables
    verification: Verification
    traced: Table = RESULTS
    """The table whose ``numbers`` have their inputs in ``lineage``."""
    lineage: Table = LINEAGE
    numbers: Sequence[str] = tuple(NUMERIC_COLUMNS)

    @property
    def key(self) -> str:
        return self.traced.key[0]

    @property
    def cell(self) -> list[str]:
        return [self.key, "column_name"]

    def flag(self, table: Table, rows: pl.DataFrame, column: str | None, message: str) -> None:
        """``message`` is a template over a row. In ``traced``, no ``column`` means the row's ``column_name``."""

        def describe(row: dict[str, Any]) -> Discrepancy:
            problem = in_row(table, row, column or row["column_name"], message.format_map(row))
            if column is None:
                path, line = input_place(self.tables[self.lineage.name], row[self.key], row["column_name"], self.key)
                return replace(problem, path=path, line=line)
            return problem

        self.verification.add_each(rows, describe)

    def values_follow_from_inputs(self) -> None:
        results, lineage = self.tables[self.traced.name], self.tables[self.lineage.name]
        values = (
            results.select(self.key, pl.col(self.numbers).cast(pl.Float64))
            .unpivot(index=self.key, variable_name="column_name")
            .drop_nulls("value")
        )
        computed = self._evaluate(lineage.filter(pl.col("column_name").is_in(self.numbers)))
        both = values.join(computed, on=self.cell, how="full", coalesce=True).sort(self.cell)
        if self.traced is RESULTS:
            both = both.with_columns(round=RESULT.struct["round"])
        self.verification.checked[FROM_LINEAGE] += both.height
        value, expected = pl.col("value"), pl.col("computed")
        wrong = both.filter(pl.when("is_read").then(value.ne_missing(expected)).otherwise(unequal(value, expected)))
        self.flag(
            self.traced, wrong.filter(pl.col("computed").is_null()), None, "it is {value}, and its lineage gives none"
        )
        self.flag(self.traced, wrong.drop_nulls("computed"), None, "it is {value}, but its lineage gives {computed}")

        # source_line's input stands for the score's line, not for the score.
        copied = lineage.filter(pl.col("input_kind") == "column", pl.col("column_name") != "source_line").join(
            values, left_on=[self.key, "input_name"], right_on=self.cell, how="left"
        )
        wrong = copied.filter(pl.col("input_value").ne_missing(pl.col("value")))
        self.flag(self.lineage, wrong, "input_value", "it is {input_value}, but the result's {input_name} is {value}")

    def declared_texts_follow_from_inputs(self) -> None:
        results, lineage = self.tables["results"], self.tables["lineage"]
        for column, declared in _AS_DECLARED.items():
            as_read = lineage.filter(pl.col("column_name") == column, pl.col("input_kind") == "file")
            if column == "precision":  # A configuration's setting may stand before the declared text.
                as_read = as_read.filter(input_name="weight_data_types")
            texts = as_read.sort("input_index").unique("result_id", keep="first")
            stated = results.drop_nulls(column).select("result_id", "round", text=declared)
            both = stated.join(texts.select("result_id", "raw_text", "path", "line"), on="result_id", how="left")
            wrong = both.filter(pl.col("text").ne_missing(pl.col("raw_text")))
            self.flag(RESULTS, wrong, declared, "it is {text!r}, but its lineage has {raw_text!r}")

    def system_numbers_follow_from_inputs(self) -> None:
        names = [name for name in TRACED_SYSTEM_COLUMNS if SYSTEMS.column(name).is_numeric]
        systems = self.tables["systems"].select("system_key", pl.col(names).cast(pl.Float64))
        values = systems.unpivot(index="system_key", variable_name="column_name")
        inputs = self.tables["lineage"].filter(pl.col("column_name").is_in(names), pl.col("input_kind") != "column")
        both = (
            inputs.filter(input_index=0)
            .join(self.tables["results"].select("result_id", "system_key"), on="result_id")
            .join(values, on=["system_key", "column_name"])
        )
        wrong = both.filter(pl.col("input_value").ne_missing(pl.col("value")))
        self.flag(LINEAGE, wrong, "input_value", "it is {input_value}, but the system's {column_name} is {value}")

    def _evaluate(self, lineage: pl.DataFrame) -> pl.DataFrame:
        """Input 0's row says which formula, if any, gives the value."""
        first = lineage.filter(pl.col("input_index") == 0)
        parts = [first.filter(pl.col("formula").is_null()).select(*self.cell, computed="input_value", is_read=True)]
        for (text,), rows in first.drop_nulls("formula").partition_by("formula", as_dict=True).items():
            if (computed := self._run(text, rows.select(self.cell), lineage)) is None:
                self.flag(
                    self.lineage, rows, "formula", "{formula!r:.200} is not arithmetic over its inputs, and is not run"
                )
            else:
                parts.append(computed)
        return pl.concat(parts)

    def _run(self, text: str, values: pl.DataFrame, lineage: pl.DataFrame) -> pl.DataFrame | None:
        if (formula := parse_formula(text)) is None:
            return None
        inputs = lineage.filter(pl.col("formula") == text)
        for name, column in formula.inputs.items():
            if name in self.traced.column_names and name not in self.numbers:
                given, on = self.tables[self.traced.name].select(self.key, pl.col(name).alias(column)), [self.key]
            else:
                named = inputs.filter(pl.col("input_name") == name).unique(self.cell, keep="first")
                given, on = named.select(*self.cell, pl.col("input_value").alias(column)), self.cell
            values = values.join(given, on=on, how="left")
        try:
            return values.with_columns(computed=formula.expression).select(*self.cell, "computed", is_read=False)
        except pl.exceptions.PolarsError:
            return None

    def inputs_follow_from_text(self) -> None:
        plain = self.tables[self.lineage.name].filter(_IS_READ_NUMBER, pl.col("note").is_null())
        self.flag(self.lineage, plain.filter(pl.col("input_value").ne_missing(_SPELLED)), "input_value", _NOT_ITS_TEXT)

    def details_follow_from_text(self) -> None:
        read = self.tables["lineage"].filter(_IS_READ_NUMBER)
        clock = pl.col("raw_text").str.strip_chars().str.to_datetime("%m-%d-%Y %H:%M:%S%.f", strict=False)
        start = pl.col("time").filter(pl.col("input_name") == "power_begin").first().over(_VALUE)
        stamps = read.filter(pl.col("input_name").is_in(["power_begin", "power_end"])).with_columns(time=clock)
        seconds = (pl.col("time") - start).dt.total_microseconds() / 1e6
        self.flag(LINEAGE, stamps.filter(unequal(pl.col("input_value"), seconds)), "input_value", _NOT_ITS_TEXT)

        wrong = self.tables["latencies"].filter(unequal(pl.col("latency_ms"), _SPELLED / 1e6))
        self.flag(LATENCIES, wrong, "latency_ms", "it is {latency_ms}, but its text is {raw_text!r} nanoseconds")
        metric = pl.col("metric_value")
        wrong = self.tables["accuracy"].filter(unequal(metric, _SPELLED), unequal(metric, _SPELLED * 100))
        # A headline score in parts is no line's text. It is the result's accuracy_value, which has its lineage.
        headlines = self.tables["results"].select("result_id", metric="accuracy_metric", metric_value="accuracy_value")
        wrong = wrong.join(headlines, on=headlines.columns, how="anti")
        self.flag(ACCURACY, wrong, "metric_value", "it is {metric_value}, but its text is {raw_text!r}")

    def rows_name_listed_files(self) -> None:
        """A row without a line may name a file that could not be read."""
        files = self.tables["source_files"].select("round", "path")
        for table in (LINEAGE, RESULTS, LATENCIES, ACCURACY, COMPLIANCE):
            path, line = ("path", "line") if table is LINEAGE else ("source_path", "source_line")
            rows = self.tables[table.name].drop_nulls([path, line])
            unlisted = rows.join(files, left_on=["round", path], right_on=["round", "path"], how="anti")
            self.flag(table, unlisted, path, "source_files has no such file in round {round}")
