"""Figures that are known from the real rounds."""

import json

import polars as pl
from pytest import approx

import inferledger
from support.cli import run

DEEPSEEK = "closed/deepseek-r1/Server/tokens_per_second/completed_rate"
RTX = "NVIDIA RTX PRO 6000 Blackwell Server Edition"


def llama_server(dataset, *options):
    lane = ["--round", "v6.0", "--benchmark", "llama2-70b", "--scenario", "Server"]
    return json.loads(run("rank", "--dataset", dataset, *lane, *options, "--json").stdout)


def rows(dataset, table, **where):
    return inferledger.open(dataset).table(table).filter(**where).to_dicts()


def test_the_best_per_accelerator(corpus_dataset):
    best = llama_server(corpus_dataset, "--best-per-accelerator")
    samples = {row["accelerator"]: round(row["samples_per_second_per_accelerator"], 2) for row in best}
    tokens = {row["accelerator"]: round(row["tokens_per_second_per_accelerator"]) for row in best}
    assert list(samples.items())[:4] == [
        ("NVIDIA B300 SXM 270GB", 52.44),
        ("NVIDIA B200 SXM 180GB", 47.22),
        ("AMD Instinct MI355X 288GB", 44.30),
        ("NVIDIA GB300", 44.27),
    ]
    assert tokens["NVIDIA B300 SXM 270GB"] == 14313
    assert list(samples.items())[8:10] == [(RTX, 13.16), ("NVIDIA H200 NVL 141GB", 12.35)]
    assert tokens[RTX] < tokens["NVIDIA H200 NVL 141GB"]


def test_two_systems_meet_a_tight_latency_budget(corpus_dataset):
    kept = llama_server(corpus_dataset, "--max-ttft-ms", 1000, "--max-tpot-ms", 100)
    assert [row["public_id"] for row in kept] == ["6.0-0078", "6.0-0075"]


def test_whisper_harnesses_count_differently(corpus_dataset):
    pair = "v6.0 RedHat 8xH200 whisper", "v6.0 Dell H200_NVL whisper"
    found = json.loads(run("compare", *pair, "--dataset", corpus_dataset, "--json").stdout)
    assert (found["token_gap"], found["ratios"]["tokens_per_second"]) == (None, None)
    assert round(found["ratios"]["samples_per_second"] - 1, 2) == -0.04
    assert "harnesses count tokens differently" in run("compare", *pair, "--dataset", corpus_dataset).stdout


def test_nebius_scales_from_8_to_72(corpus_dataset):
    (row,) = rows(corpus_dataset, "scaling", lane_id=DEEPSEEK, submitter="Nebius", accelerator="NVIDIA GB300")
    assert (row["round"], row["base_accelerator_count"], row["accelerator_count"]) == ("v6.0", 8, 72)
    assert row["tokens_efficiency"] == approx(0.991, abs=5e-4)


def test_nvidias_rack_from_round_to_round(corpus_dataset):
    (row,) = rows(corpus_dataset, "progress", lane_id=DEEPSEEK, organization="NVIDIA", accelerator="NVIDIA GB300")
    assert (row["base_round"], row["round"], row["accelerator_count"]) == ("v5.1", "v6.0", 72)
    assert row["tokens_change"] == approx(0.913, abs=5e-4)


def test_coreweaves_preview_came_back(corpus_dataset):
    found = rows(corpus_dataset, "preview_followups", round="v5.1", organization="CoreWeave")
    verdicts = [(row["came_back"], row["matched_by"], row["followup_public_id"]) for row in found]
    assert verdicts == [(True, "accelerator_and_count", "6.0-0017")] * 2


def test_nothing_is_concluded_from_a_missing_round(corpus_dataset):
    release = inferledger.open(corpus_dataset)
    undecided = release.table("preview_followups").filter(~pl.col("due_round").is_in(list(release.manifest.rounds)))
    assert set(undecided["came_back"]) == {True, None}
