"""An expectation in words, for a reader of Dagster or of ``validation.json``."""

from typing import Any

from inferledger.release.validation import DescribedExpectation


def described(failure: str, expectation: Any) -> DescribedExpectation:
    return DescribedExpectation(
        expectation_type=expectation.expectation_type,
        columns=columns_read(expectation),
        bounds=_bounds(expectation),
        fails_when=expectation.description or failure,
    )


def columns_read(expectation: Any) -> list[str]:
    """If this ever misses a column, the expectation crashes for lack of it, and its rule blocks."""
    if column := getattr(expectation, "column", None):
        return [column]
    return list(getattr(expectation, "column_list", ()))


def _bounds(expectation: Any) -> str:
    arguments = expectation.dict()
    bounds = []
    if (least := arguments.get("min_value")) is not None:
        bounds.append(f"{'above' if arguments.get('strict_min') else 'at least'} {least:g}")
    if (most := arguments.get("max_value")) is not None:
        bounds.append(f"{'below' if arguments.get('strict_max') else 'at most'} {most:g}")
    bounds += map(str, arguments.get("value_set", ()))
    if "regex" in arguments:
        bounds.append(arguments["regex"])
    if arguments.get("mostly", 1) < 1:
        bounds.append(f"in {arguments['mostly']:.0%} of rows")
    return ", ".join(bounds)
