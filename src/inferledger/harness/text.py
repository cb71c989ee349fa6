"""From bytes as people save them to clean UTF-8, with every line keeping its number."""

import codecs
import re
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from msgspec.structs import replace

from inferledger import limits
from inferledger.harness.records import Parsed, Problem, Reading

P = ParamSpec("P")

DAMAGE = "\ufffd"
"""Stands for bytes that are not text."""

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_NULS = re.compile(r"\0\0*")  # A pattern that begins with a plain character is searched for much faster than \0+.
_NUMBER_CHARACTERS = "0123456789."
_HOLE = re.compile(
    r"""
    (?<![0-9.]) [0-9.]*+                      # What is left of a number before the hole, from its start.
    (?: \0                                    # The hole is a NUL,
      | (?<=[0-9.]) \ufffd++ (?=[0-9.])       # or stray bytes in the middle of a number.
    )
    [0-9.\0\ufffd]*+                          # What is left after it, with any further holes.
    """,
    re.VERBOSE,
)
_MOST_PROBLEMS = 20


def to_utf8(data: bytes) -> bytes:
    """From UTF-8, or from UTF-16 with a byte order mark, and without terminal colours."""
    if data.isascii() and b"\0" not in data and b"\x1b" not in data:
        return data
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8", "replace").lstrip("\ufeff")
    return without_holes(_TERMINAL_CODE.sub("", text)).encode()


def without_holes(text: str) -> str:
    """Padding goes. Other NULs become ``DAMAGE``, as does all of a number that they touch or a stray byte splits."""
    text = _NULS.sub(lambda nuls: "" if _is_padding(nuls) else nuls[0], text.strip("\0"))
    return _HOLE.sub(DAMAGE, text) if "\0" in text or DAMAGE in text else text


def _is_padding(nuls: re.Match[str]) -> bool:
    """Whether a run of NULs, which is at neither end of the whole text, can be dropped without changing a value."""
    text, start, end = nuls.string, nuls.start(), nuls.end()
    before, after = text[start - 1], text[end]
    starts_or_ends_a_line = before == "\n" or text.startswith(("\n", "\r\n"), end)
    # One NUL is how C ends a string. Several beside a number may have overwritten its digits.
    may_hide_digits = end - start > 1 and (before in _NUMBER_CHARACTERS or after in _NUMBER_CHARACTERS)
    return starts_or_ends_a_line and not may_hide_digits


def decode(data: bytes) -> str:
    """For a slice of what ``to_utf8`` gave, which may begin or end within a character."""
    return data.decode(errors="replace")


def parser(parse: Callable[Concatenate[bytes, P], Parsed]) -> Callable[Concatenate[bytes, P], Parsed]:
    """Give a parser clean bytes, and answer for it where a file is no text of ours at all."""

    @wraps(parse)
    def parse_any_bytes(stored: bytes, /, *args: P.args, **kwargs: P.kwargs) -> Parsed:
        data = to_utf8(stored)
        if data.startswith(_LFS_POINTER):
            return refused("lfs_pointer", "the file is a Git LFS pointer, and its content is not in the repository", 1)
        if line := _overlong_line(data):
            return refused("limit_exceeded", f"the line is longer than {limits.MAX_LINE_BYTES:,} bytes", line)
        is_one_line = b"\n" not in data and b"\r" in data
        if is_one_line:
            data = data.replace(b"\r", b"\n")
        if len(data) > limits.MAX_LINES and data.count(b"\n") > limits.MAX_LINES:
            return refused("limit_exceeded", f"the file has more than {limits.MAX_LINES:,} lines")
        parsed = parse(data, *args, **kwargs)
        if data is not stored and (position := data.find(DAMAGE.encode())) >= 0:
            message = "the line has NULs or bytes that are not UTF-8: the file is damaged, or in another encoding"
            parsed.problems.insert(0, Problem("text_damaged", message, data.count(b"\n", 0, position) + 1))
        if len(data) > limits.MAX_VALUE_CHARACTERS:
            parsed = _without_long_values(parsed)
        return _with_few_problems(_on_first_line(parsed) if is_one_line else parsed)

    return parse_any_bytes


def refused(code: str, message: str, line: int | None = None) -> Parsed:
    return Parsed(problems=[Problem(code, message, line)])


def too_many_problems(line: int) -> Parsed:
    return refused("limit_exceeded", f"the file has over {limits.MAX_PROBLEMS:,} broken or repeated values", line)


def _without_long_values(parsed: Parsed) -> Parsed:
    """A value is copied into every row that uses it, so one huge text could fill the memory."""
    for values in (parsed.values, *parsed.rows):
        for name in [name for name, value in values.items() if len(value.text) > limits.MAX_VALUE_CHARACTERS]:
            message = f"{name[:80]} is longer than {limits.MAX_VALUE_CHARACTERS:,} characters, and is not used"
            parsed.problems.append(Problem("limit_exceeded", message, values.pop(name).line, name))
    return parsed


def _overlong_line(data: bytes) -> int | None:
    start = 0
    while len(data) - start > limits.MAX_LINE_BYTES:
        newline = data.rfind(b"\n", start, start + limits.MAX_LINE_BYTES + 1)
        if newline < 0:
            return data.count(b"\n", 0, start) + 1
        start = newline + 1
    return None


def _on_first_line(parsed: Parsed) -> Parsed:
    """A file whose lines end in a bare CR is one line to git."""

    def moved(values: dict[str, Reading]) -> dict[str, Reading]:
        return {name: replace(value, line=1, line_end=value.line_end and 1) for name, value in values.items()}

    problems = [replace(problem, line=problem.line and 1) for problem in parsed.problems]
    return Parsed(moved(parsed.values), problems, [moved(row) for row in parsed.rows])


def _with_few_problems(parsed: Parsed) -> Parsed:
    if len(parsed.problems) <= _MOST_PROBLEMS:
        return parsed
    first_left_out = parsed.problems[_MOST_PROBLEMS]
    more = f"{len(parsed.problems) - _MOST_PROBLEMS} more problems follow from here on"
    last = Problem(first_left_out.code, more, first_left_out.line)
    return replace(parsed, problems=[*parsed.problems[:_MOST_PROBLEMS], last])
