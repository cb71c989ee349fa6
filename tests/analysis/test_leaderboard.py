"""`leaderboard` against `rank`, and the columns that it adds."""

import polars as pl
import pytest

import inferledger
from inferledger.derived import derived_tables
from inferledger.schema import LEADERBOARD
from support import trees
from support.cli import run


def assert_is_what_rank_gives(release):
    lanes = release.table("leaderboard").partition_by("round", "benchmark", "scenario", as_dict=True)
    assert lanes
    for (round_name, benchmark, scenario), lane in lanes.items():
        ranking = inferledger.rank(release, round=round_name, benchmark=benchmark, scenario=scenario)
        ordered = lane.sort(
            "place", "samples_per_second", "result_id", descending=[False, True, False], nulls_last=True
        )
        assert ordered["result_id"].to_list() == ranking.rows["result_id"].to_list()
        assert ordered["place"].to_list() == ranking.places
        assert set(lane["lane_id"]) == {ranking.lane_id}


def test_each_lane_is_what_rank_gives(market):
    assert_is_what_rank_gives(inferledger.open(market))


@pytest.mark.slow
def test_each_real_lane_is_what_rank_gives(corpus_dataset):
    assert_is_what_rank_gives(inferledger.open(corpus_dataset))


def test_it_has_the_runs_that_count_and_no_other(market):
    board = inferledger.open(market).table("leaderboard")
    lane = board.filter(round="v6.0", benchmark="llama2-70b", scenario="Server").sort("place", nulls_last=True)
    systems = lane["result_id"].str.split("/").list.get(4)
    assert list(zip(systems, lane["place"], lane["is_tier_99"], lane["is_tier_99_9"], strict=True)) == [
        ("fast", 1, True, True),
        ("rack", 2, True, False),
        ("terse", 3, True, False),
        ("wordy", 4, True, False),  # The round's table lacks its other filing.
        ("single", 5, True, False),
        ("cpu", None, True, False),
    ]
    names = ("accelerator_short_name", "accelerator_family", "accelerator_vendor")
    assert lane.select(names).row(0) == ("B200", "Blackwell", "NVIDIA")


def test_each_task_has_one_name_with_a_tier_only_where_tiers_do_not_compare(market):
    board = inferledger.open(market).table("leaderboard")
    assert set(board["benchmark"]) == {
        *("llama2-70b", "bert-99", "bert-99.9", "whisper", "resnet", "3d-unet", "3d-unet-brats")
    }
    assert set(board.filter(round="v5.0", benchmark="llama2-70b")["scenario"]) == {"Server", "Interactive"}


def test_a_run_has_its_task_and_model_whether_or_not_its_benchmark_keeps_a_tier(market):
    board = inferledger.open(market).table("leaderboard")
    described = board.filter(pl.col("benchmark").is_in(["llama2-70b", "bert-99.9", "3d-unet-brats"]))
    assert set(described.select("benchmark", "task", "reference_model").rows()) == {
        ("llama2-70b", "question answering", "Llama 2 70B"),
        ("bert-99.9", "question answering", "BERT-Large"),
        ("3d-unet-brats", "medical image segmentation", "3D U-Net"),
    }


def test_a_benchmark_that_the_catalog_lacks_keeps_its_runs_and_has_no_task(rounds):
    rounds.add("new", 60, 1, model="unheard-of")
    board = derived_tables(rounds.inputs(), [LEADERBOARD])["leaderboard"]
    assert board.select("benchmark", "task", "reference_model").rows() == [("unheard-of", None, None)]


def test_an_older_releases_lanes_do_not_join_two_tasks(rounds):
    rounds.add("old", 60, 1, model="3d-unet-99", round="v1.0")
    inputs = rounds.inputs()
    inputs["results"] = inputs["results"].with_columns(pl.col("lane_id").str.replace("-brats", ""))
    assert derived_tables(inputs, [LEADERBOARD])["leaderboard"]["benchmark"].to_list() == ["3d-unet-brats"]


def test_ties_share_a_place_and_the_lowest_latency_is_first(rounds):
    for system, rate, count in (("a", 80, 8), ("b", 10, 1), ("c", 5, 1)):
        rounds.add(system, rate, count, model="resnet50")
    for system, latency in (("d", 4), ("e", 2)):
        rounds.add(system, 1, 1, model="resnet50", scenario="SingleStream", run={"latency_ms": latency})
    assert rounds.rows("leaderboard", "scenario", "place") == [
        *(("Offline", 1), ("Offline", 1), ("Offline", 3)),
        *(("SingleStream", 2), ("SingleStream", 1)),
    ]


@pytest.mark.parametrize("table", ["leaderboard", "rankings"])
def test_a_run_that_two_systems_file_is_in_the_suites_of_both(rounds, table):
    rounds.add("a_rack", 80, model="resnet50", log=1)
    rounds.add("b_box", 80, model="resnet50", log=1)
    rounds.add("c_box", 8, model="resnet50")
    inputs = rounds.inputs()
    suite = pl.when(pl.col("system_id").str.ends_with("box")).then(pl.lit("edge")).otherwise(pl.lit("datacenter"))
    inputs["results"] = inputs["results"].with_columns(suite=suite)
    assert derived_tables(inputs)[table].select("is_datacenter", "is_edge").rows() == [(True, True), (False, True)]


@pytest.mark.slow
def test_rank_shows_the_suite_where_a_lane_has_edge_systems(corpus_dataset):
    def headings(benchmark):
        printed = run("rank", "--dataset", corpus_dataset, "--benchmark", benchmark, "--scenario", "Offline").stdout
        return printed.splitlines()[2].split()

    assert "suite" in headings("whisper") and "suite" not in headings("llama2-70b")


def test_a_serving_run_has_its_speed_per_user_and_its_requests_in_flight(rounds):
    served = rounds.add("a", 40, scenario="Server", run={"tpot_ms": 125})
    rounds.add("a", 50)
    rounds.add("a", 1, model="resnet50", scenario="SingleStream")
    tables = trees.curate(rounds.files["v6.0"], "v6.0")
    mean = tables["latencies"].filter(result_id=served, metric="end_to_end", statistic="mean").row(0, named=True)
    figures = tables["results"].select("tokens_per_second_per_user", "concurrent_samples").rows()
    assert figures == [(None, None), (8, pytest.approx(40 * mean["latency_ms"] / 1000)), (None, None)]
    inputs = tables["lineage"].filter(column_name="concurrent_samples").select("input_name", "path", "line")
    assert inputs.rows() == [
        ("samples_per_second", None, None),
        ("mean_latency_ns", mean["source_path"], mean["source_line"]),
    ]


@pytest.mark.parametrize(
    ("earlier", "later", "pairs"),
    [("datacenter", "edge", 0), ("edge", "datacenter", 0), ("datacenter,edge", "edge", 1), (None, "edge", 1)],
)
def test_progress_keeps_to_one_suite(rounds, earlier, later, pairs):
    rounds.add("a", 80, model="resnet50", round="v5.1")
    rounds.add("a", 90, model="resnet50")
    inputs = rounds.inputs()
    inputs["results"] = inputs["results"].with_columns(suite=pl.Series([earlier, later]))
    assert derived_tables(inputs)["progress"].select("base_suite", "suite").rows() == [(earlier, later)] * pairs
