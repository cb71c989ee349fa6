"""The asset that keeps a warehouse at the latest release."""

import dagster as dg

from inferledger.environment import variable
from inferledger_assets.release import release
from inferledger_assets.resources import Ledger, plain_failures


@dg.asset(deps=[release], group_name="release", kinds={"sql"})
def warehouse(context: dg.AssetExecutionContext, ledger: dg.ResourceParam[Ledger]) -> dg.MaterializeResult[None]:
    """The latest release, in the DuckDB file or PostgreSQL database that INFERLEDGER_WAREHOUSE names."""
    from inferledger.warehouse.load import load_release

    # Read where the step runs, so that the password never enters Dagster's run config.
    if not (url := variable("WAREHOUSE")):
        raise dg.Failure("Set INFERLEDGER_WAREHOUSE to duckdb:///FILE or postgresql://...", allow_retries=False)
    with plain_failures():
        load = load_release(ledger.builder.dataset, url, schema=variable("SCHEMA") or None, progress=context.log.info)
    return dg.MaterializeResult(
        data_version=dg.DataVersion(load.release),
        metadata={
            "release": load.release,
            "changed": load.changed,
            "warehouse": load.warehouse,
            "schema": load.schema,
            "dagster/row_count": load.rows["results"],
            "rows": dg.MetadataValue.json(load.rows),
        },
    )
