"""A point's throughput, speed per user and latencies, as v1.0 defines them."""

import math

from inferledger.curate.curves.drafts import Point
from inferledger.curate.curves.fields import Fields
from inferledger.curate.curves.layout import concurrency_named
from inferledger.curate.curves.terms import Term
from inferledger.schema.curves import AGENTIC_BASIS, SINGLE_TURN_BASIS

OUTPUT_TOKENS = "output_sequence_lengths.total"
_NS_PER_SECOND = Term.constant("1e9")
_NS_PER_MS = Term.constant("1e6")
_LATENCIES = {"ttft_p90_ms": ("ttft", 90), "ttft_p95_ms": ("ttft", 95), "tpot_p90_ms": ("tpot", 90)}
_BASES = {"agentic_inference": AGENTIC_BASIS, "concurrency": SINGLE_TURN_BASIS}
_RATE_TOLERANCE = 0.001


def read_throughput(point: Point) -> None:
    """The numbers that every row has. A point that lacks one gets none."""
    with point.or_finding("point_unreadable"):
        seconds = point.summary.number("duration_ns") / _NS_PER_SECOND
        point.numbers = {
            "concurrency": point.settings.count("concurrency"),
            "duration_s": seconds,
            "tokens_per_second": point.summary.number(OUTPUT_TOKENS) / seconds,
        }
        point.cells["offline"] = point.offline
        _check_run(point)


def basis_of(point: Point) -> str | None:
    """The axis that goes with the point's kind of load."""
    declared = point.settings.word("runtime_settings.load_pattern")
    return _BASES.get(declared or "") or _logged_basis(point)


def read_speeds(point: Point, basis: str) -> None:
    """An unpaced run queues all its samples at once, so its latencies say nothing of what a user would see."""
    if not point.is_paced:
        return
    for column, (latency, percent) in _LATENCIES.items():
        with point.or_finding("value_unusable"):
            point.numbers[column] = _percentile(point.summary, latency, percent) / _NS_PER_MS
    with point.or_finding("point_speed_unknown"):
        if basis_of(point) not in (basis, None):
            raise point.settings.unsettled("runtime_settings.load_pattern", "is not that of the curve's other points")
        if basis == AGENTIC_BASIS:
            point.numbers["tokens_per_second_per_user"] = _end_to_end_speed(point.summary)
        else:
            point.numbers["tokens_per_second_per_user"] = _NS_PER_SECOND / _percentile(point.summary, "tpot", 90)


def _logged_basis(point: Point) -> str | None:
    return _BASES.get(point.summary.word("run_config.load_pattern.type") or "")


def _percentile(summary: Fields, latency: str, percent: int) -> Term:
    whole = f"{latency}.percentiles.{percent}"
    return summary.number(whole if summary.has(whole) else f"{whole}.0")


def _end_to_end_speed(summary: Fields) -> Term:
    if summary.has("output_tokens_per_turn_total"):
        return summary.number("output_tokens_per_turn_total") / summary.number("e2e_turn_time_seconds_total")
    if summary.value("n_samples_failed"):
        raise summary.unsettled("n_samples_failed", "is not 0, so the tokens and the time are of different requests")
    return summary.number(OUTPUT_TOKENS) / (summary.number("latency.total") / _NS_PER_SECOND)


def _check_run(point: Point) -> None:
    summary, settings = point.summary, point.settings
    if summary.word("complete") == "false":
        point.find_at("point_incomplete", "the summary says that the run is not complete", summary, "complete")
    if failed := summary.value("n_samples_failed"):
        point.find_at("point_incomplete", f"{failed:,.0f} samples failed", summary, "n_samples_failed")

    rate, stated = point.numbers["tokens_per_second"].value, summary.value("tps")
    if stated is not None and not math.isclose(stated, rate, rel_tol=_RATE_TOLERANCE):
        message = f"tps is {stated:,.1f}, but the output tokens and the duration give {rate:,.1f}"
        point.find_at("point_inconsistent", message, summary, "tps")
    others = {
        "the directory's name": concurrency_named(point.directory),
        "the summary": summary.value("run_config.load_pattern.target_concurrency"),
    }
    for place, other in others.items():
        if point.is_paced and other not in (None, point.concurrency):
            message = f"the concurrency is {point.concurrency}, but {place} has {other:.0f}"
            point.find_at("point_inconsistent", message, settings, "concurrency")
    if _logged_basis(point) not in (None, basis_of(point)):
        message = "the summary is of another kind of load"
        point.find_at("point_inconsistent", message, settings, "runtime_settings.load_pattern")
    if settings.word("steady_state.status") == "windowable":
        point.find_at("point_window_declared", "a steady-state window is declared", settings, "steady_state.status")
