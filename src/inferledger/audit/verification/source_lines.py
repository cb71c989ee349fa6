"""Checking that each published value stands on the source line that its row names.

This searches the line for the value's text and uses no parser, so it can check a release that any version made.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import polars as pl

from inferledger.audit.verification.origins import CopiedTree
from inferledger.audit.verification.outcome import ON_THEIR_LINES, Verification, in_row
from inferledger.audit.verification.published import Published
from inferledger.harness.power import read_columns
from inferledger.harness.text import decode, to_utf8, without_holes
from inferledger.release.manifest import sha256
from inferledger.schema import ACCURACY, COMPLIANCE, LATENCIES, LINEAGE, SOURCE_FILES, Table
from inferledger.sources import Tree

_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_JSON_DRESSING = re.compile(r"""[\s"'\\]""")
_NUMBER_GOES_ON = re.compile(r"[0-9]|\.[0-9]|[eE][-+]?[0-9]")


class _Claim(NamedTuple):
    """What a row says about the lines from ``line`` to ``line_end`` of a source file.

    Most rows say that the lines hold ``raw_text`` under ``log_key``. A row about power has a ``span_name`` instead. It
    says that the lines hold power readings, and that ``span_value`` is their sum or their count.
    """

    line: int
    line_end: int | None
    log_key: str | None
    raw_text: str | None
    span_name: str | None
    span_value: float | None
    span_note: str | None


def check_sources(published: Published, round_name: str, tree: Tree, verification: Verification) -> bool:
    tables = {table: published.rows(table.name, round_name) for table in (LINEAGE, LATENCIES, ACCURACY, COMPLIANCE)}
    return check_claims(SOURCE_FILES, published.rows(SOURCE_FILES.name, round_name), tables, tree, verification)


def check_claims(
    files_table: Table,
    listed: pl.DataFrame,
    tables: Mapping[Table, pl.DataFrame],
    tree: Tree,
    verification: Verification,
) -> bool:
    """Check each listed file's hashes, and find each value on its line. False if a file was out of reach."""
    files = listed.to_dicts()
    ids = tree.blob_ids({file["path"] for file in files}.intersection(tree.paths))
    tree.fetch(set(ids.values()))
    by_blob: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for file in files:
        if file["path"] in ids:
            by_blob[ids[file["path"]]].append(file)
        else:
            verification.add(in_row(files_table, file, "path", "the source has no such file"))

    rows = _claiming_rows(tables, ids)
    claims: dict[str, set[_Claim]] = defaultdict(set)
    for frame in rows.values():
        for blob, *fields in frame.select("blob", *_Claim._fields).unique().iter_rows():
            claims[blob].add(_Claim(*fields))
    is_whole, wrong = True, []
    for blob in tree.read(by_blob.keys()):
        if blob.data is None:
            is_whole = False
            reason = "no intact copy has this hash" if isinstance(tree, CopiedTree) else "the source lacks the content"
            for file in by_blob[blob.id]:
                verification.add(in_row(files_table, file, "sha256", reason, "unchecked"))
            continue
        actual = {"sha256": sha256(blob.data), "blob_id": blob.id, "size_bytes": len(blob.data)}
        for file in by_blob[blob.id]:
            verification.checked["source files against their hashes"] += 1
            if column := next((name for name, value in actual.items() if file[name] != value), None):
                verification.add(
                    in_row(files_table, file, column, f"it is {file[column]}, but the file's is {actual[column]}")
                )
        if claims[blob.id]:
            lines = to_utf8(blob.data).split(b"\n")
            wrong += [(blob.id, *claim, why) for claim in claims[blob.id] if (why := _refute(claim, lines))]
            verification.checked[ON_THEIR_LINES] += len(claims[blob.id])
    _report(rows, wrong, verification)
    return is_whole


def _claiming_rows(tables: Mapping[Table, pl.DataFrame], ids: dict[str, str]) -> dict[Table, pl.DataFrame]:
    """Each table's rows that point into a file, with the fields of their claims and the file's ``blob``.

    The first table is one of lineage.
    """
    lineage_table, *others = tables
    blobs = pl.DataFrame({"path": list(ids), "blob": list(ids.values())}, {"path": pl.String, "blob": pl.String})
    is_span = pl.when(pl.col("input_kind") == "span")
    lineage = tables[lineage_table].with_columns(
        span_name=is_span.then("input_name"), span_value=is_span.then("input_value"), span_note=is_span.then("note")
    )
    rows = {lineage_table: lineage}
    for table in others:
        own = tables[table].rename({"source_path": "path", "source_line": "line"})
        rows[table] = pl.concat([own, lineage.select(_Claim._fields).clear()], how="diagonal")
    return {table: frame.drop_nulls("line").join(blobs, on="path") for table, frame in rows.items()}


