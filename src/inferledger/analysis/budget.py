"""The limits that a service has to keep, and how near to them a run comes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from inferledger.analysis.scope import described
from inferledger.analysis.selection import Selection, latency_budget
from inferledger.errors import UsageError

USER_SPEED = "tokens_per_second_per_user"


class Limit(NamedTuple):
    """The most that a latency may be, or the least that a user's speed may be."""

    metric: str
    column: str
    bound: float

    @property
    def is_speed(self) -> bool:
        return self.column == USER_SPEED

    @property
    def excess(self) -> pl.Expr:
        """The factor by which a run misses the limit: at most 1 if it keeps it, and infinite if it isn't logged."""
        measured = pl.col(self.column)
        return (self.bound / measured if self.is_speed else measured / self.bound).fill_null(math.inf)

    @property
    def is_kept(self) -> pl.Expr:
        measured = pl.col(self.column)
        return (measured >= self.bound if self.is_speed else measured <= self.bound).fill_null(False)

    def asked(self) -> str:
        if self.is_speed:
            return f"at least {self.bound:,g} {self.metric}"
        return f"p99 {self.metric} at most {self.bound:,g} ms"

    def measured(self, run: Mapping[str, Any]) -> str:
        if run[self.column] is None:
            return f"no {self.metric} logged"
        figure = self._figure(run[self.column])
        return f"{figure} {self.metric}" if self.is_speed else f"a p99 {self.metric} of {figure} ms"

    def miss(self, run: Mapping[str, Any]) -> str | None:
        value = run[self.column]
        if value is None:
            return f"no {self.metric} is logged"
        if self.is_speed:
            return f"{self.measured(run)}, under {self.bound:,g}" if value < self.bound else None
        return f"p99 {self.metric} is {value:,.6g} ms, over {self.bound:,g} ms" if value > self.bound else None

    def _figure(self, value: float) -> str:
        """About three digits, unless they would make a miss look like the limit."""
        rounded = round(value) if value >= 100 else float(f"{value:.3g}")
        is_on_the_same_side = (rounded - self.bound) * (value - self.bound) > 0
        return f"{rounded if is_on_the_same_side else value:,.7g}"


def speed_limit(min_tokens_per_user: float) -> Limit:
    if not 0 < min_tokens_per_user < math.inf:
        raise UsageError(f"--min-tokens-per-user is {min_tokens_per_user:g}. Give the tokens per second, above 0.")
    return Limit("tokens/s per user", USER_SPEED, min_tokens_per_user)


def budget_of(selection: Selection, min_tokens_per_user: float | None, scope: pl.DataFrame) -> list[Limit]:
    """A limit on something that none of ``scope`` logs is refused."""
    limits = [Limit(*latency) for latency in latency_budget(selection, scope)]
    if min_tokens_per_user is None:
        return limits
    speed = speed_limit(min_tokens_per_user)
    if scope[USER_SPEED].is_null().all():
        raise UsageError(
            f"These runs of {described(scope)} log no time per output token, so a user's speed is unknown. "
            "Leave out --min-tokens-per-user, or ask about a language model in Server or Interactive."
        )
    return [*limits, speed]


def judged(runs: pl.DataFrame, budget: list[Limit]) -> pl.DataFrame:
    """Adds ``qualifies``. Those that do come first, in their order, and then the others, the nearest miss first."""
    excess = pl.max_horizontal(*(limit.excess for limit in budget), pl.lit(1.0))
    rows = runs.with_columns(qualifies=pl.all_horizontal(*(limit.is_kept for limit in budget), pl.lit(True)))
    return rows.with_columns(excess=excess).sort("qualifies", "excess", descending=[True, False], maintain_order=True)


def misses(run: Mapping[str, Any], budget: list[Limit]) -> str | None:
    return "; ".join(phrase for limit in budget if (phrase := limit.miss(run))) or None
