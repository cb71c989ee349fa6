"""Writing the files of a made-up result, in LoadGen's formats."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

_START = datetime(2030, 1, 15, 12, 0, 0)  # noqa: DTZ001
_SECONDS = 60
_MIN_DURATION_MS = 600_000
_MIN_OFFLINE_SAMPLES = 24_576
"""The settings are those of an official run, although the made-up clock shows only a minute."""
_RULE = "=" * 48
_SHAPE = {"min": 0.2, "max": 1.3, "mean": 0.6, "50.00": 0.55, "90.00": 0.8, "95.00": 0.9, "97.00": 0.95, "99.00": 1.0}
"""Each statistic as a fraction of the 99th percentile."""

_Line = tuple[str, str | None, object]
"""A value's key in the detail log, its label in the summary if it has one, and the value."""


@dataclass(frozen=True)
class Run:
    """A timed run. Latencies are 99th percentiles; limits are for TTFT and TPOT."""

    scenario: str = "Offline"
    samples_per_second: float = 100.0
    tokens_per_sample: float | None = None
    latency_ms: float = 10.0
    ttft_ms: float = 400.0
    tpot_ms: float = 35.0
    limits_ms: tuple[float, float] = (2000, 200)
    valid: bool = True
    watts: float | None = None


def _six_digits(number: float) -> float:
    return float(f"{number:.6g}")


def _statistics(milliseconds: float, key: str, label: str) -> list[_Line]:
    return [
        (key.format(word), label.format(word.replace("_", " ").capitalize()), round(milliseconds * 1e6 * share))
        for name, share in _SHAPE.items()
        for word in [name if name.isalpha() else f"{name}_percentile"]
    ]


def _outcome(run: Run) -> list[_Line]:
    rate, estimate = _six_digits(run.samples_per_second), round(run.latency_ms * 1e6)
    tokens = _six_digits(run.samples_per_second * (run.tokens_per_sample or 0))
    lines: list[_Line] = []
    if run.scenario == "Offline":
        lines += [("result_samples_per_second", "Samples per second", rate)]
        lines += [("result_tokens_per_second", "Tokens per second", tokens)] if tokens else []
    elif run.scenario == "Server":
        lines += [("result_completed_samples_per_sec", "Completed samples per second", rate)]
        lines += [("result_completed_tokens_per_second", "Completed tokens per second", tokens)] if tokens else []
        lines += [("result_scheduled_samples_per_sec", "Scheduled samples per second", _six_digits(rate * 1.01))]
    else:
        lines += [("early_stopping_latency_ms", " * Early stopping 99th percentile estimate", round(estimate * 1.05))]
    if run.scenario == "SingleStream":
        lines += [
            ("early_stopping_latency_ss", " * Early stopping 90th percentile estimate", round(estimate * 0.85)),
            ("result_qps_with_loadgen_overhead", "QPS w/ loadgen overhead", _six_digits(rate * 0.99)),
            ("result_qps_without_loadgen_overhead", "QPS w/o loadgen overhead", rate),
        ]
    if run.scenario.endswith("Stream"):
        lines += [("effective_target_latency_percentile", None, 0.9 if run.scenario == "SingleStream" else 0.99)]
    return [*lines, ("result_validity", "Result is", "VALID" if run.valid else "INVALID")]


