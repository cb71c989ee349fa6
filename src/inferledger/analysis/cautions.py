"""Why the ratio of two accelerators' best runs may mislead, in phrases that are short enough for its row."""

from collections.abc import Iterator

from inferledger.analysis.caveats import doubts, remarks
from inferledger.derived.differences import Row, rule_changes_between
from inferledger.derived.fairness import LIMITS

_VERY_DIFFERENT_SIZES = 4
"""One system has at least this many times the accelerators of the other."""
_FAR_UNDER_LIMIT = 0.5
"""A run that uses less than this share of each of its latency limits might have served more."""
_LATENCIES = {"TPOT": "tpot", "latency": "latency", "TTFT": "ttft"}
"""The first that a lane limits is the one to name."""


def cautions(a: Row, b: Row) -> list[str]:
    """For two rows of ``duels.entrants``. Whatever the two differ in without misleading is left to ``contrast``."""
    in_doubt = [f"{side} is in doubt: {doubts(run['caveats'])}" for side, run in (("A", a), ("B", b)) if run["caveats"]]
    return [*in_doubt, *_of_the_pair(a, b), *_of_one_side("A", a, "B", b), *_of_one_side("B", b, "A", a)]


def _of_the_pair(a: Row, b: Row) -> Iterator[str]:
    if a["run_id"] == b["run_id"]:
        yield "A and B are one log, filed twice"
    if alone := [side for side, run in (("A", a), ("B", b)) if run["run_count"] == 1]:
        yield f"only one run of {' and of '.join(alone)}"
    counts = (a["accelerator_count"], b["accelerator_count"])
    if max(counts) >= _VERY_DIFFERENT_SIZES * min(counts):
        yield f"very different sizes: {counts[0]:,} against {counts[1]:,}"
    if a["suite"] and b["suite"] and not any(a[flag] and b[flag] for flag in ("is_datacenter", "is_edge")):
        yield f"different suites: {a['suite']} against {b['suite']}"
    if any(a[limit] and b[limit] and a[limit] != b[limit] for limit in LIMITS):
        yield "held to different latency limits"
    if a["round"] != b["round"] and rule_changes_between(a, b):
        yield "a rule changed between the rounds"


def _of_one_side(side: str, run: Row, other_side: str, other: Row) -> Iterator[str]:
    if metric := _far_under_its_limit(run):
        column, limit = f"{_LATENCIES[metric]}_p99_ms", run[f"{_LATENCIES[metric]}_limit_ms"]
        against = "" if other[column] is None else f" against {_milliseconds(other[column])}"
        yield f"{side} is far under its {limit:,g} ms limit: {metric} {_milliseconds(run[column])} ms{against}"
    if run["is_disaggregated"] and not other["is_disaggregated"]:
        isnt = "is not known to be" if other["is_disaggregated"] is None else "is not"
        yield f"{side} is disaggregated, and {other_side} {isnt}"
    for remark in remarks(run):
        yield f"{side}: {remark}"


def _far_under_its_limit(run: Row) -> str | None:
    """The metric to name. A run that is near any one limit could go no faster, however far it is from the others."""
    shares = {
        metric: run[f"{name}_p99_ms"] / run[f"{name}_limit_ms"]
        for metric, name in _LATENCIES.items()
        if run[f"{name}_p99_ms"] and run[f"{name}_limit_ms"]
    }
    return next(iter(shares)) if shares and max(shares.values()) < _FAR_UNDER_LIMIT else None


def _milliseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
