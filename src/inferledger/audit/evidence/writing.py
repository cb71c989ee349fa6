"""Writing an evidence pack."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from inferledger.audit.evidence.archive import MAX_PACK_BYTES, MAX_PACK_MEMBERS, source_member, write_archive
from inferledger.audit.evidence.pack import CONTENTS, PACK_FORMAT, PAGE, Contents, excerpt, packed_rows, rows_member
from inferledger.audit.evidence.page import page_version, render_page, results_with_caveats
from inferledger.audit.evidence.plan import Plan, PlanCheck, check_plan
from inferledger.audit.evidence.qualifiers import Row
from inferledger.audit.evidence.ratios import Ratio, lane_ratios
from inferledger.audit.evidence.verify_pack import verify_pack
from inferledger.audit.verification.origins import Locations, open_round
from inferledger.audit.verification.outcome import Verification
from inferledger.audit.verification.published import Published
from inferledger.errors import InferledgerError, SourceError, UsageError
from inferledger.release.dataset import Release
from inferledger.release.manifest import MANIFEST, RoundEntry, sha256
from inferledger.revision import revision
from inferledger.sources import Tree
from inferledger.styles import document_styles

MOST_RESULTS = 200


class PackedResult(NamedTuple):
    result_id: str
    caveats: str | None
    plan: list[PlanCheck]


class Evidence(NamedTuple):
    source_files: int
    sources: dict[str, str]
    results: list[PackedResult]
    ratios: list[Ratio]
    verification: Verification


def write_evidence(
    release: Release, result_ids: Sequence[str], out: Path, locations: Locations, plan: Plan
) -> Evidence:
    """The pack is verified before it takes its name, so one with a mismatch is never handed over."""
    _require_replaceable(out)
    published = _rows(release, list(dict.fromkeys(result_ids)))
    copies: dict[str, bytes] = {}
    sources = {}
    for name in published.rounds:
        try:
            tree, sources[name] = open_round(published, name, release.dataset.store, locations)
            copies.update(_copies(published, name, tree))
        except SourceError as error:
            raise SourceError(f"The files of {name} can't be read, so no pack is written. {error}") from error
    manifest = _json(excerpt(release.manifest, published.rounds))
    contents = Contents(
        pack_format=PACK_FORMAT,
        release=release.id,
        result_ids=list(published.result_ids or ()),
        retrieved=_retrieval_days(release, published),
        plan=plan,
        page_version=page_version(),
        package_commit=None if revision().is_modified else revision().commit,
        manifest_sha256=sha256(manifest),
    )
    page = render_page(published, contents, document_styles())
    members = {PAGE: page, CONTENTS: _json(contents), MANIFEST: manifest}
    for table, frame in published.tables.items():
        if (held := frame.drop(published.absent_columns[table])).width:
            members[rows_member(table)] = _json(held.to_dicts())
    verification = _write_verified(out, members | copies)
    results, systems = results_with_caveats(published), published.tables["systems"]
    packed = [_packed(plan, results.filter(result_id=name).row(0, named=True), systems) for name in contents.result_ids]
    return Evidence(len(copies), sources, packed, lane_ratios(results, systems, contents.result_ids), verification)


def _packed(plan: Plan, result: Row, systems: pl.DataFrame) -> PackedResult:
    system = systems.filter(system_key=result["system_key"]).row(0, named=True)
    return PackedResult(result["result_id"], result["caveats"], check_plan(plan, result, system))


def _require_replaceable(out: Path) -> None:
    if not out.exists():
        return
    if zipfile.is_zipfile(out):
        with zipfile.ZipFile(out) as archive:
            if CONTENTS in archive.namelist():
                return
    raise UsageError(f"{out} exists and is no evidence pack, so it is left alone. Give another --out.")


def _rows(release: Release, result_ids: list[str]) -> Published:
    if len(result_ids) > MOST_RESULTS:
        raise UsageError(f"A pack holds up to {MOST_RESULTS} results. Make several packs.")
    published = packed_rows(release, result_ids)
    files = published.tables["source_files"]
    if files["size_bytes"].sum() > MAX_PACK_BYTES * 0.9 or files.height > MAX_PACK_MEMBERS * 0.9:
        raise UsageError("These results' files are too many or too large for one pack. Make several packs.")
    return published


def _copies(published: Published, round_name: str, tree: Tree) -> Iterator[tuple[str, bytes]]:
    paths = published.rows("source_files", round_name)["path"].to_list()
    ids = tree.blob_ids(set(paths).intersection(tree.paths))
    tree.fetch(set(ids.values()))
    contents = {blob.id: blob.data for blob in tree.read(set(ids.values()))}
    for path in paths:
        if (data := contents.get(ids.get(path, ""))) is None:
            raise SourceError(f"{path} is not there. Give a source that has it with --source or --repo.")
        yield source_member(round_name, path), data


def _retrieval_days(release: Release, published: Published) -> dict[str, str]:
    days = {}
    for name, entry in published.rounds.items():
        for each in release.history():
            if each.manifest.rounds.get(name, RoundEntry()).inputs_digest != entry.inputs_digest:
                break
            days[name] = each.manifest.created_at[:10]
    return days


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def _write_verified(out: Path, members: dict[str, bytes]) -> Verification:
    draft = out.with_name(f".{out.name}.{os.getpid()}.tmp")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        try:
            write_archive(draft, members)
            verification = verify_pack(draft)
            if wrong := next((problem for problem in verification.problems if problem.kind == "mismatch"), None):
                raise InferledgerError(
                    f"The release doesn't agree with its sources, so no pack is written: {wrong.place()}: "
                    f"{wrong.message}. Run `inferledger verify` for the rest."
                )
            draft.replace(out)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InferledgerError(f"Can't write {out} ({error.strerror}). Give another --out.") from error
    return verification
