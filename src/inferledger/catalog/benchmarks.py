"""Benchmarks: which one a model directory is, and what holds for it in a round."""

from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

import msgspec

from inferledger.catalog.accuracy import Bound, targets
from inferledger.catalog.loader import Entry, load
from inferledger.catalog.rounds import rules_round
from inferledger.catalog.tasks import tasks
from inferledger.errors import CatalogError
from inferledger.rounds import in_force, round_number

LatencyMetric = Literal["end_to_end", "ttft", "tpot"]


class _Span(Entry, frozen=True, kw_only=True):
    since: str | None = None
    until: str | None = None

    def covers(self, round_name: str) -> bool:
        first, last = (round_number(name or round_name) for name in (self.since, self.until))
        return first <= round_number(round_name) <= last


class Family(_Span, frozen=True, kw_only=True):
    """An entry of benchmarks.toml, which explains the fields."""

    tiers: list[str] = []
    tiers_score_alike: bool = False
    lane: str | None = None
    names_of_tasks: dict[str, str] = {}
    metrics: list[str] = []
    accuracy_samples: int | None = None
    accuracy_samples_in: dict[str, int] = {}
    token_basis: Literal["counted", "constant", "harness_defined"] = "counted"
    scores: dict[str, dict[str, str]] = {}
    reference_tokens: dict[str, float] = {}
    limits_ms: dict[str, dict[LatencyMetric, float]] = {}
    limit_percentile: int = 99
    scenario_names: dict[str, str] = {}
    data_sets: dict[str, str] = {}
    times_another_data_set: bool = False
    token_ids_per_sample: float | None = None
    splits_samples: bool = False
    tests_not_asked: list[str] = []


class Benchmark(msgspec.Struct, frozen=True):
    """One benchmark as it stands in one round."""

    name: str
    family: str
    tier: str | None
    lane: str
    known: bool
    facts: Family
    scores: dict[str, str]
    reference_tokens: float | None
    bounds: dict[str, Bound]

    def is_named(self, directory: str) -> bool:
        """Whether a model directory, in lower case, has the reference model's name and no name of its own."""
        task = tasks().get(self.family)
        names = (self.name, self.family, *(task.directories if task else ()))
        return self.known and (directory in names or directory.replace("_", ".") in names)


class _NameRule(_Span, frozen=True, kw_only=True):
    patterns: list[str]
    benchmark: str


class _NameRules(Entry, frozen=True):
    aliases: list[_NameRule]
    fallbacks: list[_NameRule]


@cache
def _official_names() -> dict[str, tuple[str, str | None, Family]]:
    names: dict[str, tuple[str, str | None, Family]] = {}
    for family, facts in load("benchmarks.toml", dict[str, Family]).items():
        for tier in facts.tiers or [""]:
            names[f"{family}-{tier}" if tier else family] = (family, tier or None, facts)
    return names


def data_sets() -> set[tuple[str, str, str]]:
    """Family, first round and name of each data set of the benchmarks that have had several."""
    return {(family, *entry) for family, _, facts in _official_names().values() for entry in facts.data_sets.items()}


@cache
def _name_rules() -> _NameRules:
    rules = load("model_names.toml", _NameRules)
    for rule in (*rules.aliases, *rules.fallbacks):
        if rule.benchmark not in _official_names():
            raise CatalogError(f"model_names.toml names {rule.benchmark!r}, which is not in benchmarks.toml.")
    return rules


@cache
def benchmark_for(round_name: str, model: str, mapped_to: str | None = None) -> Benchmark:
    """The benchmark of a model directory. ``mapped_to`` is what the submitter's model mapping says."""
    era = rules_round(round_name)
    spelling, mapped = model.strip().lower(), (mapped_to or "").strip().lower()
    name = (
        _official_or_alias(era, spelling)
        or _official_or_alias(era, mapped)
        or _first_match(_name_rules().fallbacks, era, spelling)
        # A benchmark of another round keeps its rules: one that returns, or one newer than the round's entry.
        or next((name for name in (spelling, mapped) if name in _official_names()), None)
    )
    if name is None:
        return _unknown((mapped_to or model).strip())
    family, tier, facts = _official_names()[name]
    task_name = in_force(facts.names_of_tasks, round_name) or facts.lane or family
    return Benchmark(
        name=name,
        family=family,
        tier=tier,
        lane=task_name if facts.tiers_score_alike or not tier else f"{task_name}-{tier}",
        known=True,
        facts=facts,
        scores=in_force(facts.scores, round_name) or {},
        reference_tokens=in_force(facts.reference_tokens, round_name),
        bounds=in_force(targets().get(name, {}), round_name) or {},
    )


def _unknown(name: str) -> Benchmark:
    family, _, tier = name.rpartition("-")
    if not family or tier not in ("99", "99.9"):
        return Benchmark(name, name, None, name, False, Family(), {}, None, {})
    return Benchmark(name, family, tier, name, False, Family(), {}, None, {})


def _official_or_alias(era: str, name: str) -> str | None:
    if name in _official_names() and _official_names()[name][2].covers(era):
        return name
    return _first_match(_name_rules().aliases, era, name)


def _first_match(rules: list[_NameRule], era: str, name: str) -> str | None:
    matches = (rule for rule in rules if any(fnmatchcase(name, pattern) for pattern in rule.patterns))
    return next((rule.benchmark for rule in matches if rule.covers(era)), None)
