"""One accelerator against another, in each lane that they share."""

from typing import NamedTuple, Unpack

import polars as pl

from inferledger.analysis.cautions import cautions
from inferledger.analysis.caveats import Background, release_caveats
from inferledger.analysis.claims import Claim, Pair, claimed_ratio, pairs_reaching, reaches
from inferledger.analysis.contrast import contrast
from inferledger.analysis.duels import duels, each_log_once, entrants, like_for_like, with_tasks
from inferledger.analysis.names import one_accelerator
from inferledger.analysis.price_file import Prices
from inferledger.analysis.qualifiers import MAIN_QUALIFIERS, differences, with_system_qualifiers
from inferledger.analysis.runs import RATE, lane_label, read_results
from inferledger.analysis.scope import every_round, in_scope, passed_over
from inferledger.analysis.selection import Selection, check_keywords, refuse_several, several, sound_runs, values_of
from inferledger.analysis.versus_answer import LaneRatio, LikePair, Versus, side_name
from inferledger.derived.counting import Runs
from inferledger.derived.differences import Row, caveats_of_either, rule_changes_between
from inferledger.derived.fairness import HAS_COUNTED_ACCELERATORS
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.rounds import round_number

WHAT_A_RATIO_IS = Background(
    "A ratio is that of two whole systems with their software and tuning, divided by their accelerators."
)

_RATE = "samples_per_second_per_accelerator"
_PRICE = "price_per_accelerator_hour"


class _Side(NamedTuple):
    accelerator: str
    rounds: list[str]
    pinned_round: str | None

    @property
    def is_own(self) -> pl.Expr:
        return (pl.col("accelerator") == self.accelerator) & pl.col("round").is_in(self.rounds)

    def __str__(self) -> str:
        return side_name(self.accelerator, self.pinned_round)


def versus(
    release: Release,
    a: str,
    b: str,
    *,
    claim: float | str | None = None,
    prices: Prices | None = None,
    **selection: Unpack[Selection],
) -> Versus:
    """Accelerator A's best run over B's in each lane that they share, from any official rounds that compare.

    ``round`` pins both sides to one round, and a name such as ``GB300@v5.1`` pins its own. ``claim`` is a quoted ratio
    to check, such as 1.3. Two accelerators that share no lane raise ``UsageError``.
    """
    check_keywords(selection)
    refuse_several(selection, "round", because="to give each accelerator a round of its own, write A@v6.0 B@v5.1")
    if several(selection.get("accelerator")):
        raise UsageError("The two accelerators are A and B, so there is no filter on the accelerator.")
    claimed = None if claim is None else claimed_ratio(claim)
    results = read_results(release)
    side_a, side_b = (_side(text, release, results, selection) for text in (a, b))
    runs = _runs_that_meet(side_a, side_b, results, selection)

    rows = with_system_qualifiers(runs.rows, release.table("systems"))
    rows, price_notes = _with_prices(rows.with_columns(label=lane_label(with_scenario=True)), prices, results)
    on_a, on_b = rows.filter(side_a.is_own), rows.filter(side_b.is_own)
    reaching = pairs_reaching(on_a, on_b, claimed) if claimed else []
    lanes = _lane_ratios(on_a, on_b, claimed, reaching)
    quoted_rounds = sorted({name for lane in lanes for name in (lane.a_round, lane.b_round)}, key=round_number)
    searched_rounds = sorted({*side_a.rounds, *side_b.rounds}, key=round_number)
    is_pinned = side_a.pinned_round and side_b.pinned_round
    return Versus(
        a=side_a.accelerator,
        b=side_b.accelerator,
        a_round=side_a.pinned_round,
        b_round=side_b.pinned_round,
        round=quoted_rounds[-1],
        lowest=min(lane.ratio for lane in lanes),
        highest=max(lane.ratio for lane in lanes),
        lanes=lanes,
        claim=_judged(claimed, lanes, reaching) if claimed else None,
        left_out=runs.left_out,
        notes=[
            *release_caveats(release, quoted_rounds),
            *([] if is_pinned else passed_over(release, selection, searched_rounds)),
            *price_notes,
            WHAT_A_RATIO_IS,
        ],
    )


def _side(text: str, release: Release, results: pl.DataFrame, selection: Selection) -> _Side:
    known = [name for name in values_of(results, "accelerator") if name != "mixed"]
    if "@" in text and text not in known:
        text, _, own_round = text.rpartition("@")
        selection = selection | {"round": own_round.strip()}
    rounds = every_round(release, results, selection)
    return _Side(one_accelerator(text.strip(), known), rounds, rounds[0] if several(selection.get("round")) else None)


def _runs_that_meet(a: _Side, b: _Side, results: pl.DataFrame, selection: Selection) -> Runs:
    """Both sides' runs, best first, in the tasks in which they are set against each other."""
    if a.accelerator == b.accelerator and set(a.rounds) & set(b.rounds):
        raise UsageError(
            f"A and B are both {a.accelerator}. To see what it gained, give each a different round, as in "
            "A@v6.0 B@v5.1. `compare` sets two of its results against each other."
        )
    scope = in_scope(results, selection, sorted({*a.rounds, *b.rounds}, key=round_number))
    runs = sound_runs(selection, scope, results, only=a.is_own | b.is_own)
    runs.keep(RATE.is_not_null(), "with no samples/s per accelerator")
    runs.keep(a.is_own.any().over("lane_id") & b.is_own.any().over("lane_id"), "in a lane that the other side lacks")
    shares_a_lane = not runs.rows.is_empty()

    runs.rows = with_tasks(runs.rows, results).with_columns(side=pl.when(a.is_own).then(0).otherwise(1))
    runs.narrow_to(each_log_once(runs.rows), "repeating a run of another round")
    bests = entrants(runs.rows)
    tasks = duels(bests.filter(a.is_own), bests.filter(b.is_own))["task"]
    runs.keep(pl.col("task").is_in(tasks.implode()), "of rounds with another data set or other latency limits")
    if runs.rows.is_empty():
        raise _nothing_shared(a, b, results.filter(RATE.is_not_null()), shares_a_lane=shares_a_lane)
    return runs


