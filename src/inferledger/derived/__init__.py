"""The tables that are made from all rounds of a release: the comparisons and the dimensions."""

import polars as pl

from inferledger.derived.dimensions import accelerators, benchmarks, organizations, rounds
from inferledger.derived.fairness import IS_SOUND, with_conditions
from inferledger.derived.followups import preview_followups
from inferledger.derived.lanes import lanes
from inferledger.derived.pairs import progress, scaling
from inferledger.derived.rankings import rankings
from inferledger.schema import DERIVED_TABLES
from inferledger.schema.comparisons import PREVIEW_FOLLOWUPS, PROGRESS, RANKINGS, SCALING
from inferledger.schema.dimensions import ACCELERATORS, BENCHMARKS, LANES, ORGANIZATIONS, ROUNDS
from inferledger.schema.frames import Tables, conform, empty


def derived_tables(tables: Tables) -> dict[str, pl.DataFrame]:
    """Each of ``schema.DERIVED_TABLES``, from all rounds' ``results`` and ``systems``."""
    results, systems = tables["results"], tables["systems"]
    if results.is_empty():
        return {table.name: empty(table) for table in DERIVED_TABLES}
    sound = with_conditions(results.filter(IS_SOUND), systems)
    frames = {
        RANKINGS: rankings(sound),
        SCALING: scaling(sound),
        PROGRESS: progress(sound),
        PREVIEW_FOLLOWUPS: preview_followups(sound, set(results["round"].unique())),
        ROUNDS: rounds(results),
        BENCHMARKS: benchmarks(results),
        LANES: lanes(results),
        ACCELERATORS: accelerators(results, systems),
        ORGANIZATIONS: organizations(results),
    }
    return {table.name: conform(table, frame) for table, frame in frames.items()}