def _report(rows: dict[Table, pl.DataFrame], wrong: Sequence[tuple[object, ...]], verification: Verification) -> None:
    on = ["blob", *_Claim._fields]
    for table, frame in rows.items() if wrong else ():
        refuted = pl.DataFrame(wrong, {**frame.select(on).schema, "why": pl.String}, orient="row")
        verification.add_each(
            frame.join(refuted, on=on, nulls_equal=True).sort(table.key),
            lambda row, table=table: in_row(table, row, "input_value" if row["span_name"] else "raw_text", row["why"]),  # type: ignore[misc]
        )


def _refute(claim: _Claim, lines: Sequence[bytes]) -> str | None:
    """What is wrong with the claim, if anything."""
    last = claim.line_end or claim.line
    if not 1 <= claim.line <= last <= len(lines):
        return f"the file has no line {last if claim.line >= 1 else claim.line}"
    if claim.span_name:
        return _refute_span(claim, lines[claim.line - 1 : last])
    text = decode(b"\n".join(lines[claim.line - 1 : last]))
    if not _spells(text, claim.raw_text or ""):
        return f"{claim.raw_text!r:.200} is not on that line, which reads {text.strip()!r:.200}"
    # A dotted key is spread over nested objects, and a table has its keys in its first line.
    key = (claim.log_key or "").rpartition(".")[2]
    if key not in text and not _spells(text + decode(lines[0] + lines[max(claim.line - 2, 0)]), key):
        return f"the line is not that of {claim.log_key}: it reads {text.strip()!r:.200}"
    return None


def _spells(text: str, value: str) -> bool:
    if _has_whole(text, value):
        return True
    text = without_holes(_JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text))
    if _has_whole(text, value):
        return True
    # A JSON array or object is published in compact form, and odd characters may have been replaced.
    is_plain = value.isascii() and value.isprintable() and not value.startswith(("[", "{"))
    return not is_plain and _bare(value) in _bare(text)


def _bare(text: str) -> str:
    return _JSON_DRESSING.sub("", text).encode("ascii", "ignore").decode()


def _has_whole(text: str, value: str) -> bool:
    """Whether the value is there, and is not just a part of a longer number."""
    start = text.find(value)
    while start >= 0:
        starts_within = value[:1].isdigit() and start > 0 and text[start - 1] in "0123456789."
        if not starts_within and not (value[-1:].isdigit() and _NUMBER_GOES_ON.match(text, start + len(value))):
            return True
        start = text.find(value, start + 1)
    return False


def _refute_span(claim: _Claim, lines: Sequence[bytes]) -> str | None:
    """The power readings on these lines must have the claimed sum or count."""
    stamps, texts, _ = read_columns(b"\n".join(b"\n".join(lines).splitlines()) + b"\n")
    readings = list(zip(stamps, map(float, texts), strict=True))
    # A clock that was set back puts readings of another time among them.
    in_order = [(stamp, watts) for stamp, watts in readings if stamps[0] <= stamp <= stamps[-1]]
    claimed, totals = claim.span_value or 0, []
    for chosen in (readings, in_order):
        used = [watts for _, watts in chosen if watts > 0 or "above 0" not in (claim.span_note or "")]
        terms = [1.0] * len(used) if claim.span_name == "watts_count" else used
        totals.append(math.fsum(terms) if math.isfinite(sum(map(abs, terms)) * 2) else math.nan)
        if math.isclose(totals[-1], claimed, rel_tol=1e-12) or (len(lines) == 1 and _has_stretch(terms, claimed)):
            return None
    return f"it is {claim.span_value}, but lines {claim.line} to {claim.line_end} give {totals[0]:.15g}"


def _has_stretch(terms: Sequence[float], total: float) -> bool:
    """Whether some consecutive terms add up to the total.

    A file whose lines end in a bare CR is one line to git, so line numbers can't say which of its readings were used.
    """
    running_sums = {round(so_far, 6) for so_far in accumulate(terms, initial=0.0)}
    # The sum of a stretch is the difference between two running sums.
    return total != 0 and any(round(start + total, 6) in running_sums for start in running_sums)
