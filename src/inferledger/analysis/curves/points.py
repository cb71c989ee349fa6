"""Which points of MLPerf Endpoints compare, in what order, and what has to be said beside each.

The command and the report both start from these rows.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from inferledger.analysis.caveats import doubts, release_caveats
from inferledger.analysis.wording import counted
from inferledger.catalog.short_names import short_names
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.rounds import ENDPOINTS
from inferledger.schema.curves import AGENTIC_BASIS, CURVE_POINTS, SINGLE_TURN_BASIS

TOTAL = "tokens_per_second"
PER_ACCELERATOR = "tokens_per_second_per_accelerator"
PER_KW = "tokens_per_second_per_kw"
ORDERS = {"total": TOTAL, "accelerator": PER_ACCELERATOR, "kw": PER_KW}
"""What "best" may mean. The first is the official metric."""

AXES = {SINGLE_TURN_BASIS: "p90 TPOT", AGENTIC_BASIS: "end-to-end average"}
"""A short name for each ``interactivity_basis``."""
AXIS_MEANINGS = {
    SINGLE_TURN_BASIS: "Tokens/s per user is the pace that 9 in 10 answers keep once they have started (p90 TPOT).",
    AGENTIC_BASIS: "Tokens/s per user is the end-to-end average: output tokens over the whole time of all requests.",
}
RANKED_APART = "These curves differ in version, data set or axis. Each kind is ranked apart, and no two kinds compare."
REVIEW_IS_UNKNOWN = "Review status is unknown: a result may be published before its peer review, and no file says."
WHAT_CURVES_ASSUME = (
    "Each row is a point that was measured, and nothing is interpolated. A user is one request in flight. Power is "
    "provisioned, not measured. The figures hold for the benchmark's prompts, and don't compare with those of a round."
)

IS_PACED = pl.col("offline") != "dedicated"
"""A dedicated Offline run has every request waiting at the start, so it says nothing of what users would get."""


def has_curves(release: Release) -> bool:
    return CURVE_POINTS.name in release.stored_names


def read_points(release: Release) -> pl.DataFrame:
    """All of ``curve_points``, with a few columns of its curve, and four more.

    ``comparison`` names the points of a model that may be ranked together. ``cautions`` is a list of short phrases.
    ``accelerator_short_name`` and ``system_label`` are the names to print. The label has the result's id where a
    submitter gave two results one system name.
    """
    if not has_curves(release) and release.manifest.endpoints:
        raise UsageError(
            f"Release {release.id} has no curves, since MLPerf Endpoints could not be built. "
            "`inferledger build` tries again, and gives the reason."
        )
    if not has_curves(release):
        raise UsageError(
            f"Release {release.id} has no curves, since MLPerf Endpoints is read only when you ask for it. "
            "Add it with `inferledger build --endpoints`, giving --out this dataset. Later builds keep it up to date."
        )
    of_curve = release.table("curves", ["curve_id", "public_id", "benchmark_version", "cohort"])
    points = release.table(CURVE_POINTS.name).join(of_curve, on="curve_id", validate="m:1", maintain_order="left")
    names = short_names(known_accelerators(release, points))
    has_twin = pl.col("curve_id").n_unique().over("model", "organization", "system_name") > 1
    points = points.with_columns(
        system_label=pl.when(has_twin).then(pl.format("{} ({})", "system_name", "public_id")).otherwise("system_name"),
        accelerator_short_name=pl.col("accelerator").replace(names),
        comparison=pl.format(
            "{}, {}, by {}",
            "benchmark_version",
            pl.col("dataset").fill_null("unknown data set"),
            pl.col("interactivity_basis").replace(AXES),
        ),
    )
    is_split = pl.col("comparison").n_unique().over("model") > 1
    phrases = [list(_cautions(point)) for point in points.with_columns(is_split=is_split).iter_rows(named=True)]
    return points.with_columns(cautions=pl.Series(phrases, dtype=pl.List(pl.String)))


def curve_caveats(release: Release) -> Iterator[str]:
    """What holds for every answer from this release's curves."""
    yield from release_caveats(release, [ENDPOINTS])
    unread = release.table("curve_findings").filter(code="curve_format_unread")["curve_id"].n_unique()
    if unread:
        yield f"Left out {counted(unread, 'curve')} in another format, of any model. See the table curve_findings."


def known_accelerators(release: Release, points: pl.DataFrame) -> list[str]:
    """With those of the rounds, so that a name means the same product in every question."""
    of_rounds = release.table("accelerators", ["accelerator"])["accelerator"]
    return sorted({*of_rounds, *points["accelerator"].drop_nulls()} - {"mixed"})


def best_first(points: pl.DataFrame, column: str = TOTAL) -> pl.DataFrame:
    """Points that lack the figure come last, by their total."""
    by_total = points.sort(TOTAL, "point_dir", descending=[True, False])
    return by_total.sort(column, descending=True, nulls_last=True, maintain_order=True)


def comparisons_of(points: pl.DataFrame) -> list[str]:
    """Those of one model's points, the one with the most curves first."""
    counts = points.group_by("comparison").agg(pl.col("curve_id").n_unique())
    return counts.sort("curve_id", "comparison", descending=[True, False])["comparison"].to_list()


def _cautions(point: Mapping[str, Any]) -> Iterator[str]:
    if point["caveats"]:
        yield f"in doubt: {doubts(point['caveats'])}"
    if point["is_split"]:
        yield f"compares only within {point['comparison']}"
    if point["division"] != "standardized":
        yield f"{point['division'] or 'unknown'} division"
    if point["availability"] != "available":
        yield point["availability"] or "availability unknown"
    used, provisioned = point["accelerator_count"], point["provisioned_accelerator_count"]
    if used and provisioned and used != provisioned:
        yield f"uses {used:,} of the system's {provisioned:,} accelerators"
    if point["is_power_estimated"] and point[PER_KW]:
        yield "power is estimated"
