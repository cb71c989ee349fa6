"""A sizing in one sentence."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from inferledger.analysis.budget import USER_SPEED, Limit
from inferledger.analysis.fleet import Load

_Run = Mapping[str, Any]
_MOST_TIED = 3


def summary_of(benchmark: str, load: Load, budget: list[Limit], rows: pl.DataFrame) -> str:
    if rows.is_empty():
        return f"No result of {benchmark} passes the filters."
    limits = " and ".join(limit.asked() for limit in budget)
    fleets = rows.filter("qualifies").to_dicts()
    if not fleets:
        return f"No measured run of {benchmark} has {limits}; {_nearest(rows.row(0, named=True), budget)}."
    question = f"{load.amount:,.10g} {load.unit} of {benchmark}"
    conditions = [f"{load.headroom * 100:g}% of headroom" if load.headroom else "", limits]
    if any(conditions):
        question += f" with {' and '.join(filter(None, conditions))}"
    return f"For {question}, the fewest is {_fewest(fleets, load, budget)}{_cheapest(fleets)}."


def _nearest(run: _Run, budget: list[Limit]) -> str:
    figures = " and ".join(limit.measured(run) for limit in budget)
    which = "the best measured is" if len(budget) == 1 else "the nearest has"
    return f"{which} {figures}, on {_name(run)} ({run['round']} {run['scenario']})"


def _fewest(fleets: list[dict[str, Any]], load: Load, budget: list[Limit]) -> str:
    first = fleets[0]
    tied = [_name(run) for run in fleets if run["accelerators_needed"] == first["accelerators_needed"]]
    count = f"{first['accelerators_needed']:,} x "
    if len(tied) > _MOST_TIED:
        tied = [*tied[: _MOST_TIED - 1], f"{len(tied) - _MOST_TIED + 1} others"]
    if len(tied) > 1:
        return f"{count}{', '.join(tied[:-1])} or {tied[-1]}"
    fewest = f"{count}{tied[0]}, as {first['submitter']} ran it"
    # Slow answers keep more requests in flight, so a count of users means little without their speed.
    lacks_speed = load.column == "concurrent_samples" and not any(limit.is_speed for limit in budget)
    return f"{fewest} at {first[USER_SPEED]:.3g} tokens/s per user" if lacks_speed and first[USER_SPEED] else fewest


def _cheapest(fleets: list[dict[str, Any]]) -> str:
    priced = [run for run in fleets if run["cost_per_hour"] is not None]
    if not priced:
        return ""
    run = min(priced, key=lambda run: run["cost_per_hour"])
    among = "" if len(priced) == len(fleets) else " that you priced"
    cost = " ".join(filter(None, (run["currency"], f"{run['cost_per_hour']:,.2f}")))
    return f", and the cheapest{among} is {run['accelerators_needed']:,} x {_name(run)}, at {cost} an hour"


def _name(run: _Run) -> str:
    name: str = run["accelerator_short_name"]
    return f"{name} (in doubt)" if run["caveats"] else name
