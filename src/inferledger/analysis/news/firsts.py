"""The accelerators, organizations and benchmarks that a round has, and no round before it."""

import re

import polars as pl

from inferledger.catalog.accelerators import identify_accelerator
from inferledger.catalog.benchmarks import benchmark_for
from inferledger.derived.dimensions import MEMBERS
from inferledger.rounds import round_number

_SETTING = re.compile(r" \(.*\)$")
"""What stands in brackets after a product's name, such as a power cap or a slice."""


def first_accelerators(now: pl.DataFrame, before: pl.DataFrame) -> list[str]:
    """A known product under another setting is not new, and nor is a name that only says less than a known one."""
    known, present = _products(before), _products(now)
    return sorted(name for name in present - known if not any(_says_less(name, other) for other in known | present))


def vague_forerunner(product: str, before: pl.DataFrame) -> str | None:
    """An earlier name that says too little to tell whether it was this product."""
    return min((name for name in _products(before) if _says_less(name, product)), default=None)


def _products(results: pl.DataFrame) -> set[str]:
    return {product_of(name) for name in results["accelerator"].drop_nulls().unique() if name != "mixed"}


def product_of(accelerator: str) -> str:
    return _SETTING.sub("", accelerator)


def _says_less(name: str, product: str) -> bool:
    """As "A100 SXM" does beside "A100 SXM 80GB". A product of the catalog has a short name, and is never vague."""
    return set(name.split()) < set(product.split()) and not identify_accelerator(name).short_name


def first_organizations(now: pl.DataFrame, before: pl.DataFrame) -> list[str]:
    """A joint submission counts for each of its members, so a new pairing of known ones is not new."""

    def members(results: pl.DataFrame) -> set[str]:
        return {name for names in results.select(MEMBERS).to_series().unique().to_list() for name in names}

    return sorted(members(now) - members(before), key=str.casefold)


def first_benchmarks(now: pl.DataFrame, before: pl.DataFrame, round_name: str) -> list[str]:
    """The catalog knows when each began, whatever rounds the dataset lacks.

    One that it doesn't know counts only in the closed division, since an open result's folder may have any name.
    """
    families = set()
    for name, family, division in now.select("benchmark", "benchmark_family", "division").unique().rows():
        benchmark = benchmark_for(round_name, name)
        if benchmark.known and round_number(benchmark.facts.since or round_name) >= round_number(round_name):
            families.add(family)
        if not benchmark.known and division == "closed":
            families.add(family)
    return sorted(families - set(before["benchmark_family"].unique()))
