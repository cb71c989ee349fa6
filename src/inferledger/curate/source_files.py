"""The rows that say which files were read."""

from collections.abc import Mapping

import polars as pl

from inferledger.curate.links import permalink
from inferledger.curate.parsed_round import Origin, ParsedRound
from inferledger.schema import SOURCE_FILES
from inferledger.schema.frames import from_rows


def source_files(origin: Origin, files: ParsedRound, blob_ids: Mapping[str, str]) -> pl.DataFrame:
    """A row for each path of ``blob_ids`` whose content could be read."""
    rows = [
        (path, blob_id, content.sha256, content.size, files.layout.roles[path], permalink(origin, path))
        for path, blob_id in blob_ids.items()
        if (content := files.contents.get(blob_id))
    ]
    frame = from_rows(SOURCE_FILES, rows, ["path", "blob_id", "sha256", "size_bytes", "file_role", "permalink"])
    return frame.with_columns(
        round=pl.lit(origin.round), repository=pl.lit(origin.repository), source_commit=pl.lit(origin.commit, pl.String)
    )
