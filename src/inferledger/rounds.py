"""Round names, such as ``v6.0``, and the name under which MLPerf Endpoints is built beside the rounds."""

import re
from collections.abc import Mapping
from functools import cache
from typing import TypeVar

from inferledger.errors import UsageError

T = TypeVar("T")

ENDPOINTS = "endpoints"
"""It is no round. Building and publishing treat it as one more part of a dataset, and take this for a round's name."""

_NAME = re.compile(r"v(0|[1-9][0-9]?)\.(0|[1-9][0-9]?)")


def is_round(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def round_name(text: str) -> str:
    """The round that a user means by ``v6.0``, ``V6.0`` or ``6.0``."""
    name = "v" + text.strip().lower().removeprefix("v")
    if not is_round(name):
        raise UsageError(f"{text!r} is not a round. Rounds are named like v6.0.")
    return name


@cache
def round_number(name: str) -> tuple[int, int]:
    """Major and minor number, to sort by."""
    major, minor = round_name(name)[1:].split(".")
    return int(major), int(minor)


def part_name(text: str) -> str:
    """The round that a user means, or Endpoints."""
    return ENDPOINTS if text.strip().lower() == ENDPOINTS else round_name(text)


def part_order(name: str) -> tuple[int, ...]:
    """To sort by: the rounds, oldest first, and then Endpoints."""
    return (1,) if name == ENDPOINTS else (0, *round_number(name))


def repository_name(name: str) -> str:
    """What MLCommons calls the repository of a round, or of Endpoints."""
    return "endpoints_results" if name == ENDPOINTS else f"inference_results_{name}"


def in_force(by_first_round: Mapping[str, T], name: str) -> T | None:
    """Of values that each hold from some round on, the one that holds in this round."""
    started = [first for first in by_first_round if round_number(first) <= round_number(name)]
    return by_first_round[max(started, key=round_number)] if started else None
