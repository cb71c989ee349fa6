"""A comparison of two results, for people to read."""

from inferledger.analysis.comparison import Comparison
from inferledger.analysis.qualifiers import CONFIGURATION
from inferledger.analysis.wording import change_in_percent, plain_value
from inferledger_cli.answers.parts import print_closing, print_columns, print_headline
from inferledger_cli.output import cell, say, wrapped

_INCIDENTAL = ("run_started_at", "loadgen_version", "target_samples_per_second", "min_duration_ms")
"""Qualifiers in which nearly any two runs differ. Their values wait for --verbose."""
_SIDE_WIDTH = 42
"""The longest value that stands beside the other result's, and not above it."""


def print_comparison(comparison: Comparison, *, verbose: bool) -> None:
    print_headline(comparison.headline)
    for label, row in (("A", comparison.a), ("B", comparison.b)):
        say(wrapped(f"{label}: {row['result_id']}" + (f" ({row['public_id']})" if row["public_id"] else "")))
    say()
    print_columns(comparison.figure_columns())
    if gap := comparison.token_gap:
        say(f"\nThe gap in tokens/s, {change_in_percent(gap['tokens_per_second'])}, is the product of:")
        say(f"  {change_in_percent(gap['throughput']):>8} in throughput (samples/s)")
        say(f"  {change_in_percent(gap['generation_length']):>8} in generation length (tokens per sample)")
    _print_differences(comparison, verbose=verbose)
    _print_shared_configuration(comparison)
    say()
    print_closing(comparison.notes, say, verbose=verbose)


def _print_differences(comparison: Comparison, *, verbose: bool) -> None:
    say("\nWhat differs:" if comparison.differences else "\nNo qualifier differs.")
    shown = {name: values for name, values in comparison.differences.items() if verbose or name not in _INCIDENTAL}
    width = max(map(len, shown), default=0)
    for name, values in shown.items():
        a, b = ("not stated" if values[side] is None else cell(values[side]) for side in "ab")
        if max(len(a), len(b)) <= _SIDE_WIDTH:
            say(f"  {name:<{width}}  A: {a:<{_SIDE_WIDTH}} B: {b}")
            continue
        for label, text in ((name, f"A: {a}"), ("", f"B: {b}")):
            say(wrapped(f"  {label:<{width}}  {text}", hang=" " * (width + 7)))
    if rest := [name for name in comparison.differences if name not in shown]:
        say(f"  and, with --verbose: {', '.join(rest)}")


def _print_shared_configuration(comparison: Comparison) -> None:
    a, b = comparison.a, comparison.b
    shared = [f"{name} {plain_value(a[name])}" for name in CONFIGURATION if a[name] is not None and a[name] == b[name]]
    if shared:
        say(wrapped(f"Configured alike: {', '.join(shared)}."))
