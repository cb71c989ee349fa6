"""Taking values from a parsed file. One that is needed and can't be used raises an error that says where it is."""

import re
from dataclasses import dataclass, replace

from inferledger import limits
from inferledger.curate.curves.terms import Term
from inferledger.curate.draft import Input, file_input, is_positive, why_unusable
from inferledger.harness.records import Reading


class UnsettledError(Exception):
    """The files don't settle a value."""

    def __init__(self, message: str, path: str, line: int | None) -> None:
        super().__init__(message)
        self.path, self.line = path, line


@dataclass(frozen=True)
class Fields:
    """A file's values, or those of one object in it."""

    path: str
    """Where the file belongs, whether or not it is there."""
    values: dict[str, Reading]
    prefix: str = ""

    def reading(self, name: str) -> Reading | None:
        return self.values.get(self.prefix + name)

    def has(self, name: str) -> bool:
        return self.reading(name) is not None

    def text(self, name: str) -> str | None:
        reading = self.reading(name)
        return (reading.text or None) if reading else None

    def word(self, name: str) -> str | None:
        return (self.text(name) or "").lower() or None

    def value(self, name: str) -> float | None:
        reading = self.reading(name)
        return reading.number if reading else None

    def line(self, name: str) -> int | None:
        """The value's line, or else that of the object that lacks it."""
        reading = self.reading(name) or self.values.get(self.prefix.removesuffix("."))
        return reading.line if reading else None

    def within(self, name: str) -> "Fields":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def items(self, name: str) -> list["Fields"]:
        """The objects of a list that must have some."""
        most = limits.MAX_CURVE_LIST_ITEMS
        if self.has(f"{name}[{most}]"):
            raise self.unsettled(name, f"has over {most} items")
        if not self.has(f"{name}[0]"):
            raise self.unsettled(name, "is missing, empty or no list")
        return [self.within(f"{name}[{index}]") for index in range(most) if self.has(f"{name}[{index}]")]

    def number(self, name: str, *, may_be_zero: bool = False) -> Term:
        source = self._input(name)
        if is_positive(source.input_value) or (may_be_zero and source.input_value == 0):
            return Term.of(source)
        raise UnsettledError(why_unusable(source), self.path, source.line)

    def count(self, name: str, *, may_be_zero: bool = False) -> Term:
        count = self.number(name, may_be_zero=may_be_zero)
        if not count.value.is_integer() or count.value > limits.MAX_CURVE_COUNT:
            raise self.unsettled(name, f"is no whole number up to {limits.MAX_CURVE_COUNT:,}")
        return count

    def read_as(self, name: str, number: float) -> Term:
        """A text that means a number, as an empty list means 0."""
        return Term.of(self._input(name)._replace(input_value=number, note="read as"))

    def from_catalog(self, name: str, number: float, note: str) -> Term:
        """A fact of the rules that stands in for a field."""
        return Term.of(Input("catalog", self._sql_name(name), number, note=note))

    def unsettled(self, name: str, fault: str) -> UnsettledError:
        if not self.values:
            return UnsettledError(f"{self.path.rpartition('/')[2]} is missing, empty or can't be read", self.path, None)
        return UnsettledError(f"{self.prefix}{name} {fault}", self.path, self.line(name))

    def _input(self, name: str) -> Input:
        reading = self.reading(name)
        if reading is None:
            raise self.unsettled(name, "is missing")
        return file_input(self._sql_name(name), self.path, reading)

    def _sql_name(self, name: str) -> str:
        return re.sub(r"\W+", "_", self.prefix + name)
