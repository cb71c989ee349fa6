import json

import pytest
from pytest import approx

import inferledger
from support.cli import run

B200, GB200 = "NVIDIA B200 SXM 180GB", "NVIDIA GB200"
H200, H200_NVL = "NVIDIA H200 SXM 141GB", "NVIDIA H200 NVL 141GB"


@pytest.fixture
def size(market):
    return lambda options, code=0: run("size", "--dataset", market, "--benchmark", *options.split(), code=code)


@pytest.fixture
def needs(size):
    def of(options):
        rows = json.loads(size(f"llama2-70b {options} --json").stdout)
        return [(row["accelerator"], row["accelerators_needed"], row["systems_needed"]) for row in rows]

    return of


def test_counts_are_of_whole_systems_and_the_fewest_come_first(needs):
    assert needs("--rate 500") == [(B200, 16, 2), (H200_NVL, 40, 5), (H200, 40, 5), (GB200, 72, 1)]
    assert needs("--rate 1,000") == needs("--rate 1000")


def test_a_slower_system_is_chosen_where_it_needs_fewer(size):
    def chosen(rate):
        rows = json.loads(size(f"llama2-70b --rate {rate} --json").stdout)
        (row,) = (row for row in rows if row["accelerator"] == H200)
        return row["system_id"], row["accelerators_needed"], row["accelerators_pro_rata"], row["fleet_memory_gb"]

    assert chosen(30) == ("single", 3, approx(2.5), 3 * 141)
    assert chosen(96) == ("wordy", 8, approx(7.68), 8 * 141)
    assert chosen(101) == ("single", 9, approx(101 / 12), 9 * 141)


def test_a_load_in_tokens_goes_by_each_runs_own_tokens(needs):
    assert needs("--tokens-per-second 120,000") == [(B200, 16, 2), (H200, 32, 4), (H200_NVL, 40, 5), (GB200, 72, 1)]


def test_users_are_the_requests_in_flight(market):
    release = inferledger.open(market)
    (in_flight,) = release.table("results").filter(system_id="rack")["concurrent_samples"]
    sizing = inferledger.size(release, benchmark="llama2-70b", users=2.5 * in_flight, accelerator="GB200")
    assert sizing.rows.select("accelerators_needed", "accelerators_pro_rata").row(0) == (216, approx(180))
    assert sizing.summary.endswith("the fewest is 216 x GB200, as Acme ran it at 8.33 tokens/s per user.")


def test_a_users_speed_leaves_out_slower_runs(size):
    options = "llama2-70b --users 100 --accelerator B200 --accelerator GB200 --min-tokens-per-user"
    fast, slow = json.loads(size(f"{options} 8 --json").stdout)
    assert (fast["accelerator"], fast["qualifies"]) == (GB200, True)
    assert (slow["nearest_miss"], slow["fleet_memory_gb"]) == ("6.67 tokens/s per user, under 8", None)
    assert "the best measured is 8.33 tokens/s per user, on GB200" in " ".join(size(f"{options} 50").stdout.split())


def test_a_near_miss_is_not_rounded_up_to_the_limit(market):
    sizing = inferledger.size(
        inferledger.open(market), benchmark="llama2-70b", users=5, accelerator="B200", min_tokens_per_user=6.67
    )
    assert "the best measured is 6.666667 tokens/s" in sizing.summary


def test_the_answer_leads_and_fits(size, tmp_path):
    (tmp_path / "prices.csv").write_text("accelerator,price_per_hour\nB200,9\nH200 SXM,3\nGB20,4\n")
    text = size(f"llama2-70b --rate 500 --prices {tmp_path / 'prices.csv'}").stdout
    assert " ".join(text.split()).startswith(
        "For 500 samples/s of llama2-70b, the fewest is 16 x B200, as Acme ran it, "
        "and the cheapest that you priced is 40 x H200 SXM (in doubt), at 120.00 an hour."
    )
    assert "'GB20' matches no accelerator" in " ".join(text.split())
    assert max(map(len, text.splitlines())) <= 120


def test_a_notebook_shows_the_sentence_and_a_row_for_each_accelerator(market):
    sizing = inferledger.size(inferledger.open(market), benchmark="llama2-70b", rate=500)
    page = sizing._repr_html_()
    assert sizing.summary in page and page.count("<tr>") == 1 + 4


