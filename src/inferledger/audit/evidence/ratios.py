"""The ratios between those results of a pack that share a lane."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from inferledger.catalog.findings import caveats_in_words
from inferledger.derived.differences import Row, caveats_of_either, rule_changes_between
from inferledger.derived.fairness import LIMITS, count_tokens_alike, with_conditions

FIGURES = {
    "score": "Score",
    "samples_per_second": "Samples/s, total",
    "samples_per_second_per_accelerator": "Samples/s per accelerator",
    "tokens_per_second_per_accelerator": "Tokens/s per accelerator",
    "measured_tokens_per_sample": "Tokens per sample",
}
_IN_TOKENS = ("tokens_per_second_per_accelerator", "measured_tokens_per_sample")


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


def lane_ratios(results: pl.DataFrame, systems: pl.DataFrame, result_ids: Sequence[str]) -> list[Ratio]:
    """The first result that was asked for in each lane, over each of the lane's others."""
    rows = with_conditions(results, systems)
    first_of_lane: dict[tuple[str, str | None], pl.DataFrame] = {}
    ratios = []
    for result_id in result_ids:
        row = rows.filter(result_id=result_id)
        first = first_of_lane.setdefault(row.select("lane_id", "workload").row(0), row)
        if first is not row:
            ratios.append(_ratio(first, row))
    return ratios


def _ratio(one: pl.DataFrame, other: pl.DataFrame) -> Ratio:
    a, b = one.row(0, named=True), other.row(0, named=True)
    count_alike = one.hstack(other.select(pl.all().name.prefix("b_"))).select(count_tokens_alike("b")).item()
    in_tokens = (*_IN_TOKENS, "score") if a["score_unit"] == "tokens/s" else _IN_TOKENS
    shared = [name for name in FIGURES if a[name] is not None and b[name]]
    compared = [name for name in shared if count_alike or name not in in_tokens]
    notes = list(_notes(a, b))
    if compared != shared:
        notes.append("The two harnesses count tokens differently, so figures in tokens are not compared.")
    figures = [Figure(name, a[name], b[name], a[name] / b[name]) for name in compared]
    return Ratio(a["lane_id"], a["result_id"], b["result_id"], figures, caveats_of_either(a, b), notes)


def _notes(a: Row, b: Row) -> Iterator[str]:
    for label, row in (("A", a), ("B", b)):
        if row["caveats"]:
            yield f"{label} is in doubt: {'; '.join(caveats_in_words(row['caveats']))}."
        if row["derived_from_scenario"]:
            yield f"{label} is derived from a {row['derived_from_scenario']} run."
    if a["run_id"] == b["run_id"]:
        yield "A and B are one run: they hold the same log."
    if not a["higher_is_better"]:
        yield "The score is a latency, so a ratio under 1 means that A is faster."
    if a["accelerator_count"] != b["accelerator_count"]:
        yield "The two systems have different numbers of accelerators, and the score is that of a whole system."
    if a["power_mode"] != b["power_mode"]:
        yield f"The power modes differ: {a['power_mode'] or 'none'} against {b['power_mode'] or 'none'}."
    if any(a[name] != b[name] for name in LIMITS):
        yield "The two runs were held to different latency limits."
    for change in rule_changes_between(a, b):
        yield f"A rule changed between the two rounds. {change}"
