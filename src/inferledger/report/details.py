"""The blocks behind the view of one result or system: the rest of its row, and where each value comes from."""

from collections.abc import Iterator, Mapping

import polars as pl

from inferledger.release.dataset import Release
from inferledger.report.blocks import Block
from inferledger.report.core import RESULT_COLUMNS, RESULTS_PER_BLOCK, SYSTEM_COLUMNS, SYSTEMS_PER_BLOCK, within_result
from inferledger.report.footnotes import result_footnotes
from inferledger.schema import RESULTS, SYSTEMS, TABLES

_NOT_SHOWN = ("result_id", "system_key", "run_id", "source_commit", "source_url")
_DECLARED = ("path", "field", "declared_value", "line")


def result_blocks(release: Release, results: pl.DataFrame) -> Iterator[tuple[str, Block]]:
    rest = [name for name in RESULTS.column_names if name not in (*RESULT_COLUMNS, *_NOT_SHOWN)]
    tables = {name: _of_results(release, name, results) for name in ("lineage", "latencies", "accuracy", "compliance")}
    tables["declarations"] = _of_results(release, "declarations", results).select("result_row", *_DECLARED)
    tables["results"] = results.select("result_row", *rest, result_footnotes(release, results))
    return _in_blocks("results", tables, "result_row", RESULTS_PER_BLOCK)


def system_blocks(release: Release, systems: pl.DataFrame) -> Iterator[tuple[str, Block]]:
    rest = [name for name in SYSTEMS.column_names if name not in SYSTEM_COLUMNS]
    declarations = release.table("declarations").filter(pl.col("result_id").is_null())
    declarations = declarations.join(systems.select("system_key", "system_row"), on="system_key", validate="m:1")
    tables = {
        "systems": systems.select("system_row", *rest),
        "declarations": declarations.select("system_row", *_DECLARED).sort("system_row", "path", "line", "field"),
    }
    return _in_blocks("systems", tables, "system_row", SYSTEMS_PER_BLOCK)


def _of_results(release: Release, name: str, results: pl.DataFrame) -> pl.DataFrame:
    """A table's rows by ``result_row``. In each table the place in a file is called ``path`` and ``line``."""
    owners = results.select("result_id", "result_row", "result_dir")
    rows = release.table(name).join(owners, on="result_id", validate="m:1").sort("result_row", *TABLES[name].key)
    rows = rows.rename({"source_path": "path", "source_line": "line"}, strict=False)
    return rows.with_columns(within_result("path")).drop("result_id", "result_dir", "round")


def _in_blocks(kind: str, tables: Mapping[str, pl.DataFrame], row: str, size: int) -> Iterator[tuple[str, Block]]:
    """Each table is sorted by ``row``, and the one called ``kind`` has each row once."""
    for number, first in enumerate(range(0, tables[kind].height, size)):
        block = {}
        for name, table in tables.items():
            start, end = (table[row].search_sorted(bound, side="left") for bound in (first, first + size))
            block[name] = table.slice(start, end - start)
        yield f"{kind}-{number}", block
