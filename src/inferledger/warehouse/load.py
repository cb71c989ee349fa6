"""Loading a release into whichever warehouse a URL names."""

import re
from collections.abc import Callable

from inferledger.errors import UsageError
from inferledger.release.dataset import Dataset
from inferledger.warehouse.delta import DeltaLake
from inferledger.warehouse.dialects import schema_parts
from inferledger.warehouse.duckdb_file import duckdb_path, duckdb_release, duckdb_session
from inferledger.warehouse.iceberg import IcebergNamespace
from inferledger.warehouse.lakehouse import Lakehouse, lakehouse_release, load_into_lakehouse
from inferledger.warehouse.postgres import postgres_release, postgres_session
from inferledger.warehouse.postgres_url import PostgresUrl
from inferledger.warehouse.session import Load
from inferledger.warehouse.sql_load import load_into_database

_SCHEME = re.compile(r"(duckdb|delta|iceberg)|postgres(ql)?(\+\w+)?")
_LAKEHOUSES: dict[str, Callable[[str, str | None], Lakehouse]] = {"delta": DeltaLake, "iceberg": IcebergNamespace}


def load_release(
    dataset: Dataset,
    url: str,
    release_id: str | None = None,
    *,
    schema: str | None = None,
    replace: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Load:
    """Load the release named, or the latest, into DuckDB, PostgreSQL, Delta Lake or Iceberg.

    A warehouse that holds another dataset is refused, unless ``replace`` is true.
    """
    scheme, rest = _split(url, schema)
    dataset.release(release_id)  # A release that isn't there is refused before a database file or catalog is made.
    if scheme in _LAKEHOUSES:
        return load_into_lakehouse(_LAKEHOUSES[scheme](rest, schema), dataset, release_id, progress, replace=replace)
    if scheme == "duckdb":
        opening = duckdb_session(duckdb_path(rest), schema, progress)
    else:
        opening = postgres_session(PostgresUrl.parse(rest), schema, progress)
    with opening as session:
        # Asked again now that it is our turn, so that a load which waited can't undo a newer one.
        return load_into_database(session, dataset.release(release_id), progress, replace=replace)


def loaded_release(url: str, schema: str | None = None) -> str | None:
    """The id of the release that a warehouse holds, or None. One that can't be asked now raises an error."""
    scheme, rest = _split(url, schema)
    if scheme in _LAKEHOUSES:
        return lakehouse_release(_LAKEHOUSES[scheme](rest, schema))
    if scheme == "duckdb":
        return duckdb_release(duckdb_path(rest), schema)
    return postgres_release(PostgresUrl.parse(rest), schema)


def _split(url: str, schema: str | None) -> tuple[str, str]:
    schema_parts(schema, most=1)
    scheme, separator, rest = url.strip().partition("://")
    if not separator or not _SCHEME.fullmatch(scheme.lower()):
        # The text may hold a password anywhere, so it is not repeated.
        raise UsageError(
            "Give the warehouse as duckdb:///FILE, postgresql://USER:PASSWORD@HOST/DATABASE, delta://PATH_OR_URL or "
            "iceberg://CATALOG. For BigQuery, Snowflake and Databricks, see also `inferledger export ddl`."
        )
    return scheme.lower(), rest
