from pathlib import Path

import click

from inferledger_cli.options import option
from inferledger_cli.schema_export import emit, release_if_any, schema_export_options


@click.command("dbt")
@option("--schema", metavar="[DATABASE.]SCHEMA", help="Where the tables are. Default: where `load` puts them.")
@schema_export_options
def command(schema: str | None, dataset: str, release_id: str | None, out: Path | None) -> None:
    """Print dbt sources for the loaded tables, with descriptions and tests.

    \b
    Example:
      inferledger export dbt --schema mlperf --out models/inferledger.yml
    """
    from inferledger.warehouse.dbt import dbt_sources

    emit(dbt_sources(release_if_any(dataset, release_id), schema=schema), out)
