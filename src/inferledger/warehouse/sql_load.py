"""Making a database hold exactly one release, in one transaction.

Tables are changed in place and never dropped, so users' views, grants, indexes and foreign keys outlive a load.
"""

from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from inferledger.release.dataset import Release
from inferledger.warehouse.history_updates import CHANGE_LOG, HISTORY, RELEASE_LOG, HistoryUpdate, history_updates
from inferledger.warehouse.layout import WarehouseTable, layouts, mark, row_counts, rows_of
from inferledger.warehouse.record import HELD_COLUMNS, RECORD, Held, record_statements, refuse_another_dataset
from inferledger.warehouse.references import Reference, references
from inferledger.warehouse.session import Existing, Load, Session, WarehouseError, refuse_foreign_tables


def load_into_database(session: Session, release: Release, progress: Callable[[str], None], *, replace: bool) -> Load:
    tables, existing = layouts(release), session.existing()
    everything = [*tables, *HISTORY, RECORD]
    ours = {name: found for name, found in existing.items() if found.comment.endswith(mark(name))}
    foreign = [table.name for table in everything if table.name in existing and table.name not in ours]
    refuse_foreign_tables(foreign, f"Schema {session.schema} of {session.location}")
    held = Held.of(_select(session, ours, RECORD, ", ".join(HELD_COLUMNS)), everything)
    held.refuse_synthetic(release, session.location)
    parents = dict(_select(session, ours, RELEASE_LOG, "release_id, parent_release_id"))
    change_counts = dict(_select(session, ours, CHANGE_LOG, "release_id, count(*)", "GROUP BY release_id"))
    if not replace:
        newest_in_history = max([*parents, *change_counts], default=None)  # The record may have been emptied.
        refuse_another_dataset(release, [held.release, newest_in_history], session.location)

    counts = row_counts(release)
    history = history_updates(release, parents=parents, change_counts=change_counts)
    stale_keys, missing_keys = _key_changes(session, release, tables)
    is_current = held.release == release.id and _is_intact(session, ours, everything, counts)
    changed = not is_current or bool(history or stale_keys or missing_keys)
    if changed:
        _drop_keys(session, stale_keys)
        _prepare(session, ours, held, everything)
        _fill(session, ours, held, tables, release, progress)
        if not _has_counts(session, counts):
            raise WarehouseError(
                f"The tables in {session.location} didn't end up with the release's row counts, so nothing was "
                "changed. Look for a trigger, rule or row policy on them."
            )
        for update in history:
            _update_history(session, update)
        session.add_foreign_keys(missing_keys)
        columns = held.columns_after([*tables, *HISTORY])
        for statement in record_statements(session.dialect, session.table(RECORD.name), release, columns):
            session.execute(statement)
    return Load(release.id, held.release, changed, session.location, session.schema, counts)


def _select(
    session: Session, ours: Mapping[str, Existing], table: WarehouseTable, what: str, grouping: str = ""
) -> list[tuple[Any, ...]]:
    """No rows, where the table has yet to be made."""
    return session.rows(f"SELECT {what} FROM {session.table(table.name)} {grouping}") if table.name in ours else []


def _key_changes(
    session: Session, release: Release, tables: list[WarehouseTable]
) -> tuple[dict[tuple[str, str], str], list[Reference]]:
    """The foreign keys to drop, as ``Session.foreign_keys`` gives them, and those to add."""
    if (present := session.foreign_keys()) is None:
        return {}, []
    wanted = references(release, tables)
    targets = {(key.table, key.name): key.target for key in wanted}
    stale = {place: target for place, target in present.items() if targets.get(place) != target}
    return stale, [key for key in wanted if present.get((key.table, key.name)) != key.target]


def _drop_keys(session: Session, keys: Mapping[tuple[str, str], str]) -> None:
    if keys:
        both_ends = {*(table for table, _ in keys), *keys.values()}
        session.lock_to_alter([session.table(name) for name in sorted(both_ends)])
    for table, name in keys:
        session.execute(f"ALTER TABLE {session.table(table)} DROP CONSTRAINT {session.dialect.name(name)}")


def _update_history(session: Session, update: HistoryUpdate) -> None:
    name, columns = session.table(update.table.name), session.dialect.names(update.table.names)
    session.execute(f"DELETE FROM {name} WHERE release_id IN ({', '.join(map(session.dialect.text, update.replaced))})")
    with session.staged(update.table, update.rows) as staged:
        session.execute(f"INSERT INTO {name} ({columns}) SELECT {columns} FROM {staged}")
    session.analyze(name)


