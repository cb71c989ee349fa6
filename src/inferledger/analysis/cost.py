"""What runs would cost at the user's own prices. There is no built-in price."""

from collections.abc import Collection, Iterator

import polars as pl

from inferledger.analysis.caveats import Background
from inferledger.analysis.names import products_called, similar_accelerators
from inferledger.analysis.price_file import Price, PriceList, Prices, read_prices
from inferledger.analysis.runs import lanes_with_unlike_tokens
from inferledger.analysis.selection import values_of
from inferledger.derived.fairness import HAS_COUNTED_ACCELERATORS
from inferledger.errors import UsageError

_PRICE_PER_SECOND = pl.col("price_per_accelerator_hour") / 3600


class Pricing:
    """The user's prices, matched to accelerators. It prices any rows that have an ``accelerator``."""

    def __init__(self, source: Prices, known: list[str]) -> None:
        """``known`` has every accelerator that a price may name."""
        self._known = known
        self._prices = read_prices(source, known)
        self._matched, self._unused = _match(self._prices, known)

    def with_prices(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Adds ``price_per_accelerator_hour`` and ``currency``."""
        hourly = {name: price.per_hour for name, price in self._matched.items()}
        price = pl.col("accelerator").replace_strict(hourly, default=None, return_dtype=pl.Float64)
        currency = pl.when(price.is_not_null()).then(pl.lit(self._prices.currency, pl.String))
        return rows.with_columns(price_per_accelerator_hour=price, currency=currency)

    def notes(self, rows: pl.DataFrame) -> Iterator[str]:
        """Why any price is not used, and how those of these rows were read."""
        yield from self._unused
        matched, listed = self._matched, sorted(set(rows["accelerator"]) & set(self._known))
        if read_as := [f"{matched[n].name!r} as {n}" for n in listed if n in matched and matched[n].name != n]:
            yield Background(f"Read {', '.join(read_as)}.")
        if unpriced := [name for name in listed if name not in matched]:
            yield Background(f"{self._prices.source} has no price for: {', '.join(unpriced)}.")
        yield Background(
            f"Costs are in {self._prices.currency or 'your currency'}, at your prices. Those per token or sample "
            "take every accelerator to be busy all the time, at the benchmark's rate."
        )


def cost_per_million_tokens(tokens_per_second_per_accelerator: pl.Expr) -> pl.Expr:
    """For rows that ``Pricing`` has priced."""
    return 1e6 * _PRICE_PER_SECOND / tokens_per_second_per_accelerator


def with_costs(runs: pl.DataFrame, source: Prices, results: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Adds ``price_per_accelerator_hour``, ``currency``, ``cost_per_million_tokens`` and ``cost_per_thousand_samples``.

    Names are matched against all ``results``, so that a name means the same product in every lane. The notes say how
    the prices were read.
    """
    pricing = Pricing(source, values_of(results.filter(HAS_COUNTED_ACCELERATORS), "accelerator"))
    has_unlike_tokens = pl.col("lane_id").is_in(lanes_with_unlike_tokens(results))
    tokens_per_second = pl.when(~has_unlike_tokens).then("tokens_per_second_per_accelerator")
    rows = (
        pricing.with_prices(runs)
        .with_columns(pl.when(HAS_COUNTED_ACCELERATORS).then(pl.col("price_per_accelerator_hour", "currency")))
        .with_columns(
            cost_per_million_tokens=cost_per_million_tokens(tokens_per_second),
            cost_per_thousand_samples=1e3 * _PRICE_PER_SECOND / pl.col("samples_per_second_per_accelerator"),
        )
    )
    notes = list(pricing.notes(rows))
    if rows.filter(has_unlike_tokens).height:
        notes.append("There is no cost per token, since this benchmark's harnesses don't count tokens alike.")
    return rows, notes


def _match(prices: PriceList, known: Collection[str]) -> tuple[dict[str, Price], list[str]]:
    matched: dict[str, Price] = {}
    notes = []
    for price in prices.prices:
        start = f"{prices.source}, {price.place}: {price.name[:80]!r}"
        if price.per_hour is None:
            notes.append(f"{start} has no price, and is not used.")
        elif len(names := products_called(price.name, known)) > 1:
            notes.append(f"{start} is not used: it could be {' or '.join(names)}. Write one of these names.")
        elif not names:
            similar = similar_accelerators(price.name, known)
            hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
            notes.append(f"{start} matches no accelerator of this release.{hint}")
        elif (first := matched.setdefault(names[0], price)).per_hour != price.per_hour:
            raise UsageError(
                f"{start} prices {names[0]} at {price.per_hour:g}, and {first.place} at {first.per_hour:g}. "
                "Keep one of the two."
            )
    return matched, notes
