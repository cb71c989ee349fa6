import json
import os
import re

import pytest
from pytest import approx

import inferledger
from inferledger.errors import UsageError
from inferledger.schema import RESULTS
from support.cli import run, run_process

LLAMA = ("--benchmark", "llama2-70b", "--scenario", "Server")
DEFAULT = ["fast", "rack", "terse", "wordy", "single", "cpu"]


@pytest.fixture
def rank(market):
    return lambda *arguments, code=0: run("rank", "--dataset", market, *arguments, code=code)


@pytest.fixture
def systems(rank):
    return lambda *arguments: [row["system_id"] for row in json.loads(rank(*arguments, "--json").stdout)]


def test_json_is_whole_rows_best_first_and_stderr_accounts_for_the_rest(rank):
    done = rank(*LLAMA, "--json")
    rows = json.loads(done.stdout)
    assert [row["system_id"] for row in rows] == DEFAULT
    assert list(rows[0]) == RESULTS.column_names
    assert [line.strip() for line in done.stderr.splitlines()[:7]] == [
        "Left out 7 of 13 results:",
        "2 not in the closed division (--division)",
        "1 not available (--availability)",
        "1 not valid (--include-invalid)",
        "1 absent from the official table (--include-unofficial)",
        "1 differing from the official table (--include-unofficial)",
        "1 repeating a run that is filed more than once",
    ]


def test_a_runs_row_is_chosen_after_filtering(rank):
    rows = {row["system_id"]: row for row in json.loads(rank(*LLAMA, "--json").stdout)}
    assert (rows["fast"]["accuracy_tier"], rows["fast"]["is_primary"]) == ("99.9", True)
    assert (rows["wordy"]["accuracy_tier"], rows["wordy"]["is_primary"]) == ("99", False)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--tier 99", DEFAULT),
        ("--tier 99.9", ["fast"]),
        ("--accelerator b200", ["fast"]),
        ("--accelerator H200", ["terse", "wordy", "single"]),
        ("--accelerator NVIDIA-H200-SXM-141GB --accelerator GB200", ["rack", "wordy", "single"]),
        ("--count 8", ["fast", "terse", "wordy"]),
        ("--count 0", ["cpu"]),
        ("--count 3", []),
        ("--precision FP4", ["fast", "rack"]),
        ("--precision float8 --count 8", ["terse", "wordy"]),
        ("--max-ttft-ms 400", DEFAULT[1:]),
        ("--max-ttft-ms 1000 --max-tpot-ms 100", DEFAULT[2:]),
        ("--best-per-accelerator", DEFAULT[:4]),
        ("--best-per-accelerator --count 1", ["single"]),
        ("--availability Preview", ["soon"]),
        ("--availability any", ["soon", *DEFAULT]),
        ("--include-invalid", ["broken", *DEFAULT]),
        ("--include-unofficial", ["disputed", *DEFAULT]),
        ("--division open --model LLAMA2-70b-99", ["pruned"]),
        ("--round 5.0", ["single"]),
    ],
)
def test_filters(systems, options, expected):
    assert systems(*LLAMA, *options.split()) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--benchmark LLAMA2_70B --scenario server", DEFAULT),
        ("--benchmark llama2-70b-99.9 --scenario Server", ["fast"]),
        ("--benchmark llama2-70b --scenario Interactive --round v5.0", ["single"]),
        ("--benchmark bert-99", ["fast"]),
        ("--benchmark bert --tier 99.9", ["fast"]),
        ("--benchmark resnet50 --scenario single-stream", ["single", "wordy"]),
        ("--benchmark resnet --round v1.0", ["single"]),
        ("--lane open/llama2-70b/Server/tokens_per_second/completed_rate/llama2-70b+pruned", ["pruned"]),
    ],
)
def test_ways_to_name_a_lane(systems, options, expected):
    assert systems(*options.split()) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--benchmark bert", "2 lanes, which can't be ranked against each other. Choose one with --tier"),
        ("--benchmark llama2-70b --scenario Server --division open", "--model or --lane:\n  open/llama2-70b/"),
        ("", "Give --benchmark. v6.0 has: 3d-unet, bert,"),
        ("--benchmark llama2-70b", "Give --scenario. v6.0 llama2-70b has: Offline, Server."),
        ("--benchmark lama", "no benchmark 'lama' in v6.0"),
        ("--benchmark whisper --round v5.0", "It is in v6.0"),
        ("--benchmark whisper --round v3.0", "no round v3.0. It has: v1.0, v4.0, v5.0, v6.0"),
        ("--benchmark whisper --scenario Server", "no scenario 'Server' in v6.0 whisper. There is: Offline"),
        ("--benchmark whisper --accelerator H2000", "The nearest are: NVIDIA H200"),
        ("--benchmark whisper --precision fp9", "There is: fp4, fp8"),
        ("--benchmark whisper --tier 99", "no accuracy tier '99'"),
        ("--benchmark whisper --max-ttft-ms 5", "logs no TTFT"),
        ("--benchmark llama2-70b --scenario Server --max-tpot-ms nan", "above 0"),
        ("--benchmark whisper --by cost", "--prices FILE"),
        ("--benchmark whisper --prices nowhere.csv", "nowhere.csv can't be read"),
        ("--lane closed", "no lane 'closed'"),
    ],
)
def test_wrong_calls(rank, options, message):
    failed = rank(*options.split(), code=2)
    assert message in failed.stderr and not failed.stdout


