"""Runs that depart from what the rules fix, and the log's own reasons for an invalid one."""

import json
import re

import pytest

from inferledger.demo.logs import Run
from support.trees import DETAIL, OFFLINE, SERVER, SUMMARY, curate, endpoints_summary, findings, result

BERT = "closed/Acme/results/box/bert-99/SingleStream"
CODES = ("run_too_short", "too_few_samples", "load_differs", "percentile_differs", "latency_not_measured")


def logged(directory, run, **values):
    """A result with a detail log alone, in which these values are changed or added."""
    files = result(directory, run)
    del files[f"{directory}/{SUMMARY}"]
    kept = [line for line in files[f"{directory}/{DETAIL}"].splitlines() if line.split('"')[3] not in values]
    added = [f":::MLLOG {json.dumps({'key': key, 'value': value})}" for key, value in values.items()]
    return files | {f"{directory}/{DETAIL}": "\n".join([*kept, *added, ""])}


def summarised(directory, run, pattern, replacement):
    """A result with a summary alone, changed by a regular expression."""
    files = result(directory, run)
    del files[f"{directory}/{DETAIL}"]
    return files | {f"{directory}/{SUMMARY}": re.sub(pattern, replacement, files[f"{directory}/{SUMMARY}"])}


def departed(files, round_name="v6.1"):
    found = curate(files, round_name)["findings"].select("code", "message").rows()
    return [(code, message) for code, message in found if code in CODES]


@pytest.mark.parametrize(
    ("setting", "value", "code", "words"),
    [
        ("generated_samples_per_query", 660, "too_few_samples", "660 samples, where the rules ask 24,576"),
        ("effective_performance_sample_count", 64, "too_few_samples", "64 different samples"),
        ("effective_min_duration_ms", 60_000, "run_too_short", "60 s, where the rules ask 600 s"),
        ("effective_performance_issue_same", True, "load_differs", "one sample again and again"),
        ("effective_performance_issue_unique", True, "load_differs", "only once"),
        ("effective_test_mode", "FindPeakPerformance", "load_differs", "peak rate"),
    ],
)
def test_a_setting_that_the_rules_fix_is_a_caveat_at_its_line(setting, value, code, words):
    files = logged(OFFLINE, Run("Offline", 100, 290), **{setting: value})
    tables = curate(files)
    (finding,) = findings(tables, code)
    assert words in finding["message"] and tables["results"]["caveats"].item() == code
    assert setting in files[finding["path"]].splitlines()[finding["line"] - 1]


@pytest.mark.parametrize(
    ("directory", "round_name", "values"),
    [
        (OFFLINE.replace("closed", "open"), "v6.0", {"generated_samples_per_query": 660}),
        (OFFLINE.replace("llama2-70b-99", "e2e-rag-qna"), "v6.1", {"effective_min_duration_ms": 0}),
        (OFFLINE.replace("llama2-70b-99", "whisper"), "v6.0", {"generated_samples_per_query": 1633}),
        (SERVER, "v6.0", {"effective_min_duration_ms": 10_000, "effective_min_query_count": 270_336}),
    ],
)
def test_what_the_rules_allow_is_no_departure(directory, round_name, values):
    assert departed(logged(directory, Run(directory.split("/")[-1], 100, 290), **values), round_name) == []


def test_a_multistream_query_has_eight_samples():
    files = logged("closed/Acme/results/box/resnet/MultiStream", Run("MultiStream"), effective_samples_per_query=4)
    assert departed(files) == [("load_differs", "a query has 4 samples, where the rules ask 8")]


@pytest.mark.parametrize(
    ("scenario", "asked"),
    [
        ("Server", "the poisson pattern"),
        ("Offline", "the max_throughput pattern"),
        ("SingleStream", "one query at a time"),
    ],
)
def test_a_closed_loop_is_no_scenarios_load(scenario, asked):
    pattern = {"load_pattern": {"type": "concurrency", "target_concurrency": 512}}
    summary = endpoints_summary(run_config=pattern, n_samples_issued=4388)
    files = {f"closed/Acme/results/box/deepseek-r1/{scenario}/performance/result_summary.json": summary}
    assert departed(files) == [("load_differs", f"it ran at a fixed concurrency of 512, where {scenario} has {asked}")]
    assert "lasted 10 s" in findings(curate(files, "v6.1"), "run_seems_short")[0]["message"]


