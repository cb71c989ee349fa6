"""Applying changes to tables, as a user's incremental job would."""

import json
from datetime import datetime

import polars as pl
from polars.testing import assert_frame_equal

from inferledger.schema import COMPARED_TABLES

_READERS = {"string": str, "int64": int, "float64": float, "timestamp": datetime.fromisoformat}
_READERS["bool"] = lambda value: value in (True, "true")


def tables_of(release):
    return {table.name: release.stored_rows(table) for table in COMPARED_TABLES}


def assert_replays(changes, old, new):
    """The rows of `changes` or `change_history`, applied to the old tables, give the new ones."""
    in_order = "release_number" in changes.columns
    steps = changes.sort("release_number").partition_by("release_number") if in_order else [changes]
    for table in COMPARED_TABLES:
        expected = new[table.name].select(pl.exclude("^source_.*$"))
        before = old[table.name].select(expected.columns).to_dicts()
        rows = {"|".join(row[name] for name in table.key): row for row in before}
        for step in steps:
            _apply(table, rows, step.filter(table_name=table.name))
        replayed = pl.DataFrame(list(rows.values()), expected.schema)
        assert_frame_equal(replayed.sort(table.key), expected.sort(table.key), check_exact=True)


def _apply(table, rows, changes):
    def typed(column, value):
        return None if value is None else _READERS[table.column(column).type](value)

    def whole(text):
        return {column: typed(column, value) for column, value in json.loads(text).items()}

    if "repair" in changes["cause"]:
        rows.clear()
    for change in changes.to_dicts():
        key, column = change["row_key"], change["column_name"]
        if change["change_type"] == "added":
            assert key not in rows
            rows[key] = whole(change["new_value"])
        elif change["change_type"] == "removed":
            assert rows.pop(key) == whole(change["old_value"])
        else:
            assert rows[key][column] == typed(column, change["old_value"])
            rows[key][column] = typed(column, change["new_value"])
