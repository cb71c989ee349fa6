"""How many accelerators, in whole systems that were measured, serve a load within a budget."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import polars as pl

from inferledger.analysis.absent import absent_accelerators
from inferledger.analysis.budget import USER_SPEED, Limit, budget_of, judged, misses
from inferledger.analysis.caveats import TOKEN_BASES, Background, doubts, release_caveats
from inferledger.analysis.fleet import FLEET_COST_PER_HOUR, MEASURES, Load, with_whole_systems
from inferledger.analysis.notebook import html_answer
from inferledger.analysis.price_file import Prices
from inferledger.analysis.ranking import require_one_lane
from inferledger.analysis.runs import LANE_BENCHMARK, RATE, RUN_COLUMNS, lanes_with_unlike_tokens, read_results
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
    Selection,
    check_keywords,
    division_of,
    refuse_several,
    several,
    sound_runs,
    values_of,
)
from inferledger.analysis.sizing_summary import summary_of
from inferledger.derived.counting import Runs
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema.frames import LANE

SERVING_SCENARIOS = ("Server", "Interactive")
WHAT_A_SIZING_ASSUMES = (
    "Each row is whole copies of one measured system, and nothing is interpolated. The figures hold for "
    "the benchmark's prompts, answer lengths and tuning, and take the load to be spread evenly. Your own workload will "
    "differ."
)
WHAT_A_MISS_SHOWS = (
    "A miss doesn't show that an accelerator can't meet the budget: submitters tune to the lane's limits."
)
WHAT_A_USER_IS = "A user is one request in flight: a run served its samples/s times its mean latency in seconds."
OF_SEVERAL_ROUNDS = (
    "These runs are of several rounds. An earlier one had older software, and its rules may have differed."
)

_NO_BUDGET: Selection = {"max_ttft_ms": None, "max_tpot_ms": None, "max_latency_ms": None}
_NEEDS = ("accelerators_needed", "systems_needed", "accelerators_pro_rata", "fleet_capacity")
_COSTS = (
    *("price_per_accelerator_hour", "cost_per_hour", "systems_cost_per_hour"),
    *("cost_per_million_tokens", "cost_per_thousand_samples"),
)
_COLUMNS = (
    *("accelerator", "accelerator_short_name", "qualifies", *_NEEDS, "fleet_memory_gb", "nearest_miss", *RUN_COLUMNS),
    *("tokens_per_second", USER_SPEED, "concurrent_samples", "accelerator_memory_gb", "currency", *_COSTS),
)
_IN_A_NOTEBOOK = (
    *("accelerator_short_name", "accelerators_needed", "systems_needed", "accelerator_count", "fleet_capacity"),
    *("fleet_memory_gb", "ttft_p99_ms", USER_SPEED, "latency_p99_ms", "currency", "cost_per_hour"),
    *("round", "scenario", "submitter", "availability", "caveats", "nearest_miss"),
)
_MOST_NAMED = 8


@dataclass(frozen=True)
class Sizing:
    benchmark: str
    load: Load
    budget: list[Limit]
    rows: pl.DataFrame
    """One row for each accelerator: those that qualify, fewest first, then the others with their nearest miss."""
    left_out: dict[str, int]
    notes: list[str]

    @property
    def summary(self) -> str:
        """The answer in one sentence."""
        return summary_of(self.benchmark, self.load, self.budget, self.rows)

    def _repr_html_(self) -> str:
        table = self.rows.select(_IN_A_NOTEBOOK).to_dict(as_series=False)
        return html_answer(self.summary, table, notes=self.notes)


def size(
    release: Release,
    *,
    rate: float | None = None,
    tokens_per_second: float | None = None,
    users: float | None = None,
    min_tokens_per_user: float | None = None,
    headroom: float = 0,
    prices: Prices | None = None,
    **selection: Unpack[Selection],
) -> Sizing:
    """What serves one ``benchmark`` at ``rate`` samples/s, at ``tokens_per_second``, or to ``users`` at once.

    Each accelerator is sized in whole copies of the measured system that needs the fewest accelerators, among its runs
    within ``min_tokens_per_user``, ``max_ttft_ms``, ``max_tpot_ms`` and ``max_latency_ms``. The runs are of Server or
    Interactive, in any official round that scores the benchmark as the newest does. ``scenario="Offline"`` sizes batch
    work. A ``headroom`` of 0.2 sizes for 20% more than the load. ``prices`` is a CSV file or a mapping.
    """
    check_keywords(selection)
    load = _load(rate, tokens_per_second, users, headroom)
    results = read_results(release)
    rounds = every_round(release, results, selection)
    scope = sizing_scope(results, selection, rounds)
    if reason := why_unmeasured(load.column, scope, results):
        raise UsageError(f"{reason} Give the samples/s with --rate.")
    budget = budget_of(selection, min_tokens_per_user, scope)
    runs = sizing_runs(selection, scope, results)
    runs.keep(pl.col(load.column) > 0, f"whose log gives no figure in {load.unit}")
    rows = _with_hardware(_chosen(runs.rows, load, budget), release)

    notes = [*release_caveats(release, rounds_of(rows)), *absent_accelerators(selection, rows, scope, results)]
    background = [*passed_over(release, selection, rounds), *_notes(rows, load)]
    if not several(selection.get("accelerator")):
        background += _unlisted(rows, scope.filter(division=division_of(selection, scope)))
    if prices is None:
        rows = rows.with_columns(pl.lit(None, pl.Float64).alias(name) for name in _COSTS)
        rows = rows.with_columns(currency=pl.lit(None, pl.String))
    else:
        rows, price_notes = _with_hourly_costs(rows, prices, results)
        notes += price_notes
    return Sizing(
        benchmark=(rows if rows.height else scope).select(LANE_BENCHMARK.first()).item(),
        load=load,
        budget=budget,
        rows=rows.select(_COLUMNS),
        left_out=runs.left_out,
        notes=[*notes, *map(Background, [*background, WHAT_A_SIZING_ASSUMES])],
    )


def _load(rate: float | None, tokens_per_second: float | None, users: float | None, headroom: float) -> Load:
    amounts = zip((rate, tokens_per_second, users), MEASURES, strict=True)
    given = [Load(amount, *measure, headroom) for amount, measure in amounts if amount is not None]
    if not given:
        raise UsageError("Give the load to serve, with --rate (samples/s), --tokens-per-second or --users.")
    if len(given) > 1:
        raise UsageError(
            f"{' and '.join(load.option for load in given)} each state the whole load, so give one. "
            "For the speed that each user gets, add --min-tokens-per-user."
        )
    given[0].check()
    return given[0]


def why_unmeasured(column: str, scope: pl.DataFrame, results: pl.DataFrame) -> str | None:
    """Why a load can't be stated in this column's unit: these runs don't have it, or don't share it."""
    if column == "tokens_per_second":
        if scope[column].is_null().all():
            return f"{described(scope)} counts no tokens."
        if set(scope["lane_id"]) & set(lanes_with_unlike_tokens(results)):
            return f"The harnesses of {described(scope)} don't count tokens alike."
    if column == "concurrent_samples" and scope[column].is_null().all():
        return (
            f"These runs of {described(scope)} don't show how many users they served at once. That takes a Server or "
            "Interactive run with a mean latency."
        )
    return None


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


def _chosen(runs: pl.DataFrame, load: Load, budget: list[Limit]) -> pl.DataFrame:
    """Each accelerator's smallest fleet within the budget, or else the run that misses it by the smallest factor."""
    chosen = judged(with_whole_systems(runs, load), budget).unique("accelerator", keep="first", maintain_order=True)
    return chosen.with_columns(
        pl.when("qualifies").then(pl.col(_NEEDS)),
        nearest_miss=pl.Series([misses(run, budget) for run in chosen.iter_rows(named=True)], dtype=pl.String),
    )


