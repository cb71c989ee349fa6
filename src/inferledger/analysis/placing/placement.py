"""Where a user's own run would stand in a lane's ranking."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack, cast

import polars as pl

from inferledger.analysis.absent import absent_accelerators
from inferledger.analysis.caveats import Background, release_caveats
from inferledger.analysis.names import accelerators_called, choose, one_accelerator, similar_accelerators
from inferledger.analysis.placing.answer import BestRun, Placement, Placements
from inferledger.analysis.placing.differences import differences_of, is_comparable, latencies_of
from inferledger.analysis.placing.logs import RunLogs, find_runs
from inferledger.analysis.placing.own_run import OwnRun, UnplaceableError, logged_scenario, read_run, require_timed_run
from inferledger.analysis.ranking import lane_runs, lane_scope
from inferledger.analysis.runs import read_results
from inferledger.analysis.scope import every_round, newest_round, of_benchmarks, passed_over
from inferledger.analysis.selection import Conditions, Selection, check_keywords, refuse_several, sound_runs, values_of
from inferledger.catalog.benchmarks import benchmark_for
from inferledger.derived.counting import LANE_MERIT
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.rounds import round_number
from inferledger.schema import SCENARIOS

_UNVERIFIED = Background(
    "Unverified: this is your own run, which neither MLCommons nor anyone else has reviewed. Its accuracy was not "
    "checked, and its model, accelerator and count are as you gave them."
)
_RATE = "samples_per_second_per_accelerator"
_SUMMARY_ROUNDING = 0.00501
_MOST_REASONS = 10
_DOUBTFUL_RATIO = 1.5


def place(
    release: Release,
    logs: str | Path,
    *,
    benchmark: str,
    accelerator: str,
    count: int,
    scenario: str | None = None,
    **conditions: Unpack[Conditions],
) -> Placements:
    """Place each timed run in a file or folder among the runs that ``rank`` lists. Nothing is written.

    ``accelerator`` and ``count`` describe the machine that ran it. The scenario is the log's, unless one is given.
    If no run can be placed, ``UsageError`` gives the cause.
    """
    check_keywords(conditions, Conditions)
    selection = Selection(benchmark=benchmark) | cast(Selection, conditions)
    refuse_several(selection, "round", because="a run is placed in one round, whose rules it is read by")
    if count < 1:
        raise UsageError(f"--count is {count}. Give the number of accelerators that served the run, on all nodes.")
    scenario = scenario and choose("scenario", scenario, SCENARIOS, "MLPerf Inference")
    found, skipped = find_runs(Path(logs).expanduser())
    board = _Board(release, selection, accelerator, count)
    placed, refused = [], {}
    for run_logs in found:
        try:
            placed.append(board.place(run_logs, scenario))
        except UnplaceableError as error:
            refused[str(run_logs.path)] = str(error)
    if not placed:
        reasons = [f"{path} can't be placed: {reason}." for path, reason in refused.items()]
        raise UsageError("\n".join(reasons[:_MOST_REASONS]))
    return Placements(placed, dict(sorted((skipped | refused).items())))


class _Board:
    """One benchmark's published runs in one round, and the machine whose runs are set among them."""

    def __init__(self, release: Release, selection: Selection, accelerator: str, count: int) -> None:
        self.selection, self.count = selection, count
        self.results = read_results(release)
        self.rounds = newest_round(release, self.results, selection)
        official = every_round(release, self.results, selection | {"round": None})
        self.earlier_rounds = [name for name in official if round_number(name) < round_number(self.rounds[0])]
        self.of_benchmark = of_benchmarks(self.results, selection, self.rounds)
        self.known = [name for name in values_of(self.results, "accelerator") if name != "mixed"]
        # The machine may be newer than any round, so a name that the release lacks is no error.
        is_known = accelerators_called(accelerator, self.known)
        self.accelerator = one_accelerator(accelerator, self.known) if is_known else accelerator
        self.notes = [*release_caveats(release, self.rounds), *passed_over(release, selection, self.rounds)]

    def place(self, logs: RunLogs, given_scenario: str | None) -> Placement:
        require_timed_run(logs)
        round_name = self.rounds[0]
        benchmark = benchmark_for(round_name, min(self.of_benchmark["benchmark"], key=len))
        scenario = given_scenario or logged_scenario(logs, benchmark)
        if scenario not in (scenarios := values_of(self.of_benchmark, "scenario")):
            raise UnplaceableError(
                f"{round_name} has no {scenario} run of {benchmark.family}, only {', '.join(scenarios)}; "
                "choose another with --round or --scenario"
            )
        scope = lane_scope(self.results, self.selection | {"scenario": scenario}, self.rounds)
        rivals = lane_runs(self.selection, scope, self.results).rows
        if rivals.is_empty():
            raise UnplaceableError(f"no {scenario} run of {benchmark.family} in {round_name} passes the filters")
        first = rivals.row(0, named=True)
        run = read_run(logs, round_name, first["division"], first["benchmark"], scenario)
        if (run.row["score_unit"], run.row["score_statistic"]) != (first["score_unit"], first["score_statistic"]):
            own, official = _score_in_words(run.row), _score_in_words(first)
            raise UnplaceableError(f"its score is a {own} and the lane's is a {official}, so they don't compare")
        return self._placement(run, rivals, scope.filter(lane_id=first["lane_id"]))

    def _placement(self, run: OwnRun, rivals: pl.DataFrame, lane: pl.DataFrame) -> Placement:
        row, is_by_score = run.row, run.row["scenario"].endswith("Stream")
        rate, token_rate = (
            row[name] and row[name] / self.count for name in ("samples_per_second", "tokens_per_second")
        )
        if rate is None and not is_by_score:
            raise UnplaceableError("the log has no completed samples per second, by which the lane is ranked")
        same_runs = lane.filter(_is_same_run(row, self.count))
        own_row = pl.DataFrame([row | {_RATE: rate}], schema=rivals.select(*row).schema)
        # A summary rounds its rates, so a published run is ranked by its published figure.
        own_merit = (same_runs if same_runs.height else own_row).select(LANE_MERIT.first()).item()
        ranked = rivals.filter(LANE_MERIT.is_not_null())
        on_accelerator = self._on_accelerator(lane["lane_id"][0])
        best = _best_run(on_accelerator, row, rate)
        differences = differences_of(run, lane)
        return Placement(
            log=str(run.scored_log.path),
            verified=False,
            round=self.rounds[0],
            lane_id=lane["lane_id"][0],
            accelerator=self.accelerator,
            accelerator_count=self.count,
            samples_per_second_per_accelerator=rate,
            tokens_per_second_per_accelerator=token_rate,
            rank=1 + ranked.filter(LANE_MERIT.gt(own_merit)).height,
            ranked_runs=ranked.height,
            best_on_accelerator=best,
            best_in_round=_best_run(on_accelerator.filter(round=self.rounds[0]), row, rate),
            latencies=latencies_of(run),
            is_comparable=is_comparable(differences),
            differences=differences,
            notes=[
                _UNVERIFIED,
                *run.oddities,
                *(f"These are the figures of {name}." for name in same_runs["result_id"].head(1)),
                *_summary_notes(run),
                *self._hardware_notes(on_accelerator, lane, best),
                *self.notes,
            ],
            **{name: row[name] for name in ("scenario", "harness", "is_valid", "score", "score_unit")},
            **{name: row[name] for name in ("samples_per_second", "tokens_per_second", "measured_tokens_per_sample")},
        )

    def _on_accelerator(self, lane_id: str) -> pl.DataFrame:
        """The lane's runs on the user's accelerator, in this round and the earlier ones, best first."""
        scope = self.results.filter(pl.col("round").is_in([*self.earlier_rounds, *self.rounds]), lane_id=lane_id)
        runs = sound_runs(self.selection, scope, self.results, only=pl.col("accelerator") == self.accelerator).rows
        return runs.filter(LANE_MERIT.is_not_null()).sort(
            LANE_MERIT, "round_order", descending=True, maintain_order=True
        )

    def _hardware_notes(self, on_accelerator: pl.DataFrame, lane: pl.DataFrame, best: BestRun | None) -> Iterator[str]:
        if self.accelerator not in self.known:
            similar = similar_accelerators(self.accelerator, self.known)
            hint = f" The nearest are: {', '.join(similar)}." if similar else ""
            yield f"No accelerator in this release is called {self.accelerator!r}.{hint}"
            return
        selection = self.selection | {"accelerator": self.accelerator}
        yield from absent_accelerators(selection, on_accelerator, lane, self.results)
        if best and best.ratio > _DOUBTFUL_RATIO:
            yield "This is far above every official run on this accelerator. Check --count and --benchmark."


