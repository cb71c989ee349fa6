"""The real pipeline, run on made-up rounds and curves."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from inferledger.build.settings import Settings
from inferledger.demo.curves import demo_curve_files
from inferledger.demo.repository import write_repository
from inferledger.demo.rounds import demo_rounds
from inferledger_pipelines.build import BuildOutcome, build


def build_demo(out: str, progress: Callable[[str], None] = lambda _: None, *, debug: bool = False) -> BuildOutcome:
    """The repositories are temporary, so the dataset keeps their files, for ``verify`` and ``evidence``."""
    with tempfile.TemporaryDirectory(prefix="inferledger-demo-") as scratch:
        for name, files in demo_rounds().items():
            write_repository(Path(scratch, f"inference_results_{name}.git"), files)
        write_repository(Path(scratch, "endpoints_results.git"), demo_curve_files())
        settings = Settings(
            source=scratch, endpoints=True, out=out, cache=Path(scratch, "cache"), keep_sources=True, synthetic=True
        )
        return build(settings, progress, debug=debug)
