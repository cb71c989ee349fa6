"""The configurations that a result's files hold, in each of the forms. Each file is read once for a round."""

import ast
import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from inferledger.catalog.configurations import forms, squashed, system_name
from inferledger.curate.configuration_paths import ConfigurationFiles, scenario_of_name, without_tier
from inferledger.curate.parsed_round import ParsedRound
from inferledger.harness.commands import Command, timed_commands
from inferledger.harness.python_values import Module, Names, RefusedError, flattened, read_module, syntax_tree
from inferledger.harness.records import Problem
from inferledger.harness.settings import TEXT, Setting, Settings, flags_in, yaml_settings
from inferledger.harness.yaml_lines import read_yaml

_SYSTEM = "system"
_VARIABLES = "variables."


@dataclass
class Candidate:
    """One way in which a run may have been configured."""

    path: str
    members: Names
    words: list[str] = field(default_factory=list)
    """Those that it is registered under, which give its tier and its modes."""
    system: str | None = None
    """For a class. The other forms are found by the system's name in their path."""
    named_by: Setting | None = None
    """For a file that a README names: the place that does."""

    @cached_property
    def settings(self) -> Settings:
        """Empty past the limits, which ``_registered_classes`` and ``_exported_dicts`` report."""
        try:
            return flattened(self.members)
        except RefusedError:
            return {}


class Reader:
    def __init__(self, files: ParsedRound) -> None:
        self._files = files
        self._problems: dict[str, list[Problem]] = {}
        self._trees: dict[str, ast.Module] = {}
        self._modules: dict[str, Module | None] = {}
        self._yaml: dict[str, Settings] = {}
        self._candidates: dict[str, list[Candidate]] = {}
        self._consulted: set[str] = set()

    def text(self, path: str) -> str:
        reading = self._files.file(path).values.get(TEXT)
        return reading.text if reading else ""

    def problems(self, files: ConfigurationFiles) -> Iterator[tuple[str, Problem]]:
        """Those of a result's Python and README, and of the YAML that was consulted since this was last called."""
        consulted, self._consulted = self._consulted, set()
        for path in files.paths:
            if is_python := path.lower().endswith(".py"):
                self._in_python(path, files)
            if is_python or path == files.readme or path in consulted:
                for problem in (*self._files.file(path).problems, *self._problems.get(path, ())):
                    yield path, problem

    def candidates(self, files: ConfigurationFiles) -> list[Candidate]:
        """Those of NVIDIA's harness. The classes are those of every system."""
        in_python = [each for path in (*files.classes, *files.exports) for each in self._in_python(path, files)]
        return [*in_python, *self._in_run_folders(files)]

    def commanded(self, files: ConfigurationFiles) -> list[Candidate]:
        """What the README's commands for this scenario name. None at all if one of them can't be found."""
        if files.readme is None or not files.commanded:
            return []
        scenarios = {scenario_of_name(posixpath.basename(path)) for path in files.commanded}
        candidates = []
        for command in timed_commands(self.text(files.readme), files.readme):
            if scenario_of_name(command.stem) in scenarios:
                if not (paths := _files_named_by(command, files.commanded)):
                    return []
                for path in paths:
                    members: Names = {**settings, **command.arguments} if (settings := self.yaml(path)) else {}
                    candidates.append(Candidate(path, members, named_by=command.naming))
        return candidates

    def whole(self, candidate: Candidate, files: ConfigurationFiles) -> Settings:
        """Its settings, with those of the files that it names and the flags that it holds."""
        settings, names = dict(candidate.settings), forms().settings
        for name in settings.keys() & names.files:
            if path := _file_at(str(settings[name].value), candidate.path, files):
                settings |= {f"{name}.{inner}": value for inner, value in self.yaml(path).items()}
        for name in settings.keys() & names.flags:
            flags = flags_in(settings[name], self.text(settings[name].path).split("\n"))
            settings |= {f"{name}.{flag}": value for flag, value in flags.items()}
        return settings

    def yaml(self, path: str) -> Settings:
        self._consulted.add(path)
        if path not in self._yaml:
            self._yaml[path] = {}
            if not self._files.file(path).problems:
                node, self._problems[path] = read_yaml(self.text(path).encode())
                self._yaml[path] = dict(yaml_settings(node, path)) if node else {}
        return self._yaml[path]

    def _in_python(self, path: str, files: ConfigurationFiles) -> list[Candidate]:
        if path not in self._candidates:
            self._candidates[path] = []
            if module := self._module(path, files):
                try:
                    found = [*_registered_classes(module, path), *_exported_dicts(module, path)]
                except RefusedError as error:
                    self._problems[path], found = [error.problem], []
                self._candidates[path] = found
        return self._candidates[path]

    def _in_run_folders(self, files: ConfigurationFiles) -> Iterator[Candidate]:
        """Each way to start the engines, with the load of its own folder, or else with that of the system's others."""
        layout = forms().layout
        load_files = [path for path in files.run_folders if path.lower().endswith(f"/{layout.load_file}")]
        for folder in dict.fromkeys(map(posixpath.dirname, files.run_folders)):
            own = [path for path in files.run_folders if posixpath.dirname(path) == folder]
            own_load_files = [path for path in load_files if path in own]
            loads = [each for path in own_load_files or load_files for each in self._in_python(path, files)]
            starts = [each for path in own if path not in load_files for each in self._starts(path, files)]
            if not starts and own_load_files:
                yield from loads
            for start in starts:
                for load in loads or [Candidate(start.path, {})]:
                    if not start.words or not load.words or start.words == load.words:
                        yield Candidate(start.path, load.members | start.members, load.words or start.words)

    def _starts(self, path: str, files: ConfigurationFiles) -> list[Candidate]:
        if path.lower().endswith(".py"):
            return self._in_python(path, files)
        variables: Names = {name: value for name, value in self.yaml(path).items() if name.startswith(_VARIABLES)}
        return [Candidate(path, variables)] if variables else []

    def _module(self, path: str, files: ConfigurationFiles) -> Module | None:
        """None for a file that is broken, or that is being read already because it imports itself."""
        if path in self._modules:
            return self._modules[path]
        self._modules[path] = None

        def imported(name: str) -> Module | None:
            found = _imported_file(name, path, files)
            return self._module(found, files) if found else None

        text, blob = self.text(path), self._files.blob_ids[path]
        try:
            if blob not in self._trees:
                self._trees[blob] = syntax_tree(text)
            self._modules[path] = read_module(self._trees[blob], text, path, imported, forms().python.merged)
        except RefusedError as error:
            self._problems[path] = [error.problem]
        return self._modules[path]


