"""A comparison of two results, for people to read."""

from inferledger.analysis.caveats import NOT_VERIFIED
from inferledger.analysis.comparison import Comparison
from inferledger.schema import RESULTS, label_of
from inferledger_cli.output import cell, print_table, printable, say


def print_comparison(comparison: Comparison) -> None:
    a, b, ratios = comparison.a, comparison.b, comparison.ratios
    for label, row in (("A", a), ("B", b)):
        say(printable(f"{label}: {row['result_id']}" + (f" ({row['public_id']})" if row["public_id"] else "")))
    say()
    units = " against ".join(dict.fromkeys([a["score_unit"], b["score_unit"]]))
    direction = "" if a["higher_is_better"] or b["higher_is_better"] else " (lower is better)"
    labels = {name: _label(name) for name in ratios} | {"score": f"score, {units}{direction}"}
    print_table(
        ["", "A", "B", "A / B", "A against B"],
        [
            [label, a[name], b[name], ratio and float(f"{ratio:.4g}"), ratio and _percent(ratio).rjust(11)]
            for name, label in labels.items()
            if a[name] is not None or b[name] is not None
            for ratio in [ratios[name]]
        ],
    )
    if gap := comparison.token_gap:
        say(f"\nThe gap in tokens/s, {_percent(gap['tokens_per_second'])}, is the product of:")
        say(f"  {_percent(gap['throughput']):>8} in throughput (samples/s)")
        say(f"  {_percent(gap['generation_length']):>8} in generation length (tokens per sample)")
    say("\nWhat differs:" if comparison.differences else "\nNo qualifier differs.")
    width = max(map(len, comparison.differences), default=0)
    for name, values in comparison.differences.items():
        say(f"  {name:<{width}}  A: {cell(values['a'])}\n  {'':<{width}}  B: {cell(values['b'])}")
    say()
    for note in (*comparison.notes, NOT_VERIFIED):
        say(note)


def _label(name: str) -> str:
    """In lower case, and with the unit unless the label starts with it."""
    label, unit = label_of(name), RESULTS.column(name).unit or ""
    label = label[0].lower() + label[1:]
    return label if label.startswith(unit) else f"{label}, {unit}"


def _percent(ratio: float) -> str:
    return f"{ratio - 1:+,.1%}"
