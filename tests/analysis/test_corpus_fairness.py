"""Rankings and pairs of the real rounds that would mislead without a mark. Each was read in its source files."""

import polars as pl
import pytest
from pytest import approx

import inferledger

pytestmark = pytest.mark.slow

PAIRS = ("scaling", "progress")


@pytest.fixture(scope="module")
def rows(corpus_dataset):
    """The rows whose `result_id`, and `base_result_id` if `base` is given, match these regular expressions."""
    release = inferledger.open(corpus_dataset)

    def find(table, result="", base=None):
        found = release.table(table).filter(pl.col("result_id").str.contains(result))
        return found if base is None else found.filter(pl.col("base_result_id").str.contains(base))

    return find


def sides_alike(rows, table, pattern):
    """For each pair with such a system on a side, whether the other side has one too."""
    own, base = (pl.col(name).str.contains(pattern) for name in ("result_id", "base_result_id"))
    return rows(table).filter(own | base).select(own & base).to_series().to_list()


def test_a_450_watt_system_is_not_paired_with_a_600_watt_one(rows):
    limited = "v6.0/closed/HPE/results/HPE_Proliant_DL385_RTX_PRO_6000_PCIe_96GBx4"
    assert set(rows("rankings", limited)["power_mode"]) == {"450 W"}
    assert sides_alike(rows, "scaling", limited) == []
    assert rows("scaling", "v6.0/closed/HPE/.*RTX_PRO_6000").height


def test_the_500_watt_a100_is_paired_only_with_itself(rows):
    later = rows("progress", base="v2.0/closed/Dell/results/XE8545_A100_SXM_80GBx4_TRT/")
    assert set(later["system_id"]) == {"XE8545_A100_SXM4_80GBx4_TRT"}
    assert later["accelerator"].str.contains("CTS").all()


def test_one_part_under_two_names_is_paired(rows):
    assert rows("progress", "/Neuchips/").height == 2


def test_a_server_that_moved_to_the_edge_suite_is_not_paired(rows):
    server = "v[12].0/closed/Qualcomm/results/r282_z93_q5-"
    assert set(rows("results", server).select("round", "suite").rows()) == {("v1.0", "datacenter"), ("v2.0", "edge")}
    assert rows("progress", server).is_empty()


def test_a_maxq_pair_shows_that_the_power_fell(rows):
    (pair,) = rows("progress", "v3.0/closed/NVIDIA/results/Orin_TRT_MaxQ/bert-99/Offline").to_dicts()
    assert pair["score_change"] == approx(-0.32, abs=0.005)
    assert (pair["base_power_watts"], pair["power_watts"]) == approx((53.6, 22.5), abs=0.05)


@pytest.mark.parametrize("table", PAIRS)
@pytest.mark.parametrize("mode", [r"Qualcomm/results/\w+_q\d+e-", "DGX-Station.*x4_TRT(_Triton)?/"])
def test_a_power_mode_is_paired_only_with_itself(rows, table, mode):
    assert rows("rankings", mode).height and all(sides_alike(rows, table, mode))


@pytest.mark.parametrize(
    "result",
    [
        "v4.1/open/NVIDIA/results/H200-SXM-141GBx1_TRT_DepthPruned/llama2-70b-99/Offline",
        "v4.1/open/NVIDIA/results/H200-SXM-141GBx1_TRT_LCM/stable-diffusion-xl/Offline",
        "v3.0/open/Deci/results/H100_PCIe-80GBx1_TRT/bert-99.9/Offline",
        "v1.0/open/Alibaba/results/DGX-A100_A100-SXM4-40GBx1_TRT/resnet50/Offline",
    ],
)
def test_another_model_leads_only_a_lane_of_its_own(rows, result):
    (lane,) = rows("rankings", result)["lane_id"]
    variants = set(rows("results").filter(lane_id=lane)["model_variant"])
    assert len(variants) == 1 and None not in variants


def test_no_run_is_ranked_twice_for_tiers_that_score_alike(rows):
    ranked = rows("rankings", "v4.1/open/NeuralMagic/results/GO_2xRTX4090.*/llama2-70b-99")
    runs = ranked.join(rows("results").select("result_id", "run_id"), on="result_id")["run_id"]
    assert runs.len() and runs.is_unique().all()


