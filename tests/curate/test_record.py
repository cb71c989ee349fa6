"""What a run and its system declare: each column's spellings, and the line that it leads back to."""

import json
from datetime import UTC, datetime

import pytest

from inferledger.catalog.rounds import round_rules
from inferledger.curate.findings import Findings
from inferledger.curate.result import draft_result
from inferledger.curate.values import results_and_lineage
from inferledger.demo.logs import Run
from inferledger.schema import TRACED_COLUMNS
from inferledger.schema.details import TRACED_SYSTEM_COLUMNS
from support.trees import DETAIL, H200, OFFLINE, SERVER, SUMMARY, curate, findings, only_row, parse, result

RUN = Run("Offline", 100, 290)
RTX = "NVIDIA RTX PRO 6000 Blackwell Server Edition"
A100, QAIC = "NVIDIA A100-SXM-80GB", "QUALCOMM Cloud AI 100 PCIe/HHHL Pro"


def measured(directory=OFFLINE, **fields):
    return result(directory, RUN) | {f"{directory}/measurements.json": json.dumps(fields, indent=1)}


def systems_with(*declared):
    """The row of `systems` for each set of fields, from one round. `id` is the system's id."""
    files = {}
    for number, fields in enumerate(map(dict, declared)):
        files |= result(OFFLINE.replace("box", f"{number:03}_{fields.pop('id', '')}"), RUN, **fields)
    return curate(files)["systems"].to_dicts()


def test_every_value_of_the_record_leads_to_its_line():
    files = result(
        SERVER,
        Run("Server", 100, 290),
        framework="PyTorch 2.9, ROCm 7.0",
        other_software_stack="vllm-0.14.0",
        accelerator_interconnect="XGMI",
        accelerator_host_interconnect="PCIe Gen 5 x16",
        host_networking="400Gbe Infiniband",
        cooling="Air-cooled",
        host_memory_capacity="1.5 TB",
        host_processor_core_count=64,
        hw_notes="GPU power is limited to 500W",
    )
    fields = {"starting_weights_filename": "w.bin", "weight_transformations": "none", "input_data_types": "INT32"}
    files[f"{SERVER}/measurements.json"] = json.dumps(fields | {"retraining": "No"}, indent=1)
    tables = curate(files)
    row = tables["systems"].row(0, named=True) | tables["results"].row(0, named=True)
    expected = {
        "run_started_at": (datetime(2030, 1, 15, 12, tzinfo=UTC), "2030-01-15T12:00:00Z"),
        "loadgen_version": ("6.0.0", "6.0.0 @"),
        "target_samples_per_second": (101, "effective_target_qps"),
        "min_duration_ms": (600_000, "effective_min_duration_ms"),
        "weights": ("w.bin", "w.bin"),
        "weight_transformations": ("none", "weight_transformations"),
        "input_precision": ("int32", "INT32"),
        "is_retrained": (False, "retraining"),
        "engine": ("vLLM", "vllm-0.14.0"),
        "engine_version": ("0.14.0", "vllm-0.14.0"),
        "power_mode": ("500 W", "500W"),
        "accelerator_stated_watts": (500, "500W"),
        "accelerator_interconnect": ("Infinity Fabric", "XGMI"),
        "host_interconnect": ("PCIe", "Gen 5"),
        "host_networking": ("InfiniBand", "400Gbe"),
        "cooling": ("air", "Air-cooled"),
        "host_memory_gb": (1536, "1.5 TB"),
        "host_cores_per_processor": (64, "core_count"),
        "hardware_key": ("Acme/8x NVIDIA H200 SXM 141GB", "system_name"),
    }
    assert set(TRACED_SYSTEM_COLUMNS) <= expected.keys() <= {*TRACED_COLUMNS, *TRACED_SYSTEM_COLUMNS}
    for column, (value, text) in expected.items():
        path, line = tables["lineage"].filter(column_name=column, input_index=0).select("path", "line").row(0)
        assert (row[column], text in files[path].split("\n")[line - 1]) == (value, True), column


def test_a_free_text_log_gives_the_start_and_the_summary_the_settings():
    directory = "closed/Acme/results/box/resnet/Offline"
    files = result(directory, Run())
    files[f"{directory}/{DETAIL}"] = (
        '"pid": 1, "tid": 1, "ts": 5ns : version : .5a1 @ f41dbd6f18\r\n'
        '"pid": 1, "tid": 1, "ts": 9ns : Date + time of test: 2020-09-16T17:38:18Z\r\n'
    )
    row = only_row(files, "v0.7")
    assert (row["loadgen_version"], row["run_started_at"]) == (".5a1", datetime(2020, 9, 16, 17, 38, 18, tzinfo=UTC))
    assert (row["min_duration_ms"], row["source_path"]) == (600_000, f"{directory}/{SUMMARY}")


