"""A load, counted in whole copies of a system that was measured. A part of one may not even hold the model."""

import math
from typing import NamedTuple

import polars as pl

from inferledger.errors import UsageError

MOST_LOAD = 1e12
MOST_HEADROOM = 5
"""A share this large is a percentage without its sign."""


class Measure(NamedTuple):
    """One way to state a load."""

    unit: str
    option: str
    column: str


MEASURES = (
    Measure("samples/s", "--rate", "samples_per_second"),
    Measure("tokens/s", "--tokens-per-second", "tokens_per_second"),
    Measure("users", "--users", "concurrent_samples"),
)


class Load(NamedTuple):
    """What is to be served."""

    amount: float
    unit: str
    option: str
    column: str
    """The column that says how much of it one measured system served."""
    headroom: float = 0

    @property
    def with_headroom(self) -> float:
        return self.amount * (1 + self.headroom)

    def check(self) -> None:
        if not 0 < self.amount < MOST_LOAD:
            raise UsageError(f"{self.option} is {self.amount:g}. Give the {self.unit} to serve, above 0.")
        if not (math.isfinite(self.headroom) and 0 <= self.headroom < MOST_HEADROOM):
            raise UsageError(f"--headroom is {self.headroom:g}. Give a share of the load, such as 0.2 for 20% more.")


def with_whole_systems(measured: pl.DataFrame, load: Load) -> pl.DataFrame:
    """Adds ``systems_needed``, ``accelerators_needed``, ``accelerators_pro_rata`` and ``fleet_capacity``, fewest first.

    Each row has ``accelerator_count`` and the load's column. Of two equal fleets, the one that serves more is first.
    """
    capacity, count = pl.col(load.column), pl.col("accelerator_count")
    copies = load.with_headroom / capacity
    # Without the rounding, the last bit of a division could turn exactly 8 into 9.
    systems = copies.round_sig_figs(12).ceil().clip(lower_bound=1).cast(pl.Int64)
    fleets = measured.with_columns(
        systems_needed=systems,
        accelerators_needed=systems * count,
        accelerators_pro_rata=copies * count,
        fleet_capacity=systems * capacity,
    )
    return fleets.sort("accelerators_needed", pl.col("accelerators_pro_rata").round_sig_figs(12), maintain_order=True)


FLEET_COST_PER_HOUR = pl.col("price_per_accelerator_hour") * pl.col("accelerators_needed")
"""For rows of ``with_whole_systems`` that ``cost.Pricing`` has priced."""
