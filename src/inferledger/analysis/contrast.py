"""One result over another: the ratios, what differs, and what has to be said beside them.

``compare``, ``versus`` and evidence packs all take these from ``contrast``. A pack's page quotes the notes, so a
note that is reworded, or that newly applies to the rows of a released pack, needs a new pack format.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from inferledger.analysis.caveats import doubts
from inferledger.analysis.qualifiers import Differences, differences
from inferledger.derived.differences import Row, rule_changes_between
from inferledger.derived.fairness import LIMITS, count_tokens_alike

FIGURES = (
    *("score", "samples_per_second", "tokens_per_second"),
    *("samples_per_second_per_accelerator", "tokens_per_second_per_accelerator", "measured_tokens_per_sample"),
    *("accelerator_seconds_per_sample", "joules_per_sample", "latency_p99_ms", "ttft_p99_ms", "tpot_p99_ms"),
)
"""The columns that are compared."""
_IN_TOKENS = ("tokens_per_second", "tokens_per_second_per_accelerator", "measured_tokens_per_sample")


class Contrast(NamedTuple):
    a: Row
    b: Row
    ratios: dict[str, float | None]
    """A over B, for each of ``FIGURES``. None where either lacks the figure, or the two don't count it alike."""
    differences: Differences
    notes: list[str]


def contrast(one: pl.DataFrame, other: pl.DataFrame) -> Contrast:
    """Each frame holds one result, with its conditions and its system's qualifiers."""
    a, b = one.row(0, named=True), other.row(0, named=True)
    ratios = {name: a[name] / b[name] if a[name] is not None and b[name] else None for name in FIGURES}
    if a["score_unit"] != b["score_unit"]:
        ratios["score"] = None
    notes = list(_notes(a, b))

    in_tokens = (*_IN_TOKENS, "score") if a["score_unit"] == "tokens/s" else _IN_TOKENS
    count_alike = one.hstack(other.select(pl.all().name.prefix("b_"))).select(count_tokens_alike("b")).item()
    if not count_alike and any(ratios[name] is not None for name in in_tokens):
        ratios |= dict.fromkeys(in_tokens)
        notes.append("The two harnesses count tokens differently, so figures in tokens are not compared.")
    return Contrast(a, b, ratios, differences(a, b), notes)


def _notes(a: Row, b: Row) -> Iterator[str]:
    for label, row in (("A", a), ("B", b)):
        if row["caveats"]:
            yield f"{label} is in doubt: {doubts(row['caveats'])}."
        if row["derived_from_scenario"]:
            yield f"{label} is derived from a {row['derived_from_scenario']} run."
        if row["is_disaggregated"] and a["is_disaggregated"] != b["is_disaggregated"]:
            yield f"{label} ran prefill and decode on separate workers, and its settings are the decode workers'."
    if a["run_id"] == b["run_id"]:
        yield "A and B are one run: they hold the same log."
    if not a["higher_is_better"] and not b["higher_is_better"]:
        yield "The score is a latency, so a ratio under 1 means that A is faster."
    if a["accelerator_count"] != b["accelerator_count"]:
        yield "The two systems have different numbers of accelerators, and the score is that of a whole system."
    if a["power_mode"] != b["power_mode"]:
        yield f"The power modes differ: {a['power_mode'] or 'none'} against {b['power_mode'] or 'none'}."
    if a["lane_id"] == b["lane_id"] and any(a[name] != b[name] for name in LIMITS):
        yield "The two runs were held to different latency limits."
    for change in rule_changes_between(a, b):
        yield f"A rule changed between the two rounds. {change}"
