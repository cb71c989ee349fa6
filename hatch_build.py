"""Stamps a wheel or sdist with the commit that it is built from. An editable install asks git as it runs."""

import json
import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StampRevision(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        package = Path(self.root, "src", "inferledger")
        module = runpy.run_path(str(package / "revision.py"))
        name = module["STAMP"]
        # An unpacked sdist has its stamp already, and passes it on like any other file.
        if version == "editable" or (package / name).exists():
            return
        stamp = Path(self._scratch.name, name)
        stamp.write_text(json.dumps(module["revision"]()._asdict()) + "\n")
        folder = "src/inferledger" if self.target_name == "sdist" else "inferledger"
        build_data["force_include"][str(stamp)] = f"{folder}/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
