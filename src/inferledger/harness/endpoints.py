"""The endpoints harness, from v6.1 on: ``result_summary.json``, ``accuracy_results.json`` and an audit's verdict."""

from inferledger.harness.json_lines import Node, read_json
from inferledger.harness.records import Parsed, Problem
from inferledger.harness.text import parser

_VERDICTS = {"true": "passed", "false": "failed"}


@parser
def parse_result_summary(data: bytes) -> Parsed:
    """Every scalar by its dotted name, such as ``latency.percentiles.99.0``."""
    node, problems = read_json(data)
    return Parsed(node.scalars() if node else {}, problems)


@parser
def parse_accuracy_results(data: bytes) -> Parsed:
    """The first entry of ``accuracy_scores`` that is not of the performance data set."""
    node, problems = read_json(data)
    if node is None:
        return Parsed(problems=problems)
    scores = node.members.get("accuracy_scores")
    for index, entry in enumerate((scores.items or scores.members.values()) if scores else ()):
        if not _is_performance(entry):
            return Parsed(entry.scalars(f"accuracy_scores[{index}]."), problems)
    return Parsed(problems=[*problems, Problem("accuracy_missing", "accuracy_scores has no accuracy entry", node.line)])


@parser
def parse_audit(data: bytes) -> Parsed:
    """``passed`` or ``failed``, as from a LoadGen test's script, or neither."""
    node, problems = read_json(data)
    said = node.readings().get("passed") if node else None
    name = _VERDICTS.get(said.text.lower()) if said else None
    return Parsed({name: said} if name and said else {}, problems)


def _is_performance(entry: Node) -> bool:
    kind = entry.members.get("dataset_type")
    return kind is not None and str(kind.content).lower() == "performance"
