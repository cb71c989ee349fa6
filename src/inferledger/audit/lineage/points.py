"""Lineage of MLPerf Endpoints: from whatever names a point of a curve to upstream's lines, and back from a file."""

import re
from urllib.parse import unquote

import polars as pl

from inferledger.analysis.curves.points import has_curves
from inferledger.analysis.lookup import matching_results
from inferledger.analysis.names import listed
from inferledger.audit.lineage.trace import Trace, finding_inputs, require_column, traced_values
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema.curves import CURVE_FILES, CURVE_FINDINGS, CURVE_LINEAGE, CURVE_POINTS


def find_point(release: Release, text: str) -> str | None:
    """The point that a directory, an upstream URL or path, or a fragment names. A fragment of a result is none."""
    if not has_curves(release):
        return None
    points = release.table(CURVE_POINTS.name, ["point_dir"])["point_dir"].to_list()
    matches = [point for point in points if f"/{point}/" in f"/{_as_path(text)}/"]
    if not matches and not matching_results(release, text):
        words = text.lower().split()
        matches = [point for point in points if all(word in point.lower() for word in words)]
        for word in words:  # So r16 is not r160.
            matches = [point for point in matches if f"/{point.lower()}".endswith(f"/{word}")] or matches
    if len(matches) > 1:
        raise UsageError(f"{text!r} matches {len(matches):,} points of curves. Give one of them:{listed(matches)}")
    return matches[0] if matches else None


def find_curve_file(release: Release, text: str) -> str | None:
    """The file of Endpoints that a URL or path names, or the end of its path."""
    paths = release.table(CURVE_FILES.name, ["path"])["path"].to_list() if has_curves(release) else []
    given = f"/{_as_path(text)}"
    matches = [path for path in paths if given.endswith(f"/{path}") or f"/{path}".endswith(given)]
    if len(matches) > 1:
        raise UsageError(f"{text!r} matches {len(matches):,} files. Give one of them:{listed(matches)}")
    return matches[0] if matches else None


def _as_path(text: str) -> str:
    text = unquote(re.split(r"[#?]", text)[0]) if "://" in text else text
    return re.sub(r"(?:#L|:)\d+(?:-L?\d+)?$", "", text.strip()).removeprefix("./").rstrip("/")


def trace_point(release: Release, point_dir: str, column: str | None) -> Trace:
    """One column's tree, or those of all its numbers."""
    point = release.scan(CURVE_POINTS.name).filter(point_dir=point_dir).collect().row(0, named=True)
    lineage = release.scan(CURVE_LINEAGE.name).filter(point_dir=point_dir).collect()
    require_column(CURVE_POINTS, column, point, lineage)
    is_of_curve = pl.col("point_dir").is_null() & (pl.col("curve_id") == point["curve_id"])
    findings = release.scan(CURVE_FINDINGS.name).filter((pl.col("point_dir") == point_dir) | is_of_curve)
    inputs = lineage.to_dicts() + finding_inputs(findings, point["caveats"])
    values = traced_values(point, inputs, release.table(CURVE_FILES.name).to_dicts(), column)
    return Trace(release=release.id, synthetic=release.manifest.synthetic, result_id=point_dir, values=values)
