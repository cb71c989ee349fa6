"""The answer of ``curves``, and its one sentence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from inferledger.analysis.budget import USER_SPEED, Limit
from inferledger.analysis.curves.points import PER_ACCELERATOR, PER_KW, TOTAL, best_first
from inferledger.analysis.fleet import Load
from inferledger.analysis.notebook import Columns, html_answer
from inferledger.analysis.wording import counted, four_digits, hardware

Point = Mapping[str, Any]

MISSES = "No measured point is that fast on these curves. This is the fastest of each:"
_UNITS = {TOTAL: "in total", PER_ACCELERATOR: "per accelerator", PER_KW: "per kW"}
_IN_A_NOTEBOOK = (
    *("organization", "system_label", "accelerator_short_name", "accelerator_count", "concurrency", USER_SPEED, TOTAL),
    *(PER_ACCELERATOR, PER_KW, "ttft_p90_ms", "systems_needed", "accelerators_needed", "currency", "cost_per_hour"),
    *("cost_per_million_tokens", "review_status", "cautions"),
)


@dataclass(frozen=True)
class Curves:
    model: str
    summary: str
    """The answer in one sentence."""
    rows: pl.DataFrame
    """A row of ``curve_points`` for each curve that is fast enough, best first within its ``comparison``."""
    misses: pl.DataFrame
    """The fastest point of each other curve."""
    notes: list[str]

    def _repr_html_(self) -> str:
        misses: list[Columns | str] = [MISSES, _table(self.misses)] if self.misses.height else []
        return html_answer(self.summary, _table(self.rows), *misses, notes=self.notes)


def _table(points: pl.DataFrame) -> Columns:
    shown = points.select(name for name in _IN_A_NOTEBOOK if name in points.columns)
    return shown.with_columns(pl.col("cautions").list.join("; ").replace("", None)).to_dict(as_series=False)


def hardware_of(point: Point) -> str:
    if point["accelerator_count"] == 0:
        return "CPUs alone"
    return hardware(point["accelerator_count"], point["accelerator_short_name"] or "unnamed accelerators")


def summary_of(
    model: str,
    budget: list[Limit],
    load: Load | None,
    column: str,
    *,
    rows: pl.DataFrame,
    misses: pl.DataFrame,
    fast_enough: pl.DataFrame,
) -> str:
    """It speaks of the first comparison alone, and names it if there are others."""
    listed = pl.concat([rows, misses], how="diagonal")
    if listed.is_empty():
        return f"No curve of {model} has a point with users."
    first = listed.row(0, named=True)
    subject = f"{model} ({first['comparison']})" if listed["comparison"].n_unique() > 1 else model
    if rows.is_empty():
        (limit,) = budget
        nearest = f"the nearest on {subject} is" if subject != model else "the best measured is"
        return (
            f"No measured point of {model} has {limit.asked()}; {nearest} {limit.measured(first)}, on {_name(first)}."
        )
    subject += "".join(f" with {limit.asked()}" for limit in budget)
    if load:
        rivals = rows.filter(comparison=first["comparison"])
        return f"For {load.amount:,.10g} users of {subject}, the fewest is {_fleet(first)}{_cheapest(rivals)}."
    leader = best_first(fast_enough.filter(comparison=first["comparison"]), PER_ACCELERATOR).row(0, named=True)
    return f"For {subject}, {_best(first, column, leader)}."


def _best(point: Point, column: str, leader: Point) -> str:
    """The largest system usually serves the most, so the ``leader`` per accelerator is named too."""
    column = TOTAL if point[column] is None else column
    best = f"the most {_UNITS[column]} is {four_digits(point[column])} tokens/s, on {_at_its_load(point)}"
    if column != TOTAL or leader[PER_ACCELERATOR] is None:
        return best
    each = four_digits(leader[PER_ACCELERATOR])
    if leader["point_dir"] == point["point_dir"]:
        return f"{best}, or {each} for each accelerator"
    return f"{best}, and the most per accelerator is {each}, on {_at_its_load(leader)}"


def _at_its_load(point: Point) -> str:
    return f"{_name(point)} at {counted(point['concurrency'], 'user')}"


def _systems(point: Point) -> str:
    return f"{counted(point['systems_needed'], 'system')} like {_name(point)}"


def _fleet(point: Point) -> str:
    """Slow answers keep more requests in flight, so a count of users means little without their speed."""
    systems = _systems(point)
    fleet = (
        f"{counted(point['accelerators_needed'], 'accelerator')}, in {systems}"
        if point["accelerators_needed"]
        else systems
    )
    return f"{fleet}, at {four_digits(point[USER_SPEED])} tokens/s per user" if point[USER_SPEED] else fleet


def _cheapest(rows: pl.DataFrame) -> str:
    priced = rows.drop_nulls("cost_per_hour").sort("cost_per_hour", maintain_order=True)
    if priced.is_empty():
        return ""
    point = priced.row(0, named=True)
    among = "" if priced.height == rows.height else " that you priced"
    cost = " ".join(filter(None, (point["currency"], f"{point['cost_per_hour']:,.2f}")))
    if point["point_dir"] == rows["point_dir"][0]:
        return f", which is also the cheapest{among}, at {cost} an hour"
    return f", and the cheapest{among} is {_systems(point)}, at {cost} an hour"


def _name(point: Point) -> str:
    apart = ["in doubt"] if point["caveats"] else []
    if point["availability"] != "available":
        apart.append(point["availability"] or "availability unknown")
    name = f"{point['organization']}'s {hardware_of(point)}"
    return f"{name} ({', '.join(apart)})" if apart else name
