"""A result's values as trees that end in upstream's text. It imports little, so that a look-up is quick."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import msgspec
import polars as pl

from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema import RESULTS, Table
from inferledger.schema.curves import CURVE_POINTS
from inferledger.schema.details import SYSTEMS, TRACED_SYSTEM_COLUMNS

Row = Mapping[str, Any]

NO_FIGURES = ("round_order", "source_line")
"""Numbers with lineage that nobody quotes."""


class TracedInput(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A row of ``lineage``, with its file's identity or, for a column, that column's own tree."""

    input_kind: str
    input_name: str
    input_value: float | None = None
    raw_text: str | None = None
    log_key: str | None = None
    note: str | None = None
    path: str | None = None
    line: int | None = None
    line_end: int | None = None
    repository: str | None = None
    commit: str | None = None
    blob_id: str | None = None
    sha256: str | None = None
    permalink: str | None = None
    column: "TracedValue | None" = None


class TracedValue(msgspec.Struct, kw_only=True):
    column_name: str
    value: object
    unit: str | None
    formula: str | None
    inputs: list[TracedInput]
    note: str | None = None
    """Why there are no inputs."""


class Trace(msgspec.Struct, kw_only=True):
    release: str
    synthetic: bool
    result_id: str
    values: list[TracedValue]


def trace(release: Release, result_id: str, column: str | None = None) -> Trace:
    """One column's tree, or those of all that have lineage, the score first."""
    is_result = pl.col("result_id") == result_id
    results, lineage = pl.collect_all(release.scan(name).filter(is_result) for name in ("results", "lineage"))
    if results.is_empty():
        raise UsageError(f"Release {release.id} has no result {result_id!r}.")
    result = results.row(0, named=True)
    result |= _system_values(release, result["system_key"])
    _refuse_later_column(release, column)
    inputs = lineage.to_dicts() + (_caveat_inputs(release, result) if result["caveats"] else [])
    require_column(RESULTS, column, result, lineage)
    is_input = pl.col("path").is_in(list({row["path"] for row in inputs if row["path"]}))
    files = release.scan("source_files").filter(pl.col("round") == result["round"], is_input).collect()
    values = traced_values(result, inputs, files.to_dicts(), column)
    return Trace(release=release.id, synthetic=release.manifest.synthetic, result_id=result_id, values=values)


def require_column(table: Table, column: str | None, row: Row, lineage: pl.DataFrame) -> None:
    if column is not None and column not in row:
        near = difflib.get_close_matches(column, row, 5, 0.5) or lineage["column_name"].unique().sort()
        raise UsageError(f"{table.name} has no column {column!r}. Try: {', '.join(near)}.")


def _refuse_later_column(release: Release, column: str | None) -> None:
    """Its null would read as "the sources give no such value", though they were never asked."""
    for table, traced in ((RESULTS, RESULTS.column_names), (SYSTEMS, TRACED_SYSTEM_COLUMNS)):
        if column in traced and column in release.blank_columns(table):
            raise UsageError(
                f"Release {release.id} was made before {table.name} had {column}. "
                "`inferledger build` adds it to the dataset."
            )


def _system_values(release: Release, system_key: str) -> dict[str, Any]:
    """The system's columns that have lineage."""
    systems = release.scan("systems").filter(system_key=system_key)
    rows = systems.select(TRACED_SYSTEM_COLUMNS).collect().to_dicts()
    return rows[0] if rows else {}


def _caveat_inputs(release: Release, result: Row) -> list[dict[str, Any]]:
    is_of_system = pl.col("result_id").is_null() & (pl.col("system_key") == result["system_key"])
    findings = release.scan("findings").filter((pl.col("result_id") == result["result_id"]) | is_of_system)
    return finding_inputs(findings, result["caveats"])


def finding_inputs(findings: pl.LazyFrame, caveats: str | None) -> list[dict[str, Any]]:
    """Those of a row's findings that are behind its ``caveats``, in the form of rows of ``lineage``."""
    doubts = findings.filter(pl.col("code").is_in((caveats or "").split(",")))
    inputs = doubts.sort("code", "message").select(
        "path",
        "line",
        column_name=pl.lit("caveats"),
        input_kind=pl.lit("finding"),
        input_name="code",
        note="message",
        formula=None,
    )
    return inputs.with_row_index("input_index").collect().to_dicts()


