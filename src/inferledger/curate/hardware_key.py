"""One key for an organisation's machine, whatever a round calls it and whatever software it runs."""

import re
from collections.abc import Mapping

from inferledger.catalog.power_settings import without_power_cap
from inferledger.catalog.processors import processor_key
from inferledger.catalog.spellings import plain

_MODEL_NUMBER = re.compile(r"[a-z]*\d{3}\w*|[a-z]+\d\d\w*")
_NO_CHASSIS = re.compile(r"\d+x\w*|\w*x\d\d?|\d+(?:gb?|c|w|vcpu)|(?:bf|fp|int|nvl)\d+|20[123]\d")


def hardware_key(system: Mapping[str, object]) -> str | None:
    """From a row of ``systems``. Processors and cores are often misdeclared, so only CPU-only systems have them."""
    accelerator, processor = _accelerator_and_processor(system)
    if not accelerator and not processor:
        return None
    if accelerator:
        size = f"{system['accelerator_count'] or '?'}x {accelerator}"
    else:
        size = f"{system['host_processors_per_node'] or '?'}x{system['host_cores_per_processor'] or '?'} cores"
    nodes = f"{system['node_count']} nodes" if system["node_count"] not in (None, 1) else None
    return "/".join(part for part in (str(system["organization"]), chassis_of(system), nodes, size, processor) if part)


def chassis_of(system: Mapping[str, object]) -> str | None:
    """The machine's model number, in lower case, where the system's name or id has one."""
    accelerator, processor = _accelerator_and_processor(system)
    name = plain(str(system["system_name"] or "")).removeprefix(plain(str(system["organization"])))
    parts = f"{accelerator} {processor or ''}"
    # A name may be copied from a vendor's reference system, while the id begins with the submitter's own chassis.
    # That is written in capitals, unlike the software versions and container ids that other ids begin with.
    id_start = str(system["system_id"]).partition("_")[0]
    return _chassis(name, parts) or (_chassis(id_start, parts) if id_start.isupper() else None)


def _accelerator_and_processor(system: Mapping[str, object]) -> tuple[str, str | None]:
    return without_power_cap(str(system["accelerator"] or "")), processor_key(str(system["host_processor"] or ""))


def _chassis(system_name: str, parts: str) -> str | None:
    """The first model number in the system's name that is not that of one of its parts, such as r7525."""
    part_numbers = [word for word in _words(parts) if _MODEL_NUMBER.fullmatch(word)]
    numbers = (
        word
        for word in _words(system_name.partition("(")[0])
        if _MODEL_NUMBER.fullmatch(word) and not _NO_CHASSIS.fullmatch(word)
    )
    return next((word for word in numbers if not any(number in word for number in part_numbers)), None)


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z\d]{1,30}", plain(text))
