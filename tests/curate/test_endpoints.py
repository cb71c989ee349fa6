import json

import pytest

from inferledger.demo.logs import Run
from support.trees import curate, endpoints_accuracy, endpoints_summary, findings, only_row, result

HOME = "closed/Acme/results/box"


def tree(model, scenario, summary, score=81.5, place="result_summary.json"):
    directory = f"{HOME}/{model}/{scenario}"
    return {
        f"{directory}/performance/{place}": summary,
        f"{directory}/accuracy/accuracy_results.json": endpoints_accuracy(score),
    }


@pytest.mark.parametrize(
    ("model", "scenario", "pattern", "expected"),
    [
        ("deepseek-r1", "Offline", "max_throughput", ("Offline", 30030, "tokens/s", "throughput")),
        ("deepseek-r1", "Interactive", "poisson", ("Interactive", 30030, "tokens/s", "completed_rate")),
        ("gpt-oss-120b", "online", "poisson", ("Server", 30030, "tokens/s", "completed_rate")),
        ("qwen3-vl-235b-a22b", "Server", "poisson", ("Server", 100.1, "queries/s", "completed_rate")),
        ("qwen3.6-27b", "SingleStream", "concurrency", ("SingleStream", 3000, "ms", "mean")),
        ("llama3.1-8b-edge", "singlestream", "concurrency", ("SingleStream", 3000, "ms", "mean")),
        ("brand-new", "Offline", "max_throughput", ("Offline", 30030, "tokens/s", "throughput")),
    ],
)
def test_scores(model, scenario, pattern, expected):
    row = only_row(tree(model, scenario, endpoints_summary(pattern)), "v6.1")
    assert (row["scenario"], row["score"], row["score_unit"], row["score_statistic"]) == expected
    assert (row["harness"], row["is_valid"], row["derived_from_scenario"]) == ("endpoints", True, None)
    assert (row["measured_tokens_per_sample"], row["tokens_per_sample"]) == (pytest.approx(300), 301)


@pytest.mark.parametrize("place", ["run_1/results_summary.json", "results_summary.json"])
@pytest.mark.parametrize(("window", "rates"), [(None, (100.1, 30030)), (8e9, (125, 37537.5))])
def test_rates_that_the_file_leaves_out_follow_the_window_rule(place, window, rates):
    summary = endpoints_summary(without=("qps", "tps", "run_config"), legacy_loadgen_window_duration_ns=window)
    row = only_row(tree("deepseek-r1", "Server", summary, place=place), "v6.1")
    assert (row["samples_per_second"], row["score"]) == pytest.approx(rates)


def test_a_stated_rate_that_breaks_the_rule_is_flagged():
    tables = curate(
        tree("deepseek-r1", "Server", endpoints_summary("poisson", legacy_loadgen_window_duration_ns=8e9)), "v6.1"
    )
    assert len(findings(tables, "rate_inconsistent")) == 2


def test_video_has_no_tokens_and_its_fraction_is_put_on_the_bounds_scale():
    summary = endpoints_summary(tps=None, ttft={}, tpot={}, output_sequence_lengths={})
    tables = curate(tree("wan-2.2-t2v-a14b", "Offline", summary, 0.6949), "v6.1")
    columns = ["score", "tokens_per_second", "token_basis", "accuracy_value", "meets_accuracy_target"]
    assert tables["results"].select(columns).row(0) == (100.1, None, None, pytest.approx(69.49), False)
    assert findings(tables, "accuracy_bound_missed")


def test_a_mean_and_a_percentile_are_in_different_lanes():
    files = tree("wan-2.2-t2v-a14b", "SingleStream", endpoints_summary("concurrency"))
    files |= result("closed/Acme/results/crate/wan-2.2-t2v-a14b/SingleStream", Run("SingleStream"))
    results = curate(files, "v6.1")["results"]
    assert results["score_statistic"].to_list() == ["mean", "p90_estimate"]
    assert results["lane_id"].n_unique() == 2