def traced_values(result: Row, lineage: Sequence[Row], files: Sequence[Row], column: str | None) -> list[TracedValue]:
    """From one result's row, its rows of ``lineage`` and its rows of ``source_files``."""
    by_path = {file["path"]: file for file in files}
    by_column: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(lineage, key=lambda row: row["input_index"]):
        by_column[row["column_name"]].append(row)

    def value_of(name: str, above: tuple[str, ...]) -> TracedValue:
        rows = by_column.get(name, []) if name not in above else []
        inputs = [_traced_input(row, by_path.get(row["path"])) for row in rows]
        for item in inputs:
            if item.input_kind == "column":
                item.column = value_of(item.input_name, (*above, name))
        return TracedValue(
            column_name=name,
            value=result.get(name),
            unit=unit_of(name, result),
            formula=rows[0]["formula"] if rows else None,
            inputs=inputs,
            note=None if rows else _why_untraced(name, result),
        )

    everything = sorted((n for n in result if n in by_column), key=lambda n: (n != "score", n == "round_order"))
    return [value_of(name, ()) for name in ([column] if column else everything)]


def unit_of(column: str, result: Row) -> str | None:
    if column == "score":
        return str(result["score_unit"])
    tables = (CURVE_POINTS,) if "point_dir" in result else (RESULTS, SYSTEMS)
    return next((table.column(column).unit for table in tables if column in table.column_names), None)


def _traced_input(row: Row, file: Row | None) -> TracedInput:
    item = TracedInput(**{name: row[name] for name in TracedInput.__struct_fields__ if name in row})
    if file:
        item.repository, item.commit = file["repository"], file["source_commit"]
        item.blob_id, item.sha256 = file["blob_id"], file["sha256"]
        if file["permalink"]:
            last = f"-L{item.line_end}" if item.line_end and item.line_end != item.line else ""
            item.permalink = file["permalink"] + (f"#L{item.line}{last}" if item.line else "")
    return item


def _why_untraced(column: str, result: Row) -> str:
    of_results = ("round", "result_id", "result_dir", "division", "submitter", "system_id", "model", "scenario")
    if column in (("point_dir", "curve_id") if "point_dir" in result else of_results):
        return "from the result's path"
    if result.get(column) is not None:
        return "this column has no lineage rows; `inferledger verify` recomputes it from the result's files"
    reason = result.get("per_accelerator_note") if "accelerator" in column and column in RESULTS.column_names else None
    return str(reason or "the sources give no such value")


def shown(value: object, unit: str | None = None, digits: int = 15) -> str:
    """A value for people to read, by default with every digit that matters."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    text = f"{value:,.{digits}g}" if isinstance(value, int | float) else str(value)
    return f"{text} {unit}" if unit else text


def value_lines(value: TracedValue, *, expand: bool) -> Iterator[str]:
    """A value's tree, with upstream's text as it is. Without ``expand``, a column that is an input has one line."""
    yield _headline(value)
    if value.formula:
        yield f"│  formula: {value.formula}"
    for number, item in enumerate(value.inputs, 1):
        branch, stem = ("└─ ", "   ") if number == len(value.inputs) else ("├─ ", "│  ")
        first, *rest = _input_lines(item, expand=expand)
        yield branch + first
        yield from (stem + line for line in rest)


def _headline(value: TracedValue) -> str:
    return f"{value.column_name} = {shown(value.value, value.unit)}" + (f" ({value.note})" if value.note else "")


def _input_lines(item: TracedInput, *, expand: bool) -> Iterator[str]:
    if item.column:
        if item.note:
            yield f"{item.note}:"
        yield from value_lines(item.column, expand=True) if expand else [_headline(item.column)]
        return
    if item.input_kind == "finding":
        yield f"{item.input_name} (finding)"
    elif item.raw_text is None:
        yield f"{item.input_name} = {shown(item.input_value)} ({item.input_kind})"
    else:
        key = f" under {item.log_key}" if item.log_key != item.input_name else ""
        origin = " (correction)" if item.input_kind == "correction" else key
        yield f'{item.input_name}: "{item.raw_text}"{origin}'
    if item.note:
        explains_a_number = item.input_kind == "file" and item.input_value is not None
        yield f"{item.note}: {shown(item.input_value)}" if explains_a_number else item.note
    if item.path:
        lines = dict.fromkeys(str(line) for line in (item.line, item.line_end) if line)
        yield f"{item.path}:{'-'.join(lines)}" if lines else item.path
    if item.blob_id:
        yield f"{item.repository}, " + (f"commit {item.commit}" if item.commit else "a plain folder")
        yield f"blob {item.blob_id}"
    if item.permalink:
        yield item.permalink
