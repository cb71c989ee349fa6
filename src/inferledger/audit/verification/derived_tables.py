"""The tables that follow from a release's other tables: the comparisons and ``changes``."""

import polars as pl

from inferledger.audit.verification.comparing import TableCheck
from inferledger.audit.verification.outcome import Discrepancy, Verification, in_row
from inferledger.audit.verification.published import Published
from inferledger.catalog.round_history import rule_changes
from inferledger.derived import derived_tables
from inferledger.errors import DamagedReleaseError, PrunedReleaseError
from inferledger.release.changes import EVERY_COMPARED_TABLE, REPAIR, changes_between, covered_tables, row_key
from inferledger.release.dataset import Release
from inferledger.schema import CHANGES, DERIVED_TABLES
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
    is_from_before_commits_were_named = published.other_version() and published.manifest.package_commit is None
    if is_from_before_commits_were_named:
        expected = {name: _without_later_rules(frame) for name, frame in expected.items()}
    for table in DERIVED_TABLES:
        check.run(table, published.tables[table.name], expected[table.name])


def _without_later_rules(frame: pl.DataFrame) -> pl.DataFrame:
    """The column ``rule_changes`` quotes the catalog, which then had only the rules that the first packs know."""
    if "rule_changes" not in frame.columns:
        return frame
    later = [rule.change for rule in rule_changes() if rule.first_pack_format > 1]
    rest = pl.col("rule_changes").str.replace_many(later, [""] * len(later)).str.replace_all(" +", " ")
    return frame.with_columns(rest.str.strip_chars().replace("", None))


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
            new = {table.name: published.tables[table.name] for table in covered if table.name in published.tables}
            expected = changes_between(old, new, parent.manifest.parts, release.manifest.parts)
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
    for table in (table for table in EVERY_COMPARED_TABLE if table.name in published.tables):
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
