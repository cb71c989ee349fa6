"""What the real rounds declare, and the results in them that are not what they seem."""

import json
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

import inferledger
from support.cli import run
from support.corpus import corpus, corpus_mirror
from support.trees import curate

AMD = "v6.0/closed/AMD/results/8xMI355X_2xEPYC_9575F/llama2-70b-99.9/Server"
NAMES_PAGE = Path(__file__).parents[2] / "docs" / "names.md"


@pytest.fixture(scope="module")
def release(corpus_dataset):
    return inferledger.open(corpus_dataset)


@pytest.fixture(scope="module")
def results(release):
    """With their systems' columns."""
    results, systems = release.table("results"), release.table("systems")
    own = [name for name in systems.columns if name not in results.columns]
    return results.join(systems.select("system_key", *own), on="system_key", validate="m:1")


def matching(frame, pattern):
    return frame.filter(pl.col("result_id").str.contains(pattern))


def test_two_systems_are_recorded_traced_and_verified(corpus_dataset, results):
    supermicro = results.filter(pl.col("system_name").str.starts_with("SYS-822GS-NBRT"), round="v6.0")["result_id"][0]
    records = {
        AMD: {
            "run_started_at": (datetime(2026, 1, 30, 9, 40, 10, tzinfo=UTC), "2026-01-30T09:40:10Z"),
            "target_samples_per_second": (360, "360"),
            "min_duration_ms": (1_800_000, "1800000"),
            "engine": ("vLLM", "vllm"),
            "accelerator_interconnect": ("Infinity Fabric", "XGMI"),
        },
        supermicro: {
            "accelerator_interconnect": ("NVLink", "NVLink"),
            "cooling": ("air", "Air-cooled"),
            "accelerator_stated_watts": (1000, "1000W"),
        },
    }
    for result_id, record in records.items():
        row = results.filter(result_id=result_id).row(0, named=True)
        traced = json.loads(run("lineage", result_id, "--dataset", corpus_dataset, "--json").stdout)["values"]
        inputs = {value["column_name"]: value["inputs"][0] for value in traced}
        for column, (value, text) in record.items():
            assert (row[column], text in inputs[column]["raw_text"], inputs[column]["line"] > 0) == (value, True, True)
        run("verify", result_id, "--dataset", corpus_dataset, "--source", corpus_mirror())


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("v6.0/.*DL385_RTX_PRO_6000_PCIe_96GBx4", {"power_mode": "450 W", "accelerator_stated_watts": 450}),
        ("v2.0/.*GX2570M6_A100-SXM4-40GBx8_TRT_MaxQ", {"power_mode": "275 W", "accelerator_stated_watts": 275}),
        ("v2.0/.*/XE8545_A100_SXM_80GBx4_TRT/", {"accelerator": "NVIDIA A100 SXM 80GB (CTS)", "power_mode": None}),
        ("v[12].0/.*r282_z93_q5-", {"accelerator": "Qualcomm Cloud AI 100 Pro", "power_mode": None}),
        ("r282_z93_q5e-", {"power_mode": "EE"}),
        ("v3.0/.*/Orin_TRT_MaxQ/", {"power_mode": "MaxQ"}),
        ("Neuchips-(dual|triple)-RecAccel", {"accelerator": "Neuchips RecAccel FPGA"}),
        ("v2.0/.*odroid.*opencl", {"accelerator": "Arm Mali-G52 MP6", "system_name": "Odroid N2+ (odroid)"}),
        ("v2.0/.*odroid.*(neon|ruy)", {"accelerator": None, "system_name": "Odroid N2+ (odroid)"}),
        ("v6.0/closed/Lenovo/results/SE100/", {"accelerator_count": None, "caveats": "accelerator_count_doubtful"}),
        ("g4dn.xlarge-reference-gpu-pytorch-v1.13", {"accelerator": "NVIDIA T4", "accelerator_count": None}),
        ("TRT_DepthPruned", {"model_variant": "llama2-70b DepthPruned", "model": "llama2-70b-99"}),
        ("TRT_LCM", {"model_variant": "stable-diffusion-xl LCM"}),
        ("v4.1/open/.*GO_2xRTX4090.*/llama2-70b-99/", {"is_primary": False}),
        ("v4.1/open/.*Llama-2-7b", {"model_variant": None}),
        ("v1.0/.*G492-ZD0.*/dlrm-99/Server", {"caveats": "rate_outlier"}),
        ("B60-Dual", {"caveats": "accelerator_caveat"}),
        ("v3.0/open/.*497G-nvidia_original.*/bert-99/offline", {"caveats": None}),
        ("v3.0/closed/NVIDIA/.*80GBx1_TRT/retinanet/SingleStream", {"caveats": None}),
        ("open/.*pro_2_m1-reference-cpu-onnxruntime-v1.13.1.*/resnet50/offline", {"caveats": "accuracy_implausible"}),
        ("v0.5/.*nnpi-1000", {"accelerator": "Intel Nervana NNP", "accelerator_count": 2}),
        ("v0.5/.*ICL-I3", {"accelerator": "Intel UHD Graphics", "accelerator_count": 1}),
        ("v(0.7|1.0)/.*(4s-cpx-ov|4S-CPX-OpenVINO)", {"hardware_key": "Intel/4x28 cores/8380h"}),
    ],
)
def test_results_that_misled(results, pattern, expected):
    assert matching(results, pattern).select(*expected).unique().to_dicts() == [expected]


