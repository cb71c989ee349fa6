"""A release's tables, as this version declares them."""

import polars as pl

from inferledger.release.dataset import Release
from inferledger.schema import TABLES
from inferledger.schema.frames import empty, with_declared_columns


def declared(release: Release, name: str) -> pl.DataFrame:
    """In an older release, a column that it lacks is null, and a table that it lacks is empty."""
    table = TABLES[name]
    return with_declared_columns(table, release.table(name)) if name in release.table_names else empty(table)
