"""Logs that MLCommons' own LoadGen writes. Timings vary, so they are compared with the logs themselves."""

import json
import subprocess
import sys

import pytest

from inferledger_expectations.suites import validate_round
from support.trees import DETAIL, SUMMARY, curate

pytest.importorskip("mlperf_loadgen", reason="mlcommons-loadgen has no wheel for this Python")

FAKE_SYSTEM = """
import sys, time
import mlperf_loadgen as lg

scenario, tokens = sys.argv[1], int(sys.argv[2])

def issue(samples):
    time.sleep(0.0002)
    if tokens:
        lg.FirstTokenComplete([lg.QuerySampleResponse(sample.id, 0, 0, 1) for sample in samples])
        time.sleep(0.0002)
    lg.QuerySamplesComplete([lg.QuerySampleResponse(sample.id, 0, 0, tokens) for sample in samples])

settings = lg.TestSettings()
settings.scenario, settings.mode = getattr(lg.TestScenario, scenario), lg.TestMode.PerformanceOnly
settings.min_duration_ms, settings.min_query_count = 100, 700
settings.server_target_qps, settings.use_token_latencies = 1000, bool(tokens)
settings.ttft_latency = settings.tpot_latency = settings.server_target_latency_ns = 5 * 10**9
logs = lg.LogSettings()
logs.enable_trace = False
sut, qsl = lg.ConstructSUT(issue, lambda: None), lg.ConstructQSL(64, 64, lambda _: None, lambda _: None)
lg.StartTestWithLogSettings(sut, qsl, settings, logs)
"""
CASES = [
    ("llama2-70b-99", "Offline", 50, "result_tokens_per_second", 1),
    ("llama2-70b-99", "Server", 50, "result_completed_tokens_per_second", 1),
    ("resnet50", "Offline", 0, "result_samples_per_second", 1),
    ("resnet50", "Server", 0, "result_completed_samples_per_sec", 1),
    ("resnet50", "SingleStream", 0, "early_stopping_latency_ss", 1e6),
    ("resnet50", "MultiStream", 0, "early_stopping_latency_ms", 1e6),
    ("llama3.1-8b-edge", "SingleStream", 50, "result_90.00_percentile_latency_ns", 1e6),
]


@pytest.mark.parametrize(("model", "scenario", "tokens", "key", "divisor"), CASES)
def test_a_real_run_is_scored_alike_from_either_log(tmp_path, model, scenario, tokens, key, divisor):
    subprocess.run([sys.executable, "-c", FAKE_SYSTEM, scenario, str(tokens)], cwd=tmp_path, check=True, timeout=120)
    directory = f"closed/Acme/results/box/{model}/{scenario}"
    detail, summary = ((tmp_path / name.rpartition("/")[2]).read_text() for name in (DETAIL, SUMMARY))
    records = [json.loads(line.removeprefix(":::MLLOG ")) for line in detail.splitlines()]
    line, logged = next((n, record["value"]) for n, record in enumerate(records, 1) if record["key"] == key)

    tables = curate({f"{directory}/{DETAIL}": detail, f"{directory}/{SUMMARY}": summary})
    (row,) = tables["results"].to_dicts()
    assert (row["score"], row["source_line"]) == (pytest.approx(logged / divisor), line)
    if tokens and scenario != "SingleStream":
        assert row["measured_tokens_per_sample"] == pytest.approx(tokens, rel=0.01)
    assert not validate_round(tables, [row["result_id"]]).blockers
    assert not {"logs_disagree", "log_record_invalid", "value_repeated"} & set(tables["findings"]["code"])

    alone = curate({f"{directory}/{SUMMARY}": summary})
    assert alone["results"]["score"].item() == pytest.approx(row["score"], rel=1e-4)
    statistic = ["metric", "statistic", "latency_ms"]
    assert set(alone["latencies"].select(statistic).rows()) <= set(tables["latencies"].select(statistic).rows())
