"""The commands that settle a difference: they verify the same thing with the inferledger that made it."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inferledger.urls import redact

if TYPE_CHECKING:
    from inferledger.audit.verification.outcome import Verification


def settling_commands(
    verification: "Verification", of_release: Sequence[str], of_pack: Sequence[str] | None = None
) -> list[str]:
    """One for each commit. The two lists are the arguments with which ``verify`` checks the release, and the pack."""
    made_by = verification.made_by
    commits: dict[str | None, None] = {}
    for problem in verification.problems:
        if problem.kind == "differs":
            part = problem.round if problem.table else problem.path
            commits |= dict.fromkeys([made_by[part]] if part in made_by else made_by.values())
    commands = []
    for commit in filter(None, commits):
        # A version can't read a pack that a later one wrote of its rows.
        arguments = of_pack if of_pack and commit == made_by.get("index.html") else of_release
        folder = f"../inferledger-{commit[:7]}"
        commands.append(
            f'python3 -m venv {folder} && {folder}/bin/pip install "git+file://$PWD@{commit}" && '
            f"{folder}/bin/inferledger verify {shlex.join(arguments)}"
        )
    return commands


def from_anywhere(place: str) -> str:
    """A place as a command in another folder must name it, and without credentials."""
    return str(Path(place).absolute()) if Path(place).exists() else redact(place)


def source_arguments(source: str | None, repos: dict[str, str]) -> list[str]:
    arguments = ["--source", from_anywhere(source)] if source else []
    for name, place in repos.items():
        arguments += ["--repo", f"{name}={from_anywhere(place)}"]
    return arguments
