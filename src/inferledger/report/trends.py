"""The best runs of ``leaderboard`` round by round: on each benchmark, and for each accelerator."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from inferledger.analysis.matrix import HAS_ONE_ACCELERATOR
from inferledger.analysis.runs import RATE
from inferledger.analysis.scope import every_round, rounds_of
from inferledger.catalog.round_history import announcement, rule_changes
from inferledger.catalog.rounds import known_rounds
from inferledger.derived.counting import IS_LATENCY_SCENARIO, Standard, best_first
from inferledger.derived.differences import rule_changes_between
from inferledger.derived.leaderboard import leaderboard
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block
from inferledger.report.standings import AMONG
from inferledger.rounds import round_number

_MEASURE = ("benchmark", "scenario", "unit")
"""What one line may join. ``benchmark`` names one task, and the unit keeps MultiStream's two scores apart."""
_UNIT = pl.when(IS_LATENCY_SCENARIO).then("score_unit").otherwise(pl.lit("rate"))
_FIGURE = pl.when(IS_LATENCY_SCENARIO).then("score").otherwise(RATE)
_HAS_SUITE = pl.any_horizontal("is_datacenter", "is_edge").fill_null(False)
_ON_A_LINE = ("result_row", "round", "benchmark_family", "scenario", "harness")


@dataclass(frozen=True)
class Line:
    """The best run of each round, oldest first, and the rules that changed along the way as (round, sentence)."""

    rows: list[int]
    rules: list[tuple[str, str]]


@dataclass(frozen=True)
class Trend:
    benchmark: str
    scenario: str
    unit: str
    suite: str | None
    """None where no run of the benchmark and scenario states one."""
    fastest: Line
    most_frugal: Line
    accelerator_rows: list[int]
    """Each accelerator's best in each round, best first."""
    run_count: int
    metered_count: int
    unrated_count: int
    """The runs that have no figure per accelerator."""
    unstated_count: int
    """The runs that were left out for stating no suite, in a round that had suites."""


def trends_block(release: Release, results: pl.DataFrame) -> Block:
    """Private rounds are left out, as they are by every question that spans rounds."""
    rounds = every_round(release, results, {}) if results.height else []
    official, systems = results.filter(pl.col("round").is_in(rounds)), release.table("systems")
    runs = {
        among: leaderboard(official, systems, Standard(availabilities=[among])).with_columns(unit=_UNIT)
        for among in AMONG
    }
    with_suites = set(results.drop_nulls("suite")["round"])
    without_suites = [name for name in rounds if name not in with_suites]
    return {
        "rounds": _axis(rounds),
        "rounds_with_unofficial": _axis(rounds_of(results)),
        "rounds_without_suites": without_suites,
        "trends": [
            trend for measured in _parts(runs["available"], *_MEASURE) for trend in _trends(measured, without_suites)
        ],
        "accelerator_lines": {among: _accelerator_lines(runs[among]) for among in AMONG},
    }


def _accelerator_lines(runs: pl.DataFrame) -> list[dict[str, object]]:
    key = ("accelerator", *_MEASURE)
    rated = runs.filter(HAS_ONE_ACCELERATOR, _FIGURE > 0)
    return [{**own.select(key).row(0, named=True), "line": _line(own)} for own in _parts(rated, *key)]


def _parts(runs: pl.DataFrame, *columns: str) -> list[pl.DataFrame]:
    """In the order of those columns. Each part comes best first."""
    return best_first(runs).sort(columns, maintain_order=True).partition_by(columns)


def _axis(held: list[str]) -> list[dict[str, object]]:
    """Every round that is known or held, oldest first."""
    return [_round(name, held) for name in sorted({*known_rounds(), *held}, key=round_number)]


def _round(name: str, held: list[str]) -> dict[str, object]:
    published = announcement(name)
    return {"round": name, "is_held": name in held, "month": f"{published.day:%Y-%m}" if published else None}


def _trends(measured: pl.DataFrame, without_suites: list[str]) -> Iterator[Trend]:
    """A round from before there were suites belongs to neither, so each trend has it, and the page sets it apart."""
    is_early = pl.col("round").is_in(without_suites)
    suites = [suite for suite in ("datacenter", "edge") if measured[f"is_{suite}"].any()]
    unstated_count = measured.filter(~_HAS_SUITE, ~is_early).height
    for suite in suites:
        yield _trend(measured.filter(pl.col(f"is_{suite}") | is_early), suite, unstated_count)
    if not suites:
        yield _trend(measured, None, 0)


def _trend(runs: pl.DataFrame, suite: str | None, unstated_count: int) -> Trend:
    rated = runs.filter(_FIGURE > 0)
    metered = runs.filter(pl.col("joules_per_sample") > 0).sort("joules_per_sample", maintain_order=True)
    bests = rated.filter(HAS_ONE_ACCELERATOR).unique(["round", "accelerator"], keep="first", maintain_order=True)
    return Trend(
        **runs.select(_MEASURE).row(0, named=True),
        suite=suite,
        fastest=_line(rated),
        most_frugal=_line(metered),
        accelerator_rows=bests["result_row"].to_list(),
        run_count=runs.height,
        metered_count=metered.height,
        unrated_count=runs.height - rated.height,
        unstated_count=unstated_count,
    )


def _line(ordered: pl.DataFrame) -> Line:
    """From runs that come best first."""
    firsts = {run["round"]: run for run in reversed(ordered.select(_ON_A_LINE).to_dicts())}
    bests = [firsts[name] for name in sorted(firsts, key=round_number)]
    changed = {sentence for pair in pairwise(bests) for sentence in rule_changes_between(*pair)}
    rules = [(rule.since, rule.change) for rule in rule_changes() if rule.change in changed]
    return Line([run["result_row"] for run in bests], rules)
