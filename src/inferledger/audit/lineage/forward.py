"""Lineage forwards: from whatever names a result to upstream's lines."""

import msgspec

from inferledger.analysis.lookup import find_result
from inferledger.audit.lineage.trace import Trace, trace
from inferledger.release.dataset import Release


class Lineage(Trace, kw_only=True):
    """``values`` has a tree for each column: its value and formula, and inputs that end in a path and a line."""

    caveats: str | None


def lineage(release: Release, result: str, column: str | None = None) -> Lineage:
    """Where one column of a result comes from, or all that have lineage, the score first.

    ``result`` is a ``result_id``, an upstream URL or path, or words that match one result.
    """
    result_id = find_result(release, result)
    traced = msgspec.structs.asdict(trace(release, result_id, column))
    return Lineage(**traced, caveats=caveats_of(release, result_id))


def caveats_of(release: Release, result_id: str) -> str | None:
    caveats: str | None = release.scan("results").filter(result_id=result_id).select("caveats").collect().item()
    return caveats
