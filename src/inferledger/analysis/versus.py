"""One accelerator against another, in each lane that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import polars as pl

from inferledger.analysis.caveats import release_caveats
from inferledger.analysis.contrast import contrast
from inferledger.analysis.names import one_accelerator
from inferledger.analysis.qualifiers import MAIN_QUALIFIERS, Differences, with_system_qualifiers
from inferledger.analysis.runs import RATE, lane_label, read_results
from inferledger.analysis.scope import every_round, in_scope, passed_over, rounds_of
from inferledger.analysis.selection import Selection, check_keywords, refuse_several, several, sound_runs, values_of
from inferledger.derived.counting import best_first
from inferledger.derived.differences import caveats_of_either
from inferledger.errors import UsageError
from inferledger.release.dataset import Release

RATIO_DECIMALS = 3
"""A claim is judged against a ratio as it is printed."""

_RATE = "samples_per_second_per_accelerator"
_SHARED = ("round", "lane_id")


@dataclass(frozen=True)
class LaneRatio:
    lane_id: str
    label: str
    """The benchmark and scenario, for people to read."""
    ratio: float
    """A's best over B's best, in samples/s per accelerator."""
    tokens_ratio: float | None
    """The same two runs in tokens/s per accelerator, where they count tokens alike."""
    lowest: float
    highest: float
    """The range over all pairs of a run on A and a run on B."""
    pair_count: int
    a_result_id: str
    b_result_id: str
    a_rate: float
    b_rate: float
    a_caveats: str | None
    b_caveats: str | None
    range_caveats: str | None
    """The caveats of the two slowest runs, on which the ends of the range rest too."""
    differences: Differences
    claim_holds: bool | None
    """Whether ``ratio`` is at least the claim. None without a claim."""
    pairs_reaching_claim: int | None


@dataclass(frozen=True)
class Pair:
    lane_id: str
    ratio: float
    a_result_id: str
    b_result_id: str
    a_caveats: str | None
    b_caveats: str | None


@dataclass(frozen=True)
class Claim:
    ratio: float
    holds_in: list[str]
    fails_in: list[str]
    """Lanes, judged best over best."""
    pairs: list[Pair]
    """Every pair of runs whose ratio is at least the claim, the nearest to it first."""


@dataclass(frozen=True)
class Versus:
    a: str
    b: str
    round: str
    lowest: float
    highest: float
    """The least and the greatest of the lanes' ratios."""
    lanes: list[LaneRatio]
    claim: Claim | None
    left_out: dict[str, int]
    """Of the round's results on the two accelerators."""
    notes: list[str]


def versus(release: Release, a: str, b: str, *, claim: float | None = None, **selection: Unpack[Selection]) -> Versus:
    """Accelerator A over accelerator B, in each lane that they share in the newest official round that has both.

    ``claim`` is a quoted ratio to check, such as 1.3. Two accelerators that share no lane raise ``UsageError``.
    """
    check_keywords(selection)
    refuse_several(selection, "round", because="two accelerators are compared within one round")
    if several(selection.get("accelerator")):
        raise UsageError("The two accelerators are A and B, so there is no filter on the accelerator.")
    if claim is not None and not 0 < claim < float("inf"):
        raise UsageError(f"--claim is {claim:g}. Give the ratio of A to B, such as 1.3.")
    results = read_results(release)
    known = [name for name in values_of(results, "accelerator") if name != "mixed"]
    a, b = one_accelerator(a, known), one_accelerator(b, known)
    if a == b:
        raise UsageError(f"A and B are both {a}. `compare` sets two of its results against each other.")
    rounds = every_round(release, results, selection)
    scope = in_scope(results, selection, rounds)
    is_either = pl.col("accelerator").is_in([a, b])
    sound = sound_runs(selection, scope, results, only=is_either).rows.filter(RATE.is_not_null())
    is_shared = pl.col("accelerator").n_unique().over(_SHARED) == 2
    shared_rounds = rounds_of(sound.filter(is_shared))
    if not shared_rounds:
        raise _nothing_shared(a, b, results.filter(is_either, RATE.is_not_null()))

    *earlier, round_name = shared_rounds
    runs = sound_runs(selection, scope, results, only=is_either & (pl.col("round") == round_name))
    runs.keep(RATE.is_not_null(), "with no samples/s per accelerator")
    runs.keep(is_shared, "in a lane that the other accelerator lacks")
    qualified = with_system_qualifiers(runs.rows, release.table("systems"))
    rows = best_first(qualified).with_columns(label=lane_label(with_scenario=True))
    by_lane = sorted(rows.partition_by("lane_id", as_dict=True).items())
    sides = [(lane.filter(accelerator=a), lane.filter(accelerator=b)) for _, lane in by_lane]
    reaching = _pairs_reaching(rows, a, b, claim) if claim else []
    lanes = [_lane_ratio(on_a, on_b, claim, reaching) for on_a, on_b in sides]
    holds_in = [lane.lane_id for lane in lanes if lane.claim_holds]
    fails_in = [lane.lane_id for lane in lanes if not lane.claim_holds]
    return Versus(
        a=a,
        b=b,
        round=round_name,
        lowest=min(lane.ratio for lane in lanes),
        highest=max(lane.ratio for lane in lanes),
        lanes=lanes,
        claim=Claim(claim, holds_in, fails_in, reaching) if claim else None,
        left_out=runs.left_out,
        notes=[
            *release_caveats(release, [round_name]),
            *passed_over(release, selection, [round_name]),
            *_notes(earlier),
        ],
    )


