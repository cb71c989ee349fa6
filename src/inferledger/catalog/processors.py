"""One name for a host processor, however a system file spells it."""

import re
from functools import cache

from inferledger.catalog.loader import Entry, load

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class _File(Entry, frozen=True):
    asides: list[str]
    editions: list[str]
    noise: list[str]
    names: list[str]
    lines: list[str]
    synonyms: dict[str, str]


@cache
def _file() -> _File:
    return load("processors.toml", _File)


@cache
def processor_key(declared: str | None) -> str | None:
    """The same text for two spellings of one processor. It is for comparing, not for showing."""
    text = re.sub("|".join(_file().asides), " ", (declared or "").lower())
    if name := next((word for word in _words(text) if word in _file().names), None):
        return name
    # Brackets hold a remark, such as a code name, unless the only model number is in them.
    model = _model_words(_BRACKETED.sub(" ", text)) or _model_words(text)
    if model:
        return " ".join(sorted(model))
    return "".join(word for word in _words(text) if word not in _file().noise) or None


def processors_differ(one: str | None, other: str | None) -> bool | None:
    """None where a name is missing, or too vague to tell."""
    first, second = processor_key(one), processor_key(other)
    if first is None or second is None:
        return None
    if first == second:
        return False
    lacks_a_number = not (_model_words(first) and _model_words(second))
    shares_a_line = any(line in str(one).lower() and line in str(other).lower() for line in _file().lines)
    return None if lacks_a_number and shares_a_line else True


def _model_words(text: str) -> set[str]:
    words = set(_words(text))
    numbers = {word for word in words if any(map(str.isdigit, word))}
    return numbers | words.intersection(_file().editions) if numbers else set()


def _words(text: str) -> list[str]:
    return [_file().synonyms.get(word, word) for word in re.findall(r"[^\W_]+", text)]
