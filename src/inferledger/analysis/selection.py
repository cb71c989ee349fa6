"""Which results a ranking is of."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from inferledger.analysis.names import accelerators_called, choose, folded, similar_accelerators
from inferledger.errors import UsageError
from inferledger.rounds import round_name


@dataclass(frozen=True)
class Selection:
    """Names may be in any case. A benchmark or scenario may be left out where there is only one."""

    round: str | None = None
    benchmark: str | None = None
    scenario: str | None = None
    division: str | None = None
    """``closed``, unless ``lane`` says otherwise."""
    lane: str | None = None
    model: str | None = None
    tier: str | None = None
    availability: Sequence[str] = ("available",)
    """Empty for any."""
    accelerators: Sequence[str] = ()
    count: int | None = None
    precision: str | None = None
    max_ttft_ms: float | None = None
    max_tpot_ms: float | None = None
    include_invalid: bool = False
    include_unofficial: bool = False


class Filter(NamedTuple):
    keeps: pl.Expr
    others: str
    """What the results that it leaves out are."""


def in_scope(results: pl.LazyFrame, selection: Selection) -> pl.DataFrame:
    """One round's results of one benchmark and scenario. There is at least one."""
    index = results.select("round", "round_order", "lane_id", "benchmark", "benchmark_family", "model", "division")
    rounds = index.unique().sort("round_order").collect()
    names = rounds["round"].unique(maintain_order=True).to_list()
    if not names:
        raise UsageError("This release has no results. Build a round first.")
    name = round_name(selection.round) if selection.round else names[-1]
    if name not in names:
        raise UsageError(f"This release has no round {name}. It has: {', '.join(names)}.")
    scope = results.filter(round=name).collect()
    if selection.lane is not None:
        if selection.lane not in scope["lane_id"]:
            raise UsageError(
                f"{name} has no lane {selection.lane!r}. List the lanes with: "
                'inferledger query "SELECT DISTINCT round, lane_id FROM results ORDER BY ALL"'
            )
        scope = scope.filter(lane_id=selection.lane)
    if selection.benchmark is not None:
        scope = _of_benchmark(scope, selection.benchmark, rounds)
    else:
        _require_one(scope, "benchmark_family", "--benchmark", name)
    where = f"{name} {scope['benchmark_family'][0]}"
    if selection.scenario is not None:
        return scope.filter(scenario=choose("scenario", selection.scenario, scope["scenario"], where))
    _require_one(scope, "scenario", "--scenario", where)
    return scope


def _require_one(scope: pl.DataFrame, column: str, option: str, where: str) -> None:
    if len(names := scope[column].unique().sort()) > 1:
        raise UsageError(f"Give {option}. {where} has: {', '.join(names)}.")


def _of_benchmark(scope: pl.DataFrame, text: str, rounds: pl.DataFrame) -> pl.DataFrame:
    """By family, by official name, or by what the closed division's directories call it, such as resnet50."""

    def spelled(names: pl.Series) -> list[str]:
        return [name for name in names.unique() if folded(name) == folded(text)]

    by_directory = rounds.filter(pl.col("model").is_in(spelled(rounds["model"])), division="closed")["benchmark"]
    lane = pl.col("lane_id").str.split("/").list.get(1)  # v5.0 files Interactive under a family of its own.
    is_named = (
        pl.col("benchmark").is_in(spelled(rounds["benchmark"]) or by_directory.to_list())
        | pl.col("benchmark_family").is_in(spelled(rounds["benchmark_family"]))
        | lane.is_in(spelled(rounds.select(lane).to_series()))
    )
    if (found := scope.filter(is_named)).height:
        return found
    name, families = scope["round"][0], ", ".join(scope["benchmark_family"].unique().sort())
    elsewhere = rounds.filter(is_named)["round"].unique(maintain_order=True).to_list()
    if name in elsewhere:
        raise UsageError(f"The lane is of {families}, not {text!r}. Give --lane or --benchmark, not both.")
    hint = f" It is in {', '.join(elsewhere)}: give one with --round." if elsewhere else ""
    raise UsageError(f"There is no benchmark {text!r} in {name}.{hint} {name} has: {families}.")


def filters(selection: Selection, scope: pl.DataFrame, results: pl.LazyFrame) -> Iterator[Filter]:
    """A value that could match nothing is refused, so that a slip doesn't read as "no such result"."""
    where = "{} {} {}".format(*scope.select("round", "benchmark_family", "scenario").row(0))
    division = (selection.division or (scope["division"][0] if selection.lane else "closed")).lower()
    yield Filter(pl.col("division") == division, f"not in the {division} division (--division)")
    if selection.model is not None:
        model = choose("model", selection.model, scope["model"], where).lower()
        yield Filter(pl.col("model").str.to_lowercase() == model, "of another model")
    if selection.tier is not None:
        tier = choose("accuracy tier", selection.tier.removesuffix(".0"), scope["accuracy_tier"].drop_nulls(), where)
        yield Filter(pl.col("accuracy_tier") == tier, "of another accuracy tier")
    if selection.availability:
        others = f"not {' or '.join(selection.availability)} (--availability)"
        yield Filter(pl.col("availability").is_in(list(selection.availability)), others)
    if not selection.include_invalid:
        yield Filter(pl.col("is_valid"), "not valid (--include-invalid)")
    if not selection.include_unofficial:
        yield Filter(pl.col("official_status") != "absent", "absent from the official table (--include-unofficial)")
        yield Filter(pl.col("official_status") != "differs", "differing from the official table (--include-unofficial)")
    if selection.accelerators:
        known = values_of(results, "accelerator")
        names = [name for text in selection.accelerators for name in _accelerators(text, known)]
        yield Filter(pl.col("accelerator").is_in(names), "on another accelerator")
    if selection.count is not None:
        yield Filter(pl.col("accelerator_count") == selection.count, "with another accelerator count")
    if selection.precision is not None:
        from inferledger.catalog.precision import precision

        name = precision(selection.precision) or selection.precision
        name = choose("precision", name, values_of(results, "precision"), "this release")
        yield Filter(pl.col("precision") == name, "of another precision, or of none declared")
    for metric, most in (("TTFT", selection.max_ttft_ms), ("TPOT", selection.max_tpot_ms)):
        if most is not None:
            yield from _latency_filters(metric, most, scope, where)


def values_of(results: pl.LazyFrame, column: str) -> list[str]:
    return results.select(pl.col(column).drop_nulls().unique().sort()).collect()[column].to_list()


def _accelerators(text: str, known: list[str]) -> list[str]:
    if names := accelerators_called(text, known):
        return names
    similar = similar_accelerators(text, known)
    hint = f"The nearest are: {', '.join(similar)}." if similar else "Leave out --accelerator to see the lane's."
    raise UsageError(f"No accelerator in this release is called {text!r}. {hint}")


def _latency_filters(metric: str, most: float, scope: pl.DataFrame, where: str) -> Iterator[Filter]:
    column, option = f"{metric.lower()}_p99_ms", f"--max-{metric.lower()}-ms"
    if math.isnan(most) or most <= 0:
        raise UsageError(f"{option} is {most:g}. Give a number of milliseconds above 0.")
    if scope[column].is_null().all():
        raise UsageError(f"{where} logs no {metric}. Leave out {option}, or rank a language model's Server results.")
    yield Filter(pl.col(column).is_not_null(), f"with no {metric} logged")
    yield Filter(pl.col(column) <= most, f"with a p99 {metric} over {most:g} ms")
