"""The real rounds, where a copy lies beside the checkout or INFERLEDGER_CORPUS names one."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

CORPUS = Path(os.environ.get("INFERLEDGER_CORPUS") or Path(__file__).resolve().parents[3] / "shared" / "corpus")


def corpus():
    if not any(CORPUS.glob("inference_results_*.bundle")):
        pytest.skip("the corpus of real rounds is absent (set INFERLEDGER_CORPUS to its folder)")
    return CORPUS


def corpus_mirror():
    """A folder of bare repositories, one for each bundle. It is unpacked once and kept between runs."""
    bundles = sorted(corpus().glob("inference_results_*.bundle"))
    size = sum(bundle.stat().st_size for bundle in bundles)
    mirror = Path(tempfile.gettempdir()) / f"inferledger-test-mirror-{os.getuid()}-{size}"
    with FileLock(f"{mirror}.lock"):
        mirror.mkdir(exist_ok=True)
        for bundle in bundles:
            repo = mirror / f"{bundle.stem}.git"
            if not repo.exists():
                with tempfile.TemporaryDirectory(dir=mirror) as scratch:
                    subprocess.run(["git", "clone", "--quiet", "--bare", bundle, f"{scratch}/repo"], check=True)
                    Path(scratch, "repo").rename(repo)
    return mirror
