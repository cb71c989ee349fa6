"""The tables of MLPerf Endpoints."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from inferledger.catalog.findings import caveat_wording, finding_kinds
from inferledger.curate.curves.branches import Branch, copies_of_each_result, read_curves
from inferledger.curate.curves.drafts import Curve, Finding, Point
from inferledger.curate.curves.speeds import OUTPUT_TOKENS
from inferledger.curate.draft import Input
from inferledger.curate.findings import finding_id
from inferledger.curate.links import permalink
from inferledger.curate.source_files import source_files
from inferledger.curate.values import evaluate, refuse_other_columns
from inferledger.schema import Table
from inferledger.schema.curves import (
    CURVE_FILES,
    CURVE_FINDINGS,
    CURVE_IDENTITY,
    CURVE_LINEAGE,
    CURVE_POINTS,
    CURVE_TABLES,
    CURVES,
    TRACED_POINT_COLUMNS,
)
from inferledger.schema.frames import conform, empty, from_rows, with_declared_columns

__all__ = ["Branch", "curate_curves"]

_Row = dict[str, object]


def curate_curves(branches: Sequence[Branch]) -> dict[str, pl.DataFrame]:
    """Each of ``schema.CURVE_TABLES``, as it will be published."""
    curves: list[tuple[Curve, Branch]] = []
    files = [empty(CURVE_FILES)]
    for copies in copies_of_each_result(branches):
        chosen = copies[0]
        curves += [(curve, chosen.branch) for curve in read_curves(copies)]
        read = source_files(chosen.branch.origin, chosen.branch.files, chosen.blob_ids)
        files.append(with_declared_columns(CURVE_FILES, read))

    lineage = _lineage(point for curve, _ in curves for point in curve.points)
    refuse_other_columns(lineage["column_name"].unique(), TRACED_POINT_COLUMNS)
    numbers = evaluate(lineage, key="point_dir").pivot(
        "column_name", on_columns=TRACED_POINT_COLUMNS, index="point_dir", values="value"
    )
    points = _frame(CURVE_POINTS, [row for curve, branch in curves for row in _point_rows(curve, branch)])
    frames = {
        CURVES: _frame(CURVES, [_curve_row(curve, branch) for curve, branch in curves if curve.points]),
        CURVE_POINTS: points.drop(TRACED_POINT_COLUMNS).join(numbers, on="point_dir", how="left", validate="1:1"),
        CURVE_LINEAGE: lineage,
        CURVE_FILES: pl.concat(files),
        CURVE_FINDINGS: _findings({finding for curve, _ in curves for finding in _all_findings(curve)}),
    }
    return {table.name: conform(table, frames[table]) for table in CURVE_TABLES}


def _curve_row(curve: Curve, branch: Branch) -> _Row:
    return curve.cells | {
        "caveats": _caveats(_all_findings(curve)),
        "source_branch": branch.name,
        "source_commit": branch.origin.commit,
        "source_url": permalink(branch.origin, curve.directory),
    }


def _point_rows(curve: Curve, branch: Branch) -> Iterator[_Row]:
    for point in curve.points:
        path, line = point.summary.path, point.summary.line(OUTPUT_TOKENS)
        yield {
            **{column.name: curve.cells[column.name] for column in CURVE_IDENTITY},
            **point.cells,
            "point_dir": point.directory,
            "caveats": _caveats([*curve.findings, *point.findings]),
            "source_path": path,
            "source_line": line,
            "source_commit": branch.origin.commit,
            "source_url": permalink(branch.origin, path, line),
        }


def _frame(table: Table, rows: Sequence[_Row]) -> pl.DataFrame:
    refuse_other_columns(set().union(*rows), table.column_names)
    return from_rows(table, [[row.get(name) for name in table.column_names] for row in rows])


def _lineage(points: Iterable[Point]) -> pl.DataFrame:
    rows = [
        (point.directory, column, index, term.formula, *source)
        for point in points
        for column, term in point.numbers.items()
        for index, source in enumerate(term.inputs)
    ]
    return from_rows(CURVE_LINEAGE, rows, [*CURVE_LINEAGE.key, "formula", *Input._fields])


def _all_findings(curve: Curve) -> list[Finding]:
    return curve.findings + [finding for point in curve.filed_points for finding in point.findings]


def _caveats(findings: Iterable[Finding]) -> str | None:
    return ",".join(sorted({finding.code for finding in findings} & caveat_wording().keys())) or None


def _findings(findings: Iterable[Finding]) -> pl.DataFrame:
    rows = [(finding_id(*finding), finding_kinds()[finding.code].severity, *finding) for finding in findings]
    return from_rows(CURVE_FINDINGS, rows, ["finding_id", "severity", *Finding._fields])
