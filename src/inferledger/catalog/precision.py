"""The data types that a result declares for its weights, in one spelling."""

import re
import string
from functools import cache, lru_cache
from typing import NamedTuple

from inferledger.catalog.loader import Entry, load
from inferledger.catalog.spellings import affirmed, is_placeholder

_SEPARATOR = re.compile(r"[,;/+&|()\[\]{}]|\b(?:and|with)\b")
_BYTE = 8
_TOO_SHORT = ("i8", "u8")
"""Spellings that turn up by chance in a URL."""
_WEIGHT_BITS = re.compile(r"w([48])a\d+")
"""A scheme's name, such as W4A16, gives the weights' width and not their type."""

_TYPE = r"(?<![a-z\d])(?:(?:nv|mx)?fp|bf|b?float|u?int)\d+(?:[ _-]e\dm\d(?:fn)?)?"
_CACHE = r"(?<![a-z])kv(?:[ _-]?cache)?(?![a-z])"
_CACHE_THEN_TYPE = re.compile(rf"{_CACHE}(?:[ _-](?:d?type|precision|in|is))?[\s:=\"(_-]*{_TYPE}\b(?! weights)\)?")
_TYPE_THEN_CACHE = re.compile(rf"{_TYPE}[ (_-]*(?:for )?(?:the )?{_CACHE}(?![ _-]?cache| and weights)\)?")


class _File(Entry, frozen=True):
    placeholders: list[str]
    remarks: list[str]
    types: dict[str, list[str]]


class _Spellings(NamedTuple):
    placeholders: frozenset[str]
    remarks: re.Pattern[str]
    types: dict[str, str]


@lru_cache(maxsize=4096)
def precision(declared: str | None) -> str | None:
    """The distinct types, sorted and joined by `+`; None for a placeholder. The KV cache's is not the weights'.

    Text with any part that the catalog can't explain is returned in lower case, because picking out the familiar
    words would read "fp32 converted to int8" as two types.
    """
    text = (declared or "").strip().lower()
    placeholders, remarks, types = _spellings()
    of_weights = _without_cache(text)
    if not _key(of_weights) or _key(text) in placeholders or is_placeholder(text):
        return None
    if _key(text) in types:
        return types[_key(text)]
    parts = set()
    for part in _SEPARATOR.split(of_weights):
        label, _, value = part.rpartition(":")
        parts.add(_key(remarks.sub("", _spaced(value))))
        # What stands before a colon is a component's name, unless it has a type in it.
        if any(word in types for word in _spaced(label).split()):
            parts.add(_key(label))
    parts.discard("")
    if parts and parts <= types.keys():
        return "+".join(sorted({types[part] for part in parts}))
    return text


def _without_cache(text: str) -> str:
    """Text in lower case, less the type that it gives the KV cache."""
    return _TYPE_THEN_CACHE.sub(" ", _CACHE_THEN_TYPE.sub(" ", text))


def known_precision(declared: str) -> str | None:
    """As ``precision``, but None for text that the catalog can't explain."""
    name = precision(declared)
    return name if name and set(name.split("+")) <= set(_spellings().types.values()) else None


@lru_cache(maxsize=4096)
def narrower_type_in(text: str, declared: str) -> str | None:
    """A quantised type that a text gives the weights, and that is narrower than every declared type."""
    if not known_precision(declared):
        return None
    types = _spellings().types
    words = [word for word in _spaced(_without_cache(affirmed(text))).split() if word not in _TOO_SHORT]
    widths = {types[word]: _bits(types[word]) for word in words if word in types}
    widths |= {word: int(scheme[1]) for word in words if (scheme := _WEIGHT_BITS.fullmatch(word))}
    declared_bits = min(_bits(name) for name in declared.split("+"))
    narrower = [name for name, bits in widths.items() if bits <= _BYTE and bits < declared_bits]
    return min(narrower, key=lambda name: (widths[name], name), default=None)


def _bits(name: str) -> int:
    return int(name.lstrip(string.ascii_letters))


def _key(text: str) -> str:
    return _spaced(text).replace(" ", "")


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


@cache
def _spellings() -> _Spellings:
    catalog = load("precision.toml", _File)
    remarks = sorted(map(_spaced, catalog.remarks), key=len, reverse=True)
    return _Spellings(
        placeholders=frozenset(map(_key, catalog.placeholders)),
        remarks=re.compile(rf"\b(?:{'|'.join(remarks)})\b"),
        types={_key(text): name for name, texts in catalog.types.items() for text in (name, *texts)},
    )
