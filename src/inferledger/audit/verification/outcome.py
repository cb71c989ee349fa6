"""What a verification found."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, Literal

import msgspec
import polars as pl

from inferledger.release.changes import KEY_SEPARATOR
from inferledger.schema import Table

Kind = Literal["mismatch", "differs", "unchecked"]
"""``differs`` is for a value that another version of the code or catalog made, and that today's doesn't give."""

FROM_LINEAGE = "values against their lineage"
ON_THEIR_LINES = "distinct values on their source lines"
_MOST_OF_A_KIND = 1000


class Discrepancy(msgspec.Struct, frozen=True):
    kind: Kind
    message: str
    round: str | None = None
    table: str | None = None
    row_key: str | None = None
    column: str | None = None
    path: str | None = None
    line: int | None = None

    def place(self) -> str:
        cell = [self.table, self.row_key and f"row {self.row_key}", self.column and f"column {self.column}"]
        return ", ".join(filter(None, cell)) or self.path or self.round or ""

    def subject(self) -> str:
        """What it is counted under: a column, a table's whole rows, or a file."""
        if self.table:
            return f"{self.table}.{self.column}" if self.column else f"rows of {self.table}"
        return self.path or self.round or ""


class Since(msgspec.Struct, frozen=True):
    """What became of a packed result in a dataset."""

    result_id: str
    status: Literal["unchanged", "changed", "removed", "different", "absent"]
    """The last two are for a dataset in which no history leads from the pack's release to the one compared."""
    release: str
    """The release that it was followed up to."""
    changes: list[dict[str, Any]]
    """Rows of ``change_history``, oldest first."""


class Verification(msgspec.Struct):
    subject: str
    release: str = ""
    synthetic: bool = False
    offline: bool = False
    sources: dict[str, str] = msgspec.field(default_factory=dict)
    """Where each round's files were read from."""
    checked: dict[str, int] = msgspec.field(default_factory=Counter)
    not_covered: list[str] = msgspec.field(default_factory=list)
    problems: list[Discrepancy] = msgspec.field(default_factory=list)
    problem_counts: dict[Kind, int] = msgspec.field(default_factory=Counter)
    """All were counted, though a flood of them is not listed in full."""
    differences: dict[str, int] = msgspec.field(default_factory=Counter)
    """The count of ``differs`` for each column, table or file."""
    made_by: dict[str, str | None] = msgspec.field(default_factory=dict)
    """The commit of inferledger that made each round's rows, and a pack's page, where that is known."""
    since: list[Since] | None = None
    """For a pack that was set against a dataset."""

    @property
    def verdict(self) -> str:
        if "mismatch" in self.problem_counts:
            return "failed"
        return "inconclusive" if self.problem_counts else "passed"

    @property
    def proven(self) -> list[str]:
        """What holds whichever version made the rows, in words. After a mismatch, nothing is claimed."""
        if self.verdict == "failed":
            return []
        facts = [
            "Every file has the hash that was recorded for it.",
            f"All {self.checked.get(FROM_LINEAGE, 0):,} numbers of results follow from their lineage.",
        ]
        if self.sources and "unchecked" not in self.problem_counts:
            facts.append(f"All {self.checked.get(ON_THEIR_LINES, 0):,} quoted values stand on their source lines.")
            if self.differences.keys().isdisjoint(["results.score", "results.result_id", "rows of results"]):
                facts.append("Today's code reads the same results from the sources, with the same scores.")
        return facts

    def add(self, problem: Discrepancy) -> None:
        self._count(problem, 1)
        self.problems.append(problem)

    def add_each(self, rows: pl.DataFrame, describe: Callable[[dict[str, Any]], Discrepancy]) -> None:
        listed = [describe(row) for row in rows.head(_MOST_OF_A_KIND).iter_rows(named=True)]
        for problem in listed:
            self.add(problem)
        if rows.height > len(listed):
            self._count(listed[-1], rows.height - len(listed))

    def _count(self, problem: Discrepancy, times: int) -> None:
        self.problem_counts[problem.kind] += times
        if problem.kind == "differs":
            self.differences[problem.subject()] += times


def in_row(
    table: Table, row: Mapping[str, Any], column: str | None, message: str, kind: Kind = "mismatch"
) -> Discrepancy:
    """A problem with a row, placed at the row's own file and line if it has them."""
    key = KEY_SEPARATOR.join("null" if row[name] is None else str(row[name]) for name in table.key)
    path, line = row.get("path", row.get("source_path")), row.get("line", row.get("source_line"))
    return Discrepancy(kind, message, row.get("round"), table.name, key, column, path, line)
