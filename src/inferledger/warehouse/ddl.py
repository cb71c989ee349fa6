"""A script that creates a release's tables in a warehouse, and loads them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from inferledger.errors import UsageError
from inferledger.release.dataset import RELEASES, Release
from inferledger.storage import LocalStore
from inferledger.urls import redact
from inferledger.warehouse import dialects
from inferledger.warehouse.layout import WarehouseTable, layouts, stored_layouts
from inferledger.warehouse.record import RECORD, record_statements, refusing_statements
from inferledger.warehouse.references import Reference, references, targets_first

_UNQUOTABLE = re.compile(r"[\x00-\x1f\x7f`]")


def ddl_script(
    release: Release | None, dialect: str, *, schema: str | None = None, files: str | None = None, replace: bool = False
) -> str:
    """``files`` is the folder in which the warehouse finds the tables. With no release, the tables are today's."""
    if dialect not in _SCRIPTS:
        raise UsageError(f"There is no dialect {dialect!r}. Choose one of {', '.join(_SCRIPTS)}.")
    kind = _SCRIPTS[dialect]
    folder = files.rstrip("/") if files else _folder_of(release)
    if _UNQUOTABLE.search(folder) or (not folder.startswith("abfss://") and redact(folder) != folder):
        raise UsageError("The files' folder holds credentials, a control character or a backtick. Give another --from.")
    parts = dialects.schema_parts(schema or kind.default_schema, most=kind.schema_parts)
    tables = stored_layouts(release) if release and kind.reads_parquet else layouts(release)
    return kind(release, tables, parts, folder, is_chosen=bool(files), replace=replace).text()


def _folder_of(release: Release | None) -> str:
    if release is None:
        return "dataset/latest"
    store = release.dataset.store
    root = str(store.root) if isinstance(store, LocalStore) else store.location
    return f"{root.rstrip('/')}/{RELEASES}/{release.id}"


def _sql(statements: Iterable[str]) -> str:
    return "\n".join(f"{statement};" for statement in statements)


def _comment(text: str) -> str:
    return "\n".join(f"-- {line}" for line in text.splitlines())


@dataclass
class _Script(ABC):
    """Every load names the columns, so it fails on a stranger's table of the same name instead of emptying it."""

    dialect: ClassVar[dialects.Dialect]
    default_schema: ClassVar[str | None] = None
    reads_parquet: ClassVar[bool] = True
    schema_parts: ClassVar[int] = 2

    release: Release | None
    tables: list[WarehouseTable]
    schema: tuple[str, ...]
    folder: str
    is_chosen: bool
    replace: bool

    def text(self) -> str:
        title = f"inferledger release {self.release.id}" if self.release else "inferledger's tables"
        if self.release and self.release.manifest.synthetic:
            title += ". SYNTHETIC DATA: every submitter and number is made up"
        return "\n\n".join([_comment(f"{title}."), *filter(None, self.blocks())]) + "\n"

    @abstractmethod
    def blocks(self) -> list[str]: ...

    def name(self, table: WarehouseTable) -> str:
        return self.dialect.name(*self.schema, table.name)

    def staged(self, table: WarehouseTable) -> str:
        return self.dialect.name(*self.schema, f"inferledger_staged_{table.name}")

    def columns(self, table: WarehouseTable) -> str:
        return self.dialect.names(table.names)

    def creates(self) -> list[str]:
        schema = [f"CREATE SCHEMA IF NOT EXISTS {self.dialect.name(*self.schema)};"] if self.schema else []
        keys = self.references()
        return schema + [self.create(table, keys) for table in targets_first([*self.tables, RECORD], keys)]

    def references(self) -> list[Reference]:
        return references(self.release, self.tables)

    def create(self, table: WarehouseTable, keys: list[Reference]) -> str:
        clauses = [
            self.dialect.foreign_key(key, self.dialect.name(*self.schema, key.target))
            for key in keys
            if key.table == table.name
        ]
        name = self.name(table)
        return _sql([self.dialect.create(name, table, clauses), *self.dialect.comments(name, table)])

    def insert(self, table: WarehouseTable, source: str, verb: str = "INSERT INTO") -> str:
        return f"{verb} {self.name(table)} ({self.columns(table)})\nSELECT {self.columns(table)}\nFROM {source}"

    def refill(self, table: WarehouseTable, source: str) -> str:
        return _sql([f"DELETE FROM {self.name(table)} WHERE TRUE", self.insert(table, source)])

    def refusals(self) -> str:
        return _sql(refusing_statements(self.dialect, self.name(RECORD), self.release, replace=self.replace))

    def record(self) -> str:
        columns = {table.name: table.names for table in self.tables}
        return _sql(record_statements(self.dialect, self.name(RECORD), self.release, columns))

    def reachable(self, prefixes: tuple[str, ...], example: str) -> tuple[str, list[str]]:
        """The folder if the warehouse can read it, else a placeholder, with a comment that says so."""
        if self.is_chosen or self.folder.startswith(prefixes):
            return self.folder, []
        return example, [
            _comment(f"Copy the files of {self.folder}\nto where the warehouse reads, and give that as --from.")
        ]


