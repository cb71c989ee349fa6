from pathlib import Path

import click

from inferledger_cli.options import option
from inferledger_cli.output import say
from inferledger_cli.schema_export import emit, release_if_any, schema_export_options


@click.command("dbt")
@option(
    "--schema",
    metavar="[DATABASE.]SCHEMA",
    help="Where the tables are. Default: where an earlier --project has them, or else where `load` puts them.",
)
@option(
    "--project",
    envvar="INFERLEDGER_DBT_PROJECT",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a whole project, with marts. In an earlier one, only the sources and missing models are written.",
)
@schema_export_options
def command(schema: str | None, project: Path | None, dataset: str, release_id: str | None, out: Path | None) -> None:
    """Print dbt sources for the loaded tables, with descriptions and tests, or write a whole project.

    The project's profile, inferledger, reads the DuckDB file in INFERLEDGER_WAREHOUSE, or else ./warehouse.duckdb.

    \b
    Examples:
      inferledger export dbt --schema mlperf --out models/inferledger.yml
      inferledger export dbt --project mlperf_dbt
    """
    from inferledger.warehouse.dbt import dbt_sources
    from inferledger.warehouse.dbt_project import write_project

    if project is None:
        emit(dbt_sources(release_if_any(dataset, release_id), schema=schema), out)
        return
    if out:
        raise click.UsageError("Give --project for a whole project, or --out for the sources alone.")
    database = _duckdb_file()
    written = write_project(project, release_if_any(dataset, release_id), schema=schema, duckdb_file=database)
    if written.get("profiles.yml"):
        say(f"Wrote a dbt project in {project}. Its profiles.yml reads {database}. Run `dbt build` in that folder.")
    else:
        names = ", ".join(name for name, is_written in written.items() if is_written)
        say(f"Wrote {names} in {project}. The project's other files were there already, and are left as they are.")


def _duckdb_file() -> Path:
    from inferledger.environment import variable
    from inferledger.warehouse.duckdb_file import duckdb_path

    scheme, _, rest = variable("WAREHOUSE").partition("://")
    return duckdb_path(rest if scheme.lower() == "duckdb" else "/warehouse.duckdb")
