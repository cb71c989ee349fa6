"""Finding the timed runs in a file or folder of any layout. The harness's parsers tell what each file is."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from inferledger import limits
from inferledger.catalog.other_tools import other_tool
from inferledger.errors import UsageError
from inferledger.harness.endpoints import parse_result_summary
from inferledger.harness.loadgen_detail import SEVERAL_RUNS, parse_detail
from inferledger.harness.loadgen_summary import parse_summary
from inferledger.harness.records import Parsed, Problem, Reading

Kind = Literal["detail", "summary", "endpoints"]

MOST_PATHS = 20_000
MOST_RUNS = 200

_PARSERS: dict[Kind, Callable[[bytes], Parsed]] = {
    "detail": parse_detail,
    "summary": parse_summary,
    "endpoints": parse_result_summary,
}
_USUAL_NAMES: dict[Kind, str] = {
    "detail": r".*log_detail.*",
    "summary": r".*log_summary.*",
    "endpoints": r".*results?_summary.*\.json",
}
_SURE_SIGNS = {"effective_scenario", "requested_scenario", "result_validity", "n_samples_completed"}
_SUFFIXES = (".txt", ".log", ".json")
_OPENING_BYTES = 100_000
_BULK_FILE = re.compile(r".*log_(?:accuracy|trace).*\.json", re.IGNORECASE)
_ACCURACY_FILE = re.compile(r"accuracy\.txt|accuracy_results\.json|.*log_accuracy.*\.json", re.IGNORECASE)
_SIDE_RUN_FOLDER = re.compile(r"TEST\d\d(?:-[AB])?|compliance|audit|ranging")
"""What a submission keeps beside its timed run: the compliance tests, and the power meter's trial run."""


class Log(NamedTuple):
    path: Path
    kind: Kind
    data: bytes
    parsed: Parsed

    @property
    def several_runs(self) -> Problem | None:
        return next((problem for problem in self.parsed.problems if problem.code == SEVERAL_RUNS), None)

    @property
    def is_of_its_kind(self) -> bool:
        """Whether it holds what only such a log does."""
        return bool(_SURE_SIGNS & self.parsed.values.keys() or self.several_runs)


class RunLogs(NamedTuple):
    """One run's files: a detail log, a summary or both, or else the endpoints harness's summary."""

    files: list[Log]

    @property
    def path(self) -> Path:
        return self.files[0].path

    def setting(self, name: str) -> Reading | None:
        """From the first file that has it. The detail log comes first."""
        return next((log.parsed.values[name] for log in self.files if name in log.parsed.values), None)

    def text(self, name: str) -> str:
        """In lower case, and empty where no file has it."""
        reading = self.setting(name)
        return reading.text.lower() if reading else ""

    def number(self, name: str) -> float | None:
        reading = self.setting(name)
        return reading.number if reading else None


def find_runs(location: Path) -> tuple[list[RunLogs], dict[str, str]]:
    """The runs, and the reason for each that is passed over, by its path."""
    try:
        paths = _files_below(location) if location.is_dir() else [location]
        logs = _logs_among(paths) if location.is_dir() else _read_logs(paths)
        if not logs:
            raise _no_log(location, paths)
    except OSError as error:
        raise UsageError(f"{error.filename or location} can't be read: {error.strerror}.") from error
    runs = _paired(logs)
    timed = [run for run in runs if not any(map(_SIDE_RUN_FOLDER.fullmatch, run.path.relative_to(location).parts))]
    timed = timed or runs
    if len(timed) > MOST_RUNS:
        raise UsageError(f"{location} holds {len(timed):,} runs. Give a folder with at most {MOST_RUNS}.")
    timed_paths = {run.path for run in timed}
    reason = "it is a compliance test or a power meter's trial run"
    return timed, {str(run.path): reason for run in runs if run.path not in timed_paths}


def _files_below(folder: Path) -> list[Path]:
    paths = list(islice(folder.rglob("*"), MOST_PATHS + 1))
    if len(paths) > MOST_PATHS:
        raise UsageError(f"{folder} holds over {MOST_PATHS:,} files. Give the folder of your run.")
    shown = (path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return sorted(path for path in shown if path.is_file())


def _logs_among(paths: list[Path]) -> list[Log]:
    """A folder's other files count only where none has a log's usual name: a console's output repeats the summary."""
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        if path.suffix.lower() in _SUFFIXES and not _BULK_FILE.fullmatch(path.name):
            by_folder[path.parent].append(path)
    logs = []
    for files in by_folder.values():
        named = [path for path in files if _kind_by_name(path)]
        logs += _read_logs(named or [path for path in files if path.stat().st_size <= limits.MAX_SMALL_FILE_BYTES])
    return logs


def _kind_by_name(path: Path) -> Kind | None:
    return next((kind for kind, name in _USUAL_NAMES.items() if re.fullmatch(name, path.name, re.IGNORECASE)), None)


def _read_logs(paths: list[Path]) -> list[Log]:
    return [log for path in paths if (log := _read_log(path))]


def _read_log(path: Path) -> Log | None:
    """A file with a log's usual name is that log whatever it holds, so that an empty one gets its message."""
    with path.open("rb") as file:
        data = file.read(limits.MAX_FILE_BYTES + 1)
    if len(data) > limits.MAX_FILE_BYTES:
        raise UsageError(f"{path} is larger than {limits.MAX_FILE_BYTES:,} bytes, the limit for a log.")
    if kind := _kind_by_name(path):
        return Log(path, kind, data, _PARSERS[kind](data))
    candidates = (Log(path, kind, data, parse(data)) for kind, parse in _PARSERS.items())
    return next((log for log in candidates if log.is_of_its_kind), None)


def _paired(logs: list[Log]) -> list[RunLogs]:
    """A detail log and a summary are one run if they lie side by side, and differ in name only by those words."""
    by_run: dict[tuple[Path, str], list[Log]] = defaultdict(list)
    for log in sorted(logs, key=lambda log: (log.path.parent, log.kind, log.path.name)):
        by_run[log.path.parent, log.path.name.lower().replace(log.kind, "*", 1)].append(log)
    return [RunLogs(files) for _, files in sorted(by_run.items())]


def other_tools_output(data: bytes) -> str | None:
    """Why a file of another benchmark tool can't be placed, as the end of a sentence. None for any other file."""
    tool = other_tool(data)
    return tool and (
        f"it looks like the output of {tool}, whose prompts, load and timing are not MLPerf Inference's; "
        "run the benchmark with LoadGen or the endpoints harness"
    )


def _no_log(location: Path, paths: list[Path]) -> UsageError:
    wanted = "mlperf_log_detail.txt or mlperf_log_summary.txt from LoadGen, or result_summary.json from endpoints"
    if any(_ACCURACY_FILE.fullmatch(path.name) for path in paths):
        return UsageError(f"{location} is of an accuracy run, which measures no speed. Give the timed run's {wanted}.")
    for path in paths[:MOST_RUNS]:
        with path.open("rb") as file:
            if cause := other_tools_output(file.read(_OPENING_BYTES)):
                return UsageError(f"{path} can't be placed: {cause}.")
    verdict = "holds no log of a timed run" if location.is_dir() else "is not the log of a timed run"
    return UsageError(f"{location} {verdict}. Give {wanted}.")
