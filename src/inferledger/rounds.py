"""Round names, such as ``v6.0``."""

import re
from collections.abc import Mapping
from typing import TypeVar

from inferledger.errors import UsageError

T = TypeVar("T")

_NAME = re.compile(r"v(0|[1-9][0-9]?)\.(0|[1-9][0-9]?)")


def is_round(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def round_name(text: str) -> str:
    """The round that a user means by ``v6.0``, ``V6.0`` or ``6.0``."""
    name = "v" + text.strip().lower().removeprefix("v")
    if not is_round(name):
        raise UsageError(f"{text!r} is not a round. Rounds are named like v6.0.")
    return name


def round_number(name: str) -> tuple[int, int]:
    """Major and minor number, to sort by."""
    major, minor = round_name(name)[1:].split(".")
    return int(major), int(minor)


def in_force(by_first_round: Mapping[str, T], name: str) -> T | None:
    """Of values that each hold from some round on, the one that holds in this round."""
    started = [first for first in by_first_round if round_number(first) <= round_number(name)]
    return by_first_round[max(started, key=round_number)] if started else None
