"""Each round's scoring rules."""

from functools import cache
from typing import Literal

import msgspec

from inferledger.catalog.loader import Entry, load
from inferledger.errors import CatalogError
from inferledger.rounds import round_number


@cache
def formula_inputs(formula: str) -> tuple[str, ...]:
    """The names in an SQL formula, in order."""
    import polars as pl

    return tuple(dict.fromkeys(pl.sql_expr(formula).meta.root_names()))


class ScoreRule(Entry, frozen=True):
    formula: str
    unit: Literal["samples/s", "queries/s", "tokens/s", "ms", "streams"]
    statistic: str
    samples_per_query: int | None = None
    """For a derived MultiStream result, how many logged queries make one of its own."""
    percentile: float | None = None
    """For an early-stopping estimate, the percentile that LoadGen must be set to."""


class RoundRules(Entry, frozen=True):
    reads_detail_log: bool
    lowest_server_run: bool
    reads_model_mapping: bool
    power_clock_offsets: bool
    power_in_utc: bool
    power_positive_only: bool
    energy_from_rate: bool
    rejects_logged_errors: bool
    scores: dict[str, str]


class _File(Entry, frozen=True):
    scores: dict[str, ScoreRule]
    derived: dict[str, dict[str, ScoreRule]]
    rounds: dict[str, dict[str, bool | dict[str, str]]]


@cache
def _file() -> _File:
    return load("rounds.toml", _File)


@cache
def _rounds() -> dict[str, RoundRules]:
    rounds: dict[str, RoundRules] = {}
    fields: dict[str, object] = {}
    scores: dict[str, str] = {}
    for name in sorted(_file().rounds, key=round_number):
        changed = _file().rounds[name]
        scores = scores | (new if isinstance(new := changed.get("scores"), dict) else {})
        fields = {**fields, **changed, "scores": scores}
        try:
            rounds[name] = msgspec.convert(fields, RoundRules)
        except msgspec.ValidationError as error:
            raise CatalogError(f"Round {name} in the catalog file rounds.toml can't be used: {error}.") from error
    return rounds


def known_rounds() -> list[str]:
    return list(_rounds())


@cache
def rules_round(round_name: str) -> str:
    """The known round whose rules apply: itself, or the newest one before it."""
    earlier = [name for name in _rounds() if round_number(name) <= round_number(round_name)]
    return earlier[-1] if earlier else known_rounds()[0]


def round_rules(round_name: str) -> RoundRules:
    return _rounds()[rules_round(round_name)]


def score_rule(name: str) -> ScoreRule:
    if name not in _file().scores:
        raise CatalogError(f"The catalog uses the score {name!r}, which rounds.toml doesn't define. Add it there.")
    return _file().scores[name]


def derived_rule(scenario: str, logged_scenario: str) -> ScoreRule | None:
    return _file().derived.get(scenario, {}).get(logged_scenario)
