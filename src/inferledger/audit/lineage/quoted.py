"""A number as a slide or an article quotes it, and the figures that it may come from."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

import polars as pl

from inferledger.analysis.curves.points import has_curves
from inferledger.audit.lineage.trace import NO_FIGURES
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.rounds import ENDPOINTS
from inferledger.schema import CURVE_POINTS, RESULTS, Table

_NUMBER = re.compile(r"[~\u2248]?\s*(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(e[-+]?\d{1,2})?\s*(.{0,80})", re.IGNORECASE)
_GROUP_MARK = re.compile(r"(?<=\d)[,_\s](?=\d{3}(?!\d))")
_PER_ACCELERATOR = re.compile(r"/(?:accelerator|acc|gpu|chip|card|device)$")
_MAGNITUDES = {"": 0, "k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_RUN = ("round", "lane_id", "run_id")
_TOKEN = r"(?:output)?(?:tokens?|toks?)"
_SAMPLE = r"(?:samples?|query|queries|requests?|reqs?|images?|inferences?)"
_SECOND = r"(?:s|secs?|seconds?)"


class _Unit(NamedTuple):
    pattern: str
    """In lower case, without spaces, and with a slash for "per"."""
    column_units: tuple[str, ...]
    exponent: int = 0
    """The power of ten that turns it into the columns' unit."""


_UNITS = (
    _Unit(rf"{_TOKEN}/{_SECOND}|tps|t/s", ("tokens/s",)),
    _Unit(rf"{_SAMPLE}/{_SECOND}|qps|rps|fps", ("samples/s", "queries/s")),
    _Unit(rf"{_TOKEN}(?:/{_SAMPLE})?", ("tokens",)),
    _Unit(_SAMPLE, ("samples",)),
    _Unit(r"streams?", ("streams",)),
    _Unit(rf"ms|msecs?|milli{_SECOND}", ("ms",)),
    _Unit(rf"[u\u03bc]s|micro{_SECOND}", ("ms",), -3),
    _Unit(_SECOND, ("ms",), 3),
    _Unit(_SECOND, ("s",)),
    _Unit(r"w|watts?", ("W",)),
    _Unit(r"kw", ("W",), 3),
    _Unit(r"kw", ("kW",)),
    _Unit(rf"{_TOKEN}/{_SECOND}/kw", ("tokens/s/kW",)),
    _Unit(rf"(?:j|joules?)(?:/(?:{_SAMPLE}|{_TOKEN}))?", ("J",)),
    _Unit(r"%|percent", ("%",)),
)
_ANY_UNIT = _Unit("", ())


class _Reading(NamedTuple):
    """One way to read a quoted number."""

    number: Decimal
    unit: _Unit
    has_decimals: bool
    is_per_accelerator: bool


def find_value(release: Release, quoted: str | float, column: str | None = None) -> pl.DataFrame:
    """The runs with a figure that rounds to a quoted number, or that was cut to it. The closest come first.

    A magnitude and a unit count, as in ``2.5 million tokens/s``, and any other word raises ``UsageError``. A run has
    one row, for its closest figure: ``result_id``, ``column_name``, ``value``, ``unit`` and ``caveats``. The lists
    ``other_columns`` and ``other_result_ids`` name its other figures and filings that match. A point of MLPerf
    Endpoints has its ``point_dir`` as ``result_id``.
    """
    figures = _figures(release, column)
    found = pl.concat(_matches(figures, reading) for reading in _readings(str(quoted)))
    column_order = pl.col("column_name").cast(
        pl.Enum(list(dict.fromkeys([*RESULTS.column_names, *CURVE_POINTS.column_names])))
    )
    closest_first = found.sort("distance", column_order, ~pl.col("is_primary"), "result_id")
    runs = closest_first.group_by(_RUN, maintain_order=True).agg(
        pl.col("result_id", "column_name", "value", "unit", "caveats").first(),
        other_columns=pl.col("column_name").unique(maintain_order=True).slice(1),
        other_result_ids=pl.col("result_id").unique(maintain_order=True).slice(1),
    )
    return runs.drop(_RUN)


