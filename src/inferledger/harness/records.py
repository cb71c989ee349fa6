"""What the parsers return."""

import math
import re

import msgspec


class Reading(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One value as a file has it. Lines count from 1 and end at ``\\n`` only, as git's do."""

    key: str
    """The key or label that the file uses."""
    text: str
    line: int
    number: float | None = None
    """None unless the text is a finite number."""
    line_end: int | None = None
    """Set where the value spans or sums several lines."""


class Problem(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Something wrong with a file. ``code`` is a finding code."""

    code: str
    message: str
    line: int | None = None
    name: str | None = None
    """The one value concerned, if the rest of the file is unaffected."""


class Parsed(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A file's values by name, or its rows of them where the file is a table."""

    values: dict[str, Reading] = {}
    problems: list[Problem] = []
    rows: list[dict[str, Reading]] = []


NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"\s*(?:(?:np|numpy)\.\w+\(({NUMBER})\)|({NUMBER}))\s*")


def to_number(text: str) -> float | None:
    """The finite number that the whole text spells, bare or as NumPy prints it."""
    if text.isdigit() and text.isascii():
        number = float(text)
    elif match := _NUMBER.fullmatch(text):
        number = float(match[1] or match[2])
    else:
        return None
    return number if math.isfinite(number) else None


def record(values: dict[str, Reading], problems: list[Problem], name: str, reading: Reading) -> None:
    """Keep a value's first mention. One that a later line contradicts stops being a number."""
    first = values.setdefault(name, reading)
    if first is not reading and first.number is not None and first.number != reading.number:
        message = f"{reading.key} is {first.text[:40]} on line {first.line} and {reading.text[:40]} here"
        problems.append(Problem("value_repeated", message, reading.line, name))
        values[name] = msgspec.structs.replace(first, number=None)
