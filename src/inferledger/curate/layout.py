"""Which of a round's paths are results, and which files each one is read from. Letter case never matters."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import msgspec

from inferledger.catalog.corrections import corrections_of
from inferledger.catalog.rounds import RoundRules, round_rules
from inferledger.curate.configuration_paths import ConfigurationFiles, Links, SubmitterFiles
from inferledger.schema import SCENARIOS
from inferledger.schema.ids import ResultDir, SystemKey

Role = Literal[
    "summary_log",
    "detail_log",
    "free_text_log",
    "endpoints_summary",
    "accuracy",
    "endpoints_accuracy",
    "endpoints_audit",
    "power_readings",
    "power_clock",
    "compliance",
    "system",
    "measurements",
    "model_mapping",
    "official_json",
    "official_csv",
    "configuration",
    "instructions",
    "curve_point",
    "curve_summary",
    "curve_system",
    "curve_accuracy",
    "curve_power",
    "curve_older_format",
]

_DIVISIONS = ("closed", "open", "network")
_SCENARIOS = {name.lower(): name for name in SCENARIOS} | {"online": "Server"}
_OFFICIAL_TABLES: dict[str, Role] = {
    "summary_results.json": "official_json",
    "summary.csv": "official_csv",
    "summary.json": "official_json",
}
_LOG = re.compile(r"performance/(?:run_(\d{1,3})/)?mlperf_log_(summary|detail)\.txt")
_ENDPOINTS_SUMMARIES = [f"performance/{run}result{s}_summary.json" for s in ("", "s") for run in ("", "run_1/")]
_STRAY_LOG = re.compile(r"(?:[^/]+/)*performance/(?:run[^/]*/)?mlperf_log_summary\.txt")
_NOT_PERFORMANCE = re.compile(r"(?:^|/)(?:test[_\d]|compliance/|audit/|accuracy/)")
_TEST_FILE = re.compile(
    r"(?:compliance/)?(test\d\d(?:-[ab])?)/(?:verify_(\w+?)(?:_output)?|accuracy/(baseline|compliance)_accuracy)\.txt"
)
_CACHING_RUN = re.compile(r"(?:compliance/)?test04(?:-b)?/(?:[^/]+/)*mlperf_log_summary\.txt")
_ENDPOINTS_AUDITS = {"audit/audit_output_caching_test.json": ("TEST04", "output_caching")}
_PADDED_SLASH = re.compile(r"\s*/\s*")


class RunFiles(msgspec.Struct, array_like=True, gc=False):
    summary: str | None = None
    detail: str | None = None
    free_text: str | None = None
    """The detail log of a round that is scored from summaries."""


class ResultFiles(msgspec.Struct, array_like=True):
    """The files of one result directory, by their paths in the repository."""

    directory: str
    scenario: str | None
    runs: list[RunFiles] = []
    """The first run, then the others where the round scores several."""
    endpoints_summary: str | None = None
    accuracy: str | None = None
    endpoints_accuracy: str | None = None
    power_readings: str | None = None
    client_clock: str | None = None
    server_clock: str | None = None
    system: str | None = None
    model_mapping: str | None = None
    measurements: list[str] = []
    compliance: dict[str, dict[str, str]] = {}
    """By test, then by part: ``accuracy``, ``performance``, ``baseline`` and so on."""
    caching_runs: list[str] = []
    """The summaries of TEST04's runs that are meant to repeat one sample."""


class Layout(msgspec.Struct, omit_defaults=True):
    results: list[ResultFiles]
    roles: dict[str, Role]
    """Every file to read."""
    official_tables: list[str]
    """The preferred one first."""
    stray_logs: list[str]
    unused_systems: list[str]
    configurations: dict[str, ConfigurationFiles] = {}
    """By result directory, for those that have any."""
    links: dict[str, Links] = {}
    """By result directory, for those that have any. What they lead to need not be read."""


_Folder = dict[str, str]
"""Real paths by their case-folded remainder."""


def scenario_named(directory: str) -> str | None:
    return _SCENARIOS.get(re.sub(r"[\s_-]", "", directory.lower()))


