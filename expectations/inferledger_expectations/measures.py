"""Figures that take arithmetic or a join to measure. They share no code with curation, which they are to check."""

import polars as pl

from inferledger.schema import NUMERIC_COLUMNS, ROUND_TABLES, TRACED_COLUMNS
from inferledger.schema.frames import Tables
from inferledger_expectations.rule import Subject

DIRECTORIES = "result_directories"
"""Beside the tables, rules are given the ``result_id`` of each result directory in the tree."""

FEWEST_RUNS = 20
"""Among fewer runs, an odd median may be upstream's oddity, which must never stop a round."""


def _result_measures(tables: Tables) -> pl.DataFrame:
    length_gap = pl.col("tokens_per_second") / (pl.col("samples_per_second") * pl.col("tokens_per_sample")) - 1
    is_comparable = (pl.col("division") == "closed") & (pl.col("token_basis") == "counted") & pl.col("is_primary")
    comparable_gap = pl.when(is_comparable).then(length_gap)
    is_one_of_many = comparable_gap.is_not_null() & (comparable_gap.count().over("scenario") >= FEWEST_RUNS)
    has_rate = pl.any_horizontal(pl.col("samples_per_second", "tokens_per_second").is_not_null())
    return tables["results"].select(
        "result_id",
        "source_path",
        is_finite=pl.all_horizontal(pl.col(NUMERIC_COLUMNS).is_finite().fill_null(True)),
        scenario_and_unit=pl.format("{}: {}", "scenario", "score_unit"),
        direction_fits_unit=pl.col("higher_is_better") == (pl.col("score_unit") != "ms"),
        scenario_with_rate=pl.when(has_rate).then("scenario"),
        length_gap=length_gap,
        typical_length_gap=pl.when(is_one_of_many).then(comparable_gap.median().over("scenario")),
    )


def _traced_values(tables: Tables) -> pl.DataFrame:
    """Each published value that must have lineage."""
    lineage = tables["lineage"].select("result_id", "column_name", "input_index")

    def values_of(name: str) -> pl.DataFrame:
        traced = lineage.filter(column_name=name, input_index=0)["result_id"]
        filled = tables["results"].select("result_id", "source_path", name).drop_nulls(name).drop(name)
        return filled.with_columns(column_name=pl.lit(name), has_lineage=pl.col("result_id").is_in(traced.implode()))

    # One join of all columns at once would take more memory than any other step of a large round.
    return pl.concat(map(values_of, TRACED_COLUMNS))


def _references(tables: Tables) -> pl.DataFrame:
    """Each distinct thing that one table names in another. A finding may be about what has no row."""
    paths = tables["source_files"]["path"]
    targets = {
        "result_id": tables["results"]["result_id"],
        "system_key": tables["systems"]["system_key"],
        "path": paths,
        "source_path": paths,
    }
    return pl.concat(
        tables[table.name]
        .select(target=pl.col(column).drop_nulls().unique())
        .with_columns(table_name=pl.lit(table.name), resolves=pl.col("target").is_in(known.implode()))
        for table in ROUND_TABLES
        for column, known in targets.items()
        if column in table.column_names and table.name not in ("findings", "systems")
    )


def _directory_fates(tables: Tables) -> pl.DataFrame:
    excused = tables["findings"].filter(code="result_unreadable")["result_id"]
    accounted = pl.concat([tables["results"]["result_id"], excused])
    return tables[DIRECTORIES].with_columns(
        path=pl.col("result_id").str.replace("^[^/]*/", ""), is_accounted=pl.col("result_id").is_in(accounted.implode())
    )


RESULT_MEASURES = Subject("result_measures", _result_measures, ("result_id",))
TRACED_VALUES = Subject("traced_values", _traced_values, ("result_id", "column_name"))
REFERENCES = Subject("references", _references, ("table_name", "target"))
DIRECTORY_FATES = Subject(DIRECTORIES, _directory_fates, ("result_id",))
