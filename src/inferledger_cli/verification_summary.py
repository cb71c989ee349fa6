"""What ``verify`` prints."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from inferledger_cli.output import printable, say

if TYPE_CHECKING:
    from inferledger.audit.verification.outcome import Discrepancy, Verification

_MOST_PRINTED = 40
_MEANINGS = {
    "mismatch": ("mismatch", "mismatches"),
    "differs": ("difference from what today's code gives", "differences from what today's code gives"),
    "unchecked": ("part unchecked", "parts unchecked"),
}


def as_json(verification: "Verification") -> dict[str, object]:
    import msgspec

    return {"verdict": verification.verdict, **msgspec.to_builtins(verification)}


def print_summary(verification: "Verification") -> None:
    say(printable(f"Verifying {verification.subject}") + (" (synthetic data)" if verification.synthetic else ""))
    _section("Sources", [f"{name}: {where}" for name, where in verification.sources.items()])
    _section("Checked", [f"{count:>9,} {what}" for what, count in verification.checked.items() if count])
    _section("Not covered", verification.not_covered)
    # Each kind takes its turn, so that a flood of one hides no other.
    by_kind = ([problem for problem in verification.problems if problem.kind == kind] for kind in _MEANINGS)
    chosen = [problem for turn in zip_longest(*by_kind) for problem in turn if problem][:_MOST_PRINTED]
    for problem in sorted(chosen, key=lambda problem: list(_MEANINGS).index(problem.kind)):
        say("\n" + describe(problem))
    if more := sum(verification.problem_counts.values()) - len(chosen):
        say(f"\nand {more:,} more; --json lists up to 1,000 from each check")
    say("\n" + _verdict(verification))


def describe(problem: "Discrepancy") -> str:
    lines = [f"{problem.kind.upper()} {problem.place()}", problem.message]
    if problem.path and problem.table:
        lines.append(f"source: {problem.path}" + (f":{problem.line}" if problem.line else ""))
    return "\n  ".join(map(printable, lines))


def _section(title: str, lines: list[str]) -> None:
    if lines:
        say("\n  ".join([f"\n{title}", *map(printable, lines)]))


def _verdict(verification: "Verification") -> str:
    counts = ", ".join(
        f"{count:,} {_MEANINGS[kind][count != 1]}" for kind, count in verification.problem_counts.items()
    )
    offline = (
        " Offline: only the release's own files were checked, and no source was read." if verification.offline else ""
    )
    if verification.verdict == "passed":
        return "PASSED." + (offline or " Every value checked is what its source gives.")
    if verification.verdict == "failed":
        return f"FAILED: {counts}.{offline}"
    advice = (
        " To settle a difference, verify with the inferledger that made the release, or build again and run diff."
        if "differs" in verification.problem_counts
        else ""
    )
    return f"INCONCLUSIVE: no mismatch, but {counts}.{offline}{advice}"