def _with_hardware(rows: pl.DataFrame, release: Release) -> pl.DataFrame:
    names = release.table("accelerators", ["accelerator", "accelerator_short_name"])
    memories = release.table("systems", ["system_key", "accelerator_memory_gb"])
    return (
        rows.join(names, on="accelerator", how="left", validate="1:1", maintain_order="left")
        .join(memories, on="system_key", how="left", validate="m:1", maintain_order="left")
        .with_columns(
            pl.col("accelerator_short_name").fill_null(pl.col("accelerator")),
            fleet_memory_gb=pl.col("accelerators_needed") * pl.col("accelerator_memory_gb"),
        )
    )


def _with_hourly_costs(rows: pl.DataFrame, prices: Prices, results: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """A run that misses the budget gets no cost, so that it can't be taken for the cheapest choice."""
    from inferledger.analysis.cost import with_costs

    rows, notes = with_costs(rows, prices, results)
    rows = rows.with_columns(
        pl.when("qualifies").then(pl.col("cost_per_million_tokens", "cost_per_thousand_samples")),
        cost_per_hour=FLEET_COST_PER_HOUR,
        systems_cost_per_hour=FLEET_COST_PER_HOUR,
    )
    return rows, notes


def _notes(rows: pl.DataFrame, load: Load) -> Iterator[str]:
    if rows.height and rows["caveats"][0]:
        yield f"The first result is in doubt: {doubts(rows['caveats'][0])}."
    if not rows["qualifies"].all():
        yield WHAT_A_MISS_SHOWS
    if rows["round"].n_unique() > 1:
        yield OF_SEVERAL_ROUNDS
    if load.column == "concurrent_samples":
        yield WHAT_A_USER_IS
    if load.column == "tokens_per_second" and "constant" in rows["token_basis"]:
        yield TOKEN_BASES["constant"]


def _unlisted(rows: pl.DataFrame, scope: pl.DataFrame) -> list[str]:
    listed = set(rows["accelerator"])
    others = [name for name in values_of(scope.filter(RATE.is_not_null()), "accelerator") if name not in listed]
    return [f"All runs on these were left out: {_some_of(others)}."] if others else []


def _some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