def test_the_table_shows_tokens_and_length_and_marks_what_is_derived(rank):
    text = rank(*LLAMA, "--availability", "any", "--verbose").stdout
    rows = {re.search(r"6\.0-(\w+)", row)[1]: row for row in re.split(r"\n(?=[-\d] )", text.split("\n\n")[1])[1:]}
    assert rows["fast"].split()[:9] == ["2", "8", "x", "B200", "50.00", "13,500", "270.0", "1,500", "150.0"]
    assert rows["soon"].endswith("preview")
    assert rows["cpu"].startswith("-") and "CPU-only: 900 samples/s" in rows["cpu"]
    assert "not verified by MLCommons" in text
    assert "derived from SingleStream" in rank("--benchmark", "resnet", "--scenario", "Offline").stdout
    assert "Each harness chooses what a token is" in rank("--benchmark", "whisper").stdout
    assert "No result of v6.0 passes" in rank(*LLAMA, "--count", "3").stdout


def test_it_leads_with_the_winner_and_keeps_the_account_for_verbose(rank):
    text = rank(*LLAMA, "--max-ttft-ms", "2,000").stdout
    assert text.startswith("In v6.0 llama2-70b Server, Acme's 8 x B200 is first of 5 runs with 50 samples/s per accel")
    assert "Left out 7 of 13 results." in text and "(--division)" not in text
    assert "2 not in the closed division (--division)" in rank(*LLAMA, "--verbose").stdout


def test_it_loads_nothing_slow(market):
    done = run_process("rank", "--dataset", market, *LLAMA, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "polars" in loaded
    assert not loaded & {"pyarrow", "duckdb", "dagster", "great_expectations", "pandas", "git"}


@pytest.fixture
def priced(rank, tmp_path):
    def with_prices(rows, *arguments, code=0):
        (tmp_path / "prices.csv").write_text("accelerator,price_per_gpu_hour\n" + rows)
        return rank("--prices", tmp_path / "prices.csv", *(arguments or LLAMA), "--json", code=code)

    return with_prices


def test_costs(priced):
    done = priced("b200,$9\nH200 NVL,$1.17\n")
    fields = "price_per_accelerator_hour", "currency", "cost_per_thousand_samples", "cost_per_million_tokens"
    assert [[row[name] for name in fields] for row in json.loads(done.stdout)[:3]] == [
        [9, "$", approx(0.05), approx(0.05 * 1000 / 270)],
        [None] * 4,
        [1.17, "$", approx(0.025), approx(0.025 * 1000 / 270)],
    ]
    assert "Read 'b200' as NVIDIA B200 SXM 180GB" in done.stderr
    assert "has no price for: NVIDIA GB200, NVIDIA H200 SXM 141GB." in done.stderr


def test_by_cost_puts_the_cheapest_first(priced):
    rows = json.loads(priced("b200,9\nH200 NVL,1.17\n", *LLAMA, "--by", "cost").stdout)
    assert [row["system_id"] for row in rows] == ["terse", "fast", "rack", "wordy", "single", "cpu"]


def test_prices_may_be_a_mapping(market):
    release, prices = inferledger.open(market), {"b200": 9, "H200 NVL": 1.17}
    rows = inferledger.rank(release, benchmark="llama2-70b", scenario="Server", prices=prices).rows
    assert set(rows["price_per_accelerator_hour"]) == {9, 1.17, None}
    rows = inferledger.size(release, benchmark="llama2-70b", rate=100, prices=prices).rows
    assert set(rows["price_per_accelerator_hour"]) == {9, 1.17, None}


def test_a_percentage_is_not_taken_for_a_share(market):
    with pytest.raises(UsageError, match=r"such as 0\.2"):
        inferledger.size(inferledger.open(market), benchmark="llama2-70b", rate=100, headroom=20)


def test_a_doubtful_name_prices_nothing(priced):
    done = priced("H200,3\nGB20,4\nNVIDIA,5\nB200,n/a\nTotal,12\n")
    assert {row["cost_per_million_tokens"] for row in json.loads(done.stdout)} == {None}
    said = " ".join(done.stderr.split())
    assert "line 2: 'H200' is not used: it could be NVIDIA H200 NVL 141GB or NVIDIA H200 SXM 141GB" in said
    assert "line 3: 'GB20' matches no accelerator of this release. Did you mean NVIDIA GB200?" in said
    assert "line 5: 'B200' has no price" in done.stderr


def test_prices_that_cannot_be_used(priced):
    assert "at 5, and line 2 at 4" in priced("B200,4\nNVIDIA B200 SXM 180GB,5\n", code=2).stderr
    assert "no throughput" in priced("B200,4\n", "--benchmark", "resnet", "--scenario", "SingleStream", code=2).stderr
