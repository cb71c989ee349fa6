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

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TERMINAL_CODE = re.compile(rb"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_MOST_PROBLEMS = 20


def to_utf8(data: bytes) -> bytes:
    """Undo UTF-16 and UTF-32, and drop byte order marks, NULs and terminal colours."""
    if b"\0" in data:
        if encoding := _wide_encoding(data):
            data = data.decode(encoding, "replace").encode()
        data = data.replace(b"\0", b"")
    if data.startswith(codecs.BOM_UTF8):
        data = data[3:].removeprefix(codecs.BOM_UTF8)
    return _TERMINAL_CODE.sub(b"", data) if b"\x1b" in data else data


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:200:2], data[1:200:2]
    if odd.count(0) > len(odd) * 0.8 and 0 not in even:
        return "utf-16-le"
    if even.count(0) > len(even) * 0.8 and 0 not in odd:
        return "utf-16-be"
    return None


def decode(data: bytes) -> str:
    """UTF-8, or else the Windows code page that editors fall back to."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def parser(parse: Callable[Concatenate[bytes, P], Parsed]) -> Callable[Concatenate[bytes, P], Parsed]:
    """Give a parser clean bytes, and answer for it where a file is no text of ours at all."""

    @wraps(parse)
    def parse_any_bytes(data: bytes, /, *args: P.args, **kwargs: P.kwargs) -> Parsed:
        data = to_utf8(data)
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
