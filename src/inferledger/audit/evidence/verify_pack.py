"""Verifying an evidence pack. It takes no dataset and no network."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import polars as pl

from inferledger.audit.evidence.archive import SUMS, Archive, PackError, open_archive, source_member
from inferledger.audit.evidence.pack import CONTENTS, PAGE, Contents, read_contents, rows_member
from inferledger.audit.evidence.page import page_version, render_page
from inferledger.audit.evidence.page_styles import styles_for
from inferledger.audit.evidence.since import check_against_dataset
from inferledger.audit.verification.consistency import check_consistency
from inferledger.audit.verification.origins import CopiedTree, Locations, OpenedRound, listing_of, open_repository
from inferledger.audit.verification.outcome import Discrepancy, Verification, in_row
from inferledger.audit.verification.published import Published, admit
from inferledger.audit.verification.verify import check_rounds
from inferledger.audit.verification.versions import as_commit, commit_of_pack_format, first_columns
from inferledger.errors import DamagedReleaseError
from inferledger.release.dataset import Release
from inferledger.release.manifest import MANIFEST, decode_manifest, is_sealed, sha256
from inferledger.schema import ROUND_TABLES, SOURCE_FILES, Table
from inferledger.schema.frames import polars_schema

_Rows = list[dict[str, str | int | float | bool | None]]


def verify_pack(path: Path, locations: Locations | None = None, latest: Release | None = None) -> Verification:
    """A round that ``locations`` insists on is read from there, which shows that the pack's copies are upstream's.

    ``latest`` is a dataset's release, up to which the packed results are followed.
    """
    with open_archive(path) as archive:
        contents = read_contents(archive)
        verification = Verification(f"{path}, a pack from release {contents.release}", contents.release)
        archive.check_sums(verification)
        published = _read_rows(archive, contents, verification)
        verification.synthetic = published.manifest.synthetic
        verification.made_by = published.made_by() | {PAGE: _commit_that_wrote(contents)}
        _check_copies(archive, published, verification)
        check_consistency(published, verification)

        def open_files(name: str) -> OpenedRound:
            if locations and locations.insists(name):
                return open_repository(locations.of(name), published.rounds[name].commit, locations.cache)
            tree = CopiedTree(*listing_of(published, name), lambda path, _: archive.read(source_member(name, path)))
            return OpenedRound(tree, "the copies in the pack")

        check_rounds(published, open_files, verification, lambda _: None)
        _check_page(archive, published, contents, verification)
    if latest:
        check_against_dataset(published, latest, verification)
    else:
        verification.not_covered.append(
            f"Whether release {contents.release} holds these rows, and what has happened to them since: add --dataset."
        )
    return verification


def _commit_that_wrote(contents: Contents) -> str | None:
    """A pack from before ``package_commit`` is known by its format, since each release had its own."""
    return commit_of_pack_format(contents.pack_format) or as_commit(contents.package_commit)


def _read_rows(archive: Archive, contents: Contents, verification: Verification) -> Published:
    data = archive.require(MANIFEST)
    try:
        manifest = decode_manifest(contents.release, data)
    except DamagedReleaseError as error:
        raise PackError(archive.path, f"{MANIFEST} is damaged, or not that of release {contents.release}") from error
    if contents.pack_format >= 3:
        if sha256(data) != contents.manifest_sha256:
            verification.add(
                Discrepancy("mismatch", f"it doesn't have the hash that {CONTENTS} records", path=MANIFEST)
            )
    elif not is_sealed(contents.release, data):
        verification.add(
            Discrepancy("mismatch", "it is not the manifest that the release's id was made from", path=MANIFEST)
        )
    held = [table for table in ROUND_TABLES if first_columns(table.name) or rows_member(table.name) in archive.names]
    frames = {table.name: _frame(archive, table) for table in held}
    published = replace(admit(manifest, ROUND_TABLES, frames, verification), result_ids=contents.result_ids)
    if contents.pack_format == 1 and "caveats" not in published.absent_columns["results"]:
        verification.add(Discrepancy("mismatch", "it gives format 1, and the rows are of a later one", path=CONTENTS))
    for name in sorted(set(contents.result_ids).difference(published.tables["results"]["result_id"])):
        verification.add(
            Discrepancy("mismatch", f"{CONTENTS} names it, and the pack has no such row", None, "results", name)
        )
    return published


def _frame(archive: Archive, table: Table) -> pl.DataFrame:
    name, schema = rows_member(table.name), polars_schema(table)
    try:
        rows: list[dict[str, Any]] = msgspec.json.decode(archive.require(name), type=_Rows)
        columns = list(rows[0] if rows else schema)
        if any(row.keys() != rows[0].keys() for row in rows):
            raise ValueError("its rows have different columns")
        return pl.DataFrame(
            [pl.Series(column, [row[column] for row in rows], schema.get(column)) for column in columns]
        )
    except (
        msgspec.DecodeError,
        ValueError,
        TypeError,
        OverflowError,
        RecursionError,
        pl.exceptions.PolarsError,
    ) as error:
        reason = str(error).partition("\n")[0]
        raise PackError(archive.path, f"{name} can't be read ({reason})") from error


def _check_copies(archive: Archive, published: Published, verification: Verification) -> None:
    """``SHA256SUMS`` can be written again by anyone; the rows' hashes are what upstream can confirm."""
    accounted_for = {SUMS, CONTENTS, PAGE, MANIFEST, *(rows_member(table.name) for table in ROUND_TABLES)}
    for file in published.tables["source_files"].drop_nulls(["round", "path"]).to_dicts():
        accounted_for.add(name := source_member(file["round"], file["path"]))
        if (data := archive.read(name)) is None or sha256(data) != file["sha256"]:
            fault = "is missing" if data is None else "doesn't have this hash"
            verification.add(in_row(SOURCE_FILES, file, "sha256", f"the pack's copy {fault}"))
    for name in sorted(archive.names - accounted_for):
        verification.add(Discrepancy("mismatch", "no row accounts for this file", path=name))


def _check_page(archive: Archive, published: Published, contents: Contents, verification: Verification) -> None:
    page = archive.read(PAGE) or b""
    try:
        expected = render_page(published, contents, styles_for(page)).split(b"\n")
    except (jinja2.TemplateError, pl.exceptions.PolarsError, LookupError, TypeError, AttributeError):
        verification.add(Discrepancy("unchecked", "no page can be made from these rows", path=PAGE))
        return
    verification.checked["page against the rows"] += 1
    if (actual := page.split(b"\n")) == expected:
        return
    line = next((n for n, pair in enumerate(zip(actual, expected, strict=False), 1) if pair[0] != pair[1]), len(actual))
    message = f"from line {line}, it is not the page that the rows give"
    if contents.page_version == page_version():
        verification.add(Discrepancy("mismatch", message, path=PAGE, line=line))
    else:
        verification.add(
            Discrepancy("differs", f"{message} (made by another version of inferledger)", path=PAGE, line=line)
        )
