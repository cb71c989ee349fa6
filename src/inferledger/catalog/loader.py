"""Reading the catalog's data files."""

import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from inferledger.errors import CatalogError

DATA = Path(__file__).parent / "data"

T = TypeVar("T")


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base of catalog records, so that a misspelt field is an error."""


def load(file_name: str, shape: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads((DATA / file_name).read_text(encoding="utf-8-sig")), shape)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise CatalogError(f"The catalog file {file_name} can't be used: {error}. Correct the file.") from error
