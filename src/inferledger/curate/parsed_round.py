"""A round's files, parsed: all that curation works from."""

import msgspec

from inferledger.curate.layout import Layout
from inferledger.harness.records import Parsed

_NOTHING = Parsed()


class Origin(msgspec.Struct, frozen=True):
    """Where a round's files came from, as the tables name it."""

    round: str
    repository: str
    commit: str | None
    web_url: str | None
    """The repository's page, under which ``blob/<commit>/<path>`` shows a file."""


class Content(msgspec.Struct, array_like=True, gc=False):
    sha256: str
    size: int


class ParsedRound(msgspec.Struct):
    layout: Layout
    blob_ids: dict[str, str]
    contents: dict[str, Content] = {}
    """By blob id, for the blobs that could be read."""
    parsed: dict[str, dict[str, Parsed]] = {}
    """By role, then blob id."""

    def file(self, path: str | None) -> Parsed:
        """A file's values. No path gives no values."""
        return _NOTHING if path is None else self.parsed[self.layout.roles[path]][self.blob_ids[path]]
