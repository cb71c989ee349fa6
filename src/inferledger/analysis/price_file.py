"""A user's prices for one accelerator and one hour, from a CSV file or a mapping.

No unit is guessed from the words around a table. Either the header states it, or the file may say nothing else.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from inferledger.analysis.currencies import currency_called, most_exact, without_currencies
from inferledger.analysis.names import accelerators_with_words, folded, products_called
from inferledger.catalog.accelerators import identify_accelerator
from inferledger.errors import UsageError
from inferledger.harness.delimited import LongCellError, Row, Sheet, decimal_marks, numbers_by_mark, read_sheet
from inferledger.harness.text import DAMAGE, to_utf8

MAX_PRICE_FILE_BYTES = 2**20
MAX_PRICE_ROWS = 1000

Prices = str | Path | Mapping[str, float]

_DEVICE = "(accelerator|gpu|tpu|chip|card|device)"
_HOUR = "(hour|hr|h)"
_PRICE = "((list|spot|on demand|reserved|unit) )?((price|cost|rate) ?)?(in ?)?"
_NAME_HEADERS = (rf"{_DEVICE}(_(model|name|type))?", "hardware|model|product|name")
"""The second kind names the accelerator only where no column is of the first."""
_STATES_THE_UNIT = re.compile(
    rf"{_PRICE}per ({_DEVICE} (per )?{_HOUR}|{_HOUR} per {_DEVICE})( in| price| cost| rate)?"
    rf"|hourly {_PRICE}per {_DEVICE}"
)
_LEAVES_THE_UNIT_OPEN = re.compile(rf"({_DEVICE} )?(hourly ?)?{_PRICE}(per {_HOUR})?( in)?")
_HOURLY_SUFFIX = re.compile(rf"(/|per|an) ?({_DEVICE}[ /-])?{_HOUR}$")
_NO_PRICE = ("", "-", "\u2013", "\u2014", "?", "n/a", "na", "#n/a", "none", "null", "tbd")
_MODEL_NUMBER = re.compile(r"\b[a-z]+-?[0-9]|^[a-z]+ [0-9]{1,4}$", re.IGNORECASE)
_PART_OF_ANY_NAME = re.compile(r"\b(gpu|tesla|tensor core|[0-9]+ ?gb|sxm[0-9]?|pcie|oam|hbm[0-9]?e?)\b")
_TIMES = re.compile(r"\b[0-9]{1,2} ?[x\u00d7]|[0-9] ?[x\u00d7] ?[0-9]")
_WHOLE_NUMBER_COLUMN = re.compile("gpus|accelerators|count|quantity|qty|memory|ram|gb|cpus|price")
_FORMAT = "It needs a header such as accelerator,price_per_gpu_hour and then a row for each accelerator."
_RENAME = "If each price is for one accelerator and one hour, rename that column to price_per_gpu_hour."


class Price(NamedTuple):
    name: str
    per_hour: float | None
    """For one accelerator. None where the row gives no price."""
    place: str
    """Where the user finds it, such as ``line 3``."""


class PriceList(NamedTuple):
    source: str
    prices: list[Price]
    currency: str | None


class _Entry(NamedTuple):
    name: str
    price: str
    row: Row


class _RefusedError(Exception):
    def __init__(self, line: int | None, message: str) -> None:
        super().__init__(f", line {line}: {message}" if line else f": {message}")


def read_prices(source: Prices, known: Collection[str]) -> PriceList:
    """``known`` are the release's accelerators, which tell a row of the table from a remark."""
    if isinstance(source, Mapping):
        return PriceList("prices", [_given_price(name, price, known) for name, price in source.items()], None)
    try:
        with Path(source).open("rb") as file:
            return PriceList(str(source), *_parse(_text(file.read(MAX_PRICE_FILE_BYTES + 1)), known))
    except OSError as error:
        raise UsageError(f"The prices file {source} can't be read: {error.strerror}. Check --prices.") from error
    except LongCellError as error:
        raise UsageError(f"{source}, line {error.line}: it can't be read as CSV: {error}. {_FORMAT}") from error
    except _RefusedError as error:
        raise UsageError(f"{source}{error}") from error


def _given_price(name: object, price: object, known: Collection[str]) -> Price:
    amount = float(price) if isinstance(price, Real | Decimal) and not isinstance(price, bool) else 0
    if not isinstance(name, str) or not 1e-9 < amount < 1e12:
        raise UsageError(f"prices has {name!r}: {price!r}. Give each accelerator's name a number above 0, such as 2.5.")
    if _says_more_than_a_name(name, known):
        raise UsageError(f"prices has {name!r}. Give one accelerator's name alone, with its price for one hour.")
    return Price(name, amount, f"key {name!r}")


