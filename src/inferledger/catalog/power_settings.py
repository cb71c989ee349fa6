"""What a system's names and notes say of its accelerators' power."""

import re
from functools import lru_cache
from typing import NamedTuple

from inferledger.catalog.spellings import affirmed, names_in, power_words

_CLAUSE_END = re.compile(r";|\. |, | and ")
_WATTS = re.compile(r"(?:(?<![a-z\d.,])|(?<=max))(\d,\d{3}|\d{1,4}(?:\.\d+)?) ?w(?:atts?)?(?![a-z\d])")
_RANGE = re.compile(r"(?<![\w-])\d+ ?w? ?- ?\d+ ?w\b")
_POWER_CAP = re.compile(r" \([\d.]+ W cap\)")
_PART_OF_WHOLE = re.compile(r"\d ?w ?(?:/|of) ?\d")
_MODE_IN_WATTS = re.compile(
    r"(?<![a-z])mode[ _:=-]+(\d{1,3}) ?w(?![a-z\d])|(?<![\d.,])(\d{1,3}) ?w[ _](?:power )?mode\b"
)


class StatedWatts(NamedTuple):
    watts: float
    is_limit: bool
    """Whether the words say that it was set, and is not just the part's rating."""


@lru_cache(maxsize=256)
def stated_watts(text: str, accelerator_model: str | None) -> StatedWatts | None:
    """The one wattage that a text gives an accelerator. A limit may stand beside the rating that it lowers."""
    if not _WATTS.search(affirmed(text)):
        return None
    clauses = [clause for clause in _CLAUSE_END.split(affirmed(text)) if _is_of_accelerator(clause, accelerator_model)]
    relevant = _RANGE.sub(" ", "; ".join(clauses))
    wattages = {float(number.replace(",", "")) for number in _WATTS.findall(relevant)} - {0}
    is_limit = re.search(power_words().is_limit, relevant) is not None
    if len(wattages) == 1 or (len(wattages) == 2 and (is_limit or _PART_OF_WHOLE.search(relevant))):
        return StatedWatts(min(wattages), is_limit or len(wattages) == 2)
    return None


def without_power_cap(accelerator: str) -> str:
    """A canonical name, less the cap that it may state."""
    return _POWER_CAP.sub("", accelerator)


def _is_of_accelerator(clause: str, model: str | None) -> bool:
    words = power_words()
    if re.search(words.of_something_else, clause):
        return False
    return bool(re.search(words.of_accelerator, clause)) or (model is not None and model.lower() in clause)


@lru_cache(maxsize=256)
def named_power_mode(text: str) -> str | None:
    return next(iter(names_in(text, power_words().modes)), None)


@lru_cache(maxsize=256)
def mode_in_watts(text: str) -> str | None:
    """A setting such as a Jetson's MODE_15W. It binds the whole module, even where only its processor is used."""
    wattages = {int(after or before) for after, before in _MODE_IN_WATTS.findall(affirmed(text))}
    return f"{wattages.pop()} W" if len(wattages) == 1 else None
