"""The commands in a README that start a harness with a YAML file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inferledger.harness.settings import Setting, Settings

_ARGUMENT = re.compile(
    r"""(?<!\S)(?:--(config-path|config-name|model-conf|backend)[ \t=]+|\+{0,2}(\w[\w.]*)=)["']?([^\s"'`\\]+)"""
)


class Command(NamedTuple):
    naming: Setting
    """The argument that names the file."""
    folders: list[str]
    stem: str
    arguments: Settings
    """Its ``key=value`` arguments, which override the file's, and its ``backend``."""


def timed_commands(text: str, path: str) -> list[Command]:
    """Those for an accuracy run are left out."""
    commands = []
    for arguments in _arguments_of_each_command(text, path):
        name = arguments.pop("config-name", None) or arguments.pop("model-conf", None)
        folder = arguments.pop("config-path", None)
        mode = arguments.get("test_mode")
        if name and (mode is None or mode.text.lower() != "accuracy"):
            *folders, file_name = f"{folder.text if folder else ''}/{name.text}".split("/")
            commands.append(
                Command(name, [each for each in folders if each], file_name.removesuffix(".yaml"), arguments)
            )
    return commands


def _arguments_of_each_command(text: str, path: str) -> Iterator[Settings]:
    arguments: Settings = {}
    # A bare CR ends a line of the command, though not one of git's.
    lines = ((number, part) for number, line in enumerate(text.split("\n"), 1) for part in line.rstrip().split("\r"))
    for number, line in lines:
        code = line.partition("#")[0].rstrip()
        for flag, key, value in _ARGUMENT.findall(code):
            arguments[(flag or key).lower()] = Setting(value, value, flag or key, path, number, number)
        if not code.endswith("\\"):
            yield arguments
            arguments = {}
    yield arguments
