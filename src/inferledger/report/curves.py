"""The blocks behind the views of MLPerf Endpoints. A release without curves has neither the blocks nor the views."""

from collections.abc import Iterator

import polars as pl

from inferledger.analysis.caveats import release_caveats
from inferledger.analysis.curves.answer import hardware_of
from inferledger.analysis.curves.points import (
    AXES,
    AXIS_MEANINGS,
    IS_PACED,
    ORDERS,
    RANKED_APART,
    REVIEW_IS_UNKNOWN,
    WHAT_CURVES_ASSUME,
    best_first,
    comparisons_of,
    curve_caveats,
    has_curves,
    read_points,
)
from inferledger.analysis.official import why_endpoints_unofficial
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block
from inferledger.rounds import ENDPOINTS
from inferledger.schema.curves import CURVE_LINEAGE, CURVE_POINTS, TRACED_POINT_COLUMNS

_PERMALINK_BASE = pl.col("source_url").str.extract(r"(?i)^(https?://.*?/blob/[^/]+/)")


def listed_curves(release: Release) -> list[dict[str, object]]:
    """What the search and the findings show of each curve. It opens at its point with the most tokens/s."""
    if not has_curves(release):
        return []
    bests = best_first(read_points(release)).unique("curve_id", keep="first", maintain_order=True)
    return bests.select(
        *("curve_id", "point_dir", "public_id", "model", "organization", "system_label", "accelerator"),
        accelerator_count=pl.coalesce("provisioned_accelerator_count", "accelerator_count"),
        permalink_base=_PERMALINK_BASE,
    ).to_dicts()


def curve_findings(release: Release) -> pl.DataFrame:
    """Filed as if Endpoints were a round. ``concurrency`` is null unless a finding is about a point that has a row."""
    of_curve = release.table("curves", ["curve_id", "organization"])
    of_point = release.table(CURVE_POINTS.name, ["point_dir", "concurrency"])
    directory = pl.col("path").str.extract(r"^([^/]+)/")
    return (
        release.table("curve_findings")
        .join(of_curve, on="curve_id", how="left", validate="m:1")
        .join(of_point, on="point_dir", how="left", validate="m:1")
        .with_columns(round=pl.lit(ENDPOINTS), organization=pl.coalesce("organization", directory))
    )


def curve_blocks(release: Release) -> Iterator[tuple[str, Block]]:
    if not has_curves(release) or (points := best_first(read_points(release))).is_empty():
        return
    yield "curves", _points_block(points) | {"source": _source(release)}
    yield "curve-sources", {"lineage": release.table(CURVE_LINEAGE.name).sort(CURVE_LINEAGE.key)}


def _source(release: Release) -> Block:
    said_everywhere = set(release_caveats(release, []))
    return {
        "repository": release.manifest.parts[ENDPOINTS].repository,
        "is_official": why_endpoints_unofficial(release) is None,
        "notes": [note for note in curve_caveats(release) if note not in said_everywhere],
        "notes_on_a_point": [note for note in release_caveats(release, [ENDPOINTS]) if note not in said_everywhere],
    }


def _points_block(points: pl.DataFrame) -> dict[str, object]:
    """The models with the most curves come first, and the points with the most tokens/s."""
    shown = points.with_columns(
        is_paced=IS_PACED,
        hardware=pl.Series([hardware_of(point) for point in points.iter_rows(named=True)]),
        permalink_base=_PERMALINK_BASE,
    )
    curve_counts = points.group_by("model").agg(pl.col("curve_id").n_unique())
    models = curve_counts.sort("curve_id", "model", descending=[True, False])["model"]
    traced = map(CURVE_POINTS.column, TRACED_POINT_COLUMNS)
    return {
        "points": shown.drop("source_url"),
        "models": [{"model": model, "comparisons": comparisons_of(points.filter(model=model))} for model in models],
        "orders": ORDERS,
        "meanings": {column.name: column.description for column in traced},
        "axes": {basis: {"name": name, "meaning": AXIS_MEANINGS[basis]} for basis, name in AXES.items()},
        "notes": {"review": REVIEW_IS_UNKNOWN, "split": RANKED_APART, "assumptions": WHAT_CURVES_ASSUME},
    }
