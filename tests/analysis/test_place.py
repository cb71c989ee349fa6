import json

import polars as pl
import pytest
from pytest import approx

import inferledger
from inferledger.analysis.runs import read_results
from inferledger.demo.logs import Run, detail_log, summary_log
from support.cli import run
from support.datasets import contents
from support.real_loadgen import run_loadgen
from support.trees import endpoints_accuracy, endpoints_summary

DETAIL, SUMMARY = "mlperf_log_detail.txt", "mlperf_log_summary.txt"
OWN = Run("Server", 380, 280)
"""On eight accelerators it falls between the market's first run, at 50 samples/s each, and its second, at 45."""
CLOSED_LOOP = {"load_pattern": {"type": "concurrency", "target_concurrency": 512}}
SUMMARY_TEXT, DETAIL_TEXT = summary_log(OWN), detail_log(OWN)


@pytest.fixture
def place(market, tmp_path):
    def with_files(files, *options, logs="", benchmark="llama2-70b", accelerator="B200", code=0):
        for name, text in files.items():
            (tmp_path / "logs" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "logs" / name).write_text(text)
        machine = ["--benchmark", benchmark, "--accelerator", accelerator, "--count", 8]
        return run("place", tmp_path / "logs" / logs, "--dataset", market, *machine, *options, code=code)

    return with_files


@pytest.fixture
def placed(place):
    return lambda files, *options, **more: json.loads(place(files, "--json", *options, **more).stdout)


def unlike(placement):
    return {difference["setting"]: difference["yours"] for difference in placement["differences"]}


@pytest.mark.parametrize(
    ("files", "logs"),
    [
        ({DETAIL: DETAIL_TEXT, SUMMARY: SUMMARY_TEXT, "console.log": SUMMARY_TEXT}, ""),
        ({f"a/b/{DETAIL}": DETAIL_TEXT}, ""),
        ({SUMMARY: SUMMARY_TEXT}, SUMMARY),
        ({"tuesday.txt": SUMMARY_TEXT, "notes.txt": "It went well.\n"}, ""),
        ({"pasted": DETAIL_TEXT}, "pasted"),
    ],
)
def test_a_run_is_placed_from_any_layout(placed, files, logs):
    placement = placed(files, logs=logs)
    assert placement["lane_id"] == "closed/llama2-70b/Server/tokens_per_second/completed_rate"
    assert (placement["rank"], placement["ranked_runs"], placement["verified"]) == (2, 5, False)
    assert (placement["samples_per_second_per_accelerator"], placement["is_valid"]) == (47.5, True)
    assert "/fast/" in placement["best_on_accelerator"]["result_id"]
    assert placement["best_on_accelerator"]["ratio"] == approx(0.95)


def test_the_text_gives_the_gap_and_the_dataset_is_not_written(place, market):
    before = contents(market)
    text = place({SUMMARY: SUMMARY_TEXT}).stdout
    assert "place 2, against 5" in text and "5.0% slower" in text and "unverified" in text
    assert contents(market) == before


def test_a_tie_does_not_beat_it_and_the_filters_are_those_of_rank(placed):
    assert placed({SUMMARY: summary_log(Run("Server", 360, 280))})["rank"] == 2
    assert placed({SUMMARY: SUMMARY_TEXT}, "--availability", "any")["rank"] == 3


def test_a_latency_scenario_is_placed_by_score(placed):
    log = detail_log(Run("SingleStream", 300, latency_ms=3))
    placement = placed({DETAIL: log}, benchmark="resnet50", accelerator="H200 SXM")
    assert (placement["rank"], placement["best_on_accelerator"]["ratio"]) == (2, approx(2 / 3))


def test_each_way_in_which_a_run_is_unlike_an_official_one_is_named(placed):
    odd = Run("Server", 380, 20, ttft_ms=2500, limits_ms=(3000, 200), valid=False)
    placement = placed({DETAIL: detail_log(odd)})
    assert unlike(placement) == {
        "is_valid": False,
        "ttft_limit_ms": 3000,
        "ttft_p99_ms": 2500,
        "measured_tokens_per_sample": 20,
    }
    assert placement["latencies"][0] == {"metric": "TTFT", "p99_ms": 2500, "limit_ms": 2000, "is_within_limit": False}


