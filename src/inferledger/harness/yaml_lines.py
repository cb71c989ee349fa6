"""YAML in which every value knows its line, as the nodes that ``json_lines`` gives.

Only the parser's events are used, so no tag ever makes an object. Keys are case-folded, and a scalar keeps its
spelling: ``true`` and ``010`` are texts. An alias and a merged key have the lines of the value that they repeat.
"""

import re
from itertools import accumulate
from typing import NamedTuple

import yaml
from msgspec.structs import replace

from inferledger import limits
from inferledger.harness.json_lines import Node, storable
from inferledger.harness.records import Problem
from inferledger.harness.text import decode

_NULLS = ("", "~", "null", "Null", "NULL")
_STANDARD_TAG = re.compile(r"!|tag:yaml\.org,2002:(?:str|int|float|bool)")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")
_MERGE = "<<"


class _Value(NamedTuple):
    node: Node
    size: int
    """How many values it holds, itself included, with every alias written out."""
    height: int


class _RefusedError(Exception):
    def __init__(self, code: str, message: str, line: int) -> None:
        self.problem = Problem(code, message, line)


def read_yaml(data: bytes) -> tuple[Node | None, list[Problem]]:
    """The mapping that the bytes hold. They are UTF-8, as ``text.parser`` gives them."""
    if len(data) > limits.MAX_CONFIGURATION_BYTES:
        return None, [Problem("limit_exceeded", f"the YAML has over {limits.MAX_CONFIGURATION_BYTES:,} bytes")]
    reader = _Reader(decode(data))
    try:
        return reader.document(), reader.problems
    except _RefusedError as error:
        return None, [error.problem]
    except yaml.MarkedYAMLError as error:
        line = reader.git_line(error.problem_mark.line) if error.problem_mark else None
        return None, [Problem("yaml_invalid", f"not valid YAML: {error.problem}", line)]
    except (yaml.YAMLError, UnicodeError):
        return None, [Problem("yaml_invalid", "not valid YAML: it has a character that YAML doesn't allow")]


class _Reader:
    def __init__(self, text: str) -> None:
        self.problems: list[Problem] = []
        self._events = yaml.parse(text, Loader=yaml.CSafeLoader)
        self._anchors: dict[str, _Value] = {}
        self._values_read = 0
        # YAML also ends a line at a bare CR and at three Unicode characters. Git doesn't.
        self._git_lines = list(accumulate((end.endswith("\n") for end in _LINE_BREAK.findall(text)), initial=1))

    def git_line(self, yaml_line: int) -> int:
        return self._git_lines[min(yaml_line, len(self._git_lines) - 1)]

    def document(self) -> Node:
        starts = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        documents = (self._value(start, depth=0).node for start in starts)
        filled = (node for node in documents if node.content is not None)
        first = next(filled, None)
        if first is None or not isinstance(first.content, dict):
            raise _RefusedError("yaml_invalid", "the file holds no YAML mapping", 1)
        if second := next(filled, None):
            raise _RefusedError("yaml_invalid", "the file holds more than one YAML document", second.line)
        return first

    def _value(self, event: yaml.Event, depth: int) -> _Value:
        line, line_end = self._lines_of(event)
        if isinstance(event, yaml.AliasEvent):
            if (repeated := self._anchors.get(event.anchor or "")) is None:
                raise _RefusedError("yaml_invalid", "not valid YAML: an alias names no finished anchor", line)
            self._count(repeated.size, depth + repeated.height, line)
            return repeated
        self._count(1, depth, line)
        if isinstance(event, yaml.ScalarEvent):
            value = _Value(Node(_scalar_text(event), "", line, line_end), size=1, height=0)
        else:
            value = self._collection(event, depth, line)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _collection(self, start: yaml.Event, depth: int, line: int) -> _Value:
        children: list[_Value] = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._value(event, depth + 1))
        nodes = [child.node for child in children]
        content = self._members(nodes) if isinstance(start, yaml.MappingStartEvent) else nodes
        node = Node(content, "", line, max([line, *(each.line_end for each in nodes)]))
        height = 1 + max((child.height for child in children), default=0)
        return _Value(node, 1 + sum(child.size for child in children), height)

    def _members(self, keys_and_values: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        members: dict[str, Node] = {}
        for key, value in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
            if key.content == _MERGE:
                for mapping in reversed(value.items or [value]):
                    merged |= mapping.members
            elif isinstance(key.content, str):
                name = key.content.lower()
                if (earlier := members.get(name)) and _scalars_differ(earlier, value):
                    message = f"{key.content} also stands on line {earlier.line} with another value"
                    self.problems.append(
                        Problem("value_repeated", f"{message}; this later one is used", key.line, name)
                    )
                # A value's lines take in its key, which may stand before it or, beside an alias, after it.
                line, line_end = min(key.line, value.line), max(key.line, value.line_end)
                members[name] = replace(value, key=key.content, line=line, line_end=line_end)
        return merged | members

    def _lines_of(self, event: yaml.Event) -> tuple[int, int]:
        start, end = event.start_mark, event.end_mark
        if start is None or end is None:
            return 1, 1
        # A block of text ends at the start of the line after it.
        last = end.line - 1 if end.column == 0 and end.line > start.line else end.line
        return self.git_line(start.line), self.git_line(last)

    def _count(self, values: int, depth: int, line: int) -> None:
        self._values_read += values
        if depth > limits.MAX_CONFIGURATION_DEPTH:
            raise _RefusedError(
                "limit_exceeded", f"the YAML is over {limits.MAX_CONFIGURATION_DEPTH} levels deep", line
            )
        if self._values_read > limits.MAX_CONFIGURATION_VALUES:
            message = (
                f"the YAML has over {limits.MAX_CONFIGURATION_VALUES:,} keys and values, with its aliases written out"
            )
            raise _RefusedError("limit_exceeded", message, line)


def _scalar_text(event: yaml.ScalarEvent) -> str | None:
    """None for null, and for a value whose tag gives it a meaning that only a program knows."""
    is_null = event.tag is None and not event.style and event.value in _NULLS
    if is_null or (event.tag is not None and not _STANDARD_TAG.fullmatch(event.tag)):
        return None
    return event.value.strip() if event.value.isprintable() else storable(event.value)


def _scalars_differ(earlier: Node, later: Node) -> bool:
    return isinstance(later.content, str) and earlier.content != later.content
