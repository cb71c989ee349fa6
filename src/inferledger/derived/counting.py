"""Which runs count, and their places in a lane. ``leaderboard``, the commands and the page all ask here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from inferledger.derived.fairness import AGREES_WITH_TABLE, IS_VALID, SCORE_MERIT, distinct_runs

REPEATED_RUN = "repeating a run that is filed more than once"
IS_LATENCY_SCENARIO = pl.col("scenario").str.ends_with("Stream")

_RATE_MERIT = pl.col("samples_per_second_per_accelerator").round_sig_figs(12)
LANE_MERIT = pl.when(IS_LATENCY_SCENARIO).then(SCORE_MERIT).otherwise(_RATE_MERIT)
"""What orders a lane: higher is better. Rounding keeps a last bit from breaking a tie."""

_RUN = ("round", "lane_id", "run_id")


class Filter(NamedTuple):
    keeps: pl.Expr
    others: str
    """What the results that it leaves out are."""


class Standard(NamedTuple):
    """What a result has to be, to count. The defaults are those of every command, and of ``leaderboard``."""

    division: str = "closed"
    availabilities: Sequence[str] = ("available",)
    include_invalid: bool = False
    include_unofficial: bool = False

    def filters(self, within_division: Iterable[Filter] = ()) -> Iterator[Filter]:
        """A result is said to be left out by the first that it fails, so a choice of model or tier comes early."""
        yield Filter(pl.col("division") == self.division, f"not in the {self.division} division (--division)")
        yield from within_division
        if "any" not in self.availabilities:
            is_wanted = pl.col("availability").is_in(list(self.availabilities))
            yield Filter(is_wanted, f"not {' or '.join(self.availabilities)} (--availability)")
        if not self.include_invalid:
            yield Filter(IS_VALID, "not valid (--include-invalid)")
        if not self.include_unofficial:
            yield Filter(pl.col("official_status") != "absent", "absent from the official table (--include-unofficial)")
            yield Filter(AGREES_WITH_TABLE, "differing from the official table (--include-unofficial)")


DEFAULT_STANDARD = Standard()


@dataclass
class Runs:
    rows: pl.DataFrame
    left_out: dict[str, int] = field(default_factory=dict)
    """How many results went, by the first reason that applied."""

    def keep(self, condition: pl.Expr, others: str) -> None:
        """``others`` says what the results are that don't meet the condition."""
        self.narrow_to(self.rows.filter(condition), others)

    def narrow_to(self, kept: pl.DataFrame, others: str) -> None:
        if kept.height < self.rows.height:
            self.left_out[others] = self.rows.height - kept.height
        self.rows = kept


def counted_runs(results: pl.DataFrame, filters: Iterable[Filter]) -> Runs:
    """The results that pass the filters: each run once, with the flags of its filings, and best first."""
    runs = Runs(results)
    for keeps, others in filters:
        runs.keep(keeps, others)
    runs.narrow_to(best_first(distinct_runs(with_filing_flags(runs.rows))), REPEATED_RUN)
    return runs


def with_filing_flags(results: pl.DataFrame) -> pl.DataFrame:
    """Every suite and tier that each run is filed under among these rows. One filing's own would hide the others."""
    suite, tier = pl.col("suite"), pl.col("accuracy_tier")
    is_filed = {
        "is_datacenter": suite.str.contains("datacenter"),
        "is_edge": suite.str.contains("edge"),
        "is_tier_95": tier == "95",
        "is_tier_99": tier == "99",
        "is_tier_99_9": tier == "99.9",
    }
    return results.with_columns(condition.any().over(_RUN).alias(name) for name, condition in is_filed.items())


def best_first(results: pl.DataFrame) -> pl.DataFrame:
    """The order means something only among the rows of one lane."""
    return results.sort(LANE_MERIT, "samples_per_second", "result_id", descending=[True, True, False], nulls_last=True)


def place_by(merit: pl.Expr) -> pl.Expr:
    """1 for the highest. Ties share a place, whatever the last bit of a division. A row without the figure has none."""
    return merit.round_sig_figs(12).rank("min", descending=True)


PLACE = place_by(LANE_MERIT).over("round", "lane_id")
"""A run's place in its round and lane, among the rows of the frame."""
