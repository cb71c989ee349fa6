"""What a configuration's settings mean: the engine that they describe, and a value for each column."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from inferledger.catalog.configurations import EngineForm, forms
from inferledger.catalog.precision import known_precision
from inferledger.harness.settings import Setting, Settings
from inferledger.schema import RESULTS

MODEL = "model"
_COUNT = re.compile(r"[1-9][0-9]{0,14}")
_TYPE_WORD = re.compile(r"[a-z]{0,8}(?:fp|bf|int|float)\d+(?:[_-]kv)?")
_METHOD = re.compile(r"(?!none$|null$)[a-z][\w-]{0,39}", re.IGNORECASE)


class Stated(NamedTuple):
    """A value as we publish it, and the setting that states it."""

    value: str | int | bool
    name: str
    setting: Setting


def describe(settings: Settings, benchmark_family: str) -> dict[str, Stated]:
    """By column of ``results``, and ``MODEL`` for the weights that are loaded."""
    described: dict[str, Stated] = {}
    if weights := weights_precision(settings, benchmark_family):
        described["precision"] = weights
    if (engine := _engine_form(settings)) is None:
        return described
    form, marker = engine
    if form.name:
        described["engine"] = Stated(form.name, marker, settings[marker])
    if form.is_disaggregated:
        described["is_disaggregated"] = Stated(True, marker, settings[marker])
    for column, keys in forms().keys[form.keys].items():
        names = [f"{section}.{key}".lstrip(".") for section in form.under or [form.marker] for key in keys]
        if (name := first_set(settings, names)) and (value := _as_published(column, settings[name])):
            all_values = {_as_published(column, settings[each]) for each in names if each in settings}
            if column in forms().settings.caps or len(all_values) <= 1:
                described[column] = Stated(value, name, settings[name])
    return described


def first_set(settings: Settings, names: Iterable[str]) -> str | None:
    """The first of the names that is set. A section stands for its entry, and for nothing if it has several."""
    for name in names:
        if name in settings:
            return name
        if entries := _entries(settings, name):
            return entries[0] if len(entries) == 1 else None
        if _is_in_unknown_section(settings, name):
            return None
    return None


def weights_precision(settings: Settings, benchmark_family: str) -> Stated | None:
    names = forms().settings
    if benchmark_family in names.mixed_precision:
        return None
    for switch, name_of_type in names.precision_switches.items():
        if switch in settings and settings[switch].value is not False:
            return Stated(name_of_type, switch, settings[switch]) if settings[switch].value is True else None
    name = next((name for name in names.precision if name in settings), None)
    # A text such as ``te-fp8-per-tensor`` settles it. One that also gives the types of a cache or of scales doesn't.
    words = set(_TYPE_WORD.findall(str(settings[name].value).lower())) if name else set()
    known = known_precision(words.pop()) if len(words) == 1 else None
    return Stated(known, name, settings[name]) if name and known else None


def _engine_form(settings: Settings) -> tuple[EngineForm, str] | None:
    """The form that applies, and a setting that shows it."""
    backend = settings["backend"].text.lower() if "backend" in settings else None
    first_words = {name.partition(".")[0] for name in settings}
    for form in forms().engines:
        if form.marker.partition(".")[0] in first_words and form.backend in (None, backend):
            markers = [form.marker] if form.marker in settings else _entries(settings, form.marker)
            if form.marker in settings and settings[form.marker].value is None:
                return None
            if markers and settings[markers[0]].value != "":
                return form, markers[0]
    return None


def _is_in_unknown_section(settings: Settings, name: str) -> bool:
    """Whether its section is set to something that was not followed, and so may hold it."""
    section = name.rpartition(".")[0]
    return section in settings and section not in (*forms().settings.files, *forms().settings.flags)


def _entries(settings: Settings, section: str) -> list[str]:
    start = f"{section}."
    return [name for name in settings if name.startswith(start)]


def _as_published(column: str, setting: Setting) -> str | int | None:
    value = setting.value
    if value is None or isinstance(value, bool):
        return None
    if column == MODEL:
        return str(value)
    if RESULTS.column(column).is_numeric:
        digits = str(value).removesuffix(".0")
        return int(digits) if _COUNT.fullmatch(digits) else None
    if column == "kv_cache_precision":
        return known_precision(str(value))
    return setting.text if _METHOD.fullmatch(setting.text) and value == setting.text else None
