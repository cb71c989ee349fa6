"""One lane's runs, best first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Unpack

import polars as pl

from inferledger.analysis.absent import absent_accelerators
from inferledger.analysis.caveats import TOKEN_BASES, Background, doubts, release_caveats
from inferledger.analysis.names import choose, listed
from inferledger.analysis.notebook import html_answer
from inferledger.analysis.official import unofficial_rounds
from inferledger.analysis.price_file import Prices
from inferledger.analysis.runs import RATE, read_results
from inferledger.analysis.scope import newest_round, of_benchmarks, of_scenarios, passed_over, require_one
from inferledger.analysis.selection import (
    Selection,
    check_keywords,
    latency_budget,
    refuse_several,
    several,
    sound_runs,
    values_of,
)
from inferledger.analysis.wording import counted, four_digits, hardware
from inferledger.catalog.short_names import short_names
from inferledger.derived.counting import IS_LATENCY_SCENARIO, LANE_MERIT, Runs, place_by
from inferledger.derived.fairness import LIMITS
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema import RESULTS
from inferledger.schema.ids import Lane

Order = Literal["performance", "energy", "cost"]

_ORDERS = {
    "samples_per_second_per_accelerator": "{} samples/s per accelerator",
    "cost_per_thousand_samples": "a cost of {} for a thousand samples",
    "joules_per_sample": "{} measured joules per sample",
    "score": "a score of {} {unit}",
}
_NOTEBOOK_COLUMNS = (
    *("accelerator", "accelerator_count", "samples_per_second_per_accelerator", "tokens_per_second_per_accelerator"),
    *("score", "score_unit", "ttft_p99_ms", "tpot_p99_ms", "precision", "availability", "result_id"),
)


@dataclass(frozen=True)
class Ranking:
    rounds: list[str]
    unofficial_rounds: list[str]
    """Those of ``rounds`` that are private trees."""
    lane_id: str | None
    """None where the filters leave nothing."""
    rows: pl.DataFrame
    """Rows of ``results``, best first. Those without the figure that orders them come last."""
    ordered_by: str
    """A column of ``rows``."""
    left_out: dict[str, int]
    """How many of the rounds' results of this benchmark and scenario went, by the first reason that applied."""
    notes: list[str]
    short_names: dict[str, str]
    """By ``accelerator``."""

    @property
    def headline(self) -> str:
        rounds = ", ".join(f"{name} (unofficial)" if name in self.unofficial_rounds else name for name in self.rounds)
        if self.lane_id is None:
            return f"No result of {rounds} passes the filters."
        lane, first, places = Lane.parse(self.lane_id), self.rows.row(0, named=True), self.places
        division = (
            "" if first["division"] == "closed" else f" ({first['division']} division, {lane.model or first['model']})"
        )
        where = f"In {rounds} {lane.benchmark} {first['scenario']}{division}"
        if places[0] is None:
            return f"{where}, no run has the figure to rank by."
        system = hardware(first["accelerator_count"], self.short_names.get(first["accelerator"]))
        standing = "shares first place" if places.count(1) > 1 else "is first"
        figure = _ORDERS[self.ordered_by].format(four_digits(first[self.ordered_by]), unit=first["score_unit"])
        doubt = ", but is in doubt" if first["caveats"] else ""
        ranked = counted(len(places) - places.count(None), "run")
        return f"{where}, {first['submitter']}'s {system} {standing} of {ranked} with {figure}{doubt}."

    def _repr_html_(self) -> str:
        figures = self.rows.select(list(dict.fromkeys([self.ordered_by, *_NOTEBOOK_COLUMNS]))).to_dict(as_series=False)
        in_doubt = [doubts(codes) or None for codes in self.rows["caveats"]]
        return html_answer(self.headline, {"place": self.places, **figures, "in doubt": in_doubt}, notes=self.notes)

    @property
    def places(self) -> list[int | None]:
        """One for each row. Ties share a place, and a row without the figure that orders them has none."""
        is_by_outlay = self.ordered_by in ("joules_per_sample", "cost_per_thousand_samples")
        merit = -pl.col(self.ordered_by) if is_by_outlay else LANE_MERIT
        return self.rows.select(place_by(merit)).to_series().to_list()


