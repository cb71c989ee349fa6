"""A user's CSV of hourly prices per accelerator, read as people save it. What could mean two things is refused."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from inferledger.errors import UsageError
from inferledger.harness.delimited import LongCellError, Row, Sheet, read_sheet, sheet_number
from inferledger.harness.text import decode, to_utf8

MAX_PRICE_FILE_BYTES = 2**20
MAX_PRICE_ROWS = 1000

_MOST_TITLES = 10
_LONGEST_AMOUNT = 100
_CODES = "usd eur gbp jpy cny rmb inr krw chf cad aud nzd sgd hkd twd sek nok dkk pln czk brl mxn zar ils aed"
_CURRENCY = re.compile(
    rf"(?<![a-z])(?:(?:us|ca?|au?|nz|sg?|hk|nt|r)\$|(?:{_CODES.replace(' ', '|')}|kr|euros?|dollars?)(?![a-z]))"
    r"|[$€£¥₹₩₪]"
)
_SPELLED = {"us$": "usd", "€": "eur", "euro": "eur", "euros": "eur", "£": "gbp", "₹": "inr", "₩": "krw", "₪": "ils"}
_SPELLED |= {"rmb": "cny", "dollar": "$", "dollars": "$", "c$": "cad", "ca$": "cad", "a$": "aud", "au$": "aud"}
_CODES_OF_SIGN = {"$": "usd cad aud nzd sgd hkd twd mxn", "¥": "jpy cny", "kr": "sek nok dkk"}

_DEVICE = "(?:accelerator|gpu|tpu|chip|card|device)"
_NAME_HEADERS = (_DEVICE + "s?", "hardware|model|product|name|type|sku")
_COUNT_WORDS = "count|number|num|quantity|qty"
_PRICE_WORDS = "prices?|pricing|costs?|rates?|hourly|hour|hr"
_NUMERIC_HEADERS = f"{_PRICE_WORDS}|{_COUNT_WORDS}|{_DEVICE}s?|memory|ram|vram|gb|watts|tdp|v?cpus?|cores"
_OTHER_UNITS = (
    "sec|seconds?|minutes?|days?|daily|weeks?|weekly|mo|months?|monthly|yr|years?|yearly|annual|cents?|thousands?"
    r"|per_min|(?<=/)min|(?:[2-9]|1[0-9])_?x?_?gpus?|nodes?|servers?|instances?|systems?|racks?|vm|purchase|tokens?|kwh"
)
_PER_HOUR = re.compile(rf"(?:\s*(?:/|per\b|an\b)\s*(?:{_DEVICE}[ -]?)?(?:hour|hr|h)\.?|\s*(?:/|per\b)\s*{_DEVICE})+$")
_NO_PRICE = ("", "-", "\u2013", "\u2014", "?", "n/a", "na", "#n/a", "none", "null", "tbd")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_SEVERAL = re.compile(r"(?<![\w.])(?:[2-9]|[1-9][0-9]) ?[x\u00d7]|(?:[\d\s(]|gb)[x\u00d7] ?(?:[2-9]|[1-9][0-9])\)?$")
_FORMAT = "It needs a header such as accelerator,price_per_hour and then a row for each accelerator."


class Price(NamedTuple):
    name: str
    per_hour: float | None
    """For one accelerator. None where the row gives no price."""
    line: int


class PriceList(NamedTuple):
    file: str
    prices: list[Price]
    currency: str | None


class _RefusedError(Exception):
    def __init__(self, line: int | None, message: str) -> None:
        super().__init__(f", line {line}: {message}" if line else f": {message}")


def read_prices(path: Path) -> PriceList:
    try:
        with path.open("rb") as file:
            return PriceList(str(path), *_parse(_text(file.read(MAX_PRICE_FILE_BYTES + 1))))
    except OSError as error:
        raise UsageError(f"The prices file {path} can't be read: {error.strerror}. Check --prices.") from error
    except LongCellError as error:
        raise UsageError(f"{path}, line {error.line}: it can't be read as CSV: {error}. {_FORMAT}") from error
    except _RefusedError as error:
        raise UsageError(f"{path}{error}") from error


def _text(data: bytes) -> str:
    if len(data) > MAX_PRICE_FILE_BYTES:
        raise _RefusedError(None, f"the file is over {MAX_PRICE_FILE_BYTES:,} bytes. Keep only the rows that you need.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise _RefusedError(None, "this is a workbook or an archive. Save the sheet as CSV.")
    text = re.sub(r"\r+\n?", "\n", decode(to_utf8(data)))
    return unicodedata.normalize("NFKC", re.sub("[\u200b-\u200f\u2060\ufeff\x1a]", "", text))


def _parse(text: str) -> tuple[list[Price], str | None]:
    sheet = _sheet(text)
    if len(sheet.rows) > MAX_PRICE_ROWS:
        raise _RefusedError(None, f"it has over {MAX_PRICE_ROWS:,} rows. Keep one for each accelerator.")
    name_at, price_at = _columns(sheet)
    header = sheet.header
    if not _has("hour|hourly|hr|h", header.cells[price_at]):
        _require_no_other_unit(text.split("\n")[: max(header.line - 1, 0)])
    rows = [row for row in sheet.rows if not row.cells[0].startswith("#") and not _is_header(row.cells)]
    for row in rows:
        _require_whole_row(sheet, row, price_at)
        _require_one_accelerator_hour(header, row, name_at, price_at)
    decimal_marks = {mark for row in rows if (mark := _decimal_mark(_bare(_cell(row, price_at))))}
    prices = [
        Price(_cell(row, name_at), _amount(_cell(row, price_at), row.line, sheet.delimiter, decimal_marks), row.line)
        for row in rows
    ]
    if unnamed := next((price for price in prices if price.per_hour and not price.name), None):
        raise _RefusedError(unnamed.line, "the price has no accelerator's name beside it. Add one, or remove the row.")
    if not any(price.per_hour for price in prices):
        raise _RefusedError(None, f"it holds no price. {_FORMAT}")
    stating = [price_at, *(index for index, name in enumerate(header.cells) if _has("currency|ccy|units?", name))]
    stated = [(row.line, _cell(row, index)) for row in (header, *rows) for index in stating]
    return [price for price in prices if price.name], _one_currency(stated)


def _has(words: str, text: str) -> bool:
    return re.search(rf"(?<![a-z])(?:{words})(?![a-z])", text.lower()) is not None


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _bare(cell: str) -> str:
    """Without its currency, a trailing "per hour", or the marks that keep a spreadsheet's cell as text."""
    if len(cell) > _LONGEST_AMOUNT:
        return "too long"
    return _CURRENCY.sub("", _PER_HOUR.sub("", cell.lower().lstrip("'=").strip('"'))).strip()