def _with_prices(runs: pl.DataFrame, prices: Prices | None, results: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    if prices is None:
        return runs.with_columns(pl.lit(None, pl.Float64).alias(_PRICE)), []
    from inferledger.analysis.cost import Pricing

    pricing = Pricing(prices, values_of(results.filter(HAS_COUNTED_ACCELERATORS), "accelerator"))
    priced, notes = pricing.with_prices(runs), list(pricing.notes(runs))
    if priced[_PRICE].has_nulls():
        raise UsageError("\n  ".join(["A ratio per cost needs a price for both accelerators.", *notes]))
    return priced, notes


def _lane_ratios(on_a: pl.DataFrame, on_b: pl.DataFrame, claim: float | None, reaching: list[Pair]) -> list[LaneRatio]:
    """The two sides have the same lanes, and one task in each."""
    bests_a, bests_b = (entrants(side).sort("lane_id") for side in (on_a, on_b))
    like_pairs = like_for_like(on_a, on_b).rows_by_key("task", named=True, unique=True)
    runs = pl.concat([on_a, on_b]).select("result_id", "caveats", _RATE)
    run_by_id = runs.rows_by_key("result_id", named=True, unique=True)
    lanes = []
    for best_a, best_b in zip(bests_a.iter_slices(1), bests_b.iter_slices(1), strict=True):
        a, b, ratios, _, _ = contrast(best_a, best_b)
        slowest_a, slowest_b = run_by_id[a["slowest_id"]], run_by_id[b["slowest_id"]]
        like = like_pairs.get(a["task"])
        ratio = a[_RATE] / b[_RATE]
        official_ratio = ratios["score"] and ratios["score"] * b["accelerator_count"] / a["accelerator_count"]
        lane = LaneRatio(
            lane_id=a["lane_id"],
            label=a["label"],
            ratio=ratio,
            tokens_ratio=ratios["tokens_per_second_per_accelerator"],
            official_ratio=official_ratio,
            official_unit=a["score_unit"],
            ratio_per_cost=ratio * b[_PRICE] / a[_PRICE] if a[_PRICE] else None,
            like_for_like_ratio=like["rate"] / like["b_rate"] if like else None,
            like_for_like=_like_pair(like) if like else None,
            cautions=cautions(a, b),
            lowest=slowest_a[_RATE] / b[_RATE],
            highest=a[_RATE] / slowest_b[_RATE],
            pair_count=a["run_count"] * b["run_count"],
            a_result_id=a["result_id"],
            b_result_id=b["result_id"],
            a_round=a["round"],
            b_round=b["round"],
            a_count=a["accelerator_count"],
            b_count=b["accelerator_count"],
            a_rate=a[_RATE],
            b_rate=b[_RATE],
            a_caveats=a["caveats"],
            b_caveats=b["caveats"],
            range_caveats=caveats_of_either(slowest_a, slowest_b),
            differences=differences(a, b, MAIN_QUALIFIERS),
            rule_changes=rule_changes_between(a, b),
            claim_holds=reaches(ratio, claim) if claim else None,
            official_claim_holds=reaches(official_ratio, claim) if claim and official_ratio else None,
            pairs_reaching_claim=sum(pair.lane_id == a["lane_id"] for pair in reaching) if claim else None,
        )
        lanes.append(lane)
    return lanes


def _like_pair(pair: Row) -> LikePair:
    return LikePair(
        organization=pair["organization"],
        accelerator_count=pair["accelerator_count"],
        a_result_id=pair["result_id"],
        b_result_id=pair["b_result_id"],
        a_round=pair["round"],
        b_round=pair["b_round"],
        a_caveats=pair["caveats"],
        b_caveats=pair["b_caveats"],
    )


def _judged(claim: float, lanes: list[LaneRatio], reaching: list[Pair]) -> Claim:
    return Claim(
        ratio=claim,
        holds_in=[lane.lane_id for lane in lanes if lane.claim_holds],
        fails_in=[lane.lane_id for lane in lanes if not lane.claim_holds],
        official_holds_in=[lane.lane_id for lane in lanes if lane.official_claim_holds],
        official_fails_in=[lane.lane_id for lane in lanes if lane.official_claim_holds is False],
        pairs=reaching,
    )


def _nothing_shared(a: _Side, b: _Side, rated: pl.DataFrame, *, shares_a_lane: bool) -> UsageError:
    if shares_a_lane:
        return UsageError(
            f"{a} and {b} share no lane that compares: its data set or latency limits changed between their rounds."
        )
    lines = [f"{a} and {b} share no lane, among the runs that pass the filters."]
    for name in dict.fromkeys((a.accelerator, b.accelerator)):
        own = rated.filter(accelerator=name)
        kinds = own.sort("round_order", "division", "availability").select("round", "division", "availability")
        places = [
            round_name + ("" if (division, status) == ("closed", "available") else f" ({division}, {status})")
            for round_name, division, status in kinds.unique(maintain_order=True).rows()
        ]
        lines.append(f"  {name} has rates per accelerator in: {', '.join(places) or 'no round'}")
    lines.append("--availability any counts more runs, and `matrix` shows what each accelerator ran.")
    return UsageError("\n".join(lines))
