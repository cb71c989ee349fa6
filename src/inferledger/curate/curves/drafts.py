"""Curves and points while they are being put together, and what was noticed about them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from inferledger.curate.curves.fields import Fields, UnsettledError
from inferledger.curate.curves.layout import parent_of
from inferledger.curate.curves.terms import Term


class Finding(NamedTuple):
    code: str
    curve_id: str | None
    point_dir: str | None
    path: str
    line: int | None
    message: str


@dataclass
class Point:
    """``cells`` and ``numbers`` are by column of ``curve_points``."""

    directory: str
    settings: Fields
    summary: Fields
    system: Fields
    accuracy: Fields
    power: Fields
    findings: list[Finding] = field(default_factory=list)
    cells: dict[str, object] = field(default_factory=dict)
    numbers: dict[str, Term] = field(default_factory=dict)
    declared_accelerators: list[str] = field(default_factory=list)
    has_accuracy_run: bool = False

    @property
    def concurrency(self) -> int:
        return int(self.numbers["concurrency"].value)

    @property
    def offline(self) -> str:
        declared = self.settings.word("offline")
        return declared if declared in ("elected", "dedicated") else "none"

    @property
    def is_paced(self) -> bool:
        return self.offline != "dedicated"

    def find(self, code: str, message: str, path: str, line: int | None = None) -> None:
        self.findings.append(Finding(code, parent_of(self.directory), self.directory, path, line, message))

    def find_at(self, code: str, message: str, file: Fields, name: str) -> None:
        self.find(code, message, file.path, file.line(name))

    @contextmanager
    def or_finding(self, code: str) -> Iterator[None]:
        """What the files don't settle ends the block, and becomes a finding."""
        try:
            yield
        except UnsettledError as error:
            self.find(code, str(error), error.path, error.line)


@dataclass
class Curve:
    directory: str
    filed_points: list[Point]
    """One for each directory, readable or not."""
    findings: list[Finding] = field(default_factory=list)
    cells: dict[str, object] = field(default_factory=dict)

    @property
    def points(self) -> list[Point]:
        """Those that have a row, from the lowest concurrency up."""
        return sorted((point for point in self.filed_points if point.numbers), key=lambda point: point.concurrency)

    @property
    def is_whole(self) -> bool:
        return all(point.numbers for point in self.filed_points)

    def find(self, code: str, message: str) -> None:
        self.findings.append(Finding(code, self.directory, None, self.directory, None, message))
