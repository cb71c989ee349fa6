"""What differs between two releases' rows, and why."""

import logging
from collections.abc import Collection, Mapping

import polars as pl

from inferledger.errors import DamagedReleaseError
from inferledger.release.dataset import Release
from inferledger.release.manifest import RoundEntry, sha256
from inferledger.release.parquet import to_parquet
from inferledger.rounds import ENDPOINTS
from inferledger.schema import CHANGES, COMPARED_CURVE_TABLES, COMPARED_TABLES, DERIVED_TABLES, DIMENSION_TABLES, Table
from inferledger.schema.frames import Tables, conform, empty, with_declared_columns
from inferledger.schema.ids import WHOLE_ROW

log = logging.getLogger("inferledger.release")

KEY_SEPARATOR = "|"
REPAIR = "repair"
EVERY_COMPARED_TABLE = (*COMPARED_TABLES, *COMPARED_CURVE_TABLES)
_CAUSES = ("source", "catalog", "code")


def row_key(table: Table) -> pl.Expr:
    """A row's key as one text. Only an altered table has a null in a key."""
    parts = (pl.col(name).cast(pl.String).fill_null("null") for name in table.key)
    return pl.concat_str(parts, separator=KEY_SEPARATOR).alias("row_key")


def compared_columns(table: Table) -> list[str]:
    return [name for name in table.column_names if not name.startswith("source_")]


def cause(old: RoundEntry | None, new: RoundEntry | None) -> str:
    """Which of a round's inputs differ. If none does, only the code that carried the rows over can have."""
    if old is None or new is None or old.inputs_digest is None:
        return "source"
    # Newer code may read other files of the very same commit.
    has_same_heads = old.commit is not None and (old.commit, old.cohorts) == (new.commit, new.cohorts)
    same_commit = has_same_heads and old.unavailable_files == new.unavailable_files
    differs = {
        "source": old.inputs_digest != new.inputs_digest and not same_commit,
        "catalog": old.catalog_version != new.catalog_version,
        "code": old.code_version != new.code_version,
    }
    return "+".join(name for name, does in differs.items() if does) or "code"


def covered_tables(release: Release) -> list[Table]:
    """The tables that its ``changes`` covers. Before the dimension tables, that was no comparison table either."""
    has_dimensions = any(table.name in release.stored_names for table in DIMENSION_TABLES)
    return [table for table in EVERY_COMPARED_TABLE if has_dimensions or table not in DERIVED_TABLES]


def changes_since(
    parent: Release | None, tables: Tables, rounds: Mapping[str, RoundEntry], rebuilt: Collection[str]
) -> pl.DataFrame:
    """The ``changes`` table of the release that holds these tables, the derived ones included."""
    if parent is None:
        return empty(CHANGES)
    carried_over = [name for name in _alike(parent.manifest.parts, rounds) if name not in rebuilt]
    old, new, repaired = {}, {}, []
    for table in (table for table in EVERY_COMPARED_TABLE if table.name in tables):
        rows = tables[table.name]
        try:
            before = parent.stored_rows(table)
        except DamagedReleaseError:
            if not _has_recorded_hash(parent, table, rows):
                log.warning("%s is damaged in release %s, so changes lists all its rows anew.", table.name, parent.id)
                new[table.name] = rows
                repaired.append(table.name)
            continue
        may_differ = pl.lit(True) if table in DERIVED_TABLES else ~_round_of(table).is_in(carried_over)
        old[table.name], new[table.name] = before.filter(may_differ), rows.filter(may_differ)
    changes = changes_between(old, new, parent.manifest.parts, rounds)
    is_repair = pl.col("table_name").is_in(repaired)
    return changes.with_columns(cause=pl.when(is_repair).then(pl.lit(REPAIR)).otherwise("cause"))


def changes_between(
    old: Tables, new: Tables, old_rounds: Mapping[str, RoundEntry], new_rounds: Mapping[str, RoundEntry]
) -> pl.DataFrame:
    """The ``changes`` table, from the compared tables of both sides. A table that a side lacks is empty there."""
    parts = [
        _table_changes(table, old.get(table.name, empty(table)), new.get(table.name, empty(table)))
        for table in EVERY_COMPARED_TABLE
    ]
    causes = {name: cause(old_rounds.get(name), new_rounds.get(name)) for name in {*old_rounds, *new_rounds}}
    of_its_round = pl.col("round").replace_strict(causes, default="source", return_dtype=pl.String)
    alike = _alike(old_rounds, new_rounds)
    moved = causes.keys() - {*alike, ENDPOINTS}  # Nothing is derived from Endpoints.
    at_work = {part for name in moved for part in causes[name].split("+")}
    of_any_round = "+".join(name for name in _CAUSES if name in at_work) or "code"
    is_derived = pl.col("table_name").is_in([table.name for table in DERIVED_TABLES])
    why = pl.when(is_derived).then(pl.lit(of_any_round)).otherwise(of_its_round)
    return conform(CHANGES, pl.concat(parts, how="diagonal").with_columns(cause=why))


def _alike(old: Mapping[str, RoundEntry], new: Mapping[str, RoundEntry]) -> list[str]:
    """The rounds whose rows come from the same inputs on both sides. One that never had rows is among them."""
    absent = RoundEntry()
    return [name for name in {*old, *new} if old.get(name, absent).gives_same_rows(new.get(name, absent))]


def _round_of(table: Table) -> pl.Expr:
    if table in COMPARED_CURVE_TABLES:
        return pl.lit(ENDPOINTS)
    return pl.col("round" if "round" in table.column_names else "last_round")


def _has_recorded_hash(release: Release, table: Table, rows: pl.DataFrame) -> bool:
    """Whether these are the rows that the release had, which its manifest can say even when the file is lost."""
    return sha256(to_parquet(table, rows)) == release.manifest.files[f"{table.name}.parquet"].sha256


def _table_changes(table: Table, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    names = compared_columns(table)
    old, new = (with_declared_columns(table, side).select(*names, row_key(table)) for side in (old, new))
    round_name = _round_of(table).alias("round")
    whole_rows = [
        side.join(other, on="row_key", how="anti").select(
            "row_key",
            round_name,
            pl.struct(names).struct.json_encode().alias(column),
            column_name=pl.lit(WHOLE_ROW),
            change_type=pl.lit(kind),
        )
        for kind, column, side, other in (("added", "new_value", new, old), ("removed", "old_value", old, new))
    ]
    both = new.join(old, on="row_key", suffix=":old", validate="1:1")
    differs = {name: pl.col(name).ne_missing(pl.col(f"{name}:old")) for name in names}
    both = both.filter(pl.any_horizontal(differs.values()))
    any_differs = both.select(does.any() for does in differs.values()).row(0, named=True)
    changed_names = [name for name in names if any_differs[name]]
    values = [
        both.filter(differs[name]).select(
            "row_key",
            round_name,
            column_name=pl.lit(name),
            change_type=pl.lit("changed"),
            old_value=pl.col(f"{name}:old").cast(pl.String),
            new_value=pl.col(name).cast(pl.String),
        )
        for name in changed_names
    ]
    return pl.concat([*whole_rows, *values], how="diagonal").with_columns(table_name=pl.lit(table.name))
