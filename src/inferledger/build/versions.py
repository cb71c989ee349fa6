"""Versions of the code and of the catalog: hashes of their files, so that any fix rebuilds what it affects."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from inferledger.catalog.loader import DATA
from inferledger.release.manifest import RoundEntry

_LIBRARY = Path(__file__).parent.parent
MAKES_ROWS = ("catalog", "curate", "derived", "harness", "schema", "limits.py", "rounds.py")
"""All that lies between a source's bytes and a release's rows. Fetching, checking and writing them is no part of it."""


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


@cache
def code_version() -> str:
    parts = (_LIBRARY / name for name in MAKES_ROWS)
    return _digest(path for part in parts for path in (sorted(part.rglob("*.py")) if part.is_dir() else [part]))


@cache
def catalog_version() -> str:
    return _digest(sorted(DATA.glob("*.toml")))


def rows_version() -> str:
    return f"{code_version()}+{catalog_version()}"


def is_outdated(entry: RoundEntry) -> bool:
    """Whether a round has rows that older code or an older catalog made."""
    made_by = (entry.code_version, entry.catalog_version)
    return entry.inputs_digest is not None and made_by != (code_version(), catalog_version())
