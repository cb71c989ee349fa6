"""Iceberg tables in one namespace of a catalog, through pyiceberg and its own configuration."""

import re
import uuid
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pyarrow as pa

from inferledger.errors import UsageError
from inferledger.warehouse.lakehouse import RELEASE_PROPERTY, UNFINISHED, Lakehouse, LakeTable, failing_as_one_line
from inferledger.warehouse.layout import Field, WarehouseTable
from inferledger.warehouse.session import WarehouseError

if TYPE_CHECKING:
    from pyiceberg.table import Table, Transaction

_CATALOG = re.compile(r"[\w-]+")
_DEFAULT_NAMESPACE = "inferledger"
_OVERTAKEN = "something else has written to it during this load, which has stopped"
_TYPES = {"string": "string", "long": "int64", "double": "float64", "boolean": "bool", "timestamptz": "timestamp"}


class IcebergNamespace(Lakehouse):
    def __init__(self, catalog: str, namespace: str | None) -> None:
        name = catalog.rstrip("/")
        if not _CATALOG.fullmatch(name):
            raise UsageError(
                "After iceberg://, give the name of a catalog in pyiceberg's configuration, as in iceberg://default. "
                "The namespace goes after --schema."
            )
        if find_spec("pyiceberg") is None:
            raise WarehouseError("Loading into Iceberg needs its library: pip install 'inferledger[iceberg]'.")
        self.location, self.schema = f"iceberg://{name}", namespace or _DEFAULT_NAMESPACE
        advice = f"Check the catalog in ~/.pyiceberg.yaml or the PYICEBERG_CATALOG__{name.upper()}__* variables."
        with failing_as_one_line(f"open {self.location}", advice):
            from pyiceberg.catalog import load_catalog

            self._catalog = load_catalog(name)

    def find(self, name: str) -> LakeTable | None:
        with failing_as_one_line(f"read {name} in {self.location}"):
            if (table := self._open(name)) is None:
                return None
        fields = tuple(
            Field(field.name, _TYPES.get(str(field.field_type), str(field.field_type)), field.doc or "")
            for field in table.schema().fields
        )
        version, lacks_tag = table.metadata.current_snapshot_id, bool(_missing_tag(table))
        return LakeTable(table.properties.get("comment", ""), fields, _label(table), version, lacks_tag)

    def read(self, name: str, columns: Sequence[str]) -> pa.Table:
        with failing_as_one_line(f"read {name} in {self.location}"):
            return self._catalog.load_table((self.schema, name)).scan(selected_fields=tuple(columns)).to_arrow()

    def write(
        self, table: WarehouseTable, rows: pa.Table, label: str, replaced: Sequence[str] | None, version: int | None
    ) -> int:
        described = pa.schema(
            column.with_metadata({"doc": field.description})
            for column, field in zip(rows.schema, table.fields, strict=True)
        )
        with failing_as_one_line(f"write {table.name} in {self.location}"):
            target = self._open(table.name) or self._create(table, described)
            if target.metadata.current_snapshot_id != version:
                raise WarehouseError(_OVERTAKEN)
            with target.transaction() as transaction:
                _describe(transaction, table, described)
                snapshot_id = _stage_snapshot(target, transaction, rows, label, replaced)
            # pyiceberg retries a commit by itself. That can't be switched off: after a lost answer, it would then
            # delete the files of a commit that has landed. A retry drops the tag, and passes over an empty snapshot.
            snapshot = target.snapshot_by_id(snapshot_id)
            if snapshot and snapshot.parent_snapshot_id is not None and snapshot.parent_snapshot_id != version:
                target.manage_snapshots().rollback_to_snapshot(snapshot.parent_snapshot_id).commit()
                raise WarehouseError(_OVERTAKEN)
            _tag_if_missing(target)
            return snapshot_id

    def restore_tag(self, name: str) -> None:
        with failing_as_one_line(f"tag {name} in {self.location}"):
            _tag_if_missing(self._catalog.load_table((self.schema, name)))

    def _open(self, name: str) -> "Table | None":
        from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError

        try:
            return self._catalog.load_table((self.schema, name))
        except (NoSuchTableError, NoSuchNamespaceError):
            return None

    def _create(self, table: WarehouseTable, schema: pa.Schema) -> "Table":
        if not self._catalog.namespace_exists(self.schema):  # Asking first needs no right to create one.
            self._catalog.create_namespace_if_not_exists(self.schema)
        return self._catalog.create_table((self.schema, table.name), schema, properties={"comment": table.comment})


def _label(table: "Table") -> str | None:
    snapshot = table.current_snapshot()
    return snapshot.summary[RELEASE_PROPERTY] if snapshot and snapshot.summary else None


def _missing_tag(table: "Table") -> str | None:
    """The release that the newest snapshot names, unless its tag leads there."""
    label = _label(table)
    if label is None or label == UNFINISHED or table.snapshot_by_name(label) == table.current_snapshot():
        return None
    return label


def _tag_if_missing(table: "Table") -> None:
    if (tag := _missing_tag(table)) and (snapshot := table.current_snapshot()):
        table.manage_snapshots().create_tag(snapshot.snapshot_id, tag).commit()


def _stage_snapshot(
    table: "Table", transaction: "Transaction", rows: pa.Table, label: str, replaced: Sequence[str] | None
) -> int:
    """One tagged snapshot. pyiceberg's ``overwrite`` makes two, and Unity Catalog refuses two in one commit."""
    from pyiceberg.expressions import AlwaysTrue, In, Not
    from pyiceberg.io.pyarrow import write_file
    from pyiceberg.table import WriteTask
    from pyiceberg.table.update.snapshot import ManageSnapshots

    # pyiceberg's annotations describe the fields of In, not its constructor.
    old_rows = AlwaysTrue() if replaced is None else In("release_id", replaced)  # type: ignore[call-arg, arg-type]
    old_files = []
    if list(table.scan(old_rows).plan_files()):
        old_files = [task.file for task in table.scan().plan_files()]
        if replaced is not None:
            kept = table.scan(Not(old_rows)).to_arrow()
            rows = pa.concat_tables([rows, kept], promote_options="permissive")

    metadata = transaction.table_metadata
    tasks = [WriteTask(uuid.uuid4(), 0, metadata.schema(), rows.to_batches())] if rows.num_rows else []
    with transaction.update_snapshot({RELEASE_PROPERTY: label}).overwrite() as snapshot:
        # This deletes nothing here. It has a retry fail if anyone else has added or removed rows meanwhile.
        snapshot.delete_by_predicate(AlwaysTrue())
        for file in old_files:
            snapshot.delete_data_file(file)
        for file in write_file(table.io, metadata, iter(tasks)):
            snapshot.append_data_file(file)
    if label != UNFINISHED:
        ManageSnapshots(transaction).create_tag(snapshot.snapshot_id, label).commit()
    return snapshot.snapshot_id


def _describe(transaction: "Transaction", table: WarehouseTable, schema: pa.Schema) -> None:
    """Add the new columns, and bring the descriptions up to date."""
    transaction.set_properties(comment=table.comment)
    with transaction.update_schema() as update:
        update.union_by_name(schema)
