"""The lanes in which a round beat every round before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from inferledger.analysis.caveats import doubts
from inferledger.analysis.notebook import Columns
from inferledger.analysis.wording import change_in_percent, four_digits, hardware
from inferledger.catalog.benchmarks import benchmark_for
from inferledger.derived.counting import IS_LATENCY_SCENARIO
from inferledger.derived.differences import Row
from inferledger.rounds import round_number

Kind = Literal["total", "per_accelerator"]

_LANE = ("benchmark", "scenario", "lane_id")
_GOES_BY_SAMPLES = (pl.col("token_basis") == "harness_defined").any().over(_LANE) & (pl.col("score_unit") == "tokens/s")
"""One run that counts tokens in its own way is enough: all of a lane's figures have to be in one unit."""
_FIGURES: dict[Kind, dict[str, pl.Expr]] = {
    "total": {
        "figure": pl.when(_GOES_BY_SAMPLES).then("samples_per_second").otherwise("score"),
        "unit": pl.when(_GOES_BY_SAMPLES).then(pl.lit("samples/s")).otherwise("score_unit"),
    },
    "per_accelerator": {
        "figure": pl.when(~IS_LATENCY_SCENARIO).then("samples_per_second_per_accelerator"),
        "unit": pl.lit("samples/s/accelerator"),
    },
}
_MERIT = pl.when("higher_is_better").then("figure").otherwise(-pl.col("figure")).round_sig_figs(12)


@dataclass(frozen=True)
class Record:
    kind: Kind
    """``total`` goes by the official score, or by samples/s where each harness chooses what a token is."""
    benchmark: str
    scenario: str
    lane_id: str
    figure: float
    unit: str
    organization: str
    accelerator: str | None
    accelerator_short_name: str | None
    accelerator_count: int | None
    result_id: str
    caveats: str | None
    previous_figure: float
    previous_round: str
    previous_accelerator: str | None
    previous_accelerator_count: int | None
    previous_result_id: str
    previous_caveats: str | None
    ratio: float
    """How many times as fast it is. For a latency that is the previous figure over the new one."""
    missing_rounds: list[str]
    """The earlier rounds that had the benchmark, and that the dataset lacks. One of them may hold a better run."""
    cautions: list[str]


def records(runs: pl.DataFrame, round_name: str, missing_rounds: Sequence[str]) -> list[Record]:
    """From ``leaderboard``'s rows of this round and earlier ones. A lane's first round sets no record, nor a tie."""
    found = []
    is_now = pl.col("round") == round_name
    for kind, figure in _FIGURES.items():
        rated = runs.with_columns(**figure).filter(pl.col("figure") > 0).with_columns(merit=_MERIT)
        best = _best_of_each_lane(rated.filter(is_now))
        previous = _best_of_each_lane(rated.filter(~is_now)).select(pl.all().name.prefix("previous_"))
        on_previous = [f"previous_{name}" for name in _LANE]
        pairs = best.join(previous, left_on=_LANE, right_on=on_previous, validate="1:1")
        beaten = pairs.filter(pl.col("merit") > pl.col("previous_merit"))
        found += [_record(kind, pair, missing_rounds) for pair in beaten.sort(_LANE).to_dicts()]
    return found


def _best_of_each_lane(rated: pl.DataFrame) -> pl.DataFrame:
    """Of equal runs, the earliest holds the record."""
    best_first = rated.sort("merit", "round_order", "result_id", descending=[True, False, False])
    return best_first.unique(_LANE, keep="first", maintain_order=True)


def _record(kind: Kind, pair: Row, missing_rounds: Sequence[str]) -> Record:
    figure, previous = pair["figure"], pair["previous_figure"]
    return Record(
        kind=kind,
        ratio=figure / previous if pair["higher_is_better"] else previous / figure,
        missing_rounds=[name for name in missing_rounds if _may_have_had(name, pair)],
        cautions=list(_cautions(pair)),
        **{name: pair[name] for name in Record.__dataclass_fields__ if name in pair},
    )


def _may_have_had(round_name: str, run: Row) -> bool:
    since = benchmark_for(run["round"], run["official_benchmark"]).facts.since
    return since is None or round_number(since) <= round_number(round_name)


def _cautions(pair: Row) -> Iterator[str]:
    if pair["caveats"]:
        yield f"in doubt: {doubts(pair['caveats'])}"
    if pair["previous_caveats"]:
        yield f"the old record is in doubt: {doubts(pair['previous_caveats'])}"


def record_columns(some: Sequence[Record]) -> Columns:
    """For records of one kind. Per accelerator they share a unit, which the table's title gives."""
    return {
        "lane": [f"{each.benchmark} {each.scenario}" + ("*" if each.missing_rounds else "") for each in some],
        "record": [four_digits(each.figure) + (f" {each.unit}" if each.kind == "total" else "") for each in some],
        "faster by": [change_in_percent(each.ratio) for each in some],
        "than": [_previous(each) for each in some],
        "on": [hardware(each.accelerator_count, each.accelerator_short_name) for each in some],
        "by": [each.organization for each in some],
        "caution": ["; ".join(each.cautions) or None for each in some],
    }


def _previous(record: Record) -> str:
    """A record in total often comes from a larger system, so the old one's size stands beside it."""
    count = record.previous_accelerator_count
    return record.previous_round + (f", on {count:,}" if count else "")
