"""How many accelerators serve a rate within a latency budget."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import polars as pl

from inferledger.analysis.absent import absent_accelerators
from inferledger.analysis.caveats import doubts, release_caveats
from inferledger.analysis.price_file import Prices
from inferledger.analysis.ranking import require_one_lane
from inferledger.analysis.runs import LANE_BENCHMARK, RATE, RUN_COLUMNS, read_results
from inferledger.analysis.scope import (
    described,
    every_round,
    of_benchmarks,
    of_scenarios,
    passed_over,
    require_one,
    rounds_of,
)
from inferledger.analysis.selection import (
    LatencyLimit,
    Selection,
    check_keywords,
    division_of,
    latency_budget,
    refuse_several,
    several,
    sound_runs,
    values_of,
)
from inferledger.derived.counting import Runs
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema.frames import LANE

_MOST_HEADROOM = 5
"""A share this large is a percentage without its sign."""
SERVING_SCENARIOS = ("Server", "Interactive")
WHAT_A_SIZING_ASSUMES = (
    "Each row is one measured run, and nothing is interpolated. The figures hold for the benchmark's prompts, answer "
    "lengths and tuning, and take the rate to grow in step with the accelerators. Your own workload will differ."
)

_NO_BUDGET: Selection = {"max_ttft_ms": None, "max_tpot_ms": None, "max_latency_ms": None}
_COSTS = (
    *("price_per_accelerator_hour", "cost_per_hour", "systems_cost_per_hour"),
    *("cost_per_million_tokens", "cost_per_thousand_samples"),
)
_MOST_RATE = 1e12
_MOST_NAMED = 8


@dataclass(frozen=True)
class Sizing:
    benchmark: str
    rate: float
    """The samples/s that were asked for, without the headroom."""
    headroom: float
    budget: list[LatencyLimit]
    rows: pl.DataFrame
    """One row for each accelerator: those that qualify, fewest first, then the others with their nearest miss."""
    left_out: dict[str, int]
    notes: list[str]


def size(
    release: Release,
    *,
    rate: float,
    headroom: float = 0,
    prices: Prices | None = None,
    **selection: Unpack[Selection],
) -> Sizing:
    """What serves ``rate`` samples/s of one ``benchmark``, within ``max_ttft_ms``, ``max_tpot_ms``, ``max_latency_ms``.

    Each accelerator is sized by its best run within the budget, in Server or Interactive, in any official round that
    scores the benchmark as the newest does. ``scenario="Offline"`` sizes batch work. A ``headroom`` of 0.2 sizes for
    20% more than the rate. ``prices`` is a CSV file or a mapping.
    """
    check_keywords(selection)
    if not 0 < rate < _MOST_RATE:
        raise UsageError(f"--rate is {rate:g}. Give the samples (requests) per second to serve, above 0.")
    if not (math.isfinite(headroom) and 0 <= headroom < _MOST_HEADROOM):
        raise UsageError(f"--headroom is {headroom:g}. Give a share of the rate, such as 0.2 for 20% more.")
    results = read_results(release)
    rounds = every_round(release, results, selection)
    scope = sizing_scope(results, selection, rounds)
    budget = latency_budget(selection, scope)
    runs = sizing_runs(selection, scope, results)
    rows = _with_needs(_chosen(runs.rows, budget), rate * (1 + headroom), budget)

    notes = [*release_caveats(release, rounds_of(rows)), *passed_over(release, selection, rounds), *_notes(rows)]
    notes += absent_accelerators(selection, rows, scope, results)
    if not several(selection.get("accelerator")):
        notes += _unlisted(rows, scope.filter(division=division_of(selection, scope)))
    if prices is None:
        rows = rows.with_columns(pl.lit(None, pl.Float64).alias(name) for name in _COSTS)
        rows = rows.with_columns(currency=pl.lit(None, pl.String))
    else:
        rows, price_notes = _with_hourly_costs(rows, prices, results)
        notes += price_notes
    answer = ("accelerator", "qualifies", "accelerators_needed", "systems_needed", "nearest_miss")
    return Sizing(
        benchmark=(rows if rows.height else scope).select(LANE_BENCHMARK.first()).item(),
        rate=rate,
        headroom=headroom,
        budget=budget,
        rows=rows.select(*answer, *RUN_COLUMNS, "currency", *_COSTS),
        left_out=runs.left_out,
        notes=[*notes, WHAT_A_SIZING_ASSUMES],
    )


def sizing_scope(results: pl.DataFrame, selection: Selection, rounds: list[str]) -> pl.DataFrame:
    """These rounds' results of one benchmark, in the scenarios that are sized together."""
    refuse_several(selection, "benchmark", because="a sizing is for one model")
    scope = of_benchmarks(results, selection, rounds)
    if not several(selection.get("benchmark")) and not selection.get("lane"):
        require_one(scope, "benchmark_family", "--benchmark")
    if several(selection.get("scenario")) or selection.get("lane"):
        scope = of_scenarios(scope, several(selection.get("scenario")))
        scenarios = set(scope["scenario"])
        if scenarios != {"Offline"} and not scenarios <= set(SERVING_SCENARIOS):
            raise UsageError(
                f"{' with '.join(sorted(scenarios))} can't be sized. Give Server, Interactive or both for a service, "
                "or Offline alone for batch work."
            )
        return scope
    serving = scope.filter(pl.col("scenario").is_in(SERVING_SCENARIOS))
    if serving.is_empty():
        raise UsageError(
            f"{described(scope)} has no Server or Interactive run. Give --scenario Offline to size batch work."
        )
    return serving


