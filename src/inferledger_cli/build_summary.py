"""What ``build`` and ``demo`` say when they are done."""

from typing import TYPE_CHECKING

from inferledger.rounds import ENDPOINTS
from inferledger_cli.output import print_table, progress, say

if TYPE_CHECKING:
    from inferledger.release.manifest import RoundEntry
    from inferledger_pipelines.build import BuildOutcome


def _state(outcome: "BuildOutcome", name: str, status: str) -> str:
    if name in outcome.failures:
        return "failed"
    if name in outcome.rebuilt:
        return "built"
    return status if status != "ok" else "unchanged" if name in outcome.asked_for else "kept"


def as_json(outcome: "BuildOutcome") -> dict[str, object]:
    entries = outcome.release.manifest.rounds if outcome.release else {}
    endpoints = outcome.release.manifest.endpoints if outcome.release else None
    return {
        "release": outcome.release.id if outcome.release else None,
        "is_new": outcome.is_new,
        "rounds": {
            name: {
                "state": _state(outcome, name, e.status),
                "commit": e.commit,
                "results": e.results,
                "findings": e.findings,
            }
            for name, e in entries.items()
        },
        **({ENDPOINTS: _endpoints_as_json(outcome, endpoints)} if endpoints else {}),
        "failures": outcome.failures,
    }


def _endpoints_as_json(outcome: "BuildOutcome", entry: "RoundEntry") -> dict[str, object]:
    return {
        "state": _state(outcome, ENDPOINTS, entry.status),
        "commit": entry.commit,
        "cohorts": entry.cohorts,
        "curves": entry.results,
        "findings": entry.findings,
    }


def print_summary(outcome: "BuildOutcome") -> None:
    if outcome.release is None or (not outcome.is_new and set(outcome.asked_for) <= outcome.failures.keys()):
        return
    manifest = outcome.release.manifest
    print_table(
        ["round", "state", "commit", "results", "findings"],
        [
            [
                name,
                _state(outcome, name, entry.status),
                entry.commit and entry.commit[:12],
                entry.results,
                entry.findings,
            ]
            for name, entry in manifest.parts.items()
        ],
    )
    results, findings = (manifest.files[f"{name}.parquet"].rows or 0 for name in ("results", "findings"))
    what = f"{results:,} {'synthetic ' if manifest.synthetic else ''}results and {findings:,} findings"
    if curves := manifest.files.get("curves.parquet"):
        what += f", and {curves.rows:,} {'curve' if curves.rows == 1 else 'curves'} of MLPerf Endpoints"
    where = outcome.release.dataset.store.location
    if outcome.is_new:
        say(f"\nPublished release {manifest.release} in {where}: {what}.")
    else:
        say(f"\nNo new release. The latest in {where} is still {manifest.release}: {what}.")


def print_problems(outcome: "BuildOutcome") -> None:
    """Rounds that failed for one reason share one message."""
    from inferledger.release.local_facts import local_entries

    for name, entry in local_entries(outcome.release).items():
        if entry.status == "stale" and name not in outcome.failures:
            progress(f"Warning: {name} is stale. {entry.error}")
    for message in dict.fromkeys(outcome.failures.values()):
        names = ", ".join(name for name, other in outcome.failures.items() if other == message)
        progress(f"Error: {names}: {message}")
