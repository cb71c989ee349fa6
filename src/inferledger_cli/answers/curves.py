"""The best points of MLPerf Endpoints' curves, for people to read."""

from collections.abc import Sequence

import polars as pl

from inferledger.analysis.budget import USER_SPEED
from inferledger.analysis.curves.answer import MISSES, Curves, hardware_of
from inferledger.analysis.curves.points import PER_ACCELERATOR, PER_KW, TOTAL
from inferledger.analysis.wording import counted
from inferledger_cli.answers.parts import Writer, aligned, doubt_marks, print_closing, print_columns, print_headline
from inferledger_cli.output import say, wrapped

_FIGURES = {USER_SPEED: "tok/s/user", TOTAL: "tok/s", PER_ACCELERATOR: "per accel"}
_DETAILS = {PER_KW: "per kW", "ttft_p90_ms": "p90 TTFT ms"}
_COSTS = {"cost_per_hour": "cost/h", "cost_per_million_tokens": "cost/M tok"}


def print_curves(answer: Curves, *, verbose: bool) -> None:
    print_headline(answer.summary)
    is_split = pl.concat([answer.rows["comparison"], answer.misses["comparison"]]).n_unique() > 1
    for points in answer.rows.partition_by("comparison", maintain_order=True):
        if is_split:
            say(wrapped(f"{points['comparison'][0]}:"))
        _print_points(points, verbose)
    if answer.misses.height:
        say(f"{MISSES}\n")
        _print_points(answer.misses, verbose)
    print_closing(answer.notes, say, verbose=verbose)


def print_remarks(answer: Curves, write: Writer, *, verbose: bool) -> None:
    """What the rows of ``--json`` don't say."""
    write(wrapped(answer.summary, hang=""))
    if answer.misses.height:
        write(f"Left out {counted(answer.misses.height, 'curve')} with no point that is that fast.")
    print_closing(answer.notes, write, verbose=verbose)


def _print_points(frame: pl.DataFrame, verbose: bool) -> None:
    points = frame.to_dicts()
    # Beside both the counts and the costs, there is no room for these.
    is_crowded = any(point.get("systems_needed") and point["cost_per_hour"] for point in points)
    details = {} if is_crowded and not verbose else _DETAILS

    def numbers(headings: dict[str, str]) -> dict[str, Sequence[object]]:
        return {text: aligned(text, [point.get(name) for point in points]) for name, text in headings.items()}

    print_columns(
        {
            "": doubt_marks(points),
            "organization": [point["organization"] for point in points],
            "hardware": [hardware_of(point) for point in points],
            "systems": [point.get("systems_needed") for point in points],
            "needed": [point.get("accelerators_needed") for point in points],
            "users": [point["concurrency"] for point in points],
            **numbers(_FIGURES | details | _COSTS),
            "system": [point["system_label"] for point in points],
            "note": ["; ".join(point["cautions"]) or None for point in points],
            "point": [point["point_dir"] if verbose else None for point in points],
        }
    )
    say()
