from pathlib import Path

import click

from inferledger_cli.options import option
from inferledger_cli.schema_export import emit, release_if_any, schema_export_options


@click.command("ddl")
@option(
    "--dialect",
    required=True,
    type=click.Choice(["bigquery", "snowflake", "databricks", "postgres", "duckdb"], case_sensitive=False),
    help="The warehouse.",
)
@option("--schema", metavar="[DATABASE.]SCHEMA", help="Default: the current one; for BigQuery, inferledger.")
@option(
    "--from",
    "files",
    metavar="FOLDER",
    help="The bucket folder, stage or volume in which the warehouse finds the release's files. For postgres, a "
    "folder from `export csv --exact`. Default: the release's own folder.",
)
@click.option(
    "--replace", is_flag=True, help="Let the script replace the rows of another dataset, where it would stop."
)
@schema_export_options
def command(
    dialect: str,
    schema: str | None,
    files: str | None,
    replace: bool,
    dataset: str,
    release_id: str | None,
    out: Path | None,
) -> None:
    """Print SQL that creates a release's tables, with keys and comments, and loads them.

    The duckdb and postgres scripts are tested on those databases. The others have only been parsed.

    \b
    Example:
      inferledger export ddl --dialect bigquery --schema mlperf --from gs://my-bucket/mlperf
    """
    from inferledger.warehouse.ddl import ddl_script

    emit(ddl_script(release_if_any(dataset, release_id), dialect, schema=schema, files=files, replace=replace), out)
