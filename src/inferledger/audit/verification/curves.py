"""Verifying the tables of MLPerf Endpoints, by the steps that verify a round."""

from collections.abc import Collection, Iterator

import polars as pl
from msgspec.structs import replace

from inferledger.audit.verification.comparing import TableCheck
from inferledger.audit.verification.consistency import check_point_consistency
from inferledger.audit.verification.origins import CopiedTree, Locations, open_files, unread_paths
from inferledger.audit.verification.outcome import Discrepancy, Verification
from inferledger.audit.verification.published import Published
from inferledger.audit.verification.source_lines import check_claims
from inferledger.build.snapshot import select_files
from inferledger.curate.curves.layout import submission_of
from inferledger.curate.curves.tables import Branch, curate_curves
from inferledger.curate.parsed_round import Origin, ParsedRound
from inferledger.curate.parsing import parse_layout
from inferledger.errors import SourceError
from inferledger.release.local_facts import with_local_facts
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS
from inferledger.schema.curves import CURVE_FILES, CURVE_FINDINGS, CURVE_LINEAGE, CURVE_TABLES
from inferledger.sources import Blob, Tree
from inferledger.sources.interface import ABSENT
from inferledger.storage import Store

_FROM_OTHER_BRANCHES = ("cohort", "caveats")


def check_curves(published: Published, store: Store, locations: Locations | None, verification: Verification) -> None:
    """With no ``locations``, no source is read."""
    entry = with_local_facts(store, ENDPOINTS, published.parts[ENDPOINTS])
    check_point_consistency(published.tables, list(entry.branches.values()), verification)
    if locations is None:
        return
    try:
        trees = _checked_trees(published, entry, store, locations, verification)
    except SourceError as error:
        verification.add(Discrepancy("unchecked", str(error), ENDPOINTS))
        return
    if trees:
        _recompute(published, entry, trees, verification)


def _checked_trees(
    published: Published, entry: RoundEntry, store: Store, locations: Locations, verification: Verification
) -> dict[str | None, Tree] | None:
    """Each commit's tree, with its files' hashes and its quoted values checked. None if a file was out of reach."""
    trees, is_whole = {}, True
    for name, commit in entry.branches.items():
        if commit not in trees:
            files = published.tables[CURVE_FILES.name].filter(pl.col("source_commit").eq_missing(commit))
            unread = _unread_paths(published, files, is_default=name is None)
            opened = open_files(ENDPOINTS, replace(entry, commit=commit), files, unread, store, locations)
            trees[commit] = opened.tree
            verification.sources[f"{ENDPOINTS} {name}" if name else ENDPOINTS] = opened.description
            claims = {CURVE_LINEAGE: published.tables[CURVE_LINEAGE.name]}
            is_whole &= check_claims(CURVE_FILES, files, claims, opened.tree, verification)
    return trees if is_whole else None


def _unread_paths(published: Published, files: pl.DataFrame, *, is_default: bool) -> list[str]:
    """What findings say that a branch holds besides its ``files``. A result with no file at all is the default's."""
    findings = published.tables[CURVE_FINDINGS.name]
    paths = [*unread_paths(findings), *(f"{point}/-" for point in findings["point_dir"].drop_nulls())]
    here, anywhere = (
        set(map(submission_of, each["path"].drop_nulls())) for each in (files, published.tables[CURVE_FILES.name])
    )
    return [
        path for path in paths if submission_of(path) in here or (is_default and submission_of(path) not in anywhere)
    ]


def _recompute(
    published: Published, entry: RoundEntry, trees: dict[str | None, Tree], verification: Verification
) -> None:
    parsed = {commit: _parse(published, entry, tree, verification) for commit, tree in trees.items()}
    expected = curate_curves(
        [
            Branch(name, Origin(ENDPOINTS, entry.repository or "", commit, entry.web_url), parsed[commit])
            for name, commit in entry.branches.items()
        ]
    )
    has_copies = any(isinstance(tree, CopiedTree) for tree in trees.values())
    if has_copies and not verification.synthetic:
        verification.not_covered.append(
            "Whether the copied files of Endpoints are upstream's, and all of them: add --source or --repo."
        )
    findings = published.tables[CURVE_FINDINGS.name]
    # Copies are listed only for the one place that a result was read from.
    lacks_other_places = has_copies and (bool(entry.cohorts) or "curve_filed_twice" in findings["code"])
    if lacks_other_places:
        verification.not_covered.append("Endpoints' cohorts, findings and caveats: they take the source itself.")
    check = TableCheck(published, verification, "the sources")
    for table in CURVE_TABLES:
        if not (lacks_other_places and table is CURVE_FINDINGS):
            ignored = _FROM_OTHER_BRANCHES if lacks_other_places else ()
            check.run(table, published.tables[table.name], expected[table.name], ignored)


def _parse(published: Published, entry: RoundEntry, tree: Tree, verification: Verification) -> ParsedRound:
    """The files that the build could not get stay out, or the rows could not be the same."""
    selection = select_files(ENDPOINTS, tree)
    findings = published.tables[CURVE_FINDINGS.name]
    lacked = set(findings.filter(code="file_unavailable")["path"]) if entry.unavailable_files else set()
    unread = {blob for path, blob in selection.blob_ids.items() if path in lacked}
    if found := unread.difference(selection.unavailable):
        message = f"{len(found)} files that the build could not get are there now. Build again"
        verification.add(Discrepancy("unchecked", message, ENDPOINTS))

    def read(wanted: Collection[str]) -> Iterator[Blob]:
        return (Blob(blob.id, 0, None, ABSENT) if blob.id in unread else blob for blob in tree.read(wanted))

    return parse_layout(selection.layout, selection.blob_ids, read)
