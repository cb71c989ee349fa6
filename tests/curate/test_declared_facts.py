"""Declarations that mislead when they are taken at their word, and like ones that must raise no doubt."""

import json

import pytest

from inferledger.catalog.engines import find_engine
from inferledger.catalog.processors import processors_differ
from inferledger.demo.logs import Run
from support.trees import OFFLINE, curate, findings, result

NVIDIA_STACK = "TensorRT 10.14, CUDA 13.1, TensorRT-LLM feat/1.2-mlpinf, vLLM CentML:mlperf-inf-mm-q3vl-v6.0"


def llama(division="closed", model="llama2-70b-99", measurements=None, **system):
    directory = f"{division}/Acme/results/box/{model}/Offline"
    files = result(directory, Run("Offline", 100, 290), **system)
    return curate(files | ({f"{directory}/measurements.json": json.dumps(measurements)} if measurements else {}))


@pytest.mark.parametrize(
    ("software", "family", "engine", "version"),
    [
        (NVIDIA_STACK, "llama2-70b", "TensorRT-LLM", None),
        (NVIDIA_STACK, "next-years-llm", "TensorRT-LLM", None),
        (NVIDIA_STACK, "dlrm-v3", "TensorRT", "10.14"),
        (NVIDIA_STACK, "whisper", "TensorRT", "10.14"),
        (NVIDIA_STACK, "qwen3-vl-235b-a22b", "vLLM", None),
        ("TensorRT 10.14.1.48; TensorRT-LLM 1.3.0rc0", "deepseek-r1", "TensorRT-LLM", "1.3.0rc0"),
        ("TensorRT 10.14, CUDA 13.1", "llama2-70b", "TensorRT", "10.14"),
        ("vLLM (CentML) 0.20.2rc1", "llama2-70b", "vLLM", "0.20.2rc1"),
        ("PyTorch 2.1, Acme SDK v3.2", "resnet", "Acme SDK", "3.2"),
        ("Qualcomm Cloud AI SDK v1.8.3", "resnet", "Qualcomm Cloud AI SDK", "1.8.3"),
        ("PyTorch 2.1, CUDA SDK 12.1", "resnet", "PyTorch", "2.1"),
        ("Acme SDK 3.2, vLLM 0.9", "llama2-70b", "vLLM", "0.9"),
    ],
)
def test_the_engine_is_the_one_that_ran_the_benchmark(software, family, engine, version):
    named, versioned = find_engine((software,), family)
    assert (named.engine, versioned and versioned.version) == (engine, version)


@pytest.mark.parametrize(
    ("declared", "more", "precision"),
    [
        ("fp16", {"weight_transformations": "fp8 quantization (dynamic)"}, None),
        ("BF16/F32/F8_E4M3/U8", {"starting_weights_filename": "nvidia/Llama-2-70b-NVFP4"}, None),
        ("bf16", {"starting_weights_filename": "acme/Llama-2-70b-W4A16"}, None),
        ("bf16", {"weight_transformations": "kv_cache_dtype=fp8_e4m3"}, "bf16"),
        ("fp16", {"weight_transformations": "no int8 quantization"}, "fp16"),
        ("fp4 weights, fp8 KV cache", {"weight_transformations": "NVFP4 quantization"}, "fp4"),
    ],
)
def test_a_file_that_contradicts_its_precision_has_none(declared, more, precision):
    tables = llama(measurements={"weight_data_types": declared} | more)
    assert tables["results"]["precision"].item() == precision
    assert len(findings(tables, "precision_conflict")) == (precision is None)


@pytest.mark.parametrize(
    ("stated", "is_doubted"),
    [
        ({"sw_notes": "The weights were trained for 2:4 sparsity."}, True),
        ({"hw_notes": "Air cooled. Runs a compressed model."}, True),
        ({"measurements": {"weight_transformations": "compressed to half the size"}}, True),
        ({"measurements": {"notes": "distilled"}}, True),
        ({"sw_notes": "The weights were trained for sparsity.", "division": "closed"}, False),
        ({"sw_notes": "The weights were trained for sparsity.", "model": "llama2-70b-sparse"}, False),
        ({"hw_notes": "The chip supports sparsity. The model is the reference."}, False),
        ({"sw_notes": "DeepSparse 1.4 runs the model, with no pruning"}, False),
        ({"measurements": {"weight_transformations": "NVFP4 with LLM-COMPRESSOR, as compressed-tensors"}}, False),
        ({"measurements": {"weight_transformations": "int4 weight compression"}}, False),
    ],
)
def test_a_change_that_only_the_notes_state_puts_the_model_in_doubt(stated, is_doubted):
    assert len(findings(llama(**{"division": "open"} | stated), "model_doubtful")) == is_doubted


