"""How a rule is declared. Each one is a Dagster check on its table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import great_expectations.expectations as gxe
import polars as pl

from inferledger.schema import Table
from inferledger.schema.frames import Tables

Expectations = Mapping[str, gxe.Expectation]
"""Each expectation, under the words that say what it means when it is not met."""


@dataclass(frozen=True)
class Subject:
    """The rows that one suite is run on, under the suite's name."""

    name: str
    rows: Callable[[Tables], pl.DataFrame]
    key: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    description: str
    table: Table
    published: Expectations = field(default_factory=dict)
    """Judged on the table's own columns. These are in the suite that is named after the table."""
    subject: Subject | None = None
    measured: Expectations = field(default_factory=dict)
    """Judged on the ``subject``, where no expectation can say it of the published columns alone."""
    blocking: bool = True
    exported: Expectations = field(default_factory=dict)
    """What ``measured`` says, said of the table's own columns. Too slow for a build, so only in exported suites."""


def is_true(column: str) -> gxe.Expectation:
    """As in every expectation about values, a null is passed over."""
    return gxe.ExpectColumnValuesToBeInSet(column=column, value_set=[True])
