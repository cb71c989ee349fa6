"""Rules generated from the schema."""

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

import polars as pl

from inferledger.schema import Table
from inferledger.schema.frames import Tables, polars_schema
from inferledger_expectations.rule import Expect, Rule, Subject, equal, null, one_of


@cache
def table_subject(table: Table) -> Subject:
    return Subject(table.name, lambda tables: tables[table.name], table.key)


def structure_rules(tables: Sequence[Table]) -> list[Rule]:
    return [_columns_rule(tables), *map(_table_rule, tables)] if tables else []


def _columns_rule(declared: Sequence[Table]) -> Rule:
    def columns(tables: Tables) -> pl.DataFrame:
        rows = [
            (table.name, (wanted or found).partition(":")[0], wanted, found)
            for table in declared
            for wanted, found in zip_longest(
                (f"{name}: {dtype}" for name, dtype in polars_schema(table).items()),
                (f"{name}: {dtype}" for name, dtype in tables[table.name].schema.items()),
                fillvalue="",
            )
        ]
        return pl.DataFrame(rows, ["table_name", "column_name", "declared", "found"], orient="row")

    return Rule(
        "columns_as_declared",
        "Each table has the declared columns, in order and of the declared types.",
        Subject("columns", columns, ("table_name", "column_name")),
        (equal("declared", "found", "a column is missing, misplaced or of another type"),),
    )


def _table_rule(table: Table) -> Rule:
    """Each expectation costs milliseconds to set up, and text is slow in pandas.

    So one expectation covers all required columns, and a compound key is judged by its hash.
    """
    required = [column.name for column in table.columns if column.required]
    first_null = pl.coalesce(pl.when(pl.col(name).is_null()).then(pl.lit(name)) for name in required)
    key = pl.col(table.key[0]) if len(table.key) == 1 else pl.struct(table.key).hash()
    return Rule(
        f"{table.name}_structure",
        f"In `{table.name}`, the key is unique, required columns are filled, and listed values are kept to.",
        table_subject(table),
        (
            Expect("ExpectColumnValuesToBeUnique", {"column": "row_key"}, "the key repeats"),
            null("null_column", "a required column is null: {values}"),
            *(one_of(column.name, column.allowed) for column in table.columns if column.allowed),
        ),
        {"row_key": lambda _: key, "null_column": lambda _: first_null},
    )
