"""Declarations of the real rounds that mislead when they are taken at their word."""

import csv

import polars as pl
import pytest

import inferledger
from inferledger.catalog.engines import find_engine
from support.corpus import corpus

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def table(corpus_dataset):
    return inferledger.open(corpus_dataset).table


def having(frame, **patterns):
    return frame.filter(pl.col(name).str.contains(pattern) for name, pattern in patterns.items())


def test_no_lane_holds_both_tasks_of_3d_unet(table):
    unet = table("results").filter(benchmark_family="3d-unet")
    assert set(unet.select(pl.col("round_order") < 200, pl.col("lane_id").str.contains("-brats/")).rows()) == {
        (True, True),
        (False, False),
    }


def test_only_dells_yolo_used_one_accelerator_of_many(table):
    idle = having(table("findings"), message="one query at a time")
    assert idle.height == having(idle, result_id="v6.0/closed/Dell/results/XE7745_L4(0Sx8|x16)/yolo.*/offline").height
    assert idle.height == 4


def test_text_models_ran_on_tensorrt_llm(table):
    assert table("results").filter(round="v6.0", engine="TensorRT-LLM").height == 61
    with (corpus() / "v6.1-systems.csv").open() as file:
        stacks = [row["framework"] for row in csv.DictReader(file) if "TensorRT-LLM" in row["framework"]]
    assert {find_engine((stack,), "gpt-oss-120b")[0].engine for stack in stacks} == {"TensorRT-LLM"}


@pytest.mark.parametrize("pattern", ["v6.0/open/Krai.*/llama3_1-70b-fp8_dyn/", "nebius_b300_n1/qwen3-vl"])
def test_a_contradicted_precision_is_null(table, pattern):
    assert having(table("results"), result_id=pattern)["precision"].to_list() == [None, None]
    assert having(table("findings"), result_id=pattern, code="precision_conflict").height == 2


def test_a_memory_typo_is_no_caveat(table):
    typos = table("findings").filter(code="accelerator_memory_differs")["system_key"].to_list()
    assert len(typos) == 10
    assert having(table("results").filter(pl.col("system_key").is_in(typos)), caveats="accelerator_caveat").is_empty()


def test_no_server_is_cooled_passively(table):
    assert set(table("systems").filter(cooling="passive")["suite"]) == {"edge"}


def test_two_maxq_machines_make_no_pair(table):
    assert having(table("scaling"), result_id="MaxQ").is_empty()
    across_rounds = having(table("progress"), result_id="MaxQ")
    assert across_rounds.height and not across_rounds["hardware_changed"].any()


def test_an_open_preview_came_back_in_the_closed_division(table):
    inspur = having(table("preview_followups"), system_key="v1.0/open/Inspur/NF5488A5_LIQUID")
    assert inspur.select("came_back", "followup_score").unique().rows() == [(True, None)]


def test_dlrm_v2_ended_with_v5_1(table):
    assert set(table("benchmarks").filter(benchmark_family="dlrm-v2")["retired_after"]) == {"v5.1"}