def _is_amount(cell: str) -> bool:
    return sheet_number(_bare(cell), ";") is not None


def _price_columns(cells: list[str]) -> list[int]:
    named = [index for index, name in enumerate(cells) if _has(_PRICE_WORDS, name) or _CURRENCY.search(name.lower())]
    return [index for index in named if not _has("date|source|notes?|currency|units?$|url", cells[index])]


def _name_columns(cells: list[str]) -> list[int]:
    others = {*_price_columns(cells)}
    others |= {index for index, name in enumerate(cells) if _has(f"{_COUNT_WORDS}|memory|ram|vram|vendor|per", name)}
    found = ([i for i, name in enumerate(cells) if i not in others and _has(words, name)] for words in _NAME_HEADERS)
    return next((indexes for indexes in found if indexes), [])


def _is_header(cells: list[str]) -> bool:
    return bool(_price_columns(cells) and _name_columns(cells)) and not any(map(_is_amount, cells))


def _sheet(text: str) -> Sheet:
    """A title such as "GPU list, hourly" looks like a header, so the last one above the first price is taken."""
    sheet = read_sheet(text, _is_header) or _headerless(text)
    for _ in range(_MOST_TITLES):
        skipped = sheet.header.line_end
        below = read_sheet("\n" * skipped + "\n".join(text.split("\n")[skipped:]), _is_header)
        if below is None or any(any(map(_is_amount, row.cells)) for row in sheet.rows if row.line < below.header.line):
            break
        sheet = below
    return sheet


def _headerless(text: str) -> Sheet:
    """Only names and prices, from the first line on: a header that isn't understood may give another unit."""
    for delimiter in ";\t,":
        start = f"accelerator{delimiter}price\n"
        sheet = read_sheet(start + text, _is_header)
        if sheet and sheet.rows and len(first := sheet.rows[0].cells) == 2 and _is_amount(first[1]):
            rows = [Row(row.cells, row.line - 1, row.line_end - 1) for row in sheet.rows]
            return Sheet(delimiter, Row(sheet.header.cells, 0, 0), rows)
    raise _RefusedError(None, f"no row names both an accelerator column and a price column. {_FORMAT}")


def _columns(sheet: Sheet) -> tuple[int, int]:
    cells, line = sheet.header.cells, sheet.header.line
    prices = _price_columns(cells)
    hourly = [index for index in prices if not _has(_OTHER_UNITS, cells[index])]
    if not hourly:
        message = f"{cells[prices[0]]} is not an hour of one accelerator. Convert it, and call it price_per_hour."
        raise _RefusedError(line, message)
    names = _name_columns(cells)
    names = [index for index in names if not all(_is_amount(_cell(row, index)) for row in sheet.rows)] or names
    for what, found in (("price", hourly), ("accelerator", names)):
        if len(found) > 1:
            listed = " and ".join(cells[index] for index in found)
            raise _RefusedError(line, f"{listed} could each be the {what}. Keep one of these columns.")
    return names[0], hourly[0]


