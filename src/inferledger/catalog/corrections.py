"""Corrections to declared accelerator counts."""

from functools import cache

from inferledger.catalog.loader import Entry, load


class Correction(Entry, frozen=True):
    system: str
    declared: int | str
    evidence: str
    accelerators: int | None = None
    benchmark: str | None = None


class _File(Entry, frozen=True):
    corrections: list[Correction]


@cache
def corrections(round_name: str) -> list[Correction]:
    entries = load("corrections.toml", _File).corrections
    return [entry for entry in entries if entry.system.startswith(f"{round_name}/")]
