import click

from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json, progress, say


# Click would print an extra argument, and with it any password.
@click.command("load", context_settings={"allow_extra_args": True})
@click.argument("url", envvar="INFERLEDGER_WAREHOUSE")
@option(
    "--schema",
    metavar="NAME",
    help="The schema, Iceberg namespace or Delta subfolder, made if missing. Default: the database's own; for "
    "Iceberg, inferledger.",
)
@click.option(
    "--replace",
    is_flag=True,
    help="Load even if the warehouse holds another dataset, whose tables and history are then lost.",
)
@reading_options
@click.pass_context
def command(
    context: click.Context,
    url: str,
    schema: str | None,
    replace: bool,
    dataset: str,
    release_id: str | None,
    as_json: bool,
) -> None:
    """Load a release into DuckDB, PostgreSQL, Delta Lake or Iceberg.

    The warehouse then holds exactly that release, typed and described, with the history of changes up to it, and your
    views still work. A database is loaded in one transaction, and a lakehouse table by table. Loading the same release
    again does nothing. URL can also come from INFERLEDGER_WAREHOUSE.

    \b
    Examples:
      inferledger load duckdb:///warehouse.duckdb
      inferledger load duckdb:////srv/data/warehouse.duckdb
      inferledger load postgresql://loader@db.example.com/analytics --schema mlperf
      inferledger load delta://s3://bucket/lake
      inferledger load iceberg://default --schema mlperf
    """
    from inferledger.release.dataset import Dataset
    from inferledger.warehouse.load import load_release

    if context.args:
        raise click.UsageError("Give one URL, in quotes. The dataset goes after --dataset.")
    load = load_release(Dataset(dataset), url, release_id, schema=schema, replace=replace, progress=progress)
    where = f"{load.warehouse} (schema {load.schema})" if load.schema else load.warehouse
    if as_json:
        print_json(load._asdict())
    elif load.changed:
        replacing = f", in place of {load.previous}" if load.previous not in (None, load.release) else ""
        say(
            f"Loaded {load.release} into {where}{replacing}: {len(load.rows)} tables, {sum(load.rows.values()):,} rows."
        )
    else:
        say(f"{where} already holds {load.release}. Nothing was changed.")
