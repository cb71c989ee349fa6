"""The tables that follow from a release's other tables: the comparisons and ``changes``."""

import polars as pl

from inferledger.audit.verification.comparing import TableCheck
from inferledger.audit.verification.outcome import Discrepancy, Verification, in_row
from inferledger.audit.verification.published import Published
from inferledger.derived import derived_tables
from inferledger.errors import DamagedReleaseError, PrunedReleaseError
from inferledger.release.changes import REPAIR, changes_between, covered_tables, row_key
from inferledger.release.dataset import Release
from inferledger.schema import CHANGES, COMPARED_TABLES, DERIVED_TABLES
from inferledger.schema.dimensions import ROUNDS
from inferledger.schema.frames import empty
from inferledger.schema.ids import WHOLE_ROW

_BASIS = "the other tables"


def check_comparisons(published: Published, verification: Verification) -> None:
    try:
        expected = derived_tables(published.tables)
    except Exception as error:  # Altered rows break what that code may assume, in any way.
        reason = str(error).partition("\n")[0]
        verification.add(
            Discrepancy("unchecked", f"the comparison tables can't be computed from these rows ({reason})")
        )
        return
    check = TableCheck(published, verification, _BASIS)
    ignored: tuple[str, ...] = ()
    if published.other_version() and "rule_changes" not in published.absent_columns[ROUNDS.name]:
        ignored = ("rule_changes",)
        verification.not_covered.append("The column rule_changes: it quotes the catalog of the code that made it.")
    for table in DERIVED_TABLES:
        check.run(table, published.tables[table.name], expected[table.name], ignored)


def check_changes(release: Release, published: Published, verification: Verification) -> None:
    expected, actual = empty(CHANGES), published.tables[CHANGES.name]
    try:
        if parent := release.parent():
            covered = covered_tables(release)
            repaired = set(actual.filter(cause=REPAIR)["table_name"])
            for name in sorted(repaired):
                verification.not_covered.append(
                    f"The earlier rows of {name}: changes says that the parent had lost them."
                )
            old = {table.name: parent.stored_rows(table) for table in covered if table.name not in repaired}
            new = {table.name: published.tables[table.name] for table in covered}
            expected = changes_between(old, new, parent.manifest.rounds, release.manifest.rounds)
            is_repair = pl.col("table_name").is_in(list(repaired))
            expected = expected.with_columns(cause=pl.when(is_repair).then(pl.lit(REPAIR)).otherwise("cause"))
    except PrunedReleaseError:
        verification.not_covered.append("The old values in changes, and whether it is complete: the parent was pruned.")
        _check_new_side(published, verification)
        return
    except (DamagedReleaseError, pl.exceptions.PolarsError) as error:
        verification.add(Discrepancy("unchecked", f"the parent release can't be read. {error}", table=CHANGES.name))
        return
    if published.other_version():
        actual, expected = _without_null_members(actual), _without_null_members(expected)
    TableCheck(published, verification, _BASIS).run(CHANGES, actual, expected)


def _without_null_members(changes: pl.DataFrame) -> pl.DataFrame:
    """A whole row's JSON has the columns of the code that wrote it."""
    return changes.with_columns(pl.col("old_value", "new_value").str.replace_all(r',"\w+":null', ""))


def _check_new_side(published: Published, verification: Verification) -> None:
    for table in COMPARED_TABLES:
        changes = published.tables[CHANGES.name].filter(table_name=table.name)
        rows = published.tables[table.name].with_columns(row_key(table)).join(changes, on="row_key", how="semi")
        cells = rows.cast(pl.String).with_columns(pl.lit("present").alias(WHOLE_ROW))
        now = cells.unpivot(index="row_key", variable_name="column_name", value_name="now")
        claimed = (
            pl.when(pl.col("change_type") == "changed")
            .then("new_value")
            .when(pl.col("change_type") == "added")
            .then(pl.lit("present"))
        )
        wrong = changes.join(now, on=["row_key", "column_name"], how="left").filter(claimed.ne_missing(pl.col("now")))
        verification.add_each(
            wrong, lambda row: in_row(CHANGES, row, "new_value", "the release's row doesn't agree with it")
        )