def _lines(run: Run) -> list[_Line]:
    samples = round(run.samples_per_second * _SECONDS)
    if run.scenario == "Offline":
        samples = max(samples, _MIN_OFFLINE_SAMPLES)
    per_query = {"Offline": samples, "MultiStream": 8}.get(run.scenario, 1)
    lines: list[_Line] = [
        ("sut_name", "SUT name", "Synthetic"),
        ("effective_scenario", "Scenario", run.scenario),
        ("effective_test_mode", "Mode", "PerformanceOnly"),
        ("generated_samples_per_query", None, per_query),
        ("power_begin", None, _stamp(0)),
        ("power_end", None, _stamp(_SECONDS)),
        *_outcome(run),
        ("result_query_count", None, samples // max(per_query, 1)),
    ]
    if run.scenario == "MultiStream":
        lines += [("generic_message", "Per-query latency", "")]
        per_query_lines = _statistics(run.latency_ms, "result_{}_query_latency_ns", "{} latency (ns)")
        lines += [(key.replace("percentile_", "percentile_per_"), *rest) for key, *rest in per_query_lines]  # type: ignore[misc]
    else:
        lines += _statistics(run.latency_ms, "result_{}_latency_ns", "{} latency (ns)")
    if run.scenario == "Server" and run.tokens_per_sample:
        lines += _statistics(run.ttft_ms, "result_first_token_{}_latency_ns", "{} first token latency (ns)")
        lines += _statistics(run.tpot_ms, "result_time_per_output_token_{}_ns", "{} time to output token (ns)")[3:]
        lines += [
            (f"requested_server_{name}_latency", f"{name}_latency (ns)", round(limit * 1e6))
            for name, limit in zip(("ttft", "tpot"), run.limits_ms, strict=True)
        ]
    return [
        *lines,
        ("effective_samples_per_query", "samples_per_query", per_query),
        ("effective_target_qps", "target_qps", _six_digits(run.samples_per_second * 1.01)),
        ("effective_min_duration_ms", "min_duration (ms)", _MIN_DURATION_MS),
        ("loadgen_version", None, "6.0.0 @ 0000000000"),
        ("test_datetime", None, f"{_START:%Y-%m-%dT%H:%M:%SZ}"),
    ]


def _stamp(seconds: float) -> str:
    return f"{_START + timedelta(seconds=seconds):%m-%d-%Y %H:%M:%S.%f}"[:-3]


def summary_log(run: Run) -> str:
    lines = (f"{label} : {value}" for _, label, value in _lines(run) if label)
    return "\n".join([_RULE, "MLPerf Results Summary", _RULE, *lines, "", "No errors encountered during test.", ""])


def detail_log(run: Run) -> str:
    rest = {
        "time_ms": 0.0,
        "namespace": "mlperf::logging",
        "event_type": "POINT_IN_TIME",
        "metadata": {"is_error": False},
    }
    return "".join(f":::MLLOG {json.dumps({'key': key, 'value': value} | rest)}\n" for key, _, value in _lines(run))


def power_log(watts: float) -> str:
    """One reading a second. Those outside the run are of an idle machine."""
    readings = ((second, watts if 0 < second < _SECONDS else watts / 4) for second in range(-3, _SECONDS + 4))
    return "".join(f"Time,{_stamp(second)},Watts,{value:.6f},Volts,230.000000\n" for second, value in readings)


def run_files(directory: str, run: Run) -> dict[str, str]:
    """The timed run's files, by their paths."""
    files = {"mlperf_log_summary.txt": summary_log(run), "mlperf_log_detail.txt": detail_log(run)}
    files |= {"spl.txt": power_log(run.watts)} if run.watts else {}
    return {f"{directory}/performance/run_1/{name}": text for name, text in files.items()}


def system_file(submitter: str, accelerator: str, per_node: object, nodes: object = 1, **more: object) -> str:
    fields = {
        "submitter": submitter,
        "system_name": f"{submitter} {per_node}x {accelerator}",
        "status": "available",
        "system_type": "datacenter",
        "number_of_nodes": nodes,
        "accelerators_per_node": per_node,
        "accelerator_model_name": accelerator,
        "framework": "Pretend 1.0",
    }
    return json.dumps(fields | more, indent=2) + "\n"


def llama_accuracy(tokens_per_sample: float) -> str:
    scores = {
        "rouge1": 44.52,
        "rouge2": 22.11,
        "rougeL": 28.71,
        "gen_num": 24576,
        "tokens_per_sample": tokens_per_sample,
    }
    return f"Results\n\n{scores}\n"
