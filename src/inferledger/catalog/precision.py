"""The data types that a result declares for its weights, in one spelling."""

import re
from functools import cache
from typing import NamedTuple

from inferledger.catalog.loader import Entry, load

_SEPARATOR = re.compile(r"[,;/+&|()\[\]{}]|\b(?:and|with)\b")


class _Catalog(Entry, frozen=True):
    placeholders: list[str]
    remarks: list[str]
    types: dict[str, list[str]]


class _Spellings(NamedTuple):
    placeholders: frozenset[str]
    remarks: re.Pattern[str]
    types: dict[str, str]


def precision(declared: str | None) -> str | None:
    """The distinct types, sorted and joined by `+`; None for a placeholder.

    Text with any part that the catalog can't explain is returned in lower case, because picking out the familiar
    words would read "fp32 converted to int8" as two types.
    """
    text = (declared or "").strip().lower()
    placeholders, remarks, types = _spellings()
    if not _key(text) or _key(text) in placeholders:
        return None
    if _key(text) in types:
        return types[_key(text)]
    parts = set()
    for part in _SEPARATOR.split(text):
        label, _, value = part.rpartition(":")
        parts.add(_key(remarks.sub("", _spaced(value))))
        # What stands before a colon is a component's name, unless it has a type in it.
        if any(word in types for word in _spaced(label).split()):
            parts.add(_key(label))
    parts.discard("")
    if parts and parts <= types.keys():
        return "+".join(sorted({types[part] for part in parts}))
    return text


def _key(text: str) -> str:
    return _spaced(text).replace(" ", "")


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


@cache
def _spellings() -> _Spellings:
    catalog = load("precision.toml", _Catalog)
    remarks = sorted(map(_spaced, catalog.remarks), key=len, reverse=True)
    return _Spellings(
        placeholders=frozenset(map(_key, catalog.placeholders)),
        remarks=re.compile(rf"\b(?:{'|'.join(remarks)})\b"),
        types={_key(text): name for name, texts in catalog.types.items() for text in (name, *texts)},
    )
