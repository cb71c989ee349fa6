"""One name for each thing that system and measurement files declare in free text."""

import re
import unicodedata
from functools import cache, lru_cache

from inferledger.catalog.loader import Entry, load

_LONGEST = 2000
"""Only this much of a field is searched, so that no file can make a pattern slow."""


class Spelling(Entry, frozen=True):
    pattern: str
    name: str | None = None


class PowerWords(Entry, frozen=True):
    modes: list[Spelling]
    of_accelerator: str
    of_something_else: str
    is_limit: str


class _File(Entry, frozen=True):
    placeholder: str
    denial: str
    interconnects: list[Spelling]
    networks: list[Spelling]
    cooling: list[Spelling]
    module: str
    fanless: str
    retrained: str
    not_retrained: str
    power: PowerWords


@cache
def _file() -> _File:
    return load("spellings.toml", _File)


def power_words() -> PowerWords:
    return _file().power


# The caches of texts that differ from system to system are small. Old entries would lie scattered among the memory
# that curation frees, and keep half a gigabyte of a large round from going back to the system.
@lru_cache(maxsize=256)
def plain(text: str) -> str:
    """The text in lower case, with ordinary spaces and hyphens."""
    normalised = unicodedata.normalize("NFKC", text[:_LONGEST]).lower()
    return " ".join(re.sub("[\u2010-\u2015]", "-", normalised).split())


@lru_cache(maxsize=256)
def affirmed(text: str) -> str:
    """The plain text without what it denies, as in "PCIe, no NVLink"."""
    return re.sub(_file().denial, " ", plain(text))


@lru_cache(maxsize=256)
def is_placeholder(text: str) -> bool:
    return re.fullmatch(_file().placeholder, plain(text)) is not None


def names_in(text: str, spellings: list[Spelling]) -> list[str | None]:
    """The names of the spellings that match, in the catalog's order."""
    return [spelling.name for spelling in spellings if re.search(spelling.pattern, affirmed(text))]


@lru_cache(maxsize=1024)
def interconnect(text: str) -> str | None:
    return next(iter(names_in(text, _file().interconnects)), None)


@lru_cache(maxsize=1024)
def networks(text: str) -> str | None:
    return "+".join(filter(None, names_in(text, _file().networks))) or None


@lru_cache(maxsize=1024)
def cooling(text: str) -> str | None:
    return next(iter(names_in(text, _file().cooling)), None)


def is_cooling_of_a_module(text: str, *, in_a_server: bool) -> bool:
    """For text that says passive. A datacenter's server has fans or water, unless the text insists that it has none."""
    if re.search(_file().fanless, plain(text)):
        return False
    return in_a_server or re.search(_file().module, plain(text)) is not None


@lru_cache(maxsize=1024)
def is_retrained(text: str) -> bool | None:
    if re.fullmatch(_file().not_retrained, plain(text)):
        return False
    return True if re.fullmatch(_file().retrained, plain(text)) else None
