"""What an evidence pack holds, beside the source files."""

import msgspec

from inferledger.audit.evidence.archive import Archive, PackError
from inferledger.audit.evidence.plan import Plan
from inferledger.errors import InferledgerError

PACK_FORMAT = 3
"""Format 1 has no rows of ``declarations``, no planned interconnect, and a page that says less.

Format 2 differs from 3 only in its page's list of what differs between two results.
"""
CONTENTS = "pack.json"
PAGE = "index.html"


class Contents(msgspec.Struct, frozen=True, kw_only=True):
    pack_format: int
    release: str
    result_ids: list[str]
    retrieved: dict[str, str]
    """The day on which each round's commit first came into the dataset."""
    plan: Plan
    page_version: str


class _PackFormat(msgspec.Struct):
    pack_format: int


def rows_member(table: str) -> str:
    return f"rows/{table}.json"


def read_contents(archive: Archive) -> Contents:
    data = archive.require(CONTENTS)
    try:
        if (version := msgspec.json.decode(data, type=_PackFormat).pack_format) > PACK_FORMAT:
            raise InferledgerError(
                f"{archive.path} has the newer format {version}, and this inferledger reads packs up to "
                f"format {PACK_FORMAT}. Upgrade inferledger."
            )
        contents = msgspec.json.decode(data, type=Contents)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise PackError(archive.path, f"{CONTENTS} can't be read ({error})") from error
    if not contents.result_ids:
        raise PackError(archive.path, f"{CONTENTS} names no result")
    return contents