def test_a_system_ranked_twice_shows_its_tiers_and_one_best_row(rows):
    systems = rows("rankings").group_by("system_key", "lane_id")
    repeated = systems.agg(pl.len(), pl.col("is_best_of_system").sum(), pl.col("accuracy_tier").n_unique())
    assert set(repeated["is_best_of_system"]) == {1}
    assert repeated.filter(len=2, accuracy_tier=2).height >= 57


def test_previews_come_back_as_the_right_systems(rows):
    (intel,) = rows("preview_followups", "v0.7/closed/Intel/results/1-node-4s-cpx-ov-bf16/resnet/Server").to_dicts()
    assert intel["followup_system_key"] == "v1.0/closed/Intel/1-node-4S-CPX-OpenVINO-BF16"
    assert intel["score_change"] == approx(-0.027, abs=5e-4)
    dell = rows("preview_followups", "v0.7/closed/DellEMC/results/R7525_A100x3_TRT/")
    assert set(dell["followup_system_key"]) == {"v1.0/closed/DellEMC/R7525_A100_PCIe-40GBx3_TRT"}
    no_mxnet = rows("preview_followups", "v0.7/closed/Intel/results/1-node-8s-cpx-mx-int8/")
    assert set(no_mxnet.select("came_back", "score_change").rows()) == {(True, None)}


def test_a_follow_up_on_another_machine_says_so(rows):
    scored = rows("preview_followups", "v1.0/closed/Supermicro/results/SYS-420GP-TNAR").drop_nulls("score_change")
    assert set(scored["hardware_changed"]) == {True}
    assert set(rows("progress", "v2.0/closed/NVIDIA/results/A30x8_TRT/", "A30x8_TRT/")["hardware_changed"]) == {False}


def test_every_pair_across_v1_0_names_the_longer_run_and_ecc(rows):
    across = rows("progress", "^v1.0/", "^v0.7/")
    assert across.height >= 121 and across["rule_changes"].str.contains("60 s to 600 s.*ECC").all()
    (lenovo,) = rows("progress", "v1.0/closed/Lenovo/results/T4x1_TRT/resnet50/Offline").to_dicts()
    assert lenovo["score_change"] == approx(-0.108, abs=5e-4) and lenovo["rule_changes"]


def test_doubts_reach_the_pair_and_the_rank(rows):
    (jump,) = rows("progress", "v2.0/.*GIGABYTE-G492-ID0_A100-SXM-80GBx8_TRT/dlrm-99/Server").to_dicts()
    assert jump["score_change"] == approx(11.65, abs=0.01)
    assert "rate_outlier" in jump["caveats"] and "rate_outlier" in jump["base_caveats"]
    dual = rows("rankings").filter(pl.col("accelerator").str.contains("B60 Dual"))
    assert dual.height and dual["caveats"].str.contains("accelerator_caveat").all(ignore_nulls=False)


def test_a_leader_whose_model_is_in_doubt_is_marked(rows):
    leader = rows("rankings", "v0.7/open/Inspur/results/DGX-A100_A100-SXM4x8_TRT/resnet50/Server")
    assert leader.select("samples_rank", "caveats").rows() == [(1, "model_doubtful")]


def test_an_open_leader_that_misses_its_accuracy_is_marked(rows):
    leader = rows("rankings", "v0.7/open/InAccel/results/1xU250/resnet/Offline")
    assert leader["meets_accuracy_target"].to_list() == [False]


def test_a_host_is_changed_only_where_it_is_another_part(rows):
    assert set(rows("progress", "v3.0/closed/NVIDIA/results/Orin_TRT", "^v2.0/")["host_changed"]) == {False}
    assert set(rows("scaling", "v3.0/.*AS-4125GS-TNRT_8_H100", "SYS-221HE-FTNR")["host_changed"]) == {True}
    assert set(rows("progress", "v5.1/closed/AMD/", "2xEPYC-TURIN")["host_changed"]) == {None}


def test_words_and_token_ids_get_no_common_rank(rows):
    whisper = rows("rankings", "/whisper/")
    lengths = whisper.drop_nulls("tokens_rank")["measured_tokens_per_sample"]
    assert whisper["measured_tokens_per_sample"].min() < 65 and (lengths > 70).all()
    assert not whisper["ranks_differ"].any()


def test_a_longer_list_of_types_is_no_proven_change(rows):
    unproven = rows("progress").filter(base_precision="fp16+int8", precision="int8")
    assert unproven.height > 50 and set(unproven["precision_changed"]) == {None}
