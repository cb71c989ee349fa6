"""Numbers in options, which may be typed as the commands print them: 1,000 or 2,500.5."""

import re
from typing import Any

import click

_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")


def without_grouping(text: str) -> str:
    """The number without its thousands' commas. Any other comma raises ``ValueError``, since it may mark decimals."""
    text = text.strip()
    if "," in text and not _GROUPED.fullmatch(text):
        raise ValueError(
            f"The comma in {text!r} is ambiguous. Use a point for decimals (1.5), and commas only between "
            "thousands (1,500)."
        )
    return text.replace(",", "")


def parse_number(text: str) -> float:
    """For an option that takes more than a number, such as 20% or 1.3x. Raises ``ValueError``, which click reports."""
    digits = without_grouping(text)
    try:
        return float(digits)
    except ValueError:
        raise ValueError(f"{text!r} is not a number. Write it in digits, such as 1,500 or 1.5.") from None


class _Number(click.ParamType[float]):
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return parse_number(str(value))
        except ValueError as error:
            self.fail(str(error), param, ctx)


NUMBER = _Number()


class WholeNumber(click.IntRange):
    """``click.IntRange``, with commas between thousands."""

    name = "whole number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            digits: Any = without_grouping(str(value))
        except ValueError as error:
            self.fail(str(error), param, ctx)
        return super().convert(digits, param, ctx)
