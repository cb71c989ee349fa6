"""Which files may hold a result's configuration, and where its README and its code are. Only paths are looked at."""

import re
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from inferledger.catalog.benchmarks import benchmark_for
from inferledger.catalog.configurations import benchmark_names, forms, squashed, system_name
from inferledger.schema import SCENARIOS
from inferledger.schema.ids import ResultDir

_README = "readme.md"
_YAML = (".yaml", ".yml")
_NO_CODE = (".txt", ".json", ".conf", ".csv", ".log")
"""A folder with only these holds a run's output, or is what is left where a copy of a round dropped the code."""
_SCENARIOS = {name.lower() for name in SCENARIOS}
_INTERACTIVE = "interactive"
_TIER = re.compile(r"-99(?:\.9)?$")

Workload = tuple[str, str]
"""A benchmark's name and a scenario, squashed."""


class ConfigurationFiles(msgspec.Struct, array_like=True):
    """The files that may configure one result, by the form that they have."""

    classes: list[str] = []
    """Python with a class for each system."""
    exports: list[str] = []
    """Python with the dicts of this system."""
    run_folders: list[str] = []
    """The files of this system's folders for the benchmark and the scenario."""
    commanded: list[str] = []
    """YAML that the README's command may name."""
    supporting: list[str] = []
    """What those may import or name."""
    readme: str | None = None

    @property
    def paths(self) -> list[str]:
        readme = [self.readme] if self.readme else []
        return [*self.classes, *self.exports, *self.run_folders, *self.commanded, *self.supporting, *readme]


class Links(msgspec.Struct, array_like=True):
    instructions: str | None
    code: str | None


def without_tier(folder: str) -> str:
    return squashed(_TIER.sub("", folder))


def _workload(benchmark: str, scenario: str) -> Workload:
    """Interactive began as a benchmark of its own, which was run as Server."""
    name = squashed(benchmark)
    if name.endswith(_INTERACTIVE):
        return name.removesuffix(_INTERACTIVE), _INTERACTIVE if scenario == "server" else scenario
    return name, scenario


