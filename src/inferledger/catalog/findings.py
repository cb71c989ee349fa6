"""Finding codes, with their severities and meanings."""

from functools import cache
from typing import Literal, NamedTuple

from inferledger.catalog.loader import load


class FindingKind(NamedTuple):
    severity: Literal["error", "warning", "info"]
    meaning: str


@cache
def finding_kinds() -> dict[str, FindingKind]:
    return load("findings.toml", dict[str, FindingKind])
