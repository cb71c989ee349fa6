"""A configuration's settings, whichever kind of file they stand in."""

import json
import re
from collections.abc import Iterator, Sequence

import msgspec

from inferledger import limits
from inferledger.harness.json_lines import Node
from inferledger.harness.records import Parsed, Reading
from inferledger.harness.text import decode, to_utf8

TEXT = "text"
_FLAG = re.compile(r"""(?<![\w-])--([\w-]+)(?:=|\s+|", ")["']?(?!-)([^\s"',\]]+)""")


class Setting(msgspec.Struct, frozen=True, gc=False):
    """One value, and the place that sets it."""

    value: str | float | bool | None
    """None where the file sets it in a way that is not followed."""
    text: str
    """As those lines spell it, which may be arithmetic."""
    key: str
    path: str
    line: int
    line_end: int


Settings = dict[str, Setting]
"""By dotted name, in lower case."""


def keep_text(data: bytes) -> Parsed:
    """What a configuration file says depends on the files that it imports and names, so it is read with those."""
    return Parsed({TEXT: Reading(TEXT, decode(to_utf8(data)), 1)})


def yaml_settings(mapping: Node, path: str, section: str = "") -> Iterator[tuple[str, Setting]]:
    for name, node in mapping.members.items():
        if isinstance(node.content, dict):
            yield from yaml_settings(node, path, f"{section}{name}.")
        elif reading := node.reading():
            # No line spells a list, or a text that is folded over several lines, so its key stands for it.
            is_on_a_line = isinstance(node.content, str) and (node.line == node.line_end or " " not in reading.text)
            text = reading.text if is_on_a_line else node.key
            yield section + name, Setting(reading.text, text, node.key, path, node.line, node.line_end)


def flags_in(command: Setting, lines: Sequence[str]) -> Settings:
    """The ``--name value`` and ``--name=value`` of a text or a list. ``lines`` are those of its file."""
    own_lines = lines[command.line - 1 : command.line_end]
    flags: Settings = {}
    for flag in list(_FLAG.finditer(str(command.value or "")))[: limits.MAX_FLAGS]:
        name, value = flag.groups()
        numbers = (number for number, text in enumerate(own_lines, command.line) if flag[0] in text.partition("#")[0])
        line = next(numbers, None)
        first, last = (line, line) if line else (command.line, command.line_end)
        flags[name.lower().replace("-", "_")] = Setting(value, value, name, command.path, first, last)
    return flags


def as_list(items: Sequence[Setting]) -> str | None:
    """As JSON, if every item is known."""
    values = [item.value for item in items]
    return None if None in values else json.dumps(values, ensure_ascii=False)
