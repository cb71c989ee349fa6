"""Permalinks to upstream's files."""

import re
from urllib.parse import quote

from inferledger.curate.parsed_round import Origin

_NEEDS_QUOTING = re.compile(r"[^A-Za-z0-9/._-]")


def permalink(origin: Origin, path: str, line: int | None = None) -> str | None:
    if origin.web_url is None or origin.commit is None:
        return None
    quoted = quote(path) if _NEEDS_QUOTING.search(path) else path
    return f"{origin.web_url}/blob/{origin.commit}/{quoted}" + (f"#L{line}" if line else "")