def rank(
    release: Release,
    *,
    by: Order = "performance",
    best_per_accelerator: bool = False,
    best_per_system: bool = False,
    prices: Prices | None = None,
    **selection: Unpack[Selection],
) -> Ranking:
    """Rank one lane's sound runs, of the newest official round unless ``round`` names others.

    ``performance`` is samples/s per accelerator, or the score in SingleStream and MultiStream. ``energy`` is measured
    joules per sample. ``cost`` needs ``prices``, a CSV file or a mapping. Filters that leave several lanes raise
    ``UsageError``.
    """
    check_keywords(selection)
    order = choose("order", by, ("performance", "energy", "cost"), "a ranking")
    if order == "cost" and prices is None:
        raise UsageError("An order by cost needs your prices: there are none built in. Give them with --prices FILE.")
    results = read_results(release)
    rounds = newest_round(release, results, selection)
    scope = lane_scope(results, selection, rounds)
    by_score = scope.select(IS_LATENCY_SCENARIO.first()).item()
    runs = lane_runs(selection, scope, results)
    ordered_by = "score" if by_score else "samples_per_second_per_accelerator"
    notes = [*release_caveats(release, rounds), *passed_over(release, selection, rounds)]
    if order == "energy":
        ordered_by = "joules_per_sample"
        notes.append(_order_by_energy(runs))
    _keep_best(runs, ordered_by, per_accelerator=best_per_accelerator, per_system=best_per_system)
    notes += [*_notes(runs.rows, ordered_by), *absent_accelerators(selection, runs.rows, scope, results)]
    if runs.left_out and latency_budget(selection, scope) and not by_score:
        notes.append("Other accelerators may meet this budget in another scenario or round: `size` looks in all.")

    rows = runs.rows.select(RESULTS.column_names)
    if prices is not None:
        from inferledger.analysis.cost import with_costs

        if by_score:
            raise UsageError(
                "A latency scenario has no throughput to price. Leave out --prices, or rank Offline or Server."
            )
        rows, price_notes = with_costs(rows, prices, results)
        notes += price_notes
    if order == "cost":
        ordered_by = "cost_per_thousand_samples"
        rows = rows.sort(ordered_by, nulls_last=True, maintain_order=True)
    if rows.height and rows["caveats"][0]:
        notes.insert(0, Background(f"The first result is in doubt: {doubts(rows['caveats'][0])}."))
    unofficial = [name for name in unofficial_rounds(release) if name in rounds]
    lane_id = rows["lane_id"][0] if rows.height else None
    names = short_names(values_of(results, "accelerator"))
    return Ranking(rounds, unofficial, lane_id, rows, ordered_by, runs.left_out, notes, names)


def lane_scope(results: pl.DataFrame, selection: Selection, rounds: list[str]) -> pl.DataFrame:
    """The rounds' results of one benchmark and scenario. Either may go unnamed where there is only one."""
    refuse_several(selection, "benchmark", "scenario", because="a ranking is of one lane, and `matrix` shows several")
    scope = of_benchmarks(results, selection, rounds)
    if not several(selection.get("benchmark")) and not selection.get("lane"):
        require_one(scope, "benchmark_family", "--benchmark")
    scope = of_scenarios(scope, several(selection.get("scenario")))
    require_one(scope, "scenario", "--scenario")
    return scope


def lane_runs(selection: Selection, scope: pl.DataFrame, results: pl.DataFrame) -> Runs:
    """The sound runs, best first. They have to be of one lane."""
    runs = sound_runs(selection, scope, results)
    require_one_lane(runs.rows, pl.col("lane_id"))
    if len(data_sets := runs.rows["workload"].drop_nulls().unique().sort()) > 1:
        raise UsageError(f"These rounds use different data sets ({', '.join(data_sets)}). Give fewer with --round.")
    return runs


def require_one_lane(rows: pl.DataFrame, sameness: pl.Expr) -> None:
    """Refuse rows that differ in ``sameness``, and say which options would choose among them."""
    if rows.select(sameness.n_unique()).item() < 2:
        return
    lanes = rows["lane_id"].unique().sort().to_list()
    options = ["--tier"] if rows["accuracy_tier"].n_unique() > 1 else []
    options += ["--model"] if rows["division"][0] == "open" and rows["model"].n_unique() > 1 else []
    options += ["--round"] if rows["round"].n_unique() > 1 else []
    raise UsageError(
        f"These results are in {len(lanes):,} lanes, which can't be ranked against each other. "
        f"Choose one with {' or '.join([*options, '--lane'])}:{listed(lanes)}"
    )


def _order_by_energy(runs: Runs) -> str:
    """Returns the note that says how few runs are left."""
    total = runs.rows.height
    runs.keep(pl.col("joules_per_sample").is_not_null(), "with no measured power")
    runs.rows = runs.rows.sort("joules_per_sample", maintain_order=True)
    return (
        f"{runs.rows.height:,} of the lane's {total:,} runs measured power, and the others may use less energy or "
        "more. The joules are the whole system's. A rated power is never used in their place."
    )


def _keep_best(runs: Runs, ordered_by: str, *, per_accelerator: bool, per_system: bool) -> None:
    if per_system:
        runs.keep(pl.col("system_key").is_first_distinct(), "not the best run of their system")
    if per_accelerator:
        is_by_rate = ordered_by == "samples_per_second_per_accelerator"
        has_one = RATE.is_not_null() if is_by_rate else pl.col("accelerator") != "mixed"
        runs.keep(has_one, "with no figure for one kind of accelerator")
        runs.keep(pl.col("accelerator").is_first_distinct(), "not the best on their accelerator")


def _notes(rows: pl.DataFrame, ordered_by: str) -> Iterator[str]:
    yield from dict.fromkeys(note for basis, note in TOKEN_BASES.items() if basis in rows["token_basis"])
    if rows.select(LIMITS).n_unique() > 1:
        yield Background("These runs were held to different latency limits. --json gives each one's.")
    if rows["round"].n_unique() > 1:
        yield Background("These runs are of several rounds, between which the software and the rules may have changed.")
    if rows["system_key"].is_duplicated().any():
        yield Background(
            "A system that has a run for each accuracy tier is listed for each. --best-per-system keeps one."
        )
    if ordered_by == "samples_per_second_per_accelerator" and rows[ordered_by].has_nulls():
        yield Background(
            "Systems with no figure per accelerator come last, unranked, in the order of their total samples/s."
        )
