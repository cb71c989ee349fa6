"""Made-up rounds as {path: text}, and their tables without git or Dagster."""

import json

from inferledger.curate.layout import find_layout
from inferledger.curate.parsed_round import Origin
from inferledger.curate.parsing import parse_round
from inferledger.curate.tables import curate_round
from inferledger.demo.logs import Run, llama_accuracy, run_files, system_file
from inferledger.sources import Blob, blob_id

H200 = "NVIDIA H200-SXM-141GB"
SYSTEM = "closed/Acme/systems/box.json"
OFFLINE = "closed/Acme/results/box/llama2-70b-99/Offline"
SERVER = "closed/Acme/results/box/llama2-70b-99/Server"
ENDPOINTS = "closed/Acme/results/box/deepseek-r1/Offline"
ALONE = "open/Acme/results/box/tiny/Offline"
DETAIL = "performance/run_1/mlperf_log_detail.txt"
SUMMARY = "performance/run_1/mlperf_log_summary.txt"


def result(directory, run, *, accelerator=H200, per_node=8, nodes=1, precision="fp8", **system):
    """One result's files, with its system file, and its accuracy if it counts tokens."""
    division, submitter, _, system_id = directory.split("/")[:4]
    files = run_files(directory, run)
    files[f"{division}/{submitter}/systems/{system_id}.json"] = system_file(
        submitter, accelerator, per_node, nodes, **system
    )
    files[f"{directory}/measurements.json"] = json.dumps({"weight_data_types": precision}, indent=2) + "\n"
    if run.tokens_per_sample:
        files[f"{directory}/accuracy/accuracy.txt"] = llama_accuracy(run.tokens_per_sample)
    return files


def small_round(rate=100.0):
    """OFFLINE and SERVER on eight H200: `rate` and 0.9 x `rate` samples/s, at 290 tokens a sample."""
    return result(OFFLINE, Run("Offline", rate, 290)) | result(SERVER, Run("Server", rate * 0.9, 290))


def parse(files, round_name="v6.0"):
    contents = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    blobs = {blob_id(data): data for data in contents.values()}
    layout = find_layout(round_name, contents)
    ids = {path: blob_id(contents[path]) for path in layout.roles}
    return parse_round(round_name, layout, ids, lambda wanted: (Blob(i, len(blobs[i]), blobs[i], None) for i in wanted))


def curate(files, round_name="v6.0"):
    """The round's tables, by name."""
    return curate_round(Origin(round_name, f"inference_results_{round_name}", "c" * 40, None), parse(files, round_name))


def only_row(files, round_name="v6.0"):
    (row,) = curate(files, round_name)["results"].to_dicts()
    return row


def findings(tables, code):
    return tables["findings"].filter(code=code).to_dicts()


def _distribution(mean):
    percentiles = {"99.0": mean * 2, "50.0": mean}
    return {"min": mean / 2, "max": mean * 3, "avg": mean, "percentiles": percentiles}


def endpoints_summary(pattern="max_throughput", without=(), **fields):
    """1,001 samples of 300 tokens in 10 seconds."""
    summary = {
        "n_samples_completed": 1001,
        "n_samples_failed": 0,
        "duration_ns": 10_000_000_000,
        "state": "complete",
        "complete": True,
        "ttft": _distribution(4e8),
        "tpot": _distribution(2e7),
        "latency": _distribution(3e9),
        "output_sequence_lengths": {"total": 300_300, "avg": 300.0},
        "legacy_loadgen_window_duration_ns": None,
        "qps": 100.1,
        "tps": 30030.0,
        "run_config": {
            "load_pattern": {"type": pattern, "target_concurrency": 1 if pattern == "concurrency" else None}
        },
    }
    return json.dumps({key: value for key, value in (summary | fields).items() if key not in without}, indent=2) + "\n"


def endpoints_accuracy(score, length=301.0):
    entries = [
        {"dataset_type": "performance", "score": 0.1},
        {"dataset_type": "accuracy", "score": score, "output_sequence_lengths": {"avg": length}},
    ]
    return json.dumps({"accuracy_scores": entries}, indent=2) + "\n"


def every_kind_of_file(table):
    files = result(SERVER, Run("Server", 90, 290, watts=700)) | result(ALONE, Run("Offline", 50, 100))
    del files[f"{ALONE}/{DETAIL}"]
    tables = {
        "summary.csv": f"Location,Result,Units,inferred\n./{SERVER}/performance/run_1,26100,Tokens/s,0\n",
        "summary_results.json": json.dumps(
            [{"ID": "6.1-1", "Location": SERVER, "Performance_Result": 26100}], indent=1
        ),
    }
    return files | {
        f"{SERVER}/TEST06/verify_accuracy.txt": "EOS check pass: True\nTEST06 verification complete\n",
        f"{ENDPOINTS}/performance/result_summary.json": endpoints_summary(),
        f"{ENDPOINTS}/accuracy/accuracy_results.json": endpoints_accuracy(81.5),
        "open/Acme/model_mapping.json": '{\n"tiny": "llama2-70b-99"\n}\n',
        table: tables[table],
    }
