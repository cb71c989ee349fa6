"""What runs would cost at the user's own prices. There is no built-in price."""

from collections.abc import Collection

import polars as pl

from inferledger.analysis.names import products_called, similar_accelerators
from inferledger.analysis.price_file import Price, PriceList, Prices, read_prices
from inferledger.analysis.selection import values_of
from inferledger.derived.fairness import HAS_COUNTED_ACCELERATORS
from inferledger.errors import UsageError

_SECONDS_PER_HOUR = 3600


def with_costs(runs: pl.DataFrame, source: Prices, results: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Adds ``price_per_accelerator_hour``, ``currency``, ``cost_per_million_tokens`` and ``cost_per_thousand_samples``.

    Names are matched against all ``results``, so that a name means the same product in every lane. The notes say how
    the prices were read.
    """
    known = values_of(results.filter(HAS_COUNTED_ACCELERATORS), "accelerator")
    prices = read_prices(source, known)
    matched, notes = _match(prices, known)
    hourly = {name: price.per_hour for name, price in matched.items()}
    price = pl.col("price_per_accelerator_hour")
    per_second = price / _SECONDS_PER_HOUR
    rows = runs.with_columns(
        price_per_accelerator_hour=pl.when(HAS_COUNTED_ACCELERATORS).then(
            pl.col("accelerator").replace_strict(hourly, default=None, return_dtype=pl.Float64)
        )
    ).with_columns(
        currency=pl.when(price.is_not_null()).then(pl.lit(prices.currency, pl.String)),
        cost_per_million_tokens=1e6 * per_second / pl.col("tokens_per_second_per_accelerator"),
        cost_per_thousand_samples=1e3 * per_second / pl.col("samples_per_second_per_accelerator"),
    )
    ranked = sorted(set(rows["accelerator"]) & set(known))
    if read_as := [f"{matched[n].name!r} as {n}" for n in ranked if n in matched and matched[n].name != n]:
        notes.append(f"Read {', '.join(read_as)}.")
    if unpriced := [name for name in ranked if name not in matched]:
        notes.append(f"{prices.source} has no price for: {', '.join(unpriced)}.")
    notes.append(
        f"Costs are in {prices.currency or 'your currency'}, at your prices. Those per token or sample "
        "take every accelerator to be busy all the time, at the benchmark's rate."
    )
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
