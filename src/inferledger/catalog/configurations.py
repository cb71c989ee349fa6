"""Where submitters keep their configurations, and what the settings in them are called."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Literal

from inferledger.catalog.loader import Entry, load


class Layout(Entry, frozen=True):
    configuration_folder: str
    code_folder: str
    harness_code: str
    harness_mark: str
    class_files: list[str]
    load_file: str
    server_file: str
    other_yaml: str
    system_additions: str
    system_spellings: dict[str, str]
    benchmark_names: dict[str, list[str]]


class Python(Entry, frozen=True):
    root_class: str
    decorator: str
    exports: list[str]
    merged: list[str]
    strict_tier: list[str]
    other_model: list[str]
    modes: list[str]


class SettingNames(Entry, frozen=True):
    offline_rate: list[str]
    server_rate: list[str]
    caps: list[str]
    files: list[str]
    flags: list[str]
    precision_switches: dict[str, str]
    precision: list[str]
    mixed_precision: list[str]
    separate_workers: str


class EngineForm(Entry, frozen=True):
    marker: str
    keys: str
    name: str | None = None
    is_disaggregated: bool = False
    under: list[str] = []
    backend: str | None = None


Doubted = Literal["configuration", "precision"]


class _Exception(Entry, frozen=True):
    results: str
    doubts: Doubted
    evidence: str


class Forms(Entry, frozen=True):
    layout: Layout
    python: Python
    settings: SettingNames
    engines: list[EngineForm]
    keys: dict[str, dict[str, list[str]]]
    exceptions: list[_Exception]


@cache
def forms() -> Forms:
    return load("configurations.toml", Forms)


def evidence_against(result_id: str, doubted: Doubted) -> str | None:
    """What the result's code is known to show against its configuration, or its declared precision."""
    entries = (each for each in forms().exceptions if each.doubts == doubted and fnmatchcase(result_id, each.results))
    return next((each.evidence for each in entries), None)


@lru_cache(maxsize=8192)
def squashed(name: str) -> str:
    """A name as it is compared: without case and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


@lru_cache(maxsize=8192)
def system_name(name: str) -> str:
    """The same for a system's id and for the name that its configuration gives it."""
    layout = forms().layout
    bare = squashed(re.sub(layout.system_additions, "", name.strip().lower()))
    for spelling, usual in layout.system_spellings.items():
        bare = bare.replace(spelling, usual)
    return bare


@cache
def benchmark_names(family: str) -> tuple[str, ...]:
    """What a benchmark's files and folders may be called, squashed."""
    return tuple(squashed(name) for name in (family, *forms().layout.benchmark_names.get(family, ())))
