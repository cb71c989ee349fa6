"""What a ranking or a pair says beside its figure."""

import polars as pl
import pytest
from pytest import approx

from inferledger.catalog.processors import processors_differ
from inferledger.derived import derived_tables
from inferledger.derived.differences import rule_changes_between

RESNET = {"model": "resnet50"}


def with_values(rounds, table, values_by_result, *columns):
    """The table's rows, where some results have these values in place of their own."""
    inputs = rounds.inputs()
    rows = [row | values_by_result.get(row["result_id"], {}) for row in inputs["results"].to_dicts()]
    inputs["results"] = pl.DataFrame(rows, inputs["results"].schema)
    return derived_tables(inputs)[table].select(columns).rows()


def test_a_doubt_on_either_side_travels_with_every_pair(rounds):
    first = rounds.add("a", 80, round="v5.1", status="preview")
    second = rounds.add("a", 100)
    third = rounds.add("b", 190, 16)
    doubts = {first: {"caveats": "rate_outlier"}, second: {"caveats": "accuracy_bound_missed,rate_outlier"}}
    both = "accuracy_bound_missed,rate_outlier"
    assert with_values(rounds, "rankings", doubts, "caveats") == [("rate_outlier",), (both,), (None,)]
    assert with_values(rounds, "scaling", doubts, "result_id", "caveats", "base_caveats") == [(third, both, both)]
    assert with_values(rounds, "progress", doubts, "caveats", "base_caveats") == [(both, "rate_outlier")]
    assert with_values(rounds, "preview_followups", doubts, "caveats", "followup_caveats") == [(both, both)]


def test_a_preview_that_never_came_back_keeps_its_own_doubt(rounds):
    alone = rounds.add("a", 80, status="preview")
    doubts = {alone: {"caveats": "rate_outlier"}}
    assert with_values(rounds, "preview_followups", doubts, "caveats", "host_changed") == [("rate_outlier", None)]


def test_a_system_that_ran_each_tier_shows_the_tier_and_has_one_best_row(rounds):
    rounds.add("a", 100)
    rounds.add("a", 99, model="llama2-70b-99.9")
    assert sorted(rounds.rows("rankings", "accuracy_tier", "is_best_of_system")) == [("99", True), ("99.9", False)]


def test_words_and_token_ids_get_no_common_rank(rounds):
    rounds.add("a", 104, model="whisper", length=63.5)
    rounds.add("b", 100, model="whisper", length=75)
    rounds.add("c", 90, model="whisper", length=75)
    ranks = rounds.rows("rankings", "samples_rank", "tokens_rank", "ranks_differ", "length_ratio")
    assert ranks == [(1, None, None, approx(1)), (2, 1, False, approx(1)), (3, 2, False, approx(1))]


def test_a_maxq_pair_shows_that_the_power_fell(rounds):
    rounds.add("a_MaxQ", 100, round="v5.1", run={"watts": 50})
    rounds.add("a_MaxQ", 70, run={"watts": 20})
    assert rounds.rows("progress", "power_mode", "base_power_watts", "power_watts", "power_change") == [
        ("MaxQ", approx(50), approx(20), approx(-0.6))
    ]


def test_rows_of_an_older_build_are_still_kept_apart_by_power_mode(rounds):
    rounds.add("a", 100, round="v5.1")
    rounds.add("a_MaxQ", 70)
    inputs = rounds.inputs()
    for name, frame in inputs.items():
        inputs[name] = frame.with_columns(
            pl.lit(None, pl.String).alias(column) for column in ("power_mode", "hardware_key")
        )
    assert derived_tables(inputs)["progress"].is_empty()


