"""LoadGen's ``mlperf_log_summary.txt``. Values take the names that the detail log gives them."""

import re
import sys
from functools import lru_cache

from inferledger.harness.loadgen_detail import FIRST_ERROR, as_one_run, record_of_run
from inferledger.harness.records import Parsed, Problem, Reading, to_number
from inferledger.harness.text import decode, parser

_NAMES = {
    "scenario": "effective_scenario",
    "mode": "effective_test_mode",
    "min duration satisfied": "result_min_duration_met",
    "min queries satisfied": "result_min_queries_met",
    "target_qps": "effective_target_qps",
    "min_duration (ms)": "effective_min_duration_ms",
    "performance_issue_same": "effective_performance_issue_same",
    "performance_issue_unique": "effective_performance_issue_unique",
    "performance_sample_count": "effective_performance_sample_count",
    "min_query_count": "effective_min_query_count",
    "qsl_rng_seed": "effective_qsl_rng_seed",
    "sample_index_rng_seed": "effective_sample_index_rng_seed",
    "schedule_rng_seed": "effective_schedule_rng_seed",
    "performance constraints satisfied": "result_perf_constraints_met",
    "early stopping satisfied": "early_stopping_met",
    "result is": "result_validity",
    "samples per second": "result_samples_per_second",
    "tokens per second": "result_tokens_per_second",
    "tokens per second (inferred)": "result_inferred_tokens_per_second",
    "scheduled samples per second": "result_scheduled_samples_per_sec",
    "completed samples per second": "result_completed_samples_per_sec",
    "completed tokens per second": "result_completed_tokens_per_second",
    "completed tokens per second (inferred)": "result_inferred_completed_tokens_per_second",
    "qps w/ loadgen overhead": "result_qps_with_loadgen_overhead",
    "qps w/o loadgen overhead": "result_qps_without_loadgen_overhead",
    "samples per query": "effective_samples_per_query",
    "samples_per_query": "effective_samples_per_query",
    "target_latency (ns)": "effective_target_latency_ns",
    "ttft_latency (ns)": "requested_server_ttft_latency",
    "tpot_latency (ns)": "requested_server_tpot_latency",
}
_PERCENTILE = r"(\d\d\.\d\d) percentile"
_EXTREME = "(min|max|mean)"
_PATTERNS = (
    (rf"{_PERCENTILE} latency \(ns\)", "result_{}_percentile_latency_ns", "result_{}_percentile_per_query_latency_ns"),
    (rf"{_EXTREME} latency \(ns\)", "result_{}_latency_ns", "result_{}_query_latency_ns"),
    (rf"{_PERCENTILE} first token latency \(ns\)", "result_first_token_{}_percentile_latency_ns", None),
    (rf"{_EXTREME} first token latency \(ns\)", "result_first_token_{}_latency_ns", None),
    (rf"{_PERCENTILE} time (?:to|per) output token \(ns\)", "result_time_per_output_token_{}_percentile_ns", None),
    (rf"{_EXTREME} time (?:to|per) output token \(ns\)", "result_time_to_output_token_{}", None),
    (r"(90)(?:\.0)?th percentile latency \(ns\)", "result_{}.00_percentile_latency_ns", None),
)
_ESTIMATE = re.compile(r"\* early stopping ([\d.]+)th percentile estimate")
_ERROR_COUNT = re.compile(r"\d+ errors? encountered\b.*")
_REMARKS = {
    "recommendations": "result_invalid_reason",
    "early stopping result": "early_stopping_result",
    "ttft early stopping result": "early_stopping_ttft_result",
    "tpot early stopping result": "early_stopping_tpot_result",
}
"""The headings under which LoadGen writes sentences, on indented lines."""
_LONGEST_REMARK = 1000
_SECTIONS = ("per-query latency", "per-sample latency", *_REMARKS)


@lru_cache(maxsize=2048)
def _name(label: str, section: str) -> str | None:
    """The value's name, or the label itself where it opens a section."""
    label = " ".join(label.lower().split())
    if label in _SECTIONS:
        return label
    if _ERROR_COUNT.fullmatch(label):
        return FIRST_ERROR
    if estimate := _ESTIMATE.fullmatch(label):
        if section == "tpot early stopping result":
            return None
        # LoadGen's "_ms" estimate is always the 99th percentile; "_ss" is the SingleStream target's.
        return "early_stopping_latency_ms" if to_number(estimate[1]) == 99 else "early_stopping_latency_ss"
    for pattern, name, per_query_name in _PATTERNS:
        if match := re.fullmatch(pattern, label):
            return (per_query_name if per_query_name and section == "per-query latency" else name).format(match[1])
    return _NAMES.get(label)


@parser
def parse_summary(data: bytes) -> Parsed:
    values: dict[str, Reading] = {}
    problems: list[Problem] = []
    section, is_remark = "", False
    *lines, unfinished = decode(data).split("\n")
    for number, line in enumerate(lines, 1):
        if "\r" in line:
            line = line.rstrip().rpartition("\r")[2]  # A progress bar may have been drawn first.
        label, _, text = line.partition(":")
        is_remark = is_remark and line.startswith(" ")
        if is_remark:
            _add_remark(values, section, line, number)
        if not (name := _name(label[:80], section)):
            continue
        if name in _SECTIONS:
            section, is_remark = name, name in _REMARKS
            continue
        text = text.strip(" \t\xa0\"'")
        reading = Reading(sys.intern(label.strip()), text, number, to_number(text))
        if name.startswith("early_stopping_latency"):
            name = _note_estimate(values, name, reading)
        record_of_run(values, problems, name, reading)
    if _name(unfinished.partition(":")[0][:80], section):
        message = "the summary ends in the middle of this line, so its value may be cut short and is not used"
        problems.append(Problem("log_truncated", message, len(lines) + 1))
    return as_one_run(values, problems)


def _add_remark(values: dict[str, Reading], section: str, line: str, number: int) -> None:
    name = _REMARKS[section]
    so_far = values.get(name, Reading(section, "", number))
    values[name] = Reading(section, (so_far.text + line)[:_LONGEST_REMARK], so_far.line)


def _note_estimate(values: dict[str, Reading], name: str, estimate: Reading) -> str:
    """The estimate's name. Where it is the one that the run was set to, its label also gives that percentile.

    A SingleStream summary adds an estimate of the 99th percentile, so one that was set to the 99th has two of them.
    """
    scenario = values.get("effective_scenario")
    is_multistream = scenario is not None and scenario.text.lower().startswith("multi")
    if name == "early_stopping_latency_ms" and not is_multistream and name not in values:
        return name
    label = _ESTIMATE.fullmatch(" ".join(estimate.key.lower().split()))
    if label and (percent := to_number(label[1])):
        target = Reading(estimate.key, label[1], estimate.line, percent / 100)
        values.setdefault("effective_target_latency_percentile", target)
    return "early_stopping_latency_ms" if is_multistream else "early_stopping_latency_ss"
