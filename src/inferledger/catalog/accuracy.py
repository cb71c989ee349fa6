"""Accuracy metrics, and their bounds."""

from functools import cache

from inferledger.catalog.loader import Entry, load
from inferledger.errors import CatalogError


class MetricLabel(Entry, frozen=True):
    text: str
    context: str | None = None


class Metric(Entry, frozen=True):
    labels: list[MetricLabel]
    percent: bool = False
    tolerance_percent: float | None = None


class Bound(Entry, frozen=True):
    at_least: float
    at_most: float | None = None
    only: dict[str, float] = {}


@cache
def metrics() -> dict[str, Metric]:
    return load("accuracy_metrics.toml", dict[str, Metric])


def metric(name: str) -> Metric:
    if name not in metrics():
        raise CatalogError(f"The catalog uses the metric {name!r}, which accuracy_metrics.toml lacks. Add it there.")
    return metrics()[name]


@cache
def targets() -> dict[str, dict[str, dict[str, Bound]]]:
    """Bounds by benchmark, first round and metric."""
    return load("accuracy_targets.toml", dict[str, dict[str, dict[str, Bound]]])
