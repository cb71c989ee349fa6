"""A result while it is being put together: its plain cells, its values' inputs, and what was noticed."""

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

from inferledger.catalog.benchmarks import Benchmark
from inferledger.curate.findings import Findings
from inferledger.curate.layout import ResultFiles
from inferledger.curate.parsed_round import ParsedRound
from inferledger.harness.records import Reading
from inferledger.schema.ids import ResultDir

LARGEST_VALUE = 2.0**63
"""Above any count or nanosecond figure that a harness can log."""
SMALLEST_VALUE = 1e-18


class Input(NamedTuple):
    """One input of a value. The fields are ``lineage``'s."""

    input_kind: str
    input_name: str
    input_value: float | None
    raw_text: str | None = None
    path: str | None = None
    line: int | None = None
    line_end: int | None = None
    log_key: str | None = None
    note: str | None = None


def file_input(name: str, path: str | None, reading: Reading) -> Input:
    line = reading.line
    return Input("file", name, reading.number, reading.text, path, line, reading.line_end or line, reading.key)


def is_positive(number: float | None) -> bool:
    return number is not None and SMALLEST_VALUE < number < LARGEST_VALUE


class Derivation(NamedTuple):
    """How a value comes about: a formula over its inputs, or else the first input as it is."""

    inputs: Sequence[Input]
    formula: str | None = None


class Departure(NamedTuple):
    """One way in which a run is not as the rules fix it."""

    code: str
    """Of the finding that it makes."""
    setting: str
    found: object
    asked: object
    message: str
    source: Input | None
    """The value that shows it. None where the log lacks one."""


class SharedPart(NamedTuple):
    """What a system gives alike to all its results of one benchmark. It is made once, and not for each."""

    cells: dict[str, object]
    traces: dict[str, Derivation]


_NOTHING_SHARED = SharedPart({}, {})


class UnreadableResultError(Exception):
    """The directory gives no score that we can stand behind."""

    def __init__(self, message: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.path, self.line = path, line


class Draft:
    """Numbers are never set here. They are computed later from ``traces``, so lineage can't drift from them.

    ``cells`` and ``traces`` are by column. ``results_and_lineage`` refuses a name that the schema doesn't have.
    """

    def __init__(
        self, result_id: str, paths: ResultFiles, benchmark: Benchmark, files: ParsedRound, findings: Findings
    ) -> None:
        self.result_id = result_id
        self.round = findings.round
        self.paths = paths
        self.benchmark = benchmark
        self.files = files
        self.findings = findings
        self.directory = ResultDir.parse(paths.directory)
        self.is_closed = self.directory.division.strip().lower() == "closed"
        self.is_filed_as_reference = benchmark.is_named(self.directory.model.strip().lower())
        self.scenario = benchmark.facts.scenario_names.get(paths.scenario or "", paths.scenario or "")
        self.cells: dict[str, object] = {}
        self.traces: dict[str, Derivation] = {}
        self.departures: list[Departure] = []
        self.shared = _NOTHING_SHARED
        self.times_another_data_set = benchmark.facts.times_another_data_set
        """Whether the timed run replays other samples than the accuracy run scores."""
        self.rows: dict[str, list[tuple[object, ...]]] = {"latencies": [], "accuracy": [], "compliance": []}
        """The result's rows of other tables, in their columns' order, without ``round``."""

    def find(self, code: str, message: str, path: str | None = None, line: int | None = None) -> None:
        self.findings.add(code, message, result_id=self.result_id, path=path or self.paths.directory, line=line)

    def read(self, path: str | None, names: Container[str] | None = None) -> dict[str, Reading]:
        """A file's values. Its problems become findings, but for those with a value that is not in ``names``."""
        parsed = self.files.file(path)
        for problem in parsed.problems:
            if names is None or problem.name is None or problem.name in names:
                self.find(problem.code, problem.message, path, problem.line)
        return parsed.values

    def trace_count(self, column: str, count: Derivation | None) -> None:
        if count and _is_count(count):
            self.traces[column] = count
        elif count:
            first = count.inputs[0]
            self.find("value_unusable", f"{first.log_key} gives no count of samples", first.path, first.line)

    def usable(self, value: Input, *, may_be_zero: bool = False) -> bool:
        if is_positive(value.input_value) or (may_be_zero and value.input_value == 0):
            return True
        self.find("value_unusable", why_unusable(value), value.path, value.line)
        return False


def _is_count(derivation: Derivation) -> bool:
    """Whether the inputs are whole numbers, with a product or a sum that an int64 column holds exactly."""
    numbers = [value.input_value or 0.0 for value in derivation.inputs]
    total = sum(numbers) if "+" in (derivation.formula or "") else math.prod(numbers)
    return all(number.is_integer() for number in numbers) and total < 2.0**53


def why_unusable(value: Input) -> str:
    return f"{value.log_key} can't be used: it is not one positive number ({(value.raw_text or '')[:40]!r})"
