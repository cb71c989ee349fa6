"""The runs that the commands count by default, under the names that people type."""

import polars as pl

from inferledger.catalog.benchmarks import benchmark_for
from inferledger.derived.counting import DEFAULT_STANDARD, PLACE, Standard, counted_runs
from inferledger.derived.dimensions import benchmarks, with_accelerator_names
from inferledger.schema.dimensions import BENCHMARKS
from inferledger.schema.frames import LANE, with_declared_columns


def leaderboard(results: pl.DataFrame, systems: pl.DataFrame, standard: Standard = DEFAULT_STANDARD) -> pl.DataFrame:
    runs = counted_runs(results, standard.filters()).rows.with_columns(place=PLACE)
    vendors = systems.select("system_key", "accelerator_vendor")
    described = with_accelerator_names(runs, results).join(vendors, on="system_key", how="left", validate="m:1")
    tasks = with_declared_columns(BENCHMARKS, benchmarks(results)).select("benchmark", "task", "reference_model")
    return _with_benchmark_as_typed(described.join(tasks, on="benchmark", how="left", validate="m:1"))


def _with_benchmark_as_typed(runs: pl.DataFrame) -> pl.DataFrame:
    """It is the name in the run's lane.

    The lanes of an older release give one name to both tasks of a benchmark that changed its data set, so there the
    catalog tells them apart.
    """
    renamed = [
        (round_name, official_name, benchmark.lane)
        for round_name, official_name in runs.select("round", "benchmark").unique().rows()
        if (benchmark := benchmark_for(round_name, official_name)).facts.data_sets
    ]
    tasks = pl.DataFrame(renamed, schema=dict.fromkeys(("round", "benchmark", "task_name"), pl.String), orient="row")
    named = runs.join(tasks, on=["round", "benchmark"], how="left", validate="m:1")
    return named.with_columns(benchmark=pl.coalesce("task_name", LANE.struct["benchmark"]))
