"""A quoted ratio of two accelerators: reading it, and finding the pairs of runs that it may come from."""

import math
from dataclasses import dataclass

import polars as pl

from inferledger.analysis.runs import RATE
from inferledger.errors import UsageError

RATIO_DECIMALS = 3
"""A claim is judged against a ratio as it is printed."""

_TIMES = ("x", "X", "\N{MULTIPLICATION SIGN}")
_HOW_TO_WRITE = 'Give the ratio of A to B, such as 1.3: write "30% faster" as 1.3 or 1.3x.'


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
    """Lanes, judged best over best in samples/s."""
    official_holds_in: list[str]
    official_fails_in: list[str]
    """The same in the official metric. A lane whose two runs count it differently is in neither."""
    pairs: list[Pair]
    """Every pair of runs whose ratio in samples/s is at least the claim, the nearest to it first."""


def claimed_ratio(claim: float | str) -> float:
    """A bare 0.3 may mean "30% faster", and would hold almost anywhere as a ratio. So it has to be ``"0.3x"``."""
    text = str(claim).strip()
    says_times = text.endswith(_TIMES)
    try:
        ratio = float(text[:-1] if says_times else text)
    except ValueError:
        ratio = math.nan
    if not 0 < ratio < math.inf:
        raise UsageError(f"--claim is {text!r}, which is no ratio. {_HOW_TO_WRITE}")
    if ratio < 1 and not says_times:
        raise UsageError(
            f"--claim {text} could mean two things. For {ratio * 100:g}% faster, give {1 + ratio:g}. "
            f"For {ratio:g} times as fast, give {ratio:g}x."
        )
    return ratio


def reaches(ratio: float, claim: float) -> bool:
    return max(ratio, round(ratio, RATIO_DECIMALS)) >= claim


def pairs_reaching(on_a: pl.DataFrame, on_b: pl.DataFrame, claim: float) -> list[Pair]:
    one, other = (
        runs.select("lane_id", pl.col("result_id", "caveats").name.prefix(prefix), RATE.alias(f"{prefix}rate"))
        for runs, prefix in ((on_a, "a_"), (on_b, "b_"))
    )
    pairs = one.join(other, on="lane_id", validate="m:m").with_columns(ratio=pl.col("a_rate") / pl.col("b_rate"))
    ordered = pairs.drop("a_rate", "b_rate").sort("ratio", "a_result_id", "b_result_id")
    return [Pair(**pair) for pair in ordered.iter_rows(named=True) if reaches(pair["ratio"], claim)]
