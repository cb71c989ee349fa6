"""What the answers' tables and closing remarks have in common."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from inferledger.analysis.caveats import NOT_VERIFIED, Background, doubts, remarks
from inferledger.analysis.notebook import Columns, filled_columns
from inferledger.analysis.wording import counted
from inferledger_cli.output import WIDTH, cell, say, table_lines, wrapped

DOUBT_MARK = "!"
_UNDER_ROW = "    "
_DISCLAIMER_WIDTH = 100
"""Narrower than other notes, which keeps "not verified by MLCommons" on one line."""

Writer = Callable[[str], None]


def print_headline(sentence: str) -> None:
    """The one sentence with which an answer leads."""
    say(wrapped(sentence, hang="") + "\n")


def print_columns(columns: Columns) -> None:
    """A table of at most ``WIDTH``, without the columns that are empty. Nothing is cut.

    The last columns, as far as they don't fit, go under their row as "heading: cell". So put long texts last, and
    leave their cells None where there is nothing to say.
    """
    shown = filled_columns(columns)
    beside, under = list(shown), list[str]()
    while True:
        header, *lines = table_lines(beside, zip(*(shown[heading] for heading in beside), strict=True))
        if len(beside) <= 1 or max(map(len, [header, *lines])) <= WIDTH:
            break
        under.insert(0, beside.pop())
    say(header)
    for at, line in enumerate(lines):
        say(line)
        rest = [f"{heading}: {cell(shown[heading][at]).strip()}" for heading in under if shown[heading][at] is not None]
        on_one_line = "; ".join(rest)
        for text in [on_one_line] if rest and len(_UNDER_ROW + on_one_line) <= WIDTH else rest:
            say(wrapped(text, _UNDER_ROW))


def fits(columns: Columns) -> bool:
    """Whether ``print_columns`` would give each row one line."""
    shown = filled_columns(columns)
    return max(map(len, table_lines(list(shown), zip(*shown.values(), strict=True)))) <= WIDTH


def aligned(heading: str, numbers: Sequence[float | None], digits: int = 4) -> list[str | None]:
    """With the decimals that give the middle number these digits, and the smallest at least two."""
    sizes = sorted(int(f"{number:e}".partition("e")[2]) for number in numbers if number)
    decimals = max(0, digits - 1 - sizes[len(sizes) // 2], 1 - sizes[0]) if sizes else 0
    texts = ["-" if number is None else f"{number:,.{decimals}f}" for number in numbers]
    width = max(map(len, [heading, *texts]))
    return [text.rjust(width) if sizes else None for text in texts]


def doubt_marks(runs: Sequence[Mapping[str, Any]]) -> list[str | None]:
    """A column for the left edge, since a table's last column may be off the screen."""
    if not any(run["caveats"] for run in runs):
        return [None] * len(runs)
    return [DOUBT_MARK if run["caveats"] else "" for run in runs]


def note_on(run: Mapping[str, Any], *more: str | None) -> str | None:
    """A table's last column: the doubts about a run, and what sets it apart from the usual one."""
    in_doubt = f"in doubt: {doubts(run['caveats'])}" if run["caveats"] else None
    return "; ".join(phrase for phrase in (in_doubt, *remarks(run), *more) if phrase) or None


def _how_many_left_out(count: int, kept: int | None) -> str:
    if kept is None:
        return f"Left out {counted(count, 'result')}"
    return f"Left out {count:,} of {counted(count + kept, 'result')}"


def print_left_out(left_out: Mapping[str, int], write: Writer, kept: int | None = None) -> None:
    total = sum(left_out.values())
    write(_how_many_left_out(total, kept) + (":" if total else "."))
    for reason, count in left_out.items():
        write(wrapped(f"{count:,} {reason}", indent=" " * (2 + len(f"{total:,}") - len(f"{count:,}"))))


def print_notes(notes: Iterable[str], write: Writer) -> None:
    for note in notes:
        write(wrapped(note))


def print_closing(
    notes: Sequence[str],
    write: Writer,
    *,
    verbose: bool,
    left_out: Mapping[str, int] | None = None,
    kept: int | None = None,
) -> None:
    """The notes that bear on the decision, and one line for all the rest, which ``verbose`` spells out.

    An answer without rows (``kept`` is 0) always says why its results were left out.
    """
    if left_out is not None and (verbose or kept == 0):
        print_left_out(left_out, write, kept)
    if verbose:
        print_notes(notes, write)
        write(textwrap.fill(NOT_VERIFIED, _DISCLAIMER_WIDTH))
        return
    print_notes((note for note in notes if not isinstance(note, Background)), write)
    if kept != 0:
        total = sum((left_out or {}).values())
        count = f"{_how_many_left_out(total, kept)}. " if total else ""
        write(f"{count}Derived figures are not verified by MLCommons. --verbose says more.")
