"""One colour for each accelerator: of its vendor's hues, and far from those that it is often seen beside."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import permutations, product
from typing import NamedTuple

import polars as pl

_VENDOR_HUES = {"NVIDIA": (100, 228), "AMD": (12, 65), "Intel": (240, 282), "Qualcomm": (290, 335), "Google": (68, 98)}
"""In degrees of OKLCH, around the colours that readers know them by."""
_ALL_HUES = (0, 360)
_LIGHTNESS = (0.5, 0.81)
"""What shows on a light and on a dark ground."""
_CHROMA = (0.075, 0.19)
_GREY = "#8a909c"

# The two matrices of Björn Ottosson's Oklab, in which distance is how different two colours look.
_TO_CONES = ((0.41222, 0.53633, 0.05145), (0.21190, 0.68070, 0.10740), (0.08830, 0.28172, 0.62998))
_TO_OKLAB = ((0.21045, 0.79362, -0.00407), (1.97800, -2.42859, 0.45059), (0.02590, 0.78277, -0.80868))


class Colour(NamedTuple):
    code: str
    oklab: tuple[float, ...]

    @classmethod
    def of(cls, code: str) -> "Colour":
        """From a code such as ``#3451c7``."""
        light = [(level / 255) ** 2.2 for level in bytes.fromhex(code[1:])]
        cones = [math.cbrt(sum(map(math.prod, zip(row, light, strict=True)))) for row in _TO_CONES]
        return cls(code, tuple(sum(map(math.prod, zip(row, cones, strict=True))) for row in _TO_OKLAB))

    @property
    def hue(self) -> float:
        return math.degrees(math.atan2(self.oklab[2], self.oklab[1])) % 360

    @property
    def chroma(self) -> float:
        return math.hypot(*self.oklab[1:])

    def distance(self, other: "Colour") -> float:
        return math.dist(self.oklab, other.oklab)


def with_colours(accelerators: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """For rows of ``accelerators``. The busiest choose first, so they get the colours that are furthest apart."""
    meetings, palette = _meetings(results), _palette()
    result_counts = Counter(results["accelerator"].to_list())
    vendors = dict(accelerators.select("accelerator", "accelerator_vendor").rows())
    chosen: dict[str, Colour] = {}
    for name in sorted(vendors.keys() - {"mixed"}, key=lambda name: (-result_counts[name], name)):
        first_hue, last_hue = _VENDOR_HUES.get(vendors[name], _ALL_HUES)
        own = [colour for colour in palette if first_hue <= colour.hue <= last_hue]
        taken = set(chosen.values())
        neighbours = {colour: meetings[name, other] for other, colour in chosen.items() if meetings[name, other]}
        chosen[name] = _least_alike([colour for colour in own if colour not in taken] or own, neighbours)
    codes = {name: colour.code for name, colour in chosen.items()}
    return accelerators.with_columns(colour=pl.col("accelerator").replace_strict(codes, default=pl.lit(_GREY)))


def _palette() -> list[Colour]:
    """The most vivid come first."""
    colours = (Colour.of(f"#{bytes(levels).hex()}") for levels in product(range(0, 256, 21), repeat=3))
    usable = [
        colour
        for colour in colours
        if _LIGHTNESS[0] <= colour.oklab[0] <= _LIGHTNESS[1] and _CHROMA[0] <= colour.chroma <= _CHROMA[1]
    ]
    return sorted(usable, key=lambda colour: -colour.chroma)


def _meetings(results: pl.DataFrame) -> Counter[tuple[str, str]]:
    """For two accelerators, how often they can be seen together. A lane's charts span its rounds."""
    entries = results.drop_nulls("accelerator").group_by("lane_id", "accelerator").agg(pl.col("round").n_unique())
    meetings: Counter[tuple[str, str]] = Counter()
    for lane in entries.partition_by("lane_id", include_key=False):
        for (one, own_rounds), (other, others_rounds) in permutations(lane.rows(), 2):
            meetings[one, other] += own_rounds * others_rounds
    return meetings


def _least_alike(choices: list[Colour], neighbours: Mapping[Colour, int]) -> Colour:
    """A near neighbour weighs far more than several distant ones, and more the more often it is met."""

    def likeness(colour: Colour) -> float:
        return sum(count / (colour.distance(other) + 0.01) ** 4 for other, count in neighbours.items())

    return min(choices, key=likeness)
