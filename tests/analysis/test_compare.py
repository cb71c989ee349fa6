import json
import shutil

import polars as pl
import pytest
from pytest import approx

import inferledger
from support.cli import run
from support.releases import republish

FAST, RACK, SINGLE = "fast llama2-70b-99/Server", "rack", "v6.0 single llama2"


@pytest.fixture
def compare(market):
    return lambda *arguments, code=0: run("compare", "--dataset", market, *arguments, code=code)


def test_ratios_in_total_per_accelerator_and_per_sample(compare):
    found = json.loads(compare(RACK, SINGLE, "--json").stdout)
    assert (found["a"]["system_id"], found["b"]["system_id"], found["comparable"]) == ("rack", "single", True)
    assert found["ratios"]["samples_per_second"] == approx(270)
    assert found["ratios"]["samples_per_second_per_accelerator"] == approx(3.75)
    assert found["ratios"]["accelerator_seconds_per_sample"] == approx(1 / 3.75)
    assert found["ratios"]["joules_per_sample"] is None
    gap = {"tokens_per_second": 270 * 272 / 290, "throughput": 270, "generation_length": 272 / 290}
    assert found["token_gap"] == approx(gap)
    differences = ["system_name", "accelerator", "accelerator_count", "precision", "target_samples_per_second"]
    assert list(found["differences"]) == differences
    assert found["differences"]["precision"] == {"a": "fp4", "b": "fp8"}


def test_text_splits_the_gap(compare):
    text = compare("wordy 99/Server", "terse Server").stdout
    assert text.startswith("A has 0.9615 times B's samples/s per accelerator, and 0.9615 times in total, but")
    assert "The gap in tokens/s, +6.8%" in text
    assert "-3.8% in throughput" in text and "+11.1% in generation length" in text
    assert "A: Pretend 1.0" in text and "B: Else 2" in text
    assert "count tokens differently" not in text and "not verified by MLCommons" in text


def test_the_configuration_is_shown_whether_it_differs_or_not(market, tmp_path):
    dataset = shutil.copytree(market, tmp_path / "dataset", symlinks=True)
    batch_size = pl.when(system_id="rack").then(pl.lit(512, pl.Int64))
    results = inferledger.open(dataset).table("results")
    republish(dataset, results=results.with_columns(batch_size=batch_size, kv_cache_precision=pl.lit("fp8")))
    text = " ".join(run("compare", RACK, SINGLE, "--dataset", dataset).stdout.split())
    assert "batch_size A: 512 B: not stated" in text and "Configured alike: kv_cache_precision fp8." in text


def test_words_and_token_ids_get_no_ratio_in_tokens_and_no_gap_in_length(compare):
    found = json.loads(compare("wordy whisper", "terse whisper", "--json").stdout)
    compared = {name: ratio for name, ratio in found["ratios"].items() if ratio is not None}
    per_sample = {"samples_per_second": 0.96, "samples_per_second_per_accelerator": 0.96}
    assert compared == approx(per_sample | {"accelerator_seconds_per_sample": 1 / 0.96})
    assert found["token_gap"] is None
    text = compare("wordy whisper", "terse whisper").stdout
    assert "count tokens differently" in text and "generation length" not in text


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ("soon", FAST, "A was not submitted as Available: it is preview"),
        (FAST, "broken", "B is not a valid run"),
        ("disputed", FAST, "A differs from the official table"),
        ("wordy 99.9", FAST, "A is absent from the official table"),
        ("cpu", FAST, "A has no figures per accelerator: CPU-only"),
        (FAST, "fast llama2-70b-99.9", "one run"),
        ("single/resnet50/SingleStream", "wordy SingleStream", "score, ms (lower is better)"),
        (SINGLE, "v5.0 llama2-70b-99/", "B: v5.0"),
    ],
)
def test_what_is_said_beside_the_figures(compare, a, b, said):
    assert said in compare(a, b).stdout


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        (FAST, "fast llama2 Offline", "the scenarios differ (Server against Offline)"),
        (FAST, "pruned 99/", "the divisions differ (closed against open)"),
        ("bert-99/", "bert-99.9", "the accuracy tiers, which score differently, differ"),
        ("bert-99/", "wordy whisper", "the benchmarks differ"),
        (SINGLE, "v4.0", "the definitions of the score differ"),
        ("v1.0 3d-unet", "v6.0 3d-unet", "the data sets differ (BraTS 2019 against KiTS19)"),
    ],
)
def test_unlike_results_are_refused_unless_forced(compare, a, b, reason):
    refused = compare(a, b, code=2)
    assert reason in refused.stderr and "--force" in refused.stderr and not refused.stdout
    assert reason in " ".join(compare(a, b, "--force").stdout.split())
    assert json.loads(compare(a, b, "--force", "--json").stdout)["comparable"] is False


def test_scores_in_different_units_have_no_ratio(compare):
    ratios = json.loads(compare(SINGLE, "v4.0", "--force", "--json").stdout)["ratios"]
    assert (ratios["score"], ratios["samples_per_second"]) == (None, approx(1.5))
