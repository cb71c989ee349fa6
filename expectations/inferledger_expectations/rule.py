"""How a rule is declared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from inferledger.schema.frames import Tables


class Expect(NamedTuple):
    """One expectation of Great Expectations, by its class name and arguments."""

    kind: str
    arguments: Mapping[str, object]
    failure: str
    """What it means when it is not met. ``{values}`` stands for the values that were not expected."""


@dataclass(frozen=True)
class Subject:
    """A frame that one suite is run on: a table, or something measured from several."""

    name: str
    rows: Callable[[Tables], pl.DataFrame]
    key: tuple[str, ...]


@dataclass(frozen=True)
class Rule:
    name: str
    description: str
    subject: Subject
    expectations: tuple[Expect, ...]
    measures: Mapping[str, Callable[[Tables], pl.Expr]] = field(default_factory=dict)
    """Columns computed for the expectations to judge."""
    blocking: bool = True


def null(column: str, failure: str) -> Expect:
    return Expect("ExpectColumnValuesToBeNull", {"column": column}, failure)


def one_of(column: str, values: tuple[object, ...], failure: str | None = None) -> Expect:
    failure = failure or f"{column} is none of {', '.join(map(str, values))}"
    return Expect("ExpectColumnValuesToBeInSet", {"column": column, "value_set": list(values)}, failure)


def between(column: str, low: float, high: float, failure: str | None = None, *, strict: bool = False) -> Expect:
    arguments = {"column": column, "min_value": low, "max_value": high, "strict_min": strict}
    return Expect("ExpectColumnValuesToBeBetween", arguments, failure or f"{column} is out of range")


def true(column: str, failure: str) -> Expect:
    return one_of(column, (True,), failure)


def equal(first: str, second: str, failure: str) -> Expect:
    return Expect("ExpectColumnPairValuesToBeEqual", {"column_A": first, "column_B": second}, failure)


def has_rows(failure: str) -> Expect:
    return Expect("ExpectTableRowCountToBeBetween", {"min_value": 1}, failure)
