"""What a system file says of the machine around its accelerators, and of their power."""

import re
from collections.abc import Callable
from typing import NamedTuple

from inferledger.catalog import spellings
from inferledger.catalog.accelerators import Accelerator, identify_accelerator, memory_gb
from inferledger.catalog.power_settings import StatedWatts, mode_in_watts, named_power_mode, stated_watts
from inferledger.curate.draft import Input
from inferledger.curate.system_fields import SystemFields

_POWER_FIELDS = ("accelerator_model_name", "hw_notes", "system_name", "power_management", "sw_notes")
_MODULES = re.compile(r"(\d{1,2}) ?[x*] ?(\d{1,3}) ?gi?b(?: ddr\d)?")
_CORES = re.compile(r"([1-9]\d{0,3})(?:\.0)?(?: cores?)?(?: ?\([^()]*\))?")


class Fact(NamedTuple):
    """A column's value, and what it is read from."""

    value: object
    inputs: list[Input]


def _host_memory_gb(text: str) -> float | None:
    if modules := _MODULES.fullmatch(spellings.plain(text)):
        return float(int(modules[1]) * int(modules[2])) or None
    return memory_gb(spellings.plain(text).replace("shared", ""))


def _core_count(text: str) -> int | None:
    match = _CORES.fullmatch(spellings.plain(text))
    return int(match[1]) if match else None


_FROM_ONE_FIELD: dict[str, tuple[str, Callable[[str], str | float | None]]] = {
    "accelerator_interconnect": ("accelerator_interconnect", spellings.interconnect),
    "host_interconnect": ("accelerator_host_interconnect", spellings.interconnect),
    "host_networking": ("host_networking", spellings.networks),
    "host_memory_gb": ("host_memory_capacity", _host_memory_gb),
    "host_cores_per_processor": ("host_processor_core_count", _core_count),
}


def host_facts(fields: SystemFields) -> dict[str, Fact]:
    """By column of ``systems``. Those that the text doesn't settle are left out."""
    facts = {}
    for column, (field, read) in _FROM_ONE_FIELD.items():
        if (text := fields.text(field)) and (value := read(text)):
            inputs = fields.inputs(field)
            facts[column] = Fact(value, inputs if isinstance(value, str) else _read_as(value, inputs))
    if cooling := _cooling(fields):
        facts["cooling"] = cooling
    return facts


def _cooling(fields: SystemFields) -> Fact | None:
    """A passive card or module is cooled by the server around it, which only the file's other words can show."""
    text = fields.text("cooling") or ""
    kind = spellings.cooling(text)
    is_server = spellings.plain(fields.text("system_type") or "") == "datacenter"
    if kind != "passive" or not spellings.is_cooling_of_a_module(text, in_a_server=is_server):
        return Fact(kind, fields.inputs("cooling")) if kind else None
    for field in ("hw_notes", "system_name"):
        if (kind := spellings.cooling(fields.text(field) or "")) in ("air", "liquid"):
            return Fact(kind, fields.inputs(field))
    return None


def _read_as(number: float, inputs: list[Input]) -> list[Input]:
    first, *others = inputs
    if first.input_value == number or first.input_kind == "column":
        return inputs
    return [first._replace(input_value=number, note=first.note or "read as"), *others]


def accelerator_and_power(fields: SystemFields, system_id: str) -> tuple[Accelerator, dict[str, Fact]]:
    """The accelerator, and the columns about it. A stated wattage can tell two parts of one name apart."""
    name, memory = fields.text("accelerator_model_name"), fields.text("accelerator_memory_capacity")
    accelerator = identify_accelerator(name, memory)
    texts = [(text, fields.inputs(field)) for field in _POWER_FIELDS if (text := fields.text(field))]
    texts.append((system_id, [Input("column", "system_id", None)]))
    identity = fields.inputs("accelerator_model_name")
    facts = {}

    for text, inputs in texts:
        if mode := mode_in_watts(text) or named_power_mode(text):
            facts["power_mode"] = Fact(mode, inputs)
            break
    if found := _first_wattage(texts, accelerator):
        stated, inputs = found
        rated_part = identify_accelerator(name, memory, stated.watts)
        if rated_part.name != accelerator.name:
            identity += inputs
        accelerator = rated_part
        facts["accelerator_stated_watts"] = Fact(stated.watts, _read_as(stated.watts, inputs))
        if stated.watts != accelerator.rated_watts and (accelerator.rated_watts or stated.is_limit):
            facts["power_mode"] = Fact(f"{stated.watts:g} W", inputs)
    if accelerator.name:
        facts["accelerator"] = Fact(accelerator.name, identity)
    return accelerator, facts


def _first_wattage(
    texts: list[tuple[str, list[Input]]], accelerator: Accelerator
) -> tuple[StatedWatts, list[Input]] | None:
    """A limit comes before a rating, wherever each is stated."""
    if accelerator.kind not in ("single", "partition"):
        return None
    model = accelerator.model or accelerator.name
    found = [(stated, inputs) for text, inputs in texts if (stated := stated_watts(text, model))]
    return min(found, key=lambda each: not each[0].is_limit, default=None)
