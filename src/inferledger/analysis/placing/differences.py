"""What makes a user's run unlike an official one of its lane. The rules are judged in ``curate.departures``."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from inferledger.analysis.placing.own_run import OwnRun
from inferledger.curate.departures import LATENCY_NAMES, fixed_bounds

_LENGTH_TOLERANCE = 0.1
"""The rules allow answers a tenth shorter than the reference's."""


@dataclass(frozen=True)
class Latency:
    metric: str
    p99_ms: float | None
    limit_ms: float | None
    """The rules' limit, whatever the run was set to. The open division has none."""
    is_within_limit: bool | None
    """As a build judges it: by the early-stopping estimate where the log has one, which may be above ``p99_ms``."""


@dataclass(frozen=True)
class Difference:
    setting: str
    yours: object
    official: object
    message: str


def latencies_of(run: OwnRun) -> list[Latency]:
    fixed = fixed_bounds(run.benchmark, run.row["scenario"])
    latencies = []
    for metric, name in LATENCY_NAMES.items():
        p99, own_limit = (run.row[f"{name.lower()}_{statistic}_ms"] for statistic in ("p99", "limit"))
        limit = (fixed.get(metric) if fixed else own_limit) if run.is_closed else None
        if _has_missed_bound(run, name):
            latencies.append(Latency(name, p99, limit, is_within_limit=False))
        elif p99 is not None or limit is not None:
            latencies.append(Latency(name, p99, limit, None if p99 is None or limit is None else True))
    return latencies


def _has_missed_bound(run: OwnRun, latency_name: str) -> bool:
    missed = (departure for departure in run.departures if departure.code == "latency_bound_missed")
    return any(each.setting.startswith(f"{latency_name.lower()}_") for each in missed)


def differences_of(run: OwnRun, lane: pl.DataFrame) -> list[Difference]:
    """``lane`` is the lane's official results."""
    return [
        *_validity(run),
        *(Difference(each.setting, each.found, each.asked, _sentence(each.message)) for each in run.departures),
        *_derived_scenario(run),
        *_answer_length(run, lane["measured_tokens_per_sample"].drop_nulls().to_list()),
    ]


def is_comparable(differences: list[Difference]) -> bool:
    """Other seeds only shuffle the same samples, and each LoadGen comes with those of one round."""
    return all(difference.setting == "seeds" for difference in differences)


def _sentence(phrase: str) -> str:
    return f"{phrase[0].upper()}{phrase[1:]}."


def _validity(run: OwnRun) -> Iterator[Difference]:
    if run.row["is_valid"] is None:
        yield Difference("is_valid", None, True, "The log doesn't say whether the run is valid.")
    elif not run.row["is_valid"]:
        yield Difference("is_valid", False, True, f"The run is not valid: {run.why_invalid}.")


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
