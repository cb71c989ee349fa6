"""Telling MLCommons' rounds from private trees that were built in as rounds."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from inferledger.catalog.rounds import known_rounds
from inferledger.catalog.submission_rules import publishes_table
from inferledger.errors import DamagedReleaseError, PrunedReleaseError
from inferledger.release.dataset import Release
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS, repository_name, round_number
from inferledger.schema import CHANGES, CURVES, RESULTS
from inferledger.schema.ids import WHOLE_ROW

_STATUS = "official_status"
_FACTS = ["round", _STATUS, "submitter"]


class Unofficial(NamedTuple):
    release_id: str
    """The newest release in which the round is."""
    reason: str


def unofficial_rounds(release: Release) -> dict[str, str]:
    """Each round that doesn't look like one of MLCommons', with the reason. A private tree has no official table."""
    statuses = release.table("results", _FACTS).unique()
    names = sorted(set(statuses["round"]), key=round_number)
    reasons = {name: _why_unofficial(name, release.manifest.rounds[name], statuses) for name in names}
    return {name: reason for name, reason in reasons.items() if reason}


def unofficial_in_history(release: Release) -> dict[str, Unofficial]:
    """The rounds that are unofficial in this release or any earlier one, wholly or for one submitter's results."""
    found: dict[str, Unofficial] = {}
    judged: set[tuple[str, str | None, str | None]] = set()
    child = None
    for each in release.history():
        entries = {
            name: entry
            for name, entry in each.manifest.rounds.items()
            if entry.inputs_digest and (name, entry.inputs_digest, entry.repository) not in judged
        }
        if entries:
            statuses, is_whole = _statuses(each, child)
            for name, reason in _reasons(entries, statuses).items():
                found.setdefault(name, Unofficial(each.id, reason))
            if is_whole:
                judged |= {(name, entry.inputs_digest, entry.repository) for name, entry in entries.items()}
        if doubt := why_endpoints_unofficial(each):
            found.setdefault(ENDPOINTS, Unofficial(each.id, doubt))
        child = each
    return found


def why_endpoints_unofficial(release: Release) -> str | None:
    """Endpoints has no table of official results, so only its source's name and its submitters can tell."""
    entry, usual_name = release.manifest.endpoints, repository_name(ENDPOINTS)
    if entry is None or not entry.inputs_digest or usual_name in (entry.repository or "").lower():
        return None
    with suppress(PrunedReleaseError, DamagedReleaseError):
        if release.stored_rows(CURVES)["submitter"].n_unique() > 1:
            return None
    return f"its source is not called {usual_name}, and may hold one submitter's own results"


def _reasons(entries: Mapping[str, RoundEntry], statuses: pl.DataFrame) -> dict[str, str]:
    reasons = {
        name: _why_unofficial(name, entry, statuses) or _why_partly_private(name, entry, statuses)
        for name, entry in entries.items()
    }
    return {name: reason for name, reason in reasons.items() if reason}


def _is_from_mlcommons(name: str, entry: RoundEntry) -> bool:
    return (entry.repository or "").lower() == f"mlcommons/inference_results_{name}"


def _why_unofficial(name: str, entry: RoundEntry, statuses: pl.DataFrame) -> str | None:
    if _is_from_mlcommons(name, entry):
        return None
    usual_name = f"inference_results_{name}"
    has_usual_name = usual_name in (entry.repository or "").lower()
    submitters_without_table = statuses.filter(round=name, official_status="no_table").height
    if submitters_without_table and publishes_table(name):
        return "its source has no table of official results"
    if not has_usual_name and name not in known_rounds():
        return f"it is no known round, and its source is not called {usual_name}"
    if not has_usual_name and submitters_without_table == 1:
        return f"it has one submitter, and its source is not called {usual_name}"
    return None


def _why_partly_private(name: str, entry: RoundEntry, statuses: pl.DataFrame) -> str | None:
    """A copy of a real round with one's own results added. The questions leave those out one by one."""
    if _is_from_mlcommons(name, entry):
        return None
    is_unlisted = (pl.col(_STATUS) == "absent").all().over("submitter")
    unlisted = statuses.filter(round=name).filter(is_unlisted)["submitter"].sort()
    return f"its table of official results has no result of {', '.join(unlisted)}" if len(unlisted) else None


def _statuses(release: Release, child: Release | None) -> tuple[pl.DataFrame, bool]:
    """With whether they are of all its results. Of a pruned release, only what the changes quote is left."""
    try:
        return release.scan_stored(RESULTS.name).select(_FACTS).unique().collect(), True
    except (PrunedReleaseError, DamagedReleaseError):
        quoted = [pl.DataFrame(schema=dict.fromkeys(_FACTS, pl.String))]
    for each, side in ((release, "new_value"), (child, "old_value")):
        with suppress(DamagedReleaseError):  # A site leaves a damaged file out.
            quoted += [_quoted_statuses(each, side)] if each else []
    return pl.concat(quoted).unique(), False


def _quoted_statuses(release: Release, side: str) -> pl.DataFrame:
    changes = release.stored_rows(CHANGES).filter(
        pl.col("column_name").is_in([WHOLE_ROW, _STATUS]), pl.col(side).is_not_null(), table_name=RESULTS.name
    )
    in_whole_row = pl.col(side).str.json_path_match(f"$.{_STATUS}")
    status = pl.when(column_name=WHOLE_ROW).then(in_whole_row).otherwise(side)
    return changes.select("round", status.alias(_STATUS), submitter=pl.col("row_key").str.split("/").list.get(2))
