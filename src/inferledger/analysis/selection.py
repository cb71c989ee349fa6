"""The one selection of sound runs that every question starts from."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypedDict, TypeVar

import polars as pl

from inferledger.analysis.names import choose, some_accelerators
from inferledger.derived.counting import DEFAULT_STANDARD, Filter, Runs, Standard, counted_runs
from inferledger.errors import UsageError

T = TypeVar("T", str, int)
Names: TypeAlias = str | Sequence[str] | None

_DIVISIONS = ("closed", "open", "network")
_AVAILABILITIES = ("available", "preview", "rdi", "any")


class Conditions(TypedDict, total=False):
    """Which runs count, as keyword arguments. Each is named as its option, and None means the default."""

    round: Names
    division: str | None
    """``closed``, unless a lane says otherwise."""
    model: str | None
    tier: Names
    availability: Names
    """``available`` (the default), ``preview``, ``rdi`` or ``any``."""
    precision: Names
    max_ttft_ms: float | None
    max_tpot_ms: float | None
    max_latency_ms: float | None
    include_invalid: bool
    include_unofficial: bool


class Selection(Conditions, total=False):
    """The conditions, and what the question is about. Names may be in any case, and several mean any of them."""

    benchmark: Names
    scenario: Names
    lane: str | None
    accelerator: Names
    count: int | Sequence[int] | None


class LatencyLimit(NamedTuple):
    """One part of a latency budget."""

    metric: str
    column: str
    most_ms: float


def several(given: T | Sequence[T] | None) -> list[T]:
    if given is None:
        return []
    return [given] if isinstance(given, str | int | float) else list(dict.fromkeys(given))


def check_keywords(given: Mapping[str, object], allowed: type = Selection) -> None:
    """Python doesn't check a ``TypedDict``'s keys, and a misspelt filter must not pass as no filter."""
    if unknown := given.keys() - allowed.__annotations__.keys():
        names = ", ".join(allowed.__annotations__)
        raise TypeError(f"There is no filter {', '.join(sorted(unknown))}. The filters are: {names}.")


def refuse_several(selection: Selection, *names: str, because: str) -> None:
    given: Mapping[str, object] = selection
    for name in names:
        values = given.get(name)
        if isinstance(values, list | tuple | set) and len(set(values)) > 1:
            raise UsageError(f"Give --{name} once: {because}.")


def sound_runs(selection: Selection, scope: pl.DataFrame, results: pl.DataFrame, only: pl.Expr | None = None) -> Runs:
    """Those of ``scope`` that pass the filters, each run once, and best first.

    What ``only`` excludes is not counted as left out.
    """
    return counted_runs(scope if only is None else scope.filter(only), filters(selection, scope, results))


def filters(selection: Selection, scope: pl.DataFrame, results: pl.DataFrame) -> Iterator[Filter]:
    """A value that could match nothing is refused, so that a slip doesn't read as "no such result"."""
    yield from _standard(selection, scope).filters(_model_filters(selection, scope))
    yield from _hardware_filters(selection, results)
    for metric, column, most in latency_budget(selection, scope):
        yield Filter(pl.col(column).is_not_null(), f"with no {metric} logged")
        yield Filter(pl.col(column) <= most, f"with a p99 {metric} over {most:g} ms")


def division_of(selection: Selection, scope: pl.DataFrame) -> str:
    text = selection.get("division") or (scope["division"][0] if selection.get("lane") else DEFAULT_STANDARD.division)
    return choose("division", text, _DIVISIONS, "MLPerf Inference")


def _standard(selection: Selection, scope: pl.DataFrame) -> Standard:
    availabilities = several(selection.get("availability")) or DEFAULT_STANDARD.availabilities
    return Standard(
        division_of(selection, scope),
        [choose("availability", text, _AVAILABILITIES, "MLPerf Inference") for text in availabilities],
        include_invalid=bool(selection.get("include_invalid")),
        include_unofficial=bool(selection.get("include_unofficial")),
    )


def _model_filters(selection: Selection, scope: pl.DataFrame) -> Iterator[Filter]:
    if (text := selection.get("model")) is not None:
        model = choose("model", text, scope["model"].unique(), _where(scope)).lower()
        yield Filter(pl.col("model").str.to_lowercase() == model, "of another model")
    if texts := several(selection.get("tier")):
        known = values_of(scope, "accuracy_tier")
        tiers = [choose("accuracy tier", str(text).removesuffix(".0"), known, _where(scope)) for text in texts]
        yield Filter(pl.col("accuracy_tier").is_in(tiers), "of another accuracy tier")


def _hardware_filters(selection: Selection, results: pl.DataFrame) -> Iterator[Filter]:
    if texts := several(selection.get("accelerator")):
        known = values_of(results, "accelerator")
        names = [name for text in texts for name in some_accelerators(text, known)]
        yield Filter(pl.col("accelerator").is_in(names), "on another accelerator")
    if counts := several(selection.get("count")):
        yield Filter(pl.col("accelerator_count").is_in(counts), "with another accelerator count")
    if texts := several(selection.get("precision")):
        from inferledger.catalog.precision import precision

        known = values_of(results, "precision")
        names = [choose("precision", precision(text) or text, known, "this release") for text in texts]
        yield Filter(pl.col("precision").is_in(names), "of another precision, or of none declared")


def latency_budget(selection: Selection, scope: pl.DataFrame) -> list[LatencyLimit]:
    given = {
        "TTFT": selection.get("max_ttft_ms"),
        "TPOT": selection.get("max_tpot_ms"),
        "latency": selection.get("max_latency_ms"),
    }
    bounds = [
        LatencyLimit(metric, f"{metric.lower()}_p99_ms", most) for metric, most in given.items() if most is not None
    ]
    for metric, column, most in bounds:
        option = f"--max-{metric.lower()}-ms"
        if math.isnan(most) or most <= 0:
            raise UsageError(f"{option} is {most:g}. Give a number of milliseconds above 0.")
        if scope[column].is_null().all():
            has_latency = scope["latency_p99_ms"].is_not_null().any()
            advice = "give --max-latency-ms" if has_latency else "ask about Server results"
            raise UsageError(f"{_where(scope)} logs no {metric}. Leave out {option}, or {advice}.")
    return bounds


def values_of(results: pl.DataFrame, column: str) -> list[str]:
    return results[column].drop_nulls().unique().sort().to_list()


def _where(scope: pl.DataFrame) -> str:
    """Whichever of round, benchmark and scenario the results share."""
    columns = ("round", "benchmark_family", "scenario")
    return " ".join(scope[name][0] for name in columns if scope[name].n_unique() == 1) or "this selection"
