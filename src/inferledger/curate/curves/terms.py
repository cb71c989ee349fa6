"""Arithmetic that remembers its inputs, so that one expression gives a number's formula and its lineage."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from inferledger.curate.draft import Input

_SUM, _PRODUCT, _WHOLE = range(3)


@dataclass(frozen=True)
class Term:
    value: float
    """For the checks. What is published is computed from ``sql``."""
    sql: str
    inputs: tuple[Input, ...] = ()
    binding: int = _WHOLE
    """How tightly ``sql`` holds together, which says where it needs brackets."""

    @classmethod
    def of(cls, source: Input) -> "Term":
        return cls(source.input_value or 0.0, source.input_name, (source,))

    @classmethod
    def constant(cls, spelling: str) -> "Term":
        return cls(float(spelling), spelling)

    @property
    def formula(self) -> str | None:
        """None for one input as it is."""
        return None if self.sql == self.inputs[0].input_name else self.sql

    def rounded(self, decimals: int) -> "Term":
        return Term(round(self.value, decimals), f"ROUND({self.sql}, {decimals})", self.inputs)

    def __add__(self, other: "Term") -> "Term":
        return self._joined("+", other, self.value + other.value, _SUM)

    def __mul__(self, other: "Term") -> "Term":
        return self._joined("*", other, self.value * other.value, _PRODUCT)

    def __truediv__(self, other: "Term") -> "Term":
        return self._joined("/", other, self.value / other.value, _PRODUCT)

    def _joined(self, sign: str, other: "Term", value: float, binding: int) -> "Term":
        left = self.sql if self.binding >= binding else f"({self.sql})"
        right = other.sql if other.binding > binding else f"({other.sql})"
        return Term(value, f"{left} {sign} {right}", tuple(dict.fromkeys(self.inputs + other.inputs)), binding)


def total(terms: Iterable[Term]) -> Term:
    """The sum of one or more terms."""
    return reduce(operator.add, terms)
