"""``accuracy.txt``: an evaluation script's console output, with the scores somewhere in it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from inferledger.harness.records import NUMBER, Parsed, Problem, Reading, to_number
from inferledger.harness.text import parser, refused

_NEARBY = 300
_MOST_MENTIONS = 100_000


class Label(NamedTuple):
    """A metric is the number after ``text`` and a colon or equals sign, on a line that matches ``context``."""

    metric: str
    text: str
    context: str | None = None


class Labels:
    """Labels compiled for searching, in any letter case."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.metrics: dict[bytes, list[tuple[str, re.Pattern[bytes]]]] = {}
        for label in labels:
            context = re.compile((label.context or "").encode(), re.IGNORECASE)
            self.metrics.setdefault(label.text.lower().encode(), []).append((label.metric, context))
        names = b"|".join(re.escape(text) for text in sorted(self.metrics, key=len, reverse=True))
        value = rf"""['"]?[ \t]*[:=][ \t]*(?:(?:np|numpy)\.\w+\(|tensor\()?['"]?({NUMBER}(?:,[0-9]+)?|-?nan|-?inf)"""
        self.pattern = re.compile(b"(" + names + b")" + value.encode())


def unfinished(metric: str) -> str:
    """The name under which a value is kept if the file ends with its last digit."""
    return f"{metric} (unfinished)"


@parser
def parse_accuracy(data: bytes, labels: Labels) -> Parsed:
    """Each metric's first mention, which is the one that MLCommons' checker takes."""
    values: dict[str, Reading] = {}
    problems: list[Problem] = []
    line, counted_to = 1, 0
    for count, match in enumerate(labels.pattern.finditer(data.lower())):
        if count > _MOST_MENTIONS:
            return refused("limit_exceeded", f"the file mentions metrics over {_MOST_MENTIONS:,} times", line)
        start, end = match.span()
        if (before := data[max(start - 1, 0) : start]).isalnum() or before == b"_":
            continue
        line += data.count(b"\n", counted_to, start)
        counted_to = start
        lead = data[max(start - _NEARBY, 0) : start].replace(b"\r", b"\n").rpartition(b"\n")[2]
        nearby = lead + data[start : end + _NEARBY].partition(b"\n")[0]
        key, text = data[start : match.end(1)].decode(), data[match.start(2) : end].decode()
        for metric, context in labels.metrics[match[1]]:
            if not context.search(nearby):
                continue
            if end == len(data):
                message = f"the file ends within or right after {key}, so its value may be cut short and is not used"
                problems.append(Problem("log_truncated", message, line, metric))
                values[unfinished(metric)] = Reading(key, text, line, to_number(text))
            elif (first := values.setdefault(metric, Reading(key, text, line, to_number(text)))).text != text:
                message = f"{key} is {first.text[:40]} on line {first.line}, which is used, and {text[:40]} here"
                problems.append(Problem("value_repeated", message, line, metric))
    return Parsed(values, problems)
