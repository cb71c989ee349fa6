"""The tables that are made from all rounds of a release: the comparisons and the dimensions."""

from collections.abc import Callable, Sequence

import polars as pl

from inferledger.derived.dimensions import accelerators, benchmarks, organizations, rounds
from inferledger.derived.fairness import IS_SOUND, with_conditions
from inferledger.derived.followups import preview_followups
from inferledger.derived.lanes import lanes
from inferledger.derived.leaderboard import leaderboard
from inferledger.derived.pairs import progress, scaling
from inferledger.derived.rankings import rankings
from inferledger.schema import DERIVED_TABLES, LEADERBOARD, Table
from inferledger.schema.comparisons import PREVIEW_FOLLOWUPS, PROGRESS, RANKINGS, SCALING
from inferledger.schema.dimensions import ACCELERATORS, BENCHMARKS, LANES, ORGANIZATIONS, ROUNDS
from inferledger.schema.frames import Tables, conform, empty


def derived_tables(tables: Tables, wanted: Sequence[Table] = DERIVED_TABLES) -> dict[str, pl.DataFrame]:
    """Each of ``schema.DERIVED_TABLES``, or the wanted ones, from all rounds' ``results`` and ``systems``."""
    results, systems = tables["results"], tables["systems"]
    if results.is_empty():
        return {table.name: empty(table) for table in wanted}
    sound = with_conditions(results.filter(IS_SOUND), systems)
    makers: dict[Table, Callable[[], pl.DataFrame]] = {
        LEADERBOARD: lambda: leaderboard(results, systems),
        RANKINGS: lambda: rankings(sound),
        SCALING: lambda: scaling(sound),
        PROGRESS: lambda: progress(sound),
        PREVIEW_FOLLOWUPS: lambda: preview_followups(sound, set(results["round"].unique())),
        ROUNDS: lambda: rounds(results),
        BENCHMARKS: lambda: benchmarks(results),
        LANES: lambda: lanes(results),
        ACCELERATORS: lambda: accelerators(results, systems),
        ORGANIZATIONS: lambda: organizations(results),
    }
    return {table.name: conform(table, makers[table]()) for table in wanted}