def _require_no_other_unit(titles: list[str]) -> None:
    for line, title in enumerate(titles, 1):
        if unit := re.search(rf"\b(?:(?:per|in) (?:{_OTHER_UNITS})|(?:dai|week|month|year)ly)\b", title.lower()):
            message = f"the title says {unit[0]!r}. Give one accelerator's hourly price, and call it price_per_hour."
            raise _RefusedError(line, message)


def _require_whole_row(sheet: Sheet, row: Row, price_at: int) -> None:
    swallowed = [line.split(sheet.delimiter) for cell in row.cells if "\n" in cell for line in cell.split("\n")]
    if any(len(cells) > price_at and len(cells) > 1 and _is_amount(cells[price_at]) for cells in swallowed):
        raise _RefusedError(row.line, f"a quote opens here and runs to line {row.line_end}. Close or remove it.")
    price, after, width = _cell(row, price_at), _cell(row, price_at + 1), len(sheet.header.cells)
    is_expected = len(row.cells) <= width and _has(_NUMERIC_HEADERS, _cell(sheet.header, price_at + 1))
    looks_split = re.fullmatch(r"[0-9]+,[0-9]{1,3}(?:\.[0-9]+)?", f"{_bare(price)},{_bare(after)}")
    if sheet.delimiter == "," and looks_split and not is_expected:
        message = f"{price},{after} may be one price, split at its comma. Write it with a decimal point and no comma."
        raise _RefusedError(row.line, message)
    if any(row.cells[width:]) and any(map(_is_amount, row.cells)):
        message = f"the row has more cells than the header's {width}. Quote any text that holds {sheet.delimiter!r}."
        raise _RefusedError(row.line, message)


def _require_one_accelerator_hour(header: Row, row: Row, name_at: int, price_at: int) -> None:
    fix = "Give the price of one accelerator for one hour"
    is_per_device = re.search(rf"(?:per_|/_?){_DEVICE}|{_DEVICE}[_/](?:hour|hr)", header.cells[price_at])
    for index, (name, cell) in enumerate(zip(header.cells, row.cells, strict=False)):
        if index in (name_at, price_at):
            continue
        counts = _has(_COUNT_WORDS, name) or re.fullmatch(rf"#?_?{_DEVICE}s?(?:_per_\w+)?", name)
        if counts and not is_per_device and sheet_number(cell, ";") not in (None, 1):
            message = f"{name} is {cell}, so the price may be for one or for all. {fix}, as price_per_gpu_hour."
            raise _RefusedError(row.line, message)
        if _has("units?|per|period|billing", name) and _has(_OTHER_UNITS, cell):
            raise _RefusedError(row.line, f"{name} is {cell!r}. {fix}.")
    if not is_per_device and _is_amount(_cell(row, price_at)) and _SEVERAL.search(_cell(row, name_at).lower()):
        raise _RefusedError(row.line, f"{_cell(row, name_at)!r} seems to be several accelerators. {fix}.")


def _decimal_mark(number: str) -> str | None:
    """The mark that this number can only be using for its decimals."""
    found = re.search(r"([.,])[0-9]+$", number)
    is_clear = found and number.count(found[1]) == 1 and not _THOUSANDS_OR_DECIMAL.fullmatch(number)
    return found[1] if found and is_clear else None


def _amount(cell: str, line: int, delimiter: str, decimal_marks: set[str]) -> float | None:
    number = _bare(cell)
    if number in _NO_PRICE:
        return None
    either = _THOUSANDS_OR_DECIMAL.fullmatch(number)
    if either and (decimal_marks or {"," if delimiter == ";" else "."}) != {either[1]}:
        whole, decimal = number.replace(either[1], ""), number.replace(",", ".")
        raise _RefusedError(line, f"{cell!r} could be {whole} or {decimal}. Write {whole} or {number}0.")
    amount = sheet_number(re.sub(r"^(?=[.,])", "0", number), ";")
    if amount is None or not 1e-9 < amount < 1e12:
        raise _RefusedError(line, f"{cell[:60]!r} is not an hourly price. Write one number above 0, such as 2.50.")
    return amount


def _one_currency(cells: list[tuple[int, str]]) -> str | None:
    lines: dict[str, int] = {}
    for line, cell in cells:
        for mark in _CURRENCY.findall(cell.lower()):
            lines.setdefault(_SPELLED.get(mark, mark), line)
    marks = [mark for mark in lines if not lines.keys() & _CODES_OF_SIGN.get(mark, "").split()]
    if len(marks) > 1:
        message = f"prices are in both {marks[0].upper()} and {marks[1].upper()}. Convert them to one currency."
        raise _RefusedError(lines[marks[1]], message)
    return marks[0].upper() if marks else None
