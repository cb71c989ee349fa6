"""What ``versus`` returns, and its leading sentence and table for a terminal or a notebook."""

from dataclasses import dataclass

from inferledger.analysis.claims import RATIO_DECIMALS, Claim
from inferledger.analysis.notebook import Columns, html_answer
from inferledger.analysis.qualifiers import Differences


@dataclass(frozen=True)
class LikePair:
    """Two runs by one organization, on as many accelerators."""

    organization: str
    accelerator_count: int
    a_result_id: str
    b_result_id: str
    a_round: str
    b_round: str
    a_caveats: str | None
    b_caveats: str | None


@dataclass(frozen=True)
class LaneRatio:
    lane_id: str
    label: str
    """The benchmark and scenario, for people to read."""
    ratio: float
    """A's best over B's best, in samples/s per accelerator."""
    tokens_ratio: float | None
    """The same two runs in tokens/s per accelerator, where they count tokens alike."""
    official_ratio: float | None
    official_unit: str
    """The same two runs in the lane's official metric per accelerator, where they count it alike."""
    ratio_per_cost: float | None
    """The samples that A serves for some money, over those that B does. None without prices."""
    like_for_like_ratio: float | None
    like_for_like: LikePair | None
    cautions: list[str]
    """Why ``ratio`` may mislead."""
    lowest: float
    highest: float
    """The range over all pairs of a run on A and a run on B."""
    pair_count: int
    a_result_id: str
    b_result_id: str
    a_round: str
    b_round: str
    a_count: int
    b_count: int
    """The accelerators in each best run's system."""
    a_rate: float
    b_rate: float
    a_caveats: str | None
    b_caveats: str | None
    range_caveats: str | None
    """The caveats of the two slowest runs, on which the ends of the range rest too."""
    differences: Differences
    rule_changes: list[str]
    """Those between the two best runs' rounds."""
    claim_holds: bool | None
    """Whether ``ratio`` is at least the claim. None without a claim."""
    official_claim_holds: bool | None
    """The same of ``official_ratio``."""
    pairs_reaching_claim: int | None


@dataclass(frozen=True)
class Versus:
    a: str
    b: str
    a_round: str | None
    b_round: str | None
    """The round to which each side was pinned, if it was."""
    round: str
    """The newest round of any best run."""
    lowest: float
    highest: float
    """The least and the greatest of the lanes' ratios."""
    lanes: list[LaneRatio]
    claim: Claim | None
    left_out: dict[str, int]
    """Of the two accelerators' results in the rounds that were searched."""
    notes: list[str]

    def _repr_html_(self) -> str:
        return html_answer(headline(self), lane_columns(self), notes=self.notes)


def ratio_text(ratio: float) -> str:
    return f"{ratio:.{RATIO_DECIMALS}f}"


def side_name(accelerator: str, pinned_round: str | None) -> str:
    return f"{accelerator} in {pinned_round}" if pinned_round else accelerator


def headline(answer: Versus) -> str:
    a, b = side_name(answer.a, answer.a_round), side_name(answer.b, answer.b_round)
    span = " to ".join(dict.fromkeys(map(ratio_text, (answer.lowest, answer.highest))))
    comparison = f"{a} (A) serves {span} times the samples/s per accelerator of {b} (B)"
    if answer.claim is None:
        return f"{comparison}."
    claim, lanes = answer.claim, "lane" if len(answer.lanes) == 1 else "lanes"
    verdict = f"the claim of {claim.ratio:g} holds in {len(claim.holds_in)} of {len(answer.lanes)} {lanes}"
    if judged := len(claim.official_holds_in) + len(claim.official_fails_in):
        verdict += f", and by the official metric in {len(claim.official_holds_in)} of {judged}"
    return f"{comparison}, so {verdict}."


def lane_columns(answer: Versus) -> Columns:
    lanes = answer.lanes
    return {
        "lane": [lane.label for lane in lanes],
        "A / B": [_with_verdict(lane.ratio, lane.claim_holds) for lane in lanes],
        "official metric": [_official(lane) for lane in lanes],
        "A's best run": [f"{lane.a_round} on {lane.a_count:,}" for lane in lanes],
        "B's best run": [f"{lane.b_round} on {lane.b_count:,}" for lane in lanes],
        "per cost": [ratio_text(lane.ratio_per_cost) if lane.ratio_per_cost else None for lane in lanes],
        "like for like": [_like_for_like(lane) for lane in lanes],
        "caution": ["; ".join(lane.cautions) or None for lane in lanes],
    }


def _with_verdict(ratio: float, holds: bool | None) -> str:
    if holds is None:
        return ratio_text(ratio)
    return f"{ratio_text(ratio)} {'holds' if holds else 'fails'}"


def _official(lane: LaneRatio) -> str:
    if lane.official_ratio is None:
        return "not counted alike"
    return f"{_with_verdict(lane.official_ratio, lane.official_claim_holds)} in {lane.official_unit}"


def _like_for_like(lane: LaneRatio) -> str | None:
    if lane.like_for_like is None or lane.like_for_like_ratio is None:
        return None
    is_in_doubt = lane.like_for_like.a_caveats or lane.like_for_like.b_caveats
    return ratio_text(lane.like_for_like_ratio) + (" in doubt" if is_in_doubt else "")
