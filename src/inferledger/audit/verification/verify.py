"""Verifying a release, or one result of it."""

from collections.abc import Callable

from inferledger.audit.verification.consistency import check_consistency, check_primary_rows
from inferledger.audit.verification.curves import check_curves
from inferledger.audit.verification.derived_tables import check_changes, check_comparisons
from inferledger.audit.verification.origins import CopiedTree, Locations, OpenedRound, open_round
from inferledger.audit.verification.outcome import Discrepancy, Verification
from inferledger.audit.verification.published import Published, admit
from inferledger.audit.verification.recompute import Recomputation
from inferledger.audit.verification.release_files import check_chain, read_tables
from inferledger.audit.verification.source_lines import check_sources
from inferledger.errors import SourceError
from inferledger.release.dataset import Release
from inferledger.release.gate import counted_tables
from inferledger.rounds import ENDPOINTS
from inferledger.schema import ALL_TABLES, TABLES

Progress = Callable[[str], None]


def verify_release(
    release: Release,
    locations: Locations | None,
    result_id: str | None = None,
    progress: Progress = lambda _: None,
) -> Verification:
    """With no ``locations``, no source is read. ``Locations()`` stands for those that the release records.

    A ``result_id`` of ``endpoints`` stands for all of Endpoints' tables, and no others.
    """
    subject = f"{result_id} in release {release.id}" if result_id else f"release {release.id}"
    verification = Verification(subject, release.id, release.manifest.synthetic, offline=locations is None)
    check_chain(release, verification)
    if (frames := read_tables(release, verification)) is None:
        return verification
    declared = ALL_TABLES if ENDPOINTS in Published(release.manifest).parts else TABLES
    published = admit(release.manifest, list(declared.values()), frames, verification)
    del frames
    if result_id == ENDPOINTS:
        verification.made_by = {ENDPOINTS: published.made_by()[ENDPOINTS]}
        check_curves(published, release.dataset.store, locations, verification)
        return verification
    if result_id:
        check_primary_rows(published.tables["results"], [result_id], verification)
        published = published.narrowed([result_id])
    else:
        _check_counts(published, verification)
    verification.made_by = published.made_by()
    check_consistency(published, verification)
    if locations:
        store = release.dataset.store
        check_rounds(published, lambda name: open_round(published, name, store, locations), verification, progress)
    if ENDPOINTS in published.parts:
        check_curves(published, release.dataset.store, locations, verification)
    if not result_id:
        check_comparisons(published, verification)
        check_changes(release, published, verification)
    return verification


def check_rounds(
    published: Published, open_files: Callable[[str], OpenedRound], verification: Verification, progress: Progress
) -> None:
    """First without the parsers, then with them."""
    recomputation = Recomputation(published, verification)
    copied = []
    for name in published.rounds:
        progress(f"Checking {name} against its source")
        try:
            tree, verification.sources[name] = open_files(name)
            copied += [name] if isinstance(tree, CopiedTree) else []
            if check_sources(published, name, tree, verification):
                recomputation.add_round(name, tree)
        except SourceError as error:
            verification.add(Discrepancy("unchecked", str(error), name))
    recomputation.compare()
    if copied and not verification.synthetic:
        verification.not_covered.append(
            f"Whether the copied files of {', '.join(copied)} are upstream's: add --source to check them against it."
        )
    if published.result_ids is not None:
        verification.not_covered.append(
            "What depends on other results: which row is_primary, and the findings that compare."
        )


def _check_counts(published: Published, verification: Verification) -> None:
    for name, entry in (published.manifest.rounds | published.parts).items():
        for field, table in counted_tables(name).items():
            rows = published.tables[table] if name == ENDPOINTS else published.rows(table, name)
            if (found := rows.height) != (count := getattr(entry, field)):
                verification.add(
                    Discrepancy("mismatch", f"it has {found} rows of {name}, not the manifest's {count}", name, table)
                )