@pytest.mark.parametrize(
    ("files", "statistic"),
    [
        (logged(BERT, Run("SingleStream"), effective_target_latency_percentile=0.99), "p99_estimate"),
        (summarised(BERT, Run("SingleStream"), "90th", "99.0th"), "p99_estimate"),
        (summarised(BERT, Run("SingleStream"), "90th", "95.0th"), "p95_estimate"),
        (summarised(BERT.replace("Single", "Multi"), Run("MultiStream"), "99th", "90th"), "p90_estimate"),
    ],
)
def test_an_estimate_of_another_percentile_has_a_lane_of_its_own(files, statistic):
    (row,) = curate(files)["results"].to_dicts()
    assert row["score_statistic"] == row["lane_id"].split("/")[-1] == statistic
    assert "percentile_differs" in row["caveats"]


def test_a_server_run_that_was_judged_by_its_median_is_marked():
    files = logged(SERVER, Run("Server", 90, 290), effective_target_latency_percentile=0.5)
    assert departed(files) == [("percentile_differs", "the run was set to the p50 latency, where the rules fix p99")]


def test_token_latencies_of_zero_were_not_measured():
    tables = curate(result(SERVER, Run("Server", 90, 290, ttft_ms=0, tpot_ms=0)))
    columns = "ttft_p99_ms", "tpot_p99_ms", "ttft_limit_ms", "caveats"
    assert tables["results"].select(columns).row(0) == (None, None, 2000, "latency_not_measured")
    assert set(tables["latencies"].filter(metric="ttft")["statistic"]) == {"limit"}


MORE = " * Run unsuccessful.\n * Would need to run at least 269 more queries,\n if all are quick."
INVALID = Run("Server", 90, 290, valid=False)


@pytest.mark.parametrize(
    "files",
    [
        logged(
            SERVER, INVALID, early_stopping_met=False, result_min_duration_met=False, early_stopping_tpot_result=MORE
        ),
        summarised(
            SERVER,
            INVALID,
            "INVALID\n",
            "INVALID\n  Min duration satisfied : NO\n  Early stopping satisfied: NO\nRecommendations:\n"
            f"TTFT Early Stopping Result:\n * Run successful.\nTPOT Early Stopping Result:\n{MORE}\n\n",
        ),
    ],
)
def test_an_invalid_run_has_the_logs_own_reasons(files):
    assert findings(curate(files), "run_invalid")[0]["message"] == (
        "LoadGen says that the run is INVALID. The minimum duration was not met. Early stopping: Run unsuccessful. "
        "Would need to run at least 269 more queries, if all are quick"
    )


def test_a_run_with_too_few_queries_for_an_estimate_says_so():
    said = " * Only processed 34 queries. * Need at least 64."
    tables = curate(logged(BERT, Run("SingleStream"), early_stopping_latency_ss=0, early_stopping_result=said))
    assert tables["results"].is_empty()
    assert findings(tables, "result_unreadable")[0]["message"].endswith("Only processed 34 queries. Need at least 64")


@pytest.mark.parametrize(
    ("test", "runs", "verdict"),
    [
        ("TEST04", {"TEST04/performance/run_1": "0"}, "inconclusive"),
        ("TEST04", {"TEST04/performance/run_1": "1"}, "pass"),
        ("TEST04", {"TEST04/performance/run_1": "0", "TEST04/audit": "1"}, "pass"),
        ("TEST04", {}, "pass"),
        ("TEST04-A", {"TEST04-A/performance/run_1": "false", "TEST04-B/performance/run_1": "true"}, "pass"),
        ("TEST04-A", {"TEST04-A/performance/run_1": "false", "TEST04-B/performance/run_1": "false"}, "inconclusive"),
    ],
)
def test_a_caching_test_passes_only_if_it_repeated_a_sample(test, runs, verdict):
    files = result(BERT, Run("SingleStream")) | {f"{BERT}/{test}/verify_performance.txt": "TEST PASS\n"}
    for folder, setting in runs.items():
        files[f"{BERT}/{folder}/mlperf_log_summary.txt"] = f"performance_issue_same : {setting}\n"
    assert curate(files)["compliance"].select("test_name", "verdict").rows() == [(test, verdict)]


