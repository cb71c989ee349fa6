"""The nested JSON and YAML files that describe a point of MLPerf Endpoints."""

from collections.abc import Iterator

from inferledger.harness.json_lines import Node, read_json
from inferledger.harness.records import Parsed, Problem, Reading
from inferledger.harness.text import parser, refused
from inferledger.harness.yaml_lines import read_yaml

EMPTY_LIST = "[]"


@parser
def parse_nested_json(data: bytes) -> Parsed:
    """Every value by its place in lower case, such as ``node_types[0].number_of_nodes``. Nulls are left out."""
    return _flattened(*read_json(data))


@parser
def parse_nested_yaml(data: bytes) -> Parsed:
    return _flattened(*read_yaml(data))


def _flattened(node: Node | None, problems: list[Problem]) -> Parsed:
    if node is None:
        return Parsed(problems=problems)
    if not isinstance(node.content, dict):
        return refused("json_invalid", "the file holds a JSON array where an object is expected", node.line)
    readings = (reading for member in node.members.values() for reading in _readings(member, member.key))
    return Parsed({reading.key.lower(): reading for reading in readings}, problems)


def _readings(node: Node, place: str) -> Iterator[Reading]:
    """An object, a list and a list's null item have a reading with no text, which shows that they are there."""
    if isinstance(node.content, str) or node.content == []:
        yield node.reading(place) or Reading(place, "", node.line)
    elif node.content is not None or place.endswith("]"):
        yield Reading(place, "", node.line)
    for member in node.members.values():
        yield from _readings(member, f"{place}.{member.key}")
    for index, item in enumerate(node.items):
        yield from _readings(item, f"{place}[{index}]")
