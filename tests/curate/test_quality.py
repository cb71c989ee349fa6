"""Accuracy, latency bounds and compliance."""

import re

import pytest

from inferledger.demo.logs import Run
from support.trees import OFFLINE, SERVER, curate, findings, result

ACCURACY = f"{OFFLINE}/accuracy/accuracy.txt"
FILES = result(OFFLINE, Run("Offline", 100, 290))
RESNET = "closed/Acme/results/box/resnet50/Offline"


def test_metrics_carry_their_rounds_bounds():
    rows = curate(FILES)["accuracy"].select(
        "metric", "metric_value", "at_least", "at_most", "meets_bounds", "source_line"
    )
    assert rows.row(0) == ("ROUGE1", 44.52, 43.986888, None, True, 3)
    assert rows.row(-1) == ("TOKENS_PER_SAMPLE", 290, 265.005, 323.895, True, 3)


@pytest.mark.parametrize(
    ("old", "new", "meets", "codes"),
    [
        ("44.52", "43.9", False, {"accuracy_bound_missed"}),
        (": 290", ": 330", False, {"accuracy_bound_missed", "length_mismatch"}),
        (": 290", ": 283", True, {"length_mismatch"}),
        (": 290", ": 285", True, set()),
        ("24576", "100", True, {"accuracy_few_samples"}),
        ("rouge2", "other", None, {"accuracy_missing"}),
        ("44.52", "nan", None, {"accuracy_missing", "value_unusable"}),
    ],
)
def test_accuracy_findings(old, new, meets, codes):
    tables = curate(FILES | {ACCURACY: FILES[ACCURACY].replace(old, new)})
    assert (tables["results"]["meets_accuracy_target"].item(), set(tables["findings"]["code"])) == (meets, codes)


def test_bounds_do_not_bind_the_open_division():
    files = result(SERVER.replace("closed", "open"), Run("Server", 100, 400, ttft_ms=9000))
    tables = curate(files)
    assert tables["results"]["meets_accuracy_target"].item() is False
    assert tables["findings"].is_empty()


@pytest.mark.parametrize(("total", "count", "codes"), [("50000", 50000, []), ("500", None, ["log_truncated"])])
def test_a_sample_count_that_ends_the_file(total, count, codes):
    tables = curate(
        result(RESNET, Run()) | {f"{RESNET}/accuracy/accuracy.txt": f"accuracy=76.1%, good=38050, total={total}"}
    )
    assert tables["results"].select("accuracy_value", "accuracy_sample_count").row(0) == (76.1, count)
    assert tables["findings"]["code"].to_list() == codes


def test_a_closed_result_is_held_to_the_official_bound_whatever_it_logged():
    tables = curate(result(SERVER.replace("Server", "Interactive"), Run("Server", 100, 290, ttft_ms=500)))
    assert tables["results"]["ttft_limit_ms"].item() == 2000
    assert "over the bound of 450 ms" in findings(tables, "latency_bound_missed")[0]["message"]


@pytest.mark.parametrize(
    ("scenario", "length", "metrics"),
    [
        ("Offline", 290, {"time_in_queue"}),
        ("Server", 290, {"end_to_end", "ttft", "tpot"}),
        ("MultiStream", None, {"end_to_end"}),
    ],
)
def test_latency_metrics(scenario, length, metrics):
    tables = curate(result(OFFLINE.replace("Offline", scenario), Run(scenario, 100, length)))
    assert set(tables["latencies"]["metric"]) == metrics
    assert tables["results"]["latency_p99_ms"].item() == (None if scenario == "Offline" else 10)


@pytest.mark.parametrize(("mean", "is_kept"), [(2_749_999, False), (2_750_000, True)])
def test_a_mean_under_half_the_median_is_left_out(mean, is_kept):
    tables = curate({path: re.sub(r"\b6000000\b", str(mean), text) for path, text in FILES.items()})
    statistics = dict(tables["latencies"].select("statistic", "latency_ms").rows())
    assert (statistics["p50"], statistics.get("mean")) == (5.5, mean / 1e6 if is_kept else None)
    assert len(findings(tables, "mean_latency_impossible")) == (not is_kept)


PASS, FAIL = "TEST PASS\n", "TEST FAIL\n"
CHECKS = "First token check pass: Skipped\nEOS check pass: {}\nTEST06 verification complete\n"


def fallback(score):
    names = {"baseline": 76.0, "compliance": score}
    return {f"accuracy/{name}_accuracy.txt": f"accuracy={value}%, good=1, total=2\n" for name, value in names.items()}


@pytest.mark.parametrize("place", [RESNET, RESNET.replace("results", "compliance"), f"{RESNET}/compliance"])
@pytest.mark.parametrize(
    ("test", "files", "verdict"),
    [
        ("TEST01", {"verify_accuracy.txt": PASS, "verify_performance.txt": PASS}, "pass"),
        ("TEST01", {"verify_accuracy.txt": FAIL, "verify_performance.txt": PASS, **fallback(75.9)}, "pass"),
        ("TEST01", {"verify_accuracy.txt": FAIL, "verify_performance.txt": PASS, **fallback(60)}, "fail"),
        ("TEST01", {"verify_accuracy.txt": FAIL, "verify_performance.txt": PASS}, "inconclusive"),
        ("TEST01", {"verify_accuracy.txt": PASS, "verify_performance.txt": "Verifying.\n"}, "inconclusive"),
        ("TEST01", {"verify_accuracy.txt": PASS, "verify_performance.txt": FAIL}, "fail"),
        ("TEST04-A", {"verify_performance.txt": "TEST FAIL: Test score invalid\n"}, "fail"),
        ("TEST06", {"verify_accuracy.txt": CHECKS.format(True)}, "pass"),
        ("TEST06", {"verify_accuracy.txt": CHECKS.format(False)}, "fail"),
        ("TEST06", {"verify_accuracy.txt": "EOS check pass: True\n"}, "inconclusive"),
        ("TEST09", {"verify_output_len.txt": PASS}, "pass"),
    ],
)
def test_compliance_verdicts(place, test, files, verdict):
    tables = curate(result(RESNET, Run()) | {f"{place}/{test}/{name}": text for name, text in files.items()})
    assert tables["compliance"].select("test_name", "verdict").rows() == [(test, verdict)]
    assert bool(findings(tables, "compliance_failed")) == (verdict == "fail")