def _registered_classes(module: Module, path: str) -> Iterator[Candidate]:
    """A class whose ancestors are not all known has no settings, since any of them could set a cap or a switch."""
    python = forms().python
    dicts = {str(id(value)): value for each in module.classes for value in each.members.values() if type(value) is dict}
    flattened(dict(dicts))  # This refuses dicts that multiply past the limits, before any of them is used.
    for each in module.classes:
        system = each.members.get(_SYSTEM)
        name = system.value if isinstance(system, Setting) and system.value else each.name.value
        members = each.members if each.root == python.root_class else {}
        for words in map(str.split, each.decorators):
            if python.decorator in words:
                yield Candidate(path, members, words, system_name(str(name)))


def _exported_dicts(module: Module, path: str) -> Iterator[Candidate]:
    """An entry is a configuration, or a dict of several under names of their own."""
    for table in map(module.members.get, forms().python.exports):
        if not isinstance(table, dict):
            continue
        flattened(table)  # This refuses a table that multiplies past the limits, before any of it is used.
        for words, entry in table.items():
            if isinstance(entry, dict):
                variants = [each for each in entry.values() if isinstance(each, dict)]
                for members in variants if len(variants) == len(entry) else [entry]:
                    yield Candidate(path, members, words.split())


def _imported_file(module_name: str, importer: str, files: ConfigurationFiles) -> str | None:
    """The packages that can be imported are the file's own folder, and others below the same ``configs``."""
    folder, package_file = posixpath.dirname(importer), forms().layout.class_files[0]
    dots = len(module_name) - len(module_name.lstrip("."))
    first, *rest = module_name.lstrip(".").split(".")
    if dots:
        wanted = [posixpath.normpath(posixpath.join(folder, *[".."] * (dots - 1), first, *rest, package_file))]
    elif first == "configs":
        roots = (posixpath.dirname(folder), posixpath.dirname(posixpath.dirname(folder)))
        wanted = [posixpath.join(root, *rest, package_file) for root in roots] if rest else []
    else:
        return None
    return next((path for path in wanted if path in files.classes or path in files.supporting), None)


def _file_at(reference: str, referrer: str, files: ConfigurationFiles) -> str | None:
    """What stands before ``configs`` in a reference is where the submitter's folder was mounted."""
    below = f"/{reference}".partition("/configs/")[2]
    wanted = f"{referrer.rpartition('/configs/')[0]}/configs/{below}"
    is_known = wanted in files.supporting or wanted in files.run_folders
    return wanted if is_known and not wanted.lower().endswith(".py") else None


def _files_named_by(command: Command, paths: list[str]) -> list[str]:
    """The command's folder is a container's, and may have the other tier, so those that are most like it count."""
    stated = [folder for folder in command.folders if folder != "code"]

    def likeness(path: str) -> tuple[int, int, int, bool]:
        folders = [folder for folder in path.split("/")[3:-1] if folder != "code"]
        but_for_tier = Counter(map(without_tier, folders)) & Counter(map(without_tier, stated))
        exactly = Counter(map(squashed, folders)) & Counter(map(squashed, stated))
        return but_for_tier.total(), exactly.total(), -len(folders), _stem(path) == command.stem

    named = {path: likeness(path) for path in paths if squashed(_stem(path)) == squashed(command.stem)}
    best = max(named.values(), default=None)
    return [path for path, score in named.items() if score == best and (score[0] or not stated)]


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]
