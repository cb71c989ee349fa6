"""What an organization gained on the same accelerators since its last round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from inferledger.analysis.caveats import doubts
from inferledger.analysis.notebook import Columns
from inferledger.analysis.wording import change_in_percent, hardware
from inferledger.derived.counting import IS_LATENCY_SCENARIO
from inferledger.derived.differences import Row

_SCORE_RATIO = pl.col("score_change") + 1
_SPEED_BY_SCORE = pl.when("higher_is_better").then(_SCORE_RATIO).otherwise(1 / _SCORE_RATIO)
_SPEED_RATIO = pl.when(IS_LATENCY_SCENARIO).then(_SPEED_BY_SCORE).otherwise(pl.col("samples_change") + 1)
_CHANGES = {"hardware_changed": "another server", "precision_changed": "another precision"}


@dataclass(frozen=True)
class Gain:
    benchmark: str
    scenario: str
    lane_id: str
    organization: str
    accelerator: str
    accelerator_short_name: str
    accelerator_count: int
    ratio: float
    """How many times as fast it is: in samples/s, or by the score in SingleStream and MultiStream."""
    samples_change: float | None
    score_change: float | None
    """As in ``progress``: 0.25 is +25%."""
    result_id: str
    base_round: str
    base_result_id: str
    caveats: str | None
    """Of both results."""
    rule_changes: str | None
    cautions: list[str]


def like_for_like(progress: pl.DataFrame, now: pl.DataFrame, before: pl.DataFrame) -> list[Gain]:
    """The pairs of ``progress`` whose runs are both in ``leaderboard``, largest gain first. Losses come last."""
    names = now.select("result_id", "benchmark", "accelerator_short_name")
    pairs = (
        progress.join(names, on="result_id", validate="1:1")
        .join(before, left_on="base_result_id", right_on="result_id", how="semi")
        .with_columns(ratio=_SPEED_RATIO)
        .filter(pl.col("ratio").is_finite())
        .sort("ratio", "result_id", descending=[True, False])
    )
    copied = [name for name in Gain.__dataclass_fields__ if name != "cautions"]
    return [Gain(**{name: pair[name] for name in copied}, cautions=list(_cautions(pair))) for pair in pairs.to_dicts()]


def _cautions(pair: Row) -> Iterator[str]:
    yield from (words for flag, words in _CHANGES.items() if pair[flag])
    if pair["rule_changes"]:
        yield "a rule changed"
    if pair["caveats"]:
        yield f"in doubt: {doubts(pair['caveats'])}"


def gain_columns(gains: Sequence[Gain]) -> Columns:
    return {
        "lane": [f"{gain.benchmark} {gain.scenario}" for gain in gains],
        "faster by": [change_in_percent(gain.ratio) for gain in gains],
        "than": [gain.base_round for gain in gains],
        "on": [hardware(gain.accelerator_count, gain.accelerator_short_name) for gain in gains],
        "by": [gain.organization for gain in gains],
        "caution": ["; ".join(gain.cautions) or None for gain in gains],
    }