def fold(path: str) -> str:
    """A path as it is compared."""
    return _PADDED_SLASH.sub("/", path.lower()).strip() if " " in path else path.lower()


class _Index:
    """The paths that could matter, grouped by what they belong to."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.results: dict[str, _Folder] = defaultdict(dict)
        self.measurements: dict[tuple[str, ...], _Folder] = defaultdict(dict)
        self.compliance: dict[tuple[str, ...], _Folder] = defaultdict(dict)
        self.shallow: _Folder = {}
        self.systems: set[str] = set()
        self.misplaced: list[str] = []
        self.by_submitter: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path in sorted(paths):
            self._add(path, fold(path))

    def _add(self, path: str, folded: str) -> None:
        parts = folded.split("/", 6)
        if len(parts) > 1 and parts[0] not in _DIVISIONS:
            return
        if len(parts) > 4:
            self.by_submitter[parts[0], parts[1]].append(path)
        if len(parts) <= 4:
            self.shallow.setdefault(folded, path)
            if len(parts) == 4 and parts[2] == "systems" and folded.endswith(".json"):
                self.systems.add(path)
        elif parts[2] == "results":
            if len(parts) == 7 and "performance" not in parts[4:6]:
                directory = path.rsplit("/", parts[6].count("/") + 1)[0]
                self.results[directory].setdefault(parts[6], path)
            elif _STRAY_LOG.fullmatch(folded):
                self.misplaced.append(path)
        elif parts[2] == "measurements":
            if folded.endswith(".json") and "/" not in parts[-1]:
                self.measurements[(*parts[:2], *parts[3:-1])].setdefault(parts[-1], path)
        elif parts[2] in ("compliance", "audit") and len(parts) == 7:
            self.compliance[(*parts[:2], *parts[3:6])].setdefault(parts[6], path)


def find_layout(round_name: str, paths: Iterable[str]) -> Layout:
    rules, index = round_rules(round_name), _Index(paths)
    layout = Layout([], {}, [], index.misplaced, [])
    for directory, folder in sorted(index.results.items()):
        result = ResultFiles(directory, scenario_named(ResultDir.parse(directory).scenario))
        _find_runs(result, folder, rules, layout.stray_logs)
        if result.runs or result.endpoints_summary:
            _find_the_rest(result, folder, rules, index)
            result.system = _system_file(round_name, result.directory, index)
            layout.roles |= _roles(result)
        elif not result.scenario:
            continue
        layout.results.append(result)
    _find_configurations(round_name, layout, index)
    for name, role in _OFFICIAL_TABLES.items():
        if path := index.shallow.get(name):
            layout.official_tables.append(path)
            layout.roles[path] = role
    layout.unused_systems = sorted(index.systems - layout.roles.keys())
    return layout


def _find_configurations(round_name: str, layout: Layout, index: _Index) -> None:
    submitters = {submitter: SubmitterFiles(paths) for submitter, paths in index.by_submitter.items()}
    for result in layout.results:
        if not result.scenario or not (result.runs or result.endpoints_summary):
            continue
        directory, folded = ResultDir.parse(result.directory), ResultDir.parse(fold(result.directory))
        submitter = submitters[folded.division, folded.submitter]
        if files := submitter.configuration_files(round_name, directory, result.scenario):
            layout.configurations[result.directory] = files
            for path in files.paths:
                layout.roles[path] = "instructions" if path == files.readme else "configuration"
        if links := submitter.links(round_name, directory, files):
            layout.links[result.directory] = links


def _find_runs(result: ResultFiles, folder: _Folder, rules: RoundRules, strays: list[str]) -> None:
    runs: dict[int, RunFiles] = defaultdict(RunFiles)
    for name, path in folder.items():
        if match := _LOG.fullmatch(name):
            setattr(runs[int(match[1]) if match[1] else -1], match[2], path)
    first = runs.get(1) or runs.get(-1)
    result.endpoints_summary = next((folder[name] for name in _ENDPOINTS_SUMMARIES if name in folder), None)
    if first and (first.detail or not result.endpoints_summary):
        result.endpoints_summary = None
        result.runs = [first]
        if rules.lowest_server_run and result.scenario == "Server":
            result.runs += [run for number, run in sorted(runs.items()) if number > 1 and run.summary]
        if not rules.reads_detail_log:
            result.runs = [RunFiles(run.summary, free_text=run.detail) for run in result.runs]
    read = {run.summary for run in result.runs}
    strays += (
        path
        for name, path in folder.items()
        if name.endswith("summary.txt") and path not in read
        if _STRAY_LOG.fullmatch(name) and not _NOT_PERFORMANCE.search(name)
    )


def _find_the_rest(result: ResultFiles, folder: _Folder, rules: RoundRules, index: _Index) -> None:
    folded = ResultDir.parse(fold(result.directory))
    if result.endpoints_summary:
        result.endpoints_accuracy = folder.get("accuracy/accuracy_results.json")
    if not result.endpoints_accuracy:
        result.accuracy = folder.get("accuracy/accuracy.txt")
    result.power_readings = folder.get("performance/run_1/spl.txt")
    if result.power_readings and rules.power_clock_offsets:
        result.client_clock = folder.get("performance/power/client.json")
        result.server_clock = folder.get("performance/power/server.json")
    if rules.reads_model_mapping and folded.division == "open":
        result.model_mapping = index.shallow.get(f"open/{folded.submitter}/model_mapping.json")
    place = (folded.division, folded.submitter, folded.system_id, folded.model, folded.scenario)
    if "measurements.json" in folder:
        result.measurements = [folder["measurements.json"]]
    else:
        beside = index.measurements.get(place) or index.measurements.get(place[:-1]) or {}
        named = [path for name, path in beside.items() if name.startswith((folded.system_id, "measurements."))]
        result.measurements = named or list(beside.values())
    for name, path in (index.compliance.get(place, {}) | folder).items():
        if match := _TEST_FILE.fullmatch(name):
            result.compliance.setdefault(match[1].upper(), {}).setdefault(match[2] or match[3], path)
        elif _CACHING_RUN.fullmatch(name):
            result.caching_runs.append(path)
        elif result.endpoints_summary and name in _ENDPOINTS_AUDITS:
            test, part = _ENDPOINTS_AUDITS[name]
            result.compliance.setdefault(test, {})[part] = path


def _system_file(round_name: str, directory: str, index: _Index) -> str | None:
    """The file that is named after the system, or else the one that a correction links it to."""
    parts = ResultDir.parse(directory)
    as_spelled = SystemKey(round_name, parts.division, parts.submitter, parts.system_id)
    exact = as_spelled.file
    folded = fold(as_spelled._replace(system_id=parts.system_id.strip()).file)
    if path := exact if exact in index.systems else index.shallow.get(folded):
        return path
    entries = corrections_of(str(as_spelled))
    linked = (index.shallow.get(fold(entry.system_file)) for entry in entries if entry.system_file)
    return next(linked, None)


def _roles(result: ResultFiles) -> dict[str, Role]:
    roles: dict[str | None, Role] = {
        result.endpoints_summary: "endpoints_summary",
        result.accuracy: "accuracy",
        result.endpoints_accuracy: "endpoints_accuracy",
        result.power_readings: "power_readings",
        result.client_clock: "power_clock",
        result.server_clock: "power_clock",
        result.system: "system",
        result.model_mapping: "model_mapping",
    }
    for run in result.runs:
        roles |= {run.summary: "summary_log", run.detail: "detail_log", run.free_text: "free_text_log"}
    for path in result.measurements:
        roles[path] = "measurements"
    for path in result.caching_runs:
        roles[path] = "compliance"
    for parts in result.compliance.values():
        for part, path in parts.items():
            verdict: Role = "endpoints_audit" if fold(path).endswith(".json") else "compliance"
            roles[path] = "accuracy" if part in ("baseline", "compliance") else verdict
    return {path: role for path, role in roles.items() if path}
