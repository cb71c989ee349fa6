"""Delta and Iceberg tables, read with those libraries alone."""

import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

from inferledger.schema import ALL_TABLES
from support.cli import run


class Lake:
    def load(self, dataset, *arguments, code=0):
        return run("load", self.url, "--dataset", dataset, *arguments, code=code)

    def assert_holds(self, release, *, back_in_time=False):
        """Every value of every table, with its type: as the tables are now, or as they were at this release."""
        at = release.id if back_in_time else None
        assert self.table("inferledger_release", at)["release_id"].to_list() == [release.id]
        for name in release.table_names:
            expected = release.table(name)
            key = ALL_TABLES[name].key if name in ALL_TABLES else expected.columns[0]
            found = self.table(name, at).select(expected.columns)
            assert_frame_equal(found.sort(key), expected.sort(key), check_exact=True)


class Delta(Lake):
    def __init__(self, place):
        self.library = pytest.importorskip("deltalake")
        self.place, self.url = place, f"delta://{place}"

    def open(self, name):
        return self.library.DeltaTable(f"{self.place}/{name}")

    def table(self, name, release_id=None):
        table = self.open(name)
        if release_id:
            (commit, *_) = [commit for commit in table.history() if commit["inferledger.release"] == release_id]
            table.load_as_version(commit["version"])
        return pl.from_arrow(pa.table(table.scan()))

    def version(self, name):
        return self.open(name).version()

    def descriptions(self, name):
        table = self.open(name)
        return table.metadata().description, {field.name: field.metadata["comment"] for field in table.schema().fields}

    def append(self, name, rows):
        self.library.write_deltalake(f"{self.place}/{name}", rows, mode="append", schema_mode="merge")


class Iceberg(Lake):
    url = "iceberg://test"

    def __init__(self, folder, monkeypatch, s3=None):
        catalogs = pytest.importorskip("pyiceberg.catalog")
        settings = {"URI": f"sqlite:///{folder}/catalog.db", "WAREHOUSE": f"file://{folder}/iceberg"}
        if s3:  # Without a region, pyiceberg would ask AWS for the bucket's.
            settings |= {"WAREHOUSE": s3.url("iceberg"), "S3__ENDPOINT": s3.endpoint, "S3__REGION": "us-east-1"}
        for name, value in settings.items():
            monkeypatch.setenv(f"PYICEBERG_CATALOG__TEST__{name}", value)
        monkeypatch.setenv("PYICEBERG_HOME", str(folder))
        monkeypatch.setattr(catalogs, "_ENV_CONFIG", catalogs.Config())  # It is read once, on import.
        self.catalog = catalogs.load_catalog("test")

    def open(self, name):
        return self.catalog.load_table(("inferledger", name))

    def table(self, name, release_id=None):
        table = self.open(name)
        snapshot = table.snapshot_by_name(release_id) if release_id else table.current_snapshot()
        assert release_id in (None, snapshot.summary["inferledger.release"])
        return pl.from_arrow(table.scan(snapshot_id=snapshot.snapshot_id).to_arrow())

    def version(self, name):
        return self.open(name).metadata_location

    def descriptions(self, name):
        table = self.open(name)
        return table.properties["comment"], {field.name: field.doc for field in table.schema().fields}

    def append(self, name, rows):
        self.catalog.create_namespace_if_not_exists("inferledger")
        table = self.catalog.create_table_if_not_exists(("inferledger", name), rows.schema)
        with table.update_schema() as update:
            update.union_by_name(rows.schema)
        table.append(rows)
