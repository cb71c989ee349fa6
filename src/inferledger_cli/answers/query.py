"""A query's rows as CSV."""

import codecs
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable
from datetime import datetime

import polars as pl

from inferledger.release.query import Rows
from inferledger.warehouse.spreadsheet import to_csv


def print_csv(names: list[str], batches: Iterable[Rows]) -> None:
    """The rows wait in a temporary file, since a CSV that a failure cut short would look whole.

    Only the last row settles, too, whether the text needs a byte order mark.
    """
    schema = dict.fromkeys(names, pl.String)
    header = to_csv(pl.DataFrame(schema=schema)).removeprefix(codecs.BOM_UTF8)
    is_ascii = header.isascii()
    with tempfile.TemporaryFile() as body:
        for rows in batches:
            columns = [list(map(_text, column)) for column in zip(*rows, strict=True)]
            data = to_csv(pl.DataFrame(columns, schema=schema, orient="col"))
            is_ascii = is_ascii and data.isascii()
            body.write(data.removeprefix(codecs.BOM_UTF8).removeprefix(header))
        body.seek(0)
        sys.stdout.buffer.write(header if is_ascii else codecs.BOM_UTF8 + header)
        shutil.copyfileobj(body, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    return str(value)
