"""Each system's best measured point that is fast enough for its users."""

from collections.abc import Iterator

import polars as pl

from inferledger.analysis.budget import judged, speed_limit
from inferledger.analysis.caveats import Background
from inferledger.analysis.curves.answer import Curves, summary_of
from inferledger.analysis.curves.points import (
    AXIS_MEANINGS,
    IS_PACED,
    ORDERS,
    PER_ACCELERATOR,
    RANKED_APART,
    REVIEW_IS_UNKNOWN,
    WHAT_CURVES_ASSUME,
    best_first,
    comparisons_of,
    curve_caveats,
    known_accelerators,
    read_points,
)
from inferledger.analysis.fleet import FLEET_COST_PER_HOUR, Load, with_whole_systems
from inferledger.analysis.names import choose
from inferledger.analysis.price_file import Prices
from inferledger.analysis.selection import values_of
from inferledger.analysis.wording import counted
from inferledger.catalog.curves import model_name
from inferledger.errors import UsageError
from inferledger.release.dataset import Release

_NEEDS = ("systems_needed", "accelerators_needed", "accelerators_pro_rata", "fleet_capacity")
_COSTS = ("price_per_accelerator_hour", "cost_per_hour", "cost_per_million_tokens")


def curves(
    release: Release,
    *,
    model: str | None = None,
    min_tokens_per_user: float | None = None,
    users: float | None = None,
    by: str | None = None,
    prices: Prices | None = None,
) -> Curves:
    """For each curve of one ``model``, its best measured point that gives each user ``min_tokens_per_user``.

    The best has the most tokens/s ``by`` the ``total`` (the default), each ``accelerator`` or each ``kw``. With
    ``users``, it is the one that serves them in whole systems with the fewest accelerators. ``prices`` is a CSV file or
    a mapping.
    """
    load = _load(users, by)
    column = ORDERS[choose("order", by or "total", ORDERS, "`curves`")]
    budget = [] if min_tokens_per_user is None else [speed_limit(min_tokens_per_user)]
    every_point = read_points(release)
    model = _model(model, every_point, release)
    of_model = every_point.filter(model=model)
    paced = of_model.filter(IS_PACED)

    points = judged(_best_first(paced, column, load), budget)
    comparisons = pl.col("comparison").cast(pl.Enum(comparisons_of(of_model)))
    points = points.sort(comparisons, maintain_order=True)
    fast_enough = points.filter("qualifies").drop("qualifies", "excess")
    chosen = points.unique("curve_id", keep="first", maintain_order=True)
    rows = fast_enough.unique("curve_id", keep="first", maintain_order=True)
    misses = chosen.filter(qualifies=False).drop("qualifies", "excess", *_NEEDS)

    notes = [*curve_caveats(release), *_notes(of_model, column, rows)]
    rows, price_notes = _with_costs(rows, prices, known_accelerators(release, every_point))
    summary = summary_of(model, budget, load, column, rows=rows, misses=misses, fast_enough=fast_enough)
    return Curves(model, summary, rows, misses, [*notes, *price_notes, Background(WHAT_CURVES_ASSUME)])


def _load(users: float | None, by: str | None) -> Load | None:
    if users is None:
        return None
    if by is not None:
        raise UsageError("--users puts the fewest accelerators first, so leave out --by.")
    load = Load(users, "users", "--users", "concurrency")
    load.check()
    return load


def _model(text: str | None, points: pl.DataFrame, release: Release) -> str:
    models = values_of(points, "model")
    if not models:
        raise UsageError(f"Release {release.id} has no curve. The table curve_findings lists any that can't be read.")
    if text is None:
        if len(models) > 1:
            raise UsageError(f"Give a model with --model. There are curves of: {', '.join(models)}.")
        return models[0]
    return choose("model", model_name(text), models, "this release's curves")


def _best_first(points: pl.DataFrame, column: str, load: Load | None) -> pl.DataFrame:
    """A system of CPUs, or of several kinds of accelerator, gets a count of systems alone, and comes last."""
    ranked = best_first(points, column)
    if load is None:
        return ranked.with_columns(pl.lit(None, pl.Int64).alias(name) for name in _NEEDS)
    is_counted = pl.col(PER_ACCELERATOR).is_not_null()
    of_accelerators = with_whole_systems(ranked.filter(is_counted), load)
    others = with_whole_systems(ranked.filter(~is_counted), load).sort("systems_needed", maintain_order=True)
    uncounted = others.with_columns(pl.when(is_counted).then(pl.col("accelerators_needed", "accelerators_pro_rata")))
    return pl.concat([of_accelerators, uncounted])


def _with_costs(rows: pl.DataFrame, prices: Prices | None, known: list[str]) -> tuple[pl.DataFrame, list[str]]:
    """Without a load, an hour's cost is that of the accelerators which the point used."""
    if prices is None:
        no_costs = [pl.lit(None, pl.Float64).alias(name) for name in _COSTS]
        return rows.with_columns(*no_costs, currency=pl.lit(None, pl.String)), []
    from inferledger.analysis.cost import Pricing, cost_per_million_tokens

    pricing = Pricing(prices, known)
    of_one_system = pl.col("price_per_accelerator_hour") * pl.col("accelerator_count")
    priced = pricing.with_prices(rows).with_columns(
        cost_per_hour=FLEET_COST_PER_HOUR.fill_null(of_one_system),
        cost_per_million_tokens=cost_per_million_tokens(pl.col(PER_ACCELERATOR)),
    )
    return priced, list(pricing.notes(priced))


def _notes(points: pl.DataFrame, column: str, rows: pl.DataFrame) -> Iterator[str]:
    if points["comparison"].n_unique() > 1:
        yield RANKED_APART
    yield from (AXIS_MEANINGS[basis] for basis in values_of(points, "interactivity_basis") if basis in AXIS_MEANINGS)
    if lacking := rows[column].null_count():
        yield f"Listed last, by their total: {counted(lacking, 'curve')} with no {column}."
    yield REVIEW_IS_UNKNOWN
    if unpaced := points.filter(~IS_PACED).height:
        yield Background(f"Left out {counted(unpaced, 'dedicated Offline run')}, in which no user's speed is measured.")
