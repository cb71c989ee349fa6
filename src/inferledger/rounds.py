"""Round names, such as ``v6.0``."""

import re

from inferledger.errors import UsageError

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