def _figures(release: Release, column: str | None) -> pl.LazyFrame:
    """One row for each number of ``results`` and of ``curve_points``, with its unit."""
    tables = {RESULTS: release.scan(RESULTS.name)}
    if has_curves(release):
        tables[CURVE_POINTS] = release.scan(CURVE_POINTS.name).with_columns(
            result_id="point_dir",
            score_unit=pl.lit(None, pl.String),
            is_primary=True,
            round=pl.lit(ENDPOINTS),
            lane_id="curve_id",
            run_id="point_dir",
        )
    names = dict.fromkeys(name for table in tables for name in _units(table))
    if column is not None and column not in names:
        raise UsageError(f"{column!r} is no figure of results. Choose among {', '.join(names)}.")
    having_it = (table for table in tables if column in (None, *_units(table)))
    return pl.concat(_unpivoted(tables[table], _units(table), column) for table in having_it)


def _units(table: Table) -> dict[str, str | None]:
    return {each.name: each.unit for each in table.columns if each.is_numeric and each.name not in NO_FIGURES}


def _unpivoted(table: pl.LazyFrame, units: dict[str, str | None], column: str | None) -> pl.LazyFrame:
    of_result = ["result_id", "score_unit", "caveats", "is_primary", *_RUN]
    numbers = pl.col([name for name in units if column in (None, name)]).cast(pl.Float64)
    rows = table.select(*of_result, numbers).unpivot(index=of_result, variable_name="column_name")
    declared_unit = pl.col("column_name").replace_strict(units, return_dtype=pl.String, default=None)
    return rows.with_columns(unit=pl.when(pl.col("column_name") == "score").then("score_unit").otherwise(declared_unit))


def _readings(text: str) -> list[_Reading]:
    """There are two for seconds and for kilowatts, which some columns hold in milliseconds and in watts."""
    parts = _NUMBER.fullmatch(_GROUP_MARK.sub("", text.strip()))
    if not parts:
        raise UsageError(f"{text!r} is not a number. Write it as it is quoted, such as 100282, 100,282.4 or 100.3k.")
    words = re.sub(r"\s", "", re.sub(r"\b(?:per|a)\b", "/", parts[3].casefold()))
    words, per_accelerator_count = _PER_ACCELERATOR.subn("", words)
    number = Decimal(parts[1] + (parts[2] or ""))
    # No magnitude is tried first, so that "ms" is not read as a million seconds.
    for magnitude, exponent in _MAGNITUDES.items():
        units = [unit for unit in (_ANY_UNIT, *_UNITS) if re.fullmatch(f"{magnitude}(?:{unit.pattern})", words)]
        if units:
            return [
                _Reading(number.scaleb(exponent + unit.exponent), unit, "." in parts[1], per_accelerator_count > 0)
                for unit in units
            ]
    if re.match(r"(?:x|\u00d7|times|fold)(?![a-z])|%.", parts[3].casefold()):
        raise UsageError(
            f"{text!r} is a ratio, and no result holds one. Check it with: inferledger versus A B --claim RATIO"
        )
    raise UsageError(
        f"{parts[3]!r} in {text!r} is not understood. A number may have a magnitude (k, M, million) and a unit "
        "(tokens/s, samples/s, ms, s, W, J, %), then 'per GPU'."
    )


def _matches(figures: pl.LazyFrame, reading: _Reading) -> pl.DataFrame:
    """The zeros that end a whole number may be rounding too, so they count as such if nothing else matches."""
    if reading.unit.column_units == ("%",):
        figures = figures.filter(pl.col("column_name").str.contains("^accuracy_value$|accuracy_percent$"))
    elif reading.unit.column_units:
        figures = figures.filter(pl.col("unit").is_in(reading.unit.column_units))
    if reading.is_per_accelerator:
        figures = figures.filter(pl.col("column_name").str.ends_with("_per_accelerator"))
    gap = pl.col("value") - float(reading.number)
    for digits in (reading.number, reading.number if reading.has_decimals else reading.number.normalize()):
        step = math.pow(10, int(digits.as_tuple().exponent))
        if (found := figures.filter(gap >= -step / 2, gap < step * (1 - 1e-9)).collect()).height:
            break
    return found.with_columns(distance=gap.abs() / step)