def _lane_ratio(on_a: pl.DataFrame, on_b: pl.DataFrame, claim: float | None, reaching: list[Pair]) -> LaneRatio:
    """Each side's runs come best first."""
    best_a, best_b = on_a.row(0, named=True), on_b.row(0, named=True)
    worst_a, worst_b = on_a.row(-1, named=True), on_b.row(-1, named=True)
    lane_id, ratio = best_a["lane_id"], best_a[_RATE] / best_b[_RATE]
    bests = contrast(on_a.head(1), on_b.head(1))
    return LaneRatio(
        lane_id=lane_id,
        label=best_a["label"],
        ratio=ratio,
        tokens_ratio=bests.ratios["tokens_per_second_per_accelerator"],
        lowest=worst_a[_RATE] / best_b[_RATE],
        highest=best_a[_RATE] / worst_b[_RATE],
        pair_count=on_a.height * on_b.height,
        a_result_id=best_a["result_id"],
        b_result_id=best_b["result_id"],
        a_rate=best_a[_RATE],
        b_rate=best_b[_RATE],
        a_caveats=best_a["caveats"],
        b_caveats=best_b["caveats"],
        range_caveats=caveats_of_either(worst_a, worst_b),
        differences={name: values for name, values in bests.differences.items() if name in MAIN_QUALIFIERS},
        claim_holds=_reaches(ratio, claim) if claim else None,
        pairs_reaching_claim=sum(pair.lane_id == lane_id for pair in reaching) if claim else None,
    )


def _reaches(ratio: float, claim: float) -> bool:
    return max(ratio, round(ratio, RATIO_DECIMALS)) >= claim


def _pairs_reaching(rows: pl.DataFrame, a: str, b: str, claim: float) -> list[Pair]:
    on_a, on_b = (
        rows.filter(accelerator=name).select("lane_id", pl.col("result_id", "caveats", _RATE).name.prefix(prefix))
        for name, prefix in ((a, "a_"), (b, "b_"))
    )
    pairs = on_a.join(on_b, on="lane_id", validate="m:m").with_columns(
        ratio=pl.col(f"a_{_RATE}") / pl.col(f"b_{_RATE}")
    )
    ordered = pairs.drop(f"a_{_RATE}", f"b_{_RATE}").sort("ratio", "a_result_id", "b_result_id")
    return [Pair(**pair) for pair in ordered.iter_rows(named=True) if _reaches(pair["ratio"], claim)]


def _nothing_shared(a: str, b: str, rated: pl.DataFrame) -> UsageError:
    lines = [f"{a} and {b} share no lane in one round, among the runs that pass the filters."]
    for name in (a, b):
        own = rated.filter(accelerator=name)
        kinds = own.sort("round_order", "division", "availability").select("round", "division", "availability")
        places = [
            round_name + ("" if (division, status) == ("closed", "available") else f" ({division}, {status})")
            for round_name, division, status in kinds.unique(maintain_order=True).rows()
        ]
        lines.append(f"  {name} has rates per accelerator in: {', '.join(places) or 'no round'}")
    lines.append("--availability any counts more runs. `rank` and `size` can set runs of several rounds side by side.")
    return UsageError("\n".join(lines))


def _notes(earlier_rounds: list[str]) -> Iterator[str]:
    if earlier_rounds:
        yield f"The two also meet in {', '.join(earlier_rounds)}: give one with --round."
    yield "A ratio is that of two whole systems with their software and tuning, divided by their accelerators."
