"""One result against another."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from inferledger.analysis.caveats import TOKEN_BASES, doubts, release_caveats
from inferledger.analysis.lookup import find_result
from inferledger.analysis.names import accelerators_called
from inferledger.analysis.qualifiers import Differences, differences, with_system_qualifiers
from inferledger.analysis.runs import read_results
from inferledger.analysis.selection import values_of
from inferledger.derived.differences import rule_changes_between
from inferledger.derived.fairness import LIMITS, count_tokens_alike
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema import RESULTS
from inferledger.schema.ids import Lane

FIGURES = {
    "score": "score",
    "samples_per_second": "samples/s, total",
    "tokens_per_second": "tokens/s, total",
    "samples_per_second_per_accelerator": "samples/s per accelerator",
    "tokens_per_second_per_accelerator": "tokens/s per accelerator",
    "measured_tokens_per_sample": "tokens per sample",
    "accelerator_seconds_per_sample": "accelerator-seconds per sample",
    "joules_per_sample": "joules per sample",
    "latency_p99_ms": "p99 latency, ms",
    "ttft_p99_ms": "p99 TTFT, ms",
    "tpot_p99_ms": "p99 TPOT, ms",
}
"""The columns that are compared, and what people call them."""

_Row = dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    a: _Row
    b: _Row
    """The two rows of ``results``."""
    comparable: bool
    ratios: dict[str, float | None]
    """A over B, for each of ``FIGURES``. None where either lacks the figure, or their units differ."""
    token_gap: dict[str, float] | None
    """``tokens_per_second`` is ``throughput`` (samples/s) times ``generation_length``. Each is A over B."""
    differences: Differences
    """Each qualifier that differs, with its ``a`` and ``b``."""
    notes: list[str]


def compare(release: Release, first: str, second: str, *, force: bool = False) -> Comparison:
    """Two results, each named by its id, an upstream URL, or words that match only it. Ratios are first over second.

    Results of different lanes raise ``UsageError``, unless forced.
    """
    results = read_results(release)
    ids = _find_both(release, first, second, values_of(results, "accelerator"))
    rows = with_system_qualifiers(release, results.filter(pl.col("result_id").is_in(ids)))
    one, other = (rows.filter(result_id=result_id) for result_id in ids)
    a, b = one.row(0, named=True), other.row(0, named=True)
    reasons = "; ".join(_why_not_comparable(a, b))
    if reasons and not force:
        raise UsageError(
            f"These results can't be compared: {reasons}.\n  A is in {a['lane_id']}\n  B is in {b['lane_id']}\n"
            "Choose two of one lane, or add --force to see the figures anyway."
        )
    ratios = {name: a[name] / b[name] if a[name] is not None and b[name] else None for name in FIGURES}
    if a["score_unit"] != b["score_unit"]:
        ratios["score"] = None
    parts = {
        "tokens_per_second": ratios["tokens_per_second"],
        "throughput": ratios["samples_per_second"],
        "generation_length": ratios["measured_tokens_per_sample"],
    }
    gap = {name: ratio for name, ratio in parts.items() if ratio is not None}
    count_alike = one.hstack(other.select(pl.all().name.prefix("b_"))).select(count_tokens_alike("b")).item()
    notes = [f"Forced: this is not a fair comparison, because {reasons}."] if reasons else []
    notes += [*_token_notes(a, b, count_alike=count_alike), *_pair_notes(a, b), *_notes("A", a), *_notes("B", b)]
    return Comparison(
        a={name: a[name] for name in RESULTS.column_names},
        b={name: b[name] for name in RESULTS.column_names},
        comparable=not reasons,
        ratios=ratios,
        token_gap=gap if len(gap) == len(parts) else None,
        differences=differences(a, b),
        notes=[*notes, *release_caveats(release, [a["round"], b["round"]])],
    )


def _find_both(release: Release, first: str, second: str, accelerators: list[str]) -> list[str]:
    try:
        return [find_result(release, text) for text in (first, second)]
    except UsageError:
        if not all(accelerators_called(text, accelerators) and "/" not in text for text in (first, second)):
            raise
        raise UsageError(
            f"{first!r} and {second!r} name accelerators, and `compare` takes two results. "
            f"Try: inferledger versus {shlex.join([first, second])}"
        ) from None


def _why_not_comparable(a: _Row, b: _Row) -> Iterator[str]:
    def differ(what: str, *names: str) -> str:
        one, other = (" ".join(str(row[name] or row["model"]) for name in names) for row in (a, b))
        return f"the {what} differ ({one} against {other})"

    lane_a, lane_b = Lane.parse(a["lane_id"]), Lane.parse(b["lane_id"])
    if a["division"] != b["division"]:
        yield differ("divisions", "division")
    if lane_a.benchmark != lane_b.benchmark:
        is_tier = a["benchmark_family"] == b["benchmark_family"]
        yield differ("accuracy tiers, which score differently," if is_tier else "benchmarks", "benchmark")
    elif a["workload"] != b["workload"]:
        yield differ("data sets", "workload")
    if a["scenario"] != b["scenario"]:
        yield differ("scenarios", "scenario")
    elif (lane_a.unit, lane_a.statistic) != (lane_b.unit, lane_b.statistic):
        yield differ("definitions of the score", "score_statistic", "score_unit")
    if a["division"] == b["division"] and lane_a.model != lane_b.model:
        yield differ("models", "model" if a["model_variant"] == b["model_variant"] else "model_variant")


def _token_notes(a: _Row, b: _Row, *, count_alike: bool) -> Iterator[str]:
    lengths = a["measured_tokens_per_sample"], b["measured_tokens_per_sample"]
    if None in lengths or a["benchmark_family"] != b["benchmark_family"]:
        return
    if not count_alike:
        yield (
            f"The two harnesses count tokens differently ({lengths[0]:.1f} a sample against {lengths[1]:.1f}), so "
            "the gap in tokens/s is not one of speed or of length. Go by samples/s."
        )
    elif a["token_basis"] in TOKEN_BASES:
        yield TOKEN_BASES[a["token_basis"]]


def _pair_notes(a: _Row, b: _Row) -> Iterator[str]:
    if a["run_id"] == b["run_id"]:
        yield "A and B are one run: they hold the same log."
    if a["lane_id"] == b["lane_id"] and any(a[name] != b[name] for name in LIMITS):
        yield "The two runs were held to different latency limits."
    for change in rule_changes_between(a, b):
        yield f"A rule changed between the two rounds. {change}"


def _notes(label: str, row: _Row) -> Iterator[str]:
    if row["caveats"]:
        yield f"{label} is in doubt: {doubts(row['caveats'])}."
    if not row["is_valid"]:
        yield f"{label} is not a valid run."
    if row["official_status"] in ("absent", "differs"):
        yield f"{label} {'is absent' if row['official_status'] == 'absent' else 'differs'} from the official table."
    if row["availability"] != "available":
        yield f"{label} was not submitted as Available: it is {row['availability'] or 'of unknown availability'}."
    if row["derived_from_scenario"]:
        yield f"{label} is derived from a {row['derived_from_scenario']} run, not measured in {row['scenario']}."
    if row["per_accelerator_note"] and row["samples_per_second"]:
        yield f"{label} has no figures per accelerator: {row['per_accelerator_note']}."
