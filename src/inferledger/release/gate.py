"""What stands between rows and a release. A Dagster check blocks only its own run, so publishing asks again."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from inferledger.errors import RoundError
from inferledger.release.manifest import RoundEntry
from inferledger.release.validation import Verdict
from inferledger.schema import Table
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


def require_no_shrinkage(before: RoundEntry | None, results: int) -> None:
    if before and results < before.results - int(before.results * MOST_SHRINKAGE):
        raise RoundError(
            f"The round would shrink from {before.results:,} results to {results:,}. Check the source and, if it is "
            "right, build with --allow-shrink, or set allow_shrink in the run's config."
        )
