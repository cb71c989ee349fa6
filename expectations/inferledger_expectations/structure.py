"""Rules generated from the schema: keys, nulls, listed values and the derived tables' references."""

import great_expectations.expectations as gxe
import polars as pl

from inferledger.schema import COMPARISON_TABLES, DIMENSION_TABLES, Table
from inferledger.schema.frames import Tables
from inferledger_expectations.rule import Expectations, Rule, Subject, is_true


def structure_rule(table: Table) -> Rule:
    """An expectation takes longer to set up than to run, so a build has one for all the columns of a table.

    It is judged on ``first_flaw``, which says of each row which column is not as declared, if any is not.
    """
    references = _references(table)
    flaws = _flaws(table)

    def rows(tables: Tables) -> pl.DataFrame:
        first_flaw = pl.coalesce(pl.when(is_flawed).then(pl.lit(flaw)) for flaw, is_flawed in flaws.items())
        resolves = {
            f"{column}_resolves": pl.col(column).is_in(tables["results"][target].implode())
            for column, target in references.items()
        }
        return tables[table.name].with_columns(first_flaw=first_flaw, **resolves)

    measured: dict[str, gxe.Expectation] = {
        "a value is not as its column declares": gxe.ExpectColumnValuesToBeNull(
            column="first_flaw", description="; ".join(flaws)
        )
    }
    for column, target in references.items():
        measured[f"{column} is no {target} of results"] = is_true(f"{column}_resolves")
    description = "The key is unique, required columns are filled, and listed values are kept to."
    if references:
        description += " What a row names is in `results`."
    return Rule(
        f"{table.name}_structure",
        description,
        table,
        published={"the key repeats": _unique_key(table)},
        subject=Subject(f"{table.name}_flaws", rows, (*table.key, "first_flaw")),
        measured=measured,
        exported=_column_by_column(table),
    )


def dimension_rule(table: Table) -> Rule:
    """A join from ``results`` to a dimension must lose no row."""
    (key,) = table.key

    def rows(tables: Tables) -> pl.DataFrame:
        named = tables["results"].select(key).unique()
        return named.with_columns(has_row=pl.col(key).is_in(tables[table.name][key].implode()))

    return Rule(
        f"{table.name}_match_results",
        f"Each `{key}` of `results` has a row.",
        table,
        subject=Subject(f"{table.name}_in_results", rows, table.key),
        measured={f"a value of {key} in results has no row in {table.name}": is_true("has_row")},
    )


def _unique_key(table: Table) -> gxe.Expectation:
    if len(table.key) > 1:
        return gxe.ExpectCompoundColumnsToBeUnique(column_list=list(table.key))
    return gxe.ExpectColumnValuesToBeUnique(column=table.key[0])


def _references(table: Table) -> dict[str, str]:
    """For each derived column that names something in ``results``, such as ``base_result_id``, its column there."""
    if table in DIMENSION_TABLES:
        return {name: name for name in table.key}
    if table in COMPARISON_TABLES:
        targets = ("result_id", "system_key")
        return {name: target for name in table.column_names for target in targets if name.endswith(target)}
    return {}


def _flaws(table: Table) -> dict[str, pl.Expr]:
    """Each way in which a value can break its column's declaration, and the rows where it does."""
    flaws = {}
    for column in table.columns:
        if column.required:
            flaws[f"{column.name} is null"] = pl.col(column.name).is_null()
        if column.allowed:
            flaws[f"{column.name} is none of {', '.join(column.allowed)}"] = ~pl.col(column.name).is_in(column.allowed)
    return flaws


def _column_by_column(table: Table) -> Expectations:
    """A user's copy of a table can also have other columns, which a build's cannot."""
    expectations: dict[str, gxe.Expectation] = {
        "a column is missing, misplaced or not declared": gxe.ExpectTableColumnsToMatchOrderedList(
            column_list=table.column_names
        )
    }
    for column in table.columns:
        if column.required:
            expectations[f"{column.name} is null"] = gxe.ExpectColumnValuesToNotBeNull(column=column.name)
        if column.allowed:
            listed = gxe.ExpectColumnValuesToBeInSet(column=column.name, value_set=list(column.allowed))
            expectations[f"{column.name} is none of {', '.join(column.allowed)}"] = listed
    return expectations