def test_interactive_is_told_by_its_limits(placed):
    log = summary_log(Run("Server", 80, 290, limits_ms=(450, 40)))
    assert placed({SUMMARY: log}, "--round", "v5.0")["scenario"] == "Interactive"
    assert unlike(placed({SUMMARY: log}, "--scenario", "server"))["tpot_limit_ms"] == 40


def test_an_endpoints_run_is_placed_with_its_duration(placed):
    placement = placed({"result_summary.json": endpoints_summary("poisson")})
    assert (placement["harness"], placement["scenario"], placement["rank"]) == ("endpoints", "Server", 4)
    assert unlike(placement) == {"duration_ms": 10_000}


def test_an_accelerator_that_no_round_has_is_placed_too(placed):
    placement = placed({SUMMARY: SUMMARY_TEXT}, accelerator="Our Own B2000")
    assert (placement["rank"], placement["best_on_accelerator"]) == (2, None)
    assert any("The nearest are: NVIDIA B200" in note for note in placement["notes"])


def test_several_runs_are_each_placed_and_the_rest_is_accounted_for(place):
    files = {
        f"first_{SUMMARY}": SUMMARY_TEXT,
        f"second_{SUMMARY}": summary_log(Run("Offline", 480, 280)),
        f"third_{SUMMARY}": "",
        f"TEST06/{SUMMARY}": SUMMARY_TEXT,
    }
    done = place(files, "--json")
    assert [(each["scenario"], each["rank"]) for each in json.loads(done.stdout)] == [("Server", 2), ("Offline", 1)]
    assert "the log is empty" in done.stderr and "compliance test" in done.stderr


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "can't be read"),
        ({"notes.txt": "Nothing here.\n"}, "holds no log of a timed run"),
        ({"accuracy_results.json": endpoints_accuracy(80)}, "accuracy run"),
        ({DETAIL: DETAIL_TEXT[:300]}, "cut short"),
        ({DETAIL: DETAIL_TEXT[:-30]}, "cut short"),
        ({DETAIL: DETAIL_TEXT[: DETAIL_TEXT.index(':::MLLOG {"key": "result_min_latency_ns"')]}, "cut short"),
        ({SUMMARY: SUMMARY_TEXT[: SUMMARY_TEXT.index("Min latency")]}, "cut short"),
        ({"result_summary.json": endpoints_summary("poisson")[:-150]}, "cut short"),
        ({SUMMARY: summary_log(Run("Server", 380))}, "the log counts no tokens"),
        ({SUMMARY: summary_log(Run("SingleStream", 5))}, "has no SingleStream run of llama2-70b"),
        ({SUMMARY: summary_log(Run("Offline", 480, 280)) + SUMMARY_TEXT}, "more than one run"),
        ({"result_summary.json": endpoints_summary(run_config=CLOSED_LOOP)}, "fixed concurrency of 512"),
        ({"result_summary.json": endpoints_summary() * 2}, "more than one run"),
        ({"runs.json": f"[{endpoints_summary()}, {endpoints_summary()}]"}, "more than one run"),
        ({"console.log": DETAIL_TEXT + DETAIL_TEXT}, "more than one run"),
        ({"out.json": '{"request_throughput": 9.5, "mean_ttft_ms": 80}'}, "vLLM's serving benchmark"),
        ({"result_summary.json": '{"request_throughput": 9.5, "mean_ttft_ms": 80}'}, "vLLM's serving benchmark"),
        ({"out.jsonl": '{"request_throughput": 9.5, "mean_e2e_latency_ms": 80}\n'}, "SGLang"),
        ({"profile.csv": "Metric,avg\nTime To First Token (ms),80\nInter Token Latency (ms),9\n"}, "GenAI-Perf"),
    ],
)
def test_what_cannot_be_placed_gets_its_cause(place, files, message):
    failed = place(files, code=2)
    assert message in failed.stderr and not failed.stdout


