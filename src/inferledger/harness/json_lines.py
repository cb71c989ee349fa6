"""JSON in which every value knows its line. The json module reads it, but reports no positions.

Keys are case-folded, and a number keeps its spelling.
"""

import json
import re
from collections.abc import Iterator

import msgspec

from inferledger import limits
from inferledger.harness.records import Problem, Reading, to_number
from inferledger.harness.text import decode, without_holes

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# In valid JSON: the next scalar or bracket, past any comma and key.
_NEXT_VALUE = re.compile(rf"[\s,]*+(?:{_STRING}\s*+:\s*+)?+({_STRING}|[\[\]{{}}]|[^\s,\]}}]++)")
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")


class Node(msgspec.Struct, frozen=True):
    """A scalar's text (None for null), an object's members or an array's items."""

    content: "str | dict[str, Node] | list[Node] | None"
    key: str
    line: int
    line_end: int

    @property
    def members(self) -> dict[str, "Node"]:
        return self.content if isinstance(self.content, dict) else {}

    @property
    def items(self) -> list["Node"]:
        return self.content if isinstance(self.content, list) else []

    def reading(self, key: str | None = None) -> Reading | None:
        """The value, with an object or array as compact JSON. None for null."""
        if self.content is None:
            return None
        line_end = self.line_end if self.line_end != self.line else None
        if isinstance(self.content, str):
            return Reading(key or self.key, self.content, self.line, to_number(self.content), line_end)
        text = json.dumps(self._plain(), separators=(",", ":"), ensure_ascii=False)
        return Reading(key or self.key, text, self.line, None, line_end)

    def readings(self) -> dict[str, Reading]:
        """An object's members."""
        return {name: reading for name, node in self.members.items() if (reading := node.reading())}

    def scalars(self, path: str = "") -> dict[str, Reading]:
        """Every scalar in this object and the objects within it, by dotted name."""
        found: dict[str, Reading] = {}
        for name, node in self.members.items():
            if isinstance(node.content, dict):
                found |= {f"{name}.{inner}": value for inner, value in node.scalars(f"{path}{node.key}.").items()}
            elif isinstance(node.content, str) and (reading := node.reading(path + node.key)):
                found[name] = reading
        return found

    def _plain(self) -> object:
        if isinstance(self.content, dict):
            return {node.key: node._plain() for node in self.content.values()}
        return [node._plain() for node in self.content] if isinstance(self.content, list) else self.content


def read_json(data: bytes, most_values: int = limits.MAX_JSON_VALUES) -> tuple[Node | None, list[Problem]]:
    """The object, or array of objects, that the bytes hold."""
    if sum(map(data.count, b",[{")) > most_values:
        return None, [Problem("limit_exceeded", f"the JSON has over {most_values:,} commas and opening brackets")]
    text = decode(data)
    problems: list[Problem] = []
    try:
        document = json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str, strict=False)
        node = _node(document, "", 0, _spellings(text), problems)
    except json.JSONDecodeError as error:
        return None, [Problem("json_invalid", f"not valid JSON: {_cause(error)}", error.lineno)]
    except RecursionError:
        return None, [Problem("limit_exceeded", f"the JSON is over {limits.MAX_JSON_DEPTH} levels deep", 1)]
    if not isinstance(node.content, dict | list) or not all(isinstance(item.content, dict) for item in node.items):
        return None, [Problem("json_invalid", "the file holds no JSON object", 1)]
    return node, problems


def _cause(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    if found.startswith(("}", "]")) and error.doc[: error.pos].rstrip().endswith(","):
        return "a trailing comma"
    if found.startswith(("//", "/*", "#")):
        return "a comment"
    return f"{error.msg.removesuffix(' at')} at {repr(found) if found else 'the end of the file'}"


def _spellings(text: str) -> Iterator[tuple[str, int, int]]:
    """Each scalar and bracket in turn, with its first and last line."""
    last_line = 1
    for match in _NEXT_VALUE.finditer(text):
        spelling = match[1]
        last_line += match[0].count("\n")
        yield spelling, last_line - spelling.count("\n"), last_line


def _node(
    value: object, key: str, depth: int, spellings: Iterator[tuple[str, int, int]], problems: list[Problem]
) -> Node:
    """Walk a decoded value, in which an object is a tuple of pairs, in step with its text."""
    spelling, line, line_end = next(spellings)
    if depth > limits.MAX_JSON_DEPTH:
        raise RecursionError
    if isinstance(value, str):
        return Node(storable(value) if "\\u" in spelling else value.strip(), key, line, line_end)
    if isinstance(value, list):
        items = [_node(item, key, depth + 1, spellings, problems) for item in value]
        return Node(items, key, line, next(spellings)[1])
    if isinstance(value, tuple):
        members: dict[str, Node] = {}
        for label, member in value:
            node = _node(
                member, label.strip() if label.isprintable() else storable(label), depth + 1, spellings, problems
            )
            name = node.key.lower()
            if (earlier := members.get(name)) and isinstance(node.content, str) and earlier.content != node.content:
                message = f"{node.key} also stands on line {earlier.line} with another value; this later one is used"
                problems.append(Problem("value_repeated", message, node.line, name))
            members[name] = node
        return Node(members, key, line, next(spellings)[1])
    if spelling in _NOT_FINITE:
        problems.append(Problem("json_irregular", f"not valid JSON, but readable: {spelling}", line))
    return Node(None if value is None else spelling, key, line, line_end)


def storable(text: str) -> str:
    """An escape can spell a NUL or half a character, which no warehouse takes."""
    return without_holes(text).encode(errors="replace").decode().strip()
