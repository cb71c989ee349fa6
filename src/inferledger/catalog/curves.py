"""The rules of MLPerf Endpoints: its models and their gates, its data sets' names, and its default power ratings."""

import re
from functools import cache

from inferledger.catalog.loader import Entry, load


class AgenticGates(Entry, frozen=True):
    inline_percent: float
    mean_percent: float
    output_tokens: tuple[float, float]


class CurveModel(Entry, frozen=True):
    also: tuple[str, ...] = ()
    references: dict[str, float] = {}
    agentic: AgenticGates | None = None


class _Rating(Entry, frozen=True):
    match: str
    watts: float
    least_cores: int | None = None
    most_cores: int | None = None

    def fits(self, words: str, cores: float | None) -> bool:
        if not re.search(self.match, words):
            return False
        if self.least_cores is None and self.most_cores is None:
            return True
        return cores is not None and (self.least_cores or 1) <= cores <= (self.most_cores or cores)


class CurveRules(Entry, frozen=True):
    version: str
    fewest_points: int
    most_points: int
    most_users_at_low_latency: int
    margin_percent: int
    least_seconds_at_low_latency: float
    least_seconds: float
    share_of_reference: float
    agentic_accuracy_dataset: str
    placeholder_submitters: list[str]
    organizations: dict[str, str]
    datasets: dict[str, list[str]]
    models: dict[str, CurveModel]
    overhead: dict[str, float]
    default_watts: dict[str, list[_Rating]]


@cache
def curve_rules() -> CurveRules:
    return load("curves.toml", CurveRules)


def model_name(declared: str) -> str:
    """The rules' name for a model, or else the declared one in lower case."""
    return _one_name(declared, {name: list(model.also) for name, model in curve_rules().models.items()})


def dataset_name(declared: str) -> str:
    return _one_name(declared, curve_rules().datasets)


def default_watts(part: str, model: str, cores: float | None = None) -> float | None:
    words = re.sub(r"[\W_]+", " ", model.lower()).strip()
    return next((rating.watts for rating in curve_rules().default_watts[part] if rating.fits(words, cores)), None)


def _one_name(declared: str, other_names: dict[str, list[str]]) -> str:
    names = {_letters(spelling): name for name, others in other_names.items() for spelling in (name, *others)}
    return names.get(_letters(declared), declared.strip().lower())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())