def _is_intact(
    session: Session, ours: Mapping[str, Existing], tables: list[WarehouseTable], counts: Mapping[str, int]
) -> bool:
    is_there = all(table.name in ours and set(table.names) <= set(ours[table.name].types) for table in tables)
    return is_there and _has_counts(session, counts)


def _has_counts(session: Session, counts: Mapping[str, int]) -> bool:
    return all(session.rows(f"SELECT count(*) FROM {session.table(name)}") == [(n,)] for name, n in counts.items())


def _prepare(session: Session, ours: Mapping[str, Existing], held: Held, tables: list[WarehouseTable]) -> None:
    """Create the tables, and add the columns, that the warehouse lacks."""
    dialect = session.dialect
    present = [table for table in tables if table.name in ours]
    for table in present:
        managed = table.names if table is RECORD else held.columns.get(table.name, table.names)
        _refuse_conflicts(session, table, ours[table.name], managed)
    missing = {table.name: [f for f in table.fields if f.name not in ours[table.name].types] for table in present}
    if growing := [session.table(name) for name, fields in missing.items() if fields]:
        session.lock_to_alter(growing)
    for table in tables:
        name = session.table(table.name)
        if table.name not in ours:
            session.execute(dialect.create(name, table))
        for field in missing.get(table.name, ()):
            session.execute(f"ALTER TABLE {name} ADD COLUMN {dialect.column(field)}")
        for comment in dialect.comments(name, table):
            session.execute(comment)


def _refuse_conflicts(session: Session, table: WarehouseTable, found: Existing, managed: list[str]) -> None:
    """A database would round a float into an integer column without a word."""
    where = f"in {session.location}"
    again = "Nothing was changed. Drop that table and load again, or load into another --schema."
    if found.key != set(table.key):
        raise WarehouseError(f"The key of {table.name} {where} is not the release's ({', '.join(table.key)}). {again}")
    for field in table.fields:
        there, wanted = found.types.get(field.name), session.dialect.types[field.type]
        if there and field.name not in managed:
            raise WarehouseError(
                f"{table.name}.{field.name} {where} is a column that inferledger didn't add, and the release has one "
                "of that name. Nothing was changed. Rename yours, then load again."
            )
        if there and there != wanted:
            raise WarehouseError(f"{table.name}.{field.name} is {there} {where}, but {wanted} in the release. {again}")


def _fill(
    session: Session,
    ours: Mapping[str, Existing],
    held: Held,
    tables: list[WarehouseTable],
    release: Release,
    progress: Callable[[str], None],
) -> None:
    for table in tables:
        rows = rows_of(release, table.name)
        progress(f"{table.name}: {rows.num_rows:,} rows")
        there = ours[table.name].types if table.name in ours else {}
        lacking = [name for name in held.columns.get(table.name, ()) if name in there and name not in table.names]
        _merge(session, table, rows, lacking)
    for name in sorted(ours.keys() - {table.name for table in (*tables, *HISTORY, RECORD)}):
        session.execute(f"DELETE FROM {session.table(name)}")


def _merge(session: Session, table: WarehouseTable, rows: pa.Table, lacking: list[str]) -> None:
    """Touch only the rows that differ. Emptying the table would cascade into users' tables that refer to it."""
    quote, name = session.dialect.name, session.table(table.name)
    same_key = " AND ".join(f"held.{quote(column)} = fresh.{quote(column)}" for column in table.key)
    values = {quote(column): f"fresh.{quote(column)}" for column in table.names if column not in table.key}
    values |= {quote(column): "NULL" for column in lacking}
    columns = session.dialect.names(table.names)
    with session.staged(table, rows) as staged:
        session.execute(f"DELETE FROM {name} AS held WHERE NOT EXISTS (SELECT 1 FROM {staged} fresh WHERE {same_key})")
        if values:
            assignments = ", ".join(f"{column} = {value}" for column, value in values.items())
            differs = " OR ".join(f"held.{column} IS DISTINCT FROM {value}" for column, value in values.items())
            session.execute(
                f"UPDATE {name} AS held SET {assignments} FROM {staged} fresh WHERE {same_key} AND ({differs})"
            )
        session.execute(
            f"INSERT INTO {name} ({columns}) SELECT {columns} FROM {staged} fresh "
            f"WHERE NOT EXISTS (SELECT 1 FROM {name} held WHERE {same_key})"
        )
    session.analyze(name)
