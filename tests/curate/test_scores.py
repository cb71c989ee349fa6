"""Each era's score rule, on made-up trees."""

import pytest

from inferledger.catalog.rounds import known_rounds
from inferledger.demo.logs import Run, summary_log
from support.trees import DETAIL, OFFLINE, SERVER, SUMMARY, curate, findings, only_row, result

HOME = "closed/Acme/results/box"


def scored(round_name, model, scenario, run):
    row = only_row(result(f"{HOME}/{model}/{scenario}", run), round_name)
    return pytest.approx(row["score"]), row["score_unit"], row["score_statistic"]


def test_the_catalog_has_all_fourteen_rounds():
    assert " ".join(known_rounds()) == "v0.5 v0.7 v1.0 v1.1 v2.0 v2.1 v3.0 v3.1 v4.0 v4.1 v5.0 v5.1 v6.0 v6.1"


@pytest.mark.parametrize("round_name", known_rounds())
def test_the_default_rules(round_name):
    early, completed = round_name < "v2.0", round_name >= "v4.1"
    found = {
        name: scored(round_name, "resnet50", name, Run(name))
        for name in ("Offline", "Server", "SingleStream", "MultiStream")
    }
    assert found == {
        "Offline": (100, "samples/s", "throughput"),
        "Server": (100, "queries/s", "completed_rate") if completed else (101, "queries/s", "scheduled_rate"),
        "SingleStream": (8, "ms", "p90") if early else (8.5, "ms", "p90_estimate"),
        "MultiStream": (8, "streams", "streams") if early else (10.5, "ms", "p99_estimate"),
    }


@pytest.mark.parametrize(
    ("round_name", "model", "scenario", "expected"),
    [
        ("v4.0", "llama2-70b-99", "Offline", (29000, "tokens/s", "throughput")),
        ("v4.0", "llama2-70b-99", "Server", (100, "queries/s", "completed_rate")),
        ("v5.0", "llama2-70b-99.9", "Server", (29000, "tokens/s", "completed_rate")),
        ("v5.0", "llama3_1-405b", "Offline", (29000, "tokens/s", "throughput")),
        ("v3.1", "gptj-99", "Server", (101, "queries/s", "scheduled_rate")),
        ("v3.1", "gpt3-99", "Offline", (100, "samples/s", "throughput")),
        ("v5.1", "whisper", "Offline", (29000, "tokens/s", "throughput")),
        ("v5.1", "llama3.1-8b-edge", "SingleStream", (8, "ms", "p90")),
        ("v6.0", "qwen3-vl-235b-a22b", "Offline", (100, "samples/s", "throughput")),
        ("v6.1", "e2e-rag-qna", "Offline", (100, "samples/s", "throughput")),
        ("v6.1", "mixtral-8x7b", "Offline", (29000, "tokens/s", "throughput")),
    ],
)
def test_benchmarks_with_rules_of_their_own(round_name, model, scenario, expected):
    assert scored(round_name, model, scenario, Run(scenario, 100, 290)) == expected


@pytest.mark.parametrize("round_name", ["v4.1", "v5.0"])
def test_gptj_tokens_are_a_constant(round_name):
    files = result(f"{HOME}/gptj-99/Offline", Run("Offline", 100, 69))
    files = {path: text.replace("result_tokens", "result_inferred_tokens") for path, text in files.items()}
    row = only_row(files, round_name)
    assert (row["score"], row["score_unit"], row["token_basis"]) == (6900, "tokens/s", "constant")


def test_the_interactive_benchmarks_of_v5_0_join_the_later_lane():
    run = Run("Server", 100, 290, limits_ms=(450, 40))
    old = only_row(result(f"{HOME}/llama2-70b-interactive-99.9/Server", run), "v5.0")
    new = only_row(result(f"{HOME}/llama2-70b-99/Interactive", run), "v5.1")
    assert (old["benchmark"], old["scenario"], old["score"]) == ("llama2-70b-interactive-99.9", "Interactive", 29000)
    assert (old["derived_from_scenario"], new["derived_from_scenario"]) == (None, None)
    assert old["lane_id"] == new["lane_id"]


@pytest.mark.parametrize(("round_name", "score", "run"), [("v0.7", 90.9, "run_3"), ("v1.0", 101, "run_1")])
def test_five_server_runs(round_name, score, run):
    directory = f"{HOME}/bert-99/Server"
    files = result(directory, Run("Server"))
    for number, rate in enumerate([95, 90, 110, 120], 2):
        files[f"{directory}/{SUMMARY}".replace("run_1", f"run_{number}")] = summary_log(Run("Server", rate))
    row = only_row(files, round_name)
    assert row["score"] == score
    assert f"/{run}/" in row["source_path"]


@pytest.mark.parametrize(
    ("scenario", "logged", "score"),
    [("Offline", "SingleStream", 100), ("MultiStream", "SingleStream", 84), ("Offline", "MultiStream", 8 / 0.006)],
)
def test_derived_results_are_scored_and_marked(scenario, logged, score):
    row = only_row(result(f"{HOME}/resnet50/{scenario}", Run(logged)), "v2.1")
    assert (row["score"], row["scenario"], row["derived_from_scenario"]) == (pytest.approx(score), scenario, logged)
    assert row["latency_p99_ms"] is None


