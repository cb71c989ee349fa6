"""The ``INFERLEDGER_*`` variables. Each is named here without that prefix."""

import math
import os

from inferledger.errors import UsageError


def variable(name: str) -> str:
    return os.environ.get(f"INFERLEDGER_{name}", "").strip()


def switch(name: str) -> bool:
    text = variable(name).lower()
    if text not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise UsageError(f"INFERLEDGER_{name} is {text!r}. Make it true or false.")
    return text in ("1", "true", "yes", "on")


def number(name: str, default: float, *, least: float, most: float) -> float:
    if not (text := variable(name)):
        return default
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise UsageError(f"INFERLEDGER_{name} is {text!r}. Set it to a number from {least:g} to {most:g}, or unset it.")
    return value
