"""The endpoints harness, from v6.1 on: ``result_summary.json``, ``accuracy_results.json`` and an audit's verdict."""

from inferledger.harness.json_lines import Node, read_json
from inferledger.harness.loadgen_detail import SEVERAL_RUNS
from inferledger.harness.records import Parsed, Problem, Reading
from inferledger.harness.text import parser

_VERDICTS = {"true": "passed", "false": "failed"}


@parser
def parse_result_summary(data: bytes) -> Parsed:
    """Every scalar by its dotted name, such as ``latency.percentiles.99.0``."""
    node, problems = read_json(data)
    values = node.scalars() if node else {}
    if "n_samples_completed" not in values and (runs := data.count(b'"n_samples_completed"')) > 1:
        return Parsed(problems=[Problem(SEVERAL_RUNS, f"the file holds more than one run ({runs:,} summaries)", 1)])
    return Parsed(values, problems)


@parser
def parse_accuracy_results(data: bytes) -> Parsed:
    """A row for each entry of ``accuracy_scores``, less that of the performance data set.

    The values are the first row's, and those of the performance data set under ``performance.<name>``.
    """
    node, problems = read_json(data)
    if node is None:
        return Parsed(problems=problems)
    scores = node.members.get("accuracy_scores")
    rows: list[dict[str, Reading]] = []
    of_timed_run: dict[str, Reading] = {}
    for index, entry in enumerate((scores.items or scores.members.values()) if scores else ()):
        scalars = entry.scalars(f"accuracy_scores[{index}].")
        if _is_performance(entry):
            of_timed_run = {f"performance.{name}": reading for name, reading in scalars.items()}
        else:
            rows.append(scalars)
    if rows:
        return Parsed(rows[0] | of_timed_run, problems, rows)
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
