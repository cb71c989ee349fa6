"""Delta Lake tables, one folder each, through deltalake."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pyarrow as pa

from inferledger.errors import UsageError
from inferledger.storage import LocalStore, open_store
from inferledger.storage.credentials import delta_credentials
from inferledger.warehouse.dialects import DUCKDB
from inferledger.warehouse.lakehouse import RELEASE_PROPERTY, Lakehouse, LakeTable, failing_as_one_line
from inferledger.warehouse.layout import Field, WarehouseTable
from inferledger.warehouse.session import WarehouseError

if TYPE_CHECKING:
    from deltalake import DeltaTable

_PLACE = re.compile(r"(?!.*://).*\S.*|(s3|gs|az|file)://.+", re.IGNORECASE)
_MISREAD = re.compile(r"[%\[\]|^\\]")
_CLAIM = "_inferledger"
"""Written before a table's first commit. It tells what a killed load left from a folder of the user's own files."""
_TYPES = {"string": "string", "long": "int64", "double": "float64", "boolean": "bool", "timestamp": "timestamp"}
_KEEP_VERSIONS = {"delta.enableExpiredLogCleanup": "false"}
"""Delta would forget commits after 30 days, and releases are often further apart."""


class DeltaLake(Lakehouse):
    def __init__(self, place: str, schema: str | None) -> None:
        if not _PLACE.fullmatch(place):
            raise UsageError(
                "After delta://, give a folder or an s3://, gs:// or az:// URL, as in delta://./lake or "
                "delta://s3://bucket/lake."
            )
        if find_spec("deltalake") is None:
            raise WarehouseError("Loading into Delta Lake needs its library: pip install 'inferledger[delta]'.")
        self._store = open_store(f"{place.rstrip('/')}/{schema}" if schema else place)
        self.location = str(self._store.root) if isinstance(self._store, LocalStore) else self._store.location
        if mistaken := _MISREAD.search(self.location):
            raise UsageError(f"deltalake can't use a path with {mistaken[0]} in it: {self.location}. Choose another.")
        self.schema = schema or ""
        self._credentials = delta_credentials(self.location)

    def find(self, name: str) -> LakeTable | None:
        from deltalake.exceptions import TableNotFoundError

        if not (files := self._store.names(name)):
            return LakeTable() if self._store.exists(name) else None
        with failing_as_one_line(f"read {name} in {self.location}"):
            try:
                table = self._open(name)
            except TableNotFoundError:
                return None if _CLAIM in files else LakeTable()
            fields = tuple(
                Field(field.name, _TYPES.get(field.type.type, field.type.type), field.metadata.get("comment", ""))
                for field in table.schema().fields
            )
            (newest,) = table.history(1)
            return LakeTable(table.metadata().description or "", fields, newest.get(RELEASE_PROPERTY), table.version())

    def read(self, name: str, columns: Sequence[str]) -> pa.Table:
        with failing_as_one_line(f"read {name} in {self.location}"):
            return pa.table(self._open(name).scan(list(columns)))

    def write(
        self, table: WarehouseTable, rows: pa.Table, label: str, replaced: Sequence[str] | None, version: int | None
    ) -> int:
        from deltalake import CommitProperties, write_deltalake
        from deltalake.exceptions import CommitFailedError

        if version is None:
            self._store.write(f"{table.name}/{_CLAIM}", b"", durable=False)
        commit = CommitProperties(
            # DESCRIBE HISTORY, in Spark and Databricks, shows only userMetadata.
            custom_metadata={RELEASE_PROPERTY: label, "userMetadata": label},
            # A retry after another load's commit can keep that load's rows beside ours.
            max_commit_retries=0,
        )
        described = pa.schema(
            column.with_metadata({"comment": field.description})
            for column, field in zip(rows.schema, table.fields, strict=True)
        )
        # No release has an empty id. It keeps the list from being empty, which SQL doesn't allow.
        ids = ", ".join(map(DUCKDB.text, replaced or [""]))
        is_whole = replaced is None or version is None
        with failing_as_one_line(f"write {table.name} in {self.location}"):
            # The commit takes the number after this version's, which another load's commit would have taken.
            target = None if version is None else self._open(table.name, version)
            try:
                write_deltalake(  # type: ignore[call-overload, misc]
                    target or self._address(table.name),
                    pa.table(rows.columns, schema=described),
                    mode="error" if target is None else "overwrite",
                    predicate=None if is_whole else f"release_id IN ({ids})",
                    schema_mode=None if target is None else "overwrite" if is_whole else "merge",
                    name=table.name,
                    description=table.comment,
                    configuration=_KEEP_VERSIONS,
                    storage_options=self._options(),
                    commit_properties=commit,
                )
            except CommitFailedError as error:
                raise WarehouseError(f"the commit was refused, as when another load is running ({error})") from error
            if target is None:
                return 0
            if target.metadata().description != table.comment:  # Only a new table takes its description with its rows.
                target.alter.set_table_description(table.comment, commit_properties=commit)
            return target.version()

    def _open(self, name: str, version: int | None = None) -> "DeltaTable":
        from deltalake import DeltaTable

        return DeltaTable(self._address(name), version, storage_options=self._options())

    def _options(self) -> dict[str, str] | None:
        return None if isinstance(self._store, LocalStore) else {"allow_http": "true", **self._credentials()}

    def _address(self, name: str) -> str:
        return f"{self.location}/{name}"
