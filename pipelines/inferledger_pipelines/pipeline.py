"""The pipeline itself, without what triggers it."""

import dagster as dg

from inferledger.build.outcomes import Outcomes
from inferledger.build.settings import Settings
from inferledger_assets.endpoints import curated_curves, endpoints_files, endpoints_snapshot, published_endpoints
from inferledger_assets.io_manager import WorkIOManager
from inferledger_assets.published_round import published_round
from inferledger_assets.release import release
from inferledger_assets.resources import DatasetResource, SourceResource, WarehouseResource
from inferledger_assets.rounds import curated_tables, parsed_files, source_snapshot
from inferledger_assets.warehouse import warehouse

BUILD_ROUND = "build_round"
PUBLISH_RELEASE = "publish_release"
BUILD_AND_PUBLISH = "build_and_publish"
BUILD_ENDPOINTS = "build_endpoints"
BUILD_AND_PUBLISH_ENDPOINTS = "build_and_publish_endpoints"

_LONGEST_RUN = {"dagster/max_runtime": 2 * 3600}


def pipeline(
    settings: Settings,
    destination: WarehouseResource | None = None,
    executor: dg.ExecutorDefinition = dg.in_process_executor,
) -> dg.Definitions:
    """A run's steps share one process by default, since a step takes less time than starting one."""
    building = [source_snapshot, parsed_files, curated_tables]
    publishing = [release, *([warehouse] if destination else [])]
    building_endpoints = [endpoints_snapshot, endpoints_files, curated_curves]
    jobs = {
        BUILD_ROUND: (building, "Fetch, parse, curate and check one round, without publishing it."),
        PUBLISH_RELEASE: (publishing, "Publish the rounds that have passed their checks."),
        BUILD_AND_PUBLISH: ([*building, *publishing, published_round], "Build one round, and publish it if it passes."),
        BUILD_ENDPOINTS: (building_endpoints, "Fetch, parse, curate and check MLPerf Endpoints, without publishing."),
        BUILD_AND_PUBLISH_ENDPOINTS: (
            [*building_endpoints, *publishing, published_endpoints],
            "Build MLPerf Endpoints, and publish it if it passes.",
        ),
    }
    return dg.Definitions(
        assets=[*building, *building_endpoints, *publishing, published_round, published_endpoints],
        jobs=[
            dg.define_asset_job(name, assets, description=description, run_tags=_LONGEST_RUN)
            for name, (assets, description) in jobs.items()
        ],
        resources={
            "source": SourceResource(settings),
            "dataset": DatasetResource(settings),
            "outcomes": Outcomes(settings),
            "io_manager": WorkIOManager(settings),
            **({"destination": destination} if destination else {}),
        },
        executor=executor,
    )