def sizing_runs(selection: Selection, scope: pl.DataFrame, results: pl.DataFrame) -> Runs:
    """The runs that a sizing chooses from, best first, before any latency budget.

    In each scenario they share the lane and the data set of the newest round, so that their rates compare.
    """
    runs = sound_runs(selection | _NO_BUDGET, scope, results)
    runs.keep(RATE.is_not_null(), "with no figure per accelerator")
    model = pl.concat_str(LANE_BENCHMARK, LANE.struct["model"], separator="/", ignore_nulls=True)
    require_one_lane(runs.rows, model)
    compares = [
        pl.col(name).eq_missing(pl.col(name).sort_by("round_order", "result_id").last().over("scenario"))
        for name in ("lane_id", "workload")
    ]
    runs.keep(pl.all_horizontal(compares), "of earlier rounds that score this benchmark in another way (--round)")
    return runs


def _chosen(runs: pl.DataFrame, budget: list[LatencyLimit]) -> pl.DataFrame:
    """Each accelerator's best run within the budget, or else the one that passes it by the smallest factor."""
    shares = [(pl.col(bound.column) / bound.most_ms).fill_null(math.inf) for bound in budget]
    within = [(pl.col(bound.column) <= bound.most_ms).fill_null(False) for bound in budget]
    judged = runs.with_columns(
        qualifies=pl.all_horizontal(*within, pl.lit(True)), excess=pl.max_horizontal(*shares, pl.lit(1.0))
    )
    nearest_first = judged.sort("qualifies", "excess", descending=[True, False], maintain_order=True)
    return nearest_first.unique("accelerator", keep="first", maintain_order=True)


def _with_needs(chosen: pl.DataFrame, rate: float, budget: list[LatencyLimit]) -> pl.DataFrame:
    """The order stays, since a higher rate per accelerator never needs more of them."""

    def copies_needed(measured: pl.Expr) -> pl.Expr:
        # Without the rounding, the last bit of a division could turn exactly 8 into 9.
        return pl.when("qualifies").then((rate / measured).round_sig_figs(12).ceil().cast(pl.Int64))

    misses = [_miss(run, budget) for run in chosen.iter_rows(named=True)]
    return chosen.with_columns(
        accelerators_needed=copies_needed(RATE),
        systems_needed=copies_needed(pl.col("samples_per_second")),
        nearest_miss=pl.Series(misses, dtype=pl.String),
    )


def _miss(run: Mapping[str, Any], budget: list[LatencyLimit]) -> str | None:
    phrases = []
    for metric, column, most in budget:
        if run[column] is None:
            phrases.append(f"no {metric} is logged")
        elif run[column] > most:
            phrases.append(f"p99 {metric} is {run[column]:,.6g} ms, over {most:,g} ms")
    return "; ".join(phrases) or None


def _with_hourly_costs(rows: pl.DataFrame, prices: Prices, results: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """A run that misses the budget gets no cost, so that it can't be taken for the cheapest choice."""
    from inferledger.analysis.cost import with_costs

    rows, notes = with_costs(rows, prices, results)
    price = pl.col("price_per_accelerator_hour")
    return rows.with_columns(
        pl.when("qualifies").then(pl.col("cost_per_million_tokens", "cost_per_thousand_samples")),
        cost_per_hour=price * pl.col("accelerators_needed"),
        systems_cost_per_hour=price * pl.col("systems_needed") * pl.col("accelerator_count"),
    ), notes


def _notes(rows: pl.DataFrame) -> Iterator[str]:
    if rows.height and rows["caveats"][0]:
        yield f"The first result is in doubt: {doubts(rows['caveats'][0])}."
    if rows.height and not rows["qualifies"].any():
        yield "No measured run is within this budget."
    if not rows["qualifies"].all():
        yield "A miss doesn't show that an accelerator can't meet the budget: submitters tune to the lane's limits."
    if rows["round"].n_unique() > 1:
        yield "These runs are of several rounds. An earlier one had older software, and its rules may have differed."
    if smaller := rows.filter(pl.col("accelerators_needed") < pl.col("accelerator_count"))["accelerator"].to_list():
        yield (
            f"For {_some_of(smaller)}, the count is below that of the measured system. So few were not measured, "
            "and may not hold the model or reach the same rate each."
        )


def _unlisted(rows: pl.DataFrame, scope: pl.DataFrame) -> list[str]:
    listed = set(rows["accelerator"])
    others = [name for name in values_of(scope.filter(RATE.is_not_null()), "accelerator") if name not in listed]
    return [f"All runs on these were left out: {_some_of(others)}."] if others else []


def _some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