def test_a_score_object_gives_each_metric():
    score = {"rouge1": "38.7", "rouge2": "15.9", "rougeL": "24.5", "rougeLsum": "35.8", "gen_len": 8222392}
    tables = curate(tree("llama3.1-8b", "Offline", endpoints_summary(), score), "v6.1")
    assert dict(tables["accuracy"].select("metric", "metric_value").rows()) == {
        k.upper(): float(v) for k, v in score.items()
    }
    assert tables["results"].select("accuracy_value", "meets_accuracy_target").row(0) == (38.7, True)


@pytest.mark.parametrize(("scenario", "meets"), [("Server", False), ("Interactive", True)])
def test_a_bound_that_differs_in_one_scenario(scenario, meets):
    row = only_row(tree("qwen3-vl-235b-a22b", scenario, endpoints_summary("poisson"), 0.781), "v6.1")
    assert (row["accuracy_value"], row["meets_accuracy_target"]) == (0.781, meets)


@pytest.mark.parametrize("fields", [{"complete": False}, {"state": "interrupted"}, {"n_samples_failed": 3}])
def test_an_incomplete_run_is_not_valid(fields):
    assert only_row(tree("deepseek-r1", "Offline", endpoints_summary(**fields)), "v6.1")["is_valid"] is False


@pytest.mark.parametrize(
    ("ttft", "is_missed"),
    [
        ({"percentiles": {"99.0": 4.13e9}}, True),
        ({"percentiles": {"99.0": 1.9e9}, "early_stopping_percentiles": {"99.0": 2.1e9}}, True),
        ({"percentiles": {"99.0": 1.9e9}, "early_stopping_percentiles": {"99.0": None}}, False),
    ],
)
def test_latency_bounds_come_from_the_catalog(ttft, is_missed):
    tables = curate(tree("deepseek-r1", "Server", endpoints_summary("poisson", ttft=ttft)), "v6.1")
    assert tables["results"].select("ttft_p99_ms", "ttft_limit_ms").row(0) == (ttft["percentiles"]["99.0"] / 1e6, 2000)
    assert bool(findings(tables, "latency_bound_missed")) == is_missed


def test_a_loadgen_detail_log_wins_over_an_endpoints_summary():
    files = tree("deepseek-r1", "Offline", endpoints_summary()) | result(
        f"{HOME}/deepseek-r1/Offline", Run("Offline", 2, 10)
    )
    row = only_row(files, "v6.1")
    assert (row["harness"], row["score"]) == ("loadgen", 20)


@pytest.mark.parametrize(
    ("scenario", "scored", "is_few"),
    [("Interactive", 8000, False), ("Interactive", 7999, True), ("Server", 8000, True)],
)
def test_a_data_set_that_is_smaller_in_one_scenario(scenario, scored, is_few):
    files = tree("qwen3-vl-235b-a22b", scenario, endpoints_summary("poisson"))
    accuracy = json.dumps({"accuracy_scores": [{"score": 0.79, "total_samples": scored}]})
    tables = curate(files | {f"{HOME}/qwen3-vl-235b-a22b/{scenario}/accuracy/accuracy_results.json": accuracy}, "v6.1")
    assert bool(findings(tables, "accuracy_few_samples")) == is_few


@pytest.mark.parametrize(
    ("passed", "verdict", "line"), [(True, "pass", 3), (False, "fail", 3), (None, "inconclusive", None)]
)
def test_the_output_caching_audit_is_test04(passed, verdict, line):
    audit = f"{HOME}/wan-2.2-t2v-a14b/Offline/audit"
    files = tree("wan-2.2-t2v-a14b", "Offline", endpoints_summary(), 0.71) | {
        f"{audit}/audit_output_caching_test.json": json.dumps({"threshold": 0.1, "passed": passed}, indent=2),
        f"{audit}/reference/performance/result_summary.json": endpoints_summary(qps=5),
    }
    tables = curate(files, "v6.1")
    assert tables["compliance"].select("test_name", "verdict", "source_line").rows() == [("TEST04", verdict, line)]
    assert bool(findings(tables, "compliance_failed")) == (verdict == "fail")
    assert tables["results"]["score"].item() == 100.1