def test_a_log_that_nothing_derives_from_is_a_finding():
    tables = curate(result(f"{HOME}/resnet50/Server", Run("Offline")))
    assert tables["results"].is_empty()
    assert "scenario is Offline" in findings(tables, "result_unreadable")[0]["message"]


def test_every_per_sample_and_per_accelerator_column():
    files = result(OFFLINE.replace("Offline", "Server"), Run("Server", 400, 300), per_node=4, nodes=2)
    path = next(path for path in files if path.endswith("accuracy.txt"))
    row = only_row(files | {path: files[path].replace("300", "296")})
    expected = {
        "samples_per_second": 400,
        "tokens_per_second": 120_000,
        "tokens_per_sample": 296,
        "measured_tokens_per_sample": 300,
        "implied_samples_per_second": 120_000 / 296,
        "normalized_tokens_per_second": 400 * 294.45,
        "accelerator_count": 8,
        "node_count": 2,
        "samples_per_second_per_accelerator": 50,
        "tokens_per_second_per_accelerator": 15_000,
        "accelerator_seconds_per_sample": 0.02,
        "latency_p99_ms": 10,
        "ttft_p99_ms": 400,
        "tpot_p99_ms": 35,
        "ttft_limit_ms": 2000,
        "tpot_limit_ms": 200,
        "round_order": 600,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("others", [0, 1, 40])
def test_a_value_does_not_depend_on_the_rows_computed_with_it(others):
    files = {}
    for number in range(others + 1):
        files |= result(f"{HOME}{number}/resnet50/Server", Run("Server", latency_ms=136596.635604))
    assert set(curate(files)["results"]["latency_p99_ms"]) == {136596635604 / 1e6}


def test_the_summary_serves_where_the_detail_log_is_absent():
    files = result(OFFLINE, Run("Offline", 100, 290))
    del files[f"{OFFLINE}/{DETAIL}"]
    tables = curate(files)
    assert tables["results"].select("score", "source_path").row(0) == (29000, f"{OFFLINE}/{SUMMARY}")
    assert findings(tables, "summary_used")


def test_an_unknown_round_takes_the_newest_rules():
    tables = curate(result(OFFLINE, Run("Offline", 100, 290)), "v10.0")
    assert tables["results"].select("score", "round_order", "meets_accuracy_target").row(0) == (29000, 1000, True)
    assert "scored as v6.1" in findings(tables, "round_unknown")[0]["message"]


@pytest.mark.parametrize(("length", "score", "unit"), [(None, 100, "samples/s"), (50, 5000, "tokens/s")])
def test_an_unknown_benchmark_keeps_its_row_and_rates(length, score, unit):
    tables = curate(result(f"{HOME}/llama9-2t-99/Offline", Run("Offline", 100, length)), "v6.1")
    columns = ["benchmark", "benchmark_family", "score", "score_unit", "samples_per_second_per_accelerator"]
    assert tables["results"].select(columns).row(0) == ("llama9-2t-99", "llama9-2t", score, unit, 12.5)
    assert "assumed" in findings(tables, "benchmark_unknown")[0]["message"]


def lanes(*directories):
    files = {}
    for directory in directories:
        files |= result(directory, Run("Offline", 100, 290))
    rows = curate(files)["results"].select("result_dir", "lane_id", "is_primary").rows()
    return len({lane for _, lane, _ in rows}), [directory for directory, _, is_primary in rows if is_primary]


def test_one_run_under_two_tiers_is_primary_in_the_stricter():
    tiers = [f"{HOME}/llama2-70b-{tier}/Offline" for tier in ("99", "99.9")]
    assert lanes(*tiers) == (1, tiers[1:])


def test_one_run_under_two_systems_is_primary_in_the_lowest_path():
    assert lanes(OFFLINE.replace("box", "crate"), OFFLINE) == (1, [OFFLINE])


@pytest.mark.parametrize(
    "directories",
    [
        [f"{HOME}/bert-99.9/Offline", f"{HOME}/bert-99/Offline"],
        [OFFLINE, OFFLINE.replace("closed", "network"), OFFLINE.replace("closed", "open")],
        ["open/Acme/results/box/efficientnet-b0/Offline", "open/Acme/results/box/mobilenet-v2/Offline"],
    ],
)
def test_what_may_not_be_compared_is_in_different_lanes(directories):
    assert lanes(*directories) == (len(directories), directories)


def test_the_server_token_rate_of_v4_0_is_in_the_summary_alone():
    files = result(SERVER, Run("Server", 90, 290))
    lines = files[f"{SERVER}/{DETAIL}"].splitlines(keepends=True)
    files[f"{SERVER}/{DETAIL}"] = "".join(line for line in lines if "result_completed_tokens_per_second" not in line)
    tables = curate(files, "v4.0")
    assert tables["results"].select("score", "score_unit", "tokens_per_second").row(0) == (90, "queries/s", 26100)
    assert not findings(tables, "summary_used")
