"""Which later Available system a Preview system came back as. No file links the two, so it is inferred."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from inferledger.catalog.power_settings import without_power_cap
from inferledger.derived.differences import Row, hosts_differ, precisions_differ

_MATCHES = ("system_id", "accelerator_and_count", "host_processor")
"""Strongest first."""


class Match(NamedTuple):
    matched_by: str
    round: str
    systems: list[Row]
    """One, unless nothing tells them apart."""


def best_match(preview: Row, available: Sequence[Row]) -> Match | None:
    """The earliest round's strongest match among the owner's systems. A system is given as one of its results.

    A return in the closed division, or in another power mode, is a return too. It comes after those that compare.
    """
    later = [
        system
        for system in available
        if system["round_order"] > preview["round_order"] and system["division"] in (preview["division"], "closed")
    ]
    found = [
        ((system["round_order"], _changed_conditions(preview, system), _MATCHES.index(matched_by)), system)
        for system in later
        if (matched_by := _matched_by(preview, system))
    ]
    if not found:
        return None
    best = min(order for order, _ in found)
    candidates = [system for order, system in found if order == best]
    return Match(_MATCHES[best[-1]], candidates[0]["round"], _most_alike(preview, candidates))


def _changed_conditions(preview: Row, system: Row) -> int:
    return sum(preview[name] != system[name] for name in ("division", "power_mode"))


def _matched_by(preview: Row, system: Row) -> str | None:
    def share(*names: str) -> bool:
        return all(preview[name] == system[name] for name in names)

    parts = {without_power_cap(each["accelerator"] or "") for each in (preview, system)}
    if len(parts) > 1 or not share("accelerator_count"):
        return None
    if share("system_id"):
        return "system_id"
    if preview["accelerator_count"] == 0:
        is_same_host = hosts_differ(preview, system) is False and share("host_processors_per_node", "node_count")
        return "host_processor" if is_same_host else None
    is_one_kind = preview["accelerator_count"] and preview["accelerator"] not in (None, "mixed")
    return "accelerator_and_count" if is_one_kind else None


def _most_alike(preview: Row, candidates: list[Row]) -> list[Row]:
    """Of those that are equally alike, one that only adds to another's name, as `_Triton` does, is a variant."""
    most = max(_likeness(preview, system) for system in candidates)
    alike = [system for system in candidates if _likeness(preview, system) == most]
    return [system for system in alike if not any(_words(other) < _words(system) for other in alike)]


def _likeness(preview: Row, system: Row) -> tuple[int, ...]:
    """A shared word with a digit, such as R7525 or BF16, says more than any other."""
    shared = _words(preview) & _words(system)
    model_numbers = [word for word in shared if any(map(str.isdigit, word))]
    return (
        len(model_numbers),
        hosts_differ(preview, system) is False,
        preview["engine"] is not None and preview["engine"] == system["engine"],
        len(shared),
        precisions_differ(preview, system) is False,
    )


def _words(system: Row) -> set[str]:
    return set(re.findall(r"[^\W_]+", f"{system['system_id']} {system['system_name'] or ''}".lower()))
