"""How a table and its columns are declared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

ColumnType = Literal["string", "int64", "float64", "bool", "timestamp"]
"""A timestamp is in UTC, to the microsecond."""


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    description: str
    unit: str | None = None
    required: bool = False
    allowed: tuple[str, ...] = ()
    formula: str | None = None
    """SQL over the row's other columns. This text is what runs, and what lineage publishes."""
    only_where: str | None = None
    """SQL for the rows that the formula applies to."""
    label: str | None = None
    """What people call it, without the unit, where its name with spaces won't do. Read it through ``label_of``."""

    @property
    def is_numeric(self) -> bool:
        return self.type in ("int64", "float64")

    def optional(self, description: str | None = None) -> "Column":
        return replace(self, required=False, description=description or self.description)


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]

    @cached_property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return self.columns[self.column_names.index(name)]
