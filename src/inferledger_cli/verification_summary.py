"""What ``verify`` prints."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, Any

from inferledger_cli.output import printable, say

if TYPE_CHECKING:
    from inferledger.audit.verification.outcome import Discrepancy, Since, Verification

_MOST_PRINTED = 40
_MOST_CHANGES = 8
_MEANINGS = {
    "mismatch": ("mismatch", "mismatches"),
    "differs": ("difference from what today's code gives", "differences from what today's code gives"),
    "unchecked": ("part unchecked", "parts unchecked"),
}
_STATUSES = {
    "unchanged": "is unchanged in release {release}",
    "changed": "has CHANGED",
    "removed": "was WITHDRAWN",
    "different": "is DIFFERENT in release {release}",
    "absent": "is ABSENT from release {release}",
}


def as_json(verification: "Verification", settle: list[str]) -> dict[str, object]:
    import msgspec

    opening = {"verdict": verification.verdict, "proven": verification.proven, "settle": settle}
    return opening | dict(msgspec.to_builtins(verification))


def print_summary(verification: "Verification", settle: list[str]) -> None:
    """``settle`` holds the commands that settle its differences."""
    if verification.since:
        lines = [line for since in verification.since for line in _since_lines(since)]
        say("\n  ".join(["Since the pack was made", *map(printable, lines)]) + "\n")
    say(printable(f"Verifying {verification.subject}") + (" (synthetic data)" if verification.synthetic else ""))
    _section("Sources", [f"{name}: {where}" for name, where in verification.sources.items()])
    _section("Checked", [f"{count:>9,} {what}" for what, count in verification.checked.items() if count])
    _section("Not covered", verification.not_covered)
    if verification.verdict == "inconclusive":
        _section("Proven", verification.proven)
    _print_problems(verification)
    _section("Read otherwise by today's code", list(_difference_lines(verification)))
    say("\n" + _verdict(verification))
    if verification.verdict == "inconclusive" and verification.differences:
        say(_advice(settle))


def describe(problem: "Discrepancy") -> str:
    lines = [f"{problem.kind.upper()} {problem.place()}", problem.message]
    if problem.path and problem.table:
        lines.append(f"source: {problem.path}" + (f":{problem.line}" if problem.line else ""))
    return "\n  ".join(map(printable, lines))


def _section(title: str, lines: list[str]) -> None:
    if lines:
        say("\n  ".join([f"\n{title}", *map(printable, lines)]))


def _since_lines(since: "Since") -> Iterator[str]:
    yield f"{since.result_id} {_STATUSES[since.status].format(release=since.release)}"
    for release_id, of_release in groupby(since.changes, key=lambda change: change["release_id"]):
        changes = sorted(
            of_release, key=lambda change: (change["table_name"] != "results", change["column_name"] != "score")
        )
        yield f"  release {release_id} of {changes[0]['published_at']:%Y-%m-%d} (cause: {changes[0]['cause']})"
        yield from (f"    {_change_in_words(change)}" for change in changes[:_MOST_CHANGES])
        if len(changes) > _MOST_CHANGES:
            yield f"    and {len(changes) - _MOST_CHANGES:,} more, which --json lists"


def _change_in_words(change: dict[str, Any]) -> str:
    if change["change_type"] != "changed":
        what = "the result" if change["table_name"] == "results" else f"a row of {change['table_name']}"
        return f"{change['change_type']} {what}"
    old, new = ("null" if change[side] is None else f"{change[side]:.100}" for side in ("old_value", "new_value"))
    return f"{change['table_name']}.{change['column_name']}: {old} -> {new}"


def _print_problems(verification: "Verification") -> None:
    """Each kind takes its turn, so that a flood of one hides no other."""
    kinds = ("mismatch", "unchecked")
    by_kind = ([problem for problem in verification.problems if problem.kind == kind] for kind in kinds)
    chosen = [problem for turn in zip_longest(*by_kind) for problem in turn if problem][:_MOST_PRINTED]
    for problem in sorted(chosen, key=lambda problem: kinds.index(problem.kind)):
        say("\n" + describe(problem))
    if more := sum(count for kind, count in verification.problem_counts.items() if kind in kinds) - len(chosen):
        say(f"\nand {more:,} more; --json lists up to 1,000 from each check")


def _difference_lines(verification: "Verification") -> Iterator[str]:
    """Every column that differs, with its count. Of many values, only each column's first is shown."""
    are_many = verification.problem_counts.get("differs", 0) > _MOST_PRINTED
    for subject, count in verification.differences.items():
        yield f"{subject}: {count:,}"
        examples = [each for each in verification.problems if each.kind == "differs" and each.subject() == subject]
        for example in examples[:1] if are_many else examples:
            yield f"    {example.row_key}: {example.message}" if example.row_key else f"    {example.message}"
    if are_many:
        yield "--json lists up to 1,000 of each."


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
    return f"INCONCLUSIVE: no mismatch, but {counts}.{offline}"


def _advice(settle: list[str]) -> str:
    if not settle:
        return (
            "The commit of the inferledger that made it is not recorded. To settle it, verify with that installation, "
            "or build the dataset again and read `inferledger diff`."
        )
    opening = "To settle it, verify with the inferledger that made it. In a clone of inferledger, run:"
    return "\n  ".join([opening, *map(printable, settle)])
