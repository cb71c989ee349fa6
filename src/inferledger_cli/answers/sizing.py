"""A sizing, for people to read."""

from collections.abc import Sequence
from typing import Any

from inferledger.analysis.budget import USER_SPEED
from inferledger.analysis.sizing import Sizing
from inferledger_cli.answers.parts import (
    Writer,
    aligned,
    doubt_marks,
    note_on,
    print_closing,
    print_columns,
    print_headline,
)
from inferledger_cli.output import say

_SPEEDS = {"ttft_p99_ms": "TTFT ms", "tpot_p99_ms": "TPOT ms", USER_SPEED: "tok/s/user", "latency_p99_ms": "latency ms"}
_Run = dict[str, Any]
_Columns = dict[str, Sequence[object]]


def print_sizing(sizing: Sizing, *, verbose: bool) -> None:
    print_headline(sizing.summary)
    if fleets := sizing.rows.filter("qualifies").to_dicts():
        _print_runs(fleets, _fleet_columns(sizing, fleets, verbose), verbose)
    if misses := sizing.rows.filter(qualifies=False).to_dicts():
        if fleets:
            say("No measured run is within the budget for these, though one that was tuned for it might be:\n")
        _print_runs(misses, {"nearest miss": [run["nearest_miss"] for run in misses]}, verbose)
    print_remarks(sizing, say, verbose=verbose)


def print_remarks(sizing: Sizing, write: Writer, *, verbose: bool) -> None:
    kept = 0 if sizing.rows.is_empty() else None
    print_closing(sizing.notes, write, verbose=verbose, left_out=sizing.left_out, kept=kept)


def _fleet_columns(sizing: Sizing, fleets: list[_Run], verbose: bool) -> _Columns:
    figures = {"fleet_capacity": sizing.load.unit, **{name: _SPEEDS[name] for name in _speeds(sizing)}}
    has_token_costs = any(run["cost_per_million_tokens"] for run in fleets)
    unit_costs = {"cost_per_million_tokens": "cost/M tok"}
    if verbose or not has_token_costs:
        unit_costs["cost_per_thousand_samples"] = "cost/k samples"

    def numbers(headings: dict[str, str]) -> _Columns:
        return {heading: aligned(heading, [run[name] for run in fleets], 3) for name, heading in headings.items()}

    return {
        "needed": [run["accelerators_needed"] for run in fleets],
        "systems": [f"{run['systems_needed']:,} x {run['accelerator_count']}" for run in fleets],
        "memory GB": [run["fleet_memory_gb"] and round(run["fleet_memory_gb"]) for run in fleets],
        **numbers(figures),
        "cost/h": aligned("cost/h", [run["cost_per_hour"] for run in fleets]),
        **numbers(unit_costs),
        **numbers({"accelerators_pro_rata": "pro rata"} if verbose else {}),
    }


def _speeds(sizing: Sizing) -> list[str]:
    """Those that the budget is about, and what a user feels: of a model that streams, the wait and then the pace."""
    budgeted = {limit.column for limit in sizing.budget}
    if sizing.rows["ttft_p99_ms"].is_null().all():
        felt = {"latency_p99_ms"}
    else:
        felt = {"ttft_p99_ms", "tpot_p99_ms" if "tpot_p99_ms" in budgeted else USER_SPEED}
    return [name for name in _SPEEDS if name in budgeted | felt]


def _print_runs(runs: list[_Run], figures: _Columns, verbose: bool) -> None:
    print_columns(
        {
            "": doubt_marks(runs),
            "accelerator": [run["accelerator_short_name"] for run in runs],
            **figures,
            "measured in": [f"{run['round']} {run['scenario']}" for run in runs],
            "note": [note_on(run) for run in runs],
            "result": [run["result_id"] if verbose else None for run in runs],
        }
    )
    say()
