"""Each accelerator's best run in each lane."""

from dataclasses import dataclass
from typing import Unpack

import polars as pl

from inferledger.analysis.absent import absent_accelerators
from inferledger.analysis.caveats import Background, doubts, release_caveats
from inferledger.analysis.notebook import html_answer
from inferledger.analysis.runs import RATE, RUN_COLUMNS, lane_label, read_results
from inferledger.analysis.scope import in_scope, newest_round, passed_over
from inferledger.analysis.selection import Selection, check_keywords, refuse_several, several, sound_runs, values_of
from inferledger.catalog.short_names import short_names
from inferledger.derived.counting import IS_LATENCY_SCENARIO
from inferledger.release.dataset import Release

HAS_ONE_ACCELERATOR = pl.when(IS_LATENCY_SCENARIO).then(pl.col("accelerator") != "mixed").otherwise(RATE.is_not_null())
"""Whether a run's figure is that of one kind of accelerator."""


@dataclass(frozen=True)
class Matrix:
    round: str
    scenarios: list[str]
    rows: pl.DataFrame
    """One row for each accelerator and lane. ``figure`` is what ``rank`` orders the lane by, in ``figure_unit``."""
    left_out: dict[str, int]
    notes: list[str]
    short_names: dict[str, str]
    """By ``accelerator``."""

    @property
    def headline(self) -> str:
        if self.rows.is_empty():
            return f"No result of {self.round} passes the filters."
        units = " or ".join(self.rows["figure_unit"].unique().sort())
        direction = " (fewer ms is better)" if "ms" in self.rows["figure_unit"] else ""
        where = f"{self.round} {', '.join(self.scenarios)}"
        return f"Each cell is an accelerator's best run in {where}, in {units}{direction}."

    def doubts(self) -> list[str]:
        """A sentence for each accelerator and doubt, with the lanes in which it holds."""
        in_doubt = self.rows.drop_nulls("caveats").group_by("accelerator", "caveats", maintain_order=True)
        return [
            f"{self.short_names[name]} on {', '.join(labels)} is in doubt: {doubts(codes)}."
            for name, codes, labels in in_doubt.agg("lane_label").rows()
        ]

    def _repr_html_(self) -> str:
        return html_answer(self.headline, self.grid().to_dict(as_series=False), notes=[*self.doubts(), *self.notes])

    def grid(self) -> pl.DataFrame:
        """``figure``, with a row for each accelerator and a column for each lane, named by ``lane_label``."""
        labels = self.rows["lane_label"].unique().sort()
        return self.rows.pivot("lane_label", on_columns=labels, index="accelerator", values="figure")


def matrix(release: Release, **selection: Unpack[Selection]) -> Matrix:
    """Each accelerator's best sound run on each benchmark: in the newest official round and Offline, by default."""
    check_keywords(selection)
    refuse_several(selection, "round", because="a matrix is of one round")
    results = read_results(release)
    rounds = newest_round(release, results, selection)
    if not several(selection.get("scenario")) and not selection.get("lane"):
        selection["scenario"] = "Offline"
    scope = in_scope(results, selection, rounds)
    scenarios = sorted(scope["scenario"].unique())
    runs = sound_runs(selection, scope, results)
    runs.keep(HAS_ONE_ACCELERATOR, "with no figure for one kind of accelerator")
    runs.keep(pl.struct("accelerator", "lane_id").is_first_distinct(), "not the best on their accelerator")

    rows = runs.rows.sort("accelerator", "lane_id").select(
        "accelerator",
        pl.when(IS_LATENCY_SCENARIO).then("score").otherwise(RATE).alias("figure"),
        pl.when(IS_LATENCY_SCENARIO).then("score_unit").otherwise(pl.lit("samples/s/accelerator")).alias("figure_unit"),
        lane_label(with_scenario=len(scenarios) > 1).alias("lane_label"),
        *RUN_COLUMNS,
        "score",
        "score_unit",
    )
    notes = [*release_caveats(release, rounds), *passed_over(release, selection, rounds)]
    notes += absent_accelerators(selection, rows, scope, results)
    notes.append(
        Background(
            "Figures compare only within a benchmark. An empty cell says nothing of speed: no run of it counts here."
        )
    )
    if rows.select(IS_LATENCY_SCENARIO.any()).item():
        notes.append("A latency is the whole system's, which may have had several accelerators. --json has each count.")
    return Matrix(rounds[0], scenarios, rows, runs.left_out, notes, short_names(values_of(results, "accelerator")))
