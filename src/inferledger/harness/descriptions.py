"""Flat JSON files that submitters fill in: systems, measurements, model mappings and power clocks."""

from inferledger.harness.json_lines import read_json
from inferledger.harness.records import Parsed
from inferledger.harness.text import parser, refused


@parser
def parse_description(data: bytes, names: frozenset[str] | None = None) -> Parsed:
    """The members that are named, or all of them."""
    node, problems = read_json(data)
    if node is None:
        return Parsed(problems=problems)
    if not isinstance(node.content, dict):
        return refused("json_invalid", "the file holds a JSON array where an object is expected", node.line)
    wanted = node.members.keys() if names is None else names
    values = {name: value for name, member in node.members.items() if name in wanted and (value := member.reading())}
    return Parsed(values, [problem for problem in problems if problem.name is None or problem.name in wanted])
