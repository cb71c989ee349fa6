"""How long each question takes, against the time that importing Polars takes."""

import sys
from pathlib import Path

from benchmarks.measure import INFERLEDGER, best_of, git
from benchmarks.scoreboard import Scoreboard

_RESULT = "closed/AMD/results/8xMI355X_2xEPYC_9575F/llama2-70b-99.9/Server"
_LLAMA = ("--benchmark", "llama2-70b")
_TRIES = 7
_BOUND = 3


def measure_questions(board: Scoreboard, dataset: Path, mirror: Path, scratch: Path) -> None:
    """``dataset`` is built from ``mirror``, whose v6.0 gives the logs that are placed."""
    logs = scratch / "own-run"
    logs.mkdir()
    for name in ("mlperf_log_detail.txt", "mlperf_log_summary.txt"):
        log = git(mirror / "inference_results_v6.0.git", "show", f"HEAD:{_RESULT}/performance/run_1/{name}")
        (logs / name).write_bytes(log)
    questions: dict[str, list[str | Path]] = {
        "rank": ["rank", *_LLAMA, "--scenario", "Server"],
        "compare": ["compare", f"v6.0/{_RESULT}", "6.0-0073 llama2-70b-99.9 Server"],
        "size": ["size", *_LLAMA, "--rate", "500", "--max-ttft-ms", "500"],
        "versus": ["versus", "B300", "MI355X", "--claim", "1.3"],
        "matrix": ["matrix"],
        "news": ["news"],
        "place": ["place", logs, *_LLAMA, "--accelerator", "MI355X", "--count", "8"],
        "lineage": ["lineage", f"v6.0/{_RESULT}"],
        "lineage --value": ["lineage", "--value", "2.5 million tokens/s"],
    }
    polars = best_of(_TRIES, sys.executable, "-c", "import polars")
    for name, arguments in questions.items():
        seconds = best_of(_TRIES, INFERLEDGER, *arguments, "--dataset", dataset)
        board.ratio(name, seconds, polars, "x import polars", _BOUND)
