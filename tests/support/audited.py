"""Two made-up rounds that put rows in every table, and a correction to the later one."""

import json

from inferledger.demo.logs import Run
from support.trees import DETAIL, OFFLINE, SERVER, SYSTEM, result, small_round

EDGE = "closed/Edge Co/results/cam/resnet50/SingleStream"
BIG = "closed/Acme/results/rack/llama2-70b-99/Offline"
STRICT = OFFLINE.replace("70b-99", "70b-99.9")
BROKEN = "closed/Acme/results/box/resnet50/Offline"
HOSTILE_NAME = '<script>document.title="owned"</script> \x1b[2J "Caméra"'

SERVER_ID, OFFLINE_ID, EDGE_ID = (f"v6.0/{directory}" for directory in (SERVER, OFFLINE, EDGE))
SERVER_LOG = f"{SERVER}/{DETAIL}"


def official_table(ids):
    scores = {OFFLINE: 29000, SERVER: 26100, BIG: 55100}
    rows = [
        {"ID": public_id, "Location": name, "Performance_Result": scores[name], "Performance_Units": "Tokens/s"}
        for name, public_id in ids.items()
    ]
    return json.dumps(rows, indent=2) + "\n"


def earlier_round():
    return result(OFFLINE, Run("Offline", 80, 290), status="preview")


def later_round():
    edge = Run("SingleStream", 500, latency_ms=2, watts=20)
    return {
        **small_round(),
        **result(STRICT, Run("Offline", 100, 290)),
        **result(BIG, Run("Offline", 190, 290), nodes=2),
        **result(EDGE, edge, accelerator="NVIDIA L4", per_node=1, precision="int8", system_name=HOSTILE_NAME),
        f"{SERVER}/TEST06/verify_accuracy.txt": "EOS check pass: True\nTEST06 verification complete\n",
        f"{SERVER}/performance/run_2/mlperf_log_summary.txt": "a stray log\n",
        f"{BROKEN}/README.md": "The logs were never uploaded.\n",
        "closed/Acme/systems/unused.json": "{}\n",
        "summary_results.json": official_table({OFFLINE: "6.0-0001", SERVER: "6.0-0001", BIG: "6.0-0002"}),
    }


def correction():
    """It renames a system, swaps the two public ids, and moves a log's lines without changing a value."""
    files = later_round()
    return {
        SYSTEM: files[SYSTEM].replace("Acme 8x", "Acme Box, 8x"),
        SERVER_LOG: "\n" + files[SERVER_LOG],
        "summary_results.json": official_table({OFFLINE: "6.0-0002", SERVER: "6.0-0002", BIG: "6.0-0001"}),
    }


def server_score_line():
    lines = correction()[SERVER_LOG].split("\n")
    return next(number for number, line in enumerate(lines, 1) if "result_completed_tokens_per_second" in line)
