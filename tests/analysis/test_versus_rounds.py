"""Which runs of which rounds `versus` sets against each other, and its cautions."""

import shutil

import polars as pl
import pytest
from pytest import approx

import inferledger
from inferledger.errors import UsageError
from support.releases import republish

B200 = "NVIDIA B200-SXM-180GB"
BUSY = {"scenario": "Server", "run": {"tpot_ms": 180}}
STRICTER = {"scenario": "Server", "run": {"tpot_ms": 45, "limits_ms": (500, 50)}}


@pytest.fixture
def versus(rounds, market, tmp_path):
    """Asks about `rounds`, which take the place of the market's. Those of its rounds before v5.1 need no table."""

    def ask(a="B200", b="H200 SXM", *, configured=None, **options):
        dataset = tmp_path / "dataset"
        if not dataset.exists():
            if "v6.0" in rounds.files:
                rounds.add_official_table()
            tables = rounds.inputs()
            tables["results"] = tables["results"].with_columns(**configured or {})
            republish(shutil.copytree(market, dataset, symlinks=True), **tables)
        return inferledger.versus(inferledger.open(dataset), a, b, **options)

    return ask


def test_each_side_has_its_best_of_any_round_unless_it_is_pinned(rounds, versus):
    rounds.add("new", 400, accelerator=B200)
    rounds.add("slow", 80)
    rounds.add("Other/fast", 100, round="v5.0")

    def answer(*sides, **options):
        (lane,) = versus(*sides, **options).lanes
        return lane.ratio, lane.a_round, lane.b_round

    assert answer() == answer("B200", "H200 SXM@5.0", round="v6.0") == (4, "v6.0", "v5.0")
    assert answer(round="v6.0") == answer("B200", "H200 SXM@v6.0") == (5, "v6.0", "v6.0")
    (lane,) = versus().lanes
    assert lane.like_for_like_ratio == 5
    assert "a rule changed between the rounds" in lane.cautions and "cut shorter" in lane.rule_changes[0]


def test_a_gain_has_the_pair_of_one_organization_and_count_beside_it(rounds, versus):
    rounds.add("Other/tuned", 300)
    rounds.add("same", 150)
    rounds.add("smaller", 100, 4)
    rounds.add("same", 100, round="v5.0")
    (lane,) = versus("H200 SXM@v6.0", "H200 SXM@v5.0").lanes
    assert (lane.ratio, lane.like_for_like_ratio, lane.pair_count) == (3, 1.5, 3)
    assert versus("H200 SXM@v5.0", "H200 SXM@v6.0").lanes[0].like_for_like_ratio == approx(1 / 1.5)


def test_a_log_that_is_filed_again_is_one_run_and_no_gain(rounds, versus):
    rounds.add("new", 400, accelerator=B200)
    for name in ("v5.0", "v6.0"):
        rounds.add("same", 100, round=name, log=1)
    assert "only one run of A and of B" in versus().lanes[0].cautions
    (lane,) = versus("H200 SXM@v6.0", "H200 SXM@v5.0").lanes
    assert lane.like_for_like_ratio is None and "A and B are one log, filed twice" in lane.cautions


def test_rounds_with_other_latency_limits_dont_compare(rounds, versus):
    rounds.add("new", 400, accelerator=B200, **STRICTER)
    rounds.add("held", 80, **STRICTER)
    rounds.add("loose", 200, round="v5.0", **BUSY)
    rounds.add("newer", 600, accelerator=B200, round="v5.0", **BUSY)
    answer = versus()
    assert [(lane.ratio, lane.pair_count) for lane in answer.lanes] == [(5, 1)]
    assert answer.left_out == {"of rounds with another data set or other latency limits": 2}
    assert versus(round="v5.0").lanes[0].ratio == 3
    with pytest.raises(UsageError, match="latency limits changed"):
        versus("B200@v6.0", "H200 SXM@v5.0")


def test_another_task_or_score_doesnt_compare(rounds, versus):
    rounds.add("new", 4, accelerator=B200, model="3d-unet-99")
    rounds.add("old", 60, model="3d-unet-99", round="v1.0")
    rounds.add("new", 400, accelerator=B200, **BUSY)
    rounds.add("old", 100, round="v4.0", **BUSY)
    with pytest.raises(UsageError, match="share no lane"):
        versus()


def test_an_edge_system_is_no_like_of_a_datacenter_one(rounds, versus):
    rounds.add("new", 400, accelerator=B200, model="resnet50")
    rounds.add("box", 100, model="resnet50", system_type="edge")
    (lane,) = versus().lanes
    assert lane.like_for_like_ratio is None and "different suites: datacenter against edge" in lane.cautions


@pytest.mark.parametrize(
    ("count", "latencies", "expected"),
    [
        (24, {"tpot_ms": 101}, []),
        (32, {"tpot_ms": 101}, ["very different sizes: 32 against 8"]),
        (8, {"tpot_ms": 41}, ["A is far under its 200 ms limit: TPOT 41 ms against 180"]),
        (8, {"tpot_ms": 41, "ttft_ms": 1900}, []),
    ],
)
def test_cautions_on_size_and_latency(rounds, versus, count, latencies, expected):
    rounds.add("best", 50 * count, count, accelerator=B200, scenario="Server", run=latencies)
    rounds.add("second", 300, accelerator=B200, **BUSY)
    rounds.add("third", 100, **BUSY)
    rounds.add("fourth", 90, **BUSY)
    assert versus().lanes[0].cautions == expected


@pytest.mark.parametrize(("other", "words"), [(False, "is not"), (None, "is not known to be"), (True, None)])
def test_configurations_differ_and_disaggregation_is_a_caution(rounds, versus, other, words):
    rounds.add("split", 400, accelerator=B200)
    rounds.add("whole", 100)
    is_split = pl.col("system_id") == "split"
    configured = {
        "is_disaggregated": pl.when(is_split).then(True).otherwise(other),
        "batch_size": pl.when(is_split).then(512).otherwise(64).cast(pl.Int64),
    }
    (lane,) = versus(configured=configured).lanes
    assert lane.differences["batch_size"] == {"a": 512, "b": 64}
    assert lane.cautions[1:] == ([f"A is disaggregated, and B {words}"] if words else [])