def test_kinds_of_doubt_over_all_rounds(release, results):
    findings = release.table("findings")
    assert matching(findings.filter(code="precision_conflict"), "v6.0/.*qwen3-vl").height == 12
    assert results.filter(pl.col("software").is_in(["N/A", "TODO"])).is_empty()
    assert "inconclusive" in release.table("compliance").filter(pl.col("basis").str.contains("no sample"))["verdict"]
    whisper = results.filter(benchmark="whisper").select("token_basis", pl.col("measured_tokens_per_sample") > 70)
    assert set(whisper.rows()) == {("counted", True), ("harness_defined", False)}
    closed = results.filter(division="closed")
    assert 0 < closed["caveats"].count() < closed.height / 10


def test_the_docs_say_how_full_each_column_is(results):
    """On a failure, the expected rows are the table to paste."""
    rows = [line for line in NAMES_PAGE.read_text().partition("## How full")[2].splitlines() if line.startswith("| `")]
    rounds = results.sort("round_order").partition_by("round")
    expected = [
        f"| `{name}` | {' | '.join(f'{100 * frame[name].count() / frame.height:.0f}' for frame in rounds)} |"
        for name in (row.split("`")[1] for row in rows)
    ]
    assert rows == expected != []


@pytest.mark.parametrize(
    ("name", "round_name", "expected"),
    [
        ("four-counted-as-one", "v3.1", {"accelerator_count": 4, "caveats": None}),
        ("four-counted-as-one", "v4.0", {"accelerator_count": 1, "caveats": "accelerator_count_doubtful,rate_outlier"}),
        ("other-weights", "v6.1", {"model_variant": "Kimi-K2.6", "model": "qwen3.6-27b"}),
        ("two-data-sets", "v6.1", {"caveats": None}),
        ("accuracy-in-parts", "v6.1", {"accuracy_value": 83.079, "accuracy_sample_count": 4395, "caveats": None}),
        ("nothing-compared", "v3.0", {"verdict": "inconclusive"}),
        ("error-in-valid-run", "v5.0", {"is_valid": True, "caveats": "loadgen_error"}),
        ("empty-json-table", "v5.0", {"official_status": "matches"}),
    ],
)
def test_small_sources_beside_the_corpus(name, round_name, expected):
    folder = corpus().parent / "cases" / name
    if not folder.is_dir():
        pytest.skip("the folder of small cases is not beside the corpus")
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    tables = curate(files, round_name)
    first = (
        tables["results"].join(tables["compliance"], on="result_id", how="left").sort("result_id").row(0, named=True)
    )
    assert {column: first[column] for column in expected} == pytest.approx(expected, abs=1e-3)
