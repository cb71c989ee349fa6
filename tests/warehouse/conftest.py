import shutil

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from inferledger.schema import ALL_TABLES
from support.cli import run
from support.histories import four_releases
from support.postgres import PostgresServer


class Warehouse:
    def load(self, dataset, *arguments, code=0):
        return run("load", self.url, "--dataset", dataset, *arguments, code=code)

    def rows(self, sql):
        return self.frame(sql).rows()

    def value(self, sql):
        return self.frame(sql).item()

    def assert_holds(self, release, schema=None):
        """Every value of every table, with its type."""
        prefix = f"{schema}." if schema else ""
        assert self.value(f"SELECT release_id FROM {prefix}inferledger_release") == release.id
        for name in release.table_names:
            expected = release.table(name)
            key = ALL_TABLES[name].key if name in ALL_TABLES else expected.columns[0]
            found = self.frame(f"SELECT {', '.join(expected.columns)} FROM {prefix}{name}")
            assert_frame_equal(found.sort(key), expected.sort(key), check_exact=True)


class DuckDB(Warehouse):
    def __init__(self, path):
        self.path, self.url = path, f"duckdb:///{path}"

    def restore(self, folder):
        shutil.copy(folder / "warehouse.duckdb", self.path)

    def connect(self):
        return duckdb.connect(self.path)

    def assert_holds(self, release, schema=None):
        with self.connect():  # While one connection is open, the others needn't open the file again.
            super().assert_holds(release, schema)

    def execute(self, sql):
        with self.connect() as connection:
            connection.execute(sql)

    def frame(self, sql):
        with self.connect() as connection:
            connection.execute("SET TimeZone = 'UTC'")
            return pl.from_arrow(connection.sql(sql).to_arrow_table())

    def comment(self, table, column):
        return self.value(
            f"SELECT comment FROM duckdb_columns() WHERE table_name = '{table}' AND column_name = '{column}'"
        )


class Postgres(Warehouse):
    def __init__(self, server):
        self.server, self.url = server, server.create_database()

    def restore(self, folder):
        self.execute((folder / "postgres.sql").read_text())

    def connect(self):
        return pytest.importorskip("adbc_driver_postgresql.dbapi").connect(self.url)

    def execute(self, sql):
        self.server.psql(sql, self.url)

    def frame(self, sql):
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return pl.from_arrow(cursor.fetch_arrow_table())

    def comment(self, table, column):
        return self.value(
            "SELECT col_description(attrelid, attnum) FROM pg_attribute "
            f"WHERE attrelid = '{table}'::regclass AND attname = '{column}'"
        )


@pytest.fixture(scope="session")
def postgres_server():
    with PostgresServer() as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    return Postgres(postgres_server)


@pytest.fixture
def duck(tmp_path):
    return DuckDB(tmp_path / "warehouse.duckdb")


@pytest.fixture(params=["duck", pytest.param("postgres", marks=pytest.mark.slow)])
def warehouse(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def dataset(demo_dataset, tmp_path):
    """A copy of the demo's, to add releases to."""
    return shutil.copytree(demo_dataset, tmp_path / "dataset", symlinks=True)


@pytest.fixture
def four(tmp_path_factory, tmp_path):
    return four_releases(tmp_path_factory, tmp_path)
