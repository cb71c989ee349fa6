"""Publishing: immutable files, then the manifest, then one conditional swap of ``latest.json``."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from inferledger import __version__
from inferledger.errors import PrunedReleaseError
from inferledger.release.candidate import Candidate, RoundUpdate, kept_rounds, next_release
from inferledger.release.changes import changes_since
from inferledger.release.commit import commit, retrying_conflicts
from inferledger.release.datapackage import DATAPACKAGE, datapackage
from inferledger.release.dataset import Dataset, Release
from inferledger.release.gate import Validated, require_valid
from inferledger.release.housekeeping import discard_unfinished, head_to_build_on, require_same_kind, tidy
from inferledger.release.local_facts import set_aside
from inferledger.release.manifest import MANIFEST, Checks, FileEntry, Manifest, RoundFailure, seal, sha256, unsealed_id
from inferledger.release.parquet import to_parquet
from inferledger.release.validation import VALIDATION, Validation
from inferledger.revision import revision
from inferledger.rounds import ENDPOINTS
from inferledger.schema import ALL_TABLES, CHANGES, DERIVED_TABLES, FORMAT_VERSION
from inferledger.schema.frames import Tables
from inferledger.storage import ConflictError

Comparer = Callable[[Tables], Validated]
"""Computes and validates the comparison tables from all rounds' rows."""


class Publication(NamedTuple):
    release: Release | None
    """The latest release afterwards."""
    is_new: bool
    rebuilt: list[str]
    failures: dict[str, RoundFailure]


def publish(
    dataset: Dataset,
    updates: Sequence[RoundUpdate],
    failures: Sequence[RoundFailure] = (),
    *,
    compare: Comparer,
    synthetic: bool = False,
) -> Publication:
    """Make a release if anything changed. Rows get in only with a passing report for exactly those rows."""

    def attempt() -> Publication:
        """If another build publishes first, the next attempt starts again from its release."""
        with dataset.store.lock("publish"):
            pointer, parent = head_to_build_on(dataset)
            require_same_kind(dataset, parent, synthetic=synthetic)
            release = parent
            try:
                candidate = next_release(parent, updates, failures)
                if candidate.is_new:
                    discard_unfinished(dataset)  # First, since it may be what fills the disk.
                    candidate.rounds = set_aside(dataset.store, candidate.rounds)
                    release = commit(dataset, pointer, *_release_files(candidate, compare, synthetic=synthetic))
            except PrunedReleaseError as error:
                if dataset.head()[0] == pointer:
                    raise
                raise ConflictError("Another build published, and the parent release was pruned.") from error
            tidy(dataset)
        return Publication(release, candidate.is_new, sorted(candidate.accepted), candidate.failures)

    return retrying_conflicts(dataset)(attempt)


def _release_files(candidate: Candidate, compare: Comparer, *, synthetic: bool) -> tuple[str, dict[str, bytes]]:
    parent = candidate.parent
    comparisons = compare(candidate.tables)
    require_valid(comparisons, DERIVED_TABLES)
    frames = {**candidate.tables, **comparisons.tables, **candidate.curve_tables}
    frames[CHANGES.name] = changes_since(parent, frames, candidate.rounds, rebuilt=candidate.accepted)
    names = [name for name in ALL_TABLES if name in frames]
    with ThreadPoolExecutor(4) as pool:
        written = pool.map(lambda name: to_parquet(ALL_TABLES[name], frames[name]), names)
    files = {f"{name}.parquet": data for name, data in zip(names, written, strict=True)}
    rows = {f"{name}.parquet": frame.height for name, frame in frames.items()}

    kept_reports = parent.validation().parts if parent and kept_rounds(parent, candidate.accepted) else {}
    reports = kept_reports | {name: rows.report for name, rows in candidate.accepted.items()}
    rounds = {name: entry for name, entry in candidate.rounds.items() if name != ENDPOINTS}
    of_rounds = {name: reports[name] for name in rounds if name in reports}
    validation = Validation(of_rounds, comparisons.report, reports.get(ENDPOINTS))
    outcomes = [rule.passed for report in (*reports.values(), comparisons.report) for rule in report.rules]
    files[VALIDATION] = msgspec.json.format(msgspec.json.encode(validation)) + b"\n"
    entries = {name: FileEntry(sha256(data), len(data), rows.get(name)) for name, data in files.items()}
    package = files[DATAPACKAGE] = datapackage(entries, candidate.rounds, synthetic=synthetic)
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        release=unsealed_id(parent.manifest.sequence + 1 if parent else 1),
        created_at=datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z"),
        parent=parent.id if parent else None,
        parent_manifest_sha256=sha256(parent.manifest_bytes) if parent else None,
        synthetic=synthetic,
        package_version=__version__,
        package_commit=revision().commit,
        package_modified=revision().is_modified,
        checks=Checks(passed=outcomes.count(True), warned=outcomes.count(False)),
        rounds=rounds,
        endpoints=candidate.rounds.get(ENDPOINTS),
        files=entries | {DATAPACKAGE: FileEntry(sha256(package), len(package))},
    )
    release_id, files[MANIFEST] = seal(manifest)
    return release_id, files