def test_settings_that_say_nothing_are_null():
    directory = "closed/Acme/results/box/resnet/Offline"
    files = result(directory, Run("SingleStream"))
    files[f"{directory}/{DETAIL}"] = files[f"{directory}/{DETAIL}"].replace("2030-01-15T12:00:00Z", "yesterday")
    row = only_row(files)
    assert (row["run_started_at"], row["target_samples_per_second"], row["min_duration_ms"]) == (None, None, 600_000)


@pytest.mark.parametrize(
    ("field", "column", "expected"),
    [
        (
            "accelerator_interconnect",
            "accelerator_interconnect",
            {
                "5th-gen NVLink andNVLink Switches": "NVLink",
                "PCIe Gen5 x16, NVLINK 600GB/s": "NVLink",
                "PCI Express 4.0, no NVLink": "PCIe",
                "AMD Infinity\u00a0Fabric": "Infinity Fabric",
                "N/A (NVLink is not used)": None,
                "fast": None,
            },
        ),
        ("accelerator_host_interconnect", "host_interconnect", {"NVLink\u2011C2C": "NVLink-C2C", "TBD": None}),
        ("host_networking", "host_networking", {"8x IB NDR + 10GbE": "Ethernet+InfiniBand", "integrated": None}),
        (
            "cooling",
            "cooling",
            {
                "Air\u2011cooled": "air",
                "on-board fan": "air",
                "watercooled": "liquid",
                "Mix of Liquid-cooled (for CPU, GPU) and Air-cooled (for the rest)": "liquid",
                "Passive, no fan": "passive",
                "Air/liquid cooling": None,
                "Passive & Active": None,
                "phone case": None,
            },
        ),
        (
            "host_memory_capacity",
            "host_memory_gb",
            {"30G": 30, "~2.0 TiB": 2048, "16x 64 GB": 1024, "8x3TiB": None, "128 GB + 512 GB": None, "512": None},
        ),
        (
            "host_processor_core_count",
            "host_cores_per_processor",
            {"56 cores": 56, "6 (4 big; 2 LITTLE)": 6, "64(EPYC 9534) and 96(EPYC 9655)": None, "0": None},
        ),
        (
            "framework",
            "software",
            {"N/A": None, "TODO": None, "undefined": None, "<fill>": None, "-": None, "Nano 1": "Nano 1"},
        ),
    ],
)
def test_spellings_of_a_system(field, column, expected):
    rows = systems_with(*({field: text} for text in expected))
    assert dict(zip(expected, (row[column] for row in rows), strict=True)) == expected


def test_a_placeholder_stays_in_the_declarations():
    tables = curate(result(OFFLINE, RUN, framework="TODO"))
    assert tables["results"]["software"].item() is None
    assert tables["declarations"].filter(field="framework")["declared_value"].item() == "TODO"


POWER = [
    ({"accelerator": RTX, "hw_notes": "GPU 450W / 600W (reduced)"}, 450, "450 W"),
    ({"accelerator": RTX, "hw_notes": "GPU 600W / 600W (full power)"}, 600, None),
    ({"accelerator": RTX, "system_name": f"Box (4x {RTX}-450W, TensorRT)"}, 450, "450 W"),
    ({"hw_notes": "GPU power reduced from 700 W to 550 W"}, 550, "550 W"),
    ({"hw_notes": "H200 TGP 700W", "sw_notes": "Power limit set to 600 watts"}, 600, "600 W"),
    ({"hw_notes": "H200 TGP 700W. 6x 3000W PSU; CPU TDP 350W"}, 700, None),
    ({"hw_notes": "limited to 300W"}, 300, "300 W"),
    ({"hw_notes": "Redundant 2400W power supplies"}, None, None),
    ({"hw_notes": "GPU TDP ranges 500-700W"}, None, None),
    ({"id": "H200x8_Power_Cap_500W"}, 500, "500 W"),
    ({"id": "H200x8_MaxQ", "hw_notes": "H200 TGP 700W"}, 700, "MaxQ"),
    ({"id": "MaxQ", "accelerator": A100, "hw_notes": "Maximum GPU power is limitted to 275W"}, 275, "275 W"),
    ({"accelerator": "NVIDIA B200", "hw_notes": "B200 TGP 1,000\u202fW"}, 1000, None),
    ({"accelerator": QAIC, "system_name": "Box (5x QAIC100, EE)", "hw_notes": "With 75W Accelerator TDP"}, 75, "EE"),
    ({"accelerator": "Newco N1", "hw_notes": "TGP 900W"}, 900, None),
    ({"accelerator": "Newco N1", "hw_notes": "N1 GPU capped at 800W"}, 800, "800 W"),
    ({"accelerator": "N/A", "per_node": 0, "hw_notes": "TDP 350W"}, None, None),
]


def test_stated_power():
    rows = systems_with(*(fields for fields, _, _ in POWER))
    assert [(row["accelerator_stated_watts"], row["power_mode"]) for row in rows] == [case[1:] for case in POWER]


