"""The engine that a system's software fields name, and its version."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from inferledger.catalog.loader import Entry, load
from inferledger.catalog.spellings import plain

_EDITION = r"(?: sdk)?(?: ?\([a-z][a-z -]*\))?"
"""What may stand between a name and its version, as in "vLLM (CentML) 0.20"."""
_NUMBER = r"\d+\.\d[a-z\d.+]*(?:-(?:rc|dev)\d*)?|20\d\d\b"
_VERSION = rf"""(?:{_EDITION}[\s:="_(-]*(?:v|version:? )?(?P<version>{_NUMBER}))?"""
_ANY_SDK = re.compile(r"(?<![\w.])([a-z][a-z\d.]{0,30})[ _-]sdk(?![a-z])", re.IGNORECASE)


class _Engine(Entry, frozen=True):
    pattern: str | None = None
    rank: int = 1
    language_only: bool = False
    preferred_for: list[str] = []
    for_text: str | None = None


_UNLISTED_SDK = _Engine(rank=2)


class _File(Entry, frozen=True):
    not_language: list[str]
    speech: list[str]
    not_an_engines_sdk: str
    engines: dict[str, _Engine]


class Mention(NamedTuple):
    """An engine's name in one of several texts."""

    text_index: int
    position: int
    engine: str
    version: str | None


@cache
def _file() -> _File:
    return load("engines.toml", _File)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {name: _with_version(engine.pattern or re.escape(name.lower())) for name, engine in _file().engines.items()}


def _with_version(name_pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z\d])(?:{name_pattern})(?![a-z]){_VERSION}")


def _unlisted_sdks(text: str) -> dict[str, re.Pattern[str]]:
    """A chip vendor's own kit runs the model, and each round brings vendors that the catalog lacks."""
    return {
        f"{sdk[1]} SDK": _with_version(re.escape(sdk[0].lower()))
        for sdk in _ANY_SDK.finditer(text)
        if sdk[1].lower() not in _file().not_an_engines_sdk.split()
    }


@lru_cache(maxsize=2048)
def _mentions(text: str, text_index: int) -> list[Mention]:
    """One for each engine. A text that gives an engine two versions settles neither."""
    mentions = []
    for name, pattern in (_unlisted_sdks(text) | _patterns()).items():
        if matches := list(pattern.finditer(plain(text))):
            versions = {match["version"].rstrip(".") for match in matches if match["version"]}
            version = versions.pop() if len(versions) == 1 else None
            mentions.append(Mention(text_index, matches[0].start(), name, version))
    return mentions


def _engine(mention: Mention) -> _Engine:
    return _file().engines.get(mention.engine, _UNLISTED_SDK)


@lru_cache(maxsize=4096)
def find_engine(texts: tuple[str, ...], benchmark_family: str) -> tuple[Mention | None, Mention | None]:
    """Where the texts name the engine that ran the benchmark, and the first place that gives it a version."""
    is_language = benchmark_family not in _file().not_language
    mentions = [
        mention
        for index, text in enumerate(texts)
        for mention in _mentions(text, index)
        if is_language or not _engine(mention).language_only
    ]
    if not mentions:
        return None, None

    def precedence(mention: Mention) -> tuple[bool, int, int, int]:
        engine = _engine(mention)
        return benchmark_family not in engine.preferred_for, engine.rank, mention.text_index, mention.position

    named = min(mentions, key=precedence)
    if benchmark_family not in _file().speech:
        named = next((each for each in mentions if each.engine == _engine(named).for_text), named)
    return named, next((each for each in mentions if each.engine == named.engine and each.version), None)
