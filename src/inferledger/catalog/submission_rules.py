"""What marks a round, or a single run, as an official one."""

from functools import cache
from typing import NamedTuple

from inferledger.catalog.loader import Entry, load
from inferledger.rounds import in_force, round_number


class RunRules(NamedTuple):
    """The settings that the rules fix for one kind of timed run. None where they fix nothing."""

    min_duration_ms: int | None
    min_samples: int | None
    min_distinct_samples: int | None
    samples_per_query: int | None
    load_pattern: str | None
    min_queries: int | None
    asks_equal_issue: bool
    seeds: dict[str, str]


class _File(Entry, frozen=True):
    first_round_with_table: str
    without_min_duration: list[str]
    min_duration_ms: dict[str, int]
    multistream_samples: dict[str, int]
    load_patterns: dict[str, str]
    seeds: dict[str, dict[str, str]]
    min_queries: dict[str, dict[str, int]]
    equal_issue_since: dict[str, str]
    min_offline_samples: dict[str, int]
    min_distinct_samples: dict[str, dict[str, int]]


@cache
def _file() -> _File:
    return load("submission_rules.toml", _File)


def publishes_table(round_name: str) -> bool:
    return round_number(round_name) >= round_number(_file().first_round_with_table)


def pattern_scenario(load_pattern: str) -> str | None:
    """The scenario that one of the endpoints harness's load patterns shows, if it shows one."""
    return next((scenario for scenario, name in _file().load_patterns.items() if name == load_pattern.lower()), None)


def round_of_seeds(seeds: dict[str, str]) -> str | None:
    """The round that has all of these seeds, by their names in submission_rules.toml."""
    return next((name for name, fixed in _file().seeds.items() if seeds.items() <= fixed.items()), None)


@cache
def run_rules(round_name: str, family: str, logged_scenario: str, *, is_closed: bool) -> RunRules:
    """The open division may use other data, so the counts of samples bind only the closed one."""
    rules = _file()
    distinct_samples = in_force(rules.min_distinct_samples, round_name) or {}
    least_queries = in_force(rules.min_queries, round_name) or {}
    equal_issue_since = rules.equal_issue_since.get(family) if is_closed else None
    return RunRules(
        min_duration_ms=None if family in rules.without_min_duration else in_force(rules.min_duration_ms, round_name),
        min_samples=rules.min_offline_samples.get(family) if is_closed and logged_scenario == "Offline" else None,
        min_distinct_samples=distinct_samples.get(family) if is_closed else None,
        samples_per_query=in_force(rules.multistream_samples, round_name) if logged_scenario == "MultiStream" else None,
        load_pattern=rules.load_patterns.get(logged_scenario),
        min_queries=least_queries.get(logged_scenario) if is_closed else None,
        asks_equal_issue=equal_issue_since is not None and round_number(round_name) >= round_number(equal_issue_since),
        seeds=rules.seeds.get(round_name, {}),
    )