class _DuckDB(_Script):
    dialect = dialects.DUCKDB

    def references(self) -> list[Reference]:
        """DuckDB can't defer a foreign key, so one would forbid replacing the rows in one transaction."""
        return []

    def blocks(self) -> list[str]:
        loads = [
            self.refill(table, f"read_parquet({self.dialect.text(f'{self.folder}/{table.name}.parquet')})")
            for table in self.tables
        ]
        return ["BEGIN;", *self.creates(), self.refusals(), *loads, self.record(), "COMMIT;"]


class _Postgres(_Script):
    dialect = dialects.POSTGRES
    reads_parquet = False
    schema_parts = 1

    def blocks(self) -> list[str]:
        folder = self.folder if self.is_chosen else "csv"
        copies = [
            f"DELETE FROM {self.name(table)};\n\\copy {self.name(table)} ({self.columns(table)}) "
            f"FROM {self.dialect.text(f'{folder}/{table.name}.csv')} WITH (FORMAT csv, HEADER, ENCODING 'UTF8')"
            for table in self.tables
        ]
        loads = [self.refusals(), *copies, self.record()]
        advice = (
            "PostgreSQL can't read Parquet. `inferledger load postgresql://...` fills these tables.\n"
            "Or write this release with `inferledger export csv --exact`, give that folder as --from, and run psql."
        )
        loads = loads if self.is_chosen else [_comment(block) for block in (advice, *loads)]
        return ["BEGIN;\nSET LOCAL standard_conforming_strings = on;", *self.creates(), *loads, "COMMIT;"]


class _BigQueryScript(_Script):
    dialect = dialects.BIGQUERY
    default_schema = "inferledger"

    def blocks(self) -> list[str]:
        """LOAD DATA can't be part of a transaction, so the files go into staging tables first."""
        folder, advice = self.reachable(("gs://",), "gs://YOUR_BUCKET/inferledger")
        staging = _sql(
            f"LOAD DATA OVERWRITE {self.staged(table)}\nFROM FILES (format = 'PARQUET', "
            f"uris = [{self.dialect.text(f'{folder}/{table.name}.parquet')}])"
            for table in self.tables
        )
        loads = [self.refill(table, self.staged(table)) for table in self.tables]
        transaction = ["BEGIN TRANSACTION;", *loads, self.record(), "COMMIT TRANSACTION;"]
        drops = _sql(f"DROP TABLE {self.staged(table)}" for table in self.tables)
        return [*advice, *self.creates(), self.refusals(), staging, *transaction, drops]


class _SnowflakeScript(_Script):
    dialect = dialects.SNOWFLAKE

    def blocks(self) -> list[str]:
        """Local files are uploaded to the user's stage. DDL commits by itself, so it all comes first."""
        advice: list[str] = []
        uploads: list[str] = []
        if "://" in self.folder or self.folder.startswith("@"):
            stage, advice = self.reachable((), "@YOUR_STAGE/inferledger")
        else:
            stage = f"@~/inferledger/{self.release.id if self.release else 'latest'}"
            files = self.dialect.text(f"file://{self.folder}/*.parquet")
            uploads = [f"PUT {files} {stage}/ AUTO_COMPRESS = FALSE OVERWRITE = TRUE;"]
        staging, loads = [], []
        for table in self.tables:
            staged = self.staged(table)
            create = f"CREATE OR REPLACE TEMPORARY TABLE {staged} ({', '.join(map(self.dialect.column, table.fields))})"
            copy = (
                f"COPY INTO {staged}\nFROM {self.dialect.text(f'{stage}/{table.name}.parquet')}\n"
                "FILE_FORMAT = (TYPE = PARQUET USE_LOGICAL_TYPE = TRUE) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
            )
            staging.append(_sql([create, copy]))
            loads.append(_sql([self.insert(table, staged, "INSERT OVERWRITE INTO")]))
        advice.append(_comment("Make the client stop at the first error: snowsql -o exit_on_error=true."))
        transaction = ["BEGIN;", *loads, self.record(), "COMMIT;"]
        return [*advice, *self.creates(), self.refusals(), *uploads, *staging, *transaction]


class _Databricks(_Script):
    dialect = dialects.DATABRICKS

    def blocks(self) -> list[str]:
        readable = ("s3://", "gs://", "abfss://", "/Volumes/")
        folder, advice = self.reachable(readable, "/Volumes/YOUR_CATALOG/YOUR_SCHEMA/YOUR_VOLUME/inferledger")
        loads = [
            _sql([self.insert(table, f"parquet.`{folder}/{table.name}.parquet`", "INSERT OVERWRITE")])
            for table in self.tables
        ]
        note = _comment(f"Tables are replaced one by one. {RECORD.name} is empty until all are done.")
        emptying = f"{note}\nDELETE FROM {self.name(RECORD)};"
        return [*advice, *self.creates(), self.refusals(), emptying, *loads, self.record()]


_SCRIPTS: dict[str, type[_Script]] = {
    "bigquery": _BigQueryScript,
    "databricks": _Databricks,
    "duckdb": _DuckDB,
    "postgres": _Postgres,
    "snowflake": _SnowflakeScript,
}
