"""A dataset whose curves have one of each thing that a question about them has to handle."""

import shutil

from inferledger.demo.curves import MadeUpCurve
from support.curves import curated
from support.releases import republish

# At N users each gets top_speed / (1 + N / users_at_half_speed) tokens/s, and 5% less by the p90 TPOT.
RACK = MadeUpCurve("Big", "NVIDIA GB300", 18, 4, entry=1, top_speed=400, users_at_half_speed=256)
NODE = MadeUpCurve("Small", "NVIDIA B200-SXM-180GB", 1, 8, entry=2, top_speed=200, users_at_half_speed=256)
CPUS = MadeUpCurve("Plain", "Xeon", 1, 0, entry=3, top_speed=60, users_at_half_speed=16)
PREVIEW = MadeUpCurve("Soon", "Fictional Nova", 4, 4, entry=4, top_speed=90, users_at_half_speed=64)
AGENT = MadeUpCurve("Big", "NVIDIA GB300", 2, 4, model="kimi-k3", entry=5, top_speed=100)
ODD_AGENT = MadeUpCurve("Odd", "NVIDIA GB300", 2, 4, model="kimi-k3", entry=6, top_speed=300)
TWIN_AGENT = MadeUpCurve("Big", "NVIDIA GB300", 2, 4, model="kimi-k3", entry=7, top_speed=80)
MARKUP = "<img src=x onerror=alert(1)>"


def _documents(curve, file_name, **changes):
    return {
        path: document | changes if path.endswith(file_name) else document
        for path, document in curve.documents().items()
    }


def market_files():
    files = RACK.documents() | NODE.documents() | CPUS.documents() | AGENT.documents() | TWIN_AGENT.documents()
    files |= _documents(PREVIEW, "system_desc.json", system_availability_status="Preview", system_name=MARKUP)
    files |= _documents(ODD_AGENT, "point.yaml", dataset="easier_prompts")
    files[f"{RACK.curve_id}/r96/point.yaml"]["nodes_used"] = [{"system_node_ensemble_id": 0, "nodes": 1}]
    files[f"{NODE.curve_id}/r512/result_summary.json"]["n_samples_failed"] = 3
    files[f"{NODE.curve_id}/r1024/point.yaml"]["offline"] = "dedicated"
    return files


def with_curves(dataset, folder, files):
    """A copy of the dataset, with the curves of these files in place of its own."""
    republish(shutil.copytree(dataset, folder, symlinks=True), **curated(files))
    return folder
