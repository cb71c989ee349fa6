"""The jobs. They run in one process by default, since a step takes less time than starting one."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from inferledger.watch.policy import LONGEST_RUN
from inferledger_assets.graph import RELEASE_ASSETS, ROUND_ASSETS
from inferledger_assets.resources import BUILD_AND_PUBLISH


def jobs(after_release: Sequence[dg.AssetsDefinition]) -> list[Any]:
    """Dagster keeps the type of an asset job private."""
    publishing = [*RELEASE_ASSETS, *after_release]
    return [
        dg.define_asset_job(
            "build_round", ROUND_ASSETS, description="Fetch, parse, curate and check one round, without publishing it."
        ),
        dg.define_asset_job(
            "publish_release", publishing, description="Publish the rounds that have passed their checks."
        ),
        dg.define_asset_job(
            BUILD_AND_PUBLISH,
            [*ROUND_ASSETS, *publishing],
            description="Build one round, and publish it if it passes.",
            run_tags={"dagster/max_runtime": int(LONGEST_RUN.total_seconds())},
        ),
    ]