def test_a_real_loadgen_run_gets_its_own_figures_and_its_short_duration_is_named(market, tmp_path):
    folder = run_loadgen(tmp_path / "run", "Server", tokens=280)
    records = [json.loads(line.removeprefix(":::MLLOG ")) for line in (folder / DETAIL).read_text().splitlines()]
    logged = {record["key"]: record["value"] for record in records}
    machine = {"benchmark": "llama2-70b", "accelerator": "B200", "count": 2}
    for logs in (folder, folder / SUMMARY):
        (placement,) = inferledger.place(inferledger.open(market), logs, **machine).runs
        rate = logged["result_completed_samples_per_sec"]
        assert placement.samples_per_second_per_accelerator == approx(rate / 2, abs=0.01)
        assert placement.is_valid == (logged["result_validity"] == "VALID")
        assert {each.setting: each.yours for each in placement.differences}["min_duration_ms"] == 100


@pytest.mark.parametrize("logs", ["", SUMMARY])
def test_a_real_accuracy_run_is_refused(place, tmp_path, logs):
    run_loadgen(tmp_path / "logs", "Server", tokens=280, mode="AccuracyOnly")
    assert "accuracy run" in place({}, logs=logs, code=2).stderr


def test_a_latency_is_judged_by_its_estimate_as_a_build_judges_it(place, placed):
    ttft = {"percentiles": {"99.0": 1.9e9}, "early_stopping_percentiles": {"99.0": 2.15e9}}
    files = {"result_summary.json": endpoints_summary("poisson", ttft=ttft)}
    placement = placed(files)
    assert placement["latencies"][0] == {"metric": "TTFT", "p99_ms": 1900, "limit_ms": 2000, "is_within_limit": False}
    assert (unlike(placement)["ttft_p99_ms"], placement["is_comparable"]) == (2150, False)
    text = place(files).stdout
    assert text.startswith("Your run doesn't compare") and "OVER, by the early-stopping estimate" in text


def test_other_seeds_are_named_and_leave_the_run_comparable(placed):
    placement = placed({SUMMARY: SUMMARY_TEXT + "qsl_rng_seed : 2085463073848966840\n"})
    assert [each["message"] for each in placement["differences"]] == [
        "The random seeds are those of v6.1, not of v6.0."
    ]
    assert placement["is_comparable"]


@pytest.mark.parametrize("options", [(), ("--verbose",)])
def test_the_answer_fits_120_columns(place, options):
    odd = Run("Server", 380, 20, ttft_ms=2500, limits_ms=(3000, 200), valid=False)
    text = place({DETAIL: detail_log(odd)}, *options).stdout
    assert text.startswith("Your run is not valid") and ("Lane:" in text) == bool(options)
    assert max(len(line) for line in text.splitlines() if DETAIL not in line) <= 120


def test_a_notebook_shows_tables_and_escapes_the_users_text(market, tmp_path):
    (tmp_path / SUMMARY).write_text(SUMMARY_TEXT)
    machine = {"benchmark": "llama2-70b", "accelerator": "<i>Ours", "count": 8}
    html = inferledger.place(inferledger.open(market), tmp_path, **machine)._repr_html_()
    assert "place 2" in html and ">47.5</td>" in html and "<i>" not in html


def test_the_best_on_the_accelerator_is_of_this_round_or_an_earlier_one(placed, monkeypatch):
    def with_a_faster_past(release):
        rate = pl.col("samples_per_second_per_accelerator")
        return read_results(release).with_columns(rate * pl.when(round="v6.0").then(1).otherwise(10))

    files, machine = {SUMMARY: SUMMARY_TEXT}, {"accelerator": "H200 SXM"}
    assert placed(files, "--round", "v5.0", **machine)["best_on_accelerator"]["round"] == "v5.0"
    monkeypatch.setattr("inferledger.analysis.placing.placement.read_results", with_a_faster_past)
    placement = placed(files, **machine)
    best, of_round = placement["best_on_accelerator"], placement["best_in_round"]
    assert (best["round"], best["ratio"]) == ("v5.0", approx(0.475))
    assert (of_round["round"], of_round["ratio"]) == ("v6.0", approx(3.8))
