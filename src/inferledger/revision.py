"""Which commit of inferledger this is. The build hook runs this file too, so it uses the standard library alone."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

STAMP = "revision.json"
"""What the build hook puts beside this file, in a wheel or sdist."""

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED_PARTS = ("src", "expectations", "assets", "pipelines", "pyproject.toml")


class Revision(NamedTuple):
    commit: str | None = None
    is_modified: bool = False
    """The code has changes that the commit lacks."""

    def __str__(self) -> str:
        if self.commit is None:
            return "commit unknown"
        return f"commit {self.commit}" + (", modified" if self.is_modified else "")


@cache
def revision() -> Revision:
    if (stamp := _PACKAGE / STAMP).is_file():
        return Revision(**json.loads(stamp.read_text()))
    return _ask_git(_PACKAGE.parent.parent)


def _ask_git(checkout: Path) -> Revision:
    """Only a checkout of inferledger itself counts, and not another project's repository that the code lies in."""
    if _PACKAGE.parent.name != "src" or not (checkout / ".git").exists():
        return Revision()
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=normal"]
    # A git hook sets variables, such as GIT_DIR, that point at its own repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        status = subprocess.run(
            [*command, "--", *_INSTALLED_PARTS], cwd=checkout, env=environment, capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return Revision()
    lines = status.stdout.decode(errors="replace").splitlines()
    commit = next(line.split()[-1] for line in lines if line.startswith("# branch.oid "))
    has_changes = any(not line.startswith("#") for line in lines)
    return Revision() if commit == "(initial)" else Revision(commit, has_changes)
