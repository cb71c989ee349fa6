"""Answers that are known from the real rounds."""

import subprocess

import pytest
from pytest import approx

import inferledger
from support.corpus import corpus_mirror


@pytest.fixture(scope="module")
def release(corpus_dataset):
    return inferledger.open(corpus_dataset)


def test_b300_over_mi355x(release):
    answer = inferledger.versus(release, "B300", "MI355X", claim=1.3)
    ratios = sorted((round(lane.ratio, 3), lane.label) for lane in answer.lanes)
    assert (answer.round, len(ratios)) == ("v6.0", 5)
    assert (ratios[0], ratios[-1]) == ((0.993, "llama2-70b Interactive"), (1.412, "gpt-oss-120b Server"))
    assert [lane.label for lane in answer.lanes if lane.claim_holds] == ["gpt-oss-120b Server"]


def versus_lane(release, a, b, benchmark, **more):
    (lane,) = inferledger.versus(release, a, b, benchmark=benchmark, scenario="Server", **more).lanes
    return lane


def test_b300_over_an_h100_of_an_earlier_round(release):
    lane = versus_lane(release, "B300", "H100 SXM", "llama2-70b")
    assert (round(lane.ratio, 2), lane.a_round, lane.b_round, lane.a_count, lane.b_count) == (
        4.02,
        "v6.0",
        "v5.1",
        8,
        32,
    )


def test_what_software_gained_on_the_gb300(release):
    lane = versus_lane(release, "GB300@v6.0", "GB300@v5.1", "deepseek-r1")
    assert [round(ratio, 2) for ratio in (lane.ratio, lane.tokens_ratio, lane.like_for_like_ratio)] == [
        2.72,
        2.77,
        1.87,
    ]
    assert (lane.like_for_like.organization, lane.like_for_like.accelerator_count) == ("NVIDIA", 72)


def test_one_slow_run_of_the_b200_doesnt_flatter_the_b300(release):
    at_best, pinned = (versus_lane(release, "B300", "B200", "llama3.1-405b", round=name) for name in (None, "v6.0"))
    assert (round(at_best.ratio, 2), at_best.b_round, round(pinned.ratio, 2)) == (1.18, "v5.1", 1.51)
    assert "only one run of B" in pinned.cautions


def test_the_gb300_loses_with_latency_to_spare(release):
    lane = versus_lane(release, "GB300", "B300", "llama2-70b")
    assert lane.ratio < 1 and "A is far under its 200 ms limit: TPOT 41 ms against 173" in lane.cautions


def test_a_headline_figure_is_found(release):
    first = inferledger.find_value(release, "2.5 million tokens/s").row(0, named=True)
    assert (first["value"], first["result_id"].split("/")[2]) == (2_494_310, "NVIDIA")


def test_the_id_that_rank_prints_names_a_result(release):
    row = inferledger.lineage(release, "6.0-0002 llama2-70b-99.9 Server", "public_id")
    assert row.values[0].value == "6.0-0002" and row.result_id.endswith("llama2-70b-99.9/Server")


@pytest.mark.parametrize("scenario", ["Offline", "Server", "Interactive"])
@pytest.mark.parametrize("logs", ["", "performance/run_1/mlperf_log_summary.txt"])
def test_an_official_run_gets_its_own_figures_and_rank(release, tmp_path, scenario, logs):
    ranked = inferledger.rank(release, benchmark="llama2-70b", scenario=scenario).rows
    official = ranked.row(4, named=True)
    repository = corpus_mirror() / "inference_results_v6.0.git"
    command = ["git", "-C", repository, "archive", f"HEAD:{official['result_dir']}"]
    subprocess.run(["tar", "-xC", tmp_path], input=subprocess.check_output(command), check=True)
    machine = {"accelerator": official["accelerator"], "count": official["accelerator_count"]}
    (placement,) = inferledger.place(release, tmp_path / logs, benchmark="llama2-70b", **machine).runs
    assert (placement.lane_id, placement.rank, placement.differences) == (official["lane_id"], 5, [])
    assert placement.samples_per_second == approx(official["samples_per_second"], abs=0.00501 if logs else 0)
