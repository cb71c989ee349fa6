"""CSV as spreadsheets save it: any common delimiter, title rows above the header, decimal commas.

The delimiter is the one that gives the header its known names. ``csv.Sniffer`` goes by counts, and so fails on a title
row and takes decimal commas for delimiters.
"""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from inferledger.harness.records import to_number
from inferledger.limits import MAX_VALUE_CHARACTERS

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 30
_GROUP_MARK = {".": ",", ",": "."}
"""What separates thousands, under each decimal mark."""
_LONGEST_NUMBER = 40


class Row(NamedTuple):
    cells: list[str]
    line: int
    line_end: int


class Sheet(NamedTuple):
    delimiter: str
    header: Row
    """Its cells are in lower case, with words joined by underscores."""
    rows: list[Row]


class LongCellError(Exception):
    """Nothing from this line on can be trusted, since the cell may have swallowed rows."""

    def __init__(self, line: int) -> None:
        super().__init__(f"a cell is longer than {MAX_VALUE_CHARACTERS:,} characters, as when a quote is left open")
        self.line = line


def read_sheet(text: str, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """The rows that hold something below the first row that ``is_header`` accepts. Raises ``LongCellError``."""
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        try:
            headers = (row._replace(cells=[column_name(cell) for cell in row.cells]) for row in rows)
            header = next((row for row in islice(headers, _MOST_TITLE_ROWS) if is_header(row.cells)), None)
        except LongCellError:
            continue
        if header:
            return Sheet(delimiter, header, list(rows))
    return None


def column_name(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = (line.rstrip("\r").replace("\r", " ") + "\n" for line in text.split("\n"))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    # The csv module's own bound on a cell is one for the whole process, and other libraries lift it on import.
    try:
        for cells in reader:
            if any(len(cell) > MAX_VALUE_CHARACTERS for cell in cells):
                raise LongCellError(line)
            if any(cell.strip() for cell in cells):
                yield Row([cell.strip() for cell in cells], line, reader.line_num)
            line = reader.line_num + 1
    except csv.Error:
        raise LongCellError(line) from None


def numbers_by_mark(text: str) -> dict[str, float]:
    """What a cell means if its decimal mark is a point, and if it is a comma. ``1,234`` has both meanings."""
    if (plain := to_number(text)) is not None and text[-4:-3] != ".":
        return {".": plain} if "." in text else {".": plain, ",": plain}
    text = re.sub(r"(?<=[0-9])[\s'\u2019](?=[0-9]{3})", "", text)
    if len(text) > _LONGEST_NUMBER or to_number(re.sub("[.,]", "", text)) is None:
        return {}
    numbers = {}
    for mark, group in _GROUP_MARK.items():
        whole_part = rf"[1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+|[0-9]*"
        if re.fullmatch(rf"[-+]?({whole_part})([{mark}][0-9]*)?([eE][-+]?[0-9]+)?", text):
            number = to_number(text.replace(group, "").replace(mark, "."))
            if number is not None:
                numbers[mark] = number
    return numbers


def decimal_marks(column: Iterable[dict[str, float]]) -> set[str]:
    """The marks of those numbers in a column that have only one meaning."""
    return {mark for numbers in column if len(numbers) == 1 for mark in numbers}


def sheet_number(text: str, delimiter: str, marks: Collection[str] = ()) -> float | None:
    """A cell's number. ``1,234`` goes by its column's decimal mark, or else is a decimal only between semicolons."""
    numbers = numbers_by_mark(text)
    if len(set(numbers.values())) < 2:
        return next(iter(numbers.values()), None)
    if len(marks) == 1:
        return numbers[next(iter(marks))]
    usual_mark = "," if delimiter == ";" else "."
    return numbers[usual_mark] if usual_mark in text else None
