"""Which inferledger made a round's rows, and what no version has an excuse for lacking."""

import re
import tomllib
from functools import cache
from importlib.resources import files

import msgspec

from inferledger.release.manifest import RoundEntry

_COMMIT = re.compile(r"[0-9a-f]{40}")


class _Unnamed(msgspec.Struct, frozen=True):
    commit: str
    code_version: str
    catalog_version: str
    pack_format: int


class _Released(msgspec.Struct, frozen=True):
    unnamed: list[_Unnamed]
    first_columns: dict[str, list[str]]


@cache
def _released() -> _Released:
    text = (files("inferledger.audit.verification") / "released.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), _Released)


def as_commit(recorded: str | None) -> str | None:
    """It goes into a command for the user to run, so nothing but a commit's id is taken from a file."""
    return recorded if _COMMIT.fullmatch(recorded or "") else None


def commit_of_pack_format(pack_format: int) -> str | None:
    return next((version.commit for version in _released().unnamed if version.pack_format == pack_format), None)


def commit_that_made(entry: RoundEntry) -> str | None:
    for version in _released().unnamed:
        if (version.code_version, version.catalog_version) == (entry.code_version, entry.catalog_version):
            return version.commit
    return as_commit(entry.code_commit)


def first_columns(table_name: str) -> set[str]:
    """Those of a round's table that even the first release wrote. Empty for a table that came later."""
    return set(_released().first_columns.get(table_name, ()))
