import json

import pytest
from pytest import approx

import inferledger
from inferledger.errors import UsageError
from support.cli import run


@pytest.fixture
def versus(market):
    return lambda *arguments, code=0: run("versus", "--dataset", market, *arguments, code=code)


def test_a_lane_has_best_over_best_the_range_and_what_differs(versus):
    answer = json.loads(versus("b200", "H200 SXM", "--json").stdout)
    (lane,) = answer["lanes"]
    assert (answer["round"], answer["lowest"], answer["highest"]) == ("v6.0", 4, 4)
    assert (lane["ratio"], lane["lowest"], lane["highest"], lane["pair_count"]) == (4, 4, 5, 3)
    assert lane["tokens_ratio"] == approx(4 * 270 / 300)
    assert "/fast/" in lane["a_result_id"] and "/wordy/" in lane["b_result_id"]
    assert lane["differences"]["precision"] == {"a": "fp4", "b": "fp8"}


def test_tokens_that_are_counted_otherwise_get_no_ratio(versus):
    lanes = {lane["label"]: lane for lane in json.loads(versus("H200 NVL", "H200 SXM", "--json").stdout)["lanes"]}
    assert list(lanes) == ["llama2-70b Server", "whisper Offline"]
    assert (lanes["whisper Offline"]["ratio"], lanes["whisper Offline"]["tokens_ratio"]) == (approx(500 / 480), None)


def test_a_claim_is_judged_best_over_best_and_its_pairs_are_named(versus):
    claim = json.loads(versus("H200 NVL", "H200 SXM", "--claim", "1.041x", "--json").stdout)["claim"]
    assert [[lane.split("/")[1] for lane in claim[key]] for key in ("holds_in", "fails_in")] == [
        ["whisper"],
        ["llama2-70b"],
    ]
    assert [(pair["ratio"], pair["b_result_id"].split("/")[4]) for pair in claim["pairs"]] == [
        (approx(500 / 480), "wordy"),
        (approx(13 / 12), "single"),
        (approx(13 / 10), "single"),
    ]
    assert "holds in 1 of 2 lanes" in " ".join(versus("H200 NVL", "H200 SXM", "--claim", "1.041").stdout.split())
    assert "No pair of runs reaches it" in versus("H200 NVL", "H200 SXM", "--claim", "2").stdout


def test_a_claim_has_a_verdict_in_samples_and_one_in_the_official_metric(versus):
    answer = json.loads(versus("B200", "H200 SXM", "--claim", "3.8", "--json").stdout)
    (lane,) = answer["lanes"]
    assert (lane["official_ratio"], lane["official_unit"]) == (approx(3.6), "tokens/s")
    assert (lane["claim_holds"], lane["official_claim_holds"]) == (True, False)
    assert (answer["claim"]["official_holds_in"], answer["claim"]["official_fails_in"]) == ([], [lane["lane_id"]])
    assert "4.000 holds  3.600 fails in tokens/s" in versus("B200", "H200 SXM", "--claim", "3.8").stdout


def test_the_official_metric_is_per_accelerator_and_has_no_verdict_where_it_is_counted_otherwise(market):
    release = inferledger.open(market)
    assert inferledger.versus(release, "GB200", "B200").lanes[0].official_ratio == approx(45 * 272 / (50 * 270))
    answer = inferledger.versus(release, "H200 NVL", "H200 SXM", benchmark="whisper", claim=1.01)
    assert (answer.lanes[0].claim_holds, answer.lanes[0].official_claim_holds) == (True, None)
    assert answer.claim.official_holds_in == answer.claim.official_fails_in == []


def test_a_claim_under_one_has_to_say_that_it_is_a_ratio(market):
    release = inferledger.open(market)
    assert inferledger.versus(release, "GB200", "B200", claim="0.9x").lanes[0].claim_holds
    with pytest.raises(UsageError, match=r"For 30% faster, give 1\.3"):
        inferledger.versus(release, "GB200", "B200", claim=0.3)


def test_prices_give_the_ratio_per_cost(versus, tmp_path):
    prices = tmp_path / "prices.csv"
    prices.write_text("accelerator,price_per_gpu_hour\nB200,5\nH200 SXM,2\n")
    (lane,) = json.loads(versus("B200", "H200 SXM", "--prices", prices, "--json").stdout)["lanes"]
    assert lane["ratio_per_cost"] == approx(4 * 2 / 5)
    assert "1.600" in versus("B200", "H200 SXM", "--prices", prices).stdout
    assert "no price for: NVIDIA GB200" in versus("B200", "GB200", "--prices", prices, code=2).stderr


def test_the_row_has_what_changes_the_decision_and_verbose_the_rest(versus, market):
    brief, verbose = (versus("GB200", "B200", "--claim", "1.1", *more).stdout for more in ([], ["--verbose"]))
    assert brief.startswith("NVIDIA GB200 (A) serves 0.900 times")
    assert "v6.0 on 72" in brief and "v6.0 on 8" in brief and "very different sizes: 72 against 8" in brief
    assert "/rack/" in verbose and "/rack/" not in brief
    assert max(map(len, (brief + verbose).splitlines())) <= 120
    table = inferledger.versus(inferledger.open(market), "GB200", "B200")._repr_html_()
    assert "<table>" in table and "very different sizes: 72 against 8" in table


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["B200", "H200"], "could be several accelerators"),
        (["B200", "B2000"], "The nearest are"),
        (["B200", "nvidia b200"], "are both"),
        (["B200", "GB200", "--round", "v5.0"], "share no lane"),
        (["B200", "GB200", "--claim", "30%"], "as 1.3"),
        (["B200", "GB200", "--claim", "0.3"], "could mean two things"),
        (["B200", "GB200", "--claim", "1,3"], "comma"),
        (["B200", "GB200", "--claim", "nan"], "no ratio"),
        (["B200@v6.0", "B200"], "give each a different round"),
        (["B200@v9.9", "GB200"], "no round v9.9"),
        (["B200@", "GB200"], "is not a round"),
        (["B200", "GB200", "--claim", "0"], "such as 1.3"),
    ],
)
def test_wrong_calls(versus, arguments, message):
    assert message in versus(*arguments, code=2).stderr


def test_compare_points_here(market):
    assert "inferledger versus B200 GB200" in run("compare", "B200", "GB200", "--dataset", market, code=2).stderr