def test_a_run_is_held_to_the_rules_limit_and_not_to_its_own():
    directory = "closed/Acme/results/box/resnet/Server"
    tables = curate(logged(directory, Run("Server", latency_ms=40), effective_target_latency_ns=50_000_000))
    assert "40.00 ms, over the bound of 15 ms" in findings(tables, "latency_bound_missed")[0]["message"]


V6_SEED = 2465351861681999779
EQUAL_ISSUE = "effective_sample_concatenate_permutation"


def settings_unlike(files, round_name):
    return [finding["message"] for finding in findings(curate(files, round_name), "setting_differs")]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"effective_qsl_rng_seed": V6_SEED + 1}, "seeds are not those of v6.0"),
        ({"effective_schedule_rng_seed": 16159082839903944936}, "seeds are those of v6.1"),
        ({EQUAL_ISSUE: False}, "equal-issue mode was off"),
        ({EQUAL_ISSUE: True, "result_query_count": 6000}, "6,000 queries, too few to issue each"),
        ({"requested_server_tpot_latency": 300_000_000}, "TPOT limit was set to 300 ms, where the rules fix 200"),
    ],
)
def test_seeds_limits_and_equal_issue_are_checked(values, words):
    (message,) = settings_unlike(logged(SERVER, Run("Server", 500, 290), **values), "v6.0")
    assert words in message


@pytest.mark.parametrize(
    ("directory", "round_name", "values"),
    [
        (SERVER, "v6.0", {"effective_qsl_rng_seed": V6_SEED, EQUAL_ISSUE: True}),
        (SERVER, "v7.0", {"effective_qsl_rng_seed": 1}),
        (SERVER.replace("closed", "open"), "v6.0", {EQUAL_ISSUE: False, "requested_server_ttft_latency": 1}),
    ],
)
def test_what_the_rules_allow_or_the_catalog_lacks_is_no_departure(directory, round_name, values):
    assert settings_unlike(logged(directory, Run("Server", 500, 290), **values), round_name) == []


@pytest.mark.parametrize(("seed", "count"), [(42, 1), (16159082839903944936, 0)])
def test_the_endpoints_harness_has_the_same_seeds(seed, count):
    summary = endpoints_summary(run_config={"scheduler_random_seed": seed})
    files = {"closed/Acme/results/box/deepseek-r1/Offline/performance/result_summary.json": summary}
    assert len(settings_unlike(files, "v6.1")) == count


@pytest.mark.parametrize(("round_name", "count"), [("v1.0", 1), ("v2.0", 0)])
def test_a_least_number_of_queries_holds_until_early_stopping(round_name, count):
    files = logged(BERT, Run("SingleStream"), effective_min_query_count=100)
    assert [code for code, _ in departed(files, round_name)] == ["too_few_samples"] * count


@pytest.mark.parametrize(("kept", "dropped"), [(DETAIL, SUMMARY), (SUMMARY, DETAIL)])
def test_a_log_of_two_runs_gives_no_row(kept, dropped):
    files = result(OFFLINE, Run("Offline", 100, 290))
    files[f"{OFFLINE}/{kept}"] += result(SERVER, Run("Server", 90, 290))[f"{SERVER}/{kept}"]
    del files[f"{OFFLINE}/{dropped}"]
    tables = curate(files)
    assert tables["results"].is_empty() and "more than one run" in findings(tables, "result_unreadable")[0]["message"]


def test_too_few_samples_are_found_where_an_accuracy_pass_came_first():
    files = logged(OFFLINE, Run("Offline", 100, 290), generated_samples_per_query=64, effective_samples_per_query=660)
    files[f"{OFFLINE}/{DETAIL}"] += ':::MLLOG {"key": "generated_samples_per_query", "value": 660}\n'
    assert departed(files) == [("too_few_samples", "the run has 660 samples, where the rules ask 24,576")]
