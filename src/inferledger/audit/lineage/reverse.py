"""Lineage backwards: from a file or a public id to the results."""

import re
from typing import NamedTuple

import polars as pl

from inferledger.analysis.lookup import near_matches, parse_place, same_public_id
from inferledger.analysis.names import listed
from inferledger.audit.lineage.points import find_curve_file
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.schema import ACCURACY, COMPLIANCE, LATENCIES, RESULTS
from inferledger.schema.curves import CURVE_LINEAGE, CURVE_POINTS
from inferledger.schema.details import TRACED_SYSTEM_COLUMNS
from inferledger.schema.ids import ResultId

_PUBLIC_ID = re.compile(r"[vV]?\d+\.\d+-\d+")
_DEPENDENT = ("table_name", "row_key", "column_name", "line", "through")


class EarlierUse(NamedTuple):
    """What a public id named in an earlier release, where that is not what it names now."""

    release: str
    systems: list[str]


def dependents(release: Release, path: str) -> pl.DataFrame:
    """Each value that is read from a file, or computed from one that is. With no round named, any round's file."""
    from inferledger.release.changes import row_key  # It loads PyArrow, which no other look-up needs.

    place = parse_place(path)
    files = release.scan("source_files").select("round", "path")
    files = files.filter(pl.col("round") == place.round) if place.round else files
    for condition in (pl.col("path") == place.path, pl.col("path").str.ends_with(f"/{place.path}")):
        if (found := files.filter(condition).collect()).height:
            break
    else:
        if curve_file := find_curve_file(release, path):
            values = _values_behind(release.scan(CURVE_LINEAGE.name), "point_dir", curve_file)
            points = values.with_columns(table_name=pl.lit(CURVE_POINTS.name), row_key="point_dir")
            return points.select(_DEPENDENT).sort("row_key", "column_name")
        near = near_matches(place.path, files.collect()["path"].unique())
        hint = f" The nearest are:{listed(near)}" if near else " source_files lists those that were."
        raise UsageError(f"Release {release.id} read no file {path!r}.{hint}")
    if len(paths := sorted(set(found["path"]))) > 1:
        raise UsageError(f"{path!r} matches {len(paths):,} files. Give one of them:{listed(paths)}")
    in_rounds = pl.col("round").is_in(found["round"].to_list())
    parts = [_traced_dependents(release, in_rounds, paths[0])]
    is_read = in_rounds & (pl.col("source_path") == paths[0])
    systems = release.scan("systems").filter(is_read).select(row_key="system_key", column_name=pl.lit("*"))
    parts.append(systems.with_columns(table_name=pl.lit("systems")).collect())
    for table in (LATENCIES, ACCURACY, COMPLIANCE):
        rows = release.scan(table.name).filter(is_read)
        names = {"table_name": pl.lit(table.name), "column_name": pl.lit("*")}
        parts.append(rows.select(row_key(table), line="source_line", **names).collect())
    runs = release.scan("source_files").filter(in_rounds, pl.col("path") == paths[0]).select("round", run_id="blob_id")
    named = (
        release.scan("results")
        .join(runs, on=["round", "run_id"])
        .filter(pl.lit(paths[0]).str.starts_with(pl.col("result_dir") + "/"))
    )
    parts.append(
        named.select(table_name=pl.lit("results"), row_key="result_id", column_name=pl.lit("run_id")).collect()
    )
    return pl.concat(parts, how="diagonal").select(_DEPENDENT)


def _values_behind(lineage: pl.LazyFrame, key: str, path: str) -> pl.DataFrame:
    """Each value that is read from the file, with its line, or computed from one that is, with that column."""
    value = [key, "column_name"]
    found = lineage.filter(pl.col("path") == path).group_by(value).agg(pl.col("line").min()).collect()
    of_these = pl.col(key).is_in(found[key].unique().to_list())
    uses = lineage.filter(of_these, pl.col("input_kind") == "column").select(*value, through="input_name").collect()
    newest = found = found.with_columns(through=pl.lit(None, pl.String))
    while newest.height:
        newest = (
            uses.join(newest.select(key, through="column_name"), on=[key, "through"], how="semi")
            .join(found, on=value, how="anti")
            .group_by(value)
            .agg(pl.col("through").min())
        )
        found = pl.concat([found, newest], how="diagonal")
    return found


def _traced_dependents(release: Release, in_rounds: pl.Expr, path: str) -> pl.DataFrame:
    """``lineage`` files a system's columns under each of its results. Here they stand once, under the system."""
    found = _values_behind(release.scan("lineage").filter(in_rounds), "result_id", path)
    is_of_system = pl.col("column_name").is_in([n for n in TRACED_SYSTEM_COLUMNS if n not in RESULTS.column_names])
    systems = release.table("results", ["result_id", "system_key"])
    rows = found.join(systems, on="result_id", validate="m:1").with_columns(
        table_name=pl.when(is_of_system).then(pl.lit("systems")).otherwise(pl.lit("results")),
        row_key=pl.when(is_of_system).then("system_key").otherwise("result_id"),
    )
    return rows.drop("result_id", "system_key").unique().sort("table_name", "row_key", "column_name")


def is_public_id(text: str) -> bool:
    return _PUBLIC_ID.fullmatch(text.strip()) is not None


def results_with_public_id(release: Release, public_id: str) -> pl.DataFrame:
    rows = release.scan("results").filter(same_public_id(pl.col("public_id"), public_id))
    return rows.select("result_id", "system_key", "system_name", "score", "score_unit", "caveats").collect()


def earlier_uses(release: Release, public_id: str) -> list[EarlierUse]:
    """Newest first, once for each change. ``changes`` is played backwards, since it outlives pruning."""
    holders = set(results_with_public_id(release, public_id)["result_id"])
    now = last = _systems(holders)
    uses = []
    while parent := release.parent():
        changes = release.scan("changes").filter(pl.col("table_name") == "results")
        ids = changes.filter(pl.col("column_name").is_in(["public_id", "*"])).collect()
        old = pl.col("old_value")
        was = pl.when(pl.col("change_type") == "removed").then(old.str.json_path_match("$.public_id")).otherwise(old)
        holders = holders.difference(ids["row_key"]).union(ids.filter(same_public_id(was, public_id))["row_key"])
        if (systems := _systems(holders)) != last and systems and systems != now:
            uses.append(EarlierUse(parent.id, systems))
        last, release = systems, parent
    return uses


def _systems(result_ids: set[str]) -> list[str]:
    return sorted({str(ResultId.parse(result_id).system_key) for result_id in result_ids})