@pytest.mark.parametrize(
    ("host", "changed"), [("12-core ARM Cortex-A78AE CPU", False), ("AMD EPYC 7742", True), ("", None)]
)
def test_a_host_is_changed_only_where_it_is_another_part(rounds, host, changed):
    rounds.add("a", 80, round="v5.1", host_processor_model_name="12-core Cortex-A78 CPU")
    rounds.add("a", 90, host_processor_model_name=host)
    rounds.add("b", 170, 16, host_processor_model_name="12-core Cortex-A78 CPU")
    assert rounds.rows("progress", "host_changed") == rounds.rows("scaling", "host_changed") == [(changed,)]


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("2xAMD EPYC TURIN", "AMD EPYC 9575F", None),
        ("AMD EPYC 9004 series", "AMD EPYC 9654", None),
        ("Intel(R) Xeon(R) CPU @ 2.30GHz", "AMD EPYC 9575F", True),
        ("NVIDIA Grace CPU", "Intel Xeon 6787P", True),
        ("Apple M1", "Apple M1 Pro", True),
        ("INTEL(R) XEON(R) PLATINUM 8592+", "2x Intel Xeon 8592+ 64-Core", False),
    ],
)
def test_a_vague_name_proves_no_change_of_host(one, other, differ):
    assert processors_differ(one, other) is differ


def test_an_open_run_that_misses_its_tier_says_so_though_no_rule_binds_it(rounds):
    rounds.add("a", 100, round="v5.1", division="open")
    shortcut = rounds.add("a", 300, division="open")
    missed = {shortcut: {"meets_accuracy_target": False}}
    assert with_values(rounds, "rankings", missed, "meets_accuracy_target") == [(True,), (False,)]
    assert with_values(rounds, "progress", missed, "base_meets_accuracy_target", "meets_accuracy_target") == [
        (True, False)
    ]


@pytest.mark.parametrize(
    ("later", "changed"), [("fp16, int8", False), ("int8", None), ("fp8", True), ("fp16,fp8", True)]
)
def test_a_longer_list_of_types_is_no_proven_change(rounds, later, changed):
    rounds.add("a", 80, round="v5.1", precision="int8,fp16")
    rounds.add("a", 90, precision=later)
    assert rounds.rows("progress", "precision_changed") == [(changed,)]


def test_a_pair_names_the_rules_that_changed_between_its_rounds(rounds):
    rounds.add("a", 80, round="v0.7", status="preview", **RESNET)
    rounds.add("a", 70, round="v1.0", **RESNET)
    rounds.add("a", 75, round="v2.0", **RESNET)
    (across,), (after,) = rounds.rows("progress", "rule_changes")
    assert "from 60 s to 600 s" in across and "ECC" in across and "Server" not in across
    assert after is None
    assert rounds.rows("preview_followups", "rule_changes") == [(across,)]


@pytest.mark.parametrize(("scenario", "count"), [("Interactive", 1), ("Server", 0)])
def test_a_rule_for_one_scenario_is_named_there_alone(scenario, count):
    result = {"benchmark_family": "gpt-oss-120b", "scenario": scenario, "harness": "loadgen"}
    changes = rule_changes_between(result | {"round": "v7.0"}, result | {"round": "v6.0"})
    assert ["Speculative decoding" in change for change in changes] == [True] * count


@pytest.mark.parametrize(
    ("preview", "right", "wrong"),
    [
        ("R7525_A100x3", "R7525_A100_PCIe-40GBx3", "R740_A100-PCIe-40GBx3"),
        ("4s-ov-bf16", "4S-OpenVINO-BF16", "4S-OpenVINO-INT8"),
        ("box-old", "box_TRT", "box_TRT_Triton"),
    ],
)
def test_a_preview_comes_back_as_the_system_most_like_it(rounds, preview, right, wrong):
    rounds.add(preview, 100, round="v5.1", status="preview")
    back = rounds.add(right, 97)
    rounds.add(wrong, 257)
    rounds.add(wrong, 200, scenario="Server")
    assert rounds.rows("preview_followups", "followup_result_id", "score_change") == [(back, approx(-0.03))]


def test_a_tie_that_nothing_settles_gives_no_score(rounds):
    rounds.add("mxnet", 100, round="v5.1", status="preview")
    rounds.add("openvino", 97)
    rounds.add("tensorflow", 150)
    columns = "came_back", "on_time", "followup_round", "followup_system_key", "score_change"
    assert rounds.rows("preview_followups", *columns) == [(True, True, "v6.0", None, None)]


def test_a_system_that_comes_back_under_a_power_limit_gives_no_score(rounds):
    rounds.add("a", 100, round="v5.1", status="preview")
    rounds.add("a", 70, hw_notes="With 15W Accelerator TDP constraints")
    assert rounds.rows("preview_followups", "came_back", "score_change") == [(True, None)]
