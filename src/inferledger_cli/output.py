"""Printing. Data goes to stdout, progress to stderr, and upstream's text never controls the terminal."""

import json
import math
import re
import textwrap
from collections.abc import Iterable, Sequence

import click

from inferledger.analysis.wording import plain_value

WIDTH = 120
"""The columns that an answer may fill."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str, keep: str = "") -> str:
    return _CONTROL.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    click.echo(printable(text, keep="\n"))


def progress(text: str) -> None:
    click.echo(printable(text, keep="\n"), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(_finite(value), indent=2, default=str))


def print_json_rows(batches: Iterable[Sequence[object]]) -> None:
    """One array with a row on each line, a batch at a time. A failure leaves it open, so no program reads it."""
    has_begun = False
    for batch in filter(None, batches):
        lines = ",\n  ".join(json.dumps(_finite(row), default=str) for row in batch)
        click.echo((",\n  " if has_begun else "[\n  ") + lines, nl=False)
        has_begun = True
    click.echo("\n]" if has_begun else "[]")


def _finite(value: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def cell(value: object) -> str:
    """A value for people to read."""
    return printable(plain_value(value))


def wrapped(text: str, indent: str = "", hang: str = "  ") -> str:
    """One paragraph in lines of at most ``WIDTH``. A longer word stays whole, since it is an id or address to copy."""
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hang,
        break_long_words=False,
        break_on_hyphens=False,
    )


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Aligned columns, with numbers to the right. The header comes first."""
    from tabulate import tabulate

    rows = list(rows)
    sides = ["right" if any(type(row[at]) in (int, float) for row in rows) else "left" for at in range(len(header))]
    lines = [[cell(value) for value in row] for row in (header, *rows)]
    return tabulate(lines, tablefmt="plain", colalign=sides, disable_numparse=True, preserve_whitespace=True).split(
        "\n"
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As wide as its cells are. An answer's table is held to ``WIDTH`` by ``answers.parts.print_columns``."""
    click.echo("\n".join(table_lines(header, rows)))
