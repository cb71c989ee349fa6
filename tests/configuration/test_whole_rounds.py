"""The real rounds with their code, which the corpus leaves out."""

import os

import polars as pl
import pytest

import inferledger
from support.cli import run
from support.corpus import corpus
from support.shared_folder import made_once

pytestmark = pytest.mark.slow

COMMITS = {"v4.1": "198fc467", "v5.1": "965182b0", "v6.0": "4d3916ac"}
IS_TIED = pl.col("configuration_match").is_in(["target_rate", "readme"]).fill_null(False)


@pytest.fixture
def dataset(tmp_path_factory):
    if not (repositories := os.environ.get("INFERLEDGER_TEST_ROUNDS", "").split()):
        pytest.skip("the whole rounds are absent (set INFERLEDGER_TEST_ROUNDS to 'v4.1=REPO v5.1=REPO v6.0=REPO')")

    def make(folder):
        places = [word for each in repositories for word in ("--repo", each)]
        pins = [word for name, commit in COMMITS.items() for word in ("--round", f"{name}@{commit}")]
        run("build", *places, *pins, "--out", folder / "dataset", "--cache", folder / "cache")

    return made_once(tmp_path_factory, "whole-rounds", make) / "dataset"


@pytest.fixture
def results(dataset):
    return inferledger.open(dataset).table("results")


def test_no_value_contradicts_the_answer_key(results):
    key = pl.read_csv(corpus() / "answers" / "configurations.csv", infer_schema_length=None)
    both = key.join(results, on="result_id", suffix="_read")
    assert both.filter(IS_TIED).height >= 0.95 * key.height
    for column in ("batch_size", "tensor_parallel", "pipeline_parallel"):
        assert both.filter(pl.col(column) != pl.col(f"{column}_read")).is_empty()


@pytest.mark.parametrize(
    ("name", "vendor", "share"),
    [
        ("v4.1", "NVIDIA", 0.75),
        ("v5.1", "NVIDIA", 0.8),
        ("v6.0", "NVIDIA", 0.75),
        ("v5.1", "AMD", 0.7),
        ("v6.0", "AMD", 0.7),
    ],
)
def test_most_closed_throughput_runs_are_tied(results, name, vendor, share):
    runs = results.filter("is_primary", "higher_is_better", round=name, division="closed")
    assert runs.filter(pl.col("accelerator").str.starts_with(vendor)).select(IS_TIED.mean()).item() >= share


EXAMPLES = {
    "v6.0/closed/Cisco/results/C880A_M8_B300_288GBx8_TRT/llama2-70b-99/Server": (
        {"batch_size": 3072, "max_batch_tokens": 4608, "tensor_parallel": 1, "kv_cache_precision": "fp8"},
        ("batch_size", "Server/llama2-70b.py:14"),
    ),
    "v4.1/closed/HPE/results/HPE_Cray_XD670_H100_SXM_80GBx8_TRT/llama2-70b-99.9/Server": (
        {"batch_size": 1024, "tensor_parallel": 2, "precision": "fp8", "declared_precision": "fp16"},
        ("tensor_parallel", "llama2-70b/Server/__init__.py:"),
    ),
    "v6.0/closed/NVIDIA/results/GB300-NVL72_GB300-288GB_aarch64x72_TRT/deepseek-r1/Interactive": (
        {"is_disaggregated": True, "batch_size": 128, "expert_parallel": 16, "speculative_decoding": "MTP"},
        ("tensor_parallel", "disagg_decode/deepseek-r1.yml:"),
    ),
    "v6.0/closed/AMD/results/8xMI355X_2xEPYC_9575F/llama2-70b-99.9/Server": (
        {"batch_size": 3096, "max_batch_tokens": 40960, "tensor_parallel": 1, "kv_cache_precision": "fp8"},
        ("batch_size", "src/llama2-70b-99/server_mi355x.yaml:56"),
    ),
    "v6.0/open/AMD/results/8xMI355X_2xEPYC_9575F/llama3.1-405b/Offline": (
        {"model_variant": "llama3.1-405b pruned_59_89"},
        ("model_variant", "offline_mi355x_pruned.yaml:"),
    ),
}


@pytest.mark.parametrize("result_id", EXAMPLES)
def test_known_runs_have_their_values_and_lines(dataset, results, result_id):
    values, (column, place) = EXAMPLES[result_id]
    assert results.filter(result_id=result_id).select(list(values)).to_dicts() == [values]
    assert place in run("lineage", result_id, "--column", column, "--dataset", dataset).stdout


def test_no_llama_that_declares_fp16_on_nvidia_is_taken_at_its_word(results):
    declared = results.filter(round="v4.1", division="closed", benchmark_family="llama2-70b", declared_precision="fp16")
    on_nvidia = declared.filter(pl.col("accelerator").str.starts_with("NVIDIA"))
    assert dict(on_nvidia.group_by("precision").len().rows()) == {"fp8": 96, None: 36}
    assert on_nvidia.filter(pl.col("precision").is_null())["caveats"].str.contains("precision_doubtful").sum() == 36


def test_the_rounds_verify(dataset, tmp_path):
    run("verify", "--dataset", dataset, "--cache", tmp_path)