def _text(data: bytes) -> str:
    if len(data) > MAX_PRICE_FILE_BYTES:
        raise _RefusedError(None, f"the file is over {MAX_PRICE_FILE_BYTES:,} bytes. Keep only the rows that you need.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise _RefusedError(None, "this is a workbook or an archive. Save the sheet as CSV.")
    text = re.sub(r"\r+\n?", "\n", to_utf8(data).decode())
    return unicodedata.normalize("NFKC", re.sub("[\u200b-\u200f\u2060\ufeff\x1a]", "", text))


def _parse(text: str, known: Collection[str]) -> tuple[list[Price], str | None]:
    sheet = read_sheet(text, lambda cells: bool(_name_columns(cells) and _price_columns(cells)))
    if sheet is None:
        _require_text(None, text)
        raise _RefusedError(None, f"no row names both an accelerator column and an hourly price column. {_FORMAT}")
    if len(sheet.rows) > MAX_PRICE_ROWS:
        raise _RefusedError(None, f"it has over {MAX_PRICE_ROWS:,} rows. Keep one for each accelerator.")
    header = sheet.header
    name_at = _only_column(header, _name_columns(header.cells), "accelerator")
    price_at = _only_column(header, _price_columns(header.cells), "price")
    _require_text(header.line, header.cells[price_at])
    entries = [
        _Entry(_cell(row, name_at), _cell(row, price_at), row)
        for row in sheet.rows
        if _words(" ".join(row.cells)) != _words(" ".join(header.cells))
    ]
    for entry in entries:
        _require_text(entry.row.line, entry.name + entry.price)
        _require_whole_row(sheet, entry, price_at)
        if _numbers(entry.price) and not entry.name:
            message = "the price has no accelerator's name beside it. Add one, or remove the row."
            raise _RefusedError(entry.row.line, message)
    if not _STATES_THE_UNIT.fullmatch(_unit(header.cells[price_at])):
        _require_nothing_else(text, header, (name_at, price_at), entries, known)
    entries = _without_remarks(entries, known)
    usual_marks = {",": {"."}, ";": {","}}.get(sheet.delimiter, {".", ","})
    marks = decimal_marks(_numbers(entry.price) for entry in entries) or usual_marks
    prices = [Price(entry.name, _amount(entry, marks), f"line {entry.row.line}") for entry in entries]
    if not any(price.per_hour for price in prices):
        raise _RefusedError(None, f"it holds no price. {_FORMAT}")
    return prices, _currency(header, price_at, [entry for entry in entries if _numbers(entry.price)])


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _words(text: str) -> str:
    return " ".join(re.sub(r"[_()\[\],.:*-]", " ", text.lower().replace("/", " per ")).split())


def _unit(column: str) -> str:
    """``Price ($/GPU-hr)`` is ``price per gpu hr``."""
    return _words(without_currencies(column.replace(DAMAGE, ""))[0])


def _name_columns(cells: list[str]) -> list[int]:
    kinds = ([at for at, name in enumerate(cells) if re.fullmatch(kind, name)] for kind in _NAME_HEADERS)
    return next(filter(None, kinds), [])


def _price_columns(cells: list[str]) -> list[int]:
    """Those that state the unit or, if none does, those that leave it open."""
    units = {at: _unit(name) for at, name in enumerate(cells) if _words(name) and at not in _name_columns(cells)}
    stating = [at for at, unit in units.items() if _STATES_THE_UNIT.fullmatch(unit)]
    return stating or [at for at, unit in units.items() if _LEAVES_THE_UNIT_OPEN.fullmatch(unit)]


def _only_column(header: Row, found: list[int], what: str) -> int:
    if len(found) > 1:
        listed = " and ".join(header.cells[at] for at in found)
        raise _RefusedError(header.line, f"{listed} could each be the {what}. Keep one of these columns.")
    return found[0]


def _numbers(cell: str) -> dict[str, float]:
    """A cell's amount under each decimal mark, if the rest of the cell is a currency or says "per hour"."""
    return numbers_by_mark(without_currencies(_HOURLY_SUFFIX.sub("", cell.lower()), gap="|")[0].strip("| "))


def _require_text(line: int | None, text: str) -> None:
    if DAMAGE in text:
        raise _RefusedError(line, 'it has NULs, or bytes that are not UTF-8. Save the file as "CSV UTF-8".')


def _require_whole_row(sheet: Sheet, entry: _Entry, price_at: int) -> None:
    """A stray quote or delimiter would put another number in the price's place."""
    row, width = entry.row, len(sheet.header.cells)
    swallowed = [line.split(sheet.delimiter) for cell in row.cells if "\n" in cell for line in cell.split("\n")]
    if any(len(cells) > max(price_at, 1) and _numbers(cells[price_at]) for cells in swallowed):
        raise _RefusedError(row.line, f"a quote opens here and runs to line {row.line_end}. Close or remove it.")
    joined = f"{entry.price},{_cell(row, price_at + 1)}"
    looks_split = re.fullmatch(r"\D*[0-9]+,[0-9]{1,3}(\.[0-9]+)?\D*", joined) and _numbers(joined)
    next_is_a_number = len(row.cells) <= width and _WHOLE_NUMBER_COLUMN.search(_cell(sheet.header, price_at + 1))
    if sheet.delimiter == "," and looks_split and not next_is_a_number:
        message = f"{joined} may be one price, split at its comma. Write it with a decimal point and no comma."
        raise _RefusedError(row.line, message)
    if any(row.cells[width:]) and any(map(_numbers, row.cells)):
        message = f"the row has more cells than the header's {width}. Quote any text that holds {sheet.delimiter!r}."
        raise _RefusedError(row.line, message)


def _require_nothing_else(
    text: str, header: Row, columns: tuple[int, int], entries: list[_Entry], known: Collection[str]
) -> None:
    """Under a header such as ``price_per_hour``, any other text might say "per node" or "per month"."""
    lines_above = enumerate(text.split("\n")[: header.line - 1], 1)
    others = [(line, title.strip(',;|\t "')) for line, title in lines_above if not re.fullmatch('"?sep=."?', title)]
    for row in (header, *(entry.row for entry in entries)):
        unread = [cell for at, cell in enumerate(row.cells) if at not in columns]
        others += [(row.line, cell) for cell in unread if cell != "currency" and not currency_called(cell)]
    for name, price, row in entries:
        is_a_price_row = _numbers(price) and _may_be_a_product(name, known)
        if _says_more_than_a_name(name, known) or not (is_a_price_row or products_called(name, known)):
            others.append((row.line, name or price))
    for line, said in others:
        if said:
            column = header.cells[columns[1]]
            message = f"the file also says {said[:80]!r}, and the column {column} doesn't state its unit. {_RENAME}"
            raise _RefusedError(line, message)


def _says_more_than_a_name(name: str, known: Collection[str]) -> bool:
    """Whether a product's name has other words with it, as ``8x B200`` and ``B200 node`` have."""
    meant = identify_accelerator(name)
    products = products_called(name, known) or ([meant.name] if meant.known and meant.name else [])
    rest = _PART_OF_ANY_NAME.sub(" ", _words(name))
    if not products:
        holds_a_product = any(identify_accelerator(word).model for word in rest.split())
        return bool(_TIMES.search(rest)) or (holds_a_product and len(rest.split()) > 1)
    spellings = [*products, meant.short_name or ""]
    return not (folded(name) in map(folded, spellings) or accelerators_with_words(rest, spellings))


def _may_be_a_product(name: str, known: Collection[str]) -> bool:
    """One of the release's, their maker, or a name with a model number, which the release may lack."""
    return bool(_MODEL_NUMBER.search(name) or accelerators_with_words(name, known) or products_called(name, known))


def _without_remarks(entries: list[_Entry], known: Collection[str]) -> list[_Entry]:
    """Remarks may follow the table. Within it, one might begin a second table in another unit or currency."""
    entries = [entry for entry in entries if not (entry.row.cells[0].startswith("#") and _numbers(entry.price))]
    last_line = max((entry.row.line for entry in entries if _numbers(entry.price)), default=0)
    kept = []
    for entry in entries:
        name, price, row = entry
        is_named = products_called(name, known) and (price or not _says_more_than_a_name(name, known))
        if _numbers(price) or is_named or (price and price.lower() in _NO_PRICE):
            kept.append(entry)
        elif row.line < last_line and (price or not _may_be_a_product(name, known)):
            said = " ".join(filter(None, row.cells))[:80]
            raise _RefusedError(row.line, f"{said!r} may begin a table in another unit. Keep one table, without it.")
    return kept


def _amount(entry: _Entry, marks: set[str]) -> float | None:
    """``1,250`` is read only as a decimal, and only where the comma is the file's one decimal mark."""
    cell, line = entry.price, entry.row.line
    if cell.lower() in _NO_PRICE:
        return None
    numbers = _numbers(cell)
    amount, most = min(numbers.values(), default=0), max(numbers.values(), default=0)
    if amount != most and {numbers[mark] for mark in marks} != {amount}:
        raise _RefusedError(line, f"{cell!r} could be {most:.0f} or {amount:.3f}. Write {most:.0f} or {amount:.4f}.")
    if not 1e-9 < amount < 1e12:
        message = f"{cell[:60]!r} is not an hourly price. Write one number above 0, such as 2.50, or leave it empty."
        raise _RefusedError(line, message)
    return amount


def _currency(header: Row, price_at: int, priced: list[_Entry]) -> str | None:
    """A row's currency is in the header, beside its price, or in a cell of its own under any heading."""
    first: str | None = None
    for _, price, row in priced:
        stated = without_currencies(f"{header.cells[price_at]} {price}")[1]
        for column, cell in zip(header.cells, row.cells, strict=False):
            if column in ("currency", "currency_code", "ccy") and cell and not currency_called(cell):
                raise _RefusedError(
                    row.line, f"{cell[:60]!r} is no currency that is known here. Write a code like USD."
                )
            rest, in_cell = without_currencies(_HOURLY_SUFFIX.sub("", cell.lower()))
            if not rest.strip():
                stated |= in_cell
        for currency in most_exact(stated):
            first = first or currency
            if currency != first:
                raise _RefusedError(row.line, f"prices are in both {first} and {currency}. Write all in one currency.")
    return first
