"""When each round was published, and which rules changed with it."""

from datetime import date
from functools import cache

from inferledger.catalog.loader import Entry, load


class Announcement(Entry, frozen=True):
    day: date
    source: str


class RuleChange(Entry, frozen=True):
    """An empty list narrows nothing."""

    since: str
    change: str
    families: list[str] = []
    scenarios: list[str] = []
    harnesses: list[str] = []
    first_pack_format: int = 1

    def applies_to(self, family: str, scenario: str, harness: str) -> bool:
        narrowed = ((family, self.families), (scenario, self.scenarios), (harness, self.harnesses))
        return all(not allowed or value in allowed for value, allowed in narrowed)


class _File(Entry, frozen=True):
    published: dict[str, Announcement]
    rule_changes: list[RuleChange]


@cache
def _file() -> _File:
    return load("round_history.toml", _File)


def announcement(round_name: str) -> Announcement | None:
    return _file().published.get(round_name)


def rule_changes() -> list[RuleChange]:
    return _file().rule_changes