def _score_in_words(row: dict[str, Any]) -> str:
    return f"{row['score_statistic'].replace('_', ' ')} in {row['score_unit']}"


def _summary_notes(run: OwnRun) -> Iterator[str]:
    is_rounded = run.scored_log.kind == "summary" and run.row["scenario"] in ("Server", "Interactive")
    if is_rounded and run.row["samples_per_second"] < _SUMMARY_ROUNDING * 1000:
        yield "The summary gives samples/s to two decimals, which is coarse at this rate. The detail log has more."
    if run.scored_log.kind == "summary":
        yield Background("A summary doesn't record equal-issue mode or a Server run's percentile. The detail log does.")


def _is_same_run(row: dict[str, Any], count: int) -> pl.Expr:
    """The same log, or one saved in another way, which has the same latency to the nanosecond."""
    has_same_figures = pl.all_horizontal(
        pl.col("latency_p99_ms") == pl.lit(row["latency_p99_ms"], pl.Float64),
        (pl.col("samples_per_second") - pl.lit(row["samples_per_second"], pl.Float64)).abs() <= _SUMMARY_ROUNDING,
    )
    is_same_log: pl.Expr = (pl.col("run_id") == row["run_id"]) | has_same_figures
    return is_same_log & (pl.col("accelerator_count") == count) & LANE_MERIT.is_not_null()


def _best_run(best_first: pl.DataFrame, row: dict[str, Any], rate: float | None) -> BestRun | None:
    if best_first.is_empty():
        return None
    best = best_first.row(0, named=True)
    if rate is not None:
        ratio = rate / best[_RATE]
    else:
        ratio = row["score"] / best["score"] if row["higher_is_better"] else best["score"] / row["score"]
    return BestRun(
        **{name: best[name] for name in ("result_id", "round", "caveats", "accelerator_count", _RATE, "score")},
        ratio=ratio,
    )
