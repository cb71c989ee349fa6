"""Finding codes, with their severities and meanings."""

from functools import cache
from typing import Literal, NamedTuple

from inferledger.catalog.loader import load


class FindingKind(NamedTuple):
    severity: Literal["error", "warning", "info"]
    meaning: str
    caveat: str | None = None
    """The doubt in a few plain words. Only the codes that have them go into ``caveats``."""


@cache
def finding_kinds() -> dict[str, FindingKind]:
    return load("findings.toml", dict[str, FindingKind]) | load("curve_findings.toml", dict[str, FindingKind])


def caveat_wording() -> dict[str, str]:
    """Each code that can stand in a ``caveats`` column, with its plain words."""
    return {code: kind.caveat for code, kind in finding_kinds().items() if kind.caveat}


def caveats_in_words(caveats: str | None) -> list[str]:
    """One phrase for each code in a ``caveats`` value. A code from a newer version stands for itself."""
    wording = caveat_wording()
    return [wording.get(code, code) for code in caveats.split(",")] if caveats else []
