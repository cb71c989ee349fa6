import json
import random

import pytest

from inferledger.catalog.benchmarks import benchmark_for
from inferledger.demo.logs import Run, summary_log
from inferledger.demo.rounds import demo_rounds
from inferledger.release.parquet import to_parquet
from inferledger.schema import TABLES
from support.trees import OFFLINE, SUMMARY, curate, findings, only_row, result

RUN = Run("Offline", 100, 290)


def test_compliance_ranging_and_stray_logs_are_not_results():
    other = summary_log(Run("Offline", 7, valid=False))
    strays = [
        f"{OFFLINE}/{place}/mlperf_log_summary.txt" for place in ("Offline/performance/run_1", "performance/run_1_1")
    ]
    elsewhere = [
        f"{OFFLINE}/performance/ranging/mlperf_log_summary.txt",
        f"{OFFLINE}/accuracy/mlperf_log_summary.txt",
        f"{OFFLINE}/TEST01/{SUMMARY}",
        f"closed/Acme/compliance/box/llama2-70b-99/Offline/TEST01/{SUMMARY}",
        f"closed/Acme/code/box/llama2-70b-99/Offline/{SUMMARY}",
        f"archive/Acme/results/box/llama2-70b-99/Offline/{SUMMARY}",
    ]
    tables = curate(result(OFFLINE, RUN) | dict.fromkeys(strays + elsewhere, other))
    assert tables["results"].select("score", "is_valid").rows() == [(29000, True)]
    assert sorted(finding["path"] for finding in findings(tables, "stray_log")) == strays


def test_a_log_at_too_shallow_a_depth_is_reported():
    path = f"closed/Acme/results/box/Offline/{SUMMARY}"
    tables = curate(result(OFFLINE, RUN) | {path: summary_log(RUN)})
    assert [finding["path"] for finding in findings(tables, "stray_log")] == [path]


def test_a_log_outside_run_1_is_read():
    files = {path.replace("performance/run_1", "Performance"): text for path, text in result(OFFLINE, RUN).items()}
    assert only_row(files)["score"] == 29000


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({f"{OFFLINE}/accuracy/accuracy.txt": "x"}, "no performance log"),
        (result(OFFLINE.replace("Offline", "Sideways"), RUN), "Sideways is no known scenario"),
    ],
)
def test_a_directory_with_no_score_is_a_finding(files, cause):
    (finding,) = findings(curate(files), "result_unreadable")
    assert cause in finding["message"]


@pytest.mark.parametrize(
    ("names", "precision"),
    [
        ({"box.json": "int8", "cpu_info.json": "fp32"}, "int8"),
        ({"another-system.json": "INT8", "model-info.json": None}, "int8"),
        ({"box_a.json": "fp16", "box_b.json": "float16"}, "fp16"),
        ({"box_a.json": "fp16", "box_b.json": "fp8"}, None),
        ({"box.json": {"unet": "fp8", "vae": "fp32"}}, "fp32+fp8"),
        ({"box.json": "UNSET"}, None),
    ],
)
def test_precision_from_the_measurements_folder(names, precision):
    files = result(OFFLINE, RUN)
    del files[f"{OFFLINE}/measurements.json"]
    folder = OFFLINE.replace("results", "measurements").lower().replace("acme", "Acme")
    files |= {f"{folder}/{name}": json.dumps({"weight_data_types": value}) for name, value in names.items()}
    assert only_row(files, "v5.1")["precision"] == precision


@pytest.mark.parametrize(
    ("round_name", "model", "benchmark"),
    [
        ("v0.5", "mobilenet-v2-1.0-224", "mobilenet"),
        ("v0.7", "mobilenet-v2-1.0-224", "resnet"),
        ("v0.5", "rcnn-resnet50-lowproposals", "ssd-small"),
        ("v1.1", "ssd-mobilenet-v1-fpn", "ssd-small"),
        ("v1.1", "yolo-v3", "ssd-small"),
        ("v2.0", "rcnn-nas-lowproposals-coco", "ssd-large"),
        ("v2.0", "ssd_resnet50_v1_fpn_640x640", "ssd-small"),
        ("v2.0", "ssd-resnet34", "ssd-large"),
        ("v2.1", "ssd-resnet34", "retinanet"),
        ("v2.1", "bert-99.9_sparse", "bert-99.9"),
        ("v4.0", "pruned-bert-99", "bert-99"),
        ("v6.0", "yolo-95", "yolo-95"),
        ("v6.0", "Llama3_1-8B", "llama3.1-8b"),
    ],
)
def test_model_directories(round_name, model, benchmark):
    assert benchmark_for(round_name, model).name == benchmark


@pytest.mark.parametrize(("division", "benchmark"), [("open", "llama2-70b-99.9"), ("closed", "tiny-7b")])
def test_the_model_mapping_names_the_task_in_the_open_division(division, benchmark):
    files = result(f"{division}/Acme/results/box/tiny-7b/Offline", RUN)
    row = only_row(files | {f"{division}/Acme/model_mapping.json": '{"tiny-7b": "llama2-70b-99.9"}'})
    assert (row["model"], row["benchmark"]) == ("tiny-7b", benchmark)


def test_each_distinct_blob_is_read_once():
    from inferledger.curate.layout import find_layout
    from inferledger.curate.parsing import parse_round
    from inferledger.sources import Blob, blob_id

    files = demo_rounds()["v6.0"]
    layout = find_layout("v6.0", files)
    ids = {path: blob_id(files[path].encode()) for path in layout.roles}
    texts, asked = {ids[path]: files[path].encode() for path in ids}, []

    def read(wanted):
        asked.extend(wanted)
        return (Blob(each, len(texts[each]), texts[each], None) for each in wanted)

    parse_round("v6.0", layout, ids, read)
    assert sorted(asked) == sorted(texts)
    assert len(asked) < len(ids)


@pytest.mark.parametrize("seed", range(3))
def test_file_order_changes_no_byte(seed):
    files = demo_rounds()["v6.0"]
    shuffled = dict(random.Random(seed).sample(list(files.items()), len(files)))
    first, second = (
        {n: to_parquet(TABLES[n], frame) for n, frame in curate(each).items()} for each in (files, shuffled)
    )
    assert first == second