@pytest.mark.parametrize("only", [None, "H200 SXM"])
def test_words_and_token_ids_get_no_cost_per_token(market, only):
    release = inferledger.open(market)
    question = {"benchmark": "whisper", "scenario": "Offline", "prices": {"H200 SXM": 3, "H200 NVL": 3}}
    question["accelerator"] = only
    for answer in (inferledger.size(release, rate=100, **question), inferledger.rank(release, **question)):
        assert set(answer.rows["cost_per_million_tokens"]) == {None}
        assert answer.rows.filter(accelerator=H200)["cost_per_thousand_samples"].item() == approx(3e3 / 3600 / 60)
        assert any("no cost per token" in note for note in answer.notes)


@pytest.mark.parametrize("headroom", ["20%", "0.2"])
def test_headroom_raises_the_rate(needs, headroom):
    assert needs(f"--rate 700 --headroom {headroom}") == needs("--rate 840")
    assert needs("--rate 840")[0] == (B200, 24, 3)


def test_an_accelerator_over_the_budget_is_listed_last_with_its_miss(size):
    *within, missed = json.loads(size("llama2-70b --rate 500 --max-ttft-ms 500 --json").stdout)
    assert [row["accelerator"] for row in within if row["qualifies"]] == [H200_NVL, H200, GB200]
    assert (missed["accelerator"], missed["qualifies"], missed["accelerators_needed"]) == (B200, False, None)
    assert missed["nearest_miss"] == "p99 TTFT is 1,500 ms, over 500 ms"
    text = " ".join(size("llama2-70b --rate 500 --max-ttft-ms 500 --verbose").stdout.split())
    assert missed["nearest_miss"] in text and missed["result_id"] in text and "the benchmark's prompts" in text


def test_earlier_rounds_and_interactive_count_but_not_a_scheduled_rate(size):
    def chosen(options):
        (row,) = json.loads(size(f"llama2-70b --rate 90 --count 1 {options} --json").stdout)
        return row["round"], row["scenario"], row["accelerators_needed"]

    assert chosen("") == ("v6.0", "Server", 8)
    assert chosen("--scenario Interactive") == ("v5.0", "Interactive", 10)
    assert chosen("--round v4.0 --round v5.0") == ("v5.0", "Server", 9)
    remarks = size("llama2-70b --rate 90 --verbose").stdout
    assert "1 of earlier rounds that score this benchmark in another way" in remarks


def test_offline_sizes_batch_work(needs):
    assert needs("--rate 500 --scenario offline") == [(B200, 16, 2)]


def test_costs_are_only_for_runs_within_the_budget(market, tmp_path):
    (tmp_path / "prices.csv").write_text("accelerator,price_per_hour\nB200,9\nH200 SXM,3\n")
    budget = {"benchmark": "llama2-70b", "rate": 510, "max_ttft_ms": 500}
    rows = inferledger.size(inferledger.open(market), prices=tmp_path / "prices.csv", **budget).rows
    costs = ["cost_per_hour", "systems_cost_per_hour", "cost_per_million_tokens"]
    assert rows.filter(accelerator=H200).select(costs).row(0) == approx((43 * 3, 43 * 3, 3e6 / 3600 / 3480))
    assert rows.filter(accelerator=B200).select(costs).row(0) == (None, None, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("llama2-70b --rate 0", "above 0"),
        ("llama2-70b --rate nan", "above 0"),
        ("llama2-70b --rate 5 --headroom 20", "write 20% or 0.2"),
        ("llama2-70b --rate 5 --headroom -0.5", "such as 0.2"),
        ("llama2-70b --rate 5 --scenario Offline --scenario Server", "can't be sized"),
        ("llama2-70b --rate 5 --scenario Offline --max-ttft-ms 5", "logs no TTFT"),
        ("llama2-70b", "Give the load to serve"),
        ("llama2-70b --rate 5 --users 5", "--rate and --users each state the whole load"),
        ("llama2-70b --users 0", "--users is 0"),
        ("llama2-70b --users 5 --min-tokens-per-user 0", "above 0"),
        ("llama2-70b --users 5 --scenario Offline", "how many users"),
        ("llama2-70b --rate 5 --scenario Offline --min-tokens-per-user 5", "a user's speed is unknown"),
        ("whisper --tokens-per-second 5 --scenario Offline", "don't count tokens alike"),
        ("resnet --tokens-per-second 5 --scenario Offline", "counts no tokens"),
        ("whisper --rate 5", "Give --scenario Offline"),
        ("bert --rate 5 --scenario Offline", "Choose one with --tier"),
    ],
)
def test_wrong_calls(size, options, message):
    assert message in size(options, code=2).stderr
