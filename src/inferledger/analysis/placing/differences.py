"""What makes a user's run unlike an official one of its lane."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from inferledger.analysis.placing.own_run import OwnRun
from inferledger.catalog.submission_rules import min_duration_ms
from inferledger.harness.loadgen_detail import FIRST_ERROR

_METRICS = {"ttft": "TTFT", "tpot": "TPOT", "latency": "latency"}
_LENGTH_TOLERANCE = 0.1
"""The rules allow answers a tenth shorter than the reference's."""
_NO = ("no", "false")


@dataclass(frozen=True)
class Latency:
    metric: str
    p99_ms: float | None
    limit_ms: float | None
    """The lane's limit, whatever the run was set to."""
    is_within_limit: bool | None


@dataclass(frozen=True)
class Difference:
    setting: str
    yours: object
    official: object
    message: str


def latencies_of(run: OwnRun, lane: pl.DataFrame) -> list[Latency]:
    """``lane`` is the lane's official results. Its limit is the one that most of them were held to."""
    latencies = []
    for prefix, metric in _METRICS.items():
        p99, limit = run.row[f"{prefix}_p99_ms"], lane[f"{prefix}_limit_ms"].mode().sort(nulls_last=True)[0]
        if p99 is not None or limit is not None:
            latencies.append(Latency(metric, p99, limit, None if p99 is None or limit is None else p99 <= limit))
    return latencies


def differences_of(run: OwnRun, lane: pl.DataFrame, latencies: list[Latency]) -> list[Difference]:
    against_lane = [
        *_validity(run),
        *_duration(run, min_duration_ms(lane["round"][0], lane["benchmark_family"][0])),
        *(difference for latency in latencies for difference in _against_limit(run, latency)),
        *_derived_scenario(run),
        *_answer_length(run, lane["measured_tokens_per_sample"].drop_nulls().to_list()),
    ]
    named = {difference.setting for difference in against_lane}
    return against_lane + [
        Difference(each.setting, each.found, each.asked, f"{each.message[0].upper()}{each.message[1:]}.")
        for each in run.departures
        if each.setting not in named
    ]


def _validity(run: OwnRun) -> Iterator[Difference]:
    if run.row["is_valid"] is None:
        yield Difference("is_valid", None, True, "The log doesn't say whether the run is valid.")
    elif not run.row["is_valid"]:
        yield Difference("is_valid", False, True, f"The run is not valid: {run.why_invalid}.")
    if run.logs.text("result_min_queries_met") in _NO:
        yield Difference("min_queries_met", False, True, "The run ended before its minimum number of queries.")
    if error := run.logs.setting(FIRST_ERROR):
        text = (error.text or error.key)[:200]
        yield Difference("errors", text, None, f"LoadGen logged an error: {text}")


def _duration(run: OwnRun, least_ms: int | None) -> Iterator[Difference]:
    """LoadGen logs the least that a run was set to last, and the endpoints harness how long it did."""
    if least_ms is None:
        return
    official = f"an official run lasts at least {least_ms / 1000:,g} s"
    if run.row["harness"] == "loadgen":
        setting, label = "min_duration_ms", "minimum duration"
        milliseconds = run.logs.number("effective_min_duration_ms")
    else:
        setting, label = "duration_ms", "duration"
        nanoseconds = run.logs.number("duration_ns")
        milliseconds = nanoseconds / 1e6 if nanoseconds else None
    if milliseconds is None:
        yield Difference(setting, None, least_ms, f"The log doesn't state the run's {label}; {official}.")
    elif milliseconds < least_ms:
        message = f"The run's {label} is {milliseconds / 1000:,g} s; {official}. A short run can hide heat and queues."
        yield Difference(setting, milliseconds, least_ms, message)
    if run.logs.text("result_min_duration_met") in _NO:
        yield Difference("min_duration_met", False, True, f"The run ended before its minimum duration; {official}.")


def _against_limit(run: OwnRun, latency: Latency) -> Iterator[Difference]:
    metric, limit = latency.metric, latency.limit_ms
    if limit is None:
        return
    own_limit = run.row[f"{metric.lower()}_limit_ms"]
    if own_limit is not None and own_limit != limit:
        message = f"The run's {metric} limit is {own_limit:,.10g} ms; the lane's is {limit:,g} ms."
        yield Difference(f"{metric.lower()}_limit_ms", own_limit, limit, message)
    if latency.p99_ms is None:
        message = f"The log has no p99 {metric}, which the lane limits to {limit:,g} ms."
        yield Difference(f"{metric.lower()}_p99_ms", None, limit, message)
    elif not latency.is_within_limit:
        message = f"The p99 {metric} is {latency.p99_ms:,.6g} ms, over the lane's limit of {limit:,g} ms."
        yield Difference(f"{metric.lower()}_p99_ms", latency.p99_ms, limit, message)


def _derived_scenario(run: OwnRun) -> Iterator[Difference]:
    if logged := run.row["derived_from_scenario"]:
        scenario = run.row["scenario"]
        yield Difference("scenario", logged, scenario, f"The {scenario} figure is derived from a {logged} run.")


def _answer_length(run: OwnRun, official: list[float]) -> Iterator[Difference]:
    """Shorter answers raise samples/s, so other prompts make the rank meaningless."""
    length = run.row["measured_tokens_per_sample"]
    always_counts_tokens = run.row["harness"] == "endpoints"
    if length is None or (always_counts_tokens and not official):
        return
    if not official:
        message = "The log counts tokens, and this lane's runs don't. Check --benchmark."
        yield Difference("measured_tokens_per_sample", length, None, message)
    elif not min(official) * (1 - _LENGTH_TOLERANCE) <= length <= max(official) * (1 + _LENGTH_TOLERANCE):
        message = (
            f"The answers are {length:,.1f} tokens long, and the lane's {min(official):,.1f} to {max(official):,.1f}. "
            "Samples/s compares only on the benchmark's own prompts."
        )
        yield Difference("measured_tokens_per_sample", length, [min(official), max(official)], message)
