"""A run's latency statistics and limits."""

import re
from collections.abc import Callable
from functools import lru_cache

from inferledger.curate.departures import Latencies
from inferledger.curate.draft import LARGEST_VALUE, Derivation, Draft, Input, file_input, is_positive
from inferledger.curate.run_log import RunLog
from inferledger.harness.records import Reading

_STATISTIC = r"(min|max|mean|\d\d\.\d\d)(?:_percentile)?"
_LOADGEN_KEYS = {
    "sample": rf"result_{_STATISTIC}_latency_ns",
    "query": rf"result_{_STATISTIC}_(?:per_)?query_latency_ns",
    "ttft": rf"result_first_token_{_STATISTIC}_latency_ns",
    "tpot": rf"result_time_(?:per|to)_output_token_{_STATISTIC}(?:_ns)?",
}
_LOADGEN_LIMITS = {
    "effective_target_latency_ns": "end_to_end",
    "requested_server_ttft_latency": "ttft",
    "requested_server_tpot_latency": "tpot",
}
_SAMPLE_METRICS = {"Offline": "time_in_queue", "MultiStream": "per_sample"}
_ENDPOINTS_KEY = re.compile(
    r"(latency|ttft|tpot)\.(?:(min|max|avg)|(early_stopping_)?percentiles\.(\d\d?(?:\.\d{1,3})?))"
)
_COLUMN_PREFIXES = {"end_to_end": "latency", "ttft": "ttft", "tpot": "tpot"}

_Key = tuple[str, str]
"""A metric and a statistic."""


@lru_cache(maxsize=4096)
def _loadgen_statistic(name: str, scenario: str) -> _Key | None:
    if metric := _LOADGEN_LIMITS.get(name):
        applies = scenario == "Server" or (scenario == "MultiStream" and metric == "end_to_end")
        return (metric, "limit") if applies else None
    for kind, pattern in _LOADGEN_KEYS.items():
        if match := re.fullmatch(pattern, name):
            metric = {"sample": _SAMPLE_METRICS.get(scenario, "end_to_end"), "query": "end_to_end"}.get(kind, kind)
            return metric, match[1] if match[1].isalpha() else f"p{float(match[1]):g}"
    return None


@lru_cache(maxsize=4096)
def _endpoints_statistic(name: str, scenario: str) -> _Key | None:
    if not (match := _ENDPOINTS_KEY.fullmatch(name)):
        return None
    family, plain, early_stopping, percentile = match.groups()
    metric = _SAMPLE_METRICS.get(scenario, "end_to_end") if family == "latency" else family
    if plain:
        return metric, "mean" if plain == "avg" else plain
    return metric, f"p{float(percentile):g}{'_estimate' if early_stopping else ''}"


def add_loadgen_latencies(draft: Draft, log: RunLog, scenario: str) -> Latencies:
    return _add(draft, log, scenario, _loadgen_statistic)


def add_endpoints_latencies(draft: Draft, log: RunLog) -> Latencies:
    return _add(draft, log, draft.scenario, _endpoints_statistic)


def _add(draft: Draft, log: RunLog, scenario: str, statistic_of: Callable[[str, str], _Key | None]) -> Latencies:
    seen: set[_Key] = set()
    found: dict[_Key, tuple[str, str | None, Reading]] = {}
    for path, values in log.sources:
        for name, reading in values.items():
            if (key := statistic_of(name, scenario)) is None or key in seen:
                continue
            seen.add(key)
            number = reading.number
            if number is None or not 0 <= number < LARGEST_VALUE:
                draft.usable(file_input(name, path, reading))
            elif key[1] != "limit" or is_positive(number):  # LoadGen writes 0 for no limit.
                found[key] = name, path, reading
    _drop_unmeasured(found)
    _drop_overflowed_means(draft, found)
    draft.rows["latencies"] += (
        (draft.result_id, *key, (reading.number or 0) / 1e6, reading.key, reading.text, path, reading.line)
        for key, (_, path, reading) in found.items()
    )
    if scenario == "Offline":
        return {}
    bounds = draft.benchmark.facts.limits_ms.get(draft.scenario, {}) if draft.is_closed else {}
    for metric, prefix in _COLUMN_PREFIXES.items():
        for statistic in ("p99", "limit"):
            if (metric, statistic) in found:
                value = file_input(*found[metric, statistic])
                draft.traces[f"{prefix}_{statistic}_ms"] = Derivation([value], f'"{value.input_name}" / 1e6')
    for metric, bound in bounds.items():
        rule = Input("catalog", "limit_ms", bound, note=f"the closed division's bound for {draft.benchmark.family}")
        draft.traces.setdefault(f"{_COLUMN_PREFIXES[metric]}_limit_ms", Derivation([rule]))
    judged = ("limit", f"p{draft.benchmark.facts.limit_percentile}")
    return {key: file_input(*value) for key, value in found.items() if key[1].removesuffix("_estimate") in judged}


def _drop_unmeasured(found: dict[_Key, tuple[str, str | None, Reading]]) -> None:
    """Nothing takes no time. LoadGen logs zeros throughout for a system that never reports its first token."""
    measured = {metric for (metric, statistic), value in found.items() if statistic != "limit" and value[2].number}
    for key in [key for key in found if key[0] not in measured and key[1] != "limit"]:
        del found[key]


def _drop_overflowed_means(draft: Draft, found: dict[_Key, tuple[str, str | None, Reading]]) -> None:
    """No mean is under half its median. LoadGen logs one that is when its sum of nanoseconds passes 2**64."""
    for metric in [metric for metric, statistic in found if statistic == "mean" and (metric, "p50") in found]:
        (_, path, mean), (_, _, median) = found[metric, "mean"], found[metric, "p50"]
        if (mean.number or 0) < (median.number or 0) / 2:
            del found[metric, "mean"]
            message = f"{mean.key} is {mean.text[:40]}, under half the median of {median.text[:40]}"
            draft.find("mean_latency_impossible", message, path, mean.line)
