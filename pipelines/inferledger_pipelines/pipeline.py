"""The pipeline itself, without what triggers it."""

from collections.abc import Sequence

import dagster as dg

from inferledger_assets.graph import CHECKS, RELEASE_ASSETS, ROUND_ASSETS
from inferledger_pipelines.jobs import jobs


class _NoValues(dg.IOManager):
    """Steps share their work through the ledger. Dagster's in-memory manager would tie them to one process."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        """There is nothing to keep."""

    def load_input(self, context: dg.InputContext) -> None:
        raise NotImplementedError("These assets return no values. Depend on them with deps=, and read the dataset.")


def pipeline(
    ledger: object,
    executor: dg.ExecutorDefinition = dg.in_process_executor,
    after_release: Sequence[dg.AssetsDefinition] = (),
) -> dg.Definitions:
    """``ledger`` is a ``Ledger``, or a resource that makes one. Jobs that publish also run ``after_release``."""
    return dg.Definitions(
        assets=[*ROUND_ASSETS, *RELEASE_ASSETS, *after_release],
        asset_checks=CHECKS,
        jobs=jobs(after_release),
        resources={"ledger": ledger, "io_manager": _NoValues()},
        executor=executor,
    )
