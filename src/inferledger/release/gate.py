"""What stands between rows and a release. A Dagster check blocks only its own run, so publishing asks again."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from inferledger.errors import RoundError
from inferledger.release.manifest import RoundEntry
from inferledger.release.validation import Verdict
from inferledger.rounds import ENDPOINTS
from inferledger.schema import CURVE_TABLES, ROUND_TABLES, Table
from inferledger.schema.frames import Tables

MOST_SHRINKAGE = 0.05


class Validated(NamedTuple):
    tables: Tables
    report: Verdict


def rows_digest(tables: Tables) -> str:
    """A hash of the tables' columns and rows. It is stable within one version of Polars."""
    digest = hashlib.sha256()
    for name, frame in sorted(tables.items()):
        digest.update(repr((name, frame.height, frame.schema)).encode())
        if frame.height:
            digest.update(frame.hash_rows().to_numpy().tobytes())
    return digest.hexdigest()


def require_valid(validated: Validated, expected: Sequence[Table]) -> None:
    tables, report = validated
    if set(tables) != {table.name for table in expected}:
        raise RoundError(f"The tables are {sorted(tables)}, not those of the schema.")
    if (expected and not report.rules) or report.rows_digest != rows_digest(tables):
        raise RoundError("These rows have not been validated: the report is of other rows. Build the round again.")
    require_passing(report)


def require_passing(report: Verdict) -> None:
    if report.blockers:
        raise RoundError("Validation failed. " + " | ".join(rule.explain() for rule in report.blockers))


def tables_of_part(name: str) -> Sequence[Table]:
    """The tables that a round, or Endpoints, has rows in."""
    return CURVE_TABLES if name == ENDPOINTS else ROUND_TABLES


def counted_tables(name: str) -> dict[str, str]:
    """For each count in the manifest's entry of a round, or of Endpoints, the table that it counts."""
    if name == ENDPOINTS:
        return {"results": "curves", "findings": "curve_findings"}
    return {"results": "results", "findings": "findings"}


def require_no_shrinkage(name: str, before: RoundEntry | None, tables: Tables) -> None:
    """Endpoints' results are few, and are withdrawn or expire as a matter of course, so it may lose all but one."""
    had, results = before.results if before else 0, tables[counted_tables(name)["results"]].height
    fewest = min(had, 1) if name == ENDPOINTS else had - int(had * MOST_SHRINKAGE)
    if results < fewest:
        raise RoundError(
            f"{'It' if name == ENDPOINTS else 'The round'} would shrink from {had:,} results to {results:,}. Check the "
            "source and, if it is right, build with --allow-shrink, or set allow_shrink in the run's config."
        )