def test_a_rating_tells_two_parts_of_one_name_apart():
    rows = systems_with(
        {"accelerator": A100, "hw_notes": "500W A100-SXM-80GB"},
        {"accelerator": A100, "hw_notes": "400W_A100-SXM-80GB"},
        {"accelerator": H200, "hw_notes": "H200 TGP 1000W"},
    )
    assert [(row["accelerator"], row["power_mode"]) for row in rows] == [
        ("NVIDIA A100 SXM 80GB (CTS)", None),
        ("NVIDIA A100 SXM 80GB", None),
        ("NVIDIA H200 SXM 141GB (CTS)", None),
    ]


def test_hardware_key_follows_the_machine_and_not_its_software():
    box = {"system_name": "Dell EMC PowerEdge R7525 (8x H200, TensorRT)", "host_processor_model_name": "AMD EPYC 7502"}
    same = [
        {"system_name": "AcmeR7525"},
        {"system_name": "Dell PowerEdge R7525 (8x H200, MaxQ, Triton)", "framework": "vLLM 0.9"},
        {"host_processor_model_name": "AMD EPYC 7502 32-Core Processor", "accelerator": f"{H200} (Power Cap 500 W)"},
    ]
    other = [{"system_name": "Dell PowerEdge R7515"}, {"per_node": 4}, {"host_processor_model_name": "EPYC 7763"}]
    keys = [row["hardware_key"] for row in systems_with(box, *(box | change for change in same + other))]
    assert [keys.count(key) for key in keys] == [4, 4, 4, 4, 1, 1, 1]


@pytest.mark.parametrize(
    ("model", "fields", "expected"),
    [
        ("resnet50", {"framework": "JetPack 4.6, TensorRT 8.0.1, CUDA 10.2"}, ("TensorRT", "8.0.1")),
        ("resnet50", {"framework": "PyTorch 2.9", "other_software_stack": "vllm 0.9"}, ("PyTorch", "2.9")),
        ("gptj-99", {"framework": "PyTorch 2.9", "other_software_stack": "vllm-11b6af52"}, ("vLLM", None)),
        ("gptj-99", {"framework": "CUDA 12", "other_software_stack": {"vllm": "0.5.1"}}, ("vLLM", "0.5.1")),
        ("gptj-99", {"framework": "N/A", "sw_notes": "SGLang v0.4.9."}, ("SGLang", "0.4.9")),
        ("gptj-99", {"framework": "TRTLLM-next, vLLM 0.14, Dynamo"}, ("TensorRT-LLM", None)),
        ("qwen3-vl-235b-a22b", {"framework": "TensorRT 10.14, vLLM 0.14"}, ("vLLM", "0.14")),
        ("resnet50", {"framework": "CUDA 12.4"}, (None, None)),
    ],
)
def test_engines(model, fields, expected):
    row = only_row(result(OFFLINE.replace("llama2-70b-99", model), Run(), **fields), "v4.0")
    assert (row["engine"], row["engine_version"]) == expected


@pytest.mark.parametrize(
    ("field", "text", "column", "expected"),
    [
        ("retraining", "We don\u2019t retrain the model weight.", "is_retrained", False),
        ("retraining", "We retrain the model weight", "is_retrained", True),
        ("retraining", True, "is_retrained", True),
        ("retraining", "Refer to code/README.md", "is_retrained", None),
        ("retraining", "N/A", "is_retrained", None),
        ("input_data_types", "fp16/bf16 (images), int32 (tokens)", "input_precision", "bf16+fp16+int32"),
        ("input_data_types", "in8", "input_precision", None),
        ("starting_weights_filename", "UNSET", "weights", None),
        ("weight_transformations", "TBD", "weight_transformations", None),
    ],
)
def test_spellings_of_a_measurement(field, text, column, expected):
    assert only_row(measured(**{field: text}))[column] == expected


@pytest.mark.parametrize(
    ("declared", "weights", "precision"),
    [
        ("fp32", "nvidia/Model-NVFP4-Closed", None),
        ("bf16", "model_int8.xml", None),
        ("fp8", "org/Model-MXFP4", None),
        ("fp4", "nvidia/Model-NVFP4-Closed", "fp4"),
        ("int8", "model-fp32.onnx", "int8"),
        ("BF16/F8_E4M3/U8", "nvidia/Model-NVFP4-Closed", None),
    ],
)
def test_weights_can_contradict_the_precision(declared, weights, precision):
    tables = curate(measured(weight_data_types=declared, starting_weights_filename=weights))
    assert tables["results"].select("precision", "declared_precision").row(0) == (precision, declared)
    assert len(findings(tables, "precision_conflict")) == (precision is None)


@pytest.mark.parametrize(("where", "name"), [("cells", "engin"), ("cells", "score"), ("traces", "scor")])
def test_a_mistyped_column_is_an_error(where, name):
    files = parse(result(OFFLINE, RUN))
    draft = draft_result("v6.0", round_rules("v6.0"), files.layout.results[0], files, Findings("v6.0"))
    getattr(draft, where)[name] = draft.traces["score"]
    with pytest.raises(KeyError, match=f"set {name}, "):
        results_and_lineage("v6.0", [draft])
