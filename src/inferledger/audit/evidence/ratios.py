"""The ratios between those results of a pack that share a lane."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from inferledger.analysis.contrast import Contrast, contrast
from inferledger.analysis.qualifiers import Differences, with_system_qualifiers
from inferledger.derived.differences import caveats_of_either
from inferledger.derived.fairness import with_conditions

_QUOTED = (
    *("score", "samples_per_second", "samples_per_second_per_accelerator"),
    *("tokens_per_second_per_accelerator", "measured_tokens_per_sample"),
)


class Figure(NamedTuple):
    column: str
    a: float
    b: float
    ratio: float


class Ratio(NamedTuple):
    lane_id: str
    a_result_id: str
    b_result_id: str
    figures: list[Figure]
    """Those that both results have and count alike, each as A over B."""
    caveats: str | None
    """Those of both results."""
    notes: list[str]
    differences: Differences


def lane_ratios(results: pl.DataFrame, systems: pl.DataFrame, result_ids: Sequence[str]) -> list[Ratio]:
    """The first result that was asked for in each lane, over each of the lane's others."""
    rows = with_system_qualifiers(with_conditions(results, systems), systems)
    first_of_lane: dict[tuple[str, str | None], pl.DataFrame] = {}
    ratios = []
    for result_id in result_ids:
        row = rows.filter(result_id=result_id)
        first = first_of_lane.setdefault(row.select("lane_id", "workload").row(0), row)
        if first is not row:
            ratios.append(_ratio(contrast(first, row)))
    return ratios


def _ratio(pair: Contrast) -> Ratio:
    a, b = pair.a, pair.b
    figures = [Figure(name, a[name], b[name], ratio) for name in _QUOTED if (ratio := pair.ratios[name]) is not None]
    caveats = caveats_of_either(a, b)
    return Ratio(a["lane_id"], a["result_id"], b["result_id"], figures, caveats, pair.notes, pair.differences)
