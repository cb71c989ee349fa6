"""The models of the dbt project. Their SQL is in ``dbt_files``, where ``$columns`` stands for the copied columns."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from inferledger.schema import TABLES, Column, Table


class Copied(NamedTuple):
    """A column that a mart takes as it is from a source table."""

    table: str
    source_name: str
    name: str

    @property
    def column(self) -> Column:
        return replace(TABLES[self.table].column(self.source_name), name=self.name)


@dataclass(frozen=True)
class Mart:
    name: str
    description: str
    key: tuple[str, ...]
    copied: tuple[Copied, ...]
    computed: tuple[Column, ...] = ()
    through: str | None = None
    """The name under which its SQL reads another mart that has copied the columns already."""

    @property
    def table(self) -> Table:
        return Table(self.name, self.description, self.key, (*self.computed, *(each.column for each in self.copied)))

    @property
    def select_list(self) -> list[str]:
        if self.through:
            return [f"{self.through}.{each.name}" for each in self.copied]
        return [
            f"{each.table}.{each.source_name}" + (f" as {each.name}" if each.name != each.source_name else "")
            for each in self.copied
        ]


def _of(table: str, *names: str, **renamed: str) -> tuple[Copied, ...]:
    return tuple(Copied(table, source, name) for name, source in ({name: name for name in names} | renamed).items())


_DERIVED = "Figures per accelerator are derived, and not verified by MLCommons."
_RUN_KEY = Column("run_key", "string", "The round, lane and `run_id`, joined by `|`.", required=True)
_RUN = (
    *_of("results", "result_id", "round", "round_order"),
    *_of("rounds", "published_on"),
    *_of("results", "lane_id"),
    *_of("lanes", "model_name", lane_title="title"),
    *_of("results", "division", "benchmark_family", "scenario", "derived_from_scenario"),
    *_of("results", "organization", "system_name", "availability", "accelerator", "accelerator_count"),
    *_of("results", "precision", "engine", "power_mode", "score", "score_unit", "higher_is_better"),
    *_of("results", "samples_per_second_per_accelerator", "tokens_per_second_per_accelerator", "token_basis"),
    *_of("results", "latency_limit_ms", "ttft_limit_ms", "tpot_limit_ms", "meets_accuracy_target"),
    *_of("results", "caveats", "source_url"),
    *_of("leaderboard", "benchmark", "accelerator_short_name", "accelerator_family", "is_datacenter", "is_edge"),
)

MARTS = (
    Mart(
        "runs",
        "One row is one row of `leaderboard`, with what a BI tool needs beside it: a closed, Available and valid run, "
        "once in its lane. For llama2-70b-99, filter on `benchmark` and `is_tier_99`. Aggregate only within a "
        f"`lane_id`: one log can serve several lanes. {_DERIVED}",
        key=("run_key",),
        computed=(
            _RUN_KEY,
            Column("filing_count", "int64", "Its rows in `results` and in `run_filings`.", required=True),
        ),
        copied=(
            *_RUN,
            *_of("leaderboard", "place", "is_tier_95", "is_tier_99", "is_tier_99_9"),
            *_of("leaderboard", "tokens_per_second_per_user", "concurrent_samples"),
            *_of("results", "run_id", "is_valid", "official_status", "samples_per_second", "tokens_per_second"),
            *_of("results", "latency_p99_ms", "ttft_p99_ms", "tpot_p99_ms", "power_watts", "joules_per_sample"),
            *_of("results", "node_count", "software", "run_started_at"),
            *_of("systems", "accelerator_vendor", "accelerator_memory_gb", "host_processor", "cooling"),
        ),
    ),
    Mart(
        "run_filings",
        "One row is one result: one filing of a run of `runs`. It holds no figures. Let it filter `runs` through "
        "`run_key`, to slice by official benchmark name, system or public id and still count each run once.",
        key=("result_id",),
        computed=(_RUN_KEY,),
        copied=_of(
            "results",
            "result_id",
            "benchmark",
            "accuracy_tier",
            "model",
            "suite",
            "system_key",
            "system_id",
            "public_id",
        ),
    ),
    Mart(
        "accelerator_history",
        "One row is an accelerator's best run in one lane and round, by samples/s per accelerator, among the runs of "
        "`leaderboard`. From round to round the system, its size, its suite and the limits may differ: see "
        f"`rule_changes`, and the source `progress` for like-for-like pairs. {_DERIVED}",
        key=("accelerator", "lane_id", "round"),
        computed=(Column("run_count", "int64", "The distinct runs that it is the best of.", required=True),),
        copied=(*_RUN, *_of("rounds", "rule_changes")),
    ),
    Mart(
        "best_runs",
        "One row is an accelerator's best run of `leaderboard` in one lane, over all rounds. Two rows may be years of "
        f"software apart: to compare accelerators, take one round of `accelerator_history`. {_DERIVED}",
        key=("accelerator", "benchmark", "lane_id"),  # In an older release, one lane may hold two tasks.
        copied=_RUN,
        through="placed",
    ),
)