def test_a_memory_typo_is_noted_and_is_no_caveat():
    tables = llama(accelerator="NVIDIA A10", accelerator_memory_capacity="16 GB")
    assert [row["severity"] for row in findings(tables, "accelerator_memory_differs")] == ["info"]
    assert (tables["results"]["caveats"].item(), tables["systems"]["accelerator_memory_gb"].item()) == (None, 24)


@pytest.mark.parametrize("hardware", [{"accelerator": "N/A", "per_node": 0}, {"accelerator": "NVIDIA Xavier NX"}])
@pytest.mark.parametrize(
    ("notes", "mode"),
    [("Power mode: MODE_15W", "15 W"), ("MODE_30W_6CORE", "30 W"), ("10W power mode", "10 W"), ("Mode: MAXN", None)],
)
def test_a_power_mode_holds_with_or_without_an_accelerator(hardware, notes, mode):
    assert llama(hw_notes=notes, **hardware)["systems"]["power_mode"].item() == mode


@pytest.mark.parametrize(
    ("system", "cooling"),
    [
        ({"cooling": "Passive OAM"}, None),
        ({"cooling": "Passive"}, None),
        ({"cooling": "passive PCIe card", "system_type": "edge"}, None),
        ({"cooling": "Passive OAM", "hw_notes": "An air-cooled 8U server"}, "air"),
        ({"cooling": "Passive OAM, liquid cooled"}, "liquid"),
        ({"cooling": "passive", "system_type": "edge"}, "passive"),
    ],
)
def test_a_modules_cooling_is_not_the_systems(system, cooling):
    assert llama(**system)["systems"]["cooling"].item() == cooling


def test_a_processor_with_a_name_is_one_whatever_its_cores_are_called():
    assert processors_differ("NVIDIA Grace (Neoverse-V2)", "NVIDIA Grace CPU") is False
    assert processors_differ("NVIDIA Grace (Neoverse-V2)", "NVIDIA Vera CPU") is True


@pytest.mark.parametrize(
    ("model", "count", "offline_rate", "doubted"),
    [
        ("yolo-99", 8, 130, ["Offline"]),
        ("yolo-99", 2, 210, []),
        ("yolo-99", 1, 130, []),
        ("wan-2.2-t2v-a14b", 8, 130, []),
    ],
)
def test_several_accelerators_that_do_the_work_of_one(model, count, offline_rate, doubted):
    home = f"closed/Acme/results/box/{model}"
    files = result(f"{home}/Offline", Run("Offline", offline_rate), per_node=count)
    files |= result(f"{home}/SingleStream", Run("SingleStream", 1, latency_ms=10), per_node=count)
    found = findings(curate(files), "accelerator_count_doubtful")
    assert [row["result_id"].rpartition("/")[2] for row in found] == doubted


@pytest.mark.parametrize(
    ("system_id", "name", "doubted"),
    [("box", "Box (2x GPU)", ["v6.0/open/Acme/box"]), ("box", "Box", []), ("box_x1", "Box (2x GPU)", [])],
)
def test_a_count_that_the_name_and_the_closed_twin_contradict(system_id, name, doubted):
    files = result(OFFLINE, Run("Offline", 100, 290), per_node=2, system_name=name)
    files |= result("open/Acme/results/peer/resnet50/Offline", Run("Offline", 900), per_node=1)
    for model, rate in (("resnet50", 901), ("bert-99", 50)):
        directory = f"open/Acme/results/{system_id}/{model}/Offline"
        files |= result(directory, Run("Offline", rate), per_node=1, system_name=name)
    tables = curate(files)
    marked = tables["results"].filter(tables["results"]["caveats"].str.contains("accelerator_count_doubtful"))
    assert marked["system_key"].to_list() == doubted * 2