class SubmitterFiles:
    """The configurations, READMEs and code of one submitter in one division."""

    def __init__(self, paths: Iterable[str]) -> None:
        layout = forms().layout
        self._classes: dict[Workload, list[str]] = defaultdict(list)
        self._base_files: dict[str, list[str]] = defaultdict(list)
        self._exports: dict[tuple[str, Workload], list[str]] = defaultdict(list)
        self._run_folders: dict[tuple[str, Workload], list[str]] = defaultdict(list)
        self._engine_files: dict[Workload, list[str]] = defaultdict(list)
        self._commanded: dict[str, list[str]] = defaultdict(list)
        self._readmes: dict[str, str] = {}
        self._has_harness_by_code_folder: dict[str, bool] = {}
        self._folders_with_commanded: set[str] = set()
        in_configurations = re.compile(rf"(?:{layout.configuration_folder})/(.+\.(?:py|ya?ml))")
        in_code = re.compile(rf"(?:{layout.code_folder})/[^/]+/")
        for path in paths:
            below = path.split("/", 2)[2].lower()
            if below.startswith(("results/", "measurements/")):
                if below.endswith(_README):
                    self._readmes.setdefault(below, path)
            elif match := in_configurations.fullmatch(below):
                self._add_configuration(path, match[1].split("/"))
            elif not below.endswith(_NO_CODE) and (match := in_code.match(below)):
                self._add_code(path, below[match.end() :])
        self._code_folders_by_name: dict[str, list[str]] = defaultdict(list)
        for folder in self._has_harness_by_code_folder:
            name = folder.rpartition("/")[2]
            for spelling in {squashed(name), without_tier(name)}:
                self._code_folders_by_name[spelling].append(folder)

    def _add_configuration(self, path: str, parts: list[str]) -> None:
        layout = forms().layout
        stem, _, extension = parts[-1].rpartition(".")
        if extension != "py" and re.search(layout.other_yaml, stem):
            return
        match parts:
            case [benchmark, name] if name == layout.class_files[0]:
                self._base_files[_workload(benchmark, "")[0]].append(path)
            case [benchmark, scenario, name] if name in layout.class_files:
                self._classes[_workload(benchmark, scenario)].append(path)
            case [system, scenario, _] if extension == "py":
                self._exports[system_name(system), _workload(stem, scenario)].append(path)
            case [_, scenario, *_] if scenario in _SCENARIOS and extension != "py":
                self._engine_files[_workload(stem, scenario)].append(path)
            case [benchmark, system, *_, scenario, name] if scenario in _SCENARIOS:
                if extension != "py" or name in (layout.load_file, layout.server_file):
                    self._run_folders[system_name(system), _workload(benchmark, scenario)].append(path)

    def _add_code(self, path: str, inside: str) -> None:
        folder = "/".join(path.split("/", 4)[:4])
        has_harness = inside.startswith(forms().layout.harness_code + "/")
        self._has_harness_by_code_folder[folder] = has_harness or self._has_harness_by_code_folder.get(folder, False)
        if inside.endswith(_YAML) and (scenario := scenario_of_name(inside.rpartition("/")[2])):
            self._commanded[scenario].append(path)
            self._folders_with_commanded.add(folder)

    def configuration_files(self, round_name: str, result: ResultDir, scenario: str) -> ConfigurationFiles | None:
        family = benchmark_for(round_name, result.model).family
        names = benchmark_names(family)
        system, files = system_name(result.system_id), ConfigurationFiles()
        for workload in (_workload(name, scenario.lower()) for name in names):
            if classes := self._classes.get(workload):
                files.classes += classes
                files.supporting += self._base_files.get(workload[0], ())
            if exports := self._exports.get((system, workload)):
                files.exports += exports
                files.supporting += self._engine_files.get(workload, ())
            files.run_folders += self._run_folders.get((system, workload), ())
        files.readme = self._own_readme(result)
        if files.readme and not (files.exports or files.run_folders):
            scenarios = {scenario.lower(), _workload(names[0], scenario.lower())[1]}
            of_scenario = (path for each in sorted(scenarios) for path in self._commanded.get(each, ()))
            files.commanded = [path for path in of_scenario if benchmark_folder(path, family)]
        return files if files.classes or files.exports or files.run_folders or files.commanded else None

    def links(self, round_name: str, result: ResultDir, files: ConfigurationFiles | None) -> Links | None:
        above = (f"results/{result.system_id}/{result.model}", f"results/{result.system_id}")
        readme = self._own_readme(result) or self._first_readme(above)
        is_marked = re.search(forms().layout.harness_mark, result.system_id.lower()) is not None
        code = self._code_folder(round_name, result, uses_harness=is_marked or bool(files and files.exports))
        return Links(readme, code) if readme or code else None

    def _own_readme(self, result: ResultDir) -> str | None:
        place = f"{result.system_id}/{result.model}/{result.scenario}"
        return self._first_readme((f"results/{place}", f"measurements/{place}"))

    def _first_readme(self, folders: Iterable[str]) -> str | None:
        return next(filter(None, (self._readmes.get(f"{folder.lower()}/{_README}") for folder in folders)), None)

    def _code_folder(self, round_name: str, result: ResultDir, *, uses_harness: bool) -> str | None:
        """A submitter with systems of several vendors has a folder for each vendor's code."""
        model, names = squashed(result.model), benchmark_names(benchmark_for(round_name, result.model).family)
        ranked = []
        for folder in {folder for name in (model, *names) for folder in self._code_folders_by_name.get(name, ())}:
            name, has_harness = folder.rpartition("/")[2], self._has_harness_by_code_folder[folder]
            is_another_vendors = uses_harness and not has_harness and folder in self._folders_with_commanded
            if (squashed(name) == model or without_tier(name) in names) and not is_another_vendors:
                ranked.append((has_harness != uses_harness, squashed(name) != model, len(folder), folder))
        return min(ranked)[-1] if ranked else None


def scenario_of_name(file_name: str) -> str | None:
    """For a name such as ``server_mi355x.yaml``."""
    first_word = re.split(r"[_.-]", file_name.lower(), maxsplit=1)[0]
    return first_word if first_word in _SCENARIOS else None


def benchmark_folder(path: str, family: str) -> str | None:
    """The outermost folder of a file of code that is named after the benchmark."""
    names = tuple(name.removesuffix(_INTERACTIVE) for name in benchmark_names(family))
    parts = path.split("/")
    depths = (depth for depth in range(4, len(parts)) if squashed(parts[depth - 1]).startswith(names))
    return next(("/".join(parts[:depth]) for depth in depths), None)
